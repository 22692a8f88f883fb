//! A rating on puzzles: the difficulty at which a player solves half.
//!
//! A person's success falls off with difficulty at Elo's slope. A model's may fall off more slowly, and
//! it fails some puzzles however easy. Both are unknown, so the interval is taken over all their values.

use std::{f64::consts::LN_10, ops::RangeInclusive};

use serde::Serialize;

const LOWEST: f64 = -600.0;
const STEP: f64 = 20.0;
const RATINGS: usize = 241;
/// Multiples of Elo's slope, each with its weight before any puzzle.
const SLOPES: [(f64, f64); 6] =
    [(0.3, 0.3), (0.5, 1.0), (0.65, 1.0), (0.8, 1.0), (1.0, 3.0), (1.15, 1.0)];
/// Shares of careless errors, likewise.
const CARELESS: [(f64, f64); 3] = [(0.0, 2.0), (0.07, 1.0), (0.15, 1.0)];
/// How far either side of the rating puzzles are chosen, in logits: the first so many, which must show
/// the slope, and the rest, which tell the most near the rating.
const SCOUTS: u32 = 40;
const SPREADS: [f64; 2] = [1.6, 0.3];
/// The mean and the deviation of a rating before any puzzle. It matters only while there are few.
const PRIOR: (f64, f64) = (1_500.0, 1_200.0);
const FIRST_GUESS: f64 = 1_300.0;

/// What some results say of a solver.
///
/// ```
/// let mut solver = plyground_stats::Solver::default();
/// for difficulty in (1_200..2_200).step_by(10).map(f64::from) {
///     solver.add(difficulty, difficulty < 1_700.0);
/// }
/// assert!(solver.rating().is_some_and(|found| (found.rating - 1_700.0).abs() < 50.0));
/// ```
#[derive(Clone, Debug)]
pub struct Solver {
    /// For each slope and share of careless errors, the chance of each rating. Together they sum to 1.
    curves: Vec<Curve>,
    solved: u32,
    failed: u32,
}

#[derive(Clone, Debug)]
struct Curve {
    /// In logits per point of rating.
    slope: f64,
    careless: f64,
    chances: [f64; RATINGS],
}

/// A rating on the scale of puzzles, with its 95% interval. That is open if all or none were solved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct PuzzleRating {
    pub rating: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// The best guess. With an open interval, `rating` is only its closed end.
    #[serde(skip)]
    pub median: f64,
}

impl PuzzleRating {
    /// Half the width of its interval, unless that is open.
    pub fn margin(&self) -> Option<f64> {
        Some((self.high? - self.low?) / 2.0)
    }

    /// How much higher it is than another, which rests on other puzzles.
    pub fn less(&self, other: &PuzzleRating) -> PuzzleRating {
        let rating = self.rating - other.rating;
        let reach = |own: Option<f64>, its: Option<f64>| {
            Some((own? - self.rating).hypot(its? - other.rating).round())
        };
        PuzzleRating {
            rating,
            low: reach(self.low, other.high).map(|down| rating - down),
            median: self.median - other.median,
            high: reach(self.high, other.low).map(|up| rating + up),
        }
    }
}

impl Default for Solver {
    fn default() -> Solver {
        let distance = |at: usize| (LOWEST + STEP * at as f64 - PRIOR.0) / PRIOR.1;
        let usual: [f64; RATINGS] = std::array::from_fn(|at| (-distance(at).powi(2) / 2.0).exp());
        let curves = SLOPES.iter().flat_map(|(slope, weight)| {
            CARELESS.map(|(careless, other)| Curve {
                slope: slope * LN_10 / 400.0,
                careless,
                chances: usual.map(|chance| chance * weight * other),
            })
        });
        let mut solver = Solver { curves: curves.collect(), solved: 0, failed: 0 };
        solver.normalise();
        solver
    }
}

impl Solver {
    pub fn add(&mut self, difficulty: f64, is_solved: bool) {
        *(if is_solved { &mut self.solved } else { &mut self.failed }) += 1;
        for Curve { slope, careless, chances } in &mut self.curves {
            // The odds against, scaled so that half are solved at the rating itself.
            let mut odds = (1.0 - 2.0 * *careless) * (*slope * (difficulty - LOWEST)).exp();
            let per_step = (-*slope * STEP).exp();
            for chance in chances {
                let success = (1.0 - *careless) / (1.0 + odds);
                *chance *= if is_solved { success } else { 1.0 - success };
                odds *= per_step;
            }
        }
        self.normalise();
    }

    /// `None` before any result.
    pub fn rating(&self) -> Option<PuzzleRating> {
        let [low, rating, high] = self.quantiles([0.025, 0.5, 0.975]).map(f64::round);
        (self.results() > 0).then(|| PuzzleRating {
            rating: match (self.solved, self.failed) {
                (0, _) => high,
                (_, 0) => low,
                _ => rating,
            },
            low: (self.solved > 0).then_some(low),
            high: (self.failed > 0).then_some(high),
            median: rating,
        })
    }

    /// Half the interval's width, as it should be once `pending` more results are in.
    pub(crate) fn margin(&self, pending: u32) -> f64 {
        let [low, high] = self.quantiles([0.025, 0.975]);
        let share_known =
            f64::from(self.results().max(1)) / f64::from(self.results().max(1) + pending);
        (high - low) / 2.0 * share_known.sqrt()
    }

    /// Whether it is outside the difficulties that there are, so that more puzzles would add little.
    /// Only the nearer end of its interval can then be found.
    pub(crate) fn is_outside(&self, difficulties: &RangeInclusive<f64>, precision: f64) -> bool {
        let [lowest, low, middle, high, highest] =
            self.quantiles([0.001, 0.025, 0.5, 0.975, 0.999]);
        let (easiest, hardest) = (*difficulties.start(), *difficulties.end());
        highest < easiest
            || lowest > hardest
            || middle < easiest && high - middle <= 1.5 * precision
            || middle > hardest && middle - low <= 1.5 * precision
    }

    /// The difficulty that should tell the most, after the results so far and `pending` others.
    pub(crate) fn next_difficulty(&self, pending: u32) -> f64 {
        let [middle] = if self.results() == 0 { [FIRST_GUESS] } else { self.quantiles([0.5]) };
        let slope: f64 =
            self.curves.iter().map(|curve| curve.slope * curve.chances.iter().sum::<f64>()).sum();
        let side = if (self.results() + pending).is_multiple_of(2) { -1.0 } else { 1.0 };
        middle + side * SPREADS[usize::from(self.results() >= SCOUTS)] / slope
    }

    fn results(&self) -> u32 {
        self.solved + self.failed
    }

    fn normalise(&mut self) {
        let total: f64 = self.curves.iter().flat_map(|curve| &curve.chances).sum();
        self.curves
            .iter_mut()
            .flat_map(|curve| &mut curve.chances)
            .for_each(|chance| *chance /= total);
    }

    fn quantiles<const N: usize>(&self, shares: [f64; N]) -> [f64; N] {
        let chances: [f64; RATINGS] =
            std::array::from_fn(|at| self.curves.iter().map(|curve| curve.chances[at]).sum());
        shares.map(|share| {
            // Each step counts for as much of itself as lies below the quantile.
            let mut left = share;
            let steps = chances.iter().map(|chance| {
                let part = if left > 0.0 { (left / chance).min(1.0) } else { 0.0 };
                left -= chance;
                part
            });
            LOWEST + STEP * (steps.sum::<f64>() - 0.5)
        })
    }
}
