//! Working on the queue, and letting guests add to it.

use std::{path::PathBuf, time::Duration};

use plyground_arena::{
    play::{Arena, Update},
    problem::Problem,
    queue::{Lobby, Shift, Worker, WorkerOptions},
};
use plyground_meter::Usd;
use plyground_store::RunId;
use serde::Serialize;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::{
    App, Error, Result, Work,
    analysis::{AnalysisLoop, AnalysisOptions},
    backup,
    keys::{Credentials, Keys},
};

/// The options of [`App::work`].
#[derive(Clone)]
#[non_exhaustive]
pub struct WorkOptions {
    /// Return once there is nothing left to do.
    pub until_idle: bool,
    /// Games at once, in all. By default each run has as many as it asks for.
    pub concurrency: Option<usize>,
    /// Others take over its games once it has been silent for this long.
    pub lease: Duration,
    /// With `until_idle`, how long to wait for a failing provider. By default, as each run says.
    pub patience: Option<Duration>,
    pub day_budget: Option<Usd>,
    /// For servers of the user's own. A hosted provider gets only its own variable.
    pub credentials: Credentials,
    /// How finished games are analysed, and with which Stockfish all games are played.
    pub analysis: AnalysisOptions,
    pub no_analysis: bool,
}

/// How a worker is told to end.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Shutdown {
    /// Once cancelled, each game is handed over when its call is answered.
    pub drain: CancellationToken,
    /// Once cancelled, they are handed over at once.
    pub stop: CancellationToken,
}

/// What a worker has done.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Worked {
    pub played: u64,
    pub analysed: u64,
    /// Work that it left to others, or to another day. That is no failure of its own.
    pub unfinished: Vec<Unfinished>,
    /// How many games could not be analysed.
    #[serde(skip)]
    pub failed_analyses: usize,
}

/// A run that still has work, and why this worker could not do it.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Unfinished {
    pub run: RunId,
    pub reason: String,
}

impl Default for WorkOptions {
    fn default() -> WorkOptions {
        WorkOptions {
            until_idle: false,
            concurrency: None,
            lease: Duration::from_secs(30),
            patience: None,
            day_budget: None,
            credentials: Credentials::default(),
            analysis: AnalysisOptions::default(),
            no_analysis: false,
        }
    }
}

impl Shutdown {
    /// One that gives calls no time to finish.
    pub fn at_once(stop: CancellationToken) -> Shutdown {
        Shutdown { drain: stop.clone(), stop }
    }

    fn tokens(&self) -> [CancellationToken; 2] {
        [self.drain.clone(), self.stop.clone()]
    }
}

impl App {
    /// Plays queued games, starts scheduled tournaments and backups, and analyses finished games.
    pub fn work<'a>(&'a self, work: &'a WorkOptions, shutdown: &'a Shutdown) -> Work<'a, Worked> {
        Box::pin(async move {
            let keys = Keys::for_the_queue(&self.settings, &work.credentials)?;
            let store = self.store().await?;
            let recruiter = self.recruiter().await?;
            let options = WorkerOptions {
                concurrency: work.concurrency,
                only: None,
                until_idle: work.until_idle,
                patience: work.patience,
                caps: self.settings.caps(),
                day_cap: work.day_budget,
                keys: &keys.lookup(),
                stockfish: self.stockfish(work.analysis.stockfish.clone()).ok(),
            };
            let moderator = self.settings.moderator()?;
            let arena = Arena::join_with_lease(store, work.lease).await?.moderated_by(moderator);
            tracing::info!("working on {}", self.location);

            let is_idle = CancellationToken::new();
            let play = async {
                let worker = Worker::new(
                    &arena,
                    &recruiter,
                    options,
                    mpsc::unbounded_channel().0,
                    shutdown.tokens(),
                );
                let shift = tokio::select! {
                    shift = worker.work() => shift,
                    never = backup::on_schedule(store, self.settings.backup()) => match never {},
                };
                if shift.is_ok() {
                    is_idle.cancel()
                } else {
                    shutdown.drain.cancel()
                }
                shift
            };
            let mut analysis = AnalysisLoop::default();
            let analyse = async {
                if work.no_analysis {
                    return;
                }
                match self.analyser(&work.analysis, 1).await {
                    Ok(analyser) => analysis.go_on(store, &analyser, &is_idle).await,
                    Err(error) => tracing::warn!("no game is analysed here: {error}"),
                }
            };
            let (shift, _) = tokio::join!(play, shutdown.drain.run_until_cancelled(analyse));
            let Shift { games, unfinished } = arena.leave().await.and(shift)?;
            Ok(Worked {
                played: games,
                analysed: analysis.games,
                unfinished: unfinished
                    .into_iter()
                    .map(|(run, reason)| Unfinished { run, reason })
                    .collect(),
                failed_analyses: analysis.failed.len(),
            })
        })
    }

    /// Where guests start games. If this process is to play them, with these `credentials`, the
    /// models that it has no key for are not on offer.
    pub async fn lobby(&self, credentials: Option<&Credentials>) -> Result<Lobby> {
        let keys =
            credentials.map(|given| Keys::for_the_queue(&self.settings, given)).transpose()?;
        let recruiter = self.recruiter().await?;
        let mut offered = Vec::new();
        for spec in self.settings.offered_models() {
            let player = recruiter.resolver.resolve(spec);
            let player = player.map_err(|error| {
                Error::BadInput(Problem::read(error).about("models under [site]"))
            })?;
            match keys.as_ref().map_or(Ok(()), |keys| keys.check([&player])) {
                Ok(()) => offered.push(spec.clone()),
                Err(problem) => tracing::warn!("not on offer: {problem}"),
            }
        }
        let store = self.store().await?.clone();
        Ok(Lobby {
            store,
            recruiter,
            offered,
            caps: self.settings.caps(),
            idle_after: self.settings.idle_after(),
        })
    }

    /// Plays a guest's game as far as it can go, and nothing else of the queue.
    pub async fn play_challenge(&self, arena: &Arena, run: RunId, shutdown: &Shutdown) -> Result {
        let keys = Keys::for_the_queue(&self.settings, &Credentials::default())?;
        self.play_out(arena, run, &keys, None, mpsc::unbounded_channel().0, shutdown)
            .await
            .map(drop)
    }

    /// Works on one queued run until nothing is left that is worth waiting for.
    pub(crate) fn play_out<'a>(
        &'a self,
        arena: &'a Arena,
        run: RunId,
        keys: &'a Keys<'a>,
        stockfish: Option<PathBuf>,
        updates: mpsc::UnboundedSender<Update>,
        shutdown: &'a Shutdown,
    ) -> Work<'a, Shift> {
        Box::pin(async move {
            let options = WorkerOptions {
                concurrency: None,
                only: Some(run),
                until_idle: true,
                patience: None,
                caps: self.settings.caps(),
                day_cap: None,
                keys: &keys.lookup(),
                stockfish: self.stockfish(stockfish).ok(),
            };
            let recruiter = self.recruiter().await?;
            Ok(Worker::new(arena, &recruiter, options, updates, shutdown.tokens()).work().await?)
        })
    }
}
