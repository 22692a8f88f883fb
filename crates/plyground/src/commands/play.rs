use plyground_app::{
    Error, Result,
    runs::{Chat, PlayOptions},
};
use plyground_game::StartPosition;

use crate::{
    flags::{MOST_GAMES, ModelFlags, PlayFlags, up_to},
    shell::Shell,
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
    fen: Option<String>,

    /// Let models talk to each other; the games are unranked
    #[arg(long)]
    chat: bool,

    #[command(flatten)]
    play: PlayFlags,

    #[command(flatten)]
    models: ModelFlags,
}

pub(crate) async fn run(shell: &Shell, args: Args) -> Result {
    let [white, black] = [args.white, args.black].map(|spec| spec.unwrap_or("scripted".to_owned()));
    let mut play = PlayOptions::new(white, black);
    play.games = args.games as usize;
    play.chat = match (args.chat, args.scripted) {
        (true, _) => Chat::On,
        (false, true) => Chat::IfPossible,
        (false, false) => Chat::Off,
    };
    let options = args.play.options(Some(&args.models))?;
    let start = args.fen.map(|fen| StartPosition::read(&fen, options.variant.unwrap_or_default()));
    play.fen = start.transpose().map_err(|problem| Error::in_setting("fen", problem))?;
    let watcher = shell.watcher(args.play.run.no_tui)?;
    shell.conclude(shell.app.play(&play, &options, &watcher).await?).await
}
