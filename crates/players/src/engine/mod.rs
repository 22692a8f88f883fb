//! A UCI engine in a seat.

mod entrant;
mod seat;

use std::sync::Arc;

use async_trait::async_trait;
use plyground_engine::EngineError;
use plyground_game::{Ending, Event, Game, read_uci};
use plyground_llm::{AskError, Gate};
use tokio_util::sync::CancellationToken;

use crate::{Player, Setback};
pub(crate) use entrant::EngineEntrant;
pub use entrant::Identities;
use entrant::Started;
pub use seat::{EngineSeat, Strength};

pub(crate) struct EnginePlayer {
    entrant: Arc<EngineEntrant>,
    game_id: i64,
    has_moved: bool,
}

impl EnginePlayer {
    pub(crate) fn new(entrant: Arc<EngineEntrant>, game_id: i64) -> EnginePlayer {
        EnginePlayer { entrant, game_id, has_moved: false }
    }
}

#[async_trait]
impl Player for EnginePlayer {
    async fn act(
        &mut self,
        game: &mut Game,
        _: &mut dyn Gate,
        stop: &CancellationToken,
    ) -> Result<(), Setback> {
        let Started { seat, pool, was_replaced, .. } =
            self.entrant.start().await.map_err(Setback::Setup)?;
        if !std::mem::replace(&mut self.has_moved, true) && *was_replaced {
            let reason = "an engine's binary changed during the run".to_owned();
            game.note(Event::Unranked { reason });
        }
        let search = stop.run_until_cancelled(pool.search(self.game_id, game)).await;
        let search = search.ok_or(AskError::Interrupted)?;
        let (side, score_cp) = (game.turn(), search.score_cp());
        game.note(Event::EngineLog { side, lines: search.lines, score_cp });
        match search.best_move.map(|text| read_uci(&text, game.position())) {
            Ok(Ok(chosen)) => game.play(chosen, search.elapsed.as_millis() as u64),
            Ok(Err(invalid)) => {
                pool.discard(self.game_id);
                let detail = format!("the engine played '{}'", invalid.attempt);
                game.reject(invalid);
                game.forfeit(Ending::IllegalMove, detail);
            }
            Err(error @ EngineError::Exited { .. }) => {
                game.forfeit(Ending::Crash, format!("the engine {error}"));
            }
            Err(error @ EngineError::TimedOut { .. }) => {
                game.forfeit(Ending::Time, format!("the engine {error}"));
            }
            // Generated engines come and go while a competition runs.
            Err(_) if seat.program.home.is_some() && !seat.program.path.exists() => {
                game.abandon(Ending::Cancelled, format!("{} was removed", seat.name()));
            }
            Err(error) => {
                return Err(Setback::Setup(format!("'{}' {error}", seat.program.path.display())));
            }
        }
        // A fast engine never makes us wait, and would keep everything else off this thread.
        tokio::task::coop::consume_budget().await;
        Ok(())
    }
}

impl Drop for EnginePlayer {
    fn drop(&mut self) {
        self.entrant.pool().inspect(|pool| pool.release(self.game_id));
    }
}
