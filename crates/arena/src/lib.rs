//! Runs, the game loop and budgets.
//!
//! Every command that plays makes a [`Run`]: a stored plan, a [`Cast`] of players and their games.
//! Concurrency, pauses, budgets and resuming are the same for all of them.

mod arena;
mod cast;
mod catalogue;
mod estimate;
mod gate;
mod pause;
mod plan;
mod purse;
mod ranking;
mod record;
mod run;
mod scheduler;
mod table;
mod tally;

pub use arena::Arena;
pub use cast::{Cast, KeyLookup};
pub use catalogue::{Catalogue, CatalogueEntry, CatalogueError, Sources};
pub use estimate::{Estimate, MOVES_ASSUMED};
pub use pause::Pause;
pub use plan::{Fixture, GameFiles, Plan};
pub use record::{GameView, TotalsView, load_game, pgn_of, timestamp};
pub use run::{Run, RunEnd, Update};
pub use tally::Tally;

use plyground_store::StoreError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum ArenaError {
    /// The user must change something. The message says what.
    #[error("{0}")]
    Setup(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}
