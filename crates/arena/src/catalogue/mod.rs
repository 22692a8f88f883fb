//! Keeps the stored catalogue, and fills in a seat's price, window and endpoint from it.

mod equipped;
mod fit;
mod view;

use std::{collections::HashMap, time::Duration};

pub use equipped::Equipped;
use plyground_llm::{
    Failure, Network, Provider, Secret,
    catalogue::{self, Described, Endpoint, Listing, Traits},
};
use plyground_meter::Price;
use plyground_players::{ModelConfig, nearest};
use plyground_store::{Shelved, Store, StoreError, SyncReport};
use url::Url;
pub use view::ModelView;

use crate::{ArenaError, Error};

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

/// The stored lists of models and prices, and the means to fetch them.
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

impl From<CatalogueError> for Error {
    fn from(error: CatalogueError) -> Error {
        Error::broke(error)
    }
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
            catalogue::describe_models(&self.network, openrouter, openrouter_key.as_ref()).await;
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
        let fetched = catalogue::describe_price_table(&self.network, &url).await;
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
        Ok(self
            .described_endpoints(name)
            .await?
            .map(|all| all.into_iter().map(|e| e.entry).collect()))
    }

    /// The traits of every stored model that has them, by its id.
    async fn traits(&self) -> Result<HashMap<String, Traits>, StoreError> {
        let mut all = HashMap::new();
        for shelf in [OPENROUTER_SHELF, PRICE_SHELF] {
            let shelved = self.store.shelf::<Described<Listing>>(shelf).await?.unwrap_or_default();
            all.extend(
                shelved
                    .into_iter()
                    .filter_map(|Shelved { data, .. }| Some((data.entry.id, data.traits?))),
            );
        }
        Ok(all)
    }

    async fn described_endpoints(
        &self,
        name: &str,
    ) -> Result<Option<Vec<Described<Endpoint>>>, StoreError> {
        let shelf = self.store.shelf(&endpoint_shelf(name)).await?;
        Ok(shelf
            .map(|all| all.into_iter().filter(|e| e.listed && e.enabled).map(|e| e.data).collect()))
    }

    /// [`Catalogue::equipped`] for a model, in place.
    pub async fn equip(&self, config: &mut ModelConfig) -> Result<(), ArenaError> {
        Ok(self.complete(config).await?)
    }

    async fn complete(&self, config: &mut ModelConfig) -> Result<(), Error> {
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
        let unlisted = || (Listing { id: config.id(), ..Listing::default() }, None, true);
        let (listing, traits, enabled) = shelved
            .map_or_else(unlisted, |found| (found.data.entry, found.data.traits, found.enabled));
        let name = config.name.clone();
        let known = fit::Known { listing, traits: traits.unwrap_or_default(), enabled, endpoints };
        fit::fit(config, known)
            .map_err(|problem| Error::BadInput(problem.about(format!("player '{name}'"))))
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
    ) -> Result<Option<Vec<Described<Endpoint>>>, StoreError> {
        let name = &config.model.name;
        if self.is_older_than(&endpoint_shelf(name), ENDPOINTS_KEEP_FOR).await? {
            warn_if_unfetched(self.sync_endpoints_at(&config.model.base_url, name, false).await)?;
        }
        let endpoints = self.described_endpoints(name).await?;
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
    ) -> Result<Option<Shelved<Described<Listing>>>, StoreError> {
        let stored = self.store.shelved::<Described<Listing>>(PRICE_SHELF, &config.id()).await?;
        let is_complete = stored.as_ref().is_some_and(|stored| stored.data.traits.is_some());
        let keeps_for = if is_complete { PRICES_KEEP_FOR } else { MISSING_PRICE_KEEPS_FOR };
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
        let fetched = catalogue::describe_endpoints(&self.network, url, key, name).await;
        let endpoints = fetched.map_err(fetch_error(&format!("the endpoints of {name}"), url))?;
        let by_tag = endpoints.into_iter().map(|described| {
            let Endpoint { tag, quantization, .. } = &described.entry;
            (format!("{tag} {}", quantization.as_deref().unwrap_or_default()), described)
        });
        Ok(self.store.sync_shelf(&endpoint_shelf(name), by_tag, disable_missing).await?)
    }

    async fn is_older_than(&self, shelf: &str, age: Duration) -> Result<bool, StoreError> {
        let fetched_at = self.store.shelf_fetched_at(shelf).await?;
        let now = self.store.now().await?;
        Ok(fetched_at.is_none_or(|at| now - at > age.as_millis() as i64))
    }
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
    let what = what.to_owned();
    let host = url.origin().ascii_serialization();
    |failure| CatalogueError::Fetch { what, host, failure }
}

fn by_id(listings: Vec<Described<Listing>>) -> impl Iterator<Item = (String, Described<Listing>)> {
    listings.into_iter().map(|listing| (listing.entry.id.clone(), listing))
}

fn endpoint_shelf(name: &str) -> String {
    format!("endpoints of {name}")
}
