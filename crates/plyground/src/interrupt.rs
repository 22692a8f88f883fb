//! Ctrl-C, and the signals that mean the same.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use futures_util::future::select_all;
use plyground_app::{Error, Result, worker::Shutdown};
use rustix::process::{getpid, kill_process};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::terminal;

/// Everything paid for is already stored, so a slow disk is no reason to keep the user waiting.
const TIME_TO_SAVE: Duration = Duration::from_millis(850);
/// If its database is away for longer, a worker leaves its leases to run out.
const TIME_TO_HAND_OVER: Duration = Duration::from_secs(15);

static IS_SAVED: AtomicBool = AtomicBool::new(false);

struct Signals(Vec<Signal>);

impl Signals {
    fn new() -> Result<Signals> {
        let listen = |kind| {
            signal(kind)
                .map_err(|error| Error::broke(format!("cannot listen for signals: {error}")))
        };
        let hangup = (!plyground_sandbox::ignores_hangup()).then(SignalKind::hangup);
        let kinds = [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain(hangup);
        kinds.map(listen).collect::<Result<_>>().map(Signals)
    }

    async fn next(&mut self) {
        select_all(self.0.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    }
}

/// A token that a signal cancels. If the process has not exited soon after, it is made to.
pub(crate) fn listen(resume_command: String) -> Result<CancellationToken> {
    let mut signals = Signals::new()?;
    let stop = CancellationToken::new();
    let signalled = stop.clone();
    tokio::spawn(async move {
        signals.next().await;
        signalled.cancel();
        let was_saved = IS_SAVED.load(Ordering::Relaxed);
        tokio::time::sleep(TIME_TO_SAVE).await;
        if IS_SAVED.load(Ordering::Relaxed) && !was_saved {
            signals.next().await;
        }
        terminal::give_back();
        terminal::note(format!("Interrupted. Continue with: {resume_command}"));
        std::process::exit(1);
    });
    Ok(stop)
}

/// Does what Ctrl-C does, for when the terminal cannot.
pub(crate) fn raise() {
    let _ = kill_process(getpid(), rustix::process::Signal::INT);
}

/// Does so once standard input ends, as it does when the process that holds its other end dies.
pub(crate) fn raise_when_input_ends() {
    std::thread::spawn(|| {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        raise();
    });
}

/// The results of a long run may now take their time to print, until there is another signal.
pub(crate) fn work_is_saved() {
    IS_SAVED.store(true, Ordering::Relaxed);
}

/// A shutdown that a signal drains, and that `grace` or a second signal then stops.
pub(crate) fn listen_with_grace(grace: Duration) -> Result<Shutdown> {
    let mut signals = Signals::new()?;
    let shutdown = Shutdown::default();
    let Shutdown { drain, stop, .. } = shutdown.clone();
    tokio::spawn(async move {
        signals.next().await;
        drain.cancel();
        let _ = tokio::time::timeout(grace, signals.next()).await;
        stop.cancel();
        let _ = tokio::time::timeout(TIME_TO_HAND_OVER, signals.next()).await;
        terminal::give_back();
        tracing::error!(
            "the games could not be handed over; other workers take them when the lease is up"
        );
        std::process::exit(1);
    });
    Ok(shutdown)
}
