use std::time::Duration;

use async_trait::async_trait;
use plyground_meter::{Served, Usage, Usd};

use crate::Glimpse;

/// Stands between a client and its provider: no call is sent before it is reserved here, and none
/// is used before it is settled here.
#[async_trait]
pub trait Gate: Send {
    /// Whether spending is capped, in which case every call must carry an output limit.
    fn is_capped(&self) -> bool;

    /// An answer that was paid for and never used, because the process died in between.
    fn recall(&mut self) -> Option<Recalled>;

    /// Sets aside the most that a call can cost, if that is known, and numbers the call.
    async fn reserve(&mut self, ceiling: Option<Usd>) -> Result<i64, GateClosed>;

    /// Words of a call that is under way. It must not wait.
    fn overhear(&mut self, _call: i64, _glimpse: Glimpse) {}

    async fn settle(&mut self, call: i64, exchange: Exchange) -> Result<(), GateClosed>;

    /// As [`Gate::settle`], for a gate that also keeps what the server said about itself.
    async fn settle_served(
        &mut self,
        call: i64,
        exchange: Exchange,
        _served: Served,
    ) -> Result<(), GateClosed> {
        self.settle(call, exchange).await
    }

    /// Gives back the reservation of a call that was never sent.
    async fn withdraw(&mut self, call: i64) -> Result<(), GateClosed> {
        let unsent = Exchange {
            request: Vec::new(),
            response: Vec::new(),
            http_status: None,
            verdict: CallEnd::Interrupted,
            retry_after: None,
            latency: Duration::ZERO,
            usage: None,
            cost: Some(Usd::ZERO),
            served_by: None,
        };
        self.settle(call, unsent).await
    }
}

/// The gate lets no more calls through. Its owner knows why.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the gate is closed")]
pub struct GateClosed;

#[derive(Clone, Debug)]
pub struct Recalled {
    pub call: i64,
    pub response: Vec<u8>,
    pub latency: Duration,
}

/// One attempt, as it went over the wire. Headers are left out: they hold the key.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub request: Vec<u8>,
    pub response: Vec<u8>,
    pub http_status: Option<u16>,
    pub verdict: CallEnd,
    /// How long the provider asked to be left alone.
    pub retry_after: Option<Duration>,
    pub latency: Duration,
    pub usage: Option<Usage>,
    /// The provider's own figure, else tokens times price, else unknown.
    pub cost: Option<Usd>,
    pub served_by: Option<String>,
}

/// How one attempt to reach a model ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CallEnd {
    Answered,
    Failed(String),
    Interrupted,
}
