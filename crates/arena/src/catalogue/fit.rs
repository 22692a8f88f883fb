//! Checks a seat against what the catalogue knows of its model, and fills in what the user left open.

use jiff::{Timestamp, ToSpan, civil::Date, tz::TimeZone};
use plyground_llm::{
    Effort, Pin, Provider, ServiceTier,
    catalogue::{Described, Endpoint, Listing, Traits},
};
use plyground_players::{ModelConfig, did_you_mean};
use strum::VariantArray;

use super::CatalogueEntry;
use crate::{
    problem::{Problem, command, setting},
    words,
};

/// A run warns of a shutdown that is this near.
const NOTICE_DAYS: i32 = 30;

pub(super) struct Known {
    pub(super) listing: Listing,
    pub(super) traits: Traits,
    pub(super) enabled: bool,
    /// `None` if they were never fetched.
    pub(super) endpoints: Option<Vec<Described<Endpoint>>>,
}

/// Whether a model has shut down, and words for when it did or will. `None` if no day is known.
pub(super) fn shutdown_notice(traits: &Traits) -> Option<(bool, String)> {
    let day = shutdown_day(traits)?;
    let is_past = day <= today();
    let instead = traits.successor.as_ref().map(|name| format!("; its successor is {name}"));
    let verb = if is_past { "shut" } else { "shuts" };
    Some((is_past, format!("{verb} down on {day}{}", instead.unwrap_or_default())))
}

pub(super) fn fit(config: &mut ModelConfig, known: Known) -> Result<(), Problem> {
    check_protocol(config, &known)?;
    check_settings(config, &known)?;
    let Known { listing, traits, endpoints, .. } = known;
    // The table may be wrong, and a server that has dropped the model says so for free.
    if shutdown_day(&traits).is_some_and(|day| day <= today().saturating_add(NOTICE_DAYS.days()))
        && let Some((_, notice)) = shutdown_notice(&traits)
    {
        tracing::warn!("by the catalogue, {} {notice}", listing.id);
    }

    let (endpoint, flex) = match &endpoints {
        Some(endpoints) => pin(config, endpoints)?,
        None => (pin_unseen(config).map(|()| Endpoint::default())?, None),
    };
    let model = &mut config.model;
    // The user's own price holds for every tier.
    if model.price.is_none() {
        model.price = endpoint.price.or(listing.price);
        model.options.tier_prices = traits.tier_prices;
        let flex_price = flex.as_ref().and_then(|flex| flex.price.clone());
        model
            .options
            .tier_prices
            .extend(flex_price.map(|price| (ServiceTier::Flex.to_string(), price)));
        if model.options.is_flex() && model.price.is_some() && model.options.flex_price().is_none()
        {
            tracing::warn!(
                "the catalogue has no flex price for {}, so it is counted at the usual one",
                listing.id
            );
        }
    }
    model.options.flex_endpoint = flex.map(|flex| flex.tag);
    model.options.default_effort = traits.default_effort;
    model.window = model.window.or(endpoint.window).or(listing.window);
    model.output_ceiling = endpoint.output_ceiling.or(listing.output_ceiling);
    Ok(())
}

fn check_protocol(config: &ModelConfig, known: &Known) -> Result<(), Problem> {
    let endpoints = known.endpoints.as_ref();
    let entry = CatalogueEntry {
        listing: known.listing.clone(),
        enabled: known.enabled,
        listed: true,
        endpoints: endpoints.map(|all| all.iter().map(|endpoint| endpoint.entry.clone()).collect()),
    };
    if let Some(reason) = entry.why_not_tool_play().filter(|_| config.protocol.uses_tools()) {
        let fix = match entry.enabled {
            true => words!["use ", setting("protocol"), " board"],
            false => words!["see: ", command(format!("models enable {}", entry.listing.id))],
        };
        return Err(
            Problem::new(format!("it is not offered for tool play, because {reason}")).advise(fix)
        );
    }
    if config.protocol.shows_pictures() && entry.listing.vision == Some(false) {
        let fix = words!["use ", setting("protocol"), " conversation"];
        return Err(Problem::new("it takes no images").advise(fix));
    }
    Ok(())
}

/// Refuses a temperature or effort that the model lacks. Another would be another contestant.
fn check_settings(
    config: &ModelConfig,
    Known { listing, traits, endpoints, .. }: &Known,
) -> Result<(), Problem> {
    let has = |effort: &Effort| {
        !traits.lacks(*effort) && (listing.efforts.is_empty() || listing.efforts.contains(effort))
    };
    if let Some(effort) = config.model.effort.filter(|effort| !has(effort)) {
        let known: Vec<_> =
            Effort::VARIANTS.iter().filter(|e| has(e)).map(Effort::to_string).collect();
        let fix = words!["for ", setting("reasoning-effort"), ", choose from ", known.join(", ")];
        return Err(Problem::new(format!("it has no effort '{effort}'")).advise(fix));
    }
    // OpenRouter's endpoints each say for themselves.
    match traits.why_not_temperature(&config.model).filter(|_| endpoints.is_none()) {
        Some(reason) => Err(Problem::new(reason).advise(words!["drop ", setting("temperature")])),
        None => Ok(()),
    }
}

/// Pins the best endpoint that suits. Returns it, and the same host's flex tier of it.
fn pin(
    config: &mut ModelConfig,
    endpoints: &[Described<Endpoint>],
) -> Result<(Endpoint, Option<Endpoint>), Problem> {
    let is_named = |endpoint: &Endpoint| {
        config.wanted_endpoint.as_ref().is_none_or(|name| endpoint.pin().is_served_by(name))
    };
    let suits = |endpoint: &Endpoint| {
        is_named(endpoint)
            && (config.quantization.is_none() || config.quantization == endpoint.quantization)
            && (endpoint.tools || !config.protocol.uses_tools())
            && (endpoint.reasoning || config.model.effort.is_none())
    };
    let takes_temperature = |endpoint: &&Described<Endpoint>| {
        endpoint
            .traits
            .as_ref()
            .is_none_or(|traits| traits.why_not_temperature(&config.model).is_none())
    };
    let all = endpoints.iter().map(|endpoint| &endpoint.entry);
    let suitable =
        endpoints.iter().filter(takes_temperature).map(|e| &e.entry).filter(|e| suits(e));
    let flex_of = |usual: &Endpoint| {
        suitable.clone().find(|other| {
            other.special_tier == Some(ServiceTier::Flex.to_string())
                && (&other.host, &other.quantization) == (&usual.host, &usual.quantization)
        })
    };
    let Some(best) = Endpoint::best(suitable.clone()) else {
        let see = words!["see: ", command(format!("models endpoints {}", config.id()))];
        return Err(match &config.wanted_endpoint {
            Some(name) if !all.clone().any(is_named) => {
                let tags: Vec<_> = all.map(|endpoint| &endpoint.tag).collect();
                Problem::new(format!("it has no endpoint '{name}'"))
                    .advise(did_you_mean(name, &tags))
            }
            _ if all.clone().any(suits) => {
                Problem::new("no endpoint that suits takes a temperature")
                    .advise(words!["drop ", setting("temperature")])
            }
            _ => Problem::new("no endpoint offers that quantization, protocol and effort")
                .advise(see),
        });
    };
    // Another host's flex tier will do, if the contestant stays the same.
    let with_flex =
        suitable.clone().filter(|e| e.quantization == best.quantization && flex_of(e).is_some());
    let chosen =
        Endpoint::best(with_flex).filter(|_| config.model.options.is_flex()).unwrap_or(best);
    let pinned = (chosen.clone(), flex_of(chosen).cloned());
    config.model.pin = Some(pinned.0.pin());
    config.quantization = pinned.0.quantization.clone();
    Ok(pinned)
}

/// Pins the endpoint that the user named, if any, with nothing known about it.
fn pin_unseen(config: &mut ModelConfig) -> Result<(), Problem> {
    let quantization = config.quantization.clone();
    match config.wanted_endpoint.clone() {
        Some(tag) => {
            config.model.pin = Some(Pin { host: tag.clone(), tag, quantization, ..Pin::default() })
        }
        None if config.model.provider == Provider::OpenRouter && quantization.is_some() => {
            let cause = "its endpoints are unknown, so quantization= cannot be kept";
            return Err(Problem::new(cause).advise("add endpoint="));
        }
        None => {}
    }
    Ok(())
}

fn shutdown_day(traits: &Traits) -> Option<Date> {
    traits.shuts_down.as_ref()?.parse().ok()
}

fn today() -> Date {
    TimeZone::UTC.to_datetime(Timestamp::now()).date()
}
