//! Numbers for people.

use plyground_meter::{Totals, Usd};

/// With thousands separated: `12,345`.
pub(crate) fn count(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 game`, `1,200 games`.
pub(crate) fn plural(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or_default();
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

pub(crate) fn cost(amount: Option<Usd>) -> String {
    amount.map_or_else(|| "unknown".to_owned(), |amount| amount.to_string())
}

pub(crate) fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}

/// `12 calls, 3,400 tokens in (80% cached) and 200 out, 1.20 s a call, cost $0.02`
pub(crate) fn totals_line(totals: &Totals) -> String {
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
