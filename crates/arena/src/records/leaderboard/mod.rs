//! Leaderboards: one for each protocol and era, one for engines and one for imported games.

mod anchors;
mod load;
mod row;

pub use anchors::{Anchors, near_matches};
pub use load::load_leaderboards;
use plyground_game::BySide;
use plyground_meter::Totals;
use plyground_stats::{Difference, Fit, Outcome, Results};
pub(crate) use row::as_margin;
pub use row::{Row, is_provisional};

use super::Tally;

/// The name of the leaderboard of games in which no model played.
pub const ENGINES_LEADERBOARD: &str = "engines";
/// Ends the name of the stand-in model's leaderboard, once a real model has the plain name.
const OF_THE_STAND_IN: &str = "-scripted";

/// The games of one leaderboard, summed.
#[derive(Debug)]
pub struct Leaderboard {
    pub name: String,
    pub era: u32,
    /// In an order that does not depend on that of the games.
    contestants: Vec<Contestant>,
    results: Results,
    /// Games that ended `truncated` or `context`, as losses.
    escapes: Vec<Outcome>,
}

/// The players that share one rating, and the sums of their games.
#[derive(Clone, Debug, Default)]
struct Contestant {
    name: String,
    /// All that defines it, which a user may also name it by.
    key: String,
    revision: Option<String>,
    rung_elo: Option<f64>,
    is_model: bool,
    is_scripted: bool,
    tallies: BySide<Tally>,
    moves: u64,
    ms: u64,
    invalid_moves: u64,
    totals: Totals,
    /// Count, sum and sum of squares, in hundredths of a percent.
    accuracies: [u64; 3],
}

/// A leaderboard with its ratings fitted.
pub struct Ranked<'a> {
    leaderboard: &'a Leaderboard,
    anchors: Vec<Option<f64>>,
    fit: Fit,
}

impl Leaderboard {
    /// The name that a leaderboard's games are stored under.
    pub fn stored_name(name: &str) -> &str {
        name.trim_end_matches(OF_THE_STAND_IN)
    }

    pub fn rank(&self, anchors: &Anchors) -> Ranked<'_> {
        let anchors = anchors.resolve(self);
        Ranked { leaderboard: self, fit: Fit::new(&self.results, &anchors), anchors }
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
    fn tally(&self) -> Tally {
        self.tallies.white + self.tallies.black
    }

    fn has_games(&self) -> bool {
        let Tally { score, unscored, .. } = self.tally();
        score.games() + unscored > 0
    }
}
