//! What a catalogue says about a model beyond its price and size.

use std::collections::BTreeMap;

use plyground_meter::Price;
use serde::{Deserialize, Serialize};

use crate::{Effort, Model};

/// The temperature that a model has when none is sent.
const DEFAULT_TEMPERATURE: f64 = 1.0;

/// A listing or an endpoint, with its traits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Described<T> {
    #[serde(flatten)]
    pub entry: T,
    /// `None` in an entry that an earlier release stored.
    #[serde(default)]
    pub traits: Option<Traits>,
}

/// Which settings a model takes, what its other tiers cost, and when it goes away.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Traits {
    /// By the name of each tier but the usual one.
    pub tier_prices: BTreeMap<String, Price>,
    /// How hard it thinks when it is not told.
    pub default_effort: Option<Effort>,
    /// The day, as `2027-01-14`.
    pub shuts_down: Option<String>,
    /// The model that its vendor names in its place.
    pub successor: Option<String>,
    pub(super) lacks_efforts: Vec<Effort>,
    pub(super) temperature: Temperature,
}

/// Which temperatures a model takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Temperature {
    #[default]
    Any,
    DefaultWhileReasoning,
    DefaultOnly,
    /// Not even the default may be sent.
    Refused,
}

impl<T> Described<T> {
    pub(super) fn new(entry: T, traits: Traits) -> Described<T> {
        Described { entry, traits: Some(traits) }
    }
}

impl Traits {
    pub fn lacks(&self, effort: Effort) -> bool {
        self.lacks_efforts.contains(&effort)
    }

    /// Why the model's temperature would be refused, if it would.
    pub fn why_not_temperature(&self, model: &Model) -> Option<&'static str> {
        let is_default = model.temperature? == DEFAULT_TEMPERATURE;
        let reasons = model.effort.or(self.default_effort) != Some(Effort::None);
        match self.temperature {
            Temperature::DefaultWhileReasoning if reasons && !is_default => {
                Some("it takes no temperature while it reasons")
            }
            Temperature::DefaultOnly if !is_default => Some("it takes no temperature"),
            Temperature::Refused => Some("it takes no temperature"),
            _ => None,
        }
    }
}

pub(super) fn entries_of<T>(described: Vec<Described<T>>) -> Vec<T> {
    described.into_iter().map(|described| described.entry).collect()
}
