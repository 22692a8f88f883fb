use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use plyground_forge::Step;
use plyground_players::{Entrant, Moderator, PlayerConfig};
use plyground_store::{
    EntrantId, GameFilter, GameId, GameRecord, Owner, RunId, RunSummary, Store, StoreError,
};
use tokio::sync::{OnceCell, Semaphore, mpsc};
use tokio_util::sync::CancellationToken;

use crate::{
    Arena, ArenaError, Cast, Pause, Plan, Purpose, Standing, broadcast::Broadcast,
    cast::stored_form, generation, matchmaker, purse::Purse, scheduler::Scheduler,
};

/// A run that this process holds.
pub struct Run {
    context: Arc<Context>,
    summary: RunSummary,
    unfinished: Vec<GameRecord>,
}

/// What all the games of a run share.
pub(crate) struct Context {
    pub(crate) id: RunId,
    pub(crate) store: Store,
    pub(crate) owner: Owner,
    pub(crate) plan: Plan,
    pub(crate) purse: Purse,
    pub(crate) moderator: Moderator,
    pub(crate) broadcast: Arc<Broadcast>,
    /// A game holds one while its players move, but not while it is claimed or put away.
    pub(crate) boards: Semaphore,
    /// Once cancelled, each game is paused as soon as its call is answered.
    pub(crate) drain: CancellationToken,
    cast: Cast,
    /// In the cast's order.
    entrant_ids: Vec<EntrantId>,
    entrants: Mutex<HashMap<EntrantId, Entrant>>,
    introduced: OnceCell<Result<(), ArenaError>>,
}

/// News for whoever shows a run. Each is sent after it is in the database.
#[derive(Clone, Debug)]
pub enum Update {
    /// The players' names are final.
    Introduced,
    Moved {
        game: GameId,
        plies: u32,
    },
    Paused(GameId),
    Over(GameId),
    Rated(Vec<Standing>),
    /// Of a competition that has a sequential test.
    Tested(crate::SprtResult),
    /// Of a generation, with the turn that it belongs to.
    Stepped(u32, Step),
}

#[derive(Clone, Debug)]
pub enum RunEnd {
    Finished,
    /// Games are left, for this reason. The run can be resumed.
    Paused(Pause),
    /// Nothing is left to play, and the run did not get what it was for.
    Failed(String),
}

impl Run {
    pub(crate) async fn open(
        arena: &Arena,
        id: RunId,
        plan: Plan,
        cast: Cast,
        is_introduced: bool,
    ) -> Result<Run, ArenaError> {
        let store = &arena.store;
        let entrant_ids: Vec<_> =
            store.entrants(id).await?.iter().map(|entrant| entrant.id).collect();
        let context = Context {
            entrants: Mutex::new(
                entrant_ids.iter().copied().zip(cast.entrants().to_vec()).collect(),
            ),
            introduced: OnceCell::new_with(is_introduced.then_some(Ok(()))),
            entrant_ids,
            cast,
            ..Context::new(arena, id, plan, CancellationToken::new())
        };
        let unfinished = store.games(&GameFilter::unfinished_in(id)).await?;
        Ok(Run { context: Arc::new(context), summary: store.run_summary(id).await?, unfinished })
    }

    pub fn id(&self) -> RunId {
        self.context.id
    }

    /// As it stood when the run was taken up.
    pub fn summary(&self) -> RunSummary {
        self.summary
    }

    pub fn plan(&self) -> &Plan {
        &self.context.plan
    }

    /// The players with which it was taken up.
    pub fn cast(&self) -> &Cast {
        &self.context.cast
    }

    /// Plays until every game is over or none can go on. Cancelling `stop` pauses the games at once.
    pub async fn play(
        self,
        updates: mpsc::UnboundedSender<Update>,
        stop: &CancellationToken,
    ) -> Result<RunEnd, ArenaError> {
        let context = self.context.clone();
        let end = match &context.plan.purpose {
            Purpose::Generation(plan) => generation::write(&context, plan, updates, stop).await,
            _ => self.play_games(updates, stop).await,
        };
        let is_finished = matches!(end, Ok(RunEnd::Finished | RunEnd::Failed(_)));
        let released = context.store.release_run(context.owner, context.id, is_finished).await;
        end.and_then(|end| Ok(released.map(|()| end)?))
    }

    async fn play_games(
        self,
        updates: mpsc::UnboundedSender<Update>,
        stop: &CancellationToken,
    ) -> Result<RunEnd, ArenaError> {
        let Run { context, mut unfinished, .. } = self;
        unfinished.sort_by_key(|game| game.started_at.is_none());
        let open_games = unfinished.into_iter().map(|game| game.id).collect();

        let introduce = async {
            if let Some(Ok(())) = stop.run_until_cancelled(context.introduce()).await {
                let _ = updates.send(Update::Introduced);
            }
        };
        let matchmaker = matchmaker::load(&context).await?;
        let scheduler = Scheduler::new(
            context.clone(),
            open_games,
            matchmaker,
            updates.clone(),
            stop.child_token(),
        );
        tokio::join!(introduce, scheduler.run()).1
    }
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
            boards: Semaphore::new(plan.concurrency),
            plan,
            drain,
            cast: Cast::default(),
            entrant_ids: Vec::new(),
            entrants: Mutex::default(),
            introduced: OnceCell::new_with(Some(Ok(()))),
        }
    }

    pub(crate) fn seat(&self, id: EntrantId, entrant: Entrant) {
        self.entrants.lock().unwrap_or_else(PoisonError::into_inner).insert(id, entrant);
    }

    pub(crate) fn entrant(&self, id: EntrantId) -> Entrant {
        self.entrants.lock().unwrap_or_else(PoisonError::into_inner)[&id].clone()
    }

    /// Those with which the run was taken up.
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
