//! Passing a run's news to its observer.

use plyground_arena::{
    play::Update,
    records::{GameFiles, StoredRun},
};
use plyground_store::{GameFilter, GameId, RunId, Store};
use tokio::sync::{
    mpsc,
    mpsc::{UnboundedReceiver, UnboundedSender},
};

use super::{Live, News, Observer, game_files::RunFiles};
use crate::{Error, Result};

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
        let store = self.store;
        let mut problem = None;
        while let Some(update) = updates.recv().await {
            // Once the database is back, the run's files are made up.
            let is_lasting =
                |error: &Error| !matches!(error, Error::Store(error) if store.may_get_over(error));
            problem = problem.or(self.take(update).await.err().filter(is_lasting));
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

    /// Opens the log, and writes any PGN that a crash or an outage kept from being written.
    async fn open_files(&mut self) -> Result {
        if let Some(folders) = self.folders.clone().filter(|_| self.files.is_none()) {
            let files = self.files.insert(RunFiles::load(self.store, self.run, folders).await?);
            let _ = self.news.send(News::Log(files.open_log()));
        }
        let Some(files) = &self.files else { return Ok(()) };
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
