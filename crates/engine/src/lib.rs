//! UCI engines as child processes, and the built-in bots.

mod book;
mod bot;
mod ladder;
mod locate;
mod uci;

pub use book::Book;
pub use bot::{Bot, Choice, appraise};
pub use ladder::{Ladder, Link, Rung, RungPlayer};
pub use locate::{LocateError, find_program, find_stockfish};
pub use uci::{EngineConfig, EngineError, Identity, Limit, OptionKind, Pool, Search, identify};
