//! The referee, moves in free text, PGN, and the vocabulary of events and endings. No I/O.
//!
//! ```
//! use plyground_game::{Ending, Game, Setup, read_move};
//!
//! let mut game = Game::new(Setup::default());
//! for answer in ["MOVE: f3", "I reply **e5**.", "g2g4", "MOVE: Qh4#"] {
//!     let chosen = read_move(answer, game.position()).expect("a legal move");
//!     game.play(chosen, 0);
//! }
//! assert_eq!(game.outcome().map(|outcome| outcome.ending), Some(Ending::Checkmate));
//! ```

mod adjudication;
mod ending;
mod event;
mod invalid;
mod pgn;
mod pgn_reader;
mod phase;
mod picture;
mod puzzle;
mod reader;
mod referee;
pub mod rules;
mod setup;
mod side;
mod start;
mod termination;
mod time_control;
mod variant;
mod view;

pub use adjudication::Adjudication;
pub use ending::{Ending, EndingClass, Fate, GameResult, Outcome};
pub use event::{Entry, Event, PauseCause, Reply, ToolCall};
pub use invalid::{InvalidCause, InvalidMove};
pub use pgn::{DERIVED_TAGS, movetext, pgn};
pub use pgn_reader::{PgnDraft, PgnGame, PgnReader};
pub use phase::Phase;
pub use picture::Picture;
pub use puzzle::{Difficulty, Puzzle};
pub use reader::{read_continuation, read_move, read_uci};
pub use referee::{Game, PlayedMove, ReplayError, Screening, TurnCounts};
pub use setup::{LuckWeight, Setup};
pub use shakmaty::{Chess, Move};
pub use side::{BySide, Side};
pub use start::{FenError, StartPosition};
pub use time_control::{TimeControl, Timing};
pub use variant::Variant;
pub use view::{diagram, fen, legal_moves, san, uci};
