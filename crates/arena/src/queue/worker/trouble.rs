//! What a game's trouble means in the queue, where nobody is watching. It is stored before the game
//! is let go, so that no other worker walks into the same.

use std::time::Duration;

use async_trait::async_trait;
use plyground_game::{Ending, PauseCause};
use plyground_store::{EntrantId, LeasedGame, Store, StoreError, now_ms};

use crate::play::{Backoff, Consequence, Pause, PausePolicy, Reach};

const WAIT_FOR_CREDIT: Duration = Duration::from_secs(300);
const DAY: Duration = Duration::from_secs(86_400);
/// A player rests for a day after this many games in a row are given up, and twice as long after
/// each one more.
const DEAD_GAMES_TO_REST: u32 = 2;
const LONGEST_REST: Duration = Duration::from_secs(7 * 86_400);

/// The queue's policy for pauses.
pub(super) struct Unattended {
    /// A game whose provider has failed for this long is unscored.
    pub(super) give_up_after: Duration,
}

#[async_trait]
impl PausePolicy for Unattended {
    async fn review(
        &self,
        store: &Store,
        leased: &LeasedGame,
        consequence: Option<Consequence>,
        progressed: bool,
    ) -> Result<Option<Consequence>, StoreError> {
        let consequence = match consequence {
            Some(Consequence::Pause(pause)) => {
                Some(of_pause(store, self.give_up_after, leased, pause, progressed).await?)
            }
            other => other,
        };
        match &consequence {
            None => store.clear_dead_games(leased.players).await?,
            Some(Consequence::Abandon(Ending::ProviderError | Ending::Refused, why)) => {
                tracing::warn!("game {} is given up: {why}", leased.lease.game);
                count_dead_game(store, leased.players[leased.game.turn()]).await?
            }
            Some(_) => {}
        }
        Ok(consequence)
    }
}

async fn of_pause(
    store: &Store,
    give_up_after: Duration,
    leased: &LeasedGame,
    pause: Pause,
    progressed: bool,
) -> Result<Consequence, StoreError> {
    let lease = leased.lease;
    let player = leased.players[leased.game.turn()];
    match (pause.cause, pause.reach) {
        (PauseCause::Interrupted | PauseCause::Halted, _) | (_, Reach::Cooling) => {}
        (PauseCause::Budget, Reach::Run) => {
            store.pause_run(lease.run, &pause.reason, Duration::MAX).await?
        }
        (PauseCause::Budget, Reach::Day) => {
            let today = Duration::from_millis(now_ms().cast_unsigned() % DAY.as_millis() as u64);
            store.pause_run(lease.run, &pause.reason, DAY - today).await?;
        }
        (PauseCause::Budget, _) => return Ok(Consequence::Abandon(Ending::Budget, pause.reason)),
        // An empty account is the operator's to fill, however long that takes.
        (PauseCause::Quota, _) => store.cool_down(player, &pause.reason, WAIT_FOR_CREDIT).await?,
        (PauseCause::Provider | PauseCause::Rejected | PauseCause::Setup, reach) => {
            let stall = store.note_stall(lease, player, progressed).await?;
            // Else a dead model's games would each be waited for in turn.
            if stall.of_game.max(stall.of_endpoint) >= give_up_after {
                return Ok(Consequence::Abandon(Ending::ProviderError, pause.reason));
            }
            store.defer_game(lease, Backoff::OF_THE_QUEUE.wait(stall.of_game, None)).await?;
            if let Reach::Passing { retry_after, .. } = reach {
                let wait = Backoff::OF_THE_QUEUE.wait(stall.of_endpoint, retry_after);
                store.cool_down(player, &pause.reason, wait).await?;
            }
        }
    }
    Ok(Consequence::Pause(pause))
}

async fn count_dead_game(store: &Store, player: EntrantId) -> Result<(), StoreError> {
    match store.count_dead_game(player).await?.checked_sub(DEAD_GAMES_TO_REST) {
        Some(more) => store.rest(player, LONGEST_REST.min(DAY * 2_u32.pow(more.min(3)))).await,
        None => Ok(()),
    }
}
