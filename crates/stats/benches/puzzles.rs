//! Simulated solvers, rated to ±100 on puzzles: `cargo bench -p plyground-stats -- RUNS SEED`.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed benchmark")]

use std::f64::consts::LN_10;

use plyground_stats::{Examiner, Next, Solver};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

const RATINGS: [f64; 5] = [600.0, 1_100.0, 1_600.0, 2_100.0, 2_600.0];
const SLOPES: [f64; 3] = [1.0, 0.75, 0.5];
const CARELESS: [f64; 3] = [0.0, 0.075, 0.15];
/// The ratings of Lichess's puzzles.
const EASIEST: f64 = 400.0;
const HARDEST: f64 = 3_100.0;
/// How far the listed rating of a puzzle is from its true one, at most.
const MISRATING: f64 = 100.0;
const PRECISION: f64 = 100.0;
const MOST_PUZZLES: usize = 1_000;

fn main() {
    let numbers: Vec<u64> = std::env::args().filter_map(|word| word.parse().ok()).collect();
    let runs = numbers.first().copied().unwrap_or(1_000);
    let mut dice = ChaCha8Rng::seed_from_u64(numbers.get(1).copied().unwrap_or(2027));
    let mut all = Vec::new();
    println!("slope careless  covered (by rating)            mean puzzles (by rating)");
    for (slope, careless) in
        SLOPES.into_iter().flat_map(|slope| CARELESS.map(|share| (slope, share)))
    {
        let cells = RATINGS.map(|rating| {
            let results =
                (0..runs).map(|_| rate(rating, slope * LN_10 / 400.0, careless, &mut dice));
            let sums = results.fold((0, 0), |sums, (covers, puzzles)| {
                (sums.0 + u32::from(covers), sums.1 + puzzles)
            });
            (100.0 * f64::from(sums.0) / runs as f64, f64::from(sums.1) / runs as f64)
        });
        println!(
            "{slope:5} {careless:8}  {:.1?} {:.0?}",
            cells.map(|cell| cell.0),
            cells.map(|cell| cell.1)
        );
        all.extend(cells.map(|cell| cell.0));
    }
    let least = all.iter().copied().fold(100.0, f64::min);
    println!(
        "Covered: {:.1}% of all, {least:.1}% at least",
        all.iter().sum::<f64>() / all.len() as f64
    );
}

/// Whether the interval covers the difficulty at which half are solved, and the puzzles that it took.
fn rate(rating: f64, slope: f64, careless: f64, dice: &mut ChaCha8Rng) -> (bool, u32) {
    let mut uniform = || f64::from(dice.next_u32()) / f64::from(u32::MAX);
    let mut examiner = Examiner::new(1, PRECISION, EASIEST..=HARDEST);
    let mut solver = Solver::default();
    let mut posed = Vec::new();
    while let (Next::Pose(listed), ..MOST_PUZZLES) = (examiner.next(&posed), posed.len()) {
        let difficulty = listed + MISRATING * (2.0 * uniform() - 1.0);
        let odds_against = (1.0 - 2.0 * careless) * (slope * (difficulty - rating)).exp();
        let is_solved = uniform() < (1.0 - careless) / (1.0 + odds_against);
        solver.add(listed, is_solved);
        posed.push((listed, Some(vec![Some(is_solved)])));
    }
    let puzzles = posed.len() as u32;
    let found = solver.rating().unwrap();
    (
        found.low.is_none_or(|low| low <= rating) && found.high.is_none_or(|high| rating <= high),
        puzzles,
    )
}
