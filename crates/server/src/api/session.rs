//! Signing in and out.

use std::time::Duration;

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{AppendHeaders, IntoResponse, Redirect, Response},
};
use plyground_store::{Quota, User};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_security::skeleton;

use super::Done;
use crate::{
    Site,
    auth::{Attempt, Caller, OpenIdProvider, SESSION_COOKIE, SignedIn, cookie, hash, new_token},
    error::{ApiError, Query, Result},
    limits::Sender,
};

const ATTEMPT_COOKIE: &str = "plyground_sign_in";
const ATTEMPT_LASTS: Duration = Duration::from_secs(600);
const SESSION_LASTS: Duration = Duration::from_secs(30 * 86_400);
const LONGEST_NAME: usize = 40;
const RESERVED_NAMES: [&str; 6] =
    ["owner", "admin", "administrator", "anonymous", "mcpagent", "plyground"];

#[derive(Serialize, JsonSchema)]
pub(super) struct Session {
    user: Option<Account>,
    /// Visitors can sign in at /auth/login. Otherwise only the owner can, by a link.
    has_sign_in: bool,
    read_only: bool,
    demo: bool,
}

#[derive(Serialize, JsonSchema)]
struct Account {
    name: String,
    is_admin: bool,
    is_banned: bool,
    /// An admin has none.
    quota: Option<Quota>,
    used_today: Quota,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Link {
    token: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Callback {
    code: Option<String>,
    state: Option<String>,
    error: Option<String>,
    error_description: Option<String>,
}

pub(super) async fn session(
    State(site): super::State,
    Caller(member): Caller,
) -> Result<Json<Session>> {
    let accounts = &site.config.accounts;
    let user = match member {
        Some(SignedIn { user, is_admin }) => Some(Account {
            used_today: site.store.quota_used(user.id).await?,
            quota: (!is_admin).then_some(accounts.quota),
            name: user.name.unwrap_or_default(),
            is_banned: user.is_banned,
            is_admin,
        }),
        None => None,
    };
    Ok(Json(Session {
        user,
        has_sign_in: accounts.provider.is_some(),
        read_only: site.config.is_read_only,
        demo: site.config.is_demo,
    }))
}

pub(super) async fn link(
    State(site): super::State,
    Sender(sender): Sender,
    Query(Link { token }): Query<Link>,
) -> Result<Response> {
    site.limits.sign_ins.count(sender)?;
    site.welcome(site.owner(&token).await?).await
}

pub(super) async fn login(
    State(site): super::State,
    Sender(sender): Sender,
    headers: HeaderMap,
) -> Result<Response> {
    site.limits.sign_ins.count(sender)?;
    let secret = new_token();
    let (provider, attempt) = site.attempt(&secret, &headers)?;
    let url = provider.sign_in_url(&attempt).await.map_err(failed)?;
    Ok((site.set_cookie(ATTEMPT_COOKIE, &secret, ATTEMPT_LASTS), Redirect::to(url.as_str()))
        .into_response())
}

pub(super) async fn callback(
    State(site): super::State,
    Sender(sender): Sender,
    headers: HeaderMap,
    Query(answer): Query<Callback>,
) -> Result<Response> {
    site.limits.sign_ins.count(sender)?;
    let not_ours = || {
        ApiError::bad_request(
            "this sign-in did not begin in this browser, or took too long; try again",
        )
    };
    let (provider, attempt) =
        site.attempt(cookie(&headers, ATTEMPT_COOKIE).ok_or_else(not_ours)?, &headers)?;
    if answer.state != Some(attempt.state()) {
        return Err(not_ours());
    }
    let code = answer.code.ok_or_else(|| {
        if let Some(reason) = answer.error_description {
            tracing::warn!("the provider refused a sign-in: {reason:.300}");
        }
        failed(format!("the provider says {:.100}", answer.error.unwrap_or_default()))
    })?;
    let claims = provider.redeem(&attempt, &code).await.map_err(failed)?;

    // It is shown beside each game, so it must be civil, and no address.
    let as_shown = |name: String| {
        let letters = name.trim().chars().filter(|c| !c.is_control());
        letters.take(LONGEST_NAME).collect::<String>().trim().to_owned()
    };
    let is_fit = |name: &String| {
        !name.is_empty()
            && !is_reserved(name)
            && site.config.accounts.moderator.objection_to(name).is_none()
    };
    let name = [claims.name, claims.preferred_username]
        .into_iter()
        .flatten()
        .filter(|name| !name.contains('@'))
        .map(as_shown)
        .find(is_fit)
        .unwrap_or("Player".to_owned());
    let email =
        claims.email.filter(|_| claims.email_verified == true || claims.email_verified == "true");
    let user =
        site.store.sign_up(&provider.identity_of(&claims.sub), &name, email.as_deref()).await?;
    Ok((site.set_cookie(ATTEMPT_COOKIE, "", Duration::ZERO), site.welcome(user).await?)
        .into_response())
}

pub(super) async fn sign_out(
    State(site): super::State,
    _: SignedIn,
    headers: HeaderMap,
) -> Result<Response> {
    site.store.close_session(hash(cookie(&headers, SESSION_COOKIE).unwrap_or_default())).await?;
    Ok(site.farewell())
}

pub(super) async fn delete_account(
    State(site): super::State,
    member: SignedIn,
) -> Result<Response> {
    site.store.forget_user(member.user.id).await?;
    Ok(site.farewell())
}

impl Site {
    fn attempt<'a>(
        &self,
        secret: &'a str,
        headers: &HeaderMap,
    ) -> Result<(&OpenIdProvider, Attempt<'a>)> {
        let provider = self.config.accounts.provider.as_ref();
        let provider = provider.ok_or_else(|| {
            ApiError::not_found("only the owner signs in here, by the link that `serve` prints")
        })?;
        let callback =
            self.address(headers).and_then(|address| address.join("/auth/callback").ok());
        Ok((
            provider,
            Attempt {
                secret,
                callback: callback
                    .ok_or_else(|| ApiError::bad_request("the request names no Host"))?,
            },
        ))
    }

    async fn welcome(&self, user: User) -> Result<Response> {
        let token = new_token();
        self.store.open_session(user.id, hash(&token), SESSION_LASTS).await?;
        Ok((self.set_cookie(SESSION_COOKIE, &token, SESSION_LASTS), Redirect::to("/play"))
            .into_response())
    }

    fn farewell(&self) -> Response {
        (self.set_cookie(SESSION_COOKIE, "", Duration::ZERO), Done::json()).into_response()
    }

    fn set_cookie(
        &self,
        name: &str,
        value: &str,
        lasts: Duration,
    ) -> AppendHeaders<[(header::HeaderName, String); 1]> {
        let is_https = self.config.public_url.as_ref().is_some_and(|url| url.scheme() == "https");
        let secure = if is_https { "; Secure" } else { "" };
        AppendHeaders([(
            header::SET_COOKIE,
            format!(
                "{name}={value}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{secure}",
                lasts.as_secs()
            ),
        )])
    }
}

/// Whether a name would pass for the site's own, however it is spaced, adorned or spelt with look-alikes.
fn is_reserved(name: &str) -> bool {
    let looks = |text: &str| -> String {
        let lower = skeleton(text).collect::<String>().to_lowercase();
        skeleton(&lower).filter(|c| c.is_alphabetic()).collect()
    };
    // A digit may adorn a name, or stand for a letter.
    [name.to_lowercase().replace(char::is_numeric, ""), name.to_owned()].iter().any(|name| {
        let name = looks(name);
        let name = name.trim_start_matches("the").trim_start_matches("site");
        RESERVED_NAMES.iter().any(|reserved| looks(reserved) == name)
    })
}

fn failed(problem: String) -> ApiError {
    tracing::warn!("a sign-in failed: {problem}");
    ApiError::new(StatusCode::UNAUTHORIZED, format!("signing in failed: {problem}"))
}

#[cfg(test)]
mod tests {
    use super::is_reserved;

    #[test]
    fn no_look_alike_passes_for_the_owner() {
        for name in ["The Owner!", "0wner", "\u{41e}wn\u{435}r", "Ówner", "ADMIN 1", "adrnin"] {
            assert!(is_reserved(name), "{name}");
        }
        assert!(!["Owen", "Downer", "Zoë"].into_iter().any(is_reserved));
    }
}
