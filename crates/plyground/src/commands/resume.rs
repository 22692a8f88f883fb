use plyground_app::{Result, runs::ResumeOptions};
use plyground_store::RunId;

use crate::{
    flags::{MOST_GAMES, ModelFlags, PlayFlags, precision, up_to},
    shell::Shell,
};

#[derive(clap::Args)]
#[command(
    after_help = "A run goes on as it was planned. Keys, addresses, prices, the tier, timeouts, budgets, concurrency
and patience may change, and so may where a rating stops. A flag that would change the players or
the rules is refused.

Examples:
  plyground resume
  plyground resume 3 --budget 10     # 10 dollars for the whole run, not 10 more
  plyground resume 3 --precision 70  # a rating goes on, even if it had finished"
)]
pub(crate) struct Args {
    /// The run's number [default: every unfinished run]
    run: Option<RunId>,

    /// Go on with a rating until its 95% interval is within this many Elo either way
    #[arg(long, value_name = "ELO", requires = "run", value_parser = precision)]
    precision: Option<f64>,

    /// Go on with a rating up to this many games in all, for each player
    #[arg(long, value_name = "N", requires = "run", value_parser = up_to::<MOST_GAMES>)]
    max_games: Option<u32>,

    #[command(flatten)]
    play: PlayFlags,

    #[command(flatten)]
    models: ModelFlags,
}

pub(crate) async fn run(shell: &Shell, args: Args) -> Result {
    let mut resume = ResumeOptions::default();
    resume.run = args.run;
    resume.extension.precision = args.precision;
    resume.extension.max_games = args.max_games.map(|games| games as usize);
    let options = args.play.options(Some(&args.models))?;
    let watcher = shell.watcher(args.play.run.no_tui)?;
    shell.conclude(shell.app.resume(&resume, &options, &watcher).await?).await
}
