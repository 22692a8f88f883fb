//! Shares of successes, alone and in pairs.

use serde::Serialize;

const Z: f64 = 1.96;

/// A share, or the difference between two, with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Share {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Share {
    /// With Wilson's interval. `None` with no trials.
    ///
    /// ```
    /// let none = plyground_stats::Share::of(0, 20).unwrap();
    /// assert_eq!((none.low, (100.0 * none.high).round()), (0.0, 16.0));
    /// ```
    pub fn of(successes: u32, trials: u32) -> Option<Share> {
        let n = Some(f64::from(trials)).filter(|n| *n > 0.0)?;
        let value = f64::from(successes) / n;
        let centre = (f64::from(successes) + Z * Z / 2.0) / (n + Z * Z);
        let margin = Z * (n * value * (1.0 - value) + Z * Z / 4.0).sqrt() / (n + Z * Z);
        let low = if successes == 0 { 0.0 } else { centre - margin };
        let high = if successes == trials { 1.0 } else { centre + margin };
        Some(Share { value, low, high })
    }

    /// This less a share of other trials, with Newcombe's interval.
    pub fn less(&self, other: &Share) -> Share {
        let value = self.value - other.value;
        let down = (self.value - self.low).hypot(other.high - other.value);
        let up = (self.high - self.value).hypot(other.value - other.low);
        Share { value, low: value - down, high: value + up }
    }

    /// The first's share less the second's on the same trials, with Bonett and Price's interval.
    /// Only the trials on which they differ add to its width.
    pub fn paired(only_first: u32, only_second: u32, trials: u32) -> Option<Share> {
        let n = Some(f64::from(trials)).filter(|n| *n > 0.0)?;
        let [first, second] = [only_first, only_second].map(|only| f64::from(only + 1) / (n + 2.0));
        let centre = first - second;
        let margin = Z * ((first + second - centre * centre) / (n + 2.0)).sqrt();
        let value = (f64::from(only_first) - f64::from(only_second)) / n;
        Some(Share { value, low: (centre - margin).max(-1.0), high: (centre + margin).min(1.0) })
    }
}

#[cfg(test)]
mod tests {
    use super::Share;

    fn in_thousandths(share: Share) -> [f64; 3] {
        [share.value, share.low, share.high].map(|part| (1_000.0 * part).round())
    }

    /// Newcombe's own example, of 1998.
    #[test]
    fn a_difference_of_shares_is_as_published() {
        let difference = Share::of(56, 70).unwrap().less(&Share::of(48, 80).unwrap());
        assert_eq!(in_thousandths(difference), [200.0, 52.0, 334.0]);
    }

    #[test]
    fn pairing_shows_a_difference_that_two_shares_do_not() {
        assert!(Share::of(60, 100).unwrap().less(&Share::of(50, 100).unwrap()).low < 0.0);
        assert_eq!(in_thousandths(Share::paired(10, 0, 100).unwrap()), [100.0, 34.0, 162.0]);
    }
}
