//! Ctrl-C, and the signals that mean the same.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::{
    error::{Error, Result},
    show,
};

/// Everything paid for is already stored, so a slow disk is no reason to keep the user waiting.
const TIME_TO_SAVE: Duration = Duration::from_millis(850);

static IS_SAVED: AtomicBool = AtomicBool::new(false);

/// A token that a signal cancels. If the process has not exited soon after, it is made to.
pub(crate) fn listen(resume_command: String) -> Result<CancellationToken> {
    let listen = |kind| {
        signal(kind).map_err(|error| Error::Failed(format!("cannot listen for signals: {error}")))
    };
    let (mut interrupt, mut terminate) =
        (listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?);
    let stop = CancellationToken::new();
    let signalled = stop.clone();
    tokio::spawn(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
        signalled.cancel();
        let was_saved = IS_SAVED.load(Ordering::Relaxed);
        tokio::time::sleep(TIME_TO_SAVE).await;
        if IS_SAVED.load(Ordering::Relaxed) && !was_saved {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
        }
        show::note(format!("Interrupted. Continue with: {resume_command}"));
        std::process::exit(1);
    });
    Ok(stop)
}

/// The results of a long run may now take their time to print, until there is another signal.
pub(crate) fn work_is_saved() {
    IS_SAVED.store(true, Ordering::Relaxed);
}
