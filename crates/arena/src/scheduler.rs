//! Decides which games play when.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
    time::{Duration, Instant},
};

use plyground_game::PauseCause;
use plyground_store::{GameId, StoreError};
use tokio::{sync::mpsc, task::JoinSet};
use tokio_util::sync::CancellationToken;

use crate::{
    ArenaError, Pause, Rater, RunEnd, Update,
    pause::Reach,
    run::Context,
    table::{self, Stopped},
};

/// A paused game waits as long again as its provider has been failing, within these bounds.
const SHORTEST_PAUSE: Duration = Duration::from_secs(4);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

pub(crate) struct Scheduler {
    context: Arc<Context>,
    updates: mpsc::UnboundedSender<Update>,
    stop: CancellationToken,
    queued: VecDeque<GameId>,
    /// Supplies games once the queue is empty.
    rater: Option<Rater>,
    playing: JoinSet<(GameId, Result<Stopped, StoreError>)>,
    /// Paused games hold no slot, and take one before any new game when they are due.
    due: Vec<(Instant, GameId)>,
    failing_since: HashMap<GameId, Instant>,
    /// Games that were left paused since one last finished.
    left_in_a_row: usize,
    /// Why the run will end unfinished, if it will.
    pause: Option<Pause>,
    error: Option<StoreError>,
}

impl Scheduler {
    pub(crate) fn new(
        context: Arc<Context>,
        queued: VecDeque<GameId>,
        rater: Option<Rater>,
        updates: mpsc::UnboundedSender<Update>,
        stop: CancellationToken,
    ) -> Scheduler {
        Scheduler {
            context,
            updates,
            stop,
            queued,
            rater,
            playing: JoinSet::new(),
            due: Vec::new(),
            failing_since: HashMap::new(),
            left_in_a_row: 0,
            pause: None,
            error: None,
        }
    }

    pub(crate) async fn run(mut self) -> Result<RunEnd, ArenaError> {
        loop {
            while let Some(game) = self.next_game().await {
                let table = table::play(
                    self.context.clone(),
                    game,
                    self.updates.clone(),
                    self.stop.clone(),
                );
                self.playing.spawn(async move { (game, table.await) });
            }
            let next_due = self.due.iter().map(|(at, _)| *at).min().filter(|_| self.may_start());
            if self.playing.is_empty() && next_due.is_none() {
                return self.end();
            }
            let sleep = tokio::time::sleep_until(next_due.unwrap_or_else(Instant::now).into());
            tokio::select! {
                Some(joined) = self.playing.join_next() => match joined.expect("a table catches its panics") {
                    (game, Ok(stopped)) => {
                        self.note(game, stopped);
                        self.tell_rater(game).await;
                    }
                    (_, Err(error)) => self.fail(error),
                },
                () = sleep, if next_due.is_some() => {}
                () = self.stop.cancelled(), if next_due.is_some() => {}
            }
        }
    }

    fn may_start(&self) -> bool {
        let is_stopping =
            self.stop.is_cancelled() || self.pause.as_ref().is_some_and(|p| p.reach == Reach::Run);
        !is_stopping && self.playing.len() < self.context.plan.concurrency
    }

    async fn next_game(&mut self) -> Option<GameId> {
        if !self.may_start() {
            return None;
        }
        if let Some(at) = self.due.iter().position(|(at, _)| *at <= Instant::now()) {
            return Some(self.due.remove(at).1);
        }
        // A few more games show whether the trouble is theirs alone. In an outage the rest stay queued.
        let unfinished = self.playing.len() + self.due.len() + self.left_in_a_row;
        if unfinished >= 2 * self.context.plan.concurrency + 2 {
            return None;
        }
        if let Some(game) = self.queued.pop_front() {
            return Some(game);
        }
        let chosen = self.rater.as_mut()?.next_game(&self.context.store).await;
        chosen.map_err(|error| self.fail(error)).ok()?
    }

    async fn tell_rater(&mut self, game: GameId) {
        let Some(rater) = &mut self.rater else { return };
        match rater.game_stopped(&self.context.store, game).await {
            Ok(()) => drop(self.updates.send(Update::Rated(rater.standings()))),
            Err(error) => self.fail(error),
        }
    }

    fn note(&mut self, game: GameId, stopped: Stopped) {
        let Stopped::Paused { mut pause, progressed } = stopped else {
            self.failing_since.remove(&game);
            self.left_in_a_row = 0;
            return;
        };
        if progressed {
            self.failing_since.remove(&game);
        }
        match self.retry_time(game, &pause) {
            Some(at) => {
                let wait = at.saturating_duration_since(Instant::now());
                tracing::warn!("game {game} is paused for {wait:.0?}: {}", pause.reason);
                self.due.push((at, game));
            }
            None => {
                // A game that used up its own budget says nothing about the next.
                self.left_in_a_row += usize::from(pause.cause != PauseCause::Budget);
                if let Reach::Passing { .. } = pause.reach {
                    pause.reason += ", and --patience allows no longer wait";
                }
                // The first reason is the cause, unless a later one stops the whole run.
                let outranks =
                    |first: &Pause| pause.reach == Reach::Run && first.reach != Reach::Run;
                if self.pause.as_ref().is_none_or(outranks) {
                    self.pause = Some(pause);
                }
            }
        }
    }

    /// When to try a paused game again, or `None` if waiting is useless or patience has run out.
    fn retry_time(&mut self, game: GameId, pause: &Pause) -> Option<Instant> {
        let Reach::Passing { since, retry_after } = pause.reach else { return None };
        let since = *self.failing_since.entry(game).or_insert(since);
        let patience_left = self.context.plan.patience.checked_sub(since.elapsed())?;
        let backoff = since.elapsed().clamp(SHORTEST_PAUSE, LONGEST_PAUSE).min(patience_left);
        let wait = backoff.max(retry_after.unwrap_or_default());
        (wait <= patience_left).then(|| Instant::now() + wait)
    }

    /// Without its database a run can neither record nor pay, so every game stops.
    fn fail(&mut self, error: StoreError) {
        self.error.get_or_insert(error);
        self.stop.cancel();
    }

    fn end(self) -> Result<RunEnd, ArenaError> {
        if let Some(error) = self.error {
            return Err(error.into());
        }
        let has_games_left = !self.queued.is_empty() || !self.due.is_empty();
        Ok(match self.pause.or(has_games_left.then(Pause::interrupted)) {
            Some(pause) => RunEnd::Paused(pause),
            None => self.rater.map_or(RunEnd::Finished, |rater| rater.end()),
        })
    }
}
