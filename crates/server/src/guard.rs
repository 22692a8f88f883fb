//! What every request must pass, and what every answer carries.

use std::{net::IpAddr, sync::Arc};

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};
use url::{Host, Url};

use crate::{
    Site,
    error::{ApiError, Result},
    limits::Sender,
};

/// Pages show what models wrote, so nothing inline may run.
pub(crate) const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    font-src 'self'; connect-src 'self'; base-uri 'self'; form-action 'self'";

pub(crate) async fn guard(
    State(site): State<Arc<Site>>,
    Sender(sender): Sender,
    request: Request,
    next: Next,
) -> Response {
    let counted = if sender.is_loopback() { Ok(()) } else { site.limits.requests.count(sender) };
    let is_a_visit =
        text(request.headers(), header::ACCEPT).is_some_and(|kinds| kinds.contains("text/html"));
    let step =
        request.uri().path().strip_prefix("/auth/").filter(|_| is_a_visit).map(str::to_owned);
    let mut response = match counted.and_then(|()| site.admit(&request)) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    if let Some(cause) = step.and_then(|step| why_signing_in_failed(&step, response.status())) {
        response = Redirect::to(&format!("/play?sign_in_failed={cause}")).into_response();
    }
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(CONTENT_POLICY));
    headers.insert(header::X_FRAME_OPTIONS, HeaderValue::from_static("DENY"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("private, no-cache"));
    response
}

/// A word for the page to explain. A browser gets that page, and a program the error as JSON.
fn why_signing_in_failed(step: &str, status: StatusCode) -> Option<&'static str> {
    Some(match status {
        StatusCode::TOO_MANY_REQUESTS => "too_often",
        StatusCode::NOT_FOUND => "owner_only",
        // The page would be refused as well.
        StatusCode::FORBIDDEN => return None,
        _ if !status.is_client_error() && !status.is_server_error() => return None,
        _ if step == "link" => "link",
        StatusCode::BAD_REQUEST => "expired",
        _ => "provider",
    })
}

pub(crate) fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

impl Site {
    /// Where this request's sender reaches us.
    pub(crate) fn address(&self, headers: &HeaderMap) -> Option<Url> {
        self.config.public_url.clone().or_else(|| host(headers))
    }

    fn admit(&self, request: &Request) -> Result<()> {
        let (headers, public) = (request.headers(), self.config.public_url.as_ref());
        // A hostile page can point a name of its own at 127.0.0.1, and would then be of our origin.
        let is_ours =
            |url: Url| is_local(&url) || public.is_some_and(|public| public.host() == url.host());
        if self.is_on_loopback && !host(headers).is_some_and(is_ours) {
            return Err(ApiError::forbidden(
                "this Host is not ours; behind a proxy, set public_url under [site]",
            ));
        }
        let is_from_here = |origin: Url| {
            let is_the_hosts = host(headers)
                .is_some_and(|host| (host.host(), host.port()) == (origin.host(), origin.port()));
            is_the_hosts || public.is_some_and(|public| public.origin() == origin.origin())
        };
        // A browser always names the origin of a change. A program with a token need not.
        let may_change = match text(headers, header::ORIGIN) {
            Some(origin) => origin.parse().is_ok_and(is_from_here),
            None => {
                !headers.contains_key(header::COOKIE) || headers.contains_key(header::AUTHORIZATION)
            }
        };
        match request.method().is_safe() || may_change {
            true => Ok(()),
            false => Err(ApiError::forbidden("a change must come from this site's own Origin")),
        }
    }
}

fn host(headers: &HeaderMap) -> Option<Url> {
    format!("http://{}", text(headers, header::HOST)?).parse().ok()
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => IpAddr::from(address).is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
