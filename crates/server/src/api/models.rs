use std::sync::Arc;

use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use plyground_arena::CatalogueEntry;
use plyground_meter::Usd;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Site, error::Result};

#[derive(Serialize, JsonSchema)]
pub(super) struct Models {
    models: Vec<Model>,
}

#[derive(Serialize, JsonSchema)]
struct Model {
    id: String,
    name: String,
    /// For a million tokens.
    input_price: Option<Usd>,
    output_price: Option<Usd>,
    window: Option<u64>,
    tools: Option<bool>,
    vision: Option<bool>,
    reasoning: Option<bool>,
    why_not_tool_play: Option<&'static str>,
    /// Absent until they have been fetched.
    endpoints: Option<Vec<Endpoint>>,
}

#[derive(Serialize, JsonSchema)]
struct Endpoint {
    tag: String,
    host: String,
    quantization: Option<String>,
    window: Option<u64>,
}

pub(super) async fn list(State(site): super::State) -> Result<Response> {
    let models = site.caches.models.get(load(site.clone())).await?;
    Ok(Json(&*models).into_response())
}

async fn load(site: Arc<Site>) -> Result<Models> {
    let entries = site.config.lobby.recruiter.catalogue.entries().await?;
    Ok(Models { models: entries.into_iter().filter(|entry| entry.enabled).map(model).collect() })
}

fn model(entry: CatalogueEntry) -> Model {
    let (why_not_tool_play, listing) = (entry.why_not_tool_play(), entry.listing);
    let endpoints = entry.endpoints.map(|all| {
        all.into_iter()
            .map(|at| Endpoint {
                tag: at.tag,
                host: at.host,
                quantization: at.quantization,
                window: at.window,
            })
            .collect()
    });
    Model {
        id: listing.id,
        name: listing.name,
        input_price: listing.price.as_ref().map(|price| price.rates.input),
        output_price: listing.price.as_ref().map(|price| price.rates.output),
        window: listing.window,
        tools: listing.tools,
        vision: listing.vision,
        reasoning: listing.reasoning,
        why_not_tool_play,
        endpoints,
    }
}
