use std::{path::PathBuf, time::Duration};

use plyground_app::{Error, Result, files::read_text, keys::Credentials};
use plyground_llm::{CallOptions, Effort, Provider, ServiceTier};
use plyground_meter::Price;
use plyground_players::{
    ModelDefaults, ProtocolChoice, parse_effort, parse_provider, parse_temperature, parse_tier,
};

use super::{all_of, base_url, up_to};

const MOST_TOKENS: u32 = 100_000_000;

// Flags that may hold a secret are plain strings here, because clap quotes a value that it refuses.
#[derive(clap::Args)]
#[command(next_help_heading = "Models")]
pub(crate) struct ModelFlags {
    #[arg(long, value_parser = parse_provider, help = format!("One of {}", all_of::<Provider>()))]
    provider: Option<Provider>,

    /// The server's address; without --provider it speaks Chat Completions [env: LLM_BASE_URL]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,

    /// The API key; it is never stored [default: the provider's variable, then LLM_API_KEY]
    #[arg(long, value_name = "KEY", conflicts_with = "api_key_env")]
    api_key: Option<String>,

    /// The variable that holds the API key
    #[arg(long, value_name = "NAME")]
    api_key_env: Option<String>,

    #[arg(long, value_name = "NAME|FILE", help = format!("How a model is asked for moves: {}, or your own FILE.toml", protocol_names()))]
    protocol: Option<String>,

    /// none, minimal, low, medium, high, xhigh or max; `rate` and `puzzles` take a list [default: the provider's]
    #[arg(long, value_name = "EFFORT", value_parser = parse_effort, value_delimiter = ',')]
    pub(crate) reasoning_effort: Vec<Effort>,

    /// Not sent unless given
    #[arg(long, value_name = "T", value_parser = parse_temperature, allow_negative_numbers = true)]
    temperature: Option<f64>,

    /// The longest reply, reasoning included [default: what the model and its window allow]
    #[arg(long, value_name = "N", visible_alias = "max-output-tokens", value_parser = up_to::<MOST_TOKENS>)]
    max_tokens: Option<u32>,

    /// The model's window in tokens [default: from the catalogue or the server]
    #[arg(long, value_name = "N", value_parser = up_to::<MOST_TOKENS>)]
    context_window: Option<u32>,

    /// Ask for whole replies instead of streams
    #[arg(long)]
    no_stream: bool,

    /// A field of every request, like top_p=0.9; JSON or text, and dots nest; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    param: Vec<String>,

    /// A header of every request; it is never stored; may be repeated
    #[arg(long, value_name = "NAME: VALUE")]
    header: Vec<String>,

    /// flex is slower and about half the price, at OpenAI, Gemini and OpenRouter
    #[arg(long, value_name = "TIER", value_parser = parse_tier)]
    service_tier: Option<ServiceTier>,

    /// How long one call may take in all [default: about seven hours]
    #[arg(long, value_name = "N", value_parser = up_to::<86_400>)]
    timeout_seconds: Option<u32>,

    /// The longest silence in a call [default: 1800, or 3600 under flex or --no-stream]
    #[arg(long, value_name = "N", value_parser = up_to::<86_400>)]
    idle_timeout_seconds: Option<u32>,

    /// Dollars per million input and output tokens; cache reads and writes may follow
    #[arg(long, value_name = "IN,OUT", allow_hyphen_values = true)]
    price: Option<Price>,

    /// Text that replaces the opening of the system prompt; the games are unranked
    #[arg(long, value_name = "FILE")]
    prompt_file: Option<PathBuf>,
}

impl ModelFlags {
    pub(super) fn credentials(&self) -> Credentials {
        let mut credentials = Credentials::default();
        credentials.api_key = self.api_key.clone();
        credentials.api_key_env = self.api_key_env.clone();
        credentials.headers = self.header.clone();
        credentials
    }

    pub(super) fn defaults(&self) -> Result<ModelDefaults> {
        if self.reasoning_effort.len() > 1 {
            return Err(Error::bad_input(
                "only `rate` and `puzzles` take several efforts",
                "give --reasoning-effort one",
            ));
        }
        let read_prompt = |path: &PathBuf| match read_text(path)?.trim() {
            "" => Err(format!("'{}' is empty; write the prompt in it", path.display())),
            prompt => Ok(prompt.to_owned()),
        };
        let custom_prompt = self.prompt_file.as_ref().map(read_prompt).transpose();
        let mut defaults = ModelDefaults {
            provider: self.provider,
            base_url: base_url(self.base_url.as_deref())?,
            protocol: None,
            effort: self.reasoning_effort.first().copied(),
            temperature: self.temperature,
            max_tokens: self.max_tokens.map(u64::from),
            context_window: self.context_window.map(u64::from),
            no_stream: self.no_stream,
            timeout_seconds: self.timeout_seconds.map(u64::from),
            price: self.price.clone(),
            custom_prompt: custom_prompt
                .map_err(|problem| Error::in_setting("prompt-file", problem))?,
            chat: false,
            key_variable: None,
            options: self.call_options()?,
        };
        if let Some(typed) = &self.protocol {
            let wrong = |problem| match ProtocolChoice::is_a_path(typed) {
                true => Error::in_setting("protocol", problem),
                false => {
                    Error::bad_input(format!("--protocol: there is no protocol '{typed}'"), problem)
                }
            };
            defaults.choose_protocol(ProtocolChoice::read(typed, read_text).map_err(wrong)?);
        }
        Ok(defaults)
    }

    fn call_options(&self) -> Result<CallOptions> {
        let mut options = CallOptions::default();
        options.tier = self.service_tier;
        options.idle_timeout =
            self.idle_timeout_seconds.map(|seconds| Duration::from_secs(seconds.into()));
        for param in &self.param {
            let set = match param.split_once('=') {
                Some((path, value)) => options.params.set(path.trim(), value),
                None => Err("write it as KEY=VALUE, like top_p=0.9".to_owned()),
            };
            set.map_err(|fix| Error::refused(format!("--param {param}: {fix}")))?;
        }
        Ok(options)
    }
}

fn protocol_names() -> String {
    ProtocolChoice::built_in().map(|protocol| protocol.to_string()).collect::<Vec<_>>().join(", ")
}
