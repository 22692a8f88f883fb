use std::{
    borrow::Cow,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant, SystemTime},
};

use backon::{BackoffBuilder, ExponentialBuilder};
use bytes::Bytes;
use plyground_meter::Usd;
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

use crate::{
    Answer, Conversation, Crowding, Exchange, Failure, FailureKind, Gate, GateClosed, Glimpse,
    Model, Network, Responder, Secret, Verdict, catalogue, classify,
    network::{self, Server},
    quirks::Quirks,
    window,
    wire::{Reading, Request, ResponseReader},
};

/// Waits between the attempts of one call. After these the caller is told, and can pause visibly.
const BACKOFF: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_max_times(3);
/// A longer Retry-After is sat out by the caller.
const LONGEST_QUIET_WAIT: Duration = Duration::from_secs(15);
/// Once a model has failed for this long, a call is a single probe.
const OUTAGE_AFTER: Duration = Duration::from_secs(8);
/// How long a finished stream gets to close, so that its connection can be used again.
const CLOSING_GRACE: Duration = Duration::from_millis(250);
/// Each is billed, so a reply that needs more counts as cut off.
const MOST_CONTINUATIONS: u32 = 3;
/// A server is asked for its window only when a conversation might come near one.
const SMALLEST_WINDOW: u64 = 2_048;

/// Calls one model. Shared by all the games that the model plays.
#[derive(Debug)]
pub struct Client {
    model: Model,
    quirks: Quirks,
    key: Option<Secret>,
    server: Arc<Server>,
    patience: Duration,
    health: Mutex<Health>,
    window_probe: OnceCell<()>,
}

#[derive(Debug, Default)]
struct Health {
    /// Until the address has responded, failing to connect means a wrong URL, not an outage.
    has_responded: bool,
    /// Until the model has answered, a 404 means a wrong name, not an outage.
    has_answered: bool,
    failing_since: Option<Instant>,
    window: Option<u64>,
}

#[derive(Debug, thiserror::Error)]
pub enum AskError {
    /// `since` is when the model began to fail, in this conversation or any other.
    #[error("{failure}")]
    Failed { failure: Failure, since: Instant },
    #[error(transparent)]
    Closed(#[from] GateClosed),
    #[error("interrupted")]
    Interrupted,
}

/// What has come back so far. Kept outside the transfer so that an interrupted call is recorded.
#[derive(Default)]
struct Received {
    status: Option<u16>,
    headers: http::HeaderMap,
    body: Vec<u8>,
}

impl Client {
    /// `patience` bounds how long retries may go on while the model keeps failing.
    pub fn new(
        model: Model,
        key: Option<Secret>,
        network: &Network,
        patience: Duration,
    ) -> Result<Client, Failure> {
        let server = network.server(&model.base_url)?;
        Ok(Client::on(server, model, key, patience))
    }

    /// A client whose requests go to a function, by the same path as any other's.
    pub fn in_process(model: Model, responder: Responder) -> Client {
        let server = Server::in_process(responder, Duration::from_millis(model.pace_ms));
        Client::on(server, model, None, Duration::ZERO)
    }

    fn on(server: Arc<Server>, model: Model, key: Option<Secret>, patience: Duration) -> Client {
        Client {
            quirks: Quirks::of(&model),
            health: Mutex::new(Health { window: model.window, ..Health::default() }),
            window_probe: OnceCell::new(),
            model,
            key,
            server,
            patience,
        }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The context window, as configured or as learnt from the server.
    pub fn window(&self) -> Option<u64> {
        self.health().window
    }

    /// Says that this model has answered before, so that its address and name are not in doubt.
    pub fn assume_working(&self) {
        let mut health = self.health();
        (health.has_responded, health.has_answered) = (true, true);
    }

    /// The most that asking `conversation` can cost under a budget.
    pub fn cost_ceiling(&self, conversation: &Conversation) -> Option<Usd> {
        let limit = window::output_limit(&self.model, self.window(), conversation, true);
        self.ceiling(conversation, limit.ok()?)
    }

    /// Whether `conversation` should be compacted before it is sent.
    pub async fn crowding(&self, conversation: &Conversation) -> Option<Crowding> {
        let self_hosted = self.model.provider.key_variable().is_none();
        let may_be_near = conversation.estimated_tokens() > SMALLEST_WINDOW;
        if self_hosted && may_be_near && self.window().is_none() {
            let probe = async || {
                let found = catalogue::served_window(&self.server, &self.model, self.key.as_ref());
                self.learn_window(found.await);
            };
            self.window_probe.get_or_init(probe).await;
        }
        window::crowding(&self.model, self.window()?, conversation)
    }

    /// Gets an answer, retrying for a few seconds if the provider stumbles.
    pub async fn ask(
        &self,
        conversation: &Conversation,
        gate: &mut dyn Gate,
        stop: &CancellationToken,
    ) -> Result<Answer, AskError> {
        let mut answer = self.ask_with_retries(conversation, None, gate, stop).await?;
        for _ in 0..MOST_CONTINUATIONS {
            let Some(token) = answer.continuation.take() else { break };
            let rest = self.ask_with_retries(conversation, Some(&token), gate, stop).await?;
            answer = answer.followed_by(rest);
        }
        answer.truncated |= answer.continuation.is_some();
        Ok(answer)
    }

    async fn ask_with_retries(
        &self,
        conversation: &Conversation,
        continuation: Option<&str>,
        gate: &mut dyn Gate,
        stop: &CancellationToken,
    ) -> Result<Answer, AskError> {
        if let Some(recalled) = gate.recall()
            && let (answer, None) = self.read(conversation, &recalled.response)
        {
            return Ok(Answer { call: recalled.call, latency: recalled.latency, ..answer });
        }

        let mut backoff = BACKOFF.build();
        loop {
            let window = self.window();
            let failure = match self.attempt(conversation, continuation, gate, stop).await? {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            };
            if let FailureKind::Overflow { window: named } = failure.kind {
                self.learn_window(named);
                // The prompt may fit after all, if it was our output limit that did not.
                let is_crowded = self.crowding(conversation).await.is_some();
                let had_limit =
                    window.is_some() || gate.is_capped() || self.model.max_tokens.is_some();
                if self.window() != window && had_limit && !is_crowded {
                    continue;
                }
            }
            let (failure, since) = self.note_failure(failure);
            let wait = backoff.next().map(|wait| wait.max(failure.retry_after.unwrap_or_default()));
            match wait.filter(|wait| self.retries(&failure, since, *wait)) {
                None => return Err(AskError::Failed { failure, since }),
                Some(wait) => {
                    tracing::warn!("{}: {failure}; trying again in {wait:.1?}", self.model.name);
                    let slept = stop.run_until_cancelled(tokio::time::sleep(wait)).await;
                    slept.ok_or(AskError::Interrupted)?;
                }
            }
        }
    }

    fn retries(&self, failure: &Failure, since: Instant, wait: Duration) -> bool {
        let may_pass = matches!(
            failure.kind,
            FailureKind::Transient
                | FailureKind::RateLimited
                | FailureKind::Filtered
                | FailureKind::WebPage
        );
        let failing_for = since.elapsed();
        may_pass
            && wait <= LONGEST_QUIET_WAIT
            && failing_for <= OUTAGE_AFTER + failure.retry_after.unwrap_or_default()
            && failing_for + wait <= self.patience
    }

    /// One reserved, sent and settled call.
    async fn attempt(
        &self,
        conversation: &Conversation,
        continuation: Option<&str>,
        gate: &mut dyn Gate,
        stop: &CancellationToken,
    ) -> Result<Result<Answer, Failure>, AskError> {
        let output_limit = match window::output_limit(
            &self.model,
            self.window(),
            conversation,
            gate.is_capped(),
        ) {
            Ok(limit) => limit,
            Err(no_room) => return Ok(Err(no_room)),
        };
        let turn = self.server.limiter.acquire(LONGEST_QUIET_WAIT.min(self.patience));
        let permit = match stop.run_until_cancelled(turn).await.ok_or(AskError::Interrupted)? {
            Ok(permit) => permit,
            Err(hold) => {
                let held = Failure::new(
                    FailureKind::RateLimited,
                    format!("rate limited for {hold:.0?} more"),
                );
                return Ok(Err(Failure { retry_after: Some(hold), ..held }));
            }
        };
        let call = gate.reserve(self.ceiling(conversation, output_limit)).await?;

        let request = Request {
            model: &self.model,
            quirks: &self.quirks,
            conversation,
            output_limit,
            continuation,
        };
        let body = Bytes::from(request.body().into_boxed_slice());
        let started = Instant::now();
        let mut received = Received::default();
        let transfer = self.transfer(&request, body.clone(), &mut received, |glimpse| {
            gate.overhear(call, glimpse)
        });
        let reading = stop.run_until_cancelled(transfer).await;
        let latency = started.elapsed();

        let interrupted = reading.is_none();
        let (answer, failure) =
            self.judge(conversation, reading.unwrap_or_default(), &mut received);
        match &failure {
            Some(failure) if failure.kind == FailureKind::RateLimited => {
                permit.rate_limited(failure.retry_after);
            }
            Some(_) => {}
            None => permit.answered(),
        }
        drop(permit);

        let exchange = Exchange {
            request: body.into(),
            cost: self.cost(&answer, failure.as_ref(), received.status),
            response: received.body,
            http_status: received.status,
            verdict: match &failure {
                _ if interrupted => Verdict::Interrupted,
                Some(failure) => Verdict::Failed(failure.message.clone()),
                None => Verdict::Answered,
            },
            retry_after: failure.as_ref().and_then(|failure| failure.retry_after),
            latency,
            usage: answer.usage,
            served_by: answer.served_by.clone(),
        };
        gate.settle(call, exchange).await?;
        if interrupted {
            return Err(AskError::Interrupted);
        }
        let mut health = self.health();
        health.has_responded |= received.status.is_some();
        if failure.is_none() {
            (health.has_answered, health.failing_since) = (true, None);
        }
        Ok(failure.map_or(Ok(Answer { call, latency, ..answer }), Err))
    }

    /// Sends a request and reads its response, recording the bytes before they are parsed.
    async fn transfer(
        &self,
        request: &Request<'_>,
        body: Bytes,
        received: &mut Received,
        mut overhear: impl FnMut(Glimpse),
    ) -> Reading {
        let mut reader = ResponseReader::new(self.model.wire, request.conversation);
        let receive = async {
            let headers = request.headers(self.key.as_ref());
            let mut response = self.server.post(&request.url(), headers, body).await?;
            received.status = Some(response.status().as_u16());
            received.headers = std::mem::take(response.headers_mut());
            loop {
                let next = network::next_chunk(&mut response, received.body.len());
                let chunk = match reader.is_done() {
                    true => tokio::time::timeout(CLOSING_GRACE, next).await.unwrap_or(Ok(None)),
                    false => next.await,
                };
                let Some(chunk) = chunk? else { return Ok(()) };
                received.body.extend_from_slice(chunk.as_ref());
                reader.push(chunk.as_ref());
                // A server may echo the key, which is taken out only of the whole response.
                let shows_key = |key: &Secret| matches!(key.redact(chunk.as_ref()), Cow::Owned(_));
                let glimpse = std::mem::take(&mut reader.glimpse);
                if !glimpse.is_empty() && !self.key.as_ref().is_some_and(shows_key) {
                    overhear(glimpse);
                }
            }
        };
        let seconds = self.model.timeout_seconds;
        let late =
            || Failure::transient(format!("no whole reply in {seconds} s (--timeout-seconds)"));
        let ended = tokio::time::timeout(Duration::from_secs(seconds), receive).await;
        reader.finish(ended.unwrap_or_else(|_| Err(late())).err())
    }

    /// Takes the key out of what was received, and decides whether it is an answer.
    fn judge(
        &self,
        conversation: &Conversation,
        mut reading: Reading,
        received: &mut Received,
    ) -> Reading {
        if let Some(Cow::Owned(clean)) = self.key.as_ref().map(|key| key.redact(&received.body)) {
            reading = self.read(conversation, &clean);
            received.body = clean;
        }
        let (answer, failure) = reading;
        let failure = match (received.status, answer.usage) {
            (Some(status @ 300..), _) => {
                Some(classify::http_error(status, &received.headers, &received.body))
            }
            _ if received.body.trim_ascii_start().starts_with(b"<") => {
                Some(Failure::new(FailureKind::WebPage, "the reply is a web page"))
            }
            (_, Some(usage)) if failure.is_none() && self.model.is_ollama() => {
                window::check_not_cut(conversation, usage.input_tokens).err()
            }
            _ => failure,
        };
        (answer, failure)
    }

    fn read(&self, conversation: &Conversation, response: &[u8]) -> Reading {
        let mut reader = ResponseReader::new(self.model.wire, conversation);
        reader.push(response);
        reader.finish(None)
    }

    fn ceiling(&self, conversation: &Conversation, output_limit: Option<u64>) -> Option<Usd> {
        let price = self.model.price.as_ref()?;
        Some(price.ceiling(conversation.token_ceiling(), output_limit.unwrap_or_default()))
    }

    fn cost(&self, answer: &Answer, failure: Option<&Failure>, status: Option<u16>) -> Option<Usd> {
        let never_started = status.is_some_and(|status| status >= 300)
            || failure.is_some_and(|failure| failure.kind == FailureKind::Unreachable);
        let price = self.model.price.as_ref();
        let costs_nothing = never_started || price.is_some_and(|price| price.is_free());
        let by_tokens = || Some(price?.cost(&answer.usage?, SystemTime::now()));
        answer.billed.or_else(by_tokens).or(costs_nothing.then_some(Usd::ZERO))
    }

    /// What looks like a mistake in the set-up is an outage if the set-up has worked before.
    fn note_failure(&self, mut failure: Failure) -> (Failure, Instant) {
        let mut health = self.health();
        let has_worked = match failure.kind {
            FailureKind::Unreachable => health.has_responded,
            FailureKind::NotFound | FailureKind::WebPage | FailureKind::Forbidden => {
                health.has_answered
            }
            _ => false,
        };
        if has_worked {
            failure.kind = FailureKind::Transient;
        }
        let since = match failure.kind {
            FailureKind::Transient | FailureKind::RateLimited => {
                *health.failing_since.get_or_insert_with(Instant::now)
            }
            _ => Instant::now(),
        };
        (failure, since)
    }

    fn learn_window(&self, named: Option<u64>) {
        let mut health = self.health();
        health.window = health.window.into_iter().chain(named).min();
    }

    fn health(&self) -> MutexGuard<'_, Health> {
        self.health.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
