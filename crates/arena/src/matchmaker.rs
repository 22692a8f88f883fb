use std::time::Instant;

use async_trait::async_trait;
use plyground_game::GameResult;
use plyground_store::GameId;

use crate::{ArenaError, Purpose, Rater, RunEnd, Update, competition::Competition, run::Context};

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

    /// `result` is `None` for a game that is paused. Returns any news.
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

pub(crate) async fn load(context: &Context) -> Result<Option<Box<dyn Matchmaker>>, ArenaError> {
    Ok(match &context.plan.purpose {
        Purpose::Rating(_) => {
            let rater = Rater::load(&context.store, context.id, &context.plan).await?;
            rater.map(|rater| Box::new(rater) as _)
        }
        Purpose::Competition(plan) => Some(Box::new(Competition::load(context, plan).await?)),
        Purpose::Match | Purpose::Tournament(_) | Purpose::Generation(_) => None,
    })
}
