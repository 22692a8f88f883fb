//! Flags that several commands share.

mod filter;
mod model;
mod play;

pub(crate) use filter::FilterFlags;
pub(crate) use model::ModelFlags;
pub(crate) use play::PlayFlags;

/// A count from 1 to `MAX`.
pub(crate) fn up_to<const MAX: u32>(text: &str) -> Result<u32, String> {
    let count = text.trim().parse().ok().filter(|count| (1..=MAX).contains(count));
    count.ok_or_else(|| format!("give a whole number from 1 to {MAX}"))
}

pub(crate) const MOST_GAMES: u32 = 100_000;
