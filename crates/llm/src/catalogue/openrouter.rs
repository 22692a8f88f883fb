use plyground_meter::{Price, Rates, Tier};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{
    Described, FETCH_TIMEOUT, Listing, Traits, per_million, size,
    traits::{Temperature, entries_of},
};
use crate::{Effort, Failure, FailureKind, Network, Pin, Secret, network::join};

/// Declared precisions, best first. An undeclared one comes after them all.
const PRECISIONS: &[&str] =
    &["fp32", "bf16", "fp16", "fp8", "mxfp8", "int8", "fp6", "fp4", "mxfp4", "nvfp4", "int4"];

/// One host's copy of a model on OpenRouter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Endpoint {
    pub tag: String,
    pub host: String,
    pub quantization: Option<String>,
    pub price: Option<Price>,
    pub window: Option<u64>,
    pub output_ceiling: Option<u64>,
    pub tools: bool,
    pub reasoning: bool,
    pub needs_max_tokens: bool,
    /// Such as `priority`, which costs more, or `flex`, which is slow.
    pub special_tier: Option<String>,
    /// Percent, over the last half hour.
    pub uptime: Option<f64>,
}

impl Endpoint {
    /// The endpoint to pin: the usual tier, then the best declared precision, then the best uptime.
    pub fn best<'a>(candidates: impl Iterator<Item = &'a Endpoint>) -> Option<&'a Endpoint> {
        candidates.min_by(|a, b| {
            let uptime = |endpoint: &Endpoint| endpoint.uptime.unwrap_or(0.0);
            let rank =
                |endpoint: &Endpoint| (endpoint.special_tier.is_some(), endpoint.precision_rank());
            rank(a).cmp(&rank(b)).then(uptime(b).total_cmp(&uptime(a))).then(a.tag.cmp(&b.tag))
        })
    }

    pub fn pin(&self) -> Pin {
        Pin {
            tag: self.tag.clone(),
            host: self.host.clone(),
            quantization: self.quantization.clone(),
            needs_max_tokens: self.needs_max_tokens,
        }
    }

    fn precision_rank(&self) -> usize {
        let declared = self.quantization.as_deref();
        PRECISIONS.iter().position(|known| Some(*known) == declared).unwrap_or(PRECISIONS.len())
    }
}

/// OpenRouter's models.
pub async fn describe_models(
    network: &Network,
    base_url: &Url,
    key: Option<&Secret>,
) -> Result<Vec<Described<Listing>>, Failure> {
    let url = join(base_url, "models");
    let document = network.server(base_url)?.get_json(&url, key, FETCH_TIMEOUT).await?;
    let describe = |entry| Some(Described::new(listing(entry)?, traits(entry)));
    Ok(entries(&document["data"])?.iter().filter_map(describe).collect())
}

/// One model's endpoints. `name` keeps any `:free`: without it, the paid hosts would be listed.
pub async fn describe_endpoints(
    network: &Network,
    base_url: &Url,
    key: Option<&Secret>,
    name: &str,
) -> Result<Vec<Described<Endpoint>>, Failure> {
    let url = join(base_url, &format!("models/{name}/endpoints"));
    let document = network.server(base_url)?.get_json(&url, key, FETCH_TIMEOUT).await?;
    let describe = |entry| Some(Described::new(endpoint(entry)?, traits(entry)));
    Ok(entries(&document["data"]["endpoints"])?.iter().filter_map(describe).collect())
}

/// [`describe_models`], without their traits.
pub async fn fetch_models(
    network: &Network,
    base_url: &Url,
    key: Option<&Secret>,
) -> Result<Vec<Listing>, Failure> {
    describe_models(network, base_url, key).await.map(entries_of)
}

/// [`describe_endpoints`], without their traits.
pub async fn fetch_endpoints(
    network: &Network,
    base_url: &Url,
    key: Option<&Secret>,
    name: &str,
) -> Result<Vec<Endpoint>, Failure> {
    describe_endpoints(network, base_url, key, name).await.map(entries_of)
}

fn traits(entry: &Value) -> Traits {
    let (parameters, reasoning) = (&entry["supported_parameters"], &entry["reasoning"]);
    let refuses_temperature = parameters.is_array() && !lists(parameters, "temperature");
    let thinks_unasked = reasoning["mandatory"] == true || reasoning["default_enabled"] == true;
    let default_effort =
        reasoning["default_effort"].as_str().and_then(|effort| effort.parse().ok());
    Traits {
        temperature: if refuses_temperature { Temperature::Refused } else { Temperature::Any },
        default_effort: thinks_unasked.then(|| default_effort.unwrap_or(Effort::Medium)),
        shuts_down: entry["expiration_date"]
            .as_str()
            .and_then(|date| Some(date.get(..10)?.to_owned())),
        ..Traits::default()
    }
}

fn entries(list: &Value) -> Result<&Vec<Value>, Failure> {
    list.as_array().ok_or_else(|| Failure::new(FailureKind::Rejected, "the reply holds no list"))
}

fn listing(entry: &Value) -> Option<Listing> {
    let id = entry["id"].as_str()?;
    let efforts = entry["reasoning"]["supported_efforts"].as_array().into_iter().flatten();
    Some(Listing {
        id: format!("openrouter/{id}"),
        name: entry["name"].as_str().unwrap_or(id).to_owned(),
        price: price(&entry["pricing"]),
        window: size(&entry["context_length"]),
        output_ceiling: size(&entry["top_provider"]["max_completion_tokens"]),
        tools: Some(lists(&entry["supported_parameters"], "tools")),
        vision: Some(lists(&entry["architecture"]["input_modalities"], "image")),
        reasoning: Some(lists(&entry["supported_parameters"], "reasoning")),
        efforts: efforts.filter_map(|effort| effort.as_str()?.parse().ok()).collect(),
    })
}

fn endpoint(entry: &Value) -> Option<Endpoint> {
    let host = entry["provider_name"].as_str()?;
    Some(Endpoint {
        tag: entry["tag"].as_str().unwrap_or(host).to_owned(),
        host: host.to_owned(),
        quantization: entry["quantization"].as_str().filter(|q| *q != "unknown").map(str::to_owned),
        price: price(&entry["pricing"]),
        window: ["context_length", "max_prompt_tokens"]
            .into_iter()
            .filter_map(|field| size(&entry[field]))
            .min(),
        needs_max_tokens: lists(&entry["supported_parameters"], "max_tokens")
            && !lists(&entry["supported_parameters"], "max_completion_tokens"),
        special_tier: entry["service_tier"]
            .as_str()
            .filter(|tier| !["default", "standard"].contains(tier))
            .map(str::to_owned),
        output_ceiling: size(&entry["max_completion_tokens"]),
        tools: lists(&entry["supported_parameters"], "tools"),
        reasoning: lists(&entry["supported_parameters"], "reasoning"),
        uptime: entry["uptime_last_30m"].as_f64(),
    })
}

fn price(pricing: &Value) -> Option<Price> {
    let rates_in = |table: &Value| {
        let rate = |field: &str| per_million(table.get(field).unwrap_or(&pricing[field]));
        Some(Rates {
            input: rate("prompt")?,
            output: rate("completion")?,
            cache_read: rate("input_cache_read"),
            cache_write: rate("input_cache_write"),
        })
    };
    let tier = |entry: &Value| {
        let above_tokens =
            entry["min_prompt_tokens"].as_u64().filter(|_| entry["utc_start"].is_null())?;
        Some(Tier { above_tokens, rates: rates_in(entry)? })
    };
    let tiers = pricing["overrides"].as_array().into_iter().flatten().filter_map(tier).collect();
    Some(Price { rates: rates_in(pricing)?, tiers, off_peak: None })
}

fn lists(list: &Value, wanted: &str) -> bool {
    list.as_array().is_some_and(|entries| entries.iter().any(|entry| entry == wanted))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_special_tier_and_a_low_precision_come_last() {
        let read = |(tag, tier, precision)| {
            endpoint(
                &json!({"provider_name": tag, "service_tier": tier, "quantization": precision}),
            )
        };
        let all: Vec<_> =
            [("a", "priority", "bf16"), ("b", "default", "int4"), ("c", "default", "mxfp8")]
                .into_iter()
                .filter_map(read)
                .collect();
        assert_eq!(Endpoint::best(all.iter()).unwrap().tag, "c");
    }
}
