//! The formats of a tournament. Each has a file, a variant of [`Format`] and a line here.

mod gauntlet;
mod pool;
mod round_robin;
mod swiss;

use async_trait::async_trait;
use plyground_store::StoreError;

use super::{Placing, TournamentPlan, pairing::Draw};
use crate::{problem::Problem, records::Format};

impl Format {
    pub(super) fn system(self) -> &'static dyn System {
        match self {
            Format::RoundRobin => &round_robin::RoundRobin,
            Format::Swiss => &swiss::SwissSystem,
            Format::Gauntlet => &gauntlet::Gauntlet,
            Format::Pool => &pool::OpenPool,
        }
    }

    /// `None` for no limit.
    pub fn usual_games_per_pair(self) -> Option<u32> {
        self.system().usual_games_per_pair()
    }
}

#[async_trait]
pub(super) trait System: Sync {
    fn usual_games_per_pair(&self) -> Option<u32> {
        Some(2)
    }

    /// How many pairs of so many players meet.
    fn pairs(&self, _rules: &TournamentPlan, players: usize) -> usize {
        players * players.saturating_sub(1) / 2
    }

    /// Why so many players cannot play it, if they cannot.
    fn misfit(&self, _rules: &TournamentPlan, _players: usize) -> Option<Problem> {
        None
    }

    /// Adds the next games. Adding none, once all the earlier ones are over, ends the tournament.
    async fn draw(&self, draw: &mut Draw<'_>) -> Result<(), StoreError>;

    /// What orders the standings, before the games among those still level, and wins.
    fn merit(&self, placing: &Placing) -> [f64; 3] {
        [placing.points, placing.sonneborn_berger, 0.0]
    }
}
