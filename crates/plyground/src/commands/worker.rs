use std::time::Duration;

use plyground_store::GameFilter;
use serde_json::json;

use super::analyse::AnalysisFlags;
use crate::{
    app::App,
    error::{Error, Result},
    show,
};

const POLL_INTERVAL: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
#[command(
    after_help = "It uses one core, and waits while an engine on this machine plays against the clock. It
calls no model. Stop it at any time: each game's analysis is stored whole.

Example:
  plyground worker --until-idle"
)]
pub(crate) struct Args {
    /// Exit once there is nothing left to do
    #[arg(long)]
    until_idle: bool,

    #[command(flatten)]
    engine: AnalysisFlags,
}

pub(crate) async fn run(app: &App, args: Args) -> Result {
    let (store, analyser) = (app.store().await?, args.engine.analyser(app, 1).await?);
    let mut analysed = 0_u64;
    // Games that failed are passed over, so that one of them cannot hold up the rest.
    let mut failed = Vec::new();
    loop {
        let limit = Some(failed.len() as u32 + 1);
        let newest = store
            .games(&GameFilter { unanalysed: true, newest: true, limit, ..GameFilter::default() })
            .await?;
        match newest.iter().rfind(|game| !failed.contains(&game.id)) {
            Some(game) => match analyser.analyse(game).await {
                Ok(_) => {
                    show::note(format!("analysed game {}", game.id));
                    analysed += 1;
                }
                Err(error) => {
                    tracing::warn!("{error}");
                    failed.push(game.id);
                }
            },
            None if !args.until_idle => tokio::time::sleep(POLL_INTERVAL).await,
            None if !failed.is_empty() => {
                return Err(Error::Failed(format!(
                    "{} could not be analysed",
                    show::plural(failed.len(), "game")
                )));
            }
            None if app.json => return show::json(&json!({"analysed": analysed})),
            None => return show::line(format!("Analysed {}.", show::plural(analysed, "game"))),
        }
    }
}
