//! One file for each command.

pub(crate) mod analyse;
pub(crate) mod backup;
pub(crate) mod calibrate;
pub(crate) mod cancel;
pub(crate) mod compare;
pub(crate) mod compete;
pub(crate) mod doctor;
pub(crate) mod eval;
pub(crate) mod export;
pub(crate) mod games;
pub(crate) mod generate;
pub(crate) mod halt;
pub(crate) mod import;
pub(crate) mod leaderboard;
pub(crate) mod mcp;
pub(crate) mod models;
pub(crate) mod openings;
pub(crate) mod play;
pub(crate) mod rate;
pub(crate) mod report;
pub(crate) mod restore;
pub(crate) mod resume;
pub(crate) mod serve;
pub(crate) mod status;
pub(crate) mod tournament;
pub(crate) mod verify;
pub(crate) mod worker;

use plyground_store::{GameId, GameRecord, RunId, RunRecord};

use crate::{
    app::App,
    error::{Error, Result},
};

async fn find_run(app: &App, id: RunId) -> Result<RunRecord> {
    let missing = || {
        Error::BadInput(format!(
            "there is no run {id} in {}; see: {}",
            app.location,
            app.command_line("status")
        ))
    };
    app.store().await?.run(id).await?.ok_or_else(missing)
}

async fn find_game(app: &App, id: GameId) -> Result<GameRecord> {
    let missing = || {
        Error::BadInput(format!(
            "there is no game {id} in {}; see: {}",
            app.location,
            app.command_line("games list")
        ))
    };
    app.store().await?.game(id).await?.ok_or_else(missing)
}

fn held_by_another(id: RunId) -> Error {
    Error::Failed(format!(
        "run {id} is being played by another process; stop that first, or if its machine is gone, wait 30 seconds"
    ))
}
