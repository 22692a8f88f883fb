//! Tokens, prices and exact money.

mod price;
mod usage;
mod usd;

pub use price::{OffPeak, Price, Rates, Tier};
pub use usage::{Totals, Usage};
pub use usd::{ParseUsdError, Usd};
