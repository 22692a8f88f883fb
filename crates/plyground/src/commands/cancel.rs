use plyground_store::{RunId, RunStatus};
use serde_json::json;

use super::{find_run, held_by_another};
use crate::{app::App, error::Result, show};

#[derive(clap::Args)]
#[command(
    after_help = "The games are kept, unscored, and `resume` no longer takes them up.\n\nExample:\n  plyground cancel 3"
)]
pub(crate) struct Args {
    /// The run's number
    run: RunId,
}

pub(crate) async fn run(app: &App, Args { run: id }: Args) -> Result {
    let mut cancelled = 0;
    let run = find_run(app, id).await?;
    if run.status != RunStatus::Finished {
        let arena = app.arena().await?;
        let outcome = match run.name {
            Some(_) => arena.stop_tournament(id).await.map(Some),
            None => arena.cancel(id).await,
        };
        arena.leave().await?;
        cancelled = outcome?.ok_or_else(|| held_by_another(id))?;
    }
    match app.json {
        true => show::json(&json!({"run": id, "cancelled": cancelled})),
        false if cancelled == 0 => show::line(format!("Run {id} is over.")),
        false => show::line(format!(
            "Cancelled {} of run {id}.",
            show::plural(cancelled, "unfinished game")
        )),
    }
}
