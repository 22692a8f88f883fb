//! Runs, the game loop and budgets.
//!
//! Every command that plays makes a [`Run`]: a stored plan, a [`Cast`] of players and their games.
//! Concurrency, pauses, budgets and resuming are the same for all of them.

mod analysis;
mod arena;
mod broadcast;
mod calibration;
mod cast;
mod catalogue;
mod challenge;
mod competition;
mod cron;
mod estimate;
mod forecast;
mod gate;
mod generation;
mod leaderboard;
mod matchmaker;
mod outlook;
mod pause;
mod pgn;
mod plan;
mod profile;
mod purse;
mod ranking;
mod rating;
mod record;
mod run;
mod scheduler;
mod table;
mod tally;
mod tournament;
mod undecided;
mod veil;
mod verify;
mod worker;

pub use analysis::{Analyser, Analysis, ByPhase, MoveAnalysis};
pub use arena::Arena;
pub use calibration::Calibration;
pub use cast::{Cast, KeyLookup};
pub use catalogue::{Catalogue, CatalogueEntry, CatalogueError, Sources, shutdown_notice};
pub use challenge::{Challenge, Challenger, Lobby, Refusal};
pub use competition::{CompetitionPlan, SprtResult, Until};
pub use cron::Cron;
pub use estimate::{Estimate, MOVES_ASSUMED, UsualGame};
pub use generation::{GenerationPlan, Manifest};
pub use leaderboard::{Anchors, Board, Ranked, Row, is_provisional, load_boards, near_matches};
pub use outlook::Outlook;
pub use pause::Pause;
pub use pgn::pgn_of;
pub use plan::{Fixture, GameFiles, Plan, Purpose};
pub use profile::Profile;
pub use ranking::ENGINES_BOARD;
pub use rating::{EarlierGames, Rater, RatingPlan, Standing};
pub use record::{CallView, GameView, TotalsView, load_game, timestamp};
pub use run::{Run, RunEnd, Update};
pub use tally::Tally;
pub use tournament::{
    Blueprint, FieldFilter, Format, Placing, Recruiter, Standings, Tournament, TournamentPlan,
};
pub use undecided::{Errors, Undecided};
pub use veil::Veil;
pub use verify::{Verification, verify};
pub use worker::{Shift, Worker, WorkerOptions};

use plyground_store::StoreError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum ArenaError {
    /// The user must change something. The message says what.
    #[error("{0}")]
    Setup(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}
