//! One call: reserved, sent, priced and settled.

use std::{
    borrow::Cow,
    pin::pin,
    time::{Duration, Instant, SystemTime},
};

use bytes::Bytes;
use plyground_meter::Usd;
use tokio_util::sync::CancellationToken;

use super::{AskError, Client, LONGEST_QUIET_WAIT, transfer::Received};
use crate::{
    Answer, CallEnd, Conversation, Exchange, Failure, FailureKind, Gate, Model, ServiceTier,
    classify,
    limiter::Permit,
    mend::{Mends, STREAM, Sent},
    refusal::Refusal,
    window,
    wire::{Reading, Request, ResponseReader},
};

/// A gate that takes longer is waiting for money, which calls that need a permit may have to free.
const PROMPT_RESERVATION: Duration = Duration::from_millis(50);

/// An attempt that brought no answer.
pub(super) enum Miss {
    Failed(Failure),
    Refused(Box<Refused>),
}

/// A request that the server turned down, and might take in another form.
pub(super) struct Refused {
    pub(super) failure: Failure,
    pub(super) refusal: Refusal,
    pub(super) sent: Sent,
}

impl Client {
    pub(super) async fn attempt(
        &self,
        conversation: &Conversation,
        continuation: Option<&str>,
        gate: &mut dyn Gate,
        stop: &CancellationToken,
    ) -> Result<Result<Answer, Miss>, AskError> {
        let mends = self.health().mends.clone();
        let output_limit = match self.output_limit(&mends, conversation, gate.is_capped()) {
            Ok(limit) => limit,
            Err(no_room) => return Ok(Err(Miss::Failed(no_room))),
        };
        let (call, permit) =
            match self.admit(self.ceiling(conversation, output_limit), gate, stop).await? {
                Ok(admitted) => admitted,
                Err(held) => return Ok(Err(Miss::Failed(held))),
            };

        // More may have been learnt while it waited. The limit can only have fallen.
        let mends = self.health().mends.clone();
        let output_limit =
            self.output_limit(&mends, conversation, gate.is_capped()).unwrap_or(output_limit);
        let model = self.model_under(&mends);
        let request = Request {
            model: &model,
            quirks: &self.quirks,
            mends: &mends,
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
        let (answer, failure) = self.judge(&request, reading.unwrap_or_default(), &mut received);
        let refusal = match received.status {
            Some(status @ 400..) => {
                Refusal::read(status, &received.headers, &received.body, &model.name)
            }
            _ => Refusal::default(),
        };
        match &failure {
            // Waiting would not shrink a request that is too large.
            Some(_) if refusal.is_too_large() || refusal.outgrown_allowance().is_some() => {}
            Some(failure) if failure.kind == FailureKind::RateLimited => {
                permit.rate_limited(failure.retry_after);
            }
            Some(_) => {}
            None => permit.answered(),
        }
        drop(permit);
        self.note_response(&received, failure.is_none() && !interrupted, &answer);

        // An overflow may be reported within a stream. One that came after a reply began was paid
        // for, and is not bought again with less room.
        let overflows =
            failure.as_ref().is_some_and(|f| matches!(f.kind, FailureKind::Overflow { .. }));
        let is_refused = received.status.is_some_and(|status| status >= 400)
            || overflows && !received.has_words && answer.usage.is_none();
        let sent = is_refused.then(|| Sent {
            body: serde_json::from_slice(&body).unwrap_or_default(),
            has_history: conversation.has_history(),
            output_limit,
            mends,
        });
        let exchange = Exchange {
            request: body.into(),
            cost: self.cost(&answer, failure.as_ref(), &received),
            response: received.body,
            http_status: received.status,
            verdict: match &failure {
                _ if interrupted => CallEnd::Interrupted,
                Some(failure) => CallEnd::Failed(failure.message.clone()),
                None => CallEnd::Answered,
            },
            retry_after: failure.as_ref().and_then(|failure| failure.retry_after),
            latency,
            usage: answer.usage,
            served_by: answer.served_by.clone(),
        };
        gate.settle_served(call, exchange, answer.served.clone()).await?;
        match (failure, sent) {
            _ if interrupted => Err(AskError::Interrupted),
            (None, _) => Ok(Ok(Answer { call, latency, ..answer })),
            (Some(failure), Some(sent)) => {
                Ok(Err(Miss::Refused(Box::new(Refused { failure, refusal, sent }))))
            }
            (Some(failure), None) => Ok(Err(Miss::Failed(failure))),
        }
    }

    /// The most that a call can cost. With no limit on the reply there is none, unless that is free.
    pub(super) fn ceiling(
        &self,
        conversation: &Conversation,
        output_limit: Option<u64>,
    ) -> Option<Usd> {
        // A server may serve a flex call at the usual price.
        let price = self.model.price.as_ref()?;
        let output =
            output_limit.or((price.ceiling(0, u32::MAX.into()) == Usd::ZERO).then_some(0))?;
        Some(price.ceiling(conversation.token_ceiling(), output))
    }

    /// A reservation and a permit of the limiter. It never holds a permit while it waits for money.
    async fn admit(
        &self,
        ceiling: Option<Usd>,
        gate: &mut dyn Gate,
        stop: &CancellationToken,
    ) -> Result<Result<(i64, Permit<'_>), Failure>, AskError> {
        let permit = match self.permit(stop).await? {
            Ok(permit) => permit,
            Err(held) => return Ok(Err(held)),
        };
        let call = {
            let mut reserving = pin!(gate.reserve(ceiling));
            if let Ok(call) = tokio::time::timeout(PROMPT_RESERVATION, &mut reserving).await {
                return Ok(Ok((call?, permit)));
            }
            drop(permit);
            reserving.await?
        };
        let permit = self.permit(stop).await;
        if !matches!(permit, Ok(Ok(_))) {
            gate.withdraw(call).await?;
        }
        Ok(permit?.map(|permit| (call, permit)))
    }

    async fn permit(
        &self,
        stop: &CancellationToken,
    ) -> Result<Result<Permit<'_>, Failure>, AskError> {
        let turn = self.server.limiter.acquire(LONGEST_QUIET_WAIT.min(self.patience));
        let permit = stop.run_until_cancelled(turn).await.ok_or(AskError::Interrupted)?;
        Ok(permit.map_err(|hold| {
            let message = format!("rate limited for {hold:.0?} more");
            Failure { retry_after: Some(hold), ..Failure::new(FailureKind::RateLimited, message) }
        }))
    }

    fn model_under(&self, mends: &Mends) -> Cow<'_, Model> {
        match mends.left_out.contains(STREAM) {
            true => Cow::Owned(Model { stream: false, ..self.model.clone() }),
            false => Cow::Borrowed(&self.model),
        }
    }

    /// Takes the secrets out of what was received, and decides whether it is an answer.
    fn judge(
        &self,
        request: &Request<'_>,
        mut reading: Reading,
        received: &mut Received,
    ) -> Reading {
        let conversation = request.conversation;
        if let Some(Cow::Owned(clean)) = self.secret.as_ref().map(|key| key.redact(&received.body))
        {
            let (answer, failure) = ResponseReader::read(self.model.wire, conversation, &clean);
            reading = (answer, failure.map(|failure| received.broken.clone().unwrap_or(failure)));
            received.body = clean;
        }
        let (mut answer, failure) = reading;
        let stated_tier = || received.headers.get("x-gemini-service-tier")?.to_str().ok();
        answer.served.tier = answer.served.tier.or_else(|| stated_tier().map(str::to_lowercase));
        let is_short_of_credit =
            request.mends.credit.is_some() && request.mends.credit == request.output_limit;
        let failure = match (received.status, answer.usage) {
            (Some(status @ 300..), _) => {
                Some(classify::http_error(status, &received.headers, &received.body))
            }
            _ if received.body.trim_ascii_start().starts_with(b"<") => {
                Some(Failure::new(FailureKind::WebPage, "the reply is a web page"))
            }
            _ if answer.truncated && is_short_of_credit => {
                Some(Failure::new(FailureKind::Quota, "the credit affords too short a reply"))
            }
            (_, Some(usage)) if failure.is_none() && self.model.is_ollama() => {
                window::check_not_cut(conversation, usage.input_tokens).err()
            }
            _ => failure,
        };
        (answer, failure)
    }

    fn note_response(&self, received: &Received, is_answered: bool, answer: &Answer) {
        let mut health = self.health();
        health.has_responded |= received.status.is_some();
        health.has_worked |= is_answered || received.has_words;
        if !is_answered {
            return;
        }
        health.failing_since = None;
        let is_flex = answer.served.tier == Some(ServiceTier::Flex.to_string());
        if self.model.options.is_flex() && !is_flex && !health.has_warned_of_tier {
            health.has_warned_of_tier = true;
            tracing::warn!(
                "{}: a reply does not say that the flex tier served it, so it has the usual price",
                self.model.name
            );
        }
    }

    fn cost(&self, answer: &Answer, failure: Option<&Failure>, received: &Received) -> Option<Usd> {
        let is_turned_away =
            failure.is_some_and(|failure| failure.kind == FailureKind::RateLimited);
        let never_started = received.never_connected
            || received.status.is_some_and(|status| status >= 300)
            || is_turned_away && !received.has_words;
        let price = self.model.price_in(answer.served.tier.as_deref());
        let costs_nothing = never_started || price.is_some_and(|price| price.is_free());
        let by_tokens = || Some(price?.cost(&answer.usage?, SystemTime::now()));
        answer.billed.or_else(by_tokens).or(costs_nothing.then_some(Usd::ZERO))
    }
}
