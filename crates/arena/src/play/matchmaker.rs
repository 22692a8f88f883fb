use std::time::Instant;

use async_trait::async_trait;
use plyground_game::GameResult;
use plyground_store::GameId;

use super::{Context, RunEnd, Update};
use crate::ArenaError;

/// The pairing policy of a run that chooses its games as it goes.
///
/// All that it knows it reads from the store, so it can be made anew at any time.
#[async_trait]
pub(crate) trait Matchmaker: Send {
    /// Stores up to `room` games that can start now.
    async fn next_games(
        &mut self,
        context: &Context,
        room: usize,
    ) -> Result<Vec<GameId>, ArenaError>;

    /// Notes that a game is over, or with no `result` that it is paused. Returns any news.
    async fn game_stopped(
        &mut self,
        context: &Context,
        game: GameId,
        result: Option<GameResult>,
    ) -> Result<Option<Update>, ArenaError>;

    /// When it may have games again, though none has stopped.
    fn wakes_at(&self) -> Option<Instant> {
        None
    }

    /// How the run ends, now that no game is in play and none could be started.
    fn end(&self) -> RunEnd;
}
