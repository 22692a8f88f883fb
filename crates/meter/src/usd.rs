use std::{fmt, iter::Sum, ops, str::FromStr};

use rust_decimal::{Decimal, RoundingStrategy, prelude::ToPrimitive};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const DECIMALS: u32 = 12;
const PICOS_PER_DOLLAR: i64 = 10_i64.pow(DECIMALS);

/// US dollars, counted in trillionths so that the price of one token is a whole number.
///
/// ```
/// use plyground_meter::Usd;
///
/// let total = "0.1".parse::<Usd>()? + "$0.2".parse()?;
/// assert_eq!(total, "0.3".parse()?);
/// assert_eq!(total.to_string(), "$0.30");
/// # Ok::<(), plyground_meter::ParseUsdError>(())
/// ```
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, schemars::JsonSchema,
)]
#[schemars(with = "f64", description = "US dollars.")]
pub struct Usd(i64);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("'{0}' is not an amount of dollars from 0 to 1000000; write it like 2.50")]
pub struct ParseUsdError(String);

impl Usd {
    pub const ZERO: Usd = Usd(0);
    /// Low enough that a few such amounts add up without overflow.
    const MAX: Usd = Usd(1_000_000 * PICOS_PER_DOLLAR);

    pub const fn from_picos(picos: i64) -> Usd {
        Usd(picos)
    }

    pub const fn picos(self) -> i64 {
        self.0
    }

    pub fn as_f64(self) -> f64 {
        self.0 as f64 / PICOS_PER_DOLLAR as f64
    }

    /// This amount times `numerator / denominator`, rounded to the nearest trillionth.
    pub fn scaled(self, numerator: u64, denominator: u64) -> Usd {
        let denominator = i128::from(denominator.max(1));
        let picos = (i128::from(self.0) * i128::from(numerator) + denominator / 2) / denominator;
        Usd(i64::try_from(picos).unwrap_or(i64::MAX)).min(Usd::MAX)
    }

    /// The least amount that is at least this one and that prints without rounding.
    pub fn rounded_up(self) -> Usd {
        let step = 10_i64.pow(DECIMALS - self.shown_decimals());
        Usd(self.0.saturating_add(step - 1) / step * step)
    }

    fn shown_decimals(self) -> u32 {
        match self.0.abs() {
            PICOS_PER_DOLLAR.. => 2,
            10_000_000_000.. => 4,
            1_000_000.. => 6,
            _ => DECIMALS,
        }
    }
}

impl FromStr for Usd {
    type Err = ParseUsdError;

    fn from_str(text: &str) -> Result<Usd, ParseUsdError> {
        let digits = text.trim().trim_start_matches('$');
        Decimal::from_str(digits)
            .or_else(|_| Decimal::from_scientific(digits))
            .ok()
            .and_then(|dollars| dollars.checked_mul(PICOS_PER_DOLLAR.into())?.round().to_i64())
            .map(Usd)
            .filter(|amount| (Usd::ZERO..=Usd::MAX).contains(amount))
            .ok_or_else(|| ParseUsdError(text.to_owned()))
    }
}

/// Rounded for people: `$12.30`, `$0.0412`, `$0.000153`.
impl fmt::Display for Usd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut dollars = Decimal::new(self.0, DECIMALS)
            .round_dp_with_strategy(self.shown_decimals(), RoundingStrategy::MidpointAwayFromZero)
            .normalize();
        dollars.rescale(dollars.scale().max(2));
        write!(f, "${dollars}")
    }
}

impl ops::Add for Usd {
    type Output = Usd;

    fn add(self, other: Usd) -> Usd {
        Usd(self.0.saturating_add(other.0))
    }
}

impl ops::Sub for Usd {
    type Output = Usd;

    fn sub(self, other: Usd) -> Usd {
        Usd(self.0.saturating_sub(other.0))
    }
}

impl Sum for Usd {
    fn sum<I: Iterator<Item = Usd>>(amounts: I) -> Usd {
        amounts.fold(Usd::ZERO, ops::Add::add)
    }
}

impl Serialize for Usd {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.as_f64())
    }
}

/// From a number or a decimal string: providers use both.
impl<'de> Deserialize<'de> for Usd {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Usd, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "an amount of dollars, like 2.50")]
        enum Written {
            Number(f64),
            Text(String),
        }
        let text = match Written::deserialize(deserializer)? {
            Written::Number(number) => number.to_string(),
            Written::Text(text) => text,
        };
        text.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usd(text: &str) -> Usd {
        text.parse().unwrap()
    }

    #[test]
    fn reads_the_smallest_listed_prices_exactly() {
        assert_eq!(usd("0.0000000375").picos(), 37_500);
        assert_eq!(usd("3.75e-8").picos(), 37_500);
        assert_eq!(serde_json::from_str::<Usd>("3.75e-8").unwrap().picos(), 37_500);
    }

    #[test]
    fn refuses_what_is_not_money() {
        for text in ["", "-1", "ten", "1,50", "NaN", "inf", "1e30", "2000000"] {
            assert!(text.parse::<Usd>().is_err(), "{text}");
        }
    }

    #[test]
    fn never_prints_a_small_cost_as_zero() {
        let shown = ["0", "12.3", "0.04123", "0.0001534", "0.0000002"].map(|t| usd(t).to_string());
        assert_eq!(shown, ["$0.00", "$12.30", "$0.0412", "$0.000153", "$0.0000002"]);
    }

    #[test]
    fn a_minimum_is_rounded_up() {
        assert_eq!(usd("0.04121").rounded_up().to_string(), "$0.0413");
        assert_eq!(usd("0.0412").rounded_up().to_string(), "$0.0412");
    }
}
