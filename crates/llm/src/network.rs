//! HTTP, or a function that stands in for it.

use std::{
    collections::{BTreeMap, HashMap},
    convert::Infallible,
    error::Error,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use reqwest::RequestBuilder;
use serde_json::Value;
use url::{Origin, Url};

use crate::{Failure, FailureKind, Secret, classify, limiter::Limiter, model::is_loopback};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// The most that one response may hold. A streamed reply of 128,000 tokens takes about 40 MiB.
pub(crate) const RESPONSE_MAX_MIB: usize = 64;
pub(crate) const RESPONSE_MAX_BYTES: usize = RESPONSE_MAX_MIB << 20;

/// Failures to connect that are no fault of the server's, by their words, each with its fix.
const LOCAL_FAULTS: &[(&str, &str)] = &[
    ("too many open files", "raise this machine's limit with `ulimit -n`, or lower --concurrency"),
    (
        "unknownissuer",
        "no authority that this machine trusts signed the server's certificate; name that \
         authority's file in SSL_CERT_FILE",
    ),
    (
        "causedasendentity",
        "the server's certificate is self-signed as an authority; make it with \
         `-addext basicConstraints=CA:FALSE`, and name it in SSL_CERT_FILE",
    ),
    (
        "certificate",
        "the server's certificate is not valid for it; check --base-url and this machine's date",
    ),
    ("corrupt message", "the server does not speak TLS; try http:// in --base-url"),
];

/// Answers a request's body with a response's body, in this process.
pub type Responder = fn(&[u8]) -> Vec<u8>;

/// Answers a request's body with a response's body, by some other way than HTTP.
#[async_trait]
pub trait Backend: std::fmt::Debug + Send + Sync {
    /// It is dropped if the call is interrupted, or takes too long.
    async fn answer(&self, request: &[u8]) -> Result<Vec<u8>, Failure>;
}

/// The connections and rate limiters of a process, one of each for every server.
#[derive(Clone, Debug, Default)]
pub struct Network {
    servers: Arc<Mutex<HashMap<Origin, Arc<Server>>>>,
}

#[derive(Debug)]
pub(crate) struct Server {
    transport: Transport,
    pub(crate) limiter: Limiter,
}

#[derive(Debug)]
enum Transport {
    Http(reqwest::Client),
    /// With the time that each of its events takes.
    InProcess(Responder, Duration),
    Backend(Box<dyn Backend>),
}

impl Network {
    pub(crate) fn server(&self, url: &Url) -> Result<Arc<Server>, Failure> {
        let mut servers = self.servers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(server) = servers.get(&url.origin()) {
            return Ok(server.clone());
        }
        let server = Server::new(Transport::Http(http_client(url)?));
        servers.insert(url.origin(), server.clone());
        Ok(server)
    }
}

impl Server {
    fn new(transport: Transport) -> Arc<Server> {
        Arc::new(Server { transport, limiter: Limiter::new() })
    }

    pub(crate) fn in_process(responder: Responder, pace: Duration) -> Arc<Server> {
        Server::new(Transport::InProcess(responder, pace))
    }

    pub(crate) fn of_backend(backend: Box<dyn Backend>) -> Arc<Server> {
        Server::new(Transport::Backend(backend))
    }

    pub(crate) async fn post(
        &self,
        url: &Url,
        headers: Vec<(&'static str, String)>,
        secret: Option<&Secret>,
        body: Bytes,
    ) -> Result<reqwest::Response, Failure> {
        match &self.transport {
            Transport::InProcess(respond, pace) => {
                Ok(http::Response::new(paced(respond(&body), *pace)).into())
            }
            Transport::Backend(backend) => {
                Ok(http::Response::new(backend.answer(&body).await?).into())
            }
            Transport::Http(client) => {
                let json = ("content-type", "application/json".to_owned());
                let request =
                    with_headers(client.post(url.clone()), [vec![json], headers].concat(), secret);
                request.body(body).send().await.map_err(transport_failure)
            }
        }
    }

    /// Fetches a JSON document that costs nothing, such as a list of models.
    pub(crate) async fn get_json(
        &self,
        url: &Url,
        key: Option<&Secret>,
        timeout: Duration,
    ) -> Result<Value, Failure> {
        let Transport::Http(client) = &self.transport else {
            return Err(Failure::new(FailureKind::NotFound, "only a server lists anything"));
        };
        let request = with_headers(client.get(url.clone()).timeout(timeout), bearer(key), key);
        read_json(request.send().await.map_err(transport_failure)?, key).await
    }
}

/// The user's headers take the place of ours of the same names.
fn with_headers(
    request: RequestBuilder,
    ours: Vec<(&'static str, String)>,
    secret: Option<&Secret>,
) -> RequestBuilder {
    let mut headers: BTreeMap<&str, &str> =
        ours.iter().map(|(name, value)| (*name, value.as_str())).collect();
    headers.extend(secret.into_iter().flat_map(Secret::headers));
    headers.into_iter().fold(request, |request, (name, value)| request.header(name, value))
}

pub(crate) fn bearer(secret: Option<&Secret>) -> Vec<(&'static str, String)> {
    let key = secret.and_then(Secret::key);
    key.map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect()
}

pub(crate) async fn read_json(
    mut response: reqwest::Response,
    key: Option<&Secret>,
) -> Result<Value, Failure> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(transport_failure)? {
        body.extend_from_slice(chunk.as_ref());
        if body.len() > RESPONSE_MAX_BYTES {
            return Err(Failure::transient(format!("the reply passed {RESPONSE_MAX_MIB} MiB")));
        }
    }
    let body = key.map_or(body.as_slice().into(), |key| key.redact(&body));
    if !response.status().is_success() {
        return Err(classify::http_error(response.status().as_u16(), response.headers(), &body));
    }
    serde_json::from_slice(&body).map_err(|_| Failure::transient("the reply is not JSON"))
}

fn paced(events: Vec<u8>, pace: Duration) -> reqwest::Body {
    if pace.is_zero() {
        return events.into();
    }
    let events: Vec<_> =
        String::from_utf8_lossy(&events).split_inclusive("\n\n").map(str::to_owned).collect();
    reqwest::Body::wrap_stream(stream::iter(events).then(move |event| async move {
        tokio::time::sleep(pace).await;
        Ok::<_, Infallible>(event)
    }))
}

fn http_client(url: &Url) -> Result<reqwest::Client, Failure> {
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("plyground/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        // A redirect would carry the key to a host that the user never named.
        .redirect(reqwest::redirect::Policy::none());
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    if url.scheme() == "http" {
        // Loading the system's certificates would be most of our start-up time.
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(|error| {
        Failure::new(
            FailureKind::Misconfigured,
            format!("cannot set up HTTP: {}", root_cause(&error)),
        )
    })
}

pub(crate) fn transport_failure(error: reqwest::Error) -> Failure {
    let cause = root_cause(&error);
    match error.is_connect() {
        true => connect_failure(&cause),
        false => Failure::transient(format!("the connection failed: {cause}")),
    }
}

fn connect_failure(cause: &str) -> Failure {
    let words = cause.to_lowercase();
    match LOCAL_FAULTS.iter().find(|(sign, _)| words.contains(sign)) {
        Some((_, fix)) => {
            Failure::new(FailureKind::Misconfigured, format!("cannot connect ({cause}): {fix}"))
        }
        None => Failure::new(FailureKind::Unreachable, format!("cannot connect: {cause}")),
    }
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| (*error).source())
        .last()
        .unwrap_or(error)
        .to_string()
}

/// Checks a base URL that a user gave. It is stored with the run, so it may hold no secret.
pub fn parse_base_url(text: &str) -> Result<Url, String> {
    let mut url = Url::parse(text.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.has_host())
        .ok_or("the base URL must be an http or https address, like http://127.0.0.1:8080/v1")?;
    let is_secret = |name: &str| ["key", "token", "secret"].iter().any(|word| name.contains(word));
    let has_secret = url.query_pairs().any(|(name, _)| is_secret(&name.to_lowercase()));
    if has_secret || url.password().is_some() || !url.username().is_empty() {
        return Err("the base URL may hold no credentials; pass the key with --api-key-env".into());
    }
    let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
    url.set_path(&path);
    Ok(url)
}

/// `base` with `path` appended, keeping any query.
pub(crate) fn join(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/')));
    url
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_of_this_machine_is_not_blamed_on_the_server() {
        for (cause, kind, words) in [
            (
                "invalid peer certificate: UnknownIssuer",
                FailureKind::Misconfigured,
                "SSL_CERT_FILE",
            ),
            ("Too many open files (os error 24)", FailureKind::Misconfigured, "ulimit -n"),
            ("Connection refused (os error 111)", FailureKind::Unreachable, "refused"),
        ] {
            let failure = connect_failure(cause);
            assert!(failure.kind == kind && failure.message.contains(words), "{failure:?}");
        }
    }
}
