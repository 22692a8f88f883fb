//! Tokens, prices and exact money.

mod price;
mod served;
mod usage;
mod usd;

pub use price::{OffPeak, Price, Rates, Tier};
pub use served::Served;
pub use usage::{Totals, Usage};
pub use usd::{ParseUsdError, Usd};
