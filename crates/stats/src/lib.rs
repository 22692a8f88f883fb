//! The arithmetic of scores and ratings.

mod score;

pub use score::Score;
