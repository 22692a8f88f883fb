//! The arithmetic of scores, ratings and pairings.

pub mod accuracy;
mod fit;
mod mean;
mod pacer;
pub mod pairing;
mod results;
mod score;
mod solve;
mod sprt;

pub use fit::{Difference, Fit, Rating, expected_score};
pub use pacer::{Advice, Pacer, Slot, Stop, Trial};
pub use results::{Outcome, Results};
pub use score::Score;
pub use sprt::{Hypothesis, Sprt};
