//! Which key and headers go to which server.

use std::collections::HashSet;

use plyground_arena::{
    problem::{Problem, setting},
    words,
};
use plyground_llm::{Provider, Secret};
use plyground_players::{ModelConfig, PlayerConfig};

use crate::{Error, Result, settings::Settings};

pub(crate) const GENERIC_VARIABLE: &str = "LLM_API_KEY";

/// Secrets that are given to one call, and never stored.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Credentials {
    pub api_key: Option<String>,
    /// The variable that holds the key.
    pub api_key_env: Option<String>,
    /// Each as `NAME: VALUE`.
    pub headers: Vec<String>,
}

/// Finds each model's key, among the credentials and the settings.
pub(crate) struct Keys<'a> {
    settings: &'a Settings,
    given: Option<Secret>,
    given_is_for_all: bool,
    headers: Secret,
}

impl<'a> Keys<'a> {
    /// The keys of one run. Refuses credentials that would hand one provider's secret to another.
    pub(crate) fn new<'p>(
        settings: &'a Settings,
        credentials: &Credentials,
        players: impl IntoIterator<Item = &'p PlayerConfig>,
    ) -> Result<Keys<'a>> {
        let models = players.into_iter().filter_map(PlayerConfig::as_model);
        let models: Vec<_> = models.filter(|config| is_served(config)).collect();
        let servers: HashSet<_> =
            models.iter().map(|config| config.model.base_url.origin()).collect();
        let has_a_key = credentials.api_key.is_some() || credentials.api_key_env.is_some();
        if has_a_key && servers.len() > 1 && models.iter().any(|config| needs_key(config)) {
            return Err(Error::bad_input(
                words![
                    setting("api-key"),
                    " and ",
                    setting("api-key-env"),
                    " would send one key to several providers"
                ],
                "set each provider's own variable, or add api_key_env=NAME to each player",
            ));
        }
        if !credentials.headers.is_empty() && servers.len() > 1 {
            return Err(Error::bad_input(
                words![setting("header"), " would send one secret to several servers"],
                "put it under [providers.NAME] in plyground.toml",
            ));
        }
        let add = |headers: Secret, line: &String| {
            let (name, value) = line.split_once(':').ok_or("write it as 'NAME: VALUE'")?;
            headers.with_header(name, value)
        };
        let headers = credentials.headers.iter().try_fold(Secret::default(), add);
        let given = credentials.api_key.as_deref().filter(|key| !key.trim().is_empty());
        Ok(Keys {
            settings,
            given: given.map(parse_key).transpose()?,
            given_is_for_all: true,
            headers: headers.map_err(|fix| Error::in_setting("header", fix))?,
        })
    }

    /// The keys of a worker, which cannot know whose games will come. So the key that it is given is
    /// never sent to a hosted provider, whose key has a variable of its own.
    pub(crate) fn for_the_queue(
        settings: &'a Settings,
        credentials: &Credentials,
    ) -> Result<Keys<'a>> {
        let unset = || {
            Error::BadInput(Problem::new(words![
                setting("api-key-env"),
                " names a variable that is not set"
            ]))
        };
        let given = match (&credentials.api_key, &credentials.api_key_env) {
            (Some(key), _) => Some(parse_key(key)?),
            (None, Some(variable)) => {
                Some(settings.secret(variable).map_err(Error::refused)?.ok_or_else(unset)?)
            }
            (None, None) => None,
        };
        Ok(Keys { settings, given, given_is_for_all: false, headers: Secret::default() })
    }

    /// Refuses players of which one has no key.
    pub(crate) fn check<'p>(&self, players: impl IntoIterator<Item = &'p PlayerConfig>) -> Result {
        let mut models = players.into_iter().filter_map(PlayerConfig::as_model);
        models.try_for_each(|config| self.find(config).map(drop))
    }

    /// [`Keys::find`], as a cast asks for it.
    pub(crate) fn lookup(&self) -> impl Fn(&ModelConfig) -> Result<Option<Secret>, String> {
        |config| self.find(config).map_err(|error| error.to_string())
    }

    /// A model's key, with the headers that go with it.
    fn find(&self, config: &ModelConfig) -> Result<Option<Secret>> {
        if !is_served(config) {
            return Ok(None);
        }
        let headers = self.settings.headers(config.model.provider).map_err(Error::refused)?;
        Ok(Some(self.key(config)?.unwrap_or_default().and(&headers.and(&self.headers))))
    }

    fn key(&self, config: &ModelConfig) -> Result<Option<Secret>> {
        let name = &config.name;
        let secret = |variable| self.settings.secret(variable).map_err(Error::refused);
        if let Some(variable) = &config.key_variable {
            // The variable is not quoted, in case the key itself was given by mistake.
            let unset = || {
                Error::bad_input(
                    format!("the variable named for the key of {name} is not set"),
                    words!["set it, or pass ", setting("api-key")],
                )
            };
            return secret(variable)?.ok_or_else(unset).map(Some);
        }
        if self.given.is_some() && (self.given_is_for_all || !needs_key(config)) {
            return Ok(self.given.clone());
        }
        let own = self.settings.key_variable(config.model.provider);
        for variable in own.into_iter().chain([GENERIC_VARIABLE]) {
            if let Some(key) = secret(variable)? {
                return Ok(Some(key));
            }
        }
        let Some(variable) = own.filter(|_| needs_key(config)) else { return Ok(None) };
        let hint = match self.settings.misspelling_of(variable) {
            Some(typed) => format!(".env has {typed}: is it misspelt?"),
            None => "the model 'scripted' needs none".to_owned(),
        };
        Err(Error::bad_input(
            format!("{name} needs an API key"),
            words!["set {variable} or pass ", setting("api-key"), " ({hint})"],
        ))
    }
}

/// Whether its calls go to a server.
pub(crate) fn is_served(config: &ModelConfig) -> bool {
    config.model.provider != Provider::Scripted && !config.is_a_program()
}

fn parse_key(key: &str) -> Result<Secret> {
    key.parse().map_err(|fix| Error::in_setting("api-key", fix))
}

/// Whether it is a hosted provider at its own address. A server that the user named may want no key.
pub(crate) fn needs_key(config: &ModelConfig) -> bool {
    let provider = config.model.provider;
    provider.key_variable().is_some()
        && provider.default_base_url().as_ref() == Some(&config.model.base_url)
}
