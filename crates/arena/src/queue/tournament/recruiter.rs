//! Choosing models from the catalogue.

use futures_util::{StreamExt, stream};
use plyground_meter::Usd;
use plyground_players::{ModelDefaults, PlayerConfig, Protocol, Resolver};
use plyground_store::StoreError;

use crate::{
    ArenaError,
    catalogue::{Catalogue, CatalogueEntry},
    records::{FieldFilter, Format, TournamentPlan},
};

/// A smaller window would have a model spend a long game on recaps, game after game.
const LEAST_WINDOW_IN_A_POOL: u64 = 64_000;
const FETCHES_AT_ONCE: usize = 8;

/// Finds the models that pass a tournament's filter, and equips them.
pub struct Recruiter {
    pub catalogue: Catalogue,
    pub resolver: Resolver,
}

impl FieldFilter {
    /// Whether a model that costs money could pass.
    pub fn may_cost(&self) -> bool {
        !self.free && self.max_price != Some(Usd::ZERO)
    }

    fn passes(
        &self,
        entry: &CatalogueEntry,
        protocol: Option<Protocol>,
        least_window: u64,
    ) -> bool {
        let listing = &entry.listing;
        let Some(name) = listing.id.strip_prefix("openrouter/") else { return false };
        // Such a name means another model from one week to the next.
        let is_alias =
            name.starts_with('~') || name.starts_with("openrouter/") || name.contains("-latest");
        let can_play = match protocol {
            Some(protocol) if protocol.uses_tools() => entry.why_not_tool_play().is_none(),
            Some(protocol) if protocol.shows_pictures() && listing.vision != Some(true) => false,
            _ => {
                !name.ends_with(":batch")
                    && entry.endpoints.as_ref().is_none_or(|all| !all.is_empty())
            }
        };
        let is_of = |vendor: &String| {
            name.split('/').next().is_some_and(|own| own.eq_ignore_ascii_case(vendor))
        };
        entry.enabled
            && entry.listed
            && can_play
            && !is_alias
            && self.allows(listing.price.as_ref())
            && (self.vendors.is_empty() || self.vendors.iter().any(is_of))
            && (!self.reasoning || listing.reasoning == Some(true))
            && listing.window.unwrap_or(0) >= self.min_context.unwrap_or(least_window)
    }

    /// No budget could be kept with a price that is not known.
    fn allows(&self, price: Option<&plyground_meter::Price>) -> bool {
        price.is_some_and(|price| {
            (!self.free || price.is_free())
                && self
                    .max_price
                    .is_none_or(|most| price.rates.input.max(price.rates.output) <= most)
        })
    }
}

impl Recruiter {
    /// The models that pass a tournament's filter, if it has one.
    pub(crate) async fn candidates(
        &self,
        rules: &TournamentPlan,
    ) -> Result<Vec<CatalogueEntry>, StoreError> {
        let Some(filter) = &rules.filter else { return Ok(Vec::new()) };
        self.catalogue.refresh().await?;
        let least_window = if rules.format == Format::Pool { LEAST_WINDOW_IN_A_POOL } else { 0 };
        let mut entries = self.catalogue.entries().await?;
        entries.retain(|entry| filter.passes(entry, rules.defaults.protocol, least_window));
        Ok(entries)
    }

    /// Seats those of `models` that can play, each pinned to an endpoint. A warning names the rest.
    pub(crate) async fn recruit(
        &self,
        models: Vec<String>,
        rules: &TournamentPlan,
    ) -> Result<Vec<PlayerConfig>, StoreError> {
        let defaults =
            ModelDefaults { provider: None, base_url: None, price: None, ..rules.defaults.clone() };
        let resolver = &Resolver { defaults, ..self.resolver.clone() };
        let seat = async |id: String| {
            let resolved = id.parse().and_then(|spec| resolver.resolve(&spec));
            let mut player = resolved.map_err(|error| ArenaError::Setup(error.to_string()))?;
            if let PlayerConfig::Model(config) = &mut player {
                self.catalogue.equip(config).await?;
                if config.model.pin.is_none() {
                    return Err(ArenaError::Setup(format!(
                        "player '{id}': its endpoints are not known yet"
                    )));
                }
                if !rules
                    .filter
                    .as_ref()
                    .is_some_and(|filter| filter.allows(config.model.price.as_ref()))
                {
                    return Err(ArenaError::Setup(format!(
                        "player '{id}': its endpoint costs more than the filter allows"
                    )));
                }
            }
            Ok(player)
        };
        let seats: Vec<_> = models.into_iter().map(seat).collect();
        let mut players = Vec::new();
        for seated in stream::iter(seats).buffered(FETCHES_AT_ONCE).collect::<Vec<_>>().await {
            match seated {
                Ok(player) => players.push(player),
                Err(ArenaError::Setup(problem)) => tracing::warn!("left out: {problem}"),
                Err(ArenaError::Store(error)) => return Err(error),
            }
        }
        Ok(players)
    }
}
