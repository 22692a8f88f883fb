//! The `plyground` command. Each of its commands parses its flags, makes one call to
//! [`plyground_app`], and shows the report.

mod cli;
mod commands;
mod flags;
mod help;
mod interrupt;
mod logging;
mod mcp;
mod person;
mod shell;
mod show;
mod terminal;
mod tui;
mod watcher;

use std::{io::ErrorKind, process::ExitCode};

use plyground_app::Error;

use crate::show::Output;

fn main() -> ExitCode {
    plyground_sandbox::serve_if_helper();
    plyground_players::try_protocol_if_asked();
    // Each call, engine and spectator takes open files, and macOS starts us with 256.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    let mut output = Output::default();
    let outcome = cli::parse().and_then(|cli| {
        let runtime = tokio::runtime::Runtime::new().map_err(Error::broke)?;
        let outcome = runtime.block_on(cli::run(cli, &mut output));
        // Nothing left is worth waiting for: a name lookup could take seconds.
        runtime.shutdown_background();
        outcome
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever read our output has seen enough, as `head` does.
        Err(Error::Output(error)) if error.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            output.complain(&error);
            ExitCode::from(if error.is_bad_input() { 2 } else { 1 })
        }
    }
}
