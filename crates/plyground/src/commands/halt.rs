use plyground_app::Result;
use plyground_arena::problem::Wording;

use crate::{shell::Shell, show};

#[derive(clap::Args)]
#[command(
    after_help = "Calls in flight finish and are kept. Each game then pauses before its next call.

Examples:
  plyground halt --reason 'checking the bill'
  plyground halt --lift"
)]
pub(crate) struct Args {
    /// Allow calls again
    #[arg(long)]
    lift: bool,

    /// Shown on the paused games
    #[arg(long, default_value = "by the operator", conflicts_with = "lift")]
    reason: String,
}

pub(crate) async fn run(Shell { app, output, .. }: &Shell, args: Args) -> Result {
    let halt = app.halt((!args.lift).then_some(&args.reason)).await?;
    output.show(&halt, |halt| {
        show::line(match halt.halted {
            true => {
                format!("All calls are halted. Lift that with: {}", output.command("halt --lift"))
            }
            false => format!(
                "Calls are allowed. Workers go on by themselves; continue other runs with: {}",
                output.command("resume")
            ),
        })
    })
}
