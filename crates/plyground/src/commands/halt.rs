use serde_json::json;

use crate::{app::App, error::Result, show};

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

pub(crate) async fn run(app: &App, args: Args) -> Result {
    app.store().await?.set_halt((!args.lift).then_some(&args.reason)).await?;
    match (app.json, args.lift) {
        (true, lifted) => show::json(&json!({"halted": !lifted})),
        (false, true) => show::line(format!(
            "Calls are allowed. Workers go on by themselves; continue other runs with: {}",
            app.command_line("resume")
        )),
        (false, false) => show::line(format!(
            "All calls are halted. Lift that with: {}",
            app.command_line("halt --lift")
        )),
    }
}
