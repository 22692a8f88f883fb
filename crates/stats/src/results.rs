use std::collections::HashMap;

use crate::Fit;

/// One scored game between two players, who are numbered from 0.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub players: [usize; 2],
    /// The first player's: 0, 1 or 2.
    pub half_points: u8,
    /// What to add to the first player's score to take out a rung's luck, in millionths of a point.
    pub luck: i64,
    /// The loser lost by its own fault.
    pub is_forfeit: bool,
}

/// All that the fit needs of any number of games. The sums are whole numbers, so the order in which
/// games are added changes nothing, to the last bit.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// By the lower player's number, then the higher's.
    pub(crate) pairs: HashMap<[usize; 2], Sums>,
}

/// Of one pair's games, from the first player's side.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sums {
    /// Losses, draws and wins.
    pub(crate) games: [u32; 3],
    /// Of each of the two players.
    pub(crate) forfeits: [u32; 2],
    pub(crate) luck: i64,
    pub(crate) luck_by_half_points: i64,
    pub(crate) luck_squared: i128,
}

impl Results {
    /// The mean rating of each player's opponents, a game at a time.
    pub fn mean_opponents(&self, fit: &Fit, players: usize) -> Vec<Option<f64>> {
        // In whole Elo, so that the order of the sum changes nothing.
        let elo = |player| fit.rating(player).map_or(0.0, |rating| rating.elo.round());
        let mut sums = vec![(0.0, 0.0); players];
        for (&[a, b], games) in &self.pairs {
            for (player, opponent) in [(a, b), (b, a)] {
                sums[player] = (
                    sums[player].0 + games.count() * elo(opponent),
                    sums[player].1 + games.count(),
                );
            }
        }
        sums.into_iter().map(|(sum, games)| (games > 0.0).then(|| sum / games)).collect()
    }

    /// A game against oneself says nothing, and is dropped.
    pub fn add(&mut self, outcome: Outcome) {
        let Outcome { players: [a, b], half_points, luck, is_forfeit } = outcome;
        let (pair, half_points, luck) = match a.cmp(&b) {
            std::cmp::Ordering::Less => ([a, b], half_points, luck),
            std::cmp::Ordering::Greater => ([b, a], 2 - half_points, -luck),
            std::cmp::Ordering::Equal => return,
        };
        let sums = self.pairs.entry(pair).or_default();
        sums.games[usize::from(half_points)] += 1;
        sums.forfeits[usize::from(half_points / 2)] += u32::from(is_forfeit);
        sums.luck += luck;
        sums.luck_by_half_points += luck * i64::from(half_points);
        sums.luck_squared += i128::from(luck).pow(2);
    }
}

impl FromIterator<Outcome> for Results {
    fn from_iter<I: IntoIterator<Item = Outcome>>(outcomes: I) -> Results {
        let mut results = Results::default();
        outcomes.into_iter().for_each(|outcome| results.add(outcome));
        results
    }
}

impl Sums {
    pub(crate) fn count(&self) -> f64 {
        f64::from(self.games.iter().sum::<u32>())
    }

    pub(crate) fn points(&self) -> f64 {
        f64::from(self.games[2]) + f64::from(self.games[1]) / 2.0
    }

    /// The same games from the other player's side.
    pub(crate) fn reversed(&self) -> Sums {
        let ([losses, draws, wins], [own, other]) = (self.games, self.forfeits);
        Sums {
            games: [wins, draws, losses],
            forfeits: [other, own],
            luck: -self.luck,
            luck_by_half_points: self.luck_by_half_points - 2 * self.luck,
            luck_squared: self.luck_squared,
        }
    }

    /// The sum of `(score + share × luck − expected)²`.
    pub(crate) fn squared_residuals(&self, expected: f64, share: f64) -> f64 {
        let plain = [0.0, 0.5, 1.0]
            .iter()
            .zip(self.games)
            .map(|(score, n)| f64::from(n) * (score - expected).powi(2));
        let share = share / 1e6;
        let cross = self.luck_by_half_points as f64 / 2.0 - expected * self.luck as f64;
        plain.sum::<f64>() + 2.0 * share * cross + share.powi(2) * self.luck_squared as f64
    }
}
