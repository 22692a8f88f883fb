//! One game, from its claim until it is over or paused, and what the games of a run share.
//!
//! Nothing here knows what a run is for. A kind of run passes in its matchmaker, and the queue its
//! policy for pauses.

mod arena;
mod backoff;
mod broadcast;
mod cast;
mod context;
mod estimate;
mod forecast;
mod gate;
mod matchmaker;
mod open_files;
mod pause;
mod person;
mod purse;
mod ranking;
mod scheduler;
mod starts;
pub(crate) mod table;
mod update;

pub use arena::Arena;
pub(crate) use backoff::{Backoff, wait_before_retry};
pub(crate) use cast::stored_form;
pub use cast::{Cast, KeyLookup, cores};
pub(crate) use context::{Context, PausePolicy};
pub(crate) use estimate::seats;
pub use estimate::{Estimate, MOVES_ASSUMED, UsualGame};
pub(crate) use forecast::{Charge, Forecast, Tab};
pub(crate) use gate::LedgerGate;
pub(crate) use matchmaker::Matchmaker;
pub use open_files::spare_files;
pub use pause::Pause;
pub(crate) use pause::{Consequence, Reach, halted};
pub use person::Refusal;
pub use ranking::leaderboard_of;
pub(crate) use ranking::new_game;
pub(crate) use scheduler::Scheduler;
pub use starts::Starts;
pub use update::{RunEnd, Update};
