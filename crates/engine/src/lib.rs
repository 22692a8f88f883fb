//! UCI engines as child processes, the built-in bots, openings and fresh puzzles.

mod book;
mod bot;
mod generations;
mod ladder;
mod locate;
mod openings;
mod puzzles;
mod uci;

pub use book::Book;
pub use bot::{Bot, Choice, appraise, score_lost};
pub use generations::{
    Generated, MANIFEST_FILE, RECORD_FILES, TRANSCRIPT_FILE, choose_executable, find_generated,
    generation_of,
};
pub use ladder::{Ladder, Link, Rung, RungPlayer};
pub use locate::{LocateError, find_program, find_stockfish};
pub use openings::{
    BalancedLines, Opening, OpeningsReader, built_in_openings, chess960_openings, in_seeded_order,
};
pub use puzzles::FreshPuzzles;
pub use uci::{
    EngineConfig, EngineError, Home, Identity, Launch, Limit, OptionKind, Pool, Program, Search,
    identify, identify_with,
};
