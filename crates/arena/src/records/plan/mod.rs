//! Plans: how a run is to be played. They are stored as JSON, so a field is never renamed.

mod competition;
mod puzzles;
mod tournament;

use std::{path::PathBuf, time::Duration};

pub use competition::{CompetitionPlan, Until};
use plyground_forge::{Brief, Compiler};
use plyground_game::{BySide, Setup};
use plyground_sandbox::Sandbox;
use plyground_store::Caps;
pub use puzzles::{PuzzlePlan, PuzzleSet};
use serde::{Deserialize, Serialize};
pub use tournament::{FieldFilter, Format, TournamentPlan};

const USUAL_PATIENCE: Duration = Duration::from_secs(600);

/// How a run is to be played. Stored, so that `resume` goes on the same way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub seed: u64,
    pub concurrency: usize,
    /// How long to wait for a failing provider.
    pub patience: Duration,
    /// The budgets that were given for this run.
    pub own_caps: Caps,
    /// The budgets of the settings, as they last stood.
    pub default_caps: Caps,
    pub files: Option<GameFiles>,
    pub purpose: Purpose,
}

/// The part of a plan that depends on the kind of run. [`RunKind`](super::RunKind) is read from it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// A run whose games are all stored with it.
    Match,
    Rating(RatingPlan),
    Competition(Box<CompetitionPlan>),
    Tournament(Box<TournamentPlan>),
    Generation(GenerationPlan),
}

/// The plan of a rating. The run's first `contestants` entrants play the rest, which are rungs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RatingPlan {
    pub contestants: usize,
    pub precision: f64,
    pub max_games: usize,
    pub setup: Setup,
}

/// The plan of a run in which a model writes an engine.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GenerationPlan {
    /// These three are as the manifest gives them.
    pub provider: String,
    pub model: String,
    pub run_id: String,
    /// Absolute.
    pub folder: PathBuf,
    pub brief: Brief,
    pub prompt_version: String,
    pub sandbox: Sandbox,
}

/// Where `eval` leaves a PGN for each game, and its log. Both paths are absolute.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GameFiles {
    pub pgn_dir: PathBuf,
    pub log_dir: PathBuf,
}

/// A planned game. The players are indexes into the cast.
#[derive(Clone, Debug)]
pub struct Fixture {
    pub players: BySide<usize>,
    pub setup: Setup,
}

impl Purpose {
    /// Whether it goes on until it is stopped.
    pub fn is_endless(&self) -> bool {
        matches!(self, Purpose::Competition(plan) if plan.is_endless())
    }
}

impl GenerationPlan {
    pub fn compiler(&self) -> Compiler {
        let timeout = Duration::from_secs(self.brief.build_seconds);
        Compiler { sandbox: self.sandbox.clone(), timeout }
    }
}

impl Plan {
    /// A random seed that is small enough to retype, and for any JSON reader.
    pub fn new_seed() -> u64 {
        rand::random::<u32>().into()
    }

    /// With a new seed, one game at a time, ten minutes of patience and no budget.
    pub fn new(purpose: Purpose) -> Plan {
        Plan {
            seed: Plan::new_seed(),
            concurrency: 1,
            patience: USUAL_PATIENCE,
            own_caps: Caps::default(),
            default_caps: Caps::default(),
            files: None,
            purpose,
        }
    }

    /// The budgets that hold.
    pub fn caps(&self) -> Caps {
        self.own_caps.or(self.default_caps)
    }

    pub fn rating(&self) -> Option<&RatingPlan> {
        if let Purpose::Rating(rating) = &self.purpose { Some(rating) } else { None }
    }

    pub fn tournament(&self) -> Option<&TournamentPlan> {
        if let Purpose::Tournament(tournament) = &self.purpose { Some(tournament) } else { None }
    }

    /// The seed of a game, which depends on no other game: SplitMix64 at the game's number.
    pub(crate) fn seed_of(&self, number: u32) -> u64 {
        let mut mixed =
            self.seed.wrapping_add(u64::from(number).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }
}
