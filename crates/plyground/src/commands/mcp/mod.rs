//! `mcp`: the referee as tools for an outside agent. Standard output carries only the protocol.

mod board;
mod table;
mod tools;

use std::{sync::Arc, time::Duration};

use plyground_arena::{Arena, Worker, WorkerOptions};
use plyground_store::RunId;
use rmcp::ServiceExt;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::{
    app::App,
    error::{Error, Result},
    interrupt,
    keys::Keys,
};
use table::Table;

pub(crate) async fn run(app: &App) -> Result {
    let keys = Keys::for_the_queue(&app.settings, None, None)?;
    let (lobby, arena) = (app.lobby(Some(&keys)).await?, Arc::new(app.arena().await?));
    let (wanted, runs) = mpsc::unbounded_channel();
    let table = Arc::new(tokio::sync::Mutex::new(Table::new(arena.clone(), lobby, wanted)));
    let tokens = interrupt::listen_with_grace(Duration::ZERO)?;
    let serve = async {
        let service = tools::Tools(table.clone()).serve(rmcp::transport::stdio()).await;
        let service =
            service.map_err(|error| Error::Failed(format!("no MCP client answered: {error}")))?;
        service.waiting().await.map(drop).map_err(|error| Error::Failed(error.to_string()))
    };
    let serve = async {
        let served = tokens[0].run_until_cancelled(serve).await;
        tokens.iter().for_each(CancellationToken::cancel);
        served.unwrap_or(Ok(()))
    };
    let (served, worked) = tokio::join!(serve, play_opponents(app, &arena, &keys, runs, &tokens));
    let left = table.lock().await.leave_game().await;
    served.and(worked).and(left.and(arena.leave().await).map_err(Error::from))
}

/// Works on each run that is asked for, and on no other of the database's queue.
async fn play_opponents(
    app: &App,
    arena: &Arena,
    keys: &Keys<'_>,
    mut runs: mpsc::UnboundedReceiver<RunId>,
    tokens: &[CancellationToken; 2],
) -> Result {
    let recruiter = app.recruiter().await?;
    while let Some(Some(run)) = tokens[0].run_until_cancelled(runs.recv()).await {
        let options = WorkerOptions {
            concurrency: None,
            only: Some(run),
            until_idle: true,
            patience: None,
            caps: app.settings.caps(),
            day_cap: None,
            keys: &|config| keys.find(config),
            stockfish: app.stockfish(None).ok(),
        };
        Worker::new(arena, &recruiter, options, mpsc::unbounded_channel().0, tokens.clone())
            .work()
            .await?;
    }
    Ok(())
}
