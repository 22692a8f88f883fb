//! Sending a request and reading its response, within the limits on silence, time and size.

use std::{borrow::Cow, time::Duration};

use bytes::Bytes;
use tokio::time::{Instant, timeout};

use super::Client;
use crate::{
    Failure, FailureKind, Glimpse, Model, Secret,
    network::{RESPONSE_MAX_BYTES, RESPONSE_MAX_MIB, transport_failure},
    wire::{Reading, Request, ResponseReader},
};

/// How long a finished stream gets to close, so that its connection can be used again.
const CLOSING_GRACE: Duration = Duration::from_millis(250);

/// What has come back so far. Kept outside the transfer so that an interrupted call is recorded.
#[derive(Default)]
pub(super) struct Received {
    pub(super) status: Option<u16>,
    pub(super) headers: http::HeaderMap,
    pub(super) body: Vec<u8>,
    pub(super) never_connected: bool,
    /// The model has written something.
    pub(super) has_words: bool,
    /// Why the transfer stopped before the response's end.
    pub(super) broken: Option<Failure>,
}

/// The two clocks of a call: since it was sent, and since the server last had news.
struct Watch {
    whole: Duration,
    silence: Duration,
    started: Instant,
    last_news: Instant,
}

impl Client {
    /// Records the bytes before they are parsed.
    pub(super) async fn transfer(
        &self,
        request: &Request<'_>,
        body: Bytes,
        received: &mut Received,
        mut overhear: impl FnMut(Glimpse),
    ) -> Reading {
        let mut reader = ResponseReader::new(self.model.wire, request.conversation);
        let secret = self.secret.as_ref();
        let receive = async {
            let mut watch = Watch::start(request.model);
            let url = request.url();
            let sent =
                watch.wait_for(self.server.post(&url, request.headers(secret), secret, body));
            let mut response = sent.await?.inspect_err(|failure| {
                received.never_connected = failure.kind != FailureKind::Transient;
            })?;
            received.status = Some(response.status().as_u16());
            received.headers = std::mem::take(response.headers_mut());
            loop {
                let chunk = match reader.is_done() {
                    true => timeout(CLOSING_GRACE, response.chunk()).await.unwrap_or(Ok(None)),
                    false => watch.wait_for(response.chunk()).await?,
                };
                let Some(chunk) = chunk.map_err(transport_failure)? else { return Ok(()) };
                received.body.extend_from_slice(&chunk);
                if reader.push(&chunk) {
                    watch.last_news = Instant::now();
                }
                // A server may echo the key, which is taken out only of the whole response.
                let shows = |secret: &Secret| matches!(secret.redact(&chunk), Cow::Owned(_));
                let glimpse = std::mem::take(&mut reader.glimpse);
                received.has_words |= !glimpse.is_empty();
                if !glimpse.is_empty() && !secret.is_some_and(shows) {
                    overhear(glimpse);
                }
                if received.body.len() > RESPONSE_MAX_BYTES {
                    return Err(too_long(request.model));
                }
            }
        };
        let broken: Option<Failure> = receive.await.err();
        received.broken = broken.clone();
        reader.finish(broken)
    }
}

impl Watch {
    fn start(model: &Model) -> Watch {
        let now = Instant::now();
        Watch {
            whole: Duration::from_secs(model.timeout_seconds),
            silence: model.longest_silence(),
            started: now,
            last_news: now,
        }
    }

    async fn wait_for<T>(&self, work: impl Future<Output = T>) -> Result<T, Failure> {
        let time_left = self.whole.saturating_sub(self.started.elapsed());
        let silence_left = self.silence.saturating_sub(self.last_news.elapsed());
        let wait = time_left.min(silence_left);
        // A server that never pauses would always be ready before the timer.
        let done = if wait.is_zero() { None } else { timeout(wait, work).await.ok() };
        done.ok_or_else(
            || if silence_left < time_left { self.too_quiet() } else { self.too_slow() },
        )
    }

    fn too_quiet(&self) -> Failure {
        let seconds = self.silence.as_secs();
        Failure::transient(format!(
            "the server was silent for {seconds} s (--idle-timeout-seconds)"
        ))
    }

    /// A model that was still writing would need as long again, so it is not asked again.
    fn too_slow(&self) -> Failure {
        let seconds = self.whole.as_secs();
        match self.last_news.elapsed() < self.whole / 2 {
            true => Failure::new(
                FailureKind::Misconfigured,
                format!(
                    "it was still writing when its call was cut at {seconds} s; raise --timeout-seconds"
                ),
            ),
            false => {
                Failure::transient(format!("no whole reply in {seconds} s (--timeout-seconds)"))
            }
        }
    }
}

fn too_long(model: &Model) -> Failure {
    let fix = match model.stream {
        true => {
            "pass --no-stream, which takes far fewer bytes, or start again with a lower --max-tokens"
        }
        false => "start again with a lower --max-tokens",
    };
    let cause = format!("it was still writing when its reply passed {RESPONSE_MAX_MIB} MiB");
    Failure::new(FailureKind::Misconfigured, format!("{cause}; {fix}"))
}
