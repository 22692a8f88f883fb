//! Settings that are given to no one call: the environment, then `.env`, then `plyground.toml`.

mod dotenv;
mod file;
mod site;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    time::Duration,
};

pub(crate) use file::BackupSection;
use file::SettingsFile;
use plyground_arena::catalogue::Sources;
use plyground_engine::find_stockfish;
use plyground_llm::{Provider, Secret, parse_base_url};
use plyground_players::{ModelDefaults, Resolver};
use plyground_sandbox::Sandbox;
use plyground_store::Caps;
pub use site::{SignIn, SiteSettings};
use url::Url;

use crate::{Error, Result, files::read_text};

/// The default reads the environment, and no file.
#[derive(Default)]
pub struct Settings {
    /// The variables of `.env`, by their names in capitals.
    dotenv: HashMap<String, String>,
    file: SettingsFile,
}

/// What `1y` is read as: 365 days and a quarter.
const LONGEST_DURATION: Duration = Duration::from_secs(31_557_600);

impl Settings {
    /// Reads `.env` and `plyground.toml` in the current folder.
    pub fn load() -> Result<Settings> {
        // A Python virtual environment is often a folder called `.env`.
        let read = |name: &str| match Path::new(name) {
            path if path.is_file() => read_text(path).map_err(Error::refused),
            _ => Ok(String::new()),
        };
        Ok(Settings {
            dotenv: dotenv::parse(&read(".env")?),
            file: SettingsFile::parse(&read("plyground.toml")?).map_err(Error::refused)?,
        })
    }

    /// A variable of the environment, or else of `.env`. An empty one counts as unset.
    pub fn variable(&self, name: &str) -> Option<String> {
        let sources = [std::env::var(name).ok(), self.dotenv.get(&name.to_uppercase()).cloned()];
        sources
            .into_iter()
            .flatten()
            .map(|value| value.trim().to_owned())
            .find(|value| !value.is_empty())
    }

    /// A name in `.env` that is a slip of the keys away from `name`, as no other provider's is.
    pub(crate) fn misspelling_of(&self, name: &str) -> Option<&str> {
        let is_near = |typed: &&str| matches!(strsim::damerau_levenshtein(typed, name), 1..=2);
        self.dotenv.keys().map(String::as_str).filter(is_near).min()
    }

    pub(crate) fn secret(&self, variable: &str) -> Result<Option<Secret>, String> {
        self.variable(variable)
            .map(|key| key.parse().map_err(|fix| format!("{variable}: {fix}")))
            .transpose()
    }

    /// The variable that holds a provider's own key.
    pub(crate) fn key_variable(&self, provider: Provider) -> Option<&str> {
        let configured =
            self.file.providers.get(&provider).and_then(|section| section.api_key_env.as_deref());
        configured.or(provider.key_variable())
    }

    /// The headers under a provider's section. No error quotes a value, in case it is the secret itself.
    pub(crate) fn headers(&self, provider: Provider) -> Result<Secret, String> {
        let mut named =
            self.file.providers.get(&provider).into_iter().flat_map(|section| &section.headers);
        named.try_fold(Secret::default(), |headers, (name, variable)| {
            let value = self.variable(variable.trim_matches(['$', '{', '}']));
            let value =
                value.ok_or("give the name of a variable that is set, and put the value there");
            let added = value.and_then(|value| headers.with_header(name, &value));
            added.map_err(|fix| format!("the header {name} under [providers.{provider}]: {fix}"))
        })
    }

    /// The folder for what can be fetched or made again.
    pub(crate) fn cache(&self) -> Option<PathBuf> {
        let at_home = || self.variable("HOME").map(|home| Path::new(&home).join(".cache"));
        Some(self.variable("XDG_CACHE_HOME").map(PathBuf::from).or_else(at_home)?.join("plyground"))
    }

    pub(crate) fn backup(&self) -> &BackupSection {
        &self.file.backup
    }

    pub(crate) fn caps(&self) -> Caps {
        self.file.budgets
    }

    pub(crate) fn stockfish(&self, named: Option<PathBuf>) -> Option<PathBuf> {
        named.or_else(|| self.variable("STOCKFISH_PATH").map(PathBuf::from))
    }

    pub(crate) fn sandbox(&self, stockfish: Option<PathBuf>) -> Sandbox {
        let hidden =
            [self.stockfish(stockfish), None].map(|named| find_stockfish(named.as_deref()));
        Sandbox::On { hidden: hidden.into_iter().flatten().collect() }
    }

    pub(crate) fn resolver(
        &self,
        defaults: ModelDefaults,
        stockfish: Option<PathBuf>,
    ) -> Result<Resolver> {
        let moved = self
            .file
            .providers
            .iter()
            .filter_map(|(provider, section)| Some((*provider, section.base_url.clone()?.0)));
        Ok(Resolver {
            defaults,
            fallback_base_url: self.url("LLM_BASE_URL")?,
            provider_base_urls: moved.collect(),
            sandbox: self.sandbox(stockfish.clone()),
            stockfish: self.stockfish(stockfish),
            generations_root: None,
            has_time_control: false,
            read_text,
        })
    }

    pub(crate) fn catalogue_sources(&self) -> Result<Sources> {
        let openrouter =
            self.resolver(ModelDefaults::default(), None)?.base_url_of(Provider::OpenRouter);
        let key = self
            .key_variable(Provider::OpenRouter)
            .map_or(Ok(None), |variable| self.secret(variable));
        let prices = &self.file.prices;
        Ok(Sources {
            openrouter: openrouter.expect("OpenRouter has a default URL"),
            openrouter_key: key.map_err(Error::refused)?,
            price_table: self.url("PLYGROUND_PRICE_TABLE_URL")?.or(prices.table_url.clone()),
            prices: prices.models.clone(),
        })
    }

    fn url(&self, variable: &str) -> Result<Option<Url>> {
        let parse = |text: String| {
            parse_base_url(&text).map_err(|fix| Error::refused(format!("{variable}: {fix}")))
        };
        self.variable(variable).map(parse).transpose()
    }
}

/// Reads `90s`, `10m`, `1h30m`, or a bare number of seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    match seconds.or_else(|| humantime::parse_duration(text).ok()) {
        Some(time) if time <= LONGEST_DURATION => Ok(time),
        Some(_) => Err("give a duration of at most a year".to_owned()),
        None => Err("give a duration, like 30s, 10m or 2h".to_owned()),
    }
}
