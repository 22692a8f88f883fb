use plyground_arena::{Fixture, Purpose};
use plyground_game::{BySide, StartPosition};
use plyground_players::{PERSON, PlayerConfig, Protocol};

use crate::{
    app::App,
    error::{Error, Result},
    flags::{MOST_GAMES, ModelFlags, PlayFlags, up_to},
    launch::{self, NewRun},
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  plyground play --scripted
  plyground play --white human --black bot:600
  plyground play --white openai/gpt-5.5,effort=low --black stockfish,elo=1500 --games 4
  plyground play --white anthropic/claude-sonnet-5,persona=pirate --black ollama/qwen3 --chat")]
pub(crate) struct Args {
    /// White in the first game
    #[arg(long, value_name = "SPEC", required_unless_present = "scripted")]
    white: Option<String>,

    /// Black in the first game
    #[arg(long, value_name = "SPEC", required_unless_present = "scripted")]
    black: Option<String>,

    /// Seat the stand-in model wherever no player is named, with chat on; needs no key
    #[arg(long)]
    scripted: bool,

    /// Games in all; colours alternate
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = up_to::<MOST_GAMES>)]
    games: u32,

    /// Start from this position; the games are unranked
    #[arg(long)]
    fen: Option<StartPosition>,

    /// Let models talk to each other; the games are unranked
    #[arg(long)]
    chat: bool,

    #[command(flatten)]
    play: PlayFlags,

    #[command(flatten)]
    models: ModelFlags,
}

pub(crate) async fn run(app: &App, args: Args) -> Result {
    let mut defaults = args.models.defaults()?;
    let protocol = *defaults.protocol.get_or_insert(Protocol::Tools);
    defaults.chat = args.chat || args.scripted && protocol.uses_tools();
    let resolver = app.settings.resolver(defaults, args.play.stockfish.clone())?;
    let resolve = |spec: &Option<String>| match spec.as_deref().unwrap_or("scripted") {
        typed if typed.trim().eq_ignore_ascii_case(PERSON) => {
            Ok(PlayerConfig::Person { idle_after: None })
        }
        typed => Ok(resolver.resolve(&typed.parse()?)?),
    };
    let players =
        [&args.white, &args.black].into_iter().map(resolve).collect::<Result<Vec<_>>>()?;

    if players.iter().all(PlayerConfig::is_person) {
        return Err(Error::BadInput(
            "a game has at most one human; seat a model, a bot or an engine".to_owned(),
        ));
    }
    if args.chat && !players.iter().any(PlayerConfig::can_talk) {
        return Err(Error::BadInput(
            "--chat needs a model under the tools protocol; seat one, or drop --chat".to_owned(),
        ));
    }

    let setup = args.play.setup(args.fen);
    let fixture = |number: usize| Fixture {
        players: BySide { white: number % 2, black: 1 - number % 2 },
        setup: setup.clone(),
    };
    let fixtures = (0..args.games as usize).map(fixture).collect();
    let (play, models) = (&args.play, &args.models);
    launch::start(
        app,
        NewRun {
            command: "play",
            players,
            fixtures,
            files: None,
            purpose: Purpose::Match,
            play,
            models,
        },
    )
    .await
}
