//! Asking a model: retries here, one attempt in `attempt`, and its bytes in `transfer`.

mod adapt;
mod attempt;
mod transfer;

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use backon::{BackoffBuilder, ExponentialBuilder};
use plyground_meter::Usd;
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

use crate::{
    Answer, Backend, Conversation, Crowding, Failure, FailureKind, Gate, GateClosed, Model,
    Network, Responder, Secret, catalogue,
    mend::{Mend, Mends},
    network::Server,
    quirks::Quirks,
    window,
    wire::ResponseReader,
};
use attempt::Miss;

/// Waits between the attempts of one call. After these the caller is told, and can pause visibly.
const BACKOFF: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_max_times(3);
/// A longer Retry-After is sat out by the caller.
const LONGEST_QUIET_WAIT: Duration = Duration::from_secs(15);
/// Once a model has failed for this long, a call is a single probe.
const OUTAGE_AFTER: Duration = Duration::from_secs(8);
/// Each is billed, so a reply that needs more counts as cut off.
const MOST_CONTINUATIONS: u32 = 3;
/// How often one request is changed and sent again. A refusal costs nothing.
const MOST_MENDS: u32 = 12;
/// A server is asked for its window only when a conversation might come near one.
const SMALLEST_WINDOW: u64 = 2_048;

/// Calls one model. Shared by all the games that the model plays.
#[derive(Debug)]
pub struct Client {
    model: Model,
    quirks: Quirks,
    secret: Option<Secret>,
    server: Arc<Server>,
    patience: Duration,
    health: Mutex<Health>,
    window_probe: OnceCell<()>,
}

/// What the calls so far have shown.
#[derive(Debug, Default)]
struct Health {
    /// Until the address has responded, failing to connect means a wrong URL, not an outage.
    has_responded: bool,
    /// Until the model has written something, a 404 means a wrong name, not an outage.
    has_worked: bool,
    refuses_settings: bool,
    failing_since: Option<Instant>,
    mends: Mends,
    announced: Vec<Mend>,
    has_warned_of_tier: bool,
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

    /// A client whose requests go to a backend, with the retries of any other.
    pub fn through(model: Model, backend: Box<dyn Backend>, patience: Duration) -> Client {
        Client::on(Server::of_backend(backend), model, None, patience)
    }

    fn on(server: Arc<Server>, model: Model, secret: Option<Secret>, patience: Duration) -> Client {
        let mends = Mends { window: model.window, ..Mends::default() };
        Client {
            quirks: Quirks::of(&model),
            health: Mutex::new(Health { mends, ..Health::default() }),
            window_probe: OnceCell::new(),
            model,
            secret,
            server,
            patience,
        }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The context window, as configured or as learnt from the server.
    pub fn window(&self) -> Option<u64> {
        self.health().mends.window
    }

    /// Says that this model has answered before, so that its address and name are not in doubt.
    pub fn assume_working(&self) {
        let mut health = self.health();
        (health.has_responded, health.has_worked) = (true, true);
    }

    /// Whether the model has written anything, which shows that its key, name and address are right.
    pub fn has_worked(&self) -> bool {
        self.health().has_worked
    }

    /// Whether the server has refused a setting of the contestant, so that no call can succeed.
    pub fn refuses_settings(&self) -> bool {
        self.health().refuses_settings
    }

    /// The most that asking `conversation` can cost under a budget.
    pub fn cost_ceiling(&self, conversation: &Conversation) -> Option<Usd> {
        let limit = self.output_limit(&self.health().mends, conversation, true);
        self.ceiling(conversation, limit.ok()?)
    }

    /// Whether `conversation` should be compacted before it is sent.
    pub async fn crowding(&self, conversation: &Conversation) -> Option<Crowding> {
        let self_hosted = self.model.provider.key_variable().is_none();
        let may_be_near = conversation.estimated_tokens() > SMALLEST_WINDOW;
        if self_hosted && may_be_near && self.window().is_none() {
            let probe = async || {
                let secret = self.secret.as_ref();
                if let Some(found) =
                    catalogue::served_window(&self.server, &self.model, secret).await
                {
                    self.health().mends.add(Mend::Window(found));
                }
            };
            self.window_probe.get_or_init(probe).await;
        }
        window::crowding(&self.model, self.window()?, conversation)
    }

    /// Gets an answer. It mends a request that is refused, and retries for a few seconds if the
    /// provider stumbles.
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
            && let (answer, None) =
                ResponseReader::read(self.model.wire, conversation, &recalled.response)
        {
            return Ok(Answer { call: recalled.call, latency: recalled.latency, ..answer });
        }

        let mut backoff = BACKOFF.build();
        let mut mends_left = MOST_MENDS;
        loop {
            let miss = match self.attempt(conversation, continuation, gate, stop).await? {
                Ok(answer) => return Ok(answer),
                Err(miss) => miss,
            };
            let failure = match miss {
                Miss::Refused(refused) if mends_left > 0 => {
                    mends_left -= 1;
                    match self.adapt(*refused, conversation, gate.is_capped()) {
                        Ok(()) => continue,
                        Err(failure) => failure,
                    }
                }
                Miss::Refused(refused) => refused.failure,
                Miss::Failed(failure) => failure,
            };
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

    /// What looks like a mistake in the set-up is an outage if the set-up has worked before.
    fn note_failure(&self, mut failure: Failure) -> (Failure, Instant) {
        let mut health = self.health();
        let has_worked = match failure.kind {
            FailureKind::Unreachable => health.has_responded,
            FailureKind::NotFound | FailureKind::WebPage | FailureKind::Forbidden => {
                health.has_worked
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

    fn health(&self) -> MutexGuard<'_, Health> {
        self.health.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
