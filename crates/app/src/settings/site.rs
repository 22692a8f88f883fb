//! The settings of the site, its accounts and moderation.

use std::{net::IpAddr, time::Duration};

use plyground_llm::ModerationEndpoint;
use plyground_players::{Moderator, Spec};
use plyground_store::Quota;
use serde::{Deserialize, Deserializer, de::Error as _};
use url::Url;

use super::{Settings, duration, file::BaseUrl};
use crate::{Error, Result};

const OWNER_TOKEN: &str = "PLYGROUND_OWNER_TOKEN";

/// What a server needs to know.
#[non_exhaustive]
pub struct SiteSettings {
    pub public_url: Option<Url>,
    pub trusted_proxies: Vec<IpAddr>,
    /// `None` for a new one at each start.
    pub owner_token: Option<String>,
    pub sign_in: Option<SignIn>,
    pub admins: Vec<String>,
    pub quota: Quota,
    /// Screens users' names.
    pub name_moderator: Moderator,
}

/// The OpenID provider at which visitors sign in.
#[non_exhaustive]
pub struct SignIn {
    pub issuer: Url,
    pub client_id: String,
    pub client_secret: Option<String>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SiteSection {
    #[serde(deserialize_with = "specs")]
    models: Vec<Spec>,
    public_url: Option<BaseUrl>,
    trusted_proxies: Vec<IpAddr>,
    admins: Vec<String>,
    #[serde(deserialize_with = "time")]
    idle_after: Duration,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AuthSection {
    issuer: BaseUrl,
    client_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ModerationSection {
    blocked_words: Vec<String>,
    base_url: Option<BaseUrl>,
    model: Option<String>,
    api_key_env: Option<String>,
}

impl Default for SiteSection {
    fn default() -> SiteSection {
        SiteSection {
            models: "scripted,pace=30".parse().into_iter().collect(),
            idle_after: Duration::from_secs(3_600),
            public_url: Default::default(),
            trusted_proxies: Default::default(),
            admins: Default::default(),
        }
    }
}

impl Settings {
    pub fn site(&self) -> Result<SiteSettings> {
        let SiteSection { public_url, trusted_proxies, admins, .. } = &self.file.site;
        let public_url = public_url.clone().map(|url| url.0);
        if let Some(url) = public_url.as_ref().filter(|url| url.path() != "/") {
            let cause = format!("public_url is {url}, but the site must be at the root of a host");
            return Err(Error::bad_input(cause, "drop the path"));
        }
        let owner_token = self.variable(OWNER_TOKEN);
        if owner_token.as_ref().is_some_and(|token| token.len() < 16) {
            tracing::warn!("{OWNER_TOKEN} could be guessed; give it at least 16 random characters");
        }
        let sign_in = |AuthSection { issuer, client_id }: &_| SignIn {
            issuer: issuer.0.clone(),
            client_id: client_id.clone(),
            client_secret: self.variable("PLYGROUND_OIDC_SECRET"),
        };
        Ok(SiteSettings {
            public_url,
            trusted_proxies: trusted_proxies.clone(),
            owner_token,
            sign_in: self.file.auth.as_ref().map(sign_in),
            admins: admins.clone(),
            quota: self.file.quotas,
            name_moderator: Moderator::new(&self.file.moderation.blocked_words, None),
        })
    }

    /// The models that a guest may play.
    pub(crate) fn offered_models(&self) -> &[Spec] {
        &self.file.site.models
    }

    /// How long a guest may take over a move.
    pub(crate) fn idle_after(&self) -> Duration {
        self.file.site.idle_after
    }

    pub(crate) fn moderator(&self) -> Result<Moderator> {
        let ModerationSection { blocked_words, base_url, model, api_key_env } =
            &self.file.moderation;
        let key = api_key_env
            .as_ref()
            .map_or(Ok(None), |variable| self.secret(variable))
            .map_err(Error::refused)?;
        let endpoint = base_url.clone().map(|url| ModerationEndpoint {
            base_url: url.0,
            model: model.clone(),
            key,
        });
        Ok(Moderator::new(blocked_words, endpoint))
    }
}

fn specs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Spec>, D::Error> {
    Vec::<String>::deserialize(deserializer)?
        .iter()
        .map(|spec| spec.parse().map_err(D::Error::custom))
        .collect()
}

fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    duration(&String::deserialize(deserializer)?).map_err(D::Error::custom)
}
