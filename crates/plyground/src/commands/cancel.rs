use plyground_app::{Result, text::plural};
use plyground_store::RunId;

use crate::{shell::Shell, show};

#[derive(clap::Args)]
#[command(
    after_help = "The games are kept, unscored, and `resume` no longer takes them up.\n\nExample:\n  plyground cancel 3"
)]
pub(crate) struct Args {
    /// The run's number
    run: RunId,
}

pub(crate) async fn run(Shell { app, output, .. }: &Shell, Args { run }: Args) -> Result {
    output.show(&app.cancel(run).await?, |report| match report.cancelled {
        0 => show::line(format!("Run {run} is over.")),
        games => {
            show::line(format!("Cancelled {} of run {run}.", plural(games, "unfinished game")))
        }
    })
}
