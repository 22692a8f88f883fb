//! Leaderboards: one for each protocol and era, one for engines and one for imported games.

mod anchors;
mod load;
mod row;

use plyground_meter::Totals;
use plyground_stats::{Difference, Fit, Outcome, Results, Score};

pub use anchors::{Anchors, near_matches};
pub use load::load_boards;
pub use row::{Row, is_provisional};

/// The games of one board, summed.
#[derive(Debug)]
pub struct Board {
    pub name: String,
    pub era: u32,
    /// In an order that does not depend on that of the games.
    contestants: Vec<Contestant>,
    results: Results,
    /// Games that ended `truncated` or `context`, as losses.
    escapes: Vec<Outcome>,
}

#[derive(Clone, Debug, Default)]
struct Contestant {
    name: String,
    /// All that defines it, which a user may also name it by.
    key: String,
    rung_elo: Option<f64>,
    is_model: bool,
    is_scripted: bool,
    /// As White, and as Black.
    scores: [Score; 2],
    forfeits: u32,
    unscored: u32,
    moves: u64,
    ms: u64,
    invalid_moves: u64,
    totals: Totals,
    /// Count, sum and sum of squares, in hundredths of a percent.
    accuracies: [u64; 3],
}

/// A board with its ratings fitted.
pub struct Ranked<'a> {
    board: &'a Board,
    anchors: Vec<Option<f64>>,
    fit: Fit,
}

impl Board {
    pub fn rank(&self, anchors: &Anchors) -> Ranked<'_> {
        let anchors = anchors.resolve(self);
        Ranked { board: self, fit: Fit::new(&self.results, &anchors), anchors }
    }
}

impl Ranked<'_> {
    pub fn row(&self, player: usize) -> Option<Row> {
        self.rows().into_iter().find(|row| row.player == player)
    }

    /// `None` if no chain of games connects the two.
    pub fn difference(&self, a: usize, b: usize) -> Option<Difference> {
        self.fit.difference(a, b)
    }
}

impl Contestant {
    fn score(&self) -> Score {
        let [white, black] = self.scores;
        Score {
            wins: white.wins + black.wins,
            draws: white.draws + black.draws,
            losses: white.losses + black.losses,
        }
    }

    fn has_games(&self) -> bool {
        self.score().games() + self.unscored > 0
    }
}
