//! From a player's configuration back to a spec that gives it.

use plyground_engine::Launch;
use plyground_llm::Provider;

use crate::{EngineSeat, ModelConfig, PlayerConfig, Strength, persona::PERSONAS};

type Setting = (&'static str, Option<String>);

impl PlayerConfig {
    /// A spec for this player. A protocol or persona that came from a file is named as one:
    /// `NAME.toml` or `@persona.txt`.
    pub fn spec(&self) -> String {
        match self {
            PlayerConfig::Model(config) => of_a_model(config),
            PlayerConfig::Engine(seat) => of_an_engine(seat),
            PlayerConfig::Bot { .. } | PlayerConfig::Person { .. } => self.name(),
        }
    }
}

fn of_a_model(config: &ModelConfig) -> String {
    let model = &config.model;
    let protocol = config.chosen_protocol();
    let is_moved = !config.is_a_program()
        && model.provider.default_base_url().as_ref() != Some(&model.base_url);
    let name = if is_moved { model.name.clone() } else { config.id() };
    let persona = config.persona.as_ref().map(|text| {
        let built_in = PERSONAS.iter().find(|(_, known)| known.trim() == text);
        built_in.map_or("@persona.txt", |(name, _)| name).to_owned()
    });
    let is_own_server = model.provider == Provider::Custom;
    let settings = [
        (
            "protocol",
            Some(format!("{protocol}{}", if protocol.is_built_in() { "" } else { ".toml" })),
        ),
        ("provider", (is_moved && !is_own_server).then(|| model.provider.to_string())),
        ("base_url", is_moved.then(|| model.base_url.to_string())),
        ("api_key_env", config.key_variable.clone()),
        ("endpoint", model.pin.as_ref().map(|pin| pin.tag.clone())),
        ("tier", model.options.tier.map(|tier| tier.to_string())),
        ("context_window", model.window.filter(|_| is_own_server).map(|tokens| tokens.to_string())),
        ("persona", persona),
        (
            "dir",
            model
                .options
                .command
                .as_ref()
                .and_then(|line| Some(line.folder.as_ref()?.display().to_string())),
        ),
        ("name", Some(config.label().to_owned()).filter(|label| *label != name)),
    ];
    name + &joined(settings) + &config.settings()
}

fn of_an_engine(seat: &EngineSeat) -> String {
    let name = match seat.is_stockfish {
        true => "stockfish".to_owned(),
        false => format!("uci:{}", seat.program.path.display()),
    };
    let number = |limit: Option<u64>| limit.map(|limit| limit.to_string());
    let settings = [
        match seat.strength {
            Strength::Full => ("elo", None),
            Strength::Lowest => ("elo", Some("lowest".to_owned())),
            Strength::Elo(elo) => ("elo", Some(elo.to_string())),
            Strength::Skill(level) => ("skill", Some(level.to_string())),
        },
        ("nodes", number(seat.limit.nodes)),
        ("depth", number(seat.limit.depth)),
        ("movetime", number(seat.limit.movetime_ms)),
        // A name with a comma is a spec, which was given to tell two engines apart.
        ("name", seat.label.clone().filter(|label| !label.contains(','))),
    ];
    let options =
        Launch::apart_from(&seat.options).map(|(name, value)| format!(",option.{name}={value}"));
    name + &joined(settings) + &options.collect::<String>() + &seat.launch().settings()
}

fn joined(settings: impl IntoIterator<Item = Setting>) -> String {
    settings.into_iter().filter_map(|(key, value)| Some(format!(",{key}={}", value?))).collect()
}
