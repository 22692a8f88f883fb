//! Prices and limits of the direct providers, from the table that the LiteLLM project maintains.

use std::ops::Range;

use plyground_meter::{OffPeak, Price, Rates, Tier};
use serde_json::Value;
use strum::VariantArray;
use url::Url;

use super::{
    Described, FETCH_TIMEOUT, Listing, Traits, per_million, size,
    traits::{Temperature, entries_of},
};
use crate::{Effort, Failure, Network, Provider};

pub const DEFAULT_PRICE_TABLE: &str =
    "https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json";

/// The tiers that the table prices, in fields like `input_cost_per_token_flex`.
const SERVICE_TIERS: [&str; 2] = ["flex", "priority"];

/// The models of the providers that we call directly.
pub async fn describe_price_table(
    network: &Network,
    url: &Url,
) -> Result<Vec<Described<Listing>>, Failure> {
    let table = network.server(url)?.get_json(url, None, FETCH_TIMEOUT).await?;
    let entries = table.as_object().into_iter().flatten();
    Ok(entries.filter_map(|(name, entry)| describe(name, entry)).collect())
}

/// [`describe_price_table`], without the traits.
pub async fn fetch_price_table(network: &Network, url: &Url) -> Result<Vec<Listing>, Failure> {
    describe_price_table(network, url).await.map(entries_of)
}

fn describe(name: &str, entry: &Value) -> Option<Described<Listing>> {
    let vendor = entry["litellm_provider"].as_str()?;
    let provider: Provider = vendor.trim_start_matches("text-completion-").parse().ok()?;
    let is_direct = provider.key_variable().is_some() && provider != Provider::OpenRouter;
    if !is_direct || !matches!(entry["mode"].as_str(), Some("chat" | "responses" | "completion")) {
        return None;
    }
    let name = name.strip_prefix(&format!("{vendor}/")).unwrap_or(name);
    let efforts = entry["reasoning_effort_levels"].as_array().into_iter().flatten();
    let listing = Listing {
        id: format!("{provider}/{name}"),
        name: name.to_owned(),
        price: price(entry, ""),
        window: size(&entry["max_input_tokens"]),
        output_ceiling: size(&entry["max_output_tokens"]),
        tools: entry["supports_function_calling"].as_bool(),
        vision: entry["supports_vision"].as_bool(),
        reasoning: entry["supports_reasoning"].as_bool(),
        efforts: efforts.filter_map(|effort| effort.as_str()?.parse().ok()).collect(),
    };
    Some(Described::new(listing, traits(provider, entry)))
}

fn traits(provider: Provider, entry: &Value) -> Traits {
    let has = |flag: &str| entry[flag] == true;
    let reasons = has("supports_reasoning");
    let thinks_unasked = match provider {
        Provider::Anthropic => has("thinking_on_by_default") || has("thinking_always_on"),
        _ => reasons,
    };
    let stated_effort =
        entry["default_reasoning_effort"].as_str().and_then(|name| name.parse().ok());
    let is_lacking = |effort: &Effort| {
        entry[format!("supports_{effort}_reasoning_effort")] == false
            || *effort == Effort::None && has("thinking_always_on")
    };
    let tier_price = |tier: &str| {
        entry.get(format!("output_cost_per_token_{tier}"))?;
        Some((tier.to_owned(), price(entry, &format!("_{tier}"))?))
    };
    Traits {
        tier_prices: SERVICE_TIERS.into_iter().filter_map(tier_price).collect(),
        default_effort: stated_effort.or(Some(if thinks_unasked {
            Effort::Medium
        } else {
            Effort::None
        })),
        shuts_down: entry["deprecation_date"].as_str().map(str::to_owned),
        successor: entry["successor_model"].as_str().map(str::to_owned),
        lacks_efforts: Effort::VARIANTS.iter().copied().filter(is_lacking).collect(),
        temperature: match provider {
            _ if entry["supports_sampling_params"] == false => Temperature::DefaultOnly,
            Provider::OpenAi | Provider::Kimi if reasons => Temperature::DefaultWhileReasoning,
            _ => Temperature::Any,
        },
    }
}

/// The price in the service tier whose fields end in `service`.
fn price(entry: &Value, service: &str) -> Option<Price> {
    // A rate that is not listed for this length or tier is the next more general one.
    let rates_in = |table: &Value, length: &str| {
        let rate = |field: &str| {
            let suffixes = [format!("{length}{service}"), length.to_owned(), service.to_owned()];
            let mut listed = suffixes.iter().filter(|suffix| !suffix.is_empty());
            let special = listed.find_map(|suffix| table.get(format!("{field}{suffix}")));
            per_million(special.or(table.get(field)).unwrap_or(&entry[field]))
        };
        Some(Rates {
            input: rate("input_cost_per_token")?,
            output: rate("output_cost_per_token")?,
            cache_read: rate("cache_read_input_token_cost"),
            cache_write: rate("cache_creation_input_token_cost"),
        })
    };
    // A long prompt's rates are written as fields like `input_cost_per_token_above_200k_tokens`.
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
    fn a_flex_price_has_its_own_rates_for_long_prompts() {
        let entry = json!({
            "litellm_provider": "openai", "mode": "chat",
            "input_cost_per_token": 4e-6, "output_cost_per_token": 8e-6,
            "input_cost_per_token_flex": 2e-6, "output_cost_per_token_flex": 4e-6,
            "input_cost_per_token_above_200k_tokens": 6e-6,
            "input_cost_per_token_above_200k_tokens_flex": 3e-6,
        });
        let prices = describe("m", &entry).unwrap().traits.unwrap().tier_prices;
        let cost = |input_tokens| {
            let usage = Usage { input_tokens, output_tokens: 100_000, ..Usage::default() };
            prices["flex"].cost(&usage, UNIX_EPOCH).to_string()
        };
        assert_eq!([cost(100_000), cost(1_000_000)], ["$0.60", "$3.40"]);
        assert_eq!(prices.len(), 1);
    }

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
        let listing = describe("moonshot/k", &entry).unwrap().entry;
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
