use serde::{Deserialize, Serialize};
use url::Url;

use crate::Wire;

/// Who serves a model, which decides its wire format, address and key.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Provider {
    OpenAi,
    OpenRouter,
    Anthropic,
    #[strum(to_string = "gemini", serialize = "google")]
    Gemini,
    DeepSeek,
    #[strum(to_string = "kimi", serialize = "moonshot")]
    Kimi,
    Ollama,
    Vllm,
    #[strum(to_string = "llamacpp", serialize = "llama.cpp", serialize = "llama-cpp")]
    LlamaCpp,
    /// Any other server that speaks Chat Completions.
    #[strum(to_string = "custom", serialize = "openai-compatible", serialize = "local")]
    Custom,
    /// A stand-in that answers in this process.
    Scripted,
}

impl Provider {
    /// Splits `openrouter/openai/gpt-4o` into its provider and the name that the provider knows.
    pub fn split_prefix(name: &str) -> Option<(Provider, &str)> {
        let (prefix, rest) = name.split_once('/')?;
        // `google/gemma-3` is a model's own name on many servers, not a call for the Gemini API.
        let provider = prefix.parse().ok().filter(|_| !prefix.eq_ignore_ascii_case("google"))?;
        (!matches!(provider, Provider::Custom | Provider::Scripted)).then_some((provider, rest))
    }

    pub fn wire(self) -> Wire {
        self.facts().0
    }

    pub fn default_base_url(self) -> Option<Url> {
        self.facts().1.parse().ok()
    }

    /// The variable that holds this provider's key, if it is a hosted service.
    pub fn key_variable(self) -> Option<&'static str> {
        Some(self.facts().2).filter(|variable| !variable.is_empty())
    }

    /// Whether it may offer the flex tier. A server of the user's own may be a gateway to one that does.
    pub fn may_have_flex(self) -> bool {
        matches!(
            self,
            Provider::OpenAi | Provider::Gemini | Provider::OpenRouter | Provider::Custom
        )
    }

    /// Its wire, address and key's variable.
    #[rustfmt::skip]
    fn facts(self) -> (Wire, &'static str, &'static str) {
        match self {
            Provider::OpenAi => (Wire::Responses, "https://api.openai.com/v1", "OPENAI_API_KEY"),
            Provider::OpenRouter => (Wire::Chat, "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
            Provider::Anthropic => (Wire::Anthropic, "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
            Provider::Gemini => (Wire::Gemini, "https://generativelanguage.googleapis.com/v1beta", "GEMINI_API_KEY"),
            Provider::DeepSeek => (Wire::Chat, "https://api.deepseek.com", "DEEPSEEK_API_KEY"),
            Provider::Kimi => (Wire::Chat, "https://api.moonshot.ai/v1", "MOONSHOT_API_KEY"),
            Provider::Ollama => (Wire::Chat, "http://127.0.0.1:11434/v1", ""),
            Provider::Vllm => (Wire::Chat, "http://127.0.0.1:8000/v1", ""),
            Provider::LlamaCpp => (Wire::Chat, "http://127.0.0.1:8080/v1", ""),
            Provider::Custom => (Wire::Chat, "", ""),
            Provider::Scripted => (Wire::Chat, "scripted://localhost", ""),
        }
    }
}
