//! The arithmetic of scores, ratings and pairings.

pub mod accuracy;
mod examiner;
mod fit;
mod mean;
mod pacer;
pub mod pairing;
mod results;
mod score;
mod share;
mod solve;
mod solver;
mod sprt;

pub use examiner::{Examiner, Next, Posed};
pub use fit::{Difference, Fit, Rating, expected_score};
pub use pacer::{Advice, Pacer, Slot, Stop, Trial};
pub use results::{Outcome, Results};
pub use score::Score;
pub use share::Share;
pub use solver::{PuzzleRating, Solver};
pub use sprt::{Hypothesis, Sprt};
