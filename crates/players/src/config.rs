use std::{path::Path, time::Duration};

use plyground_engine::{Bot, Ladder, Limit, Rung, RungPlayer};
use plyground_llm::{Model, Provider};
use serde::{Deserialize, Serialize};

use crate::{EngineSeat, Protocol, ProtocolChoice, Strength, Version};

/// The spec, the name and the contestant of a person.
pub const PERSON: &str = "human";

/// Everything that decides how a player plays. Stored with a run, so it holds no key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "a run has few players")]
pub enum PlayerConfig {
    Model(Box<ModelConfig>),
    Engine(EngineSeat),
    Bot {
        name: String,
        bot: Bot,
    },
    /// Or an outside agent. Who it is stays out of here, so that an account can be forgotten.
    Person {
        /// The game is given up once a turn has taken this long.
        idle_after: Option<Duration>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelConfig {
    /// What to call it.
    pub name: String,
    pub model: Model,
    /// The protocol, or the one that its file stands on: see [`ModelConfig::chosen_protocol`].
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
    /// `None` for a rung that is Stockfish, if there is no `stockfish`.
    pub fn of_rung(rung: &Rung, stockfish: Option<&Path>) -> Option<PlayerConfig> {
        Some(match rung.player {
            RungPlayer::Bot(Bot::RANDOM) => {
                PlayerConfig::Bot { name: "bot:random".to_owned(), bot: Bot::RANDOM }
            }
            RungPlayer::Bot(bot) => PlayerConfig::Bot { name: format!("bot:{}", rung.elo), bot },
            RungPlayer::StockfishNodes(nodes) => PlayerConfig::Engine(EngineSeat {
                label: Some(format!("Stockfish at {nodes} nodes")),
                ..EngineSeat::stockfish(stockfish?, Strength::Full, nodes)
            }),
        })
    }

    /// Its rating, if it is a rung. Another version of Stockfish than the ladder's is not.
    pub fn rung_elo(&self) -> Option<f64> {
        let ladder = Ladder::shipped();
        let player = match self {
            PlayerConfig::Bot { bot, .. } => RungPlayer::Bot(*bot),
            PlayerConfig::Engine(EngineSeat {
                strength: Strength::Full,
                limit: Limit { nodes: Some(nodes), depth: None, movetime_ms: None },
                options,
                id_name,
                ..
            }) if options.is_empty() && *id_name == ladder.stockfish => {
                RungPlayer::StockfishNodes(*nodes)
            }
            _ => return None,
        };
        ladder.rungs.iter().find(|rung| rung.player == player).map(|rung| f64::from(rung.elo))
    }

    /// Whether its strength depends on how busy the machine is.
    pub fn is_timed(&self) -> bool {
        matches!(self, PlayerConfig::Engine(seat) if seat.limit.movetime_ms.is_some() || seat.limit.is_unset())
    }

    pub fn name(&self) -> String {
        match self {
            PlayerConfig::Model(config) => config.name.clone(),
            PlayerConfig::Engine(seat) => seat.name(),
            PlayerConfig::Bot { name, .. } => name.clone(),
            PlayerConfig::Person { .. } => PERSON.to_owned(),
        }
    }

    /// Its name with the settings that tell it from others of that name on a leaderboard.
    pub fn title(&self) -> String {
        match self {
            PlayerConfig::Model(config) if !config.name.contains(',') => {
                format!("{}{}", config.name, config.settings())
            }
            _ => self.name(),
        }
    }

    /// All that must be equal for two players to share a rating.
    pub fn contestant(&self) -> String {
        match self {
            PlayerConfig::Model(config) => config.contestant(),
            PlayerConfig::Engine(seat) => seat.contestant(),
            PlayerConfig::Person { .. } => PERSON.to_owned(),
            PlayerConfig::Bot { bot, .. } => {
                format!("bot,depth={},random={}", bot.depth, bot.random_per_mille)
            }
        }
    }

    /// The folder of an engine that a model wrote.
    pub fn home(&self) -> Option<&Path> {
        let PlayerConfig::Engine(seat) = self else { return None };
        Some(&seat.program.home.as_ref()?.folder)
    }

    pub fn is_person(&self) -> bool {
        matches!(self, PlayerConfig::Person { .. })
    }

    /// Whether it hears chat, and can answer.
    pub fn can_talk(&self) -> bool {
        self.as_model().is_some_and(|model| model.protocol.uses_tools())
    }

    pub fn as_model(&self) -> Option<&ModelConfig> {
        match self {
            PlayerConfig::Model(config) => Some(config),
            _ => None,
        }
    }
}

impl ModelConfig {
    /// The protocol under which it plays.
    pub fn chosen_protocol(&self) -> ProtocolChoice {
        ProtocolChoice { base: self.protocol, file: self.model.options.protocol_file.clone() }
    }

    /// The stand-in, with no settings.
    pub(crate) fn of_the_stand_in() -> ModelConfig {
        let base_url = Provider::Scripted.default_base_url().expect("the stand-in has an address");
        ModelConfig {
            name: Provider::Scripted.to_string(),
            model: Model::new(Provider::Scripted, base_url, "scripted"),
            protocol: Protocol::Board,
            version: Protocol::Board.version(),
            persona: None,
            custom_prompt: None,
            chat: false,
            key_variable: None,
            wanted_endpoint: None,
            quantization: None,
        }
    }

    /// The model's name with its provider's, as catalogues and price tables list it.
    pub fn id(&self) -> String {
        match self.model.provider {
            Provider::Custom | Provider::Scripted => self.model.name.clone(),
            provider => format!("{provider}/{}", self.model.name),
        }
    }

    /// Its name without the settings that were added to tell it from another.
    pub fn label(&self) -> &str {
        self.name.split(',').next().unwrap_or_default()
    }

    /// Its arguments, revision and params, as a spec would end.
    pub fn variant(&self) -> String {
        let options = &self.model.options;
        let revision = options.revision.iter().map(|revision| format!(",revision={revision}"));
        let params = options.params.iter().map(|(path, value)| format!(",param.{path}={value}"));
        let arguments = options
            .command
            .iter()
            .flat_map(|line| &line.arguments)
            .map(|word| format!(",arg={word}"));
        arguments.chain(revision).chain(params).collect()
    }

    /// Whether a program answers for it, which might consult an engine.
    pub fn is_a_program(&self) -> bool {
        self.model.options.command.is_some()
    }

    /// The name of its leaderboard, before any variant or book: its protocol's, or one apart for programs.
    pub fn leaderboard(&self) -> String {
        format!("{}{}", self.chosen_protocol(), if self.is_a_program() { "-cmd" } else { "" })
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

    fn contestant(&self) -> String {
        format!("{},protocol={}{}", self.id(), self.chosen_protocol(), self.settings())
    }

    /// Those that make another contestant of the same model, as a spec would end.
    pub(crate) fn settings(&self) -> String {
        let settings = [
            ("effort", self.model.effort.map(|effort| effort.to_string())),
            ("temperature", self.model.temperature.map(|temperature| temperature.to_string())),
            ("max_tokens", self.model.max_tokens.map(|tokens| tokens.to_string())),
            ("quantization", self.quantization.clone()),
        ];
        let own =
            settings.into_iter().filter_map(|(key, value)| Some(format!(",{key}={}", value?)));
        own.chain([self.variant()]).collect()
    }
}
