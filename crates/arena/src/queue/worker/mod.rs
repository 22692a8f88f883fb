//! A worker plays the games of the queue. Any number may share a database; none is in charge.

mod host;
mod trouble;
mod upkeep;

use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
    time::{Duration, Instant},
};

use host::Host;
use plyground_game::PauseCause;
use plyground_llm::Network;
use plyground_meter::Usd;
use plyground_store::{Caps, GameId, RunId, RunRecord, RunStatus, StoreError};
use tokio::{sync::mpsc, task::JoinSet};
use tokio_util::sync::CancellationToken;

use super::{Recruiter, Tournament};
use crate::{
    play::{
        Arena, KeyLookup, Update, halted,
        table::{self, Stopped},
    },
    problem::setting,
    records::Format,
    words,
};

const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// With no game to be had, a worker looks less and less often, down to this.
const LONGEST_POLL_INTERVAL: Duration = Duration::from_secs(2);

/// What a worker works on, and with what.
pub struct WorkerOptions<'a> {
    /// Games at once, in all. `None` lets each run have as many as it asks for.
    pub concurrency: Option<usize>,
    /// Work on this run alone.
    pub only: Option<RunId>,
    /// Return once nothing is left that is worth waiting for.
    pub until_idle: bool,
    /// How long to wait then for a failing provider or database. `None` for as long as each run says.
    pub patience: Option<Duration>,
    /// The budgets of this machine's settings, for a run that has none of its own.
    pub caps: Caps,
    /// This worker's own day budget. Of it and any other, the lower holds.
    pub day_cap: Option<Usd>,
    pub keys: KeyLookup<'a>,
    pub stockfish: Option<PathBuf>,
}

/// What a worker has done.
#[derive(Debug, Default)]
pub struct Shift {
    pub games: u64,
    /// The runs that still have work, and why this worker could not do it.
    pub unfinished: Vec<(RunId, String)>,
}

/// Plays the queued games that it has the keys and engines for.
pub struct Worker<'a> {
    arena: &'a Arena,
    recruiter: &'a Recruiter,
    options: WorkerOptions<'a>,
    updates: mpsc::UnboundedSender<Update>,
    drain: CancellationToken,
    stop: CancellationToken,
    network: Network,
    hosts: BTreeMap<RunId, Host>,
    playing: JoinSet<(GameId, Result<Stopped, StoreError>)>,
    runs_of_games: HashMap<GameId, RunId>,
    /// Set while the database fails. It may then hold games for us that we know nothing of.
    failing_since: Option<Instant>,
    games: u64,
}

/// What came of trying to start one of a run's games.
#[derive(PartialEq)]
enum Try {
    /// A game started, or the run changed.
    Again,
    NothingNow,
    RunIsOver,
}

impl<'a> Worker<'a> {
    /// Cancelling `drain` hands each game over once its call is answered, and `stop` does so at once.
    pub fn new(
        arena: &'a Arena,
        recruiter: &'a Recruiter,
        options: WorkerOptions<'a>,
        updates: mpsc::UnboundedSender<Update>,
        [drain, stop]: [CancellationToken; 2],
    ) -> Worker<'a> {
        Worker {
            arena,
            recruiter,
            options,
            updates,
            drain,
            stop,
            network: Default::default(),
            hosts: Default::default(),
            playing: Default::default(),
            runs_of_games: Default::default(),
            failing_since: Default::default(),
            games: Default::default(),
        }
    }

    pub async fn work(mut self) -> Result<Shift, StoreError> {
        let Worker { arena, recruiter, .. } = self;
        let only = self.options.only;
        // A budget may be higher here than where it ran out.
        for run in arena.store.queued_runs().await? {
            if run.pause.is_some() && only.is_none_or(|only| only == run.id) {
                arena.store.wake_run(run.id).await?;
            }
        }
        // What is due now comes first, so that a worker does not find itself idle before it.
        let mut upkeep = upkeep::Upkeep::new(arena, recruiter, only);
        let drain = self.drain.clone();
        drain.run_until_cancelled(upkeep.do_what_is_due()).await.transpose()?;
        let unfinished = tokio::select! {
            played = self.play() => played?,
            never = upkeep.go_on() => match never {},
        };
        Ok(Shift { games: self.games, unfinished })
    }

    async fn play(&mut self) -> Result<Vec<(RunId, String)>, StoreError> {
        let mut interval = POLL_INTERVAL;
        let mut bell = self.arena.store.bell();
        while !self.drain.is_cancelled() {
            let before = self.playing.len();
            match self.look().await {
                Ok(Some(unfinished)) => return Ok(unfinished),
                Ok(None) => self.failing_since = None,
                Err(error) => self.database_failed(error)?,
            }
            let is_quiet = self.playing.len() == before && !self.options.until_idle;
            interval =
                if is_quiet { LONGEST_POLL_INTERVAL.min(interval * 5 / 4) } else { POLL_INTERVAL };
            tokio::select! {
                Some(joined) = self.playing.join_next() => self.game_stopped(joined.expect("a table catches its panics")).await?,
                () = tokio::time::sleep(interval) => {}
                _ = bell.recv() => bell = bell.resubscribe(),
                () = self.drain.cancelled() => {}
            }
            while let Some(joined) = self.playing.try_join_next() {
                self.game_stopped(joined.expect("a table catches its panics")).await?;
            }
        }
        while let Some(joined) = self.playing.join_next().await {
            self.game_stopped(joined.expect("a table catches its panics")).await?;
        }
        Ok(Vec::new())
    }

    /// Starts all the games that it can. If it is time to go, returns the runs that are left.
    async fn look(&mut self) -> Result<Option<Vec<(RunId, String)>>, StoreError> {
        let store = &self.arena.store;
        if self.failing_since.is_some() {
            store
                .release_all_but(self.arena.owner, self.runs_of_games.keys().copied().collect())
                .await?;
        }
        let mut runs = store.queued_runs().await?;
        runs.retain(|run| self.options.only.is_none_or(|only| only == run.id));
        self.hosts.retain(|id, _| runs.iter().any(|run| run.id == *id));
        let mut open = Vec::new();
        let mut has_changed = false;
        for run in runs {
            open.extend((run.status != RunStatus::Paused).then_some(run.id));
            self.host(run).await?;
        }
        // The run with the fewest games here goes first, so that a large one cannot starve the rest.
        while let Some(at) = (0..open.len()).min_by_key(|at| self.games_of(open[*at]))
            && !self.drain.is_cancelled()
        {
            match self.start_a_game(open[at]).await? {
                Try::Again => {}
                last => {
                    has_changed |= last == Try::RunIsOver;
                    open.remove(at);
                }
            }
        }
        match self.options.until_idle && self.playing.is_empty() && !has_changed {
            true => self.runs_left_if_idle().await,
            false => Ok(None),
        }
    }

    async fn host(&mut self, run: RunRecord) -> Result<(), StoreError> {
        let id = run.id;
        if let Some(host) =
            self.hosts.get_mut(&id).filter(|host| host.tournament.run.revision == run.revision)
        {
            host.tournament.run = run;
        } else if let Some(tournament) = Tournament::load(&self.arena.store, run).await? {
            match self.hosts.get_mut(&id).filter(|host| host.still_fits(&tournament)) {
                Some(host) => host.tournament = tournament,
                None => drop(
                    self.hosts
                        .insert(id, Host::new(self.arena, tournament, &self.options, &self.drain)),
                ),
            }
        }
        if let Some(host) = self.hosts.get_mut(&id) {
            host.seat_players(&self.network, &self.options).await;
        }
        Ok(())
    }

    async fn start_a_game(&mut self, id: RunId) -> Result<Try, StoreError> {
        let store = &self.arena.store;
        let owner = self.arena.owner;
        let Some(host) = self.hosts.get(&id) else { return Ok(Try::NothingNow) };
        // A game that mostly waits for a person costs nothing to hold, and must not wait in turn.
        let takes_a_slot =
            |run: &&RunId| self.hosts.get(run).is_none_or(|host| !host.has_a_person());
        let used = match self.options.concurrency {
            Some(_) if takes_a_slot(&&id) => {
                self.runs_of_games.values().filter(takes_a_slot).count()
            }
            _ => self.games_of(id),
        };
        let Some(room @ 1..) = host.context.plan.concurrency.checked_sub(used) else {
            return Ok(Try::NothingNow);
        };
        let known = host.tournament.entrants.last().map(|last| last.id);
        let avoided = host.avoided();

        if let Some(leased) = store.claim_next(owner, id, &avoided, known).await? {
            let game = leased.lease.game;
            let table =
                table::play(host.context.clone(), leased, self.updates.clone(), self.stop.clone());
            self.playing.spawn(async move { (game, table.await) });
            self.runs_of_games.insert(game, id);
            return Ok(Try::Again);
        }
        // Who is held up or resting changes with no new revision.
        let Some(run) = store.run(id).await?.filter(|run| run.status != RunStatus::Finished) else {
            return Ok(Try::RunIsOver);
        };
        if run.revision != host.tournament.run.revision {
            return self.host(run).await.map(|()| Try::Again);
        }
        let is_pool = host.tournament.rules.format == Format::Pool;
        let fresh = if is_pool { Tournament::load(store, run).await? } else { None };
        let tournament = fresh.as_ref().unwrap_or(&host.tournament);
        let has_advanced = tournament.advance(store, room, &avoided).await?;
        Ok(if has_advanced { Try::Again } else { Try::NothingNow })
    }

    async fn game_stopped(
        &mut self,
        (game, stopped): (GameId, Result<Stopped, StoreError>),
    ) -> Result<(), StoreError> {
        let run = self.runs_of_games.remove(&game);
        match stopped {
            Ok(Stopped::Over { .. }) => self.games += 1,
            Ok(Stopped::Paused { pause, player: Some(player), .. })
                if pause.cause == PauseCause::Setup =>
            {
                tracing::warn!(run = run.map(|run| run.0), game = game.0, "{}", pause.reason);
                run.and_then(|run| self.hosts.get_mut(&run))
                    .into_iter()
                    .for_each(|host| host.avoid(player, pause.reason.clone()));
            }
            Ok(Stopped::Paused { pause, .. }) if pause.cause != PauseCause::Interrupted => {
                tracing::warn!(
                    run = run.map(|run| run.0),
                    game = game.0,
                    "game {game} is paused: {}",
                    pause.reason
                );
            }
            Ok(Stopped::Paused { .. }) => {}
            Err(error) => self.database_failed(error)?,
        }
        Ok(())
    }

    /// A database may come back, so a worker waits for it unless it was asked to end.
    fn database_failed(&mut self, error: StoreError) -> Result<(), StoreError> {
        const USUAL_PATIENCE: Duration = Duration::from_secs(600);
        let failing_for = self.failing_since.get_or_insert_with(Instant::now).elapsed();
        if self.options.until_idle && failing_for > self.options.patience.unwrap_or(USUAL_PATIENCE)
        {
            return Err(error);
        }
        tracing::warn!("{error}");
        Ok(())
    }

    fn games_of(&self, run: RunId) -> usize {
        self.runs_of_games.values().filter(|of| **of == run).count()
    }

    async fn runs_left_if_idle(&self) -> Result<Option<Vec<(RunId, String)>>, StoreError> {
        let store = &self.arena.store;
        let mut left = Vec::new();
        for (id, host) in &self.hosts {
            let patience = self.options.patience.unwrap_or(host.tournament.plan.patience);
            let backlog = store.backlog(*id, &host.avoided(), patience).await?;
            let is_unfinished = store.has_open_games(*id).await?;
            let why = match (&host.tournament.run.pause, store.halt().await?) {
                (Some((reason, _)), _) => reason.clone(),
                _ if backlog.worth_waiting_for > 0 => return Ok(None),
                // Its last game has just ended elsewhere, and its next round is not yet paired.
                _ if !is_unfinished && host.tournament.rules.format != Format::Pool => {
                    return Ok(None);
                }
                (_, Some(halt)) => halted(&halt).to_string(),
                _ if backlog.games > 0 => words![
                    "a provider is failing, and ",
                    setting("patience"),
                    " allows no longer wait"
                ]
                .to_string(),
                _ => match host.first_obstacle() {
                    Some(obstacle) => obstacle.to_owned(),
                    None => continue,
                },
            };
            left.push((*id, why));
        }
        Ok(Some(left))
    }
}
