//! Following a run while it is played.

use std::{fs::File, io};

use async_trait::async_trait;
use plyground_arena::{
    kinds,
    kinds::{GameSource, Outline},
    play::{Arena, Update},
    problem::Words,
    records::{GameFiles, SprtResult, Standing, StoredRun},
};
use plyground_forge::Step;
use plyground_store::{GameFilter, GameId, GameRecord, RunId, RunSummary, Store};
use tokio::sync::{
    mpsc,
    mpsc::{UnboundedReceiver, UnboundedSender},
};
use tokio_util::sync::CancellationToken;

use super::game_files::RunFiles;
use crate::{Error, Result};

/// Whoever waits for long work. By default it shows nothing and never stops the work.
#[async_trait(?Send)]
pub trait Observer {
    /// Cancelling this pauses the games at once.
    fn stop(&self) -> CancellationToken {
        CancellationToken::new()
    }

    /// Takes a remark that is neither a warning nor a result.
    fn note(&self, _remark: Words) {}

    /// A download has got to `bytes`, of a total if that is known. The last call has all of them.
    fn downloaded(&self, _bytes: u64, _total: Option<u64>) {}

    /// Follows one run until its news ends.
    async fn watch(&self, _run: Live<'_>, _news: UnboundedReceiver<News>) {}

    /// Everything is stored, and only the report is left to make.
    fn work_is_saved(&self) {}
}

/// The observer of work that nobody watches.
pub struct Unwatched;

impl Observer for Unwatched {}

/// A run that this process is about to play.
#[non_exhaustive]
pub struct Live<'a> {
    pub id: RunId,
    /// Acts for the run's person, if it has one.
    pub arena: &'a Arena,
    pub store: &'a Store,
    pub summary: RunSummary,
    pub outline: Outline,
    pub games: GameSource,
    pub has_person: bool,
    /// Whether [`News::Log`] is to come.
    pub keeps_a_log: bool,
}

/// What has happened in a run. Each is sent after it is in the database.
#[derive(Debug)]
#[non_exhaustive]
pub enum News {
    Moved {
        game: GameId,
        plies: u32,
    },
    Paused(GameId),
    Over(Box<GameRecord>),
    Rated(Vec<Standing>),
    /// A competition's sequential test has moved.
    Tested(SprtResult),
    /// A generation has taken a step, in this turn.
    Stepped(u32, Step),
    /// The file for the run's log, which is named only once Stockfish has said its Elo.
    Log(io::Result<File>),
}

/// Turns a run's updates into news, and writes its files on the way.
struct Relay<'a> {
    store: &'a Store,
    run: RunId,
    news: UnboundedSender<News>,
    folders: Option<GameFiles>,
    files: Option<RunFiles>,
    /// Games that ended before the players' names were final. `None` once they are.
    unreported: Option<Vec<GameId>>,
}

impl<'a> Live<'a> {
    pub(crate) fn new(
        arena: &'a Arena,
        store: &'a Store,
        run: &StoredRun,
        summary: RunSummary,
        has_person: bool,
    ) -> Live<'a> {
        let kind = kinds::of(run.kind());
        Live {
            id: run.id(),
            arena,
            store,
            summary,
            outline: kind.outline(&summary),
            games: kind.games(),
            has_person,
            keeps_a_log: run.files().is_some(),
        }
    }
}

/// Does `work` on a run while `observer` follows it. Also returns the first failure to write one of
/// its files, which stops no game.
pub(crate) async fn observe<T>(
    live: Live<'_>,
    run: &StoredRun,
    observer: &dyn Observer,
    work: impl AsyncFnOnce(UnboundedSender<Update>) -> T,
) -> (T, Option<Error>) {
    let (update_sender, updates) = mpsc::unbounded_channel();
    let (news_sender, news) = mpsc::unbounded_channel();
    let unreported = (!run.kind().is_queued()).then(Vec::new);
    let relay = Relay {
        store: live.store,
        run: live.id,
        news: news_sender,
        folders: run.files().cloned(),
        files: None,
        unreported,
    };
    let ((), done, problem) = tokio::join!(biased; observer.watch(live, news), work(update_sender), relay.pass_on(updates));
    (done, problem)
}

impl Relay<'_> {
    async fn pass_on(mut self, mut updates: UnboundedReceiver<Update>) -> Option<Error> {
        let mut problem = None;
        while let Some(update) = updates.recv().await {
            problem = problem.or(self.take(update).await.err());
        }
        problem
    }

    async fn take(&mut self, update: Update) -> Result {
        match (update, &mut self.unreported) {
            (Update::Moved { game, plies }, _) => self.send(News::Moved { game, plies }),
            (Update::Rated(standings), _) => self.send(News::Rated(standings)),
            (Update::Tested(result), _) => self.send(News::Tested(result)),
            (Update::Stepped(turn, step), _) => self.send(News::Stepped(turn, step)),
            (Update::Paused(game), _) => self.send(News::Paused(game)),
            (Update::Over(game), Some(unreported)) => unreported.push(game),
            (Update::Over(game), None) => self.report(game).await?,
            (Update::Introduced, unreported) => {
                let unreported = unreported.take().unwrap_or_default();
                let opened = self.open_files().await;
                for game in unreported {
                    self.report(game).await?;
                }
                opened?;
            }
        }
        Ok(())
    }

    /// Opens the log, and writes any PGN that a crash kept from being written.
    async fn open_files(&mut self) -> Result {
        let Some(folders) = self.folders.take() else { return Ok(()) };
        let files = self.files.insert(RunFiles::load(self.store, self.run, folders).await?);
        let _ = self.news.send(News::Log(files.open_log()));
        for game in
            self.store.games(&GameFilter { over: true, ..GameFilter::of_run(self.run) }).await?
        {
            files.write_pgn(self.store, &game).await?;
        }
        Ok(())
    }

    async fn report(&self, game: GameId) -> Result {
        let Some(record) = self.store.game(game).await? else { return Ok(()) };
        let written = match &self.files {
            Some(files) => files.write_pgn(self.store, &record).await,
            None => Ok(()),
        };
        self.send(News::Over(Box::new(record)));
        written
    }

    /// An observer need not listen.
    fn send(&self, news: News) {
        let _ = self.news.send(news);
    }
}
