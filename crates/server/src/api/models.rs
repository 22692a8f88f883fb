use std::sync::Arc;

use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use plyground_arena::catalogue::ModelView;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Site, error::Result};

#[derive(Serialize, JsonSchema)]
pub(super) struct Models {
    models: Vec<ModelView>,
}

pub(super) async fn list(State(site): super::State) -> Result<Response> {
    let models = site.caches.models.get(load(site.clone())).await?;
    Ok(Json(&*models).into_response())
}

async fn load(site: Arc<Site>) -> Result<Models> {
    let mut models = site.config.lobby.recruiter.catalogue.models().await?;
    models.retain(|model| model.enabled);
    Ok(Models { models })
}
