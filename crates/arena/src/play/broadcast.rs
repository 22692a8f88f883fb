//! Passes the words of calls in flight on to the database, while a server is there to show them.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use plyground_game::Side;
use plyground_llm::Glimpse;
use plyground_store::{Delta, GameId, Store};

pub(crate) const BATCH_INTERVAL: Duration = Duration::from_millis(50);
const BATCHES_PER_LOOK_AT_THE_AUDIENCE: u32 = 10;

#[derive(Default)]
pub(crate) struct Broadcast {
    /// By call, what has not been written yet. It waits for an audience, who then miss nothing.
    unsent: Mutex<HashMap<i64, Delta>>,
    has_audience: AtomicBool,
}

impl Broadcast {
    pub(crate) fn start(store: &Store) -> Arc<Broadcast> {
        let broadcast = Arc::default();
        tokio::spawn(write_batches(Arc::downgrade(&broadcast), store.clone()));
        broadcast
    }

    pub(crate) fn has_audience(&self) -> bool {
        self.has_audience.load(Ordering::Relaxed)
    }

    pub(crate) fn add(&self, game: GameId, side: Side, call: i64, glimpse: &Glimpse) {
        let mut unsent = self.unsent();
        let (reasoning, text) = Default::default();
        let delta =
            unsent.entry(call).or_insert(Delta { game, side, call, part: 1, reasoning, text });
        delta.reasoning += &glimpse.reasoning;
        delta.text += &glimpse.text;
    }

    pub(crate) fn end(&self, call: i64) {
        self.unsent().remove(&call);
    }

    fn take_batch(&self) -> Vec<Delta> {
        let take = |delta: &mut Delta| {
            let (reasoning, text) =
                (std::mem::take(&mut delta.reasoning), std::mem::take(&mut delta.text));
            delta.part += 1;
            Delta { reasoning, text, part: delta.part - 1, ..*delta }
        };
        let has_words = |delta: &&mut Delta| !(delta.reasoning.is_empty() && delta.text.is_empty());
        self.unsent().values_mut().filter(has_words).map(take).collect()
    }

    fn unsent(&self) -> MutexGuard<'_, HashMap<i64, Delta>> {
        self.unsent.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Nothing depends on deltas, so no failure here is reported.
async fn write_batches(broadcast: Weak<Broadcast>, store: Store) {
    let mut has_written = false;
    for tick in (0..BATCHES_PER_LOOK_AT_THE_AUDIENCE).cycle() {
        tokio::time::sleep(BATCH_INTERVAL).await;
        let Some(broadcast) = broadcast.upgrade() else { return };
        if tick == 0 {
            broadcast
                .has_audience
                .store(store.has_audience().await.unwrap_or(false), Ordering::Relaxed);
        }
        let batch = if broadcast.has_audience() { broadcast.take_batch() } else { Vec::new() };
        // An empty batch still sweeps away what is over.
        let sweeps = has_written && tick == 0;
        if sweeps || !batch.is_empty() {
            has_written = !broadcast.unsent().is_empty();
            let _ = store.add_deltas(batch).await;
        }
    }
}
