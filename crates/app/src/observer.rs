//! Following a run while it is played.

use std::{fs::File, io};

use async_trait::async_trait;
use plyground_arena::{
    kinds,
    kinds::{GameSource, Outline},
    play::Arena,
    problem::Words,
    records::{SprtResult, Standing, StoredRun},
};
use plyground_forge::Step;
use plyground_store::{GameId, GameRecord, RunId, RunSummary, Store};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_util::sync::CancellationToken;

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
