//! Flags that several commands share.

mod analysis;
mod filter;
mod leaderboard;
mod model;
mod play;
mod run;
mod selection;
mod worker;

pub(crate) use analysis::AnalysisFlags;
pub(crate) use filter::FilterFlags;
pub(crate) use leaderboard::LeaderboardFlags;
pub(crate) use model::ModelFlags;
pub(crate) use play::PlayFlags;
use plyground_app::{Error, Result};
use plyground_llm::parse_base_url;
pub(crate) use run::RunFlags;
pub(crate) use selection::SelectionFlags;
use url::Url;
pub(crate) use worker::WorkerFlags;

/// A count from 1 to `MAX`.
pub(crate) fn up_to<const MAX: u32>(text: &str) -> Result<u32, String> {
    let count = text.trim().parse().ok().filter(|count| (1..=MAX).contains(count));
    count.ok_or_else(|| format!("give a whole number from 1 to {MAX}"))
}

pub(crate) const MOST_GAMES: u32 = 100_000;

/// Every value of a type, for a line of help.
pub(crate) fn all_of<T: strum::VariantArray + ToString>() -> String {
    T::VARIANTS.iter().map(T::to_string).collect::<Vec<_>>().join(", ")
}

pub(crate) fn precision(text: &str) -> Result<f64, String> {
    let elo =
        text.trim_start_matches('±').parse().ok().filter(|elo| (1.0..=10_000.0).contains(elo));
    elo.ok_or_else(|| "give a number of Elo from 1 to 10000, like 100".to_owned())
}

/// The value of `--base-url`. It may hold a secret, so clap, which would quote it, does not read it.
pub(crate) fn base_url(flag: Option<&str>) -> Result<Option<Url>> {
    flag.map(parse_base_url).transpose().map_err(|fix| Error::in_setting("base-url", fix))
}
