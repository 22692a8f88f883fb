use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::{sync::Notify, time::Instant};

/// Paces all calls to one provider.
///
/// There is no limit until the first 429. Each 429 then halves the calls in flight and holds
/// everybody back for as long as the provider asks, and each answer widens the limit a little.
#[derive(Debug)]
pub(crate) struct Limiter {
    state: Mutex<State>,
    /// Makes waiting first come, first served.
    queue: tokio::sync::Mutex<()>,
    changed: Notify,
}

#[derive(Debug)]
struct State {
    limit: f64,
    in_flight: u32,
    not_before: Instant,
    /// Counts the halvings. A burst of 429s to calls sent under one limit halves it once.
    generation: u64,
}

pub(crate) struct Permit<'a> {
    limiter: &'a Limiter,
    generation: u64,
}

impl Limiter {
    pub(crate) fn new() -> Limiter {
        let state =
            State { limit: f64::INFINITY, in_flight: 0, not_before: Instant::now(), generation: 0 };
        Limiter { state: Mutex::new(state), queue: Default::default(), changed: Notify::new() }
    }

    /// Waits for a turn. Fails with the provider's hold if that is longer than `longest_hold`.
    pub(crate) async fn acquire(&self, longest_hold: Duration) -> Result<Permit<'_>, Duration> {
        let _head_of_queue = self.queue.lock().await;
        loop {
            let hold = {
                let mut state = self.state();
                let hold = state.not_before.saturating_duration_since(Instant::now());
                if hold.is_zero() && f64::from(state.in_flight + 1) <= state.limit {
                    state.in_flight += 1;
                    return Ok(Permit { limiter: self, generation: state.generation });
                }
                hold
            };
            match hold {
                Duration::ZERO => self.changed.notified().await,
                hold if hold > longest_hold => return Err(hold),
                hold => tokio::time::sleep(hold).await,
            }
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Permit<'_> {
    pub(crate) fn answered(&self) {
        let mut state = self.limiter.state();
        state.limit += 0.05 + 1.0 / state.limit;
    }

    pub(crate) fn rate_limited(&self, retry_after: Option<Duration>) {
        let mut state = self.limiter.state();
        state.not_before = state.not_before.max(Instant::now() + retry_after.unwrap_or_default());
        if state.generation == self.generation {
            state.generation += 1;
            state.limit = (f64::from(state.in_flight) / 2.0).max(1.0);
        }
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.limiter.state().in_flight -= 1;
        self.limiter.changed.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn take_all(limiter: &Limiter, at_most: usize) -> Vec<Permit<'_>> {
        let mut permits = Vec::new();
        while permits.len() < at_most
            && let Ok(permit) =
                tokio::time::timeout(Duration::ZERO, limiter.acquire(Duration::ZERO)).await
        {
            permits.push(permit.unwrap());
        }
        permits
    }

    #[tokio::test]
    async fn a_burst_of_429s_halves_the_limit_once_and_answers_widen_it() {
        let limiter = Limiter::new();
        let burst = take_all(&limiter, 16).await;
        assert_eq!(burst.len(), 16);
        burst.into_iter().for_each(|permit| permit.rate_limited(None));

        let halved = take_all(&limiter, 16).await;
        assert_eq!(halved.len(), 8);
        halved.into_iter().for_each(|permit| permit.answered());
        assert_eq!(take_all(&limiter, 16).await.len(), 9);
    }

    #[tokio::test]
    async fn retry_after_holds_every_caller() {
        let limiter = Limiter::new();
        limiter.acquire(Duration::ZERO).await.unwrap().rate_limited(Some(Duration::from_secs(60)));
        let hold = limiter.acquire(Duration::from_secs(1)).await.err().unwrap();
        assert!(hold > Duration::from_secs(50));
    }
}
