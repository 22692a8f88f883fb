//! The `plyground` command.

mod app;
mod board_files;
mod cli;
mod commands;
mod error;
mod files;
mod flags;
mod interrupt;
mod keys;
mod launch;
mod logging;
mod naming;
mod person;
mod settings;
mod show;
mod text;
mod tui;
mod unpack;
mod watcher;

use std::process::ExitCode;

use error::Error;

fn main() -> ExitCode {
    plyground_sandbox::serve_if_helper();
    let outcome = cli::parse().and_then(|cli| {
        let runtime =
            tokio::runtime::Runtime::new().map_err(|error| Error::Failed(error.to_string()))?;
        let outcome = runtime.block_on(app::run(cli));
        // Nothing left is worth waiting for: a name lookup could take seconds.
        runtime.shutdown_background();
        outcome
    });
    match outcome {
        Ok(()) | Err(Error::OutputClosed) => ExitCode::SUCCESS,
        Err(error) => {
            show::note(format!("error: {error}"));
            ExitCode::from(error.exit_code())
        }
    }
}
