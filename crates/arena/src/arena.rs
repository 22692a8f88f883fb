use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use plyground_game::{BySide, Ending, Game};
use plyground_players::{Moderator, PlayerConfig};
use plyground_store::{
    GameFilter, GameId, GameRecord, NewRun, Owner, RunId, RunRecord, Store, StoreError,
};
use tokio::task::JoinHandle;

use crate::{ArenaError, Cast, Fixture, Plan, Run, cast::stored_form, ranking::new_game};

const LEASE: Duration = Duration::from_secs(30);
const LONGEST_HEARTBEAT: Duration = Duration::from_secs(5);
const CANCELLED_AT_ONCE: usize = 64;
/// Long enough to catch a program that is no engine and exits at once.
const ENGINE_HEAD_START: Duration = Duration::from_millis(15);

/// This process as a player of games: it holds their leases, and keeps them alive.
pub struct Arena {
    pub(crate) store: Store,
    pub(crate) owner: Owner,
    pub(crate) moderator: Moderator,
    heartbeat: JoinHandle<()>,
}

impl Arena {
    pub async fn join(store: &Store) -> Result<Arena, StoreError> {
        Arena::join_with_lease(store, LEASE).await
    }

    /// Others take over what this process holds once it has been silent for `lease`.
    pub async fn join_with_lease(store: &Store, lease: Duration) -> Result<Arena, StoreError> {
        let owner = store.register(lease).await?;
        let heartbeat = tokio::spawn(beat(store.clone(), owner, LONGEST_HEARTBEAT.min(lease / 4)));
        Ok(Arena { store: store.clone(), owner, moderator: Moderator::default(), heartbeat })
    }

    /// Without this, chat passes only the built-in filter.
    pub fn moderated_by(self, moderator: Moderator) -> Arena {
        Arena { moderator, ..self }
    }

    /// Gives up all that this process holds.
    pub async fn leave(&self) -> Result<(), StoreError> {
        self.heartbeat.abort();
        self.store.deregister(self.owner).await
    }

    /// Stores a new run with all its games.
    pub async fn create(
        &self,
        command: &str,
        plan: Plan,
        cast: Cast,
        fixtures: Vec<Fixture>,
    ) -> Result<Run, ArenaError> {
        // Stockfish takes a third of a second to start. If a model moves first, it need not wait.
        let introduced =
            match fixtures.first().is_some_and(|first| may_start_unintroduced(&cast, first)) {
                true => tokio::time::timeout(ENGINE_HEAD_START, cast.introduce())
                    .await
                    .ok()
                    .transpose()?,
                false => Some(cast.introduce().await?),
            };
        let is_introduced = introduced.is_some();
        let configs = introduced
            .unwrap_or_else(|| cast.entrants().iter().map(|e| e.config().clone()).collect());

        let games = fixtures.into_iter().zip(1..).map(|(Fixture { players, setup }, number)| {
            let seats = BySide::from_fn(|side| (players[side], &configs[players[side]]));
            new_game(number, seats, setup, plan.seed_of(number))
        });
        let run = NewRun {
            command: command.to_owned(),
            plan: serde_json::to_value(&plan).map_err(StoreError::from)?,
            entrants: configs.iter().map(stored_form).collect(),
            games: games.collect(),
        };
        let id = self.store.create_run(self.owner, run).await?;
        Run::open(self, id, plan, cast, is_introduced).await
    }

    /// A stored run's plan and players, to be changed if the user asks and then given to
    /// [`Arena::reopen`].
    pub async fn recall(
        store: &Store,
        run: &RunRecord,
    ) -> Result<(Plan, Vec<PlayerConfig>), StoreError> {
        let entrants = store.entrants(run.id).await?.into_iter();
        let configs = entrants.map(|entrant| serde_json::from_value(entrant.config));
        Ok((serde_json::from_value(run.plan.clone())?, configs.collect::<Result<_, _>>()?))
    }

    /// Takes up an unfinished run. `None` if another process is playing it.
    pub async fn reopen(
        &self,
        id: RunId,
        plan: Plan,
        cast: Cast,
    ) -> Result<Option<Run>, ArenaError> {
        if !self.store.claim_run(self.owner, id).await? {
            return Ok(None);
        }
        self.store.note_resumed(id).await?;
        self.store.update_plan(id, &serde_json::to_value(&plan).map_err(StoreError::from)?).await?;
        Run::open(self, id, plan, cast, false).await.map(Some)
    }

    /// Ends a run's unfinished games, unscored. Returns how many, or `None` if another process is
    /// playing it.
    pub async fn cancel(&self, run: RunId) -> Result<Option<usize>, StoreError> {
        if !self.store.claim_run(self.owner, run).await? {
            return Ok(None);
        }
        let cancelled = self.cancel_games(run, "by the user", |_| true).await?;
        self.store.release_run(self.owner, run, true).await?;
        Ok(Some(cancelled))
    }

    /// Ends a game, unscored, whoever is playing it. Returns false if it was already over.
    pub async fn cancel_game(&self, id: GameId, why: &str) -> Result<bool, StoreError> {
        self.end_game(id, |game| game.abandon(Ending::Cancelled, why.to_owned())).await
    }

    pub(crate) async fn end_game(
        &self,
        id: GameId,
        end: impl Fn(&mut Game),
    ) -> Result<bool, StoreError> {
        while let Some(mut leased) = self.store.seize_game(self.owner, id).await? {
            end(&mut leased.game);
            match self.store.save(&mut leased).await {
                // Somebody else seized it in turn.
                Err(StoreError::LeaseLost(_)) => {}
                saved => return saved.map(|()| true),
            }
        }
        Ok(false)
    }

    /// Ends those of a run's unfinished games that are `chosen`, whoever is playing them.
    pub(crate) async fn cancel_games(
        &self,
        run: RunId,
        why: &str,
        chosen: impl Fn(&GameRecord) -> bool,
    ) -> Result<usize, StoreError> {
        let cancel = async |id| self.cancel_game(id, why).await.map(usize::from);
        let games = self.store.games(&GameFilter::unfinished_in(run)).await?;
        let jobs: Vec<_> =
            games.iter().filter(|game| chosen(game)).map(|game| cancel(game.id)).collect();
        let cancelled: Vec<usize> =
            stream::iter(jobs).buffer_unordered(CANCELLED_AT_ONCE).try_collect().await?;
        Ok(cancelled.iter().sum())
    }
}

/// Only plain Stockfish is trusted to work unseen: anything else is checked before a call is paid for.
fn may_start_unintroduced(cast: &Cast, first: &Fixture) -> bool {
    let opener = first.players[Game::new(first.setup.clone()).turn()];
    let is_trusted = |config: &PlayerConfig| match config {
        PlayerConfig::Engine(seat) => {
            let file =
                seat.program.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            seat.is_stockfish && seat.options.is_empty() && file.contains("stockfish")
        }
        _ => true,
    };
    cast.entrants()[opener].client().is_some()
        && cast.entrants().iter().all(|entrant| is_trusted(entrant.config()))
}

async fn beat(store: Store, owner: Owner, interval: Duration) {
    loop {
        tokio::time::sleep(interval).await;
        if let Err(error) = store.renew(owner).await {
            tracing::warn!("could not renew our leases: {error}");
        }
    }
}
