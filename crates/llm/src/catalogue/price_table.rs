//! Prices and limits of the direct providers, from the table that the LiteLLM project maintains.

use std::ops::Range;

use plyground_meter::{OffPeak, Price, Rates, Tier};
use serde_json::Value;
use url::Url;

use super::{FETCH_TIMEOUT, Listing, per_million, size};
use crate::{Failure, Network, Provider};

pub const DEFAULT_PRICE_TABLE: &str =
    "https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json";

pub async fn fetch_price_table(network: &Network, url: &Url) -> Result<Vec<Listing>, Failure> {
    let table = network.server(url)?.get_json(url, None, FETCH_TIMEOUT).await?;
    let entries = table.as_object().into_iter().flatten();
    Ok(entries.filter_map(|(name, entry)| listing(name, entry)).collect())
}

fn listing(name: &str, entry: &Value) -> Option<Listing> {
    let vendor = entry["litellm_provider"].as_str()?;
    let provider: Provider = vendor.trim_start_matches("text-completion-").parse().ok()?;
    let is_direct = provider.key_variable().is_some() && provider != Provider::OpenRouter;
    if !is_direct || !matches!(entry["mode"].as_str(), Some("chat" | "responses" | "completion")) {
        return None;
    }
    let name = name.strip_prefix(&format!("{vendor}/")).unwrap_or(name);
    Some(Listing {
        id: format!("{provider}/{name}"),
        name: name.to_owned(),
        price: price(entry),
        window: size(&entry["max_input_tokens"]),
        output_ceiling: size(&entry["max_output_tokens"]),
        tools: entry["supports_function_calling"].as_bool(),
        vision: entry["supports_vision"].as_bool(),
        reasoning: entry["supports_reasoning"].as_bool(),
        efforts: Vec::new(),
    })
}

fn price(entry: &Value) -> Option<Price> {
    // Rates that `table` lacks under `suffix` are the ordinary ones.
    let rates_in = |table: &Value, suffix: &str| {
        let rate =
            |field| per_million(table.get(format!("{field}{suffix}")).unwrap_or(&entry[field]));
        Some(Rates {
            input: rate("input_cost_per_token")?,
            output: rate("output_cost_per_token")?,
            cache_read: rate("cache_read_input_token_cost"),
            cache_write: rate("cache_creation_input_token_cost"),
        })
    };
    // A tier is written as fields like `input_cost_per_token_above_200k_tokens`.
    let tier = |field: &String| {
        let suffix = field.strip_prefix("input_cost_per_token")?;
        let thousands: u32 =
            suffix.strip_prefix("_above_")?.strip_suffix("k_tokens")?.parse().ok()?;
        Some(Tier { above_tokens: u64::from(thousands) * 1_000, rates: rates_in(entry, suffix)? })
    };
    let off_peak = entry.get("off_peak_pricing").and_then(|table| {
        let minutes_of_week = table["windows"].as_array()?.iter().flat_map(minutes).collect();
        Some(OffPeak { minutes_of_week, rates: rates_in(table, "")? })
    });
    let tiers = entry.as_object()?.keys().filter_map(tier).collect();
    Some(Price { rates: rates_in(entry, "")?, tiers, off_peak })
}

/// Reads `{"hours_utc": ["10:00-00:00"], "weekdays": [1, 2]}`, where 1 is Monday.
fn minutes(window: &Value) -> Vec<Range<u64>> {
    const DAY: u64 = 24 * 60;
    let clock = |text: &str| {
        let (hours, minutes) = text.split_once(':')?;
        Some(60 * u64::from(hours.parse::<u8>().ok()?) + u64::from(minutes.parse::<u8>().ok()?))
    };
    let span = |hours: &Value| {
        let (from, to) = hours.as_str()?.split_once('-')?;
        let (from, to) = (clock(from)?, clock(to)?);
        Some(from..if to > from { to } else { to + DAY })
    };
    let hours = &window["hours_utc"];
    let spans = hours.as_array().map_or(std::slice::from_ref(hours), Vec::as_slice);
    let is_listed = |day: &u64| {
        window["weekdays"].as_array().is_none_or(|days| days.contains(&(day + 1).into()))
    };
    let on_day =
        |day| spans.iter().filter_map(span).map(move |s| day * DAY + s.start..day * DAY + s.end);
    (0..7).filter(is_listed).flat_map(on_day).collect()
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use plyground_meter::Usage;
    use serde_json::json;

    use super::*;

    #[test]
    fn reads_tiers_and_off_peak_hours() {
        let entry = json!({
            "litellm_provider": "moonshot", "mode": "chat",
            "input_cost_per_token": 2e-6, "output_cost_per_token": 8e-6,
            "input_cost_per_token_above_200k_tokens": 4e-6,
            "off_peak_pricing": {
                "input_cost_per_token": 1e-6,
                "windows": [{"hours_utc": "10:00-00:00", "weekdays": [4]}],
            },
        });
        let listing = listing("moonshot/k", &entry).unwrap();
        let cost = |input_tokens, hours_from_thursday: u64| {
            let time = UNIX_EPOCH + Duration::from_secs(3600 * hours_from_thursday);
            let usage = Usage { input_tokens, ..Usage::default() };
            listing.price.as_ref().unwrap().cost(&usage, time).to_string()
        };
        assert_eq!(listing.id, "kimi/k");
        assert_eq!(
            [9, 10, 23, 24, 34].map(|hour| cost(100_000, hour)),
            ["$0.20", "$0.10", "$0.10", "$0.20", "$0.20"]
        );
        assert_eq!(cost(1_000_000, 0), "$4.00");
    }
}
