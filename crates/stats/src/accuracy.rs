//! How good each move was, by the formulas that Lichess publishes. A diagnostic, not a rating.

use serde::{Deserialize, Serialize};

use crate::mean::weighted_mean;

/// A position's worth to one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Eval {
    Cp(i32),
    /// This side mates in so many moves, and has mated at 0.
    Mates(u32),
    IsMated(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Judgement {
    Inaccuracy,
    Mistake,
    Blunder,
}

impl Eval {
    /// The same position for the other side.
    pub fn reversed(self) -> Eval {
        match self {
            Eval::Cp(cp) => Eval::Cp(cp.saturating_neg()),
            Eval::Mates(moves) => Eval::IsMated(moves),
            Eval::IsMated(moves) => Eval::Mates(moves),
        }
    }

    /// Within ±1000, where a mate is.
    pub fn centipawns(self) -> i32 {
        match self {
            Eval::Cp(cp) => cp.clamp(-1_000, 1_000),
            Eval::Mates(_) => 1_000,
            Eval::IsMated(_) => -1_000,
        }
    }

    pub fn win_percent(self) -> f64 {
        100.0 / (1.0 + (-0.003_682_08 * f64::from(self.centipawns())).exp())
    }
}

/// The win percentage that a move gave up. Both evaluations are from the mover's side.
pub fn loss(before: Eval, after: Eval) -> f64 {
    (before.win_percent() - after.win_percent()).max(0.0)
}

/// ```
/// use plyground_stats::accuracy::move_accuracy;
///
/// assert_eq!([0.0, 10.0, 100.0].map(|loss| move_accuracy(loss).round()), [100.0, 65.0, 0.0]);
/// ```
pub fn move_accuracy(loss: f64) -> f64 {
    (103.166_81 * (-0.043_544_15 * loss).exp() - 3.166_92 + 1.0).clamp(0.0, 100.0)
}

pub fn judge(before: Eval, after: Eval) -> Option<Judgement> {
    // A mate matters less when the game was decided anyway.
    let by_lead = |cp: i32| match cp {
        1_000.. => Judgement::Inaccuracy,
        701.. => Judgement::Mistake,
        _ => Judgement::Blunder,
    };
    match (before, after) {
        (Eval::Cp(cp), Eval::IsMated(_)) => Some(by_lead(cp.saturating_neg())),
        (Eval::Mates(_), Eval::Cp(cp)) => Some(by_lead(cp)),
        _ => match loss(before, after) {
            15.0.. => Some(Judgement::Blunder),
            10.0.. => Some(Judgement::Mistake),
            5.0.. => Some(Judgement::Inaccuracy),
            _ => None,
        },
    }
}

/// One player's accuracy over a game, in which sharp stretches count for more.
///
/// `win_percents` are of every position, from one side. `moves` are the player's plies, counted
/// from 0, with their accuracies.
pub fn game_accuracy(win_percents: &[f64], moves: &[(usize, f64)]) -> Option<f64> {
    let window = (win_percents.len().saturating_sub(1) / 10).clamp(2, 8).min(win_percents.len());
    let weight = |ply: usize| {
        let start = (ply + 2).saturating_sub(window);
        deviation(&win_percents[start..start + window]).clamp(0.5, 12.0)
    };
    let weighted = weighted_mean(moves.iter().map(|(ply, accuracy)| (*accuracy, weight(*ply))))?;
    let harmonic = moves.len() as f64
        / moves.iter().map(|(_, accuracy)| accuracy.max(1.0).recip()).sum::<f64>();
    Some(f64::midpoint(weighted, harmonic))
}

fn deviation(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64).sqrt()
}

#[cfg(test)]
mod tests {
    use super::{Eval::*, Judgement::*, *};

    #[test]
    fn judgements_follow_the_drop_and_soften_in_decided_games() {
        for (before, after, expected) in [
            (Cp(0), Cp(-50), None),
            (Cp(0), Cp(-60), Some(Inaccuracy)),
            (Cp(0), Cp(-120), Some(Mistake)),
            (Cp(0), Cp(-170), Some(Blunder)),
            (Cp(-700), IsMated(2), Some(Blunder)),
            (Cp(-701), IsMated(2), Some(Mistake)),
            (Mates(3), Cp(1_000), Some(Inaccuracy)),
            (Mates(3), IsMated(1), Some(Blunder)),
            (Mates(1), Mates(4), None),
            (IsMated(5), IsMated(1), None),
        ] {
            assert_eq!(judge(before, after), expected, "{before:?} to {after:?}");
        }
    }

    #[test]
    fn game_accuracy_is_the_mean_of_a_weighted_and_a_harmonic_mean() {
        // The windows are [50, 50] and [50, 30], so the weights are 0.5 and 10.
        let accuracy = game_accuracy(&[50.0, 50.0, 50.0, 30.0], &[(0, 100.0), (2, 40.0)]).unwrap();
        assert!((accuracy - f64::midpoint(450.0 / 10.5, 2.0 / 0.035)).abs() < 1e-9);
        assert_eq!(game_accuracy(&[50.0], &[]), None);
    }
}
