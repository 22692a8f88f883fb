//! What happens at a table without a player being asked: a person acts, or held chat is released.

use std::time::{Duration, Instant};

use plyground_game::{Ending, read_uci};
use plyground_players::PlayerConfig;
use plyground_store::{Action, GameId, StoreError};
use tokio::sync::broadcast;

use super::Table;

/// For a person whose requests reach another process.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
const MODERATION_RETRY_INTERVAL: Duration = Duration::from_secs(5);

/// The clock of a person's turn. It begins anew when the game is taken up, so no outage runs a person's clock.
pub(super) struct Turn {
    plies: u32,
    began: Instant,
    next_moderation: Instant,
    bell: Option<broadcast::Receiver<GameId>>,
}

impl Turn {
    pub(super) fn new(table: &Table) -> Turn {
        let now = Instant::now();
        let bell = table.leased.person.map(|_| table.context.store.bell());
        Turn {
            plies: table.leased.game.plies(),
            began: now,
            next_moderation: now + MODERATION_RETRY_INTERVAL,
            bell,
        }
    }
}

impl Table {
    /// Releases held chat and takes the person's actions. Returns whether anything came of it.
    pub(super) async fn attend_to_chat_and_actions(
        &mut self,
        turn: &mut Turn,
    ) -> Result<bool, StoreError> {
        let events_before = self.leased.game.events().len();
        let plies = self.leased.game.plies();
        if std::mem::replace(&mut turn.plies, plies) != plies {
            turn.began = Instant::now();
        }
        let moderator = &self.context.moderator;
        if let Some(text) =
            self.leased.game.held_chat().filter(|_| turn.next_moderation <= Instant::now())
        {
            let screening = moderator.screen(text).await;
            self.leased.game.release_chat(screening);
            turn.next_moderation = Instant::now() + MODERATION_RETRY_INTERVAL;
        }
        if let Some(side) = self.leased.person {
            let thought = turn.began.elapsed();
            let actions = self.context.store.take_aged_actions(&mut self.leased).await?;
            let taken_after = turn.began.elapsed();
            for (action, age) in actions {
                // A move took until it was stored, however long it then waited for us.
                let took = taken_after.saturating_sub(age);
                if matches!(action, Action::Move { .. }) {
                    self.end_if_overdue(took);
                }
                let game = &mut self.leased.game;
                match action {
                    Action::Move { ply, uci } if ply == game.plies() && game.turn() == side => {
                        read_uci(&uci, game.position())
                            .into_iter()
                            .for_each(|chosen| game.play(chosen, took.as_millis() as u64));
                    }
                    Action::Move { .. } => {}
                    Action::Say(text) => {
                        _ = game.say(side, &text, self.context.moderator.screen(&text).await)
                    }
                    Action::Draw => game.offer_draw(side),
                }
            }
            if self.leased.game.plies() == plies {
                self.end_if_overdue(thought);
            }
        }
        Ok(self.leased.game.events().len() > events_before)
    }

    /// Waits until there may be news.
    pub(super) async fn wait_for_person(&self, turn: &mut Turn) {
        let Some(bell) = &mut turn.bell else { return };
        let rings =
            async { while bell.recv().await.is_ok_and(|game| game != self.leased.lease.game) {} };
        let _ = tokio::time::timeout(POLL_INTERVAL, rings).await;
    }

    fn end_if_overdue(&mut self, thought: Duration) {
        let game = &mut self.leased.game;
        let PlayerConfig::Person { idle_after } = self.entrants[game.turn()].config() else {
            return;
        };
        match game.clock_ms(game.turn()) {
            Some(left) if thought.as_millis() as i64 > left => {
                game.forfeit(Ending::Time, "the clock ran out".to_owned())
            }
            None if idle_after.is_some_and(|limit| thought > limit) => {
                game.abandon(Ending::Idle, "nobody moved".to_owned())
            }
            _ => {}
        }
    }
}
