//! The settings of the site, its accounts and moderation.

use std::{net::IpAddr, time::Duration};

use plyground_llm::ModerationEndpoint;
use plyground_players::{Moderator, Spec};
use plyground_server::{Accounts, OpenIdProvider, new_token};
use serde::{Deserialize, Deserializer, de::Error as _};

use super::{Settings, file::BaseUrl};
use crate::{
    error::{Error, Result},
    flags::duration,
};

const OWNER_TOKEN: &str = "PLYGROUND_OWNER_TOKEN";

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SiteSection {
    #[serde(deserialize_with = "specs")]
    pub(crate) models: Vec<Spec>,
    public_url: Option<BaseUrl>,
    pub(crate) trusted_proxies: Vec<IpAddr>,
    admins: Vec<String>,
    #[serde(deserialize_with = "time")]
    pub(crate) idle_after: Duration,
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
        let (public_url, trusted_proxies, admins) = Default::default();
        SiteSection {
            models: "scripted,pace=30".parse().into_iter().collect(),
            idle_after: Duration::from_secs(3_600),
            public_url,
            trusted_proxies,
            admins,
        }
    }
}

impl Settings {
    pub(crate) fn site(&self) -> &SiteSection {
        &self.file.site
    }

    pub(crate) fn public_url(&self) -> Result<Option<url::Url>> {
        match self.file.site.public_url.clone() {
            Some(BaseUrl(url)) if url.path() != "/" => Err(Error::BadInput(format!(
                "public_url is {url}, but the site must be at the root of a host; drop the path"
            ))),
            url => Ok(url.map(|url| url.0)),
        }
    }

    pub(crate) fn has_owner_token(&self) -> bool {
        self.variable(OWNER_TOKEN).is_some()
    }

    pub(crate) fn accounts(&self) -> Result<Accounts> {
        let provider = |AuthSection { issuer, client_id }: &_| {
            OpenIdProvider::new(
                issuer.0.as_str(),
                client_id.clone(),
                self.variable("PLYGROUND_OIDC_SECRET"),
            )
        };
        let owner_token = self.variable(OWNER_TOKEN).unwrap_or_else(new_token);
        if owner_token.len() < 16 {
            tracing::warn!("{OWNER_TOKEN} could be guessed; give it at least 16 random characters");
        }
        Ok(Accounts {
            owner_token,
            provider: self.file.auth.as_ref().map(provider).transpose().map_err(Error::Failed)?,
            admins: self.file.site.admins.clone(),
            quota: self.file.quotas,
            moderator: Moderator::new(&self.file.moderation.blocked_words, None),
        })
    }

    pub(crate) fn moderator(&self) -> Result<Moderator> {
        let ModerationSection { blocked_words, base_url, model, api_key_env } =
            &self.file.moderation;
        let key = api_key_env
            .as_ref()
            .map_or(Ok(None), |variable| self.secret(variable))
            .map_err(Error::BadInput)?;
        let endpoint = base_url.clone().map(|url| ModerationEndpoint {
            base_url: url.0,
            model: model.clone(),
            key,
        });
        Ok(Moderator::new(blocked_words, endpoint))
    }
}

fn specs<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Vec<Spec>, D::Error> {
    Vec::<String>::deserialize(deserializer)?
        .iter()
        .map(|spec| spec.parse().map_err(D::Error::custom))
        .collect()
}

fn time<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Duration, D::Error> {
    duration(&String::deserialize(deserializer)?).map_err(D::Error::custom)
}
