//! From what a user typed to a player's full configuration.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    str::FromStr,
};

use plyground_engine::{
    Home, Ladder, Launch, Limit, Program, find_program, find_stockfish, generation_of,
};
use plyground_llm::{CallOptions, Effort, Model, Provider, ServiceTier, Wire, parse_base_url};
use plyground_meter::Price;
use plyground_sandbox::Sandbox;
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use url::Url;

use crate::{
    EngineSeat, ModelConfig, PlayerConfig, Protocol, ProtocolChoice, Spec, SpecError, Strength,
    command, config::PERSON, did_you_mean, persona::PERSONAS, spec::nearest,
};

/// Nodes, not time, so that Stockfish is as strong on a slow or busy machine as on a fast one.
const STOCKFISH_LIMIT: Limit = Limit { nodes: Some(100_000), depth: None, movetime_ms: None };
/// Time, because not every engine understands any other limit.
const ENGINE_LIMIT: Limit = Limit { nodes: None, depth: None, movetime_ms: Some(100) };

const ENGINE_KEYS: &[&str] =
    &["elo", "skill", "nodes", "depth", "movetime", "name", "sandbox", "arg", "dir", "option.NAME"];
const MODEL_KEYS: &[&str] = &[
    "effort",
    "protocol",
    "temperature",
    "max_tokens",
    "endpoint",
    "quantization",
    "persona",
    "provider",
    "base_url",
    "api_key_env",
    "context_window",
    "pace",
    "name",
    "revision",
    "tier",
    "param.NAME",
];

/// What the command line says about every model, unless its spec says otherwise.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ModelDefaults {
    pub provider: Option<Provider>,
    pub base_url: Option<Url>,
    pub protocol: Option<Protocol>,
    pub effort: Option<Effort>,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u64>,
    pub context_window: Option<u64>,
    pub no_stream: bool,
    pub timeout_seconds: Option<u64>,
    pub price: Option<Price>,
    pub custom_prompt: Option<String>,
    pub chat: bool,
    pub key_variable: Option<String>,
    #[serde(default, skip_serializing_if = "CallOptions::is_unset")]
    pub options: CallOptions,
}

impl ModelDefaults {
    pub fn chosen_protocol(&self) -> Option<ProtocolChoice> {
        Some(ProtocolChoice { base: self.protocol?, file: self.options.protocol_file.clone() })
    }

    pub fn choose_protocol(&mut self, protocol: ProtocolChoice) {
        self.protocol = Some(protocol.base);
        self.options.protocol_file = protocol.file;
    }
}

/// Resolves specs under one command's flags and settings.
#[derive(Clone, Debug)]
pub struct Resolver {
    pub defaults: ModelDefaults,
    /// For names with no known prefix: `LLM_BASE_URL`.
    pub fallback_base_url: Option<Url>,
    /// Where the settings have moved a provider.
    pub provider_base_urls: HashMap<Provider, Url>,
    pub stockfish: Option<PathBuf>,
    /// For an engine that a model wrote, however it is named.
    pub sandbox: Sandbox,
    /// Whatever lies under it counts as such an engine.
    pub generations_root: Option<PathBuf>,
    /// The games have a time control, which an engine follows unless its spec sets a limit.
    pub has_time_control: bool,
    /// Reads the file of `persona=@FILE` or `protocol=FILE`.
    pub read_text: fn(&Path) -> Result<String, String>,
}

impl Resolver {
    pub fn resolve(&self, spec: &Spec) -> Result<PlayerConfig, SpecError> {
        let name = spec.name();
        if let Some(path) = name.strip_prefix("uci:") {
            let path =
                find_program(Path::new(path)).map_err(|error| SpecError(error.to_string()))?;
            let mut seat = engine(spec, path, false, self.limit_or(ENGINE_LIMIT))?;
            let is_confined = spec.read("sandbox", |text| match text {
                "on" | "off" => Ok(text == "on"),
                _ => Err("give on or off".to_owned()),
            })?;
            if let Some((folder, name)) =
                generation_of(&seat.program.path, self.generations_root.as_deref())
            {
                if seat.launch() != Launch::default() {
                    return Err(spec.error("a generated engine takes no arg= or dir=; drop them"));
                }
                let sandbox =
                    if is_confined == Some(false) { Sandbox::Off } else { self.sandbox.clone() };
                seat.program.home = Some(Home { folder, sandbox });
                seat.label.get_or_insert(name);
            } else if is_confined == Some(true) {
                return Err(
                    spec.error("only a generated engine's folder can be confined; drop sandbox=")
                );
            }
            Ok(PlayerConfig::Engine(seat))
        } else if name.eq_ignore_ascii_case("stockfish") {
            let path = find_stockfish(self.stockfish.as_deref());
            let path = path.map_err(|error| SpecError(error.to_string()))?;
            engine(spec, path, true, self.limit_or(STOCKFISH_LIMIT)).map(PlayerConfig::Engine)
        } else if name.eq_ignore_ascii_case(PERSON) {
            Err(spec.error("only `play` and the site seat a person"))
        } else if let Some(rung) = name.strip_prefix("bot:") {
            bot(spec, rung)
        } else {
            self.model(spec).map(|config| PlayerConfig::Model(Box::new(config)))
        }
    }

    /// Where a provider is served, unless a flag or spec says otherwise.
    pub fn base_url_of(&self, provider: Provider) -> Option<Url> {
        self.provider_base_urls.get(&provider).cloned().or_else(|| provider.default_base_url())
    }

    fn limit_or(&self, usual: Limit) -> Limit {
        if self.has_time_control { Limit::default() } else { usual }
    }

    fn model(&self, spec: &Spec) -> Result<ModelConfig, SpecError> {
        let program = command::model_of(spec);
        spec.allow_only(if program.is_some() { command::KEYS } else { MODEL_KEYS })?;
        let defaults = &self.defaults;
        let own = spec.read("protocol", |typed| ProtocolChoice::read(typed, self.read_text))?;
        let ProtocolChoice { base: protocol, file } =
            own.or(defaults.chosen_protocol()).unwrap_or(Protocol::Board.into());
        let mut model = program.unwrap_or_else(|| self.address(spec))?;
        let command = model.options.command.take();
        model.effort = spec.read("effort", parse_effort)?.or(defaults.effort);
        model.temperature = spec.read("temperature", parse_temperature)?.or(defaults.temperature);
        model.max_tokens = spec.read("max_tokens", positive)?.or(defaults.max_tokens);
        model.window = spec.read("context_window", positive)?.or(defaults.context_window);
        model.stream = !defaults.no_stream;
        model.timeout_seconds = defaults.timeout_seconds.unwrap_or(model.timeout_seconds);
        model.price = defaults.price.clone();
        model.options = self.call_options(spec, model.provider)?;
        model.options.protocol_file = file;
        if command.is_some() {
            if protocol.uses_tools() || protocol.shows_pictures() {
                return Err(spec.error(
                    "a program takes only text; use --protocol board, fen, pgn or conversation",
                ));
            }
            // None of these would reach it, so none may make another contestant of it.
            (model.effort, model.temperature, model.max_tokens) = (None, None, None);
            model.options.params = Default::default();
            model.stream = false;
            model.options.command = command;
        }
        model.pace_ms = spec.read("pace", positive)?.unwrap_or(0);
        if model.pace_ms > 0 && model.provider != Provider::Scripted {
            return Err(spec.error("only scripted has a pace; drop pace="));
        }

        if model.max_tokens.is_some_and(|limit| limit < model.least_max_tokens()) {
            let least = model.least_max_tokens();
            return Err(spec.error(format!("its reasoning needs --max-tokens of at least {least}; raise that, or drop the effort")));
        }

        if protocol.is_continuation() {
            if matches!(model.wire, Wire::Anthropic | Wire::Gemini) {
                return Err(spec.error(format!(
                    "{} has no completions API; use --protocol pgn",
                    model.provider
                )));
            }
            model.wire = Wire::Completions;
        }
        if protocol.shows_pictures() && !model.takes_images() {
            return Err(spec.error("it takes no images; use --protocol conversation"));
        }
        if spec.get("endpoint").is_some() && model.provider != Provider::OpenRouter {
            return Err(spec.error("only openrouter/ models have endpoints; drop endpoint="));
        }
        let config = ModelConfig {
            name: spec.title().to_owned(),
            model,
            protocol,
            version: protocol.version(),
            persona: spec.read("persona", |persona| self.persona(persona))?,
            custom_prompt: defaults.custom_prompt.clone(),
            chat: defaults.chat,
            key_variable: spec
                .get("api_key_env")
                .map(str::to_owned)
                .or(defaults.key_variable.clone()),
            wanted_endpoint: spec.get("endpoint").map(str::to_owned),
            quantization: spec.get("quantization").map(str::to_lowercase),
        };
        check_that_all_is_sent(&config).map_err(|problem| spec.error(problem))?;
        Ok(config)
    }

    fn call_options(&self, spec: &Spec, provider: Provider) -> Result<CallOptions, SpecError> {
        let mut options = self.defaults.options.clone();
        for (path, value) in spec.prefixed("param.") {
            options
                .params
                .set(path, value)
                .map_err(|fix| spec.error(format!("param.{path}: {fix}")))?;
        }
        options.revision = spec.get("revision").map(str::to_owned);
        let own_tier = spec.read("tier", parse_tier)?;
        options.tier = own_tier.or(options.tier);
        if options.is_flex() && !provider.may_have_flex() {
            // The flag is for every model of a run, and those that have the tier should get it.
            if own_tier.is_some() {
                return Err(spec.error(format!("{provider} has no flex tier; drop tier=")));
            }
            tracing::warn!("{provider} has no flex tier, so {} has the usual price", spec.name());
            options.tier = None;
        }
        Ok(options)
    }

    /// Who serves the model, where, and under what name.
    fn address(&self, spec: &Spec) -> Result<Model, SpecError> {
        let typed = spec.name();
        let is_scripted = typed.eq_ignore_ascii_case("scripted");
        let provider = spec.read("provider", parse_provider)?.or(self.defaults.provider);
        let provider = if is_scripted { Some(Provider::Scripted) } else { provider };
        let base_url = spec.read("base_url", parse_base_url)?.or(self.defaults.base_url.clone());
        let fallback = self.fallback_base_url.clone();

        let (provider, name, base_url) = match (provider, base_url, Provider::split_prefix(typed)) {
            (Some(Provider::Scripted), ..) => (Provider::Scripted, "scripted", None),
            (Some(Provider::Custom), base_url, _) => {
                (Provider::Custom, typed, base_url.or(fallback))
            }
            (Some(provider), base_url, _) => (provider, typed, base_url),
            (None, Some(base_url), _) => (Provider::Custom, typed, Some(base_url)),
            (None, None, Some((_, ""))) => return Err(spec.error("name a model after the slash")),
            (None, None, Some((provider, name))) => (provider, name, None),
            (None, None, None) if fallback.is_some() => (Provider::Custom, typed, fallback),
            (None, None, None) => (openai_or_typo(spec)?, typed, None),
        };
        let base_url = base_url.or_else(|| self.base_url_of(provider));
        Ok(Model::new(
            provider,
            base_url.ok_or_else(|| spec.error("give its server with --base-url"))?,
            name,
        ))
    }

    fn persona(&self, name: &str) -> Result<String, String> {
        let text = match (
            name.strip_prefix('@'),
            PERSONAS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)),
        ) {
            (Some(path), _) => (self.read_text)(Path::new(path))?,
            (None, Some((_, text))) => (*text).to_owned(),
            (None, None) => {
                let known: Vec<_> =
                    PERSONAS.iter().map(|(known, _)| *known).chain(["@FILE"]).collect();
                return Err(did_you_mean(name, &known));
            }
        };
        Ok(text.trim().to_owned())
    }
}

/// Nothing is added to what a file says, so a text that it has no place for would be dropped.
fn check_that_all_is_sent(config: &ModelConfig) -> Result<(), String> {
    let protocol = config.chosen_protocol();
    for (variable, text) in [("persona", &config.persona), ("custom_prompt", &config.custom_prompt)]
    {
        if text.is_some() && !protocol.is_built_in() && !protocol.compiled()?.uses(variable) {
            return Err(format!(
                "the protocol {protocol} has no place for that text; put {{{{ {variable} }}}} in its file"
            ));
        }
    }
    Ok(())
}

/// A bare name is OpenAI's, unless it cannot be.
fn openai_or_typo(spec: &Spec) -> Result<Provider, SpecError> {
    if let Some((prefix, _)) = spec.name().split_once('/') {
        let prefixes: Vec<_> = Provider::VARIANTS
            .iter()
            .map(Provider::to_string)
            .filter(|p| Provider::split_prefix(&format!("{p}/")).is_some())
            .collect();
        let fix = did_you_mean(prefix, &prefixes);
        return Err(
            spec.error(format!("'{prefix}' is no provider, and no --base-url is given; {fix}"))
        );
    }
    if let Some((kind, rest)) = spec.name().split_once(':')
        && let Some(meant) = nearest(kind, &["bot", "uci", "cmd"])
    {
        return Err(spec.error(format!("there is no such player; did you mean '{meant}:{rest}'?")));
    }
    match nearest(spec.name(), &["stockfish", "scripted", "bot:random", PERSON]) {
        Some(meant) => Err(spec.error(format!("there is no such player; did you mean '{meant}'?"))),
        None => Ok(Provider::OpenAi),
    }
}

fn engine(
    spec: &Spec,
    path: PathBuf,
    is_stockfish: bool,
    default_limit: Limit,
) -> Result<EngineSeat, SpecError> {
    spec.allow_only(ENGINE_KEYS)?;
    let elo = spec.read("elo", |text| match text {
        "lowest" => Ok(Strength::Lowest),
        _ => text.parse().map(Strength::Elo).map_err(|_| "give a whole number".to_owned()),
    })?;
    let skill = spec.read("skill", |text| {
        let level = text.parse().ok().filter(|level| (0..=20).contains(level));
        level.map(Strength::Skill).ok_or_else(|| "give a level from 0 to 20".to_owned())
    })?;
    if elo.is_some() && skill.is_some() {
        return Err(spec.error("elo= overrides skill=; keep one"));
    }
    let limit = Limit {
        nodes: spec.read("nodes", positive)?,
        depth: spec.read("depth", positive)?,
        movetime_ms: spec.read("movetime", positive)?,
    };
    let arguments = spec.all("arg").map(str::to_owned).collect();
    let launch = Launch::new(arguments, spec.read("dir", command::folder)?);
    Ok(EngineSeat {
        is_stockfish,
        label: spec.get("name").map(str::to_owned),
        strength: elo.or(skill).unwrap_or(Strength::Full),
        options: spec
            .prefixed("option.")
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .chain(launch.as_options())
            .collect(),
        limit: if limit.is_unset() { default_limit } else { limit },
        ..EngineSeat::new(Program::at(path))
    })
}

fn bot(spec: &Spec, rung: &str) -> Result<PlayerConfig, SpecError> {
    spec.allow_only(&[])?;
    let ladder = Ladder::shipped();
    let rung = match (rung, rung.parse::<i32>()) {
        ("random", _) => &ladder.rungs[0],
        (_, Ok(elo)) => ladder.nearest_bot(elo),
        _ => {
            return Err(
                spec.error("there is no such bot; give bot:random or a rating, like bot:600")
            );
        }
    };
    if let Ok(asked) = spec.name()[4..].parse::<i32>()
        && asked > rung.elo + 150
    {
        tracing::warn!("the strongest bot is rated {}, so {} plays as that", rung.elo, spec.name());
    }
    Ok(PlayerConfig::of_rung(rung, None).expect("a bot needs no Stockfish"))
}

fn positive(text: &str) -> Result<u64, String> {
    let number = text.parse::<u32>().ok().filter(|number| *number > 0);
    number.map(u64::from).ok_or_else(|| format!("give a whole number from 1 to {}", u32::MAX))
}

fn one_of<T: FromStr + VariantArray + ToString>(text: &str) -> Result<T, String> {
    text.trim()
        .parse()
        .map_err(|_| did_you_mean(text, &T::VARIANTS.iter().map(T::to_string).collect::<Vec<_>>()))
}

pub fn parse_provider(text: &str) -> Result<Provider, String> {
    one_of(text)
}

pub fn parse_protocol(text: &str) -> Result<Protocol, String> {
    one_of(text)
}

pub fn parse_effort(text: &str) -> Result<Effort, String> {
    one_of(text)
}

pub fn parse_tier(text: &str) -> Result<ServiceTier, String> {
    one_of(text)
}

pub fn parse_temperature(text: &str) -> Result<f64, String> {
    let temperature = text.parse().ok().filter(|value| (0.0..=2.0).contains(value));
    temperature.ok_or_else(|| "give a number from 0 to 2".to_owned())
}
