use std::time::Duration;

use plyground_meter::Price;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::{CallOptions, Provider, Wire, quirks::Quirks};

/// The time for 128,000 tokens at five a second.
const DEFAULT_TIMEOUT_SECONDS: u64 = 25_600;
/// Some servers send nothing while a model thinks, and 64,000 tokens at 40 a second take this long.
const DEFAULT_SILENCE: Duration = Duration::from_secs(1_800);
const OLLAMA_PORT: u16 = 11434;

/// Everything about how a model is called, except its key. Stored with a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub provider: Provider,
    pub wire: Wire,
    pub base_url: Url,
    /// As the provider knows it.
    pub name: String,
    pub effort: Option<Effort>,
    pub temperature: Option<f64>,
    /// The output limit that the user set.
    pub max_tokens: Option<u64>,
    pub stream: bool,
    /// For the whole of one call.
    pub timeout_seconds: u64,
    pub price: Option<Price>,
    /// The context window in tokens, if it is known before the first call.
    pub window: Option<u64>,
    /// The most that the model will write in one reply.
    pub output_ceiling: Option<u64>,
    pub pin: Option<Pin>,
    /// How long the stand-in takes over each word.
    pub pace_ms: u64,
    #[serde(default, skip_serializing_if = "CallOptions::is_unset")]
    pub options: CallOptions,
}

/// The one OpenRouter endpoint that may serve a seat.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    pub tag: String,
    /// How replies name the endpoint's host.
    pub host: String,
    pub quantization: Option<String>,
    /// It lists `max_tokens`, and not `max_completion_tokens`.
    pub needs_max_tokens: bool,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Effort {
    None,
    Minimal,
    Low,
    Medium,
    High,
    XHigh,
    Max,
}

impl Model {
    pub fn new(provider: Provider, base_url: Url, name: &str) -> Model {
        Model {
            provider,
            wire: provider.wire(),
            base_url,
            name: name.to_owned(),
            effort: None,
            temperature: None,
            pace_ms: 0,
            max_tokens: None,
            stream: true,
            timeout_seconds: DEFAULT_TIMEOUT_SECONDS,
            price: None,
            window: None,
            output_ceiling: None,
            pin: None,
            options: CallOptions::default(),
        }
    }

    /// Replaces settings that this model would refuse or ignore, and returns a warning for each.
    pub fn apply_quirks(&mut self) -> Vec<String> {
        let quirks = Quirks::of(self);
        let mut warnings = Vec::new();
        if !quirks.temperature && self.temperature.take().is_some() {
            warnings.push(format!("{} takes no temperature, so none is sent", self.name));
        }
        if let Some(asked) = self.effort
            && let Some(&given) = quirks.efforts.get(&asked)
        {
            warnings.push(format!("{} has no effort '{asked}'; it gets '{given}'", self.name));
            self.effort = Some(given);
        }
        warnings
    }

    /// The least output limit that leaves room for the reasoning that was asked for.
    pub fn least_max_tokens(&self) -> u64 {
        let is_claude = self.wire != Wire::Gemini && Quirks::of(self).thinking_budget;
        let thinks = self.effort.is_some_and(|effort| effort != Effort::None);
        if is_claude && thinks { Effort::Minimal.thinking_tokens() + 1 } else { 1 }
    }

    /// Whether it costs nothing unless the user says otherwise.
    pub fn is_free_by_default(&self) -> bool {
        matches!(self.provider, Provider::Ollama | Provider::Scripted)
            || self.name.starts_with("ollama/")
    }

    /// Names what answers its calls. Seats with the same fail and recover together.
    pub fn endpoint(&self) -> String {
        let pin = self.pin.as_ref().map(|pin| format!(" on {}", pin.tag)).unwrap_or_default();
        format!("{} at {}{pin}", self.name, self.base_url.origin().ascii_serialization())
    }

    /// False only where that is known without the catalogue.
    pub fn takes_images(&self) -> bool {
        !(self.provider == Provider::DeepSeek && self.name.contains("v4-pro"))
    }

    /// The price of a call that was served in `tier`. An unknown tier costs the usual.
    pub(crate) fn price_in(&self, tier: Option<&str>) -> Option<&Price> {
        tier.and_then(|tier| self.options.tier_prices.get(tier)).or(self.price.as_ref())
    }

    /// The price if every call is served in the tier that is asked for.
    pub fn expected_price(&self) -> Option<&Price> {
        self.price_in(self.options.tier.map(|tier| tier.to_string()).as_deref())
    }

    /// How long a call may go without news. Whoever set a time for the whole call gets all of it.
    pub(crate) fn longest_silence(&self) -> Duration {
        let usual = match self.timeout_seconds {
            DEFAULT_TIMEOUT_SECONDS if self.stream && !self.options.is_flex() => DEFAULT_SILENCE,
            DEFAULT_TIMEOUT_SECONDS => 2 * DEFAULT_SILENCE,
            _ => Duration::MAX,
        };
        self.options.idle_timeout.unwrap_or(usual)
    }

    /// Whether it runs on the user's own hardware, which serves few calls at once.
    pub fn is_local(&self) -> bool {
        let private_address = match self.base_url.host() {
            Some(Host::Ipv4(address)) => address.is_private(),
            Some(Host::Domain(name)) => name.ends_with(".local"),
            _ => false,
        };
        let own_server = is_loopback(&self.base_url) || private_address || self.is_ollama();
        own_server && self.provider.key_variable().is_none() && self.provider != Provider::Scripted
    }

    pub(crate) fn is_ollama(&self) -> bool {
        self.provider == Provider::Ollama
            || self.base_url.port() == Some(OLLAMA_PORT)
            || self.name.starts_with("ollama/")
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => name == "localhost",
        None => false,
    }
}

impl Pin {
    /// Whether a reply that names `host` came from this endpoint: `DeepInfra` is `deepinfra/fp8`.
    pub fn is_served_by(&self, host: &str) -> bool {
        let slug = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let base = self.tag.split('/').next().unwrap_or_default();
        [&self.host, &self.tag, base].into_iter().any(|name| slug(name) == slug(host))
    }
}

impl Effort {
    /// For models whose reasoning is set in tokens.
    pub(crate) fn thinking_tokens(self) -> u64 {
        match self {
            Effort::None => 0,
            Effort::Minimal => 1_024,
            Effort::Low => 2_048,
            Effort::Medium => 8_192,
            Effort::High => 16_384,
            Effort::XHigh | Effort::Max => 24_576,
        }
    }
}
