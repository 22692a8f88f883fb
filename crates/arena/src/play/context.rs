use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
};

use async_trait::async_trait;
use plyground_players::{Entrant, Moderator, PlayerConfig};
use plyground_store::{EntrantId, LeasedGame, Owner, RunId, Store, StoreError};
use tokio::sync::{OnceCell, Semaphore};
use tokio_util::sync::CancellationToken;

use super::{
    Arena, Cast, Consequence, broadcast::Broadcast, open_files::games_that_fit, purse::Purse,
    stored_form,
};
use crate::{ArenaError, records::Plan};

/// What all the games of a run share.
pub(crate) struct Context {
    pub(crate) id: RunId,
    pub(crate) store: Store,
    pub(crate) owner: Owner,
    pub(crate) plan: Plan,
    pub(crate) purse: Purse,
    pub(crate) moderator: Moderator,
    pub(crate) broadcast: Arc<Broadcast>,
    /// A slot for each game at once. A game holds one only while its players move.
    pub(crate) slots: Semaphore,
    /// How many slots have been given up for want of open files.
    slots_given_up: AtomicUsize,
    /// Once cancelled, each game is paused as soon as its call is answered.
    pub(crate) drain: CancellationToken,
    /// With a policy, calls also keep to the cooldowns that all processes share.
    pub(crate) policy: Option<Box<dyn PausePolicy>>,
    pub(crate) cast: Cast,
    /// In the cast's order.
    entrant_ids: Vec<EntrantId>,
    entrants: Mutex<HashMap<EntrantId, Entrant>>,
    introduced: OnceCell<Result<(), ArenaError>>,
}

/// Decides what a game's trouble means, in a run whose games pass from process to process.
#[async_trait]
pub(crate) trait PausePolicy: Send + Sync {
    /// Returns what is to become of a game, before it is let go. `consequence` is `None` for one
    /// that the referee ended.
    async fn review(
        &self,
        store: &Store,
        leased: &LeasedGame,
        consequence: Option<Consequence>,
        progressed: bool,
    ) -> Result<Option<Consequence>, StoreError>;
}

impl Context {
    /// With no players yet.
    pub(crate) fn new(arena: &Arena, id: RunId, plan: Plan, drain: CancellationToken) -> Context {
        let store = &arena.store;
        Context {
            id,
            store: store.clone(),
            owner: arena.owner,
            moderator: arena.moderator.clone(),
            purse: Purse::new(store.clone(), id, plan.caps()),
            broadcast: Broadcast::start(store),
            slots: Semaphore::new(plan.concurrency),
            slots_given_up: AtomicUsize::new(0),
            plan,
            drain,
            policy: None,
            cast: Cast::default(),
            entrant_ids: Vec::new(),
            entrants: Mutex::default(),
            introduced: OnceCell::new_with(Some(Ok(()))),
        }
    }

    /// Seats a whole cast, whose stored ids are in the same order.
    pub(crate) fn with_cast(self, cast: Cast, ids: Vec<EntrantId>, is_introduced: bool) -> Context {
        self.fit_slots_to(cast.entrants().iter());
        Context {
            entrants: Mutex::new(ids.iter().copied().zip(cast.entrants().to_vec()).collect()),
            introduced: OnceCell::new_with(is_introduced.then_some(Ok(()))),
            entrant_ids: ids,
            cast,
            ..self
        }
    }

    pub(crate) fn with_policy(self, policy: impl PausePolicy + 'static) -> Context {
        Context { policy: Some(Box::new(policy)), ..self }
    }

    pub(crate) fn seat(&self, id: EntrantId, entrant: Entrant) {
        let mut entrants = self.entrants.lock().unwrap_or_else(PoisonError::into_inner);
        entrants.insert(id, entrant);
        self.fit_slots_to(entrants.values());
    }

    /// Fewer games at once are better than some that fail to start an engine or a call.
    fn fit_slots_to<'a>(&self, players: impl Iterator<Item = &'a Entrant>) {
        let most = games_that_fit(players);
        let slots = self.plan.concurrency - self.slots_given_up.load(Ordering::Relaxed);
        let given_up = self.slots.forget_permits(slots.saturating_sub(most));
        if self.slots_given_up.fetch_add(given_up, Ordering::Relaxed) == 0 && given_up > 0 {
            tracing::warn!(
                "the limit on open files allows at most {most} games at once, not {slots}; raise it with ulimit -n"
            );
        }
    }

    pub(crate) fn entrant(&self, id: EntrantId) -> Entrant {
        self.entrants.lock().unwrap_or_else(PoisonError::into_inner)[&id].clone()
    }

    /// The entrants with which the run was taken up.
    pub(crate) fn cast(&self) -> impl Iterator<Item = (EntrantId, &Entrant)> {
        self.entrant_ids.iter().copied().zip(self.cast.entrants())
    }

    /// Adds a player, which turned out to be `config`, while the run goes on.
    pub(crate) async fn admit(
        &self,
        entrant: Entrant,
        config: &PlayerConfig,
    ) -> Result<EntrantId, StoreError> {
        let id = self.store.add_entrant(self.id, stored_form(config)).await?;
        self.seat(id, entrant);
        Ok(id)
    }

    pub(crate) fn is_introduced(&self) -> bool {
        matches!(self.introduced.get(), Some(Ok(())))
    }

    /// Starts the engines, once, and records what they turned out to be.
    pub(crate) async fn introduce(&self) -> Result<(), ArenaError> {
        let introduce = async || {
            for (id, config) in self.entrant_ids.iter().zip(self.cast.introduce().await?) {
                self.store.update_entrant(*id, stored_form(&config)).await?;
            }
            Ok(())
        };
        self.introduced.get_or_init(introduce).await.clone()
    }
}
