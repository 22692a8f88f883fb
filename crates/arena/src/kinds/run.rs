//! A run that this process holds: making one, taking one up again, and playing it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use plyground_game::{BySide, Game};
use plyground_players::PlayerConfig;
use plyground_store::{
    GameFilter, GameRecord, NewRun, RunId, RunRecord, RunSummary, Store, StoreError,
};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::{
    ArenaError,
    catalogue::Equipped,
    play::{
        Arena, Cast, Context, Matchmaker, RunEnd, Scheduler, Update, new_game, stored_form,
        wait_before_retry,
    },
    records::{Fixture, Plan, RunKind, StoredRun},
};

/// How long engines get before the first call: enough to catch a program that is no engine and exits at once.
const ENGINE_HEAD_START: Duration = Duration::from_millis(15);

/// A run that this process holds.
pub struct Run {
    context: Arc<Context>,
    stored: StoredRun,
    summary: RunSummary,
    unfinished: Vec<GameRecord>,
}

/// One stretch of work on a run, from when it is taken up until it stops.
pub struct Sitting {
    pub(super) context: Arc<Context>,
    pub(super) updates: mpsc::UnboundedSender<Update>,
    pub(super) stop: CancellationToken,
    unfinished: Vec<GameRecord>,
}

impl Arena {
    /// Stores a new run with all its games.
    pub async fn create(
        &self,
        command: &str,
        plan: Plan,
        cast: Cast,
        fixtures: Vec<Fixture>,
    ) -> Result<Run, ArenaError> {
        let json = serde_json::to_value(&plan).map_err(StoreError::from)?;
        self.create_stored((command, json), plan, cast, fixtures).await
    }

    /// [`Arena::create`], for any kind of run.
    pub async fn create_of(
        &self,
        kind: RunKind<'_>,
        plan: Plan,
        cast: Cast,
        fixtures: Vec<Fixture>,
    ) -> Result<Run, ArenaError> {
        self.create_stored((kind.command(), kind.encode(&plan)?), plan, cast, fixtures).await
    }

    async fn create_stored(
        &self,
        (command, json): (&str, Value),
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
            plan: json,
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
        let plan = StoredRun::decode(run.clone())?.require_plan()?.clone();
        Ok((plan, Equipped::configs(&Equipped::of_run(store, run.id).await?)))
    }

    /// Takes up an unfinished run. `None` if another process is playing it.
    pub async fn reopen(
        &self,
        id: RunId,
        plan: Plan,
        cast: Cast,
    ) -> Result<Option<Run>, ArenaError> {
        let Some(run) = StoredRun::load(&self.store, id).await? else { return Ok(None) };
        self.take_up(&run.with_plan(plan), cast).await
    }

    /// [`Arena::reopen`], with all of the plan as `run` now has it.
    pub async fn take_up(&self, run: &StoredRun, cast: Cast) -> Result<Option<Run>, ArenaError> {
        let id = run.id();
        let plan = run.require_plan()?.clone();
        if !self.store.claim_run(self.owner, id).await? {
            return Ok(None);
        }
        self.store.note_resumed(id).await?;
        self.store.update_plan(id, &run.kind().encode(&plan)?).await?;
        Run::open(self, id, plan, cast, false).await.map(Some)
    }

    /// [`Run::play`], but a database server that is away is waited for, as a provider is.
    pub async fn play_patiently(
        &self,
        run: Run,
        updates: mpsc::UnboundedSender<Update>,
        stop: &CancellationToken,
    ) -> Result<RunEnd, ArenaError> {
        let (id, plan, cast) = (run.id(), run.plan().clone(), run.cast().clone());
        let progress_of = |summary: RunSummary| (summary.over(), summary.totals.calls);
        let mut progress = progress_of(run.summary);
        let mut failing_since = None;
        let mut end = run.play(updates.clone(), stop).await;
        while let Err(ArenaError::Store(error)) = &end
            && self.store.may_get_over(error)
            && let since = *failing_since.get_or_insert_with(Instant::now)
            && let Some(wait) = wait_before_retry(since.elapsed(), None, plan.patience)
        {
            tracing::warn!("{error}; trying again in {wait:.0?}");
            let again = async {
                tokio::time::sleep(wait).await;
                self.take_up_again(id, plan.clone(), cast.clone()).await
            };
            end = match stop.run_until_cancelled(again).await {
                Some(Ok(run)) => {
                    if std::mem::replace(&mut progress, progress_of(run.summary)) != progress {
                        failing_since = None;
                    }
                    run.play(updates.clone(), stop).await
                }
                Some(Err(error)) => Err(error),
                None => break,
            };
        }
        end
    }

    /// Our lease may have run out, and the last writes may or may not have been made.
    async fn take_up_again(&self, id: RunId, plan: Plan, cast: Cast) -> Result<Run, ArenaError> {
        self.store.renew(self.owner).await?;
        self.store.release_all_but(self.owner, Vec::new()).await?;
        if !self.store.claim_run(self.owner, id).await? {
            return Err(StoreError::RunLost(id).into());
        }
        Run::open(self, id, plan, cast, false).await
    }
}

impl Run {
    async fn open(
        arena: &Arena,
        id: RunId,
        plan: Plan,
        cast: Cast,
        is_introduced: bool,
    ) -> Result<Run, ArenaError> {
        let store = &arena.store;
        let ids = store.entrants(id).await?.iter().map(|entrant| entrant.id).collect();
        let mut stored = StoredRun::load(store, id).await?.ok_or(StoreError::RunLost(id))?;
        stored.plan = Some(plan.clone());
        let context = Context::new(arena, id, plan, CancellationToken::new());
        Ok(Run {
            context: Arc::new(context.with_cast(cast, ids, is_introduced)),
            stored,
            summary: store.run_summary(id).await?,
            unfinished: store.games(&GameFilter::unfinished_in(id)).await?,
        })
    }

    pub fn id(&self) -> RunId {
        self.context.id
    }

    /// Its counts and costs when it was taken up.
    pub fn summary(&self) -> RunSummary {
        self.summary
    }

    pub fn plan(&self) -> &Plan {
        &self.context.plan
    }

    /// As it was when it was taken up.
    pub fn stored(&self) -> &StoredRun {
        &self.stored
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
        let Run { context, stored, unfinished, .. } = self;
        let sitting = Sitting { context: context.clone(), updates, stop: stop.clone(), unfinished };
        let end = super::of(stored.kind()).play(sitting).await;
        let is_finished = matches!(end, Ok(RunEnd::Finished | RunEnd::Failed(_)));
        let released = context.store.release_run(context.owner, context.id, is_finished).await;
        end.and_then(|end| Ok(released.map(|()| end)?))
    }
}

impl Sitting {
    /// Plays the unfinished games, those that have begun first, and then the matchmaker's.
    pub(super) async fn play_games(
        self,
        matchmaker: Option<Box<dyn Matchmaker>>,
    ) -> Result<RunEnd, ArenaError> {
        let Sitting { context, updates, stop, mut unfinished } = self;
        unfinished.sort_by_key(|game| game.started_at.is_none());
        let games = unfinished.into_iter().map(|game| game.id).collect();

        let introduce = async {
            if let Some(Ok(())) = stop.run_until_cancelled(context.introduce()).await {
                let _ = updates.send(Update::Introduced);
            }
        };
        let scheduler =
            Scheduler::new(context.clone(), games, matchmaker, updates.clone(), stop.child_token());
        tokio::join!(introduce, scheduler.run()).1
    }
}

/// Whether the first call may be made while the engines start. Only plain Stockfish is trusted to
/// work unseen.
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
