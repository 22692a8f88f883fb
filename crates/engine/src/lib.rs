//! UCI engines as child processes, and the built-in bots.

mod bot;
mod locate;
mod uci;

pub use bot::Bot;
pub use locate::{LocateError, find_program, find_stockfish};
pub use uci::{EngineConfig, EngineError, Identity, Limit, OptionKind, Pool, Search, identify};
