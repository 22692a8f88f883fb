//! The game loop: one game, from its claim until it is over or paused.

mod person;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use plyground_game::{BySide, Ending, Event, Game, GameResult, PauseCause, Side};
use plyground_llm::AskError;
use plyground_players::{Entrant, PlayerConfig, Setback};
use plyground_store::{EntrantId, GameId, LeasedGame, Spender, StoreError};
use tokio::{runtime::Handle, sync::mpsc, task::block_in_place};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::{Consequence, Context, LedgerGate, Pause, Tab, Update, broadcast::BATCH_INTERVAL};
use crate::{ArenaError, problem::Problem};

/// Moves of engines and bots are free to play again, so they are saved in groups this far apart.
const FREE_MOVES_SAVE_INTERVAL: Duration = Duration::from_millis(500);

/// The most games that get a thread each. It is well under the runtime's limit, since a slow engine is waited for on yet another.
const MOST_THREADS: usize = 128;
const QUICK_GAME: Duration = Duration::from_millis(100);

/// How a table came to let go of its game.
pub(crate) enum Stopped {
    Over {
        result: GameResult,
        /// It was free, and took about as long as storing it.
        was_quick: bool,
    },
    /// `progressed` says that something was achieved since the game was last taken up.
    Paused {
        pause: Pause,
        progressed: bool,
        /// Whose turn it is, if the game is still ours to know.
        player: Option<EntrantId>,
    },
}

/// One game that this process holds, with its players.
struct Table {
    context: Arc<Context>,
    leased: LeasedGame,
    entrants: BySide<Entrant>,
    updates: mpsc::UnboundedSender<Update>,
    stop: CancellationToken,
    events_logged: usize,
    progressed: bool,
    /// The provider refused the request that is about to be sent again.
    was_rejected: bool,
}

/// Claims a game and plays it.
pub(crate) async fn claim_and_play(
    context: Arc<Context>,
    id: GameId,
    updates: mpsc::UnboundedSender<Update>,
    stop: CancellationToken,
) -> Result<Stopped, StoreError> {
    match context.store.claim_game(context.owner, id).await? {
        Some(leased) => play(context, leased, updates, stop).await,
        None => Ok(taken_over(id)),
    }
}

/// Plays a game that is claimed. A bug in one game ends that game, unscored, and no other.
pub(crate) async fn play(
    context: Arc<Context>,
    leased: LeasedGame,
    updates: mpsc::UnboundedSender<Update>,
    stop: CancellationToken,
) -> Result<Stopped, StoreError> {
    let id = leased.lease.game;
    // At the highest level, so that a warning has these fields whatever `--log-level` says.
    let span =
        tracing::error_span!("game", run = context.id.0, game = id.0, ply = leased.game.plies());
    let table = sit(context.clone(), leased, updates.clone(), stop);
    let stopped = match tokio::spawn(table.instrument(span)).await {
        // A resignation or a cancellation takes the game only to end it.
        Ok(Err(StoreError::LeaseLost(_))) => context.store.game(id).await.map(|game| match game {
            Some(game) if game.status.is_over() => {
                Stopped::Over { result: game.result, was_quick: false }
            }
            _ => taken_over(id),
        }),
        Ok(stopped) => stopped,
        Err(panic) => abandon_after_bug(&context, id, panic.to_string()).await,
    };
    context.purse.leave(id);
    let is_over = matches!(stopped, Ok(Stopped::Over { .. }));
    let _ = updates.send(if is_over { Update::Over(id) } else { Update::Paused(id) });
    stopped
}

async fn sit(
    context: Arc<Context>,
    leased: LeasedGame,
    updates: mpsc::UnboundedSender<Update>,
    stop: CancellationToken,
) -> Result<Stopped, StoreError> {
    let mut table = Table {
        entrants: BySide::from_fn(|side| context.entrant(leased.players[side])),
        events_logged: leased.game.events().len(),
        // A person has put time into the game, so it is waited for as in any other trouble.
        was_rejected: leased.person.is_none()
            && leased.game.pause().is_some_and(|(cause, _)| cause == PauseCause::Rejected),
        progressed: false,
        context: context.clone(),
        leased,
        updates,
        stop,
    };
    let slot = context.slots.acquire().await.expect("the semaphore is never closed");
    let started = Instant::now();
    let mut consequence = match table.is_free() && context.plan.concurrency <= MOST_THREADS {
        // Engines and bots keep a thread busy. With one of its own, a game holds up nothing else.
        true => block_in_place(|| Handle::current().block_on(table.take_turns()))?,
        false => table.take_turns().await?,
    };
    let was_quick = table.is_free() && started.elapsed() < QUICK_GAME;
    drop(slot);
    if let Some(policy) = &context.policy {
        consequence =
            policy.review(&context.store, &table.leased, consequence, table.progressed).await?;
    }

    let game = &mut table.leased.game;
    let pause = match consequence {
        None => None,
        Some(Consequence::Abandon(ending, detail)) => {
            game.abandon(ending, detail);
            None
        }
        Some(Consequence::Pause(pause)) => {
            game.note(Event::Paused { cause: pause.cause, reason: pause.reason.clone() });
            Some(pause)
        }
    };
    let result = game.outcome().map(|outcome| outcome.result).unwrap_or_default();
    if result != GameResult::Open {
        context.purse.finish(game.plies());
    }
    table.save().await?;
    Ok(match pause {
        Some(pause) => {
            let player = Some(table.leased.players[table.leased.game.turn()]);
            Stopped::Paused { pause, progressed: table.progressed, player }
        }
        None => Stopped::Over { result, was_quick },
    })
}

impl Table {
    /// Returns what stopped the game, unless the referee did.
    async fn take_turns(&mut self) -> Result<Option<Consequence>, StoreError> {
        let LeasedGame { lease, seed, .. } = self.leased;
        let mut players = BySide::from_fn(|side| {
            self.entrants[side].seat(lease.game.0, side, seed, &self.context.moderator)
        });
        let mut gates = BySide::from_fn(|side| {
            let spender = Spender::Seat(lease, side);
            let player = self.leased.players[side];
            LedgerGate::new(self.context.clone(), spender, Some(player), self.stop.clone())
        });
        let is_free = self.is_free();
        if !is_free {
            let game = &self.leased.game;
            let players = self.leased.players;
            let seat = |side| (players[side], self.entrants[side].config());
            self.context
                .purse
                .open(lease.game, Tab::new(seat, game.plies(), game.setup().most_plies()));
        }
        if !is_free && !self.leased.is_first_claim() {
            self.take_up_paid_work(&mut gates).await?;
        }
        if self.leased.game.pause().is_some() {
            self.leased.game.note(Event::Resumed);
        }

        let mut last_saved = Instant::now();
        let mut turn = person::Turn::new(self);
        // A long book line can reach the move limit by itself.
        while self.leased.game.outcome().is_none() {
            if self.stop.is_cancelled() || self.context.drain.is_cancelled() {
                return Ok(Some(Consequence::Pause(Pause::interrupted())));
            }
            let side = self.leased.game.turn();
            // Only the first call overlaps with starting the engines.
            if !self.context.is_introduced()
                && (self.progressed || self.entrants[side].client().is_none())
                && let Some(pause) = self.wait_for_engines().await?
            {
                return Ok(Some(Consequence::Pause(pause)));
            }
            if !is_free && self.attend_to_chat_and_actions(&mut turn).await? {
                // That was this step.
            } else if let Some(player) = &mut players[side] {
                gates[side].set_ply(self.leased.game.plies());
                if let Err(setback) =
                    player.act(&mut self.leased.game, &mut gates[side], &self.stop).await
                {
                    return self.consequence(setback, side, &mut gates[side]).map(Some);
                }
            } else {
                self.save().await?;
                self.wait_for_person(&mut turn).await;
                continue;
            }
            let game = &self.leased.game;
            (self.progressed, self.was_rejected) = (true, false);
            if game.outcome().is_some() {
                break;
            }
            // A bot answers at once, so its move is saved with the one before.
            let bot_is_next =
                matches!(self.entrants[game.turn()].config(), PlayerConfig::Bot { .. });
            self.leased.stamp();
            let is_watched = self.context.broadcast.has_audience();
            let interval = if is_watched { BATCH_INTERVAL } else { FREE_MOVES_SAVE_INTERVAL };
            if !is_free && !bot_is_next || last_saved.elapsed() > interval {
                self.save().await?;
                last_saved = Instant::now();
            }
        }
        Ok(None)
    }

    /// Whether playing it again would cost neither money nor a person's time.
    fn is_free(&self) -> bool {
        self.leased.person.is_none()
            && Side::BOTH.iter().all(|side| self.entrants[*side].client().is_none())
    }

    async fn take_up_paid_work(
        &mut self,
        gates: &mut BySide<LedgerGate>,
    ) -> Result<(), StoreError> {
        let game = &self.leased.game;
        let mut last_call_used = 0;
        for event in game.events() {
            if let Event::Reply { side, reply } = event {
                last_call_used = reply.call;
                self.entrants[*side].client().inspect(|client| client.assume_working());
                self.context.purse.admit(self.leased.lease.game);
            }
        }
        gates[game.turn()].recall_answers_after(last_call_used, game.plies()).await
    }

    async fn wait_for_engines(&self) -> Result<Option<Pause>, StoreError> {
        match self.stop.run_until_cancelled(self.context.introduce()).await {
            Some(Ok(())) => Ok(None),
            Some(Err(ArenaError::Setup(reason))) => {
                Ok(Some(Pause::of_run(PauseCause::Setup, Problem::read(reason))))
            }
            Some(Err(ArenaError::Store(error))) => Err(error),
            None => Ok(Some(Pause::interrupted())),
        }
    }

    fn consequence(
        &self,
        setback: Setback,
        side: Side,
        gate: &mut LedgerGate,
    ) -> Result<Consequence, StoreError> {
        Ok(Consequence::Pause(match setback {
            Setback::Setup(reason) => Pause::of_run(PauseCause::Setup, Problem::read(reason)),
            Setback::Ask(AskError::Interrupted) => Pause::interrupted(),
            Setback::Ask(AskError::Closed(_)) => gate.why_closed()?,
            Setback::Ask(AskError::Failed { failure, since }) => {
                let config =
                    self.entrants[side].config().as_model().expect("only models make calls");
                return Ok(Consequence::of(failure, since, config, self.was_rejected));
            }
        }))
    }

    async fn save(&mut self) -> Result<(), StoreError> {
        self.context.store.save(&mut self.leased).await?;
        let game = &self.leased.game;
        log(game, std::mem::replace(&mut self.events_logged, game.events().len()));
        tracing::Span::current().record("ply", game.plies());
        let _ =
            self.updates.send(Update::Moved { game: self.leased.lease.game, plies: game.plies() });
        Ok(())
    }
}

fn log(game: &Game, from: usize) {
    let (earlier, new) = game.events().split_at(from);
    let mut ply = earlier.iter().filter(|event| matches!(event, Event::Move { .. })).count();
    for event in new {
        ply += usize::from(matches!(event, Event::Move { .. }));
        match event {
            Event::Move { side, san, ms, .. } => {
                tracing::info!(ply, "{side} plays {san} after {ms} ms")
            }
            Event::InvalidMove { side, invalid } => {
                tracing::info!(ply, "{side} tries {:?}: {invalid}", invalid.attempt)
            }
            Event::Chat { side, text } => tracing::info!(ply, "{side} says {text:?}"),
            Event::Prompt { side, text, .. } => tracing::debug!(ply, "{side} is told {text:?}"),
            Event::Reply { side, reply } => tracing::debug!(ply, "{side} replies {:?}", reply.text),
            Event::Compaction { side, tokens, .. } => {
                tracing::info!(ply, "{side}'s {tokens} tokens are compacted")
            }
            Event::Paused { reason, .. } => tracing::info!(ply, "paused: {reason}"),
            Event::Unranked { reason } => tracing::warn!(ply, "the game is unranked: {reason}"),
            Event::End(outcome) => tracing::info!(ply, "{} {}", outcome.result, outcome.describe()),
            _ => {}
        }
    }
}

fn taken_over(id: GameId) -> Stopped {
    let pause = Pause::of_run(PauseCause::Interrupted, Problem::read(StoreError::LeaseLost(id)));
    Stopped::Paused { pause, progressed: false, player: None }
}

async fn abandon_after_bug(
    context: &Context,
    id: GameId,
    detail: String,
) -> Result<Stopped, StoreError> {
    let Some(mut leased) = context.store.seize_game(context.owner, id).await? else {
        return Ok(taken_over(id));
    };
    leased.game.abandon(Ending::Internal, detail);
    context.store.save(&mut leased).await?;
    Ok(Stopped::Over { result: GameResult::Open, was_quick: false })
}
