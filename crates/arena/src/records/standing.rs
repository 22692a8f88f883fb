//! Where a rating or a sequential test stands, while it runs and after.

use plyground_meter::Usd;
use plyground_stats::{Hypothesis, Rating, Sprt, Stop};
use plyground_store::EntrantId;
use serde::Serialize;

use super::Tally;

/// Where one contestant of a rating stands.
#[derive(Clone, Debug)]
pub struct Standing {
    pub entrant: EntrantId,
    pub name: String,
    pub rating: Option<Rating>,
    /// Its rating if games that ended `truncated` or `context` had been lost. `None` if there are none.
    pub rating_at_worst: Option<Rating>,
    pub tally: Tally,
    pub stop: Option<Stop>,
    pub games_left: usize,
    pub cost_to_finish: Option<Usd>,
}

/// Where a sequential test stands, from the first engine's side.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct SprtResult {
    #[serde(flatten)]
    pub sprt: Sprt,
    pub llr: f64,
    pub bound: f64,
    pub accepted: Option<Hypothesis>,
    /// The games that it rests on. Any that were under way when it was decided are left out.
    pub games: u32,
}
