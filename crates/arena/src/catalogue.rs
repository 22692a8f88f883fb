//! Keeps the stored catalogue, and fills in a seat's price, window and endpoint from it.

use std::{collections::HashMap, time::Duration};

use plyground_llm::{
    Failure, Network, Pin, Provider, Secret,
    catalogue::{self, Endpoint, Listing},
};
use plyground_meter::Price;
use plyground_players::{ModelConfig, did_you_mean, nearest};
use plyground_store::{Shelved, Store, StoreError, SyncReport};
use url::Url;

use crate::ArenaError;

const OPENROUTER_SHELF: &str = "openrouter";
const PRICE_SHELF: &str = "prices";
const MODELS_KEEP_FOR_MS: i64 = 12 * 3_600_000;
const RETRY_FETCH_AFTER_MS: i64 = 600_000;
const ENDPOINTS_KEEP_FOR: Duration = Duration::from_secs(12 * 3600);
const PRICES_KEEP_FOR: Duration = Duration::from_secs(7 * 24 * 3600);
/// A model that the price table lacks may have been added since.
const MISSING_PRICE_KEEPS_FOR: Duration = Duration::from_secs(12 * 3600);

/// Where the catalogue comes from.
#[derive(Clone, Debug)]
pub struct Sources {
    pub openrouter: Url,
    pub openrouter_key: Option<Secret>,
    /// `None` for the public table.
    pub price_table: Option<Url>,
    /// The user's own prices by model, which beat any that are fetched.
    pub prices: HashMap<String, Price>,
}

pub struct Catalogue {
    store: Store,
    network: Network,
    sources: Sources,
}

#[derive(Clone, Debug)]
pub struct CatalogueEntry {
    pub listing: Listing,
    pub enabled: bool,
    /// The last fetch had it.
    pub listed: bool,
    /// `None` if they were never fetched.
    pub endpoints: Option<Vec<Endpoint>>,
}

#[derive(Debug, thiserror::Error)]
pub enum CatalogueError {
    #[error("could not fetch {what} from {host}: {failure}")]
    Fetch { what: String, host: String, failure: Failure },
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl CatalogueEntry {
    pub fn why_not_tool_play(&self) -> Option<&'static str> {
        let disabled = (!self.enabled).then_some("it is disabled");
        disabled.or_else(|| self.listing.why_not_tool_play(self.endpoints.as_deref()))
    }
}

impl Catalogue {
    pub fn new(store: &Store, sources: Sources) -> Catalogue {
        Catalogue { store: store.clone(), network: Network::default(), sources }
    }

    pub async fn sync_models(&self, disable_missing: bool) -> Result<SyncReport, CatalogueError> {
        let Sources { openrouter, openrouter_key, .. } = &self.sources;
        let fetched =
            catalogue::fetch_models(&self.network, openrouter, openrouter_key.as_ref()).await;
        let listings = fetched.map_err(fetch_error("the models", openrouter))?;
        Ok(self.store.sync_shelf(OPENROUTER_SHELF, by_id(listings), disable_missing).await?)
    }

    /// Fetches OpenRouter's models if they are due, and no other process is at it.
    pub async fn refresh(&self) -> Result<(), StoreError> {
        let now = self.store.now().await?;
        let fetched_at = self.store.shelf_fetched_at(OPENROUTER_SHELF).await?;
        let is_due = fetched_at.is_none_or(|at| now - at > MODELS_KEEP_FOR_MS);
        if is_due && self.store.claim_chore("catalogue", now - now % RETRY_FETCH_AFTER_MS).await? {
            warn_if_unfetched(self.sync_models(false).await)?;
        }
        Ok(())
    }

    /// When OpenRouter's models were last fetched.
    pub async fn fetched_at(&self) -> Result<Option<i64>, StoreError> {
        self.store.shelf_fetched_at(OPENROUTER_SHELF).await
    }

    pub async fn sync_prices(&self) -> Result<SyncReport, CatalogueError> {
        let public = || catalogue::DEFAULT_PRICE_TABLE.parse().expect("the built-in URL is valid");
        let url = self.sources.price_table.clone().unwrap_or_else(public);
        let fetched = catalogue::fetch_price_table(&self.network, &url).await;
        let listings = fetched.map_err(fetch_error("the price table", &url))?;
        Ok(self.store.sync_shelf(PRICE_SHELF, by_id(listings), false).await?)
    }

    /// `name` is as OpenRouter knows the model, such as `openai/gpt-4o`.
    pub async fn sync_endpoints(
        &self,
        name: &str,
        disable_missing: bool,
    ) -> Result<SyncReport, CatalogueError> {
        self.sync_endpoints_at(&self.sources.openrouter, name, disable_missing).await
    }

    /// OpenRouter's models, then those of the direct providers.
    pub async fn entries(&self) -> Result<Vec<CatalogueEntry>, StoreError> {
        let mut entries = Vec::new();
        for shelf in [OPENROUTER_SHELF, PRICE_SHELF] {
            for Shelved { data: listing, enabled, listed } in
                self.store.shelf::<Listing>(shelf).await?.unwrap_or_default()
            {
                let endpoints = match listing.id.strip_prefix("openrouter/") {
                    Some(name) => self.endpoints(name).await?,
                    None => None,
                };
                entries.push(CatalogueEntry { listing, enabled, listed, endpoints });
            }
        }
        Ok(entries)
    }

    /// The endpoints that served a model when last fetched, or `None` if that never happened.
    pub async fn endpoints(&self, name: &str) -> Result<Option<Vec<Endpoint>>, StoreError> {
        let shelf = self.store.shelf::<Endpoint>(&endpoint_shelf(name)).await?;
        Ok(shelf
            .map(|all| all.into_iter().filter(|e| e.listed && e.enabled).map(|e| e.data).collect()))
    }

    /// Completes a seat with what is known of its model, and refuses one that could not play.
    pub async fn equip(&self, config: &mut ModelConfig) -> Result<(), ArenaError> {
        config.model.price = self.own_price(config);
        config.model.apply_quirks().iter().for_each(|warning| tracing::warn!("{warning}"));

        let (shelved, endpoints) = match config.model.provider {
            Provider::OpenRouter => {
                let endpoints = self.fresh_endpoints(config).await?;
                (self.store.shelved(OPENROUTER_SHELF, &config.id()).await?, endpoints)
            }
            provider if provider.key_variable().is_some() => {
                (self.fresh_price_listing(config).await?, None)
            }
            _ => return Ok(()),
        };
        if shelved.is_none() {
            self.suggest_another(&config.id()).await?;
        }
        let unlisted = || Listing { id: config.id(), ..Listing::default() };
        let (listing, enabled) =
            shelved.map_or_else(|| (unlisted(), true), |found| (found.data, found.enabled));
        let entry = CatalogueEntry { listing, enabled, listed: true, endpoints };
        let name = config.name.clone();
        fit(config, entry)
            .map_err(|problem| ArenaError::Setup(format!("player '{name}': {problem}")))
    }

    /// What is known of a seat's model without fetching anything.
    pub async fn describe(&self, config: &ModelConfig) -> Result<Listing, StoreError> {
        let shelf = if config.model.provider == Provider::OpenRouter {
            OPENROUTER_SHELF
        } else {
            PRICE_SHELF
        };
        let listing = self
            .store
            .shelved::<Listing>(shelf, &config.id())
            .await?
            .map(|found| found.data)
            .unwrap_or_default();
        Ok(Listing {
            price: self.own_price(config).or(listing.price),
            window: config.model.window.or(listing.window),
            ..listing
        })
    }

    /// The model may be newer than the catalogue, so this only warns.
    async fn suggest_another(&self, id: &str) -> Result<(), StoreError> {
        let Some((provider, name)) = id.split_once('/') else { return Ok(()) };
        let shelf = if provider == OPENROUTER_SHELF { OPENROUTER_SHELF } else { PRICE_SHELF };
        let listed = self.store.shelf::<Listing>(shelf).await?.unwrap_or_default();
        let names: Vec<_> = listed
            .iter()
            .filter_map(|entry| entry.data.id.strip_prefix(provider)?.strip_prefix('/'))
            .collect();
        if let Some(near) = nearest(name, &names) {
            tracing::warn!("the catalogue has no {id}; did you mean '{provider}/{near}'?");
        }
        Ok(())
    }

    fn own_price(&self, config: &ModelConfig) -> Option<Price> {
        let names = [config.id(), config.name.clone(), config.model.name.clone()];
        let set = names.iter().find_map(|name| self.sources.prices.get(name).cloned());
        config.model.price.clone().or(set).or(config.model.is_free_by_default().then(Price::free))
    }

    async fn fresh_endpoints(
        &self,
        config: &ModelConfig,
    ) -> Result<Option<Vec<Endpoint>>, StoreError> {
        let name = &config.model.name;
        if self.is_older_than(&endpoint_shelf(name), ENDPOINTS_KEEP_FOR).await? {
            warn_if_unfetched(self.sync_endpoints_at(&config.model.base_url, name, false).await)?;
        }
        let endpoints = self.endpoints(name).await?;
        if endpoints.is_none() && config.wanted_endpoint.is_none() {
            tracing::warn!(
                "{name} is pinned to no endpoint; a game that two hosts serve will be unranked"
            );
        }
        Ok(endpoints)
    }

    async fn fresh_price_listing(
        &self,
        config: &ModelConfig,
    ) -> Result<Option<Shelved<Listing>>, StoreError> {
        let stored = self.store.shelved(PRICE_SHELF, &config.id()).await?;
        let keeps_for = if stored.is_some() { PRICES_KEEP_FOR } else { MISSING_PRICE_KEEPS_FOR };
        // Somebody who points a provider at a server of their own may well be offline.
        let is_elsewhere =
            config.model.provider.default_base_url() != Some(config.model.base_url.clone());
        let may_fetch = !is_elsewhere || self.sources.price_table.is_some();
        if !may_fetch || !self.is_older_than(PRICE_SHELF, keeps_for).await? {
            return Ok(stored);
        }
        warn_if_unfetched(self.sync_prices().await)?;
        self.store.shelved(PRICE_SHELF, &config.id()).await
    }

    async fn sync_endpoints_at(
        &self,
        url: &Url,
        name: &str,
        disable_missing: bool,
    ) -> Result<SyncReport, CatalogueError> {
        let key = self.sources.openrouter_key.as_ref().filter(|_| *url == self.sources.openrouter);
        let fetched = catalogue::fetch_endpoints(&self.network, url, key, name).await;
        let endpoints = fetched.map_err(fetch_error(&format!("the endpoints of {name}"), url))?;
        let by_tag = endpoints.into_iter().map(|endpoint| {
            (
                format!(
                    "{} {}",
                    endpoint.tag,
                    endpoint.quantization.as_deref().unwrap_or_default()
                ),
                endpoint,
            )
        });
        Ok(self.store.sync_shelf(&endpoint_shelf(name), by_tag, disable_missing).await?)
    }

    async fn is_older_than(&self, shelf: &str, age: Duration) -> Result<bool, StoreError> {
        let (fetched_at, now) =
            (self.store.shelf_fetched_at(shelf).await?, self.store.now().await?);
        Ok(fetched_at.is_none_or(|at| now - at > age.as_millis() as i64))
    }
}

/// Checks a seat against its model's entry, pins an endpoint, and fills in what the user left open.
fn fit(config: &mut ModelConfig, entry: CatalogueEntry) -> Result<(), String> {
    if let Some(reason) = entry.why_not_tool_play().filter(|_| config.protocol.uses_tools()) {
        let fix = if entry.enabled {
            "use --protocol board".to_owned()
        } else {
            format!("see: plyground models enable {}", entry.listing.id)
        };
        return Err(format!("it is not offered for tool play, because {reason}; {fix}"));
    }
    let CatalogueEntry { listing, endpoints, .. } = entry;
    if config.protocol.shows_pictures() && listing.vision == Some(false) {
        return Err("it takes no images; use --protocol conversation".to_owned());
    }
    if let Some(effort) = config.model.effort
        && !(listing.efforts.is_empty() || listing.efforts.contains(&effort))
    {
        let known: Vec<_> = listing.efforts.iter().map(ToString::to_string).collect();
        return Err(format!("it has no effort '{effort}'; choose from {}", known.join(", ")));
    }

    let endpoint = match &endpoints {
        Some(endpoints) => choose_endpoint(config, endpoints)?.clone(),
        None => Endpoint::default(),
    };
    if endpoints.is_some() {
        config.model.pin = Some(endpoint.pin());
        config.quantization = endpoint.quantization;
    } else if let Some(tag) = config.wanted_endpoint.clone() {
        config.model.pin = Some(Pin {
            host: tag.clone(),
            tag,
            quantization: config.quantization.clone(),
            ..Pin::default()
        });
    } else if config.model.provider == Provider::OpenRouter && config.quantization.is_some() {
        return Err(
            "its endpoints are unknown, so quantization= cannot be kept; add endpoint=".to_owned()
        );
    }
    let model = &mut config.model;
    model.price = model.price.take().or(endpoint.price).or(listing.price);
    model.window = model.window.or(endpoint.window).or(listing.window);
    model.output_ceiling = endpoint.output_ceiling.or(listing.output_ceiling);
    Ok(())
}

fn choose_endpoint<'a>(
    config: &ModelConfig,
    endpoints: &'a [Endpoint],
) -> Result<&'a Endpoint, String> {
    let is_named = |endpoint: &Endpoint| {
        config.wanted_endpoint.as_ref().is_none_or(|name| endpoint.pin().is_served_by(name))
    };
    let suits = |endpoint: &&Endpoint| {
        is_named(endpoint)
            && (config.quantization.is_none() || config.quantization == endpoint.quantization)
            && (endpoint.tools || !config.protocol.uses_tools())
            && (endpoint.reasoning || config.model.effort.is_none())
    };
    Endpoint::best(endpoints.iter().filter(suits)).ok_or_else(|| match &config.wanted_endpoint {
        Some(name) if !endpoints.iter().any(is_named) => {
            let tags: Vec<_> = endpoints.iter().map(|endpoint| &endpoint.tag).collect();
            format!("it has no endpoint '{name}'; {}", did_you_mean(name, &tags))
        }
        _ => format!(
            "no endpoint offers that quantization, protocol and effort; see: plyground models endpoints {}",
            config.id()
        ),
    })
}

/// A game can go ahead without the catalogue: its price is then unknown, and it pins no endpoint.
fn warn_if_unfetched(synced: Result<SyncReport, CatalogueError>) -> Result<(), StoreError> {
    match synced {
        Err(CatalogueError::Store(error)) => return Err(error),
        Err(unfetched) => tracing::warn!("{unfetched}; going on with what is stored"),
        Ok(_) => {}
    }
    Ok(())
}

fn fetch_error(what: &str, url: &Url) -> impl FnOnce(Failure) -> CatalogueError + use<> {
    let (what, host) = (what.to_owned(), url.origin().ascii_serialization());
    |failure| CatalogueError::Fetch { what, host, failure }
}

fn by_id(listings: Vec<Listing>) -> impl Iterator<Item = (String, Listing)> {
    listings.into_iter().map(|listing| (listing.id.clone(), listing))
}

fn endpoint_shelf(name: &str) -> String {
    format!("endpoints of {name}")
}
