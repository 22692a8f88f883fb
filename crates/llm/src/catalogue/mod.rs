//! What models exist, what they can do and what they cost. Always fetched, never built in.

mod openrouter;
mod price_table;
mod traits;

use std::time::Duration;

use plyground_meter::{Price, Usd};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::{
    Effort, Failure, Model, Network, Secret,
    network::{Server, join},
};
pub use openrouter::{
    Endpoint, describe_endpoints, describe_models, fetch_endpoints, fetch_models,
};
pub use price_table::{DEFAULT_PRICE_TABLE, describe_price_table, fetch_price_table};
pub use traits::{Described, Traits};

const FETCH_TIMEOUT: Duration = Duration::from_secs(30);
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);

/// One model in a catalogue.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Listing {
    /// The model's spec, such as `openrouter/openai/gpt-4o`.
    pub id: String,
    pub name: String,
    pub price: Option<Price>,
    pub window: Option<u64>,
    pub output_ceiling: Option<u64>,
    /// `None` where the source does not say.
    pub tools: Option<bool>,
    pub vision: Option<bool>,
    pub reasoning: Option<bool>,
    /// Empty where the source does not say.
    pub efforts: Vec<Effort>,
}

impl Listing {
    /// Why this model cannot play with tools, if it cannot. `endpoints` is `None` until fetched.
    pub fn why_not_tool_play(&self, endpoints: Option<&[Endpoint]>) -> Option<&'static str> {
        if self.id.ends_with(":batch") {
            Some("it only answers in batches")
        } else if self.tools == Some(false) {
            Some("it cannot call tools")
        } else if endpoints.is_some_and(<[Endpoint]>::is_empty) {
            Some("it has no endpoint")
        } else if endpoints.is_some_and(|all| all.iter().all(|endpoint| !endpoint.tools)) {
            Some("none of its endpoints can call tools")
        } else {
            None
        }
    }
}

/// The models that a server such as Ollama, vLLM or llama.cpp has, under the names it takes.
pub async fn fetch_served(
    network: &Network,
    base_url: &Url,
    key: Option<&Secret>,
) -> Result<Vec<Listing>, Failure> {
    served(&*network.server(base_url)?, base_url, key).await
}

/// The window that a model's own server reports for it.
pub(crate) async fn served_window(
    server: &Server,
    model: &Model,
    key: Option<&Secret>,
) -> Option<u64> {
    let listings = served(server, &model.base_url, key).await.ok()?;
    // llama.cpp serves its one model under any name.
    listings.iter().find(|listing| listing.id == model.name || listings.len() == 1)?.window
}

async fn served(
    server: &Server,
    base_url: &Url,
    key: Option<&Secret>,
) -> Result<Vec<Listing>, Failure> {
    let document = server.get_json(&join(base_url, "models"), key, PROBE_TIMEOUT).await?;
    let listing = |entry: &Value| {
        let id = entry["id"].as_str()?.to_owned();
        let windows = [&entry["max_model_len"], &entry["context_length"], &entry["meta"]["n_ctx"]];
        let window = windows.into_iter().find_map(size);
        Some(Listing { name: id.clone(), id, window, ..Listing::default() })
    };
    Ok(document["data"].as_array().into_iter().flatten().filter_map(listing).collect())
}

fn size(value: &Value) -> Option<u64> {
    value.as_u64().filter(|tokens| *tokens > 0)
}

/// Catalogues give dollars per token. A negative figure means unknown.
fn per_million(per_token: &Value) -> Option<Usd> {
    Some(Usd::deserialize(per_token).ok()?.scaled(1_000_000, 1))
}
