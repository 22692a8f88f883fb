//! The gate of one seat or generation: every call it makes goes through the budgets and into the ledger.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use async_trait::async_trait;
use plyground_llm::{Exchange, Gate, GateClosed, Glimpse, Recalled, Verdict};
use plyground_meter::Usd;
use plyground_store::{
    CallId, CallState, Chain, EntrantId, ReserveRequest, Settlement, Spender, StoreError,
};
use tokio_util::sync::CancellationToken;

use crate::{Pause, run::Context};

pub(crate) struct LedgerGate {
    context: Arc<Context>,
    spender: Spender,
    cools_with: Option<EntrantId>,
    /// No call has been answered since the gate was made, or since one failed.
    is_in_doubt: bool,
    ply: u32,
    stop: CancellationToken,
    chain: Chain,
    recalled: VecDeque<Recalled>,
    why_closed: Option<Result<Pause, StoreError>>,
}

impl LedgerGate {
    pub(crate) fn new(
        context: Arc<Context>,
        spender: Spender,
        stop: CancellationToken,
    ) -> LedgerGate {
        let (chain, recalled) = Default::default();
        LedgerGate {
            context,
            spender,
            cools_with: None,
            is_in_doubt: true,
            ply: 0,
            stop,
            chain,
            recalled,
            why_closed: None,
        }
    }

    /// In the queue, a player's calls keep to the cooldowns that all workers share.
    pub(crate) fn cooling_with(self, player: Option<EntrantId>) -> LedgerGate {
        LedgerGate { cools_with: player, ..self }
    }

    pub(crate) fn set_ply(&mut self, ply: u32) {
        if ply != self.ply {
            self.recalled.clear();
        }
        self.ply = ply;
    }

    /// Finds answers that were settled but never reached the log, so that they are not bought again.
    pub(crate) async fn recall_answers_after(
        &mut self,
        last_call_used: i64,
        ply: u32,
    ) -> Result<(), StoreError> {
        self.set_ply(ply);
        for call in self.context.store.calls_of(self.spender).await? {
            let call = call?;
            if call.id.0 > last_call_used && call.state == CallState::Answered && call.ply == ply {
                let latency = Duration::from_millis(call.latency_ms);
                self.recalled.push_back(Recalled {
                    call: call.id.0,
                    response: call.response,
                    latency,
                });
            }
        }
        Ok(())
    }

    pub(crate) fn why_closed(&mut self) -> Result<Pause, StoreError> {
        self.why_closed.take().expect("a gate that closes keeps its reason")
    }

    fn close(&mut self, why: Result<Pause, StoreError>) -> GateClosed {
        self.why_closed = Some(why);
        GateClosed
    }
}

#[async_trait]
impl Gate for LedgerGate {
    fn is_capped(&self) -> bool {
        self.context.purse.caps.iter().next().is_some()
    }

    fn recall(&mut self) -> Option<Recalled> {
        self.recalled.pop_front()
    }

    async fn reserve(&mut self, ceiling: Option<Usd>) -> Result<i64, GateClosed> {
        let request = ReserveRequest {
            spender: self.spender,
            ply: self.ply,
            ceiling,
            headroom: Usd::ZERO,
            caps: self.context.purse.caps,
            cools_with: self.cools_with,
        };
        match self.context.purse.reserve(request, &self.stop).await {
            Ok(Ok(call)) => Ok(call.0),
            Ok(Err(pause)) => Err(self.close(Ok(pause))),
            Err(error) => Err(self.close(Err(error))),
        }
    }

    fn overhear(&mut self, call: i64, glimpse: Glimpse) {
        if let Spender::Seat(lease, side) = self.spender {
            self.context.broadcast.add(lease.game, side, call, &glimpse);
        }
    }

    async fn settle(&mut self, call: i64, exchange: Exchange) -> Result<(), GateClosed> {
        self.context.broadcast.end(call);
        let (state, error) = match exchange.verdict {
            Verdict::Answered => (CallState::Answered, None),
            Verdict::Failed(error) => (CallState::Failed, Some(error)),
            Verdict::Interrupted => (CallState::Interrupted, None),
        };
        let asks_for_rest = exchange.retry_after.zip(error.clone());
        let settlement = Settlement {
            state,
            error,
            http_status: exchange.http_status,
            served_by: exchange.served_by,
            latency_ms: exchange.latency.as_millis() as u64,
            usage: exchange.usage,
            cost: exchange.cost,
            request: exchange.request,
            response: exchange.response,
        };
        let settled = self.context.store.settle(CallId(call), settlement, &mut self.chain).await;
        self.context.purse.settled();
        let was_in_doubt = std::mem::replace(&mut self.is_in_doubt, state != CallState::Answered);
        let store = &self.context.store;
        let shared = match (settled, self.cools_with, asks_for_rest) {
            (Ok(()), Some(player), Some((wait, reason))) => {
                store.cool_down(player, &reason, wait).await
            }
            (Ok(()), Some(player), None) if was_in_doubt && !self.is_in_doubt => {
                store.end_cooldown(player).await
            }
            (settled, ..) => settled,
        };
        shared.map_err(|error| self.close(Err(error)))
    }
}
