//! What every command starts from.

use std::io::{self, Write};

use plyground_app::{
    App, Result,
    runs::{Outcome, Played},
};
use plyground_arena::problem::Wording;
use tokio_util::sync::CancellationToken;

use crate::{interrupt, logging::LogFile, show, show::Output, watcher::Watcher};

pub(crate) struct Shell {
    pub(crate) app: App,
    pub(crate) output: Output,
    pub(crate) log_file: LogFile,
}

impl Shell {
    /// The observer of a run, which Ctrl-C stops.
    pub(crate) fn watcher(&self, no_tui: bool) -> Result<Watcher<'_>> {
        Ok(self.watcher_until(interrupt::listen(self.output.command("resume"))?, no_tui))
    }

    pub(crate) fn watcher_until(&self, stop: CancellationToken, no_tui: bool) -> Watcher<'_> {
        Watcher {
            output: &self.output,
            log_file: &self.log_file,
            stop,
            no_tui,
            download: Default::default(),
        }
    }

    /// Shows what came of a run, and fails if its work is incomplete.
    pub(crate) async fn conclude(&self, outcome: Outcome) -> Result {
        if self.output.json {
            let mut out = io::BufWriter::new(io::stdout());
            self.app.write_json(&outcome, &mut out).await?;
            out.flush()?;
        } else {
            show::outcome(&self.output, &outcome)?;
        }
        let Outcome::Played(Played { mut problems, .. }) = outcome else { return Ok(()) };
        let last = problems.pop();
        problems.iter().for_each(|problem| self.output.complain(problem));
        last.map_or(Ok(()), Err)
    }
}
