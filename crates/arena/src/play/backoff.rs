//! How long work waits for a failing provider: as long again as it has been failing.

use std::time::Duration;

/// The bounds of a wait.
#[derive(Clone, Copy)]
pub(crate) struct Backoff {
    shortest: Duration,
    longest: Duration,
}

impl Backoff {
    /// For a run that somebody is waiting for.
    const OF_A_COMMAND: Backoff =
        Backoff { shortest: Duration::from_secs(4), longest: Duration::from_secs(300) };
    /// For the queue, where a provider may be away for a day.
    pub(crate) const OF_THE_QUEUE: Backoff =
        Backoff { shortest: Duration::from_secs(2), longest: Duration::from_secs(3_600) };

    /// The next wait, which is never less than the provider `asks_for`.
    pub(crate) fn wait(self, failing_for: Duration, asks_for: Option<Duration>) -> Duration {
        failing_for.clamp(self.shortest, self.longest).max(asks_for.unwrap_or_default())
    }
}

/// A command's next wait, cut short to its patience. `None` if that has run out, or the provider
/// asks for more than is left.
pub(crate) fn wait_before_retry(
    failing_for: Duration,
    asks_for: Option<Duration>,
    patience: Duration,
) -> Option<Duration> {
    let left = patience.checked_sub(failing_for).filter(|left| asks_for <= Some(*left))?;
    Some(Backoff::OF_A_COMMAND.wait(failing_for, asks_for).min(left))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_doubles_the_outage_within_its_bounds() {
        let waits = |backoff: Backoff| {
            [0, 10, 1_000, 9_000].map(|s| backoff.wait(Duration::from_secs(s), None).as_secs())
        };
        assert_eq!(waits(Backoff::OF_A_COMMAND), [4, 10, 300, 300]);
        assert_eq!(waits(Backoff::OF_THE_QUEUE), [2, 10, 1_000, 3_600]);
    }

    #[test]
    fn patience_cuts_our_wait_short_but_not_the_providers() {
        let s = Duration::from_secs;
        let wait = |failing_for, asks_for| wait_before_retry(s(failing_for), asks_for, s(60));
        assert_eq!(wait(50, None), Some(s(10)));
        assert_eq!(wait(5, Some(s(55))), Some(s(55)));
        assert_eq!(wait(5, Some(s(56))), None);
        assert_eq!(wait(61, None), None);
    }
}
