use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::sync::Mutex;

use crate::error::Result;

/// An answer that is made faster than this is never kept, so a small database is always up to date.
const WORTH_KEEPING: Duration = Duration::from_millis(10);
/// An answer is kept for this many times as long as it took, which bounds its share of a core.
const KEPT_FOR_TIMES_ITS_COST: u32 = 20;

/// An answer that has been due for longer is of a quiet time, and may be far out of date.
const LONGEST_OVERDUE: Duration = Duration::from_secs(2);

/// A costly answer. When it has just come due, the old one is still given while a new one is made.
pub(crate) struct Cached<T>(Arc<Mutex<Option<Kept<T>>>>);

struct Kept<T> {
    value: Arc<T>,
    /// `None` while the next is being made.
    due: Option<Instant>,
}

impl<T> Default for Cached<T> {
    fn default() -> Cached<T> {
        Cached(Arc::default())
    }
}

impl<T: Send + Sync + 'static> Cached<T> {
    pub(crate) async fn get(
        &self,
        make: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<Arc<T>> {
        let mut slot = self.0.lock().await;
        slot.take_if(|kept| kept.due.is_some_and(|due| due.elapsed() > LONGEST_OVERDUE));
        let Some(kept) = &mut *slot else {
            let (value, kept) = timed(make).await?;
            *slot = kept;
            return Ok(value);
        };
        if kept.due.take_if(|due| *due <= Instant::now()).is_some() {
            let slot = self.0.clone();
            tokio::spawn(async move {
                let kept = timed(make).await.ok().and_then(|(_, kept)| kept);
                *slot.lock().await = kept;
            });
        }
        Ok(kept.value.clone())
    }
}

async fn timed<T>(make: impl Future<Output = Result<T>>) -> Result<(Arc<T>, Option<Kept<T>>)> {
    let started = Instant::now();
    let (value, cost) = (Arc::new(make.await?), started.elapsed());
    let due = Some(Instant::now() + cost * KEPT_FOR_TIMES_ITS_COST);
    Ok((value.clone(), (cost > WORTH_KEEPING).then_some(Kept { value, due })))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_first_to_ask_after_a_quiet_time_gets_a_new_answer() {
        for (overdue, expected) in [(Duration::ZERO, "old"), (2 * LONGEST_OVERDUE, "new")] {
            let kept = Kept { value: Arc::new("old"), due: Some(Instant::now() - overdue) };
            let cached = Cached(Arc::new(Mutex::new(Some(kept))));
            assert_eq!(cached.get(async { Ok("new") }).await.ok().as_deref(), Some(&expected));
        }
    }
}
