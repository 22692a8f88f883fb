//! The sequential probability ratio test: is one engine `elo0` or `elo1` stronger than another?

use serde::{Deserialize, Serialize};

use crate::{Score, expected_score};

/// The chance of accepting either hypothesis when the other is true.
const ERROR_RATE: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sprt {
    pub elo0: f64,
    pub elo1: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Hypothesis {
    H0,
    H1,
}

impl Sprt {
    /// The test ends when the ratio passes this, or its negative.
    pub fn bound() -> f64 {
        ((1.0 - ERROR_RATE) / ERROR_RATE).ln()
    }

    /// Of the likeliest chances of a win, a draw and a loss under each hypothesis.
    pub fn log_likelihood_ratio(&self, score: Score) -> f64 {
        log_likelihood(score, expected_score(self.elo1))
            - log_likelihood(score, expected_score(self.elo0))
    }

    pub fn accepted(&self, score: Score) -> Option<Hypothesis> {
        let ratio = self.log_likelihood_ratio(score);
        (ratio.abs() >= Sprt::bound()).then_some(if ratio > 0.0 {
            Hypothesis::H1
        } else {
            Hypothesis::H0
        })
    }
}

/// The greatest that is possible if a game's mean score is `mean`. It is concave in the draw rate.
fn log_likelihood(Score { wins, draws, losses }: Score, mean: f64) -> f64 {
    let with_draw_rate = |rate: f64| {
        let chances = [(wins, mean - rate / 2.0), (draws, rate), (losses, 1.0 - mean - rate / 2.0)];
        let seen = chances.into_iter().filter(|(games, _)| *games > 0);
        seen.map(|(games, chance)| f64::from(games) * chance.ln()).sum::<f64>()
    };
    let (mut low, mut high) = (0.0, 2.0 * mean.min(1.0 - mean));
    for _ in 0..60 {
        let (left, right) = ((2.0 * low + high) / 3.0, (low + 2.0 * high) / 3.0);
        if with_draw_rate(left) < with_draw_rate(right) { low = left } else { high = right }
    }
    with_draw_rate(f64::midpoint(low, high))
}
