//! The difference between two players at puzzles.

use plyground_arena::records::{Paired, PuzzleLeaderboard, PuzzleRow};
use plyground_players::did_you_mean;
use serde::Serialize;

use super::compare::on_several;
use crate::{Error, Result};

/// A row, and the leaderboard that it is on.
type Place<'a> = (&'a PuzzleLeaderboard, &'a PuzzleRow);

/// How much better `a` is than `b` at puzzles. These fields are a public contract: add, never rename.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct PuzzleComparison {
    pub a: PuzzleRow,
    pub b: PuzzleRow,
    /// What `difference` is in.
    pub measure: Measure,
    pub difference: f64,
    /// A side of the 95% interval is `None` where it is open.
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// Whether the interval leaves out zero.
    pub significant: bool,
    /// The puzzles that both had, if the difference is from those alone.
    pub paired: Option<Paired>,
    /// The names of the two players' leaderboards.
    #[serde(rename = "boards")]
    pub leaderboards: [String; 2],
}

/// What two players are compared by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// From 0 to 1.
    SolveRate,
    PuzzleRating,
}

/// Wherever there is a player of this name, which may end in `@BOARD`.
pub(super) fn places<'a>(all: &'a [PuzzleLeaderboard], typed: &str) -> Vec<Place<'a>> {
    let (name, board) = match typed.rsplit_once('@') {
        Some((name, board)) if all.iter().any(|known| known.name == board) => (name, Some(board)),
        _ => (typed, None),
    };
    let chosen = all.iter().filter(|one| board.is_none_or(|board| board == one.name));
    chosen.flat_map(|one| one.find(name).into_iter().map(move |row| (one, row))).collect()
}

pub(super) fn nobody(all: &[PuzzleLeaderboard], typed: &str) -> Error {
    let names: Vec<_> = all.iter().flat_map(|one| &one.rows).map(|row| &row.name).collect();
    Error::bad_input(
        format!("no player of puzzles is called '{typed}'"),
        did_you_mean(typed, &names),
    )
}

/// Pairs the two if they had mostly the same puzzles.
pub(super) fn compare(found: [Vec<Place<'_>>; 2]) -> Result<PuzzleComparison> {
    let [(of_a, a), (of_b, b)] = the_one_pair(&found)?;
    let fewest = a.score.all.attempted.min(b.score.all.attempted);
    let paired = Paired::of(&a.attempts, &b.attempts).filter(|paired| 2 * paired.pairs >= fewest);
    let ratings = a.score.estimate.zip(b.score.estimate).map(|(a, b)| a.less(&b));
    let shares = a.score.all.share().zip(b.score.all.share()).map(|(a, b)| a.less(&b));
    let (measure, difference, low, high) = match (paired, ratings, shares) {
        (Some(paired), ..) => {
            (Measure::SolveRate, paired.difference, Some(paired.low), Some(paired.high))
        }
        (_, Some(ratings), _) => (Measure::PuzzleRating, ratings.rating, ratings.low, ratings.high),
        (.., Some(shares)) if of_a.set == of_b.set => {
            (Measure::SolveRate, shares.value, Some(shares.low), Some(shares.high))
        }
        _ => {
            let cause = format!("'{}' and '{}' had puzzles of different sets", a.name, b.name);
            return Err(Error::failed(cause, "give both the same, in one run"));
        }
    };
    Ok(PuzzleComparison {
        a: a.clone(),
        b: b.clone(),
        measure,
        difference,
        low,
        high,
        significant: low.is_some_and(|low| low > 0.0) || high.is_some_and(|high| high < 0.0),
        paired,
        leaderboards: [of_a.name.clone(), of_b.name.clone()],
    })
}

/// Two on one leaderboard go before two of one set, and those before any others.
fn the_one_pair<'a>([of_a, of_b]: &[Vec<Place<'a>>; 2]) -> Result<[Place<'a>; 2]> {
    for places in [of_a, of_b] {
        if let Some([(_, first), (_, second)]) =
            places.windows(2).find(|two| two[0].0.name == two[1].0.name)
        {
            let cause = format!("a name fits both '{}' and '{}'", first.name, second.name);
            return Err(Error::bad_input(cause, "write it in full"));
        }
    }
    let mut pairs: Vec<_> = of_a.iter().flat_map(|a| of_b.iter().map(move |b| [*a, *b])).collect();
    let distance = |[(a, _), (b, _)]: &[Place<'_>; 2]| (a.set != b.set, a.name != b.name);
    let least = pairs.iter().map(distance).min();
    pairs.retain(|pair| Some(distance(pair)) == least);
    match pairs[..] {
        [only] => Ok(only),
        _ => Err(on_several(
            pairs.iter().flatten().map(|(leaderboard, _)| leaderboard.name.as_str()),
        )),
    }
}
