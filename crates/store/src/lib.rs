//! The event log, the call ledger and leases, on SQLite and PostgreSQL. All SQL lives here.
//!
//! Every query is shared by both databases. What differs is under `db`.

mod actions;
mod analyses;
mod anchors;
mod audit;
mod backup;
mod blocks;
mod books;
mod budgets;
mod calls;
mod catalogue;
mod cells;
mod challenges;
mod chessbench;
mod costs;
mod curation;
mod db;
mod delta;
mod error;
mod filter;
mod games;
mod halt;
mod id;
mod imports;
mod leases;
mod ledger;
mod live;
mod logs;
mod merge;
mod outcomes;
mod oversight;
mod owners;
mod packing;
mod provenance;
mod queue;
mod replays;
mod reuse;
mod row;
mod runs;
mod schedules;
mod selection;
mod standings;
mod steps;
mod summaries;
mod tournaments;
mod users;

use std::sync::Arc;

use tokio::sync::broadcast;

pub use actions::Action;
pub use backup::Contents;
pub use budgets::{Account, Caps, Scope};
pub use calls::{CallRecord, CallState};
pub use catalogue::{Shelved, SyncReport};
pub use challenges::{NewChallenge, OverQuota, Quota};
pub use chessbench::{ChessBench, ForeignGame};
pub use costs::{Charges, Measured, Unbilled, UnknownCosts};
pub use curation::{Curation, Exclusion};
pub use db::{Location, copy_with_log};
pub use error::StoreError;
pub use filter::GameFilter;
pub use games::{GameRecord, GameStatus, NewGame, Seat};
pub use id::{CallId, EntrantId, GameId, RunId, UserId};
pub use imports::{IMPORTED_LEADERBOARD, Import, ImportedGame, leaderboard_in};
pub use leases::{Lease, LeasedGame};
pub use ledger::{Chain, Reservation, ReserveRequest, Settlement, Spender};
pub use live::{Delta, Seen};
pub use logs::PackedLog;
pub use merge::Merged;
pub use outcomes::{EntrantResults, LikeGames, PairRecord};
pub use oversight::{Flag, Spending};
pub use owners::Owner;
pub use provenance::Provenance;
pub use queue::{Backlog, Cooldown, Stall};
pub use runs::{EntrantRecord, NewEntrant, NewRun, RunRecord, RunStatus};
pub use schedules::Schedule;
pub use selection::Selection;
pub use standings::{RatedGame, SeatSums};
pub use summaries::{Meetings, RunSummary};
pub use tournaments::{Amendment, Enrolment, Entry};
pub use users::User;

/// The name that [`IMPORTED_LEADERBOARD`] had in the first release.
pub use IMPORTED_LEADERBOARD as IMPORTED_BOARD;

type Result<T> = std::result::Result<T, StoreError>;

/// The release that is writing.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A handle on the database. Cheap to clone.
#[derive(Clone)]
pub struct Store {
    db: Arc<db::Database>,
    /// Spares those in this process the wait for their next poll.
    bell: broadcast::Sender<GameId>,
    scope: selection::Narrowing,
}

impl Store {
    /// Opens the database, creating or migrating it as needed. One that is not ours, or that a
    /// newer release wrote, is refused and left untouched.
    pub async fn open(location: &Location) -> Result<Store> {
        Ok(Store::over(db::Database::open(location).await?))
    }

    fn over(db: db::Database) -> Store {
        Store { db: Arc::new(db), bell: broadcast::Sender::new(256), scope: Default::default() }
    }

    /// Whether every write is refused, as it is at a [read-only location](Location::is_read_only).
    pub fn is_read_only(&self) -> bool {
        self.db.is_read_only()
    }

    /// Whether a failure may only mean that the database's server is away for a while.
    pub fn may_get_over(&self, error: &StoreError) -> bool {
        self.db.may_come_back() && matches!(error, StoreError::Query(_))
    }

    /// The time by the database's clock, on which all its users agree.
    pub async fn now(&self) -> Result<i64> {
        Ok(sqlx::query_scalar("SELECT now_ms FROM clock").fetch_one(self.db.pool()).await?)
    }

    /// Names each game that this process has queued for a user, and each of a person that it has
    /// changed. Other processes' changes are found only by asking.
    pub fn bell(&self) -> broadcast::Receiver<GameId> {
        self.bell.subscribe()
    }

    /// Finishes pending writes and closes every connection, which leaves SQLite in a single file.
    pub async fn close(&self) {
        self.db.close().await;
    }
}

/// Milliseconds since the Unix epoch.
pub fn now_ms() -> i64 {
    let since_epoch = std::time::SystemTime::now().duration_since(std::time::UNIX_EPOCH);
    since_epoch.unwrap_or_default().as_millis() as i64
}
