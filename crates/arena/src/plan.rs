use std::{path::PathBuf, time::Duration};

use plyground_game::{BySide, Setup};
use plyground_store::Caps;
use serde::{Deserialize, Serialize};

use crate::{CompetitionPlan, GenerationPlan, RatingPlan, TournamentPlan};

/// How a run is to be played. Stored, so that `resume` goes on the same way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub seed: u64,
    pub concurrency: usize,
    /// How long to wait for a failing provider.
    pub patience: Duration,
    /// From the command line.
    pub own_caps: Caps,
    /// From the settings, as they last stood.
    pub default_caps: Caps,
    pub files: Option<GameFiles>,
    pub purpose: Purpose,
}

/// What a run is for, which decides where its games come from.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// They are all stored with it.
    Match,
    Rating(RatingPlan),
    Competition(Box<CompetitionPlan>),
    /// It belongs to the queue.
    Tournament(Box<TournamentPlan>),
    /// It has none.
    Generation(GenerationPlan),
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

impl Plan {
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
