use std::{iter::Sum, ops};

use serde::{Deserialize, Serialize};

use crate::Usd;

/// Token counts, in one convention whatever the provider's.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
pub struct Usage {
    /// The whole prompt, cache reads and writes included.
    pub input_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
    /// Everything generated, reasoning included.
    pub output_tokens: u64,
    pub reasoning_tokens: u64,
}

impl Usage {
    /// The share of the prompt that was read from the provider's cache.
    pub fn cache_hit_rate(&self) -> Option<f64> {
        (self.input_tokens > 0).then(|| self.cache_read_tokens as f64 / self.input_tokens as f64)
    }
}

impl ops::Add for Usage {
    type Output = Usage;

    fn add(self, other: Usage) -> Usage {
        Usage {
            input_tokens: self.input_tokens + other.input_tokens,
            cache_read_tokens: self.cache_read_tokens + other.cache_read_tokens,
            cache_write_tokens: self.cache_write_tokens + other.cache_write_tokens,
            output_tokens: self.output_tokens + other.output_tokens,
            reasoning_tokens: self.reasoning_tokens + other.reasoning_tokens,
        }
    }
}

/// What some calls add up to: those of a seat, a game or a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub calls: u64,
    pub usage: Usage,
    pub latency_ms: u64,
    /// The sum of the costs that are known.
    pub known_cost: Usd,
    /// Answered calls whose price or usage is unknown.
    pub unpriced_answers: u64,
    /// Calls that broke off before the provider said what it would bill.
    pub unpriced_failures: u64,
}

impl Totals {
    /// The cost, unless that would be a made-up figure.
    ///
    /// One cut stream does not blank the cost of a whole game; [`Totals::unpriced_calls`] says how
    /// many calls the figure leaves out.
    pub fn cost(&self) -> Option<Usd> {
        let nothing_known = self.unpriced_failures > 0 && self.known_cost == Usd::ZERO;
        (self.unpriced_answers == 0 && !nothing_known).then_some(self.known_cost)
    }

    pub fn unpriced_calls(&self) -> u64 {
        self.unpriced_answers + self.unpriced_failures
    }

    pub fn mean_latency_ms(&self) -> Option<f64> {
        (self.calls > 0).then(|| self.latency_ms as f64 / self.calls as f64)
    }
}

impl ops::Add for Totals {
    type Output = Totals;

    fn add(self, other: Totals) -> Totals {
        Totals {
            calls: self.calls + other.calls,
            usage: self.usage + other.usage,
            latency_ms: self.latency_ms + other.latency_ms,
            known_cost: self.known_cost + other.known_cost,
            unpriced_answers: self.unpriced_answers + other.unpriced_answers,
            unpriced_failures: self.unpriced_failures + other.unpriced_failures,
        }
    }
}

impl Sum for Totals {
    fn sum<I: Iterator<Item = Totals>>(totals: I) -> Totals {
        totals.fold(Totals::default(), ops::Add::add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_cost_is_never_zero() {
        let cut = Totals { unpriced_failures: 1, ..Totals::default() };
        let unpriced = Totals { unpriced_answers: 1, ..Totals::default() };
        let paid = Totals { known_cost: Usd::from_picos(7), ..Totals::default() };
        assert_eq!(Totals::default().cost(), Some(Usd::ZERO));
        assert_eq!(cut.cost(), None);
        assert_eq!((paid + unpriced).cost(), None);
        assert_eq!((paid + cut).cost(), Some(Usd::from_picos(7)));
    }
}
