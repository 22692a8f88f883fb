use std::path::PathBuf;

use plyground_app::{Result, runs::RateOptions};

use crate::{
    flags::{MOST_GAMES, ModelFlags, PlayFlags, precision, up_to},
    shell::Shell,
};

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
    #[arg(long, value_name = "ELO", default_value_t = RateOptions::USUAL_PRECISION, value_parser = precision)]
    precision: f64,

    /// The most games for each player
    #[arg(long, value_name = "N", default_value_t = RateOptions::USUAL_MAX_GAMES as u32, value_parser = up_to::<MOST_GAMES>)]
    max_games: u32,

    /// Count each player's stored ranked games against the ladder, and play only the rest
    #[arg(long)]
    reuse: bool,

    /// Start the games from these lines of UCI moves, PGN or EPD; a model's are ranked on a board of their own
    #[arg(long, value_name = "FILE")]
    openings_file: Option<PathBuf>,

    #[command(flatten)]
    play: PlayFlags,

    #[command(flatten)]
    models: ModelFlags,
}

pub(crate) async fn run(shell: &Shell, mut args: Args) -> Result {
    let mut rate = RateOptions::new(args.model);
    rate.efforts = std::mem::take(&mut args.models.reasoning_effort);
    rate.precision = args.precision;
    rate.max_games = args.max_games as usize;
    rate.reuse = args.reuse;
    rate.openings_file = args.openings_file;
    let options = args.play.options(Some(&args.models))?;
    let watcher = shell.watcher(args.play.run.no_tui)?;
    shell.conclude(shell.app.rate(&rate, &options, &watcher).await?).await
}
