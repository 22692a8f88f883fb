use std::path::PathBuf;

use plyground_sandbox::Sandbox;

use crate::{
    app::App,
    error::{Error, Result},
};

#[derive(clap::Args)]
pub(crate) struct SandboxFlag {
    /// Run what models wrote with all your rights; only for a machine that you can throw away
    #[arg(long)]
    no_sandbox: bool,
}

impl SandboxFlag {
    pub(crate) fn sandbox(&self, app: &App, stockfish: Option<PathBuf>) -> Sandbox {
        if self.no_sandbox { Sandbox::Off } else { app.settings.sandbox(stockfish) }
    }
}

/// Refuses to go on if the sandbox is wanted and cannot be had.
pub(crate) async fn require_sandbox(sandbox: &Sandbox) -> Result {
    sandbox.check().await.map_err(|cause| {
        Error::BadInput(format!(
            "the sandbox cannot be enforced here: {cause}; it needs Linux 5.14 or later with \
             unprivileged user namespaces. To run a model's code unconfined, pass --no-sandbox"
        ))
    })
}
