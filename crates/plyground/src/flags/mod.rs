//! Flags that several commands share.

mod filter;
mod model;
mod play;
mod run;
mod sandbox;

use std::time::Duration;

pub(crate) use filter::FilterFlags;
pub(crate) use model::ModelFlags;
pub(crate) use play::PlayFlags;
pub(crate) use run::RunFlags;
pub(crate) use sandbox::{SandboxFlag, require_sandbox};

const LONGEST_DURATION: Duration = Duration::from_secs(365 * 24 * 3600);

/// A count from 1 to `MAX`.
pub(crate) fn up_to<const MAX: u32>(text: &str) -> Result<u32, String> {
    let count = text.trim().parse().ok().filter(|count| (1..=MAX).contains(count));
    count.ok_or_else(|| format!("give a whole number from 1 to {MAX}"))
}

pub(crate) const MOST_GAMES: u32 = 100_000;

/// `90s`, `10m`, `1h30m`, or a bare number of seconds.
pub(crate) fn all_of<T: strum::VariantArray + ToString>() -> String {
    T::VARIANTS.iter().map(T::to_string).collect::<Vec<_>>().join(", ")
}

pub(crate) fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let parsed = seconds.or_else(|| humantime::parse_duration(text).ok());
    parsed
        .map(|time| time.min(LONGEST_DURATION))
        .ok_or_else(|| "give a duration, like 30s, 10m or 2h".to_owned())
}
