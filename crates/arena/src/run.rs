use std::{collections::HashMap, sync::Arc};

use plyground_players::Entrant;
use plyground_store::{EntrantId, GameFilter, GameId, GameRecord, Owner, RunId, Store};
use tokio::sync::{OnceCell, mpsc};
use tokio_util::sync::CancellationToken;

use crate::{
    ArenaError, Cast, Pause, Plan, Rater, Standing, cast::stored_form, purse::Purse,
    scheduler::Scheduler,
};

/// A run that this process holds.
pub struct Run {
    context: Arc<Context>,
    games: Vec<GameRecord>,
}

/// What all the games of a run share.
pub(crate) struct Context {
    pub(crate) id: RunId,
    pub(crate) store: Store,
    pub(crate) owner: Owner,
    pub(crate) plan: Plan,
    pub(crate) purse: Purse,
    cast: Cast,
    /// In the cast's order.
    entrant_ids: Vec<EntrantId>,
    entrants: HashMap<EntrantId, Entrant>,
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
        store: &Store,
        owner: Owner,
        id: RunId,
        plan: Plan,
        cast: Cast,
        is_introduced: bool,
    ) -> Result<Run, ArenaError> {
        let entrant_ids: Vec<_> =
            store.entrants(id).await?.iter().map(|entrant| entrant.id).collect();
        let context = Context {
            id,
            store: store.clone(),
            owner,
            purse: Purse::new(store.clone(), plan.caps()),
            plan,
            entrants: entrant_ids.iter().copied().zip(cast.entrants().iter().cloned()).collect(),
            entrant_ids,
            cast,
            introduced: OnceCell::new_with(is_introduced.then_some(Ok(()))),
        };
        Ok(Run { context: Arc::new(context), games: store.games(&GameFilter::of_run(id)).await? })
    }

    pub fn id(&self) -> RunId {
        self.context.id
    }

    /// As they stood when the run was taken up.
    pub fn games(&self) -> &[GameRecord] {
        &self.games
    }

    pub fn plan(&self) -> &Plan {
        &self.context.plan
    }

    /// Plays until every game is over or none can go on. Cancelling `stop` pauses the games at once.
    pub async fn play(
        self,
        updates: mpsc::UnboundedSender<Update>,
        stop: &CancellationToken,
    ) -> Result<RunEnd, ArenaError> {
        let Run { context, games } = self;
        let (mut started, queued): (Vec<_>, Vec<_>) = games
            .iter()
            .filter(|game| !game.status.is_over())
            .partition(|game| game.started_at.is_some());
        started.extend(queued);

        let introduce = async {
            if let Some(Ok(())) = stop.run_until_cancelled(context.introduce()).await {
                let _ = updates.send(Update::Introduced);
            }
        };
        let open_games = started.iter().map(|game| game.id).collect();
        let rater = Rater::load(&context.store, context.id, &context.plan).await?;
        let scheduler =
            Scheduler::new(context.clone(), open_games, rater, updates.clone(), stop.child_token());
        let ((), end) = tokio::join!(introduce, scheduler.run());
        let is_finished = matches!(end, Ok(RunEnd::Finished | RunEnd::Failed(_)));
        let released = context.store.release_run(context.owner, context.id, is_finished).await;
        end.and_then(|end| Ok(released.map(|()| end)?))
    }
}

impl Context {
    pub(crate) fn entrant(&self, id: EntrantId) -> &Entrant {
        &self.entrants[&id]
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
