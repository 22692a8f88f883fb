//! Which key and headers go to which server.

use std::collections::HashSet;

use plyground_llm::{Provider, Secret};
use plyground_players::{ModelConfig, PlayerConfig};

use crate::{
    error::{Error, Result},
    flags::ModelFlags,
    settings::Settings,
};

const GENERIC_VARIABLE: &str = "LLM_API_KEY";

pub(crate) struct Keys<'a> {
    settings: &'a Settings,
    flag: Option<Secret>,
    flag_is_for_all: bool,
    /// Of `--header`.
    headers: Secret,
}

impl<'a> Keys<'a> {
    /// Refuses a key flag that would hand one provider's key to another.
    pub(crate) fn new<'p>(
        settings: &'a Settings,
        flags: &ModelFlags,
        players: impl IntoIterator<Item = &'p PlayerConfig>,
    ) -> Result<Keys<'a>> {
        let models = players.into_iter().filter_map(PlayerConfig::as_model);
        let models: Vec<_> =
            models.filter(|config| config.model.provider != Provider::Scripted).collect();
        let servers: HashSet<_> =
            models.iter().map(|config| config.model.base_url.origin()).collect();
        let has_flag = flags.api_key.is_some() || flags.api_key_env.is_some();
        if has_flag && servers.len() > 1 && models.iter().any(|config| needs_key(config)) {
            return Err(Error::BadInput(
                "--api-key and --api-key-env would send one key to several providers; set each \
                 provider's own variable, or add api_key_env=NAME to each player"
                    .to_owned(),
            ));
        }
        if !flags.header.is_empty() && servers.len() > 1 {
            return Err(Error::BadInput(
                "--header would send one secret to several servers; put it under \
                 [providers.NAME] in plyground.toml"
                    .to_owned(),
            ));
        }
        let add = |headers: Secret, line: &String| {
            let (name, value) = line.split_once(':').ok_or("write it as 'NAME: VALUE'")?;
            headers.with_header(name, value)
        };
        let headers = flags.header.iter().try_fold(Secret::default(), add);
        let flag = flags
            .api_key
            .as_deref()
            .filter(|key| !key.trim().is_empty())
            .map(str::parse)
            .transpose();
        Ok(Keys {
            settings,
            flag: flag.map_err(|fix| Error::BadInput(format!("--api-key: {fix}")))?,
            flag_is_for_all: true,
            headers: headers.map_err(|fix| Error::BadInput(format!("--header: {fix}")))?,
        })
    }

    /// For a worker, which cannot know whose games will come. So its key flag is never sent to a
    /// hosted provider, whose key has a variable of its own.
    pub(crate) fn for_the_queue(
        settings: &'a Settings,
        key: Option<&str>,
        variable: Option<&str>,
    ) -> Result<Keys<'a>> {
        let unset = || "--api-key-env names a variable that is not set".to_owned();
        let flag = match (key, variable) {
            (Some(key), _) => key.parse().map(Some).map_err(|fix| format!("--api-key: {fix}")),
            (None, Some(variable)) => {
                settings.secret(variable).and_then(|key| key.ok_or_else(unset)).map(Some)
            }
            (None, None) => Ok(None),
        };
        let flag = flag.map_err(Error::BadInput)?;
        Ok(Keys { settings, flag, flag_is_for_all: false, headers: Secret::default() })
    }

    /// A model's key, with the headers that go with it.
    pub(crate) fn find(&self, config: &ModelConfig) -> std::result::Result<Option<Secret>, String> {
        if config.model.provider == Provider::Scripted {
            return Ok(None);
        }
        let headers = self.settings.headers(config.model.provider)?.and(&self.headers);
        Ok(Some(self.key(config)?.unwrap_or_default().and(&headers)))
    }

    fn key(&self, config: &ModelConfig) -> std::result::Result<Option<Secret>, String> {
        if let Some(named) = &config.key_variable {
            // Not quoted, in case the key itself was given by mistake.
            let unset = || {
                format!(
                    "the variable named for the key of {} is not set; set it, or pass --api-key",
                    config.name
                )
            };
            return self.settings.secret(named)?.ok_or_else(unset).map(Some);
        }
        if self.flag.is_some() && (self.flag_is_for_all || !needs_key(config)) {
            return Ok(self.flag.clone());
        }
        let own = self.settings.key_variable(config.model.provider);
        for variable in own.into_iter().chain([GENERIC_VARIABLE]) {
            if let Some(key) = self.settings.secret(variable)? {
                return Ok(Some(key));
            }
        }
        match own.filter(|_| needs_key(config)) {
            Some(variable) => {
                let hint = match self.settings.misspelling_of(variable) {
                    Some(typed) => format!(".env has {typed}: is it misspelt?"),
                    None => "the model 'scripted' needs none".to_owned(),
                };
                let name = &config.name;
                Err(format!("{name} needs an API key; set {variable} or pass --api-key ({hint})"))
            }
            None => Ok(None),
        }
    }
}

/// A hosted provider at its own address. A server that the user named may want no key.
pub(crate) fn needs_key(config: &ModelConfig) -> bool {
    let provider = config.model.provider;
    provider.key_variable().is_some()
        && provider.default_base_url().as_ref() == Some(&config.model.base_url)
}
