//! Decides which games play when.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
    time::Instant,
};

use plyground_game::PauseCause;
use plyground_store::{GameId, StoreError};
use tokio::{sync::mpsc, task::JoinSet};
use tokio_util::sync::CancellationToken;

use super::{
    Context, Matchmaker, Pause, Reach, RunEnd, Update,
    table::{self, Stopped},
    wait_before_retry,
};
use crate::ArenaError;

/// Storing a quick game takes as long as playing it. So this many for each slot are under way,
/// waiting for the disk together while others are played.
const QUICK_GAMES_PER_SLOT: usize = 12;

/// Plays the games of a run that one process holds.
pub(crate) struct Scheduler {
    context: Arc<Context>,
    updates: mpsc::UnboundedSender<Update>,
    stop: CancellationToken,
    queued: VecDeque<GameId>,
    /// Supplies games once the queue is empty.
    matchmaker: Option<Box<dyn Matchmaker>>,
    games_are_quick: bool,
    playing: JoinSet<(GameId, Result<Stopped, StoreError>)>,
    /// Paused games, which go before any new game when they are due.
    due: Vec<(Instant, GameId)>,
    failing_since: HashMap<GameId, Instant>,
    /// Games that were left paused since one last finished.
    left_in_a_row: usize,
    /// Why the run will end unfinished, if it will.
    pause: Option<Pause>,
    error: Option<ArenaError>,
}

impl Scheduler {
    pub(crate) fn new(
        context: Arc<Context>,
        queued: VecDeque<GameId>,
        matchmaker: Option<Box<dyn Matchmaker>>,
        updates: mpsc::UnboundedSender<Update>,
        stop: CancellationToken,
    ) -> Scheduler {
        Scheduler {
            context,
            updates,
            stop,
            queued,
            matchmaker,
            games_are_quick: false,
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
                let table = table::claim_and_play(
                    self.context.clone(),
                    game,
                    self.updates.clone(),
                    self.stop.clone(),
                );
                self.playing.spawn(async move { (game, table.await) });
            }
            let wakes_at = self.matchmaker.as_ref().and_then(|matchmaker| matchmaker.wakes_at());
            let times = self
                .due
                .iter()
                .map(|(at, _)| *at)
                .chain(wakes_at.filter(|_| self.wants_new_games()));
            let next_due = times.min().filter(|_| self.may_start());
            if self.playing.is_empty() && next_due.is_none() {
                return self.end();
            }
            let sleep = tokio::time::sleep_until(next_due.unwrap_or_else(Instant::now).into());
            tokio::select! {
                Some(joined) = self.playing.join_next() => match joined.expect("a table catches its panics") {
                    (game, Ok(stopped)) => {
                        self.tell_matchmaker(game, &stopped).await;
                        self.note(game, stopped);
                    }
                    (_, Err(error)) => self.fail(error.into()),
                },
                () = sleep, if next_due.is_some() => {}
                () = self.stop.cancelled(), if next_due.is_some() => {}
            }
        }
    }

    fn may_start(&self) -> bool {
        let is_stopping = self.stop.is_cancelled()
            || self.error.is_some()
            || self.pause.as_ref().is_some_and(Pause::stops_the_run);
        !is_stopping && self.playing.len() < self.most_under_way()
    }

    fn most_under_way(&self) -> usize {
        self.context.plan.concurrency * if self.games_are_quick { QUICK_GAMES_PER_SLOT } else { 1 }
    }

    /// How many new games may start. A few more than those that are paused show whether the trouble
    /// is theirs alone. In an outage the rest stay queued.
    fn room(&self) -> usize {
        let unfinished = self.playing.len() + self.due.len() + self.left_in_a_row;
        let free = self.most_under_way().saturating_sub(self.playing.len());
        free.min((2 * self.most_under_way() + 2).saturating_sub(unfinished))
    }

    /// Quick games are stored several at a time.
    fn wants_new_games(&self) -> bool {
        let least = if self.games_are_quick { self.most_under_way() / 3 } else { 1 };
        self.queued.is_empty() && self.room() >= least
    }

    async fn next_game(&mut self) -> Option<GameId> {
        if !self.may_start() {
            return None;
        }
        if let Some(at) = self.due.iter().position(|(at, _)| *at <= Instant::now()) {
            return Some(self.due.remove(at).1);
        }
        let room = Some(self.room()).filter(|room| *room > 0)?;
        if self.wants_new_games() {
            let chosen = self.matchmaker.as_mut()?.next_games(&self.context, room);
            let Some(chosen) = self.stop.run_until_cancelled(chosen).await else {
                // It may have stored games that we never heard of.
                self.pause.get_or_insert_with(Pause::interrupted);
                return None;
            };
            self.queued = chosen.map_err(|error| self.fail(error)).ok()?.into();
        }
        self.queued.pop_front()
    }

    async fn tell_matchmaker(&mut self, game: GameId, stopped: &Stopped) {
        let Some(matchmaker) = &mut self.matchmaker else { return };
        let result = if let Stopped::Over { result, .. } = stopped { Some(*result) } else { None };
        match matchmaker.game_stopped(&self.context, game, result).await {
            Ok(Some(news)) => drop(self.updates.send(news)),
            Ok(None) => {}
            Err(error) => self.fail(error),
        }
    }

    fn note(&mut self, game: GameId, stopped: Stopped) {
        self.games_are_quick = matches!(stopped, Stopped::Over { was_quick: true, .. });
        let Stopped::Paused { mut pause, progressed, .. } = stopped else {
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
                    pause = pause.out_of_patience();
                }
                // The first reason is the cause, unless a later one stops the whole run.
                let outranks = |first: &Pause| pause.stops_the_run() && !first.stops_the_run();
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
        let wait = wait_before_retry(since.elapsed(), retry_after, self.context.plan.patience)?;
        Some(Instant::now() + wait)
    }

    /// Without its database a run can neither record nor pay, so every game stops. If that may come
    /// back, the calls in flight go on, and their answers wait for it.
    fn fail(&mut self, error: ArenaError) {
        match &error {
            ArenaError::Store(error) if self.context.store.may_get_over(error) => {
                self.context.drain.cancel()
            }
            _ => self.stop.cancel(),
        }
        self.error.get_or_insert(error);
    }

    fn end(self) -> Result<RunEnd, ArenaError> {
        if let Some(error) = self.error {
            return Err(error);
        }
        let has_games_left = !self.queued.is_empty() || !self.due.is_empty();
        Ok(match self.pause.or(has_games_left.then(Pause::interrupted)) {
            Some(pause) => RunEnd::Paused(pause),
            None => self.matchmaker.map_or(RunEnd::Finished, |matchmaker| matchmaker.end()),
        })
    }
}
