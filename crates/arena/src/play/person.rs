//! Acting for the person of a game. Whoever calls these has checked who is asking.

use std::time::{Duration, Instant};

use plyground_game::{Game, PauseCause, Side, read_move, rules};
use plyground_store::{Action, GameId, GameRecord, Store, StoreError};

use super::Arena;
use crate::{
    ArenaError,
    records::{StoredEntrant, load_game},
};

const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Why a guest's request is turned down.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    Invalid(String),
    /// The game has moved on.
    #[error("{0}")]
    TooLate(String),
    #[error("{0}")]
    NotAllowed(String),
    #[error("{0}")]
    TooMany(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl From<ArenaError> for Refusal {
    fn from(error: ArenaError) -> Refusal {
        match error {
            ArenaError::Setup(problem) => Refusal::Invalid(problem),
            ArenaError::Store(error) => Refusal::Store(error),
        }
    }
}

impl Arena {
    /// Hands in a move, in any notation. With `after_plies`, only if the game is still there.
    pub async fn move_for_person(
        &self,
        record: &GameRecord,
        text: &str,
        after_plies: Option<u32>,
    ) -> Result<(), Refusal> {
        let (side, game) = seat_of(&self.store, record).await?;
        let too_late = || Refusal::TooLate("it is not your turn".to_owned());
        if game.turn() != side || after_plies.is_some_and(|plies| plies != game.plies()) {
            return Err(too_late());
        }
        let chosen =
            read_move(text, game.position()).map_err(|invalid| Refusal::Invalid(invalid.reason))?;
        let action =
            Action::Move { ply: game.plies(), uci: game.setup().variant().uci(chosen).to_string() };
        let has_moved =
            || Refusal::TooLate("it is not your turn, as you have moved already".to_owned());
        self.store.add_action(record.id, &action).await?.then_some(()).ok_or_else(has_moved)
    }

    pub async fn say_for_person(&self, record: &GameRecord, text: &str) -> Result<(), Refusal> {
        let (side, game) = seat_of(&self.store, record).await?;
        if !(1..=rules::CHAT_MAX_CHARS).contains(&text.trim().chars().count()) {
            return Err(Refusal::Invalid(format!(
                "a message has 1 to {} characters",
                rules::CHAT_MAX_CHARS
            )));
        } else if game.pause().is_some_and(|(cause, _)| cause != PauseCause::Interrupted) {
            return Err(Refusal::TooLate("the game is paused; say it once it goes on".to_owned()));
        } else if !self.has_chat(record).await? {
            return Err(Refusal::Invalid("chat is off in this game".to_owned()));
        }
        let is_taken = self
            .store
            .add_action_among(record.id, &Action::Say(text.to_owned()), game.messages_left(side))
            .await?;
        let too_many = || {
            Refusal::TooMany(format!(
                "you can send {} messages a turn",
                rules::CHAT_MESSAGES_PER_TURN
            ))
        };
        is_taken.then_some(()).ok_or_else(too_many)
    }

    /// Offers a draw, or accepts the one that stands.
    pub async fn draw_for_person(&self, record: &GameRecord) -> Result<(), Refusal> {
        let (side, game) = seat_of(&self.store, record).await?;
        let is_taken = game.draw_offer() != Some(side)
            && self.store.add_action(record.id, &Action::Draw).await?;
        is_taken
            .then_some(())
            .ok_or_else(|| Refusal::TooLate("your offer already stands".to_owned()))
    }

    /// Resigns. It takes the game from its worker, so it works while the opponent thinks or is paused.
    pub async fn resign_for_person(&self, record: &GameRecord) -> Result<(), Refusal> {
        let (side, _) = seat_of(&self.store, record).await?;
        self.end_game(record.id, |game| game.resign(side)).await?.then_some(()).ok_or_else(over)
    }

    pub async fn has_chat(&self, record: &GameRecord) -> Result<bool, StoreError> {
        let entrants = StoredEntrant::of_run(&self.store, record.run).await?;
        let mut seated = entrants.iter().filter(|entrant| record.side_of(entrant.id).is_some());
        Ok(seated.any(|entrant| entrant.as_model().is_some_and(|model| model.chat)))
    }

    /// The game once it `is_ready`, or as it is when `patience` has run out.
    pub async fn await_game(
        &self,
        id: GameId,
        patience: Duration,
        is_ready: impl Fn(&GameRecord) -> bool,
    ) -> Result<GameRecord, StoreError> {
        let mut bell = self.store.bell();
        let began = Instant::now();
        loop {
            let record = self
                .store
                .game(id)
                .await?
                .ok_or_else(|| StoreError::Damaged(format!("game {id} is gone")))?;
            if is_ready(&record) || record.status.is_over() || began.elapsed() > patience {
                return Ok(record);
            }
            let rings = async { while bell.recv().await.is_ok_and(|game| game != id) {} };
            let _ = tokio::time::timeout(POLL_INTERVAL, rings).await;
        }
    }
}

async fn seat_of(store: &Store, record: &GameRecord) -> Result<(Side, Game), Refusal> {
    let side = record
        .person
        .ok_or_else(|| Refusal::NotAllowed("no person plays in this game".to_owned()))?;
    let (_, game) = load_game(store, record).await?;
    game.outcome().map_or(Ok(()), |_| Err(over())).map(|()| (side, game))
}

fn over() -> Refusal {
    Refusal::TooLate("the game is over".to_owned())
}
