use plyground_llm::catalogue::{Endpoint, Listing, Traits};
use plyground_meter::{Price, Usd};
use plyground_store::StoreError;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Catalogue, CatalogueEntry, fit::shutdown_notice};

/// A model wherever one is listed. These fields are a public contract: add, never rename.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Model")]
#[non_exhaustive]
pub struct ModelView {
    pub id: String,
    pub name: String,
    /// For a million tokens.
    pub input_price: Option<Usd>,
    pub output_price: Option<Usd>,
    pub window: Option<u64>,
    pub tools: Option<bool>,
    pub vision: Option<bool>,
    pub reasoning: Option<bool>,
    pub enabled: bool,
    pub tool_play: bool,
    pub why_not_tool_play: Option<&'static str>,
    /// Absent until they have been fetched.
    #[schemars(with = "Option<Vec<EndpointSchema>>")]
    pub endpoints: Option<Vec<Endpoint>>,
    pub shutdown_date: Option<String>,
    pub is_shut_down: bool,
    pub successor: Option<String>,
    /// Words for when it did or will shut down.
    #[serde(skip)]
    pub shutdown_notice: Option<String>,
    #[serde(skip)]
    pub is_free: bool,
}

// The fields of an endpoint that the API promises.
#[derive(JsonSchema)]
#[schemars(rename = "Endpoint")]
#[expect(dead_code, reason = "only its schema is used")]
struct EndpointSchema {
    tag: String,
    host: String,
    quantization: Option<String>,
    window: Option<u64>,
}

impl Catalogue {
    /// OpenRouter's models, then those of the direct providers.
    pub async fn models(&self) -> Result<Vec<ModelView>, StoreError> {
        let mut traits = self.traits().await?;
        let view = |entry: CatalogueEntry| {
            let traits = traits.remove(&entry.listing.id).unwrap_or_default();
            ModelView::new(entry, traits)
        };
        Ok(self.entries().await?.into_iter().map(view).collect())
    }
}

impl ModelView {
    /// A model that a server lists, and the catalogue does not.
    pub fn served(listing: Listing) -> ModelView {
        let entry = CatalogueEntry { listing, enabled: true, listed: true, endpoints: None };
        ModelView::new(entry, Traits::default())
    }

    fn new(entry: CatalogueEntry, traits: Traits) -> ModelView {
        let (is_shut_down, shutdown_notice) = shutdown_notice(&traits).unzip();
        let why_not_tool_play = entry.why_not_tool_play();
        let Listing { id, name, price, window, tools, vision, reasoning, .. } = entry.listing;
        ModelView {
            id,
            name,
            input_price: price.as_ref().map(|price| price.rates.input),
            output_price: price.as_ref().map(|price| price.rates.output),
            window,
            tools,
            vision,
            reasoning,
            enabled: entry.enabled,
            tool_play: why_not_tool_play.is_none(),
            why_not_tool_play,
            endpoints: entry.endpoints,
            shutdown_date: traits.shuts_down,
            is_shut_down: is_shut_down.unwrap_or(false),
            successor: traits.successor,
            shutdown_notice,
            is_free: price.as_ref().is_some_and(Price::is_free),
        }
    }
}
