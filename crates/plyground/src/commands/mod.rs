//! One file for each command.

pub(crate) mod cancel;
pub(crate) mod doctor;
pub(crate) mod eval;
pub(crate) mod export;
pub(crate) mod games;
pub(crate) mod halt;
pub(crate) mod models;
pub(crate) mod play;
pub(crate) mod resume;
pub(crate) mod status;

use plyground_store::{RunId, RunRecord};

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

fn held_by_another(id: RunId) -> Error {
    Error::Failed(format!(
        "run {id} is being played by another process; stop that first, or if its machine is gone, wait 30 seconds"
    ))
}
