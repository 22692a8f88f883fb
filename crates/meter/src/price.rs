use std::{
    ops::Range,
    str::FromStr,
    time::{SystemTime, UNIX_EPOCH},
};

use serde::{Deserialize, Serialize};

use crate::{Usage, Usd};

const MILLION: u64 = 1_000_000;
const MINUTES_A_DAY: u64 = 24 * 60;

/// Dollars per million tokens. A cache rate that is not listed is the input rate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rates {
    pub input: Usd,
    pub output: Usd,
    pub cache_read: Option<Usd>,
    pub cache_write: Option<Usd>,
}

/// Rates that apply to the whole call once its prompt is longer than `above_tokens`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tier {
    pub above_tokens: u64,
    pub rates: Rates,
}

/// Lower rates for some hours of the week.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OffPeak {
    /// Counted from Monday, 00:00 UTC.
    pub minutes_of_week: Vec<Range<u64>>,
    pub rates: Rates,
}

impl OffPeak {
    fn applies(&self, time: SystemTime) -> bool {
        // The epoch fell on a Thursday.
        let since_epoch = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() / 60;
        let minute = (since_epoch + 3 * MINUTES_A_DAY) % (7 * MINUTES_A_DAY);
        self.minutes_of_week.iter().any(|window| window.contains(&minute))
    }
}

/// What a model charges.
///
/// ```
/// use plyground_meter::{Price, Usage};
///
/// let price: Price = "2,8".parse()?;
/// let usage = Usage { input_tokens: 1_000, output_tokens: 500, ..Usage::default() };
/// assert_eq!(price.cost(&usage, std::time::SystemTime::now()).to_string(), "$0.006");
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Price {
    pub rates: Rates,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tiers: Vec<Tier>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub off_peak: Option<OffPeak>,
}

impl Price {
    pub fn free() -> Price {
        Price::default()
    }

    pub fn is_free(&self) -> bool {
        self.ceiling(MILLION, MILLION) == Usd::ZERO
    }

    pub fn cost(&self, usage: &Usage, time: SystemTime) -> Usd {
        let off_peak = self.off_peak.as_ref().filter(|off_peak| off_peak.applies(time));
        let rates = off_peak.map_or(self.rates_at(usage.input_tokens), |off_peak| off_peak.rates);
        let cached = usage.cache_read_tokens + usage.cache_write_tokens;
        [
            (rates.input, usage.input_tokens.saturating_sub(cached)),
            (rates.cache_read.unwrap_or(rates.input), usage.cache_read_tokens),
            (rates.cache_write.unwrap_or(rates.input), usage.cache_write_tokens),
            (rates.output, usage.output_tokens),
        ]
        .into_iter()
        .map(|(rate, tokens)| rate.scaled(tokens, MILLION))
        .sum()
    }

    /// The most that a call within these sizes can cost, whatever the cache does.
    pub fn ceiling(&self, input_tokens: u64, output_tokens: u64) -> Usd {
        let rates = self.rates_at(input_tokens);
        let dearest_input = rates.input.max(rates.cache_write.unwrap_or_default());
        dearest_input.scaled(input_tokens, MILLION) + rates.output.scaled(output_tokens, MILLION)
    }

    fn rates_at(&self, input_tokens: u64) -> Rates {
        self.tiers
            .iter()
            .filter(|tier| input_tokens > tier.above_tokens)
            .max_by_key(|tier| tier.above_tokens)
            .map_or(self.rates, |tier| tier.rates)
    }
}

impl From<Rates> for Price {
    fn from(rates: Rates) -> Price {
        Price { rates, ..Price::default() }
    }
}

/// `IN,OUT[,CACHE_READ[,CACHE_WRITE]]`, in dollars per million tokens.
impl FromStr for Price {
    type Err = String;

    fn from_str(text: &str) -> Result<Price, String> {
        let amounts: Result<Vec<Usd>, _> = text.split(',').map(str::parse).collect();
        match amounts.as_deref() {
            Ok([input, output, cache @ ..]) if cache.len() <= 2 => Ok(Price::from(Rates {
                input: *input,
                output: *output,
                cache_read: cache.first().copied(),
                cache_write: cache.get(1).copied(),
            })),
            _ => Err("give dollars per million input and output tokens, like 2.50,10".to_owned()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cache_writes_replace_the_input_rate() {
        let price: Price = "2,8,0.2,2.5".parse().unwrap();
        let usage = Usage { input_tokens: 18_014, cache_write_tokens: 18_011, ..Usage::default() };
        assert_eq!(price.cost(&usage, UNIX_EPOCH), "0.0450335".parse().unwrap());
        assert!(price.ceiling(18_014, 0) >= price.cost(&usage, UNIX_EPOCH));
    }

    #[test]
    fn a_long_prompt_moves_the_whole_call_to_its_tier() {
        let mut price: Price = "1,2".parse().unwrap();
        let rates = "3,4".parse::<Price>().unwrap().rates;
        price.tiers.push(Tier { above_tokens: 200_000, rates });
        let usage =
            |input_tokens| Usage { input_tokens, output_tokens: MILLION, ..Usage::default() };
        assert_eq!(price.cost(&usage(200_000), UNIX_EPOCH), "2.2".parse().unwrap());
        assert_eq!(price.cost(&usage(MILLION), UNIX_EPOCH), "7".parse().unwrap());
    }

    #[test]
    fn needs_two_to_four_amounts() {
        for text in ["", "1", "1,", "a,b", "-1,2", "1,2,3,4,5"] {
            assert!(text.parse::<Price>().is_err(), "{text}");
        }
    }
}
