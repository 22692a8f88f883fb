//! Per-model exceptions, read from `quirks.toml`.

use std::{collections::BTreeMap, sync::LazyLock};

use regex_lite::Regex;
use serde::Deserialize;

use crate::{Effort, Model, Provider};

static QUIRKS: LazyLock<QuirksFile> = LazyLock::new(|| {
    toml::from_str(include_str!("../quirks.toml")).expect("the built-in quirks are valid")
});

#[derive(Clone, Debug)]
pub(crate) struct Quirks {
    pub(crate) temperature: bool,
    pub(crate) thinking_budget: bool,
    pub(crate) thinking_switch: bool,
    pub(crate) cache_markers: bool,
    pub(crate) efforts: BTreeMap<Effort, Effort>,
}

#[derive(Deserialize)]
struct QuirksFile {
    quirk: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    provider: Provider,
    models: String,
    temperature: Option<bool>,
    temperature_with_reasoning: Option<bool>,
    thinking_budget: Option<bool>,
    thinking_switch: Option<bool>,
    cache_markers: Option<bool>,
    #[serde(default)]
    efforts: BTreeMap<Effort, Effort>,
}

impl Quirks {
    pub(crate) fn of(model: &Model) -> Quirks {
        let applies = |rule: &&Rule| {
            let names = || Regex::new(&rule.models).expect("the built-in patterns are valid");
            rule.provider == model.provider && names().is_match(&model.name)
        };
        let rules: Vec<&'static Rule> = QUIRKS.quirk.iter().filter(applies).collect();
        let last = |flag: fn(&Rule) -> Option<bool>| rules.iter().rev().find_map(|rule| flag(rule));
        let reasons = model.effort.is_some_and(|effort| effort != Effort::None);
        Quirks {
            temperature: last(|rule| rule.temperature).unwrap_or(true)
                && (!reasons || last(|rule| rule.temperature_with_reasoning).unwrap_or(true)),
            thinking_budget: last(|rule| rule.thinking_budget).unwrap_or(false),
            thinking_switch: last(|rule| rule.thinking_switch).unwrap_or(false),
            cache_markers: last(|rule| rule.cache_markers).unwrap_or(false),
            efforts: rules.iter().flat_map(|rule| rule.efforts.clone()).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        for rule in &QUIRKS.quirk {
            assert!(Regex::new(&rule.models).is_ok(), "{}", rule.models);
        }
    }

    #[test]
    fn efforts_and_temperatures_that_would_be_refused_are_not_sent() {
        use Effort::*;
        for (provider, name, asked, sent, has_temperature) in [
            (Provider::OpenAi, "gpt-5.5", Max, XHigh, false),
            (Provider::OpenAi, "gpt-5.5", None, None, true),
            (Provider::OpenAi, "gpt-6.3-astra", None, Low, false),
            (Provider::Anthropic, "claude-sonnet-4-6", XHigh, High, false),
            (Provider::Gemini, "gemini-3.1-pro", None, Low, true),
            (Provider::Gemini, "gemini-3.5-flash", Max, High, true),
            (Provider::DeepSeek, "deepseek-flash", Low, Low, true),
            (Provider::DeepSeek, "deepseek-flash", XHigh, High, true),
            (Provider::OpenRouter, "anthropic/claude-opus-4.7", Minimal, Low, true),
            (Provider::OpenRouter, "anthropic/claude-opus-4.6", Max, Max, true),
        ] {
            let mut model = Model::new(provider, provider.default_base_url().unwrap(), name);
            (model.effort, model.temperature) = (Some(asked), Some(0.5));
            model.apply_quirks();
            assert_eq!(
                (model.effort, model.temperature.is_some()),
                (Some(sent), has_temperature),
                "{name}"
            );
        }
    }

    #[test]
    fn claude_generations_are_told_apart_from_their_dates() {
        let traits = |name| {
            let url = Provider::Anthropic.default_base_url().unwrap();
            let quirks = Quirks::of(&Model::new(Provider::Anthropic, url, name));
            (quirks.thinking_budget, quirks.temperature)
        };
        for old in ["claude-3-7-sonnet-latest", "claude-opus-4-20250514", "claude-haiku-4-5"] {
            assert_eq!(traits(old), (true, true), "{old}");
        }
        assert_eq!(traits("claude-sonnet-4-6"), (false, true));
        for new in ["claude-opus-4-7", "claude-sonnet-5", "claude-fable-5-1"] {
            assert_eq!(traits(new), (false, false), "{new}");
        }
    }
}
