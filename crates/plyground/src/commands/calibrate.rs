use std::path::PathBuf;

use plyground_app::{Result, runs::CalibrateOptions};

use crate::{
    flags::{PlayFlags, up_to},
    shell::Shell,
};

#[derive(clap::Args)]
#[command(
    after_help = "Each rung plays the next, and three play Stockfish at UCI_Elo 1350. No model is called. The
ladder that this release ships is not changed.

Examples:
  plyground calibrate --games 40 --db calibration.sqlite3
  plyground calibrate --seed 1 --db calibration.sqlite3 --json > crates/engine/ladder.json"
)]
pub(crate) struct Args {
    /// Games for each step; the default measures a step to within 20 Elo
    #[arg(long, value_name = "N", default_value_t = 1_500, value_parser = up_to::<20_000>)]
    games: u32,

    /// Measure the rungs of this table, written as --json writes one [default: the shipped ladder]
    #[arg(long, value_name = "FILE")]
    rungs: Option<PathBuf>,

    #[command(flatten)]
    play: PlayFlags,
}

pub(crate) async fn run(shell: &Shell, args: Args) -> Result {
    let mut calibrate = CalibrateOptions::new(args.games as usize);
    calibrate.rungs = args.rungs;
    let options = args.play.options(None)?;
    let watcher = shell.watcher(args.play.run.no_tui)?;
    shell.conclude(shell.app.calibrate(&calibrate, &options, &watcher).await?).await
}
