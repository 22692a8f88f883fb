use plyground_arena::{Fixture, Purpose, RatingPlan};
use plyground_engine::Ladder;
use plyground_game::BySide;
use plyground_players::{PlayerConfig, Protocol, Spec};
use plyground_stats::Pacer;

use crate::{
    app::App,
    error::Result,
    flags::{MOST_GAMES, ModelFlags, PlayFlags, up_to},
    launch::{self, NewRun},
};

pub(super) const DEFAULT_PRECISION: f64 = 100.0;
pub(super) const DEFAULT_MAX_GAMES: u32 = 200;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  plyground rate --model scripted
  plyground rate --model openai/gpt-6-luna --reasoning-effort low,high --budget 20
  plyground rate --model ollama/qwen3 --model stockfish,skill=0 --precision 50")]
pub(crate) struct Args {
    /// A player to rate; repeat it to rate several under one budget
    #[arg(long, value_name = "SPEC", required = true)]
    model: Vec<String>,

    /// Stop when the 95% interval is within this many Elo either way
    #[arg(long, value_name = "ELO", default_value_t = DEFAULT_PRECISION, value_parser = precision)]
    precision: f64,

    /// The most games for each player
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_GAMES, value_parser = up_to::<MOST_GAMES>)]
    max_games: u32,

    #[command(flatten)]
    play: PlayFlags,

    #[command(flatten)]
    models: ModelFlags,
}

pub(crate) async fn run(app: &App, mut args: Args) -> Result {
    let mut players = contestants(app, &mut args)?;
    let contestants = players.len();
    // Without Stockfish the ladder ends at its strongest bot. A wrong path is still a mistake.
    let stockfish = match app.stockfish(args.play.stockfish.clone()) {
        Err(error) if args.play.stockfish.is_some() => return Err(error),
        found => found.ok(),
    };
    players.extend(
        Ladder::shipped()
            .rungs
            .iter()
            .filter_map(|rung| PlayerConfig::of_rung(rung, stockfish.as_deref())),
    );

    let (setup, max_games) = (args.play.setup(None), args.max_games as usize);
    let ladder = players[contestants..].iter().filter_map(PlayerConfig::rung_elo).collect();
    let pacer = Pacer { ladder, precision: args.precision, max_games, concurrency: 1 };
    let (games, middle_rung) = (pacer.expected_games(&[]), contestants + pacer.ladder.len() / 2);
    let guess =
        |own| Fixture { players: BySide { white: own, black: middle_rung }, setup: setup.clone() };
    let fixtures =
        (0..contestants).flat_map(|own| std::iter::repeat_n(guess(own), games)).collect();
    let purpose =
        Purpose::Rating(RatingPlan { contestants, precision: args.precision, max_games, setup });
    let (play, models) = (&args.play, &args.models);
    launch::start(
        app,
        NewRun { command: "rate", players, fixtures, files: None, purpose, play, models },
    )
    .await
}

/// Each model at each effort, and each contestant once.
fn contestants(app: &App, args: &mut Args) -> Result<Vec<PlayerConfig>> {
    let efforts = std::mem::take(&mut args.models.reasoning_effort);
    let mut defaults = args.models.defaults()?;
    defaults.protocol.get_or_insert(Protocol::Board);
    let resolver = app.settings.resolver(defaults, args.play.stockfish.clone())?;

    let mut players: Vec<(PlayerConfig, String)> = Vec::new();
    for typed in &args.model {
        let spec: Spec = typed.parse()?;
        let takes_efforts =
            resolver.resolve(&spec)?.as_model().is_some_and(|config| config.model.effort.is_none());
        let specs = match takes_efforts && !efforts.is_empty() {
            true => efforts.iter().map(|effort| spec.clone().or("effort", effort)).collect(),
            false => vec![spec],
        };
        for spec in specs {
            let mut player = resolver.resolve(&spec)?;
            let asked = player.title();
            if let PlayerConfig::Model(config) = &mut player {
                config.model.apply_quirks().iter().for_each(|warning| tracing::warn!("{warning}"));
            }
            let is_twin = |known: &PlayerConfig| {
                *known == player
                    || known.as_model().is_some() && known.contestant() == player.contestant()
            };
            match players.iter().find(|(known, _)| is_twin(known)) {
                Some((_, twin)) => {
                    tracing::warn!("{asked} is the same contestant as {twin}, so it is rated once")
                }
                None => players.push((player, asked)),
            }
        }
    }
    Ok(players.into_iter().map(|(player, _)| player).collect())
}

fn precision(text: &str) -> std::result::Result<f64, String> {
    let elo =
        text.trim_start_matches('±').parse().ok().filter(|elo| (1.0..=10_000.0).contains(elo));
    elo.ok_or_else(|| "give a number of Elo from 1 to 10000, like 100".to_owned())
}
