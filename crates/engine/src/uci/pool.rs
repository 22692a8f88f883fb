use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    time::{Duration, Instant},
};

use plyground_game::{Game, Setup, fen};
use tokio::sync::Semaphore;

use super::{
    EngineConfig, Search,
    dialect::{Dialect, History},
    go::Go,
    session::Session,
};

/// A process that no game has wanted for this long is ended. Fifty engines cannot all keep theirs.
const KEPT_FREE_FOR: Duration = Duration::from_secs(5);

/// The processes of one engine, lent out a search at a time.
///
/// A game gets the process that it had before while there are enough to go round. A thousand games
/// that mostly wait for a model share a few.
pub struct Pool {
    config: EngineConfig,
    dialect: Dialect,
    capacity: usize,
    searches: Semaphore,
    idle: Arc<Mutex<Vec<Idle>>>,
}

struct Idle {
    session: Box<Session>,
    history: History,
    user: User,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum User {
    /// The game that it last searched for, until that game is over.
    Game(i64),
    NobodySince(Instant),
}

impl Pool {
    pub fn new(config: EngineConfig, capacity: usize) -> Pool {
        let (dialect, idle) = Default::default();
        tokio::spawn(end_unwanted(Arc::downgrade(&idle)));
        Pool { config, dialect, capacity, searches: Semaphore::new(capacity), idle }
    }

    /// What the engine did when probed, if it cannot be given a game that starts as `setup` does.
    pub async fn why_it_cannot_start_from(&self, setup: &Setup) -> Option<String> {
        self.dialect.why_not(&self.config, setup).await
    }

    /// Searches the current position of the game numbered `game_id`.
    pub async fn search(&self, game_id: i64, game: &Game) -> Search {
        let needs_fen = self.dialect.needs_fen(&self.config, game.setup()).await;
        let _turn = self.searches.acquire().await.expect("the semaphore is never closed");
        let (mut session, mut history, preamble) = match self.take_idle(game_id) {
            Some(Idle { session, history, user }) if user == User::Game(game_id) => {
                (session, history, String::new())
            }
            Some(Idle { session, .. }) => {
                (session, History::default(), self.config.preamble(false))
            }
            None => match Box::pin(Session::start(&self.config)).await {
                Ok(session) => (Box::new(session), History::default(), self.config.preamble(true)),
                Err(failed) => return failed,
            },
        };
        let current = needs_fen.then(|| format!("position fen {}", fen(game.position())));
        let position = current.as_deref().unwrap_or_else(|| history.command(game));
        let search =
            session.search(&preamble, position, &Go::new(self.config.limit, game), game).await;
        // A process that failed is dropped, which kills it. The next search starts another.
        if search.best_move.is_ok() {
            lock(&self.idle).push(Idle { session, history, user: User::Game(game_id) });
        }
        search
    }

    /// Frees the process that was kept for a game.
    pub fn release(&self, game_id: i64) {
        for idle in lock(&self.idle).iter_mut().filter(|idle| idle.user == User::Game(game_id)) {
            idle.user = User::NobodySince(Instant::now());
        }
    }

    /// Ends the process that was kept for a game, which has shown that it cannot be trusted.
    pub fn discard(&self, game_id: i64) {
        lock(&self.idle).retain(|idle| idle.user != User::Game(game_id));
    }

    /// The game's own process, else a free one, else another game's if no more may be started.
    fn take_idle(&self, game_id: i64) -> Option<Idle> {
        let mut idle = lock(&self.idle);
        let searching = self.capacity - self.searches.available_permits();
        let is_full = idle.len() + searching > self.capacity;
        let own = idle.iter().position(|idle| idle.user == User::Game(game_id));
        let free = || idle.iter().rposition(|idle| matches!(idle.user, User::NobodySince(_)));
        let at = own.or_else(free).or(is_full.then_some(0))?;
        Some(idle.remove(at))
    }
}

async fn end_unwanted(idle: Weak<Mutex<Vec<Idle>>>) {
    let is_wanted = |idle: &Idle| match idle.user {
        User::Game(_) => true,
        User::NobodySince(then) => then.elapsed() < KEPT_FREE_FOR,
    };
    while idle.upgrade().map(|idle| lock(&idle).retain(is_wanted)).is_some() {
        tokio::time::sleep(KEPT_FREE_FOR).await;
    }
}

fn lock(idle: &Mutex<Vec<Idle>>) -> MutexGuard<'_, Vec<Idle>> {
    idle.lock().unwrap_or_else(PoisonError::into_inner)
}
