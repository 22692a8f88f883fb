//! Scripted games for `serve --demo`.

use std::time::Duration;

use plyground_arena::{Blueprint, Format, Plan, Purpose, TournamentPlan};
use plyground_game::Setup;
use plyground_players::{ModelDefaults, PlayerConfig, Protocol};

use crate::{app::App, error::Result};

/// Each with its temperature, which is how often the stand-in is distracted.
const PLAYERS: &[(&str, f64)] =
    &[("careful", 0.0), ("steady", 0.3), ("hasty", 0.7), ("reckless", 1.2)];
const TALKERS: &[&str] = &[
    "scripted,name=scripted-pirate,persona=pirate,pace=70",
    "scripted,name=scripted-professor,persona=professor,pace=70",
];

pub(super) async fn queue(app: &App) -> Result {
    let field = |pace: &str| -> Vec<_> {
        PLAYERS
            .iter()
            .map(|(name, temperature)| {
                format!("scripted,name=scripted-{name},temperature={temperature}{pace}")
            })
            .collect()
    };
    // The first is over in seconds, and gives the leaderboard and the replays something to show.
    start(app, "warm-up", Format::RoundRobin, [field(""), vec!["bot:600".to_owned()]].concat(), 1)
        .await?;
    start(app, "demo pool", Format::Pool, field(",pace=50"), 4).await?;
    start(
        app,
        "banter",
        Format::Gauntlet,
        TALKERS.iter().map(|spec| (*spec).to_owned()).collect(),
        1,
    )
    .await
}

async fn start(
    app: &App,
    name: &str,
    format: Format,
    specs: Vec<String>,
    concurrency: usize,
) -> Result {
    let defaults = ModelDefaults {
        protocol: Some(Protocol::Tools),
        chat: format == Format::Gauntlet,
        ..ModelDefaults::default()
    };
    let (resolver, catalogue, mut players) =
        (app.settings.resolver(defaults.clone(), None)?, app.catalogue().await?, Vec::new());
    for spec in specs {
        players.push(resolver.resolve(&spec.parse()?)?);
        if let Some(PlayerConfig::Model(config)) = players.last_mut() {
            catalogue.equip(config).await?;
        }
    }
    let games_per_pair = match format {
        Format::Pool => None,
        Format::Gauntlet => Some(50),
        _ => Some(2),
    };
    let rules = TournamentPlan {
        format,
        games_per_pair,
        rounds: None,
        filter: None,
        defaults,
        setup: Setup::default(),
        give_up_after: Duration::ZERO,
    };
    let (seed, patience, own_caps, default_caps, files) = Default::default();
    let plan = Plan {
        seed,
        concurrency,
        patience,
        own_caps,
        default_caps,
        files,
        purpose: Purpose::Tournament(Box::new(rules)),
    };
    let blueprint = Blueprint { plan, players };
    Ok(blueprint.queue(app.store().await?, name, &blueprint.players).await.map(drop)?)
}
