//! Who is asking: nobody, a user with a session, or the owner with the token.

mod oidc;

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, StatusCode, header, request::Parts},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
pub(crate) use oidc::Attempt;
pub use oidc::OpenIdProvider;
use plyground_players::Moderator;
use plyground_store::{Quota, User};
use sha2::{Digest, Sha256};

use crate::{
    Site,
    error::{ApiError, Result},
    guard,
};

pub(crate) const SESSION_COOKIE: &str = "plyground_session";
/// The owner's identity. No hash is this short, so nobody else can have it.
const OWNER: &str = "owner";

pub struct Accounts {
    pub owner_token: String,
    pub provider: Option<OpenIdProvider>,
    /// Verified e-mail addresses, or the provider's subjects.
    pub admins: Vec<String>,
    pub quota: Quota,
    /// For users' names.
    pub moderator: Moderator,
}

/// Whoever is signed in, if anybody is.
pub(crate) struct Caller(pub(crate) Option<SignedIn>);

/// A user with a session, or the owner.
pub(crate) struct SignedIn {
    pub(crate) user: User,
    pub(crate) is_admin: bool,
}

/// A signed-in user who is not banned.
pub(crate) struct InGoodStanding(pub(crate) SignedIn);
pub(crate) struct Admin;

pub fn new_token() -> String {
    BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>())
}

pub(crate) fn hash(secret: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(secret))
}

pub(crate) fn cookie<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let pairs = headers
        .get_all(header::COOKIE)
        .iter()
        .filter_map(|line| line.to_str().ok())
        .flat_map(|line| line.split(';'));
    pairs
        .filter_map(|pair| pair.trim().split_once('='))
        .find(|pair| pair.0 == name)
        .map(|pair| pair.1)
}

impl Site {
    pub(crate) fn is_admin(&self, user: &User) -> bool {
        let Accounts { admins, provider, .. } = &self.config.accounts;
        let names_them = |admin: &String| {
            user.email.as_ref().is_some_and(|email| email.eq_ignore_ascii_case(admin))
                || provider
                    .as_ref()
                    .is_some_and(|provider| provider.identity_of(admin) == user.identity)
        };
        user.identity == OWNER || admins.iter().any(names_them)
    }

    pub(crate) async fn owner(&self, token: &str) -> Result<User> {
        // Comparing hashes gives no hint, by its time, of how much was right.
        if hash(token) != hash(&self.config.accounts.owner_token) {
            return Err(ApiError::new(
                StatusCode::UNAUTHORIZED,
                "that is not the owner's token; `serve` prints a link that signs you in",
            ));
        }
        Ok(self.store.sign_up(OWNER, "Owner", None).await?)
    }
}

impl FromRequestParts<Arc<Site>> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Caller> {
        let bearer = guard::text(&parts.headers, header::AUTHORIZATION)
            .and_then(|value| value.split_once(' '));
        let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let user = match (bearer, cookie(&parts.headers, SESSION_COOKIE)) {
            (Some((_, token)), _) => Some(site.owner(token.trim()).await?),
            (None, Some(session)) => site.store.user_of_session(hash(session)).await?,
            (None, None) => None,
        };
        Ok(Caller(user.map(|user| SignedIn { is_admin: site.is_admin(&user), user })))
    }
}

impl FromRequestParts<Arc<Site>> for SignedIn {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<SignedIn> {
        let Caller(member) = Caller::from_request_parts(parts, site).await?;
        member.ok_or_else(|| {
            ApiError::new(
                StatusCode::UNAUTHORIZED,
                "sign in first, or send the owner's bearer token",
            )
        })
    }
}

impl FromRequestParts<Arc<Site>> for InGoodStanding {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<InGoodStanding> {
        let member = Some(SignedIn::from_request_parts(parts, site).await?);
        let member = member.filter(|member| member.is_admin || !member.user.is_banned);
        member.map(InGoodStanding).ok_or_else(|| ApiError::forbidden("this account is banned"))
    }
}

impl FromRequestParts<Arc<Site>> for Admin {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Admin> {
        let is_admin = SignedIn::from_request_parts(parts, site).await?.is_admin;
        is_admin.then_some(Admin).ok_or_else(|| ApiError::forbidden("only an admin may do this"))
    }
}
