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
    let (store, analyser) = (app.store().await?, args.engine.analyser(app, 1, true).await?);
    let newest =
        GameFilter { unanalysed: true, newest: true, limit: Some(1), ..GameFilter::default() };
    let mut analysed = 0_u64;
    loop {
        match store.games(&newest).await?.first() {
            Some(game) => {
                analyser.analyse(game).await.map_err(|error| Error::Failed(error.to_string()))?;
                show::note(format!("analysed game {}", game.id));
                analysed += 1;
            }
            None if !args.until_idle => tokio::time::sleep(POLL_INTERVAL).await,
            None if app.json => return show::json(&json!({"analysed": analysed})),
            None => return show::line(format!("Analysed {}.", show::plural(analysed, "game"))),
        }
    }
}
