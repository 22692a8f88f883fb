use plyground_arena::{EarlierGames, Purpose, RatingPlan};
use plyground_engine::Ladder;
use plyground_players::{PlayerConfig, Protocol, Spec};

use crate::{
    app::App,
    error::{Error, Result},
    flags::{MOST_GAMES, ModelFlags, PlayFlags, up_to},
    launch::{Launch, NewRun},
    naming, show,
};

pub(super) const DEFAULT_PRECISION: f64 = 100.0;
pub(super) const DEFAULT_MAX_GAMES: u32 = 200;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  plyground rate --model scripted
  plyground rate --model openai/gpt-6-luna --reasoning-effort low,high --budget 20
  plyground rate --model ollama/qwen3 --model stockfish,skill=0 --precision 50
  plyground rate --model ollama/qwen3 --precision 70 --reuse")]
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

    /// Count each player's stored ranked games against the ladder, and play only the rest
    #[arg(long)]
    reuse: bool,

    #[command(flatten)]
    play: PlayFlags,

    #[command(flatten)]
    models: ModelFlags,
}

pub(crate) async fn run(app: &App, mut args: Args) -> Result {
    let (mut players, specs) = contestants(app, &mut args)?;
    naming::name_engines_apart(&mut players, &specs).await;
    if args.play.stockfish.is_some() {
        app.stockfish(args.play.stockfish.clone())?;
    }
    let rules = RatingPlan {
        contestants: players.len(),
        precision: args.precision,
        max_games: args.max_games as usize,
        setup: args.play.setup(None),
    };
    let obstacle = players.iter().find_map(|player| EarlierGames::obstacle(&rules, player));
    if let Some(reason) = obstacle.filter(|_| args.reuse) {
        return Err(Error::BadInput(format!(
            "--reuse counts ranked games, and the new ones would be unranked, because {reason}; drop it"
        )));
    }
    // Only the bots, so that a seed gives the same rating on every machine.
    players.extend(
        Ladder::shipped().rungs.iter().filter_map(|rung| PlayerConfig::of_rung(rung, None)),
    );

    let (play, models, purpose) = (&args.play, &args.models, Purpose::Rating(rules.clone()));
    let new = NewRun {
        command: "rate",
        players,
        fixtures: Vec::new(),
        files: None,
        purpose,
        play,
        models,
    };
    let mut launch = Launch::prepare(app, new).await?;
    let earlier = EarlierGames::find(app.store().await?, &rules, &launch.cast).await?;
    for (player, count) in launch.cast.entrants().iter().zip(earlier.counts()) {
        let (name, games) = (player.config().name(), show::plural(count, "stored game"));
        match (args.reuse, count) {
            (true, _) => show::note(format!("Reusing {games} of {name} against the ladder.")),
            (false, 0) => {}
            (false, _) => show::note(format!(
                "{name} has {games} against the ladder. This run starts from nothing; --reuse would count them."
            )),
        }
    }
    let counted = if args.reuse { earlier } else { EarlierGames::default() };
    launch.fixtures = counted.games_needed(&rules, &launch.cast);
    launch.reused = Some(counted).filter(|_| args.reuse);
    launch.start(app).await
}

/// Each model at each effort, and each contestant once, with what was typed for it.
fn contestants(app: &App, args: &mut Args) -> Result<(Vec<PlayerConfig>, Vec<String>)> {
    let efforts = std::mem::take(&mut args.models.reasoning_effort);
    let mut defaults = args.models.defaults()?;
    defaults.protocol.get_or_insert(Protocol::Board);
    let resolver = app.settings.resolver(defaults, args.play.stockfish.clone())?;

    let mut players: Vec<(PlayerConfig, String)> = Vec::new();
    let mut typed_specs = Vec::new();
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
                Some((known, twin)) => {
                    let [own, its] = [&player, known]
                        .map(|of| of.as_model().map(|m| (m.label(), &m.model.base_url)));
                    let fix =
                        if own == its { "" } else { "; revision=NAME tells checkpoints apart" };
                    tracing::warn!(
                        "{asked} is the same contestant as {twin}, so it is rated once{fix}"
                    )
                }
                None => {
                    players.push((player, asked));
                    typed_specs.push(typed.clone());
                }
            }
        }
    }
    Ok((players.into_iter().map(|(player, _)| player).collect(), typed_specs))
}

pub(super) fn precision(text: &str) -> std::result::Result<f64, String> {
    let elo =
        text.trim_start_matches('±').parse().ok().filter(|elo| (1.0..=10_000.0).contains(elo));
    elo.ok_or_else(|| "give a number of Elo from 1 to 10000, like 100".to_owned())
}
