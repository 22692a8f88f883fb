//! What one player's attempts add up to, and how two players differ on the same puzzles.

use std::collections::{BTreeMap, HashMap};

use plyground_meter::Totals;
use plyground_stats::{PuzzleRating, Share, Solver};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Attempt, Mark};
use crate::records::TotalsView;

/// One player's results. Mirrored puzzles count only in `mirror` and in the totals. These fields are a
/// public contract: add, never rename.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PuzzleScore {
    #[serde(flatten)]
    pub all: PuzzleGroup,
    /// Of those that were failed.
    pub illegal: u32,
    pub unanswered: u32,
    /// These two are not among the attempted.
    pub unscored: u32,
    pub unfinished: u32,
    /// On Lichess's scale of puzzles, from those that people have rated. A side of the 95% interval is
    /// `None` where it is open.
    pub rating: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// From the easiest.
    pub by_difficulty: Vec<NamedGroup>,
    /// From the commonest.
    pub by_theme: Vec<NamedGroup>,
    /// The mirrored puzzles (`a`) against their originals (`b`).
    pub mirror: Option<Paired>,
    #[serde(flatten)]
    view: TotalsView,
    #[serde(skip)]
    pub totals: Totals,
    #[serde(skip)]
    pub estimate: Option<PuzzleRating>,
}

/// How many of some puzzles were solved, with the 95% interval of that share.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PuzzleGroup {
    pub attempted: u32,
    pub solved: u32,
    pub solve_rate: Option<f64>,
    pub solve_rate_low: Option<f64>,
    pub solve_rate_high: Option<f64>,
}

/// The puzzles of one difficulty or theme.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct NamedGroup {
    pub name: String,
    #[serde(flatten)]
    pub group: PuzzleGroup,
}

/// Two sets of attempts at the same puzzles.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Paired {
    /// How many puzzles both have a result for, and how many of them just one solved.
    pub pairs: u32,
    pub only_a: u32,
    pub only_b: u32,
    /// The solve rate of `a` less that of `b`, with its 95% interval.
    pub difference: f64,
    pub low: f64,
    pub high: f64,
}

impl PuzzleScore {
    pub fn of<'a>(attempts: impl IntoIterator<Item = &'a Attempt>) -> PuzzleScore {
        let (mirrored, originals): (Vec<_>, Vec<_>) =
            attempts.into_iter().partition(|attempt| attempt.puzzle.is_mirrored);
        let mut all = PuzzleGroup::default();
        let mut difficulties = BTreeMap::<_, PuzzleGroup>::new();
        let mut themes = BTreeMap::<_, PuzzleGroup>::new();
        let mut solver = Solver::default();
        for attempt @ Attempt { puzzle, .. } in &originals {
            let Some(is_solved) = attempt.is_solved() else { continue };
            all.add(is_solved);
            puzzle.difficulty().inspect(|own| difficulties.entry(*own).or_default().add(is_solved));
            puzzle.themes.iter().for_each(|own| themes.entry(own).or_default().add(is_solved));
            puzzle.known_rating().inspect(|rating| solver.add((*rating).into(), is_solved));
        }
        let mut by_theme = named(themes);
        by_theme.sort_by_key(|theme| std::cmp::Reverse(theme.group.attempted));
        let marked = |mark| originals.iter().filter(|attempt| attempt.mark == mark).count() as u32;
        let totals: Totals = originals.iter().chain(&mirrored).map(|attempt| attempt.totals).sum();
        let estimate = solver.rating();
        PuzzleScore {
            all,
            illegal: marked(Mark::Illegal),
            unanswered: marked(Mark::Unanswered),
            unscored: marked(Mark::Unscored),
            unfinished: marked(Mark::Unfinished),
            rating: estimate.map(|found| found.rating),
            low: estimate.and_then(|found| found.low),
            high: estimate.and_then(|found| found.high),
            by_difficulty: named(difficulties),
            by_theme,
            mirror: Paired::of(mirrored, originals),
            view: totals.into(),
            totals,
            estimate,
        }
    }
}

impl PuzzleGroup {
    /// `None` if none was attempted.
    pub fn share(&self) -> Option<Share> {
        Share::of(self.solved, self.attempted)
    }

    fn add(&mut self, is_solved: bool) {
        self.attempted += 1;
        self.solved += u32::from(is_solved);
        let share = self.share();
        self.solve_rate = share.map(|share| share.value);
        self.solve_rate_low = share.map(|share| share.low);
        self.solve_rate_high = share.map(|share| share.high);
    }
}

impl Paired {
    /// `None` if no puzzle has a result on both sides.
    pub fn of<'a>(
        a: impl IntoIterator<Item = &'a Attempt>,
        b: impl IntoIterator<Item = &'a Attempt>,
    ) -> Option<Paired> {
        let result = |attempt: &Attempt| Some((attempt.key(), attempt.is_solved()?));
        let of_a: HashMap<_, _> = a.into_iter().filter_map(result).collect();
        let both = |(key, by_b)| Some((*of_a.get(&key)?, by_b));
        let pairs: Vec<_> = b.into_iter().filter_map(result).filter_map(both).collect();
        let [only_a, only_b] = [(true, false), (false, true)]
            .map(|only| pairs.iter().filter(|pair| **pair == only).count() as u32);
        let pairs = pairs.len() as u32;
        let Share { value, low, high, .. } = Share::paired(only_a, only_b, pairs)?;
        Some(Paired { pairs, only_a, only_b, difference: value, low, high })
    }
}

fn named(groups: BTreeMap<impl ToString, PuzzleGroup>) -> Vec<NamedGroup> {
    groups.into_iter().map(|(name, group)| NamedGroup { name: name.to_string(), group }).collect()
}
