use std::{mem, pin::pin, time::Duration};

use futures_util::{StreamExt, TryStreamExt, stream};
use plyground_game::{Ending, Game};
use plyground_players::Moderator;
use plyground_store::{GameFilter, GameId, GameRecord, Owner, RunId, Store, StoreError};
use tokio::task::JoinHandle;

const LEASE: Duration = Duration::from_secs(30);
const LONGEST_HEARTBEAT: Duration = Duration::from_secs(5);
const LONG_SILENCE: Duration = Duration::from_secs(5);
const CANCELLED_AT_ONCE: usize = 64;

/// This process as a player of games: it holds their leases, and keeps them alive.
pub struct Arena {
    pub(crate) store: Store,
    pub(crate) owner: Owner,
    pub(crate) moderator: Moderator,
    /// `None` for an onlooker.
    heartbeat: Option<JoinHandle<()>>,
}

impl Arena {
    pub async fn join(store: &Store) -> Result<Arena, StoreError> {
        Arena::join_with_lease(store, LEASE).await
    }

    /// Others take over what this process holds once it has been silent for `lease`.
    pub async fn join_with_lease(store: &Store, lease: Duration) -> Result<Arena, StoreError> {
        let owner = store.register(lease).await?;
        let heartbeat = tokio::spawn(beat(store.clone(), owner, LONGEST_HEARTBEAT.min(lease / 4)));
        Ok(Arena { owner, heartbeat: Some(heartbeat), ..Arena::onlooker(store) })
    }

    /// One that plays nothing, for the site of a database that is read-only.
    pub fn onlooker(store: &Store) -> Arena {
        let (store, moderator) = (store.clone(), Moderator::default());
        Arena { store, owner: Owner::NOBODY, moderator, heartbeat: None }
    }

    /// Sets who screens chat. Without this, it passes only the built-in filter.
    pub fn moderated_by(self, moderator: Moderator) -> Arena {
        Arena { moderator, ..self }
    }

    /// Gives up all that this process holds.
    pub async fn leave(&self) -> Result<(), StoreError> {
        let Some(heartbeat) = &self.heartbeat else { return Ok(()) };
        heartbeat.abort();
        self.store.deregister(self.owner).await
    }

    /// Ends a run's unfinished games, unscored. Returns how many, or `None` if another process is
    /// playing it.
    pub async fn cancel(&self, run: RunId) -> Result<Option<usize>, StoreError> {
        if !self.store.claim_run(self.owner, run).await? {
            return Ok(None);
        }
        let cancelled = self.cancel_games(run, "by the user", |_| true).await?;
        self.store.release_run(self.owner, run, true).await?;
        Ok(Some(cancelled))
    }

    /// Ends a game, unscored, whoever is playing it. Returns false if it was already over.
    pub async fn cancel_game(&self, id: GameId, why: &str) -> Result<bool, StoreError> {
        self.end_game(id, |game| game.abandon(Ending::Cancelled, why.to_owned())).await
    }

    pub(crate) async fn end_game(
        &self,
        id: GameId,
        end: impl Fn(&mut Game),
    ) -> Result<bool, StoreError> {
        while let Some(mut leased) = self.store.seize_game(self.owner, id).await? {
            end(&mut leased.game);
            match self.store.save(&mut leased).await {
                // Somebody else seized it in turn.
                Err(StoreError::LeaseLost(_)) => {}
                saved => return saved.map(|()| true),
            }
        }
        Ok(false)
    }

    /// Ends those of a run's unfinished games that are `chosen`, whoever is playing them.
    pub(crate) async fn cancel_games(
        &self,
        run: RunId,
        why: &str,
        chosen: impl Fn(&GameRecord) -> bool,
    ) -> Result<usize, StoreError> {
        let cancel = async |id| self.cancel_game(id, why).await.map(usize::from);
        let games = self.store.games(&GameFilter::unfinished_in(run)).await?;
        let jobs: Vec<_> =
            games.iter().filter(|game| chosen(game)).map(|game| cancel(game.id)).collect();
        let cancelled: Vec<usize> =
            stream::iter(jobs).buffer_unordered(CANCELLED_AT_ONCE).try_collect().await?;
        Ok(cancelled.iter().sum())
    }
}

async fn beat(store: Store, owner: Owner, interval: Duration) {
    let mut was_away = false;
    loop {
        tokio::time::sleep(interval).await;
        // The pool tries a server that is down for half a minute before it fails.
        let mut renewal = pin!(store.renew(owner));
        let soon = tokio::time::timeout(LONG_SILENCE, &mut renewal).await;
        if !matches!(soon, Ok(Ok(()))) && !mem::replace(&mut was_away, true) {
            tracing::warn!("the database does not answer; waiting for it");
        }
        let renewed = match soon {
            Ok(renewed) => renewed,
            Err(_) => renewal.await,
        };
        match renewed {
            Ok(()) if mem::take(&mut was_away) => tracing::warn!("the database answers again"),
            Ok(()) => {}
            Err(error) => tracing::warn!("could not renew our leases: {error}"),
        }
    }
}
