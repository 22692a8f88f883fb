/// One player's results in scored games.
///
/// ```
/// let score = plyground_stats::Score { wins: 2, draws: 1, losses: 1 };
/// assert_eq!(score.mean(), Some(0.625));
/// assert_eq!(score.standard_error().map(|error| format!("{error:.4}")), Some("0.2394".into()));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
}

impl Score {
    pub fn games(&self) -> u32 {
        self.wins + self.draws + self.losses
    }

    /// A draw is half a win.
    pub fn points(&self) -> f64 {
        f64::from(self.wins) + f64::from(self.draws) / 2.0
    }

    pub fn mean(&self) -> Option<f64> {
        (self.games() > 0).then(|| self.points() / f64::from(self.games()))
    }

    /// Of the mean, from the sample variance. One game says nothing about it.
    pub fn standard_error(&self) -> Option<f64> {
        let (mean, games) = (self.mean()?, f64::from(self.games()));
        let squares = [(self.wins, 1.0), (self.draws, 0.5), (self.losses, 0.0)]
            .map(|(count, points)| f64::from(count) * (points - mean).powi(2));
        (games > 1.0).then(|| (squares.iter().sum::<f64>() / (games - 1.0) / games).sqrt())
    }
}

impl std::ops::Add for Score {
    type Output = Score;

    fn add(self, other: Score) -> Score {
        Score {
            wins: self.wins + other.wins,
            draws: self.draws + other.draws,
            losses: self.losses + other.losses,
        }
    }
}
