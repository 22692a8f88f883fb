//! Who gets a reservation first when a budget cannot hold them all.

use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use plyground_game::PauseCause;
use plyground_meter::Usd;
use plyground_store::{
    Account, CallId, Caps, Cooldown, EntrantId, GameId, Reservation, ReserveRequest, RunId, Scope,
    Store, StoreError,
};
use tokio::sync::{Notify, OnceCell};
use tokio_util::sync::CancellationToken;

use super::{Charge, Forecast, Pause, Reach, Tab, halted};
use crate::{
    problem::{Problem, setting},
    words,
};

/// Other processes settle without telling us.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// A longer cooldown pauses the game, which frees its place.
const LONGEST_QUIET_WAIT: Duration = Duration::from_secs(5);

/// A run's money. A game spends only what every older one can spare, however long they all go on. So
/// money goes to finishing games, and at most one is left half-played when it runs out.
pub(crate) struct Purse {
    store: Store,
    run: RunId,
    pub(crate) caps: Caps,
    books: Mutex<Books>,
    recalled: OnceCell<()>,
    /// Games that have yet to spend wait here, so that only the first of them asks the store.
    new_games: tokio::sync::Mutex<()>,
    freed: Notify,
}

#[derive(Default)]
struct Books {
    forecast: Forecast,
    /// The games in play that have begun to spend, oldest first, and those that have not.
    under_way: BTreeMap<GameId, Tab>,
    new: BTreeMap<GameId, Tab>,
}

impl Books {
    /// What a call of `game` must leave for the games before it, and for its own later calls.
    fn headroom(&self, game: GameId, amount: Usd) -> Usd {
        let (own, older) = match self.new.get(&game) {
            Some(own) => (Some(own), self.under_way.range(..)),
            None => (self.under_way.get(&game), self.under_way.range(..game)),
        };
        let for_older: Usd = older.map(|(_, tab)| self.forecast.worst(tab)).sum();
        let for_itself = own.map_or(Usd::ZERO, |tab| self.forecast.worst(tab) - amount);
        if for_older == Usd::ZERO { for_older } else { for_older + for_itself.max(Usd::ZERO) }
    }

    fn admit(&mut self, game: GameId) {
        if let Some(tab) = self.new.remove(&game) {
            self.under_way.insert(game, tab);
        }
    }
}

impl Purse {
    pub(crate) fn new(store: Store, run: RunId, caps: Caps) -> Purse {
        Purse {
            store,
            run,
            caps,
            books: Default::default(),
            recalled: Default::default(),
            new_games: Default::default(),
            freed: Default::default(),
        }
    }

    /// Reserves a call of `player`, waiting for others if it does not fit yet. Returns the call, and
    /// what was set aside for it.
    pub(crate) async fn reserve(
        &self,
        mut request: ReserveRequest,
        player: Option<EntrantId>,
        stop: &CancellationToken,
    ) -> Result<Result<(CallId, Option<Usd>), Pause>, StoreError> {
        self.recall().await?;
        let game = request.spender.game();
        let ceiling = request.ceiling;
        let is_shared = self.caps.run.or(self.caps.day).is_some() && request.amount() > Usd::ZERO;
        let sharer = game.filter(|_| is_shared);
        let is_new = sharer.is_some_and(|game| self.books().new.contains_key(&game));
        let _place = if is_new { Some(self.new_games.lock().await) } else { None };
        loop {
            let freed = self.freed.notified();
            if stop.is_cancelled() {
                return Ok(Err(Pause::interrupted()));
            }
            {
                let mut books = self.books();
                request.ceiling =
                    ceiling.map(|ceiling| books.forecast.reservation(player, ceiling));
                if let Some(game) = sharer {
                    books.under_way.entry(game).and_modify(|tab| tab.plies = request.ply);
                    request.headroom = books.headroom(game, request.amount());
                }
            }
            match self.store.reserve(request).await? {
                Reservation::Granted(call) => {
                    game.inspect(|game| self.admit(*game));
                    return Ok(Ok((call, request.ceiling)));
                }
                Reservation::Exhausted { scope, cap, account } => {
                    return Ok(Err(exhausted(scope, cap, account, request.amount())));
                }
                Reservation::Halted(reason) => {
                    return Ok(Err(Pause::of_run(PauseCause::Halted, halted(&reason))));
                }
                Reservation::Cooling(Cooldown { left, .. }) if left < LONGEST_QUIET_WAIT => {
                    stop.run_until_cancelled(tokio::time::sleep(left)).await;
                }
                Reservation::Cooling(Cooldown { endpoint, reason, .. }) => {
                    let problem = Problem::new(format!("{endpoint} is cooling down ({reason})"));
                    return Ok(Err(Pause::new(PauseCause::Provider, problem, Reach::Cooling)));
                }
                Reservation::Wait => {
                    stop.run_until_cancelled(tokio::time::timeout(POLL_INTERVAL, freed)).await;
                }
            }
        }
    }

    /// Whether the run's budget should see a `new` game through, beside the `open` ones.
    pub(crate) async fn affords(
        &self,
        new: &Tab,
        open: Vec<(GameId, Tab)>,
    ) -> Result<bool, StoreError> {
        let Some(cap) = self.caps.run else { return Ok(true) };
        self.recall().await?;
        let Account { spent, assumed, .. } = self.store.spent_by(self.run).await?;
        let books = self.books();
        let latest =
            |(game, stored): (GameId, Tab)| books.under_way.get(&game).cloned().unwrap_or(stored);
        let open: Vec<_> = open.into_iter().map(latest).collect();
        Ok(books.forecast.allows(new, &open, cap - spent - assumed, cap))
    }

    /// Enters a game that is about to be played.
    pub(crate) fn open(&self, game: GameId, tab: Tab) {
        self.books().new.insert(game, tab);
    }

    /// Counts a game as under way.
    pub(crate) fn admit(&self, game: GameId) {
        self.books().admit(game);
    }

    /// Notes a settled call. Returns true if it is the player's first to cost more than was reserved.
    pub(crate) fn charge(&self, player: Option<EntrantId>, charge: Charge) -> bool {
        self.books().forecast.charge(player, charge)
    }

    /// A reservation has been settled or withdrawn.
    pub(crate) fn release(&self) {
        self.freed.notify_waiters();
    }

    /// A game has reached a result.
    pub(crate) fn finish(&self, plies: u32) {
        self.books().forecast.finish_game(plies);
    }

    /// The game is over or paused.
    pub(crate) fn leave(&self, game: GameId) {
        let mut books = self.books();
        books.under_way.remove(&game);
        books.new.remove(&game);
        self.release();
    }

    /// Reads, once, what the run has spent before. Only a budget has a use for that.
    async fn recall(&self) -> Result<(), StoreError> {
        let read = async || {
            if self.caps != Caps::default() {
                let charges = self.store.charges(self.run).await?;
                let by_ply = self.store.charges_by_ply(self.run).await?;
                let lengths = self.store.lengths(self.run).await?;
                self.books().forecast = Forecast::recalled(charges, by_ply, lengths);
            }
            Ok(())
        };
        self.recalled.get_or_try_init(read).await.copied()
    }

    fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn exhausted(scope: Scope, cap: Usd, account: Account, needed: Usd) -> Pause {
    let budget = if scope == Scope::Run { "budget".to_owned() } else { format!("{scope}-budget") };
    let needed = needed.rounded_up();
    let Account { spent, assumed, .. } = account;
    let unknown = if assumed > Usd::ZERO {
        format!(", {assumed} set aside for calls of unknown cost")
    } else {
        String::new()
    };
    let cause = match scope {
        Scope::Call => format!("the next call may cost {needed}, over the call budget of {cap}"),
        _ => format!(
            "the {scope} budget of {cap} has no room for another call ({spent} spent{unknown}, and the next may cost {needed})"
        ),
    };
    let reach = match scope {
        Scope::Call | Scope::Game => Reach::Game,
        Scope::Run => Reach::Run,
        Scope::Day => Reach::Day,
    };
    Pause::new(
        PauseCause::Budget,
        Problem::new(cause).advise(words!["raise ", setting(budget)]),
        reach,
    )
}
