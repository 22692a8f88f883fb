//! OpenID Connect: the code flow, with PKCE.

use std::time::Duration;

use jsonwebtoken::{Algorithm, DecodingKey, Validation, jwk::Jwk};
use plyground_app::Result;
use reqwest::RequestBuilder;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use url::{Url, form_urlencoded::byte_serialize};

use super::hash;

const TIMEOUT: Duration = Duration::from_secs(10);

pub struct OpenIdProvider {
    issuer: String,
    client_id: String,
    client_secret: Option<String>,
    http: reqwest::Client,
}

/// It is fetched for each sign-in, like the keys, so that a rotation takes effect at once.
#[derive(Deserialize)]
struct Discovery {
    issuer: String,
    authorization_endpoint: Url,
    token_endpoint: Url,
    jwks_uri: Url,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub(crate) struct Claims {
    pub(crate) sub: String,
    pub(crate) name: Option<String>,
    pub(crate) preferred_username: Option<String>,
    pub(crate) email: Option<String>,
    #[serde(default)]
    pub(crate) email_verified: Value,
    nonce: Option<String>,
    azp: Option<String>,
}

/// One sign-in. Its secret stays in the browser's cookie, and all that is sent is derived from it.
pub(crate) struct Attempt<'a> {
    pub(crate) secret: &'a str,
    pub(crate) callback: Url,
}

impl Attempt<'_> {
    pub(crate) fn state(&self) -> String {
        hash(&format!("state {}", self.secret))
    }

    fn nonce(&self) -> String {
        hash(&format!("nonce {}", self.secret))
    }
}

impl OpenIdProvider {
    pub fn new(
        issuer: &str,
        client_id: String,
        client_secret: Option<String>,
    ) -> Result<OpenIdProvider, String> {
        let http = reqwest::Client::builder()
            .timeout(TIMEOUT)
            .redirect(reqwest::redirect::Policy::none())
            .build();
        let issuer = issuer.trim_end_matches('/').to_owned();
        Ok(OpenIdProvider {
            issuer,
            client_id,
            client_secret,
            http: http.map_err(|error| error.to_string())?,
        })
    }

    pub(crate) fn identity_of(&self, subject: &str) -> String {
        hash(&format!("{}\n{subject}", self.issuer))
    }

    pub(crate) async fn sign_in_url(&self, attempt: &Attempt<'_>) -> Result<Url, String> {
        let mut url = self.discover().await?.authorization_endpoint;
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("scope", "openid profile email"),
            ("client_id", &self.client_id),
            ("redirect_uri", attempt.callback.as_str()),
            ("state", &attempt.state()),
            ("nonce", &attempt.nonce()),
            ("code_challenge", &hash(attempt.secret)),
            ("code_challenge_method", "S256"),
        ]);
        Ok(url)
    }

    /// Trades a code for who signed in.
    pub(crate) async fn redeem(&self, attempt: &Attempt<'_>, code: &str) -> Result<Claims, String> {
        let discovery = self.discover().await?;
        let request = self.token_request(&discovery, attempt, code);
        let tokens: Value = fetch("the token", request).await?;
        let keys: Value = fetch("the keys", self.http.get(discovery.jwks_uri.clone())).await?;
        let token = tokens["id_token"].as_str().ok_or("the provider sent no ID token")?;
        let claims = self
            .verify(token, &keys, &discovery.issuer)
            .map_err(|problem| format!("the ID token is refused: {problem}"))?;
        let is_for_us = claims.nonce == Some(attempt.nonce())
            && claims.azp.as_ref().is_none_or(|party| *party == self.client_id);
        is_for_us.then_some(claims).ok_or_else(|| "the ID token is of another sign-in".to_owned())
    }

    /// We name ourselves in one way only, as RFC 6749 asks and Okta insists.
    fn token_request(
        &self,
        discovery: &Discovery,
        attempt: &Attempt<'_>,
        code: &str,
    ) -> RequestBuilder {
        let request = self.http.post(discovery.token_endpoint.clone());
        let mut form = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", attempt.callback.as_str()),
            ("code_verifier", attempt.secret),
        ];
        let methods =
            discovery.token_endpoint_auth_methods_supported.as_deref().unwrap_or_default();
        let takes = |wanted| methods.iter().any(|method| method == wanted);
        let takes_basic = takes("client_secret_basic") || !takes("client_secret_post");
        if let Some(secret) = self.client_secret.as_ref().filter(|_| takes_basic) {
            let encoded = |text: &str| byte_serialize(text.as_bytes()).collect::<String>();
            return request.basic_auth(encoded(&self.client_id), Some(encoded(secret))).form(&form);
        }
        form.push(("client_id", &self.client_id));
        form.extend(self.client_secret.as_deref().map(|secret| ("client_secret", secret)));
        request.form(&form)
    }

    fn verify(
        &self,
        token: &str,
        keys: &Value,
        issuer: &str,
    ) -> Result<Claims, Box<dyn std::error::Error>> {
        let header = jsonwebtoken::decode_header(token)?;
        if matches!(header.alg, Algorithm::HS256 | Algorithm::HS384 | Algorithm::HS512) {
            return Err("it is not signed with a public key".into());
        }
        let mut keys = keys["keys"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|key| Jwk::deserialize(key).ok());
        let key = keys
            .find(|key| header.kid.is_none() || key.common.key_id == header.kid)
            .ok_or("the provider has no such key")?;
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[issuer]);
        validation.set_audience(&[&self.client_id]);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        validation.validate_nbf = true;
        Ok(jsonwebtoken::decode(token, &DecodingKey::from_jwk(&key)?, &validation)?.claims)
    }

    async fn discover(&self) -> Result<Discovery, String> {
        let request = self.http.get(format!("{}/.well-known/openid-configuration", self.issuer));
        let discovery: Discovery = fetch("the provider's configuration", request).await?;
        match discovery.issuer.trim_end_matches('/') == self.issuer {
            true => Ok(discovery),
            false => Err(format!(
                "the provider calls itself {}; correct issuer under [auth]",
                discovery.issuer
            )),
        }
    }
}

/// The provider's own reason for a refusal goes into the log, and not to the visitor.
async fn fetch<T: DeserializeOwned>(what: &str, request: RequestBuilder) -> Result<T, String> {
    let fetched = async {
        let response = request.send().await?;
        let Err(refusal) = response.error_for_status_ref() else { return response.json().await };
        let reason = response.text().await.unwrap_or_default();
        tracing::warn!("the provider refused {what}: {:.300}", reason.trim());
        Err(refusal)
    };
    fetched
        .await
        .map_err(|error: reqwest::Error| format!("could not fetch {what}: {}", error.without_url()))
}
