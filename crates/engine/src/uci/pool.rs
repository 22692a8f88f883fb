use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use plyground_game::Game;
use tokio::sync::Semaphore;

use super::{EngineConfig, Search, session::Session};

/// The processes of one engine, lent out a search at a time.
///
/// A game gets the process that it had before while there are enough to go round. A thousand games
/// that mostly wait for a model share a few.
pub struct Pool {
    config: EngineConfig,
    capacity: usize,
    searches: Semaphore,
    idle: Mutex<Vec<Idle>>,
}

struct Idle {
    session: Session,
    /// The game that it last searched for, until that game is over.
    game: Option<i64>,
}

impl Pool {
    pub fn new(config: EngineConfig, capacity: usize) -> Pool {
        Pool { config, capacity, searches: Semaphore::new(capacity), idle: Mutex::default() }
    }

    /// Searches the current position of the game numbered `game_id`.
    pub async fn search(&self, game_id: i64, game: &Game) -> Search {
        let _turn = self.searches.acquire().await.expect("the semaphore is never closed");
        let mut lent = match self.take_idle(game_id) {
            Some(idle) => idle,
            None => match Session::start(&self.config).await {
                Ok(session) => Idle { session, game: None },
                Err(error) => {
                    return Search {
                        best_move: Err(error),
                        elapsed: Duration::ZERO,
                        lines: Vec::new(),
                    };
                }
            },
        };
        let search = lent.session.search(game, self.config.limit, lent.game != Some(game_id)).await;
        // A process that failed is dropped, which kills it. The next search starts another.
        if search.best_move.is_ok() {
            self.idle().push(Idle { session: lent.session, game: Some(game_id) });
        }
        search
    }

    /// Frees the process that was kept for a game.
    pub fn release(&self, game_id: i64) {
        for idle in self.idle().iter_mut() {
            idle.game = idle.game.filter(|game| *game != game_id);
        }
    }

    /// The game's own process, else a free one, else another game's if no more may be started.
    fn take_idle(&self, game_id: i64) -> Option<Idle> {
        let mut idle = self.idle();
        let searching = self.capacity - self.searches.available_permits();
        let is_full = idle.len() + searching > self.capacity;
        let kept_for = |game| idle.iter().position(|idle| idle.game == game);
        let at = kept_for(Some(game_id)).or_else(|| kept_for(None)).or(is_full.then_some(0))?;
        Some(idle.remove(at))
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Idle>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
