//! The gate of one seat or generation: every call it makes goes through the budgets and into the ledger.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use async_trait::async_trait;
use plyground_llm::{CallEnd, Exchange, Gate, GateClosed, Glimpse, Recalled};
use plyground_meter::{Served, Usd};
use plyground_store::{
    CallId, CallState, Chain, EntrantId, ReserveRequest, Settlement, Spender, StoreError,
};
use tokio_util::sync::CancellationToken;

use super::{Charge, Context, Pause};

pub(crate) struct LedgerGate {
    context: Arc<Context>,
    spender: Spender,
    /// `None` in a run with no games.
    player: Option<EntrantId>,
    /// What is set aside for the call in flight.
    reserved: Option<Usd>,
    /// Whether a call has been answered at this ply.
    has_moved: bool,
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
        player: Option<EntrantId>,
        stop: CancellationToken,
    ) -> LedgerGate {
        LedgerGate {
            context,
            spender,
            player,
            reserved: None,
            has_moved: false,
            is_in_doubt: true,
            ply: 0,
            stop,
            chain: Default::default(),
            recalled: Default::default(),
            why_closed: None,
        }
    }

    /// The player whose cooldowns its calls keep to, if they keep to any.
    fn cools_with(&self) -> Option<EntrantId> {
        self.context.policy.as_ref().and(self.player)
    }

    pub(crate) fn set_ply(&mut self, ply: u32) {
        if ply != self.ply {
            self.recalled.clear();
            self.has_moved = false;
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

    /// Tells the purse what a call cost. That comes before the ledger hears of it, so that the money which it frees is not reserved too cheaply.
    fn note_cost(&mut self, exchange: &Exchange) {
        let Some(reserved) = self.reserved.take() else { return };
        let cost = exchange.cost.unwrap_or(reserved);
        let is_a_move = exchange.verdict == CallEnd::Answered && !self.has_moved;
        self.has_moved |= is_a_move;
        if self
            .context
            .purse
            .charge(self.player, Charge { reserved, cost, ply: self.ply, is_a_move })
        {
            let player = self.player.map(|id| self.context.entrant(id).config().name());
            tracing::warn!(
                "{}: a call cost {cost}, more than the {reserved} reserved for it, so later \
                 reservations are raised; its server may bill beyond the output limit",
                player.as_deref().unwrap_or("the model")
            );
        }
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
            cools_with: self.cools_with(),
        };
        match self.context.purse.reserve(request, self.player, &self.stop).await {
            Ok(Ok((call, reserved))) => {
                self.reserved = reserved;
                Ok(call.0)
            }
            Ok(Err(pause)) => Err(self.close(Ok(pause))),
            Err(error) => Err(self.close(Err(error))),
        }
    }

    fn overhear(&mut self, call: i64, glimpse: Glimpse) {
        if let Spender::Seat(lease, side) = self.spender {
            self.context.broadcast.add(lease.game, side, call, &glimpse);
        }
    }

    async fn withdraw(&mut self, call: i64) -> Result<(), GateClosed> {
        let withdrawn = self.context.store.withdraw_call(CallId(call)).await;
        self.context.purse.release();
        withdrawn.map_err(|error| self.close(Err(error)))
    }

    async fn settle(&mut self, call: i64, exchange: Exchange) -> Result<(), GateClosed> {
        self.settle_served(call, exchange, Served::default()).await
    }

    async fn settle_served(
        &mut self,
        call: i64,
        exchange: Exchange,
        served: Served,
    ) -> Result<(), GateClosed> {
        self.context.broadcast.end(call);
        self.note_cost(&exchange);
        let (state, error) = match exchange.verdict {
            CallEnd::Answered => (CallState::Answered, None),
            CallEnd::Failed(error) => (CallState::Failed, Some(error)),
            CallEnd::Interrupted => (CallState::Interrupted, None),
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
        let settled = self
            .context
            .store
            .settle_served(CallId(call), settlement, served, &mut self.chain)
            .await;
        self.context.purse.release();
        let was_in_doubt = std::mem::replace(&mut self.is_in_doubt, state != CallState::Answered);
        let store = &self.context.store;
        let shared = match (settled, self.cools_with(), asks_for_rest) {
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
