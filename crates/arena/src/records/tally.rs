use plyground_game::{Ending, Fate, GameResult, Side};
use plyground_meter::{Totals, Usd};
use plyground_stats::Score;
use plyground_store::{EntrantId, GameRecord};
use serde::{Serialize, Serializer};

use super::TotalsView;

/// One player's results over some games. Lengths and invalid moves are of scored games, and tokens
/// and cost of all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub score: Score,
    /// Losses by the player's own fault.
    pub forfeits: u32,
    pub unscored: u32,
    pub unfinished: u32,
    /// How many of these games are of earlier runs, which paid for them.
    pub reused: u32,
    /// The player's own calls.
    pub totals: Totals,
    /// The known cost of its calls in games that are not over, and in those that ended unscored.
    cost_without_result: Usd,
    full_moves: u64,
    invalid_moves: u64,
}

impl Tally {
    pub fn of<'a>(player: EntrantId, games: impl IntoIterator<Item = &'a GameRecord>) -> Tally {
        let mut tally = Tally::default();
        for game in games {
            if let Some(side) = game.side_of(player) {
                tally.add(game, side);
            }
        }
        tally
    }

    pub fn mean_moves(&self) -> Option<f64> {
        self.per_game(self.full_moves)
    }

    pub fn mean_invalid_moves(&self) -> Option<f64> {
        self.per_game(self.invalid_moves)
    }

    /// What was spent on games with no result, if the cost is known.
    pub fn unfinished_cost(&self) -> Option<Usd> {
        let has_none = self.unfinished + self.unscored == 0;
        (has_none || self.totals.cost().is_some()).then_some(self.cost_without_result)
    }

    pub fn add(&mut self, game: &GameRecord, side: Side) {
        self.totals = self.totals + game.seats[side].totals;
        if !game.is_scored() {
            self.cost_without_result =
                self.cost_without_result + game.seats[side].totals.known_cost;
        }
        self.add_result(game, side);
    }

    pub(crate) fn reuse(&mut self, game: &GameRecord, side: Side) {
        self.reused += 1;
        self.add_result(game, side);
    }

    /// Counts games of which only the fate is known.
    pub fn count(&mut self, fate: Fate, games: u32) {
        *match fate {
            Fate::Won => &mut self.score.wins,
            Fate::Drawn => &mut self.score.draws,
            Fate::Lost | Fate::Forfeited => &mut self.score.losses,
            Fate::Unfinished => &mut self.unfinished,
            _ => &mut self.unscored,
        } += games;
        if fate == Fate::Forfeited {
            self.forfeits += games;
        }
    }

    /// The share of its scored games that it lost by forfeit.
    pub fn forfeit_rate(&self) -> Option<f64> {
        self.per_game(self.forfeits.into())
    }

    fn add_result(&mut self, game: &GameRecord, side: Side) {
        self.count(Fate::of(side, game.result, game.ending), 1);
        if game.is_scored() {
            self.full_moves += u64::from(game.plies.div_ceil(2));
            self.invalid_moves += u64::from(game.seats[side].invalid_moves);
        }
    }

    fn per_game(&self, sum: u64) -> Option<f64> {
        (self.score.games() > 0).then(|| sum as f64 / f64::from(self.score.games()))
    }
}

impl std::ops::Add for Tally {
    type Output = Tally;

    fn add(self, other: Tally) -> Tally {
        Tally {
            score: self.score + other.score,
            forfeits: self.forfeits + other.forfeits,
            unscored: self.unscored + other.unscored,
            unfinished: self.unfinished + other.unfinished,
            reused: self.reused + other.reused,
            totals: self.totals + other.totals,
            cost_without_result: self.cost_without_result + other.cost_without_result,
            full_moves: self.full_moves + other.full_moves,
            invalid_moves: self.invalid_moves + other.invalid_moves,
        }
    }
}

/// A [`Tally`] in JSON. These fields are a public contract: add, never rename.
#[derive(Debug, Serialize, schemars::JsonSchema)]
#[schemars(rename = "Tally")]
pub struct TallyView {
    wins: u32,
    draws: u32,
    losses: u32,
    forfeits: u32,
    unscored: u32,
    unfinished: u32,
    unfinished_cost_usd: Option<Usd>,
    score: Option<f64>,
    stderr: Option<f64>,
    mean_moves: Option<f64>,
    mean_invalid_moves: Option<f64>,
    #[serde(flatten)]
    totals: TotalsView,
}

impl Tally {
    pub fn view(&self) -> TallyView {
        let Score { wins, draws, losses } = self.score;
        TallyView {
            wins,
            draws,
            losses,
            forfeits: self.forfeits,
            unscored: self.unscored,
            unfinished: self.unfinished,
            unfinished_cost_usd: self.unfinished_cost(),
            score: self.score.mean(),
            stderr: self.score.standard_error(),
            mean_moves: self.mean_moves(),
            mean_invalid_moves: self.mean_invalid_moves(),
            totals: self.totals.into(),
        }
    }
}

impl Serialize for Tally {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.view().serialize(serializer)
    }
}

/// White's score, doubled. `None` for a game with no result.
pub(crate) fn half_points_of_white(result: GameResult) -> Option<u8> {
    match result {
        GameResult::WhiteWins => Some(2),
        GameResult::Draw => Some(1),
        GameResult::BlackWins => Some(0),
        GameResult::Open => None,
    }
}

/// Whether it is an unscored ending that a model could bring about to dodge a loss.
pub(crate) fn is_an_escape(ending: Ending) -> bool {
    matches!(ending, Ending::Truncated | Ending::Context)
}
