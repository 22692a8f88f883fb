//! Fetching and listing models, their prices and their endpoints.

use std::collections::BTreeSet;

use futures_util::{StreamExt, stream};
use plyground_arena::{
    catalogue::{Catalogue, ModelView},
    problem::{command, setting},
    words,
};
use plyground_llm::{
    Network, Provider,
    catalogue::{Endpoint, Listing, fetch_served},
};
use plyground_meter::Price;
use plyground_players::{ModelDefaults, nearest};
use plyground_store::SyncReport;
use serde::Serialize;
use url::Url;

use crate::{App, Error, Result, keys::GENERIC_VARIABLE};

const OPENROUTER_PREFIX: &str = "openrouter/";
const FETCHES_AT_ONCE: usize = 8;

/// How OpenRouter's catalogue is fetched.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FetchOptions {
    /// Disable what is no longer listed.
    pub disable_missing: bool,
    /// Another address for its API.
    pub base_url: Option<Url>,
}

/// Which models to list.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelQuery {
    /// Only those whose name holds this.
    pub search: String,
    pub only_free: bool,
    pub only_for_tool_play: bool,
    pub with_disabled: bool,
    /// The server to ask besides. With neither, those that the settings name are asked.
    pub base_url: Option<Url>,
    pub provider: Option<Provider>,
}

/// What fetching changed.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Synced {
    pub models: SyncReport,
    /// `None` if the direct providers' prices could not be fetched.
    pub prices: Option<SyncReport>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Models {
    pub models: Vec<ModelView>,
    /// Whether any is known, before the query is applied.
    #[serde(skip)]
    pub knows_any: bool,
}

/// The endpoints of some models, as they were last fetched.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Endpoints {
    pub models: Vec<ModelEndpoints>,
    /// Set if a fetch failed.
    #[serde(skip)]
    pub failure: Option<Error>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ModelEndpoints {
    pub id: String,
    /// `None` if they were never fetched.
    pub endpoints: Option<Vec<Endpoint>>,
}

impl App {
    /// Fetches OpenRouter's models, and the prices of the direct providers.
    pub async fn sync_models(&self, fetch: &FetchOptions) -> Result<Synced> {
        let catalogue = self.catalogue_at(fetch).await?;
        let (models, prices) =
            tokio::join!(catalogue.sync_models(fetch.disable_missing), catalogue.sync_prices());
        // Prices are fetched again when they are first needed, so missing them is no failure.
        let prices = prices.inspect_err(|error| tracing::warn!("{error}")).ok();
        Ok(Synced { models: models?, prices })
    }

    /// Fetches the endpoints of these models of OpenRouter's, or with none of all that were synced.
    pub async fn sync_endpoints(
        &self,
        named: &[String],
        fetch: &FetchOptions,
    ) -> Result<Endpoints> {
        let catalogue = self.catalogue_at(fetch).await?;
        let mut names: BTreeSet<_> = named
            .iter()
            .map(|name| name.trim_start_matches(OPENROUTER_PREFIX).to_owned())
            .collect();
        if names.is_empty() {
            let enabled = catalogue.entries().await?.into_iter().filter(|entry| entry.enabled);
            names.extend(enabled.filter_map(|entry| {
                Some(entry.listing.id.strip_prefix(OPENROUTER_PREFIX)?.to_owned())
            }));
        }
        if names.is_empty() {
            return Err(Error::bad_input(
                "no models are known",
                words!["name one, or first run: ", command("models sync")],
            ));
        }

        let fetches =
            names.iter().map(|name| catalogue.sync_endpoints(name, fetch.disable_missing));
        let outcomes: Vec<_> = stream::iter(fetches).buffered(FETCHES_AT_ONCE).collect().await;
        let failures: Vec<_> = outcomes.into_iter().filter_map(|outcome| outcome.err()).collect();
        let mut models = Vec::new();
        for name in &names {
            models.push(ModelEndpoints {
                id: format!("{OPENROUTER_PREFIX}{name}"),
                endpoints: catalogue.endpoints(name).await?,
            });
        }
        let failure = |first| {
            Error::broke(format!("{first} ({} of {} fetches failed)", failures.len(), names.len()))
        };
        Ok(Endpoints { models, failure: failures.first().map(failure) })
    }

    /// The models of local servers, and then those of the catalogue.
    pub async fn models(&self, query: &ModelQuery) -> Result<Models> {
        let mut models = self.served_models(query).await?;
        models.extend(self.catalogue().await?.models().await?);
        let knows_any = !models.is_empty();
        let search = query.search.to_lowercase();
        models.retain(|model| {
            (query.with_disabled || model.enabled)
                && model.id.to_lowercase().contains(&search)
                && (!query.only_free || model.is_free)
                && (!query.only_for_tool_play || model.tool_play)
        });
        Ok(Models { models, knows_any })
    }

    /// Offers a model again that a sync disabled.
    pub async fn enable_model(&self, model: &str) -> Result {
        if self.store().await?.enable_listing(model).await? {
            return Ok(());
        }
        let entries = self.catalogue().await?.entries().await?;
        let known: Vec<_> = entries.iter().map(|entry| entry.listing.id.as_str()).collect();
        let advice = match nearest(model, &known) {
            Some(near) => words!["did you mean '{near}'?"],
            None => words!["see: ", command("models list --all")],
        };
        Err(Error::bad_input(format!("the catalogue has no '{model}'"), advice))
    }

    async fn catalogue_at(&self, fetch: &FetchOptions) -> Result<Catalogue> {
        let mut sources = self.settings.catalogue_sources()?;
        sources.openrouter = fetch.base_url.clone().unwrap_or(sources.openrouter);
        Ok(Catalogue::new(self.store().await?, sources))
    }

    /// The models of the server that the query names, else of those that the settings name.
    async fn served_models(&self, query: &ModelQuery) -> Result<Vec<ModelView>> {
        let resolver = self.settings.resolver(ModelDefaults::default(), None)?;
        let named = match (query.base_url.clone(), query.provider) {
            (Some(url), provider) => Some((provider.unwrap_or(Provider::Custom), url)),
            (None, Some(provider)) => resolver.base_url_of(provider).map(|url| (provider, url)),
            (None, None) => None,
        };
        let fallback = resolver.fallback_base_url.map(|url| (Provider::Custom, url));
        let local = resolver
            .provider_base_urls
            .into_iter()
            .filter(|(provider, _)| provider.key_variable().is_none());
        let servers = named
            .clone()
            .map_or_else(|| fallback.into_iter().chain(local).collect(), |server| vec![server]);

        let key = self.settings.secret(GENERIC_VARIABLE).map_err(Error::refused)?;
        let mut models = Vec::new();
        for (provider, url) in servers {
            let view = |listing: Listing| {
                let prefix = if provider == Provider::Custom {
                    String::new()
                } else {
                    format!("{provider}/")
                };
                let price = (provider == Provider::Ollama).then(Price::free);
                ModelView::served(Listing { id: prefix + &listing.id, price, ..listing })
            };
            let fetched = fetch_served(&Network::default(), &url, key.as_ref()).await;
            match fetched.map_err(|failure| format!("cannot list the models of {url}: {failure}")) {
                Ok(listings) => models.extend(listings.into_iter().map(view)),
                Err(cause) if named.is_some() => {
                    return Err(Error::failed(cause, words!["check ", setting("base-url")]));
                }
                Err(cause) => tracing::warn!("{cause}"),
            }
        }
        Ok(models)
    }
}
