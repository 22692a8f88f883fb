//! `plyground.toml`. An unknown setting is an error, since a misspelt budget would cap nothing.

use std::{collections::HashMap, fmt, num::NonZero, path::PathBuf};

use plyground_arena::queue::Cron;
use plyground_llm::{Provider, parse_base_url};
use plyground_meter::{Price, Rates};
use plyground_players::nearest;
use plyground_store::{Caps, Quota};
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use url::Url;

use super::site::{AuthSection, ModerationSection, SiteSection};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SettingsFile {
    pub(super) providers: HashMap<Provider, ProviderSection>,
    pub(super) prices: Prices,
    pub(super) budgets: Caps,
    pub(super) backup: BackupSection,
    pub(super) site: SiteSection,
    pub(super) auth: Option<AuthSection>,
    pub(super) quotas: Quota,
    pub(super) moderation: ModerationSection,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct BackupSection {
    pub(crate) schedule: Option<Cron>,
    pub(crate) folder: PathBuf,
    /// How many scheduled backups to keep. `None` for all.
    pub(crate) keep: Option<NonZero<usize>>,
    pub(crate) verify: bool,
    pub(crate) scrub: bool,
}

impl Default for BackupSection {
    fn default() -> BackupSection {
        BackupSection {
            schedule: None,
            folder: "backups".into(),
            keep: None,
            verify: true,
            scrub: false,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ProviderSection {
    pub(super) base_url: Option<BaseUrl>,
    pub(super) api_key_env: Option<String>,
    /// Each header's name, and the variable that holds its value.
    #[serde(default)]
    pub(super) headers: HashMap<String, String>,
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct BaseUrl(pub(super) Url);

/// `table_url`, and any other key is a model with its rates.
#[derive(Default)]
pub(super) struct Prices {
    pub(super) table_url: Option<Url>,
    pub(super) models: HashMap<String, Price>,
}

impl SettingsFile {
    /// The error names the line and does not quote it: somebody may have put a key there.
    pub(super) fn parse(text: &str) -> Result<SettingsFile, String> {
        toml::from_str(text).map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            let line = 1 + text.bytes().take(start).filter(|byte| *byte == b'\n').count();
            let message = error.message().replace('\n', "; ");
            // The message quotes the name that was given, and then those that are known.
            let names: Vec<_> = message.split('`').skip(1).step_by(2).collect();
            let meant = names
                .split_first()
                .filter(|_| message.starts_with("unknown"))
                .and_then(|(given, known)| nearest(given, known));
            format!(
                "plyground.toml, line {line}: {message}{}",
                meant.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
            )
        })
    }
}

impl TryFrom<String> for BaseUrl {
    type Error = String;

    fn try_from(text: String) -> Result<BaseUrl, String> {
        parse_base_url(&text).map(BaseUrl)
    }
}

// By hand, because `#[serde(flatten)]` would lose the line of an error.
impl<'de> Deserialize<'de> for Prices {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Prices, D::Error> {
        deserializer.deserialize_map(Prices::default())
    }
}

impl<'de> Visitor<'de> for Prices {
    type Value = Prices;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table of prices")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut table: M) -> Result<Prices, M::Error> {
        while let Some(key) = table.next_key::<String>()? {
            if key == "table_url" {
                self.table_url = Some(table.next_value::<BaseUrl>()?.0);
            } else {
                self.models.insert(key, table.next_value::<Rates>()?.into());
            }
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_example_is_valid_with_every_setting_switched_on() {
        let example = include_str!("../../../../plyground.example.toml");
        let settings = example.lines().filter(|line| !line.starts_with("##"));
        let text: Vec<_> = settings.map(|line| line.trim_start_matches("# ")).collect();
        let file = SettingsFile::parse(&text.join("\n")).unwrap();
        assert_eq!(file.budgets.iter().count(), 4);
        assert!(
            file.prices.table_url.is_some()
                && !file.prices.models.is_empty()
                && !file.providers.is_empty()
        );
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (text, expected) in [
            ("[budgets]\ndays = 5", "line 2: unknown field `days`"),
            ("\n[budget]", "line 2: unknown field `budget`"),
            ("[quotas]\ngmaes = 5", "did you mean `games`?"),
            ("[budgets]\n\nday = -1", "line 3: '-1' is not an amount"),
            ("[prices]\n\n\"a\" = { input = 1 }", "line 3: missing field `output`"),
            ("[providers.openai]\napi_key = \"sk-secret\"", "line 2: unknown field `api_key`"),
        ] {
            let error = SettingsFile::parse(text).err().unwrap();
            assert!(error.contains(expected) && !error.contains("sk-secret"), "{error}");
        }
    }
}
