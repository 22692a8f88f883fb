//! `mcp`: the referee as tools for an outside agent. Standard output carries only the protocol.

mod agent;
mod board;
mod tools;

use std::{sync::Arc, time::Duration};

use agent::Agent;
use plyground_app::{App, Error, Result, keys::Credentials};
use rmcp::ServiceExt;
use tokio::sync::mpsc;

use crate::interrupt;

pub(crate) async fn serve(app: &App) -> Result {
    let lobby = app.lobby(Some(&Credentials::default())).await?;
    let arena = Arc::new(app.join().await?);
    let (wanted, mut runs) = mpsc::unbounded_channel();
    let agent = Arc::new(tokio::sync::Mutex::new(Agent::new(arena.clone(), lobby, wanted)));
    let shutdown = interrupt::listen_with_grace(Duration::ZERO)?;
    let serve = async {
        let service = tools::Tools(agent.clone()).serve(rmcp::transport::stdio()).await;
        let service =
            service.map_err(|error| Error::broke(format!("no MCP client answered: {error}")))?;
        service.waiting().await.map(drop).map_err(Error::broke)
    };
    let serve = async {
        let served = shutdown.drain.run_until_cancelled(serve).await;
        shutdown.drain.cancel();
        shutdown.stop.cancel();
        served.unwrap_or(Ok(()))
    };
    let play_opponents = async {
        while let Some(Some(run)) = shutdown.drain.run_until_cancelled(runs.recv()).await {
            app.play_challenge(&arena, run, &shutdown).await?;
        }
        Ok(())
    };
    let (served, played) = tokio::join!(serve, play_opponents);
    let left = agent.lock().await.leave_game().await;
    served.and(played).and(left.and(arena.leave().await).map_err(Error::from))
}
