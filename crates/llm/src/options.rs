use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use plyground_meter::Price;
use serde::{Deserialize, Serialize};

use crate::{Effort, Params};

/// The further settings of a [`crate::Model`], each of which may be left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CallOptions {
    pub params: Params,
    /// Which checkpoint the model's name stands for. It is part of the contestant, and is not sent.
    pub revision: Option<String>,
    pub tier: Option<ServiceTier>,
    /// The longest silence in a call, if the user set one.
    pub idle_timeout: Option<Duration>,
    /// From the catalogue: the price of each tier but the usual one, by the name that replies use.
    pub tier_prices: BTreeMap<String, Price>,
    /// From the catalogue: the tag under which the pinned endpoint serves the flex tier.
    pub flex_endpoint: Option<String>,
    /// From the catalogue: how hard the model thinks when it is not told.
    pub default_effort: Option<Effort>,
    /// The file that says how the model is asked, if no built-in protocol does. It is part of the
    /// contestant. Nothing here reads or sends it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protocol_file: Option<NamedText>,
    /// The program that answers in place of a server. Nothing here runs it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<CommandLine>,
}

/// A program, and how to start it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CommandLine {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    /// Its working folder, if it is not ours.
    pub folder: Option<PathBuf>,
}

impl CommandLine {
    pub fn new(program: PathBuf, arguments: Vec<String>, folder: Option<PathBuf>) -> CommandLine {
        CommandLine { program, arguments, folder }
    }
}

/// A file's text, under the name that it is known by.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NamedText {
    pub name: String,
    pub text: String,
}

impl NamedText {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> NamedText {
        NamedText { name: name.into(), text: text.into() }
    }
}

/// How soon a call is served, which changes its price and not its answer.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum ServiceTier {
    #[strum(to_string = "default", serialize = "standard")]
    Default,
    /// Slower, sometimes out of capacity, and usually half the price.
    Flex,
}

impl CallOptions {
    pub fn is_flex(&self) -> bool {
        self.tier == Some(ServiceTier::Flex)
    }

    pub fn flex_price(&self) -> Option<&Price> {
        self.tier_prices.get(&ServiceTier::Flex.to_string())
    }

    pub fn is_unset(&self) -> bool {
        *self == CallOptions::default()
    }
}
