use plyground_engine::Bot;
use plyground_llm::{Model, Provider};
use serde::{Deserialize, Serialize};

use crate::{EngineSeat, Protocol, Version};

/// Everything that decides how a player plays. Stored with a run, so it holds no key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PlayerConfig {
    Model(Box<ModelConfig>),
    Engine(EngineSeat),
    Bot { name: String, bot: Bot },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelConfig {
    /// What to call it.
    pub name: String,
    pub model: Model,
    pub protocol: Protocol,
    pub version: Version,
    /// The persona's text.
    pub persona: Option<String>,
    /// Replaces the opening of the system prompt. The rules still follow.
    pub custom_prompt: Option<String>,
    pub chat: bool,
    /// The variable that holds its key, if the user named one.
    pub key_variable: Option<String>,
    /// The endpoint and quantization that the user asked for, before one is pinned.
    pub wanted_endpoint: Option<String>,
    pub quantization: Option<String>,
}

impl PlayerConfig {
    pub fn name(&self) -> String {
        match self {
            PlayerConfig::Model(config) => config.name.clone(),
            PlayerConfig::Engine(seat) => seat.name(),
            PlayerConfig::Bot { name, .. } => name.clone(),
        }
    }

    /// All that must be equal for two players to share a rating.
    pub fn contestant(&self) -> String {
        match self {
            PlayerConfig::Model(config) => config.contestant(),
            PlayerConfig::Engine(seat) => seat.contestant(),
            PlayerConfig::Bot { name, .. } => name.clone(),
        }
    }

    pub fn as_model(&self) -> Option<&ModelConfig> {
        match self {
            PlayerConfig::Model(config) => Some(config),
            _ => None,
        }
    }
}

impl ModelConfig {
    /// The model's name with its provider's, as catalogues and price tables list it.
    pub fn id(&self) -> String {
        match self.model.provider {
            Provider::Custom | Provider::Scripted => self.model.name.clone(),
            provider => format!("{provider}/{}", self.model.name),
        }
    }

    /// Why games with this seat are unranked, if they are.
    pub fn why_unranked(&self) -> Option<&'static str> {
        [
            (self.persona.is_some(), "a player has a persona"),
            (self.custom_prompt.is_some(), "a player has a custom prompt"),
            (self.chat, "chat is on"),
        ]
        .into_iter()
        .find_map(|(applies, reason)| applies.then_some(reason))
    }

    pub fn contestant(&self) -> String {
        let settings = [
            ("protocol", Some(self.protocol.to_string())),
            ("effort", self.model.effort.map(|effort| effort.to_string())),
            ("temperature", self.model.temperature.map(|temperature| temperature.to_string())),
            ("max_tokens", self.model.max_tokens.map(|tokens| tokens.to_string())),
            ("quantization", self.quantization.clone()),
        ];
        let set =
            settings.into_iter().filter_map(|(key, value)| Some(format!(",{key}={}", value?)));
        self.id() + &set.collect::<String>()
    }
}
