//! Who gets a reservation first when a budget cannot hold them all.

use std::{
    collections::HashSet,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use plyground_game::PauseCause;
use plyground_meter::Usd;
use plyground_store::{
    Account, CallId, Caps, Cooldown, GameId, Reservation, ReserveRequest, Scope, Store, StoreError,
};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::{Pause, pause::Reach};

/// Other processes settle without telling us.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// A longer cooldown pauses the game, which frees its place.
const LONGEST_QUIET_WAIT: Duration = Duration::from_secs(5);

/// A new game is let in only if the budget could still hold a call from each game already under
/// way. So money goes to finishing games, not to opening a hundred and finishing none.
pub(crate) struct Purse {
    store: Store,
    pub(crate) caps: Caps,
    under_way: Mutex<HashSet<GameId>>,
    /// Two queues, so that no game under way waits behind a new one.
    new_games: tokio::sync::Mutex<()>,
    waiting_games: tokio::sync::Mutex<()>,
    freed: Notify,
}

impl Purse {
    pub(crate) fn new(store: Store, caps: Caps) -> Purse {
        let (under_way, new_games, waiting_games, freed) = Default::default();
        Purse { store, caps, under_way, new_games, waiting_games, freed }
    }

    /// Reserves a call, waiting for others to settle if it does not fit yet.
    pub(crate) async fn reserve(
        &self,
        mut request: ReserveRequest,
        stop: &CancellationToken,
    ) -> Result<Result<CallId, Pause>, StoreError> {
        let game = request.spender.game();
        let is_shared = self.caps.run.or(self.caps.day).is_some() && request.amount() > Usd::ZERO;
        let is_new = is_shared && game.is_some_and(|game| !self.under_way().contains(&game));
        let queue = if is_new { &self.new_games } else { &self.waiting_games };
        // Waiting is rare, so a game under way joins its queue only once it has to.
        let mut place = if is_new { Some(queue.lock().await) } else { None };
        loop {
            let freed = self.freed.notified();
            if stop.is_cancelled() {
                return Ok(Err(Pause::interrupted()));
            }
            if is_new {
                request.headroom = request.amount().scaled(self.under_way().len() as u64, 1);
            }
            match self.store.reserve(request).await? {
                Reservation::Granted(call) => {
                    self.under_way().extend(game);
                    return Ok(Ok(call));
                }
                Reservation::Exhausted { scope, cap, account } => {
                    return Ok(Err(exhausted(scope, cap, account, request.amount())));
                }
                Reservation::Halted(reason) => {
                    let reason = format!(
                        "all calls are halted ({reason}); lift that with: plyground halt --lift"
                    );
                    return Ok(Err(Pause::of_run(PauseCause::Halted, reason)));
                }
                Reservation::Cooling(Cooldown { left, .. }) if left < LONGEST_QUIET_WAIT => {
                    stop.run_until_cancelled(tokio::time::sleep(left)).await;
                }
                Reservation::Cooling(Cooldown { endpoint, reason, .. }) => {
                    let reason = format!("{endpoint} is cooling down ({reason})");
                    return Ok(Err(Pause {
                        cause: PauseCause::Provider,
                        reason,
                        reach: Reach::Cooling,
                    }));
                }
                Reservation::Wait if place.is_none() => place = Some(queue.lock().await),
                Reservation::Wait => {
                    stop.run_until_cancelled(tokio::time::timeout(POLL_INTERVAL, freed)).await;
                }
            }
        }
    }

    /// Counts a game as under way.
    pub(crate) fn admit(&self, game: GameId) {
        self.under_way().insert(game);
    }

    pub(crate) fn settled(&self) {
        self.freed.notify_waiters();
    }

    /// The game is over or paused.
    pub(crate) fn leave(&self, game: GameId) {
        self.under_way().remove(&game);
        self.freed.notify_waiters();
    }

    fn under_way(&self) -> MutexGuard<'_, HashSet<GameId>> {
        self.under_way.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn exhausted(scope: Scope, cap: Usd, account: Account, needed: Usd) -> Pause {
    let flag =
        if scope == Scope::Run { "--budget".to_owned() } else { format!("--{scope}-budget") };
    let needed = needed.rounded_up();
    let Account { spent, assumed, .. } = account;
    let broken = if assumed > Usd::ZERO {
        format!(", up to {assumed} more on calls that broke off")
    } else {
        String::new()
    };
    let reason = match scope {
        Scope::Call => {
            format!("the next call may cost {needed}, over the call budget of {cap}; raise {flag}")
        }
        _ => format!(
            "the {scope} budget of {cap} has no room for another call ({spent} spent{broken}, and the next may cost {needed}); raise {flag}"
        ),
    };
    match scope {
        Scope::Call | Scope::Game => Pause::of_game(PauseCause::Budget, reason),
        Scope::Run => Pause::of_run(PauseCause::Budget, reason),
        Scope::Day => Pause { cause: PauseCause::Budget, reason, reach: Reach::Day },
    }
}
