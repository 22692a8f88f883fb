//! Numbers for people.

use std::time::Duration;

use plyground_arena::records::Tally;
use plyground_meter::{Totals, Usd};
use plyground_store::{Unbilled, UnknownCosts};

/// With thousands separated: `12,345`.
pub fn count(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 game`, `1,200 games`.
pub fn plural(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or_default();
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

pub fn cost(amount: Option<Usd>) -> String {
    amount.map_or_else(|| "unknown".to_owned(), |amount| amount.to_string())
}

/// `40 s`, `12 min`, `3.5 h`.
pub fn rough_time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ ..90.0 => format!("{:.0} s", seconds.ceil()),
        seconds @ ..5_400.0 => format!("{:.0} min", seconds / 60.0),
        seconds => format!("{:.1} h", seconds / 3_600.0),
    }
}

/// `$1.20 of that (4%) went on games with no result`, if any did.
pub fn unfinished_cost(tally: &Tally) -> Option<String> {
    let amount = tally.unfinished_cost().filter(|amount| *amount > Usd::ZERO)?;
    let percent = 100.0 * amount.as_f64() / tally.totals.known_cost.as_f64();
    Some(format!("{amount} of that ({percent:.0}%) went on games with no result"))
}

/// What calls of unknown cost may add to a bill, each as the end of a sentence.
pub fn unknown_costs(unknown: &UnknownCosts) -> Vec<String> {
    let kinds = [
        (unknown.broken, "call", "that broke off"),
        (unknown.answered, "answered call", "with no usage or no price"),
    ];
    let describe = |(Unbilled { calls, at_most, .. }, noun, kind)| {
        let amount = at_most.map_or("an unknown amount".to_owned(), |most: Usd| {
            format!("up to {}", most.rounded_up())
        });
        format!("{amount} on {} {kind}", plural(calls, noun))
    };
    kinds.into_iter().filter(|(unbilled, ..)| unbilled.calls > 0).map(describe).collect()
}

pub fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}

/// `12 calls, 3,400 tokens in (80% cached) and 200 out, 1.20 s a call, cost $0.02`
pub fn totals_line(totals: &Totals) -> String {
    let usage = totals.usage;
    let reasoning = match usage.reasoning_tokens {
        0 => String::new(),
        tokens => format!(" ({} reasoning)", count(tokens)),
    };
    let left_out = match (totals.cost(), totals.unpriced_calls()) {
        (Some(_), calls @ 1..) => format!(" and {} of unknown cost", plural(calls, "broken call")),
        _ => String::new(),
    };
    format!(
        "{}, {} tokens in ({:.0}% cached) and {} out{reasoning}, {:.2} s a call, cost {}{left_out}",
        plural(totals.calls, "call"),
        count(usage.input_tokens),
        100.0 * usage.cache_hit_rate().unwrap_or(0.0),
        count(usage.output_tokens),
        totals.mean_latency_ms().unwrap_or(0.0) / 1000.0,
        cost(totals.cost()),
    )
}
