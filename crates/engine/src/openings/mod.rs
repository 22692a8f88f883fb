//! The openings of engine games: the built-in book, and the user's files.

mod balanced;
mod reader;

use plyground_game::{Setup, StartPosition};
use serde::{Deserialize, Serialize};

pub use balanced::BalancedLines;
pub use reader::OpeningsReader;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fen: Option<StartPosition>,
    /// In UCI, with spaces between.
    pub moves: String,
    /// The file and its line, like `openings.txt:12`.
    pub source: String,
}

impl Opening {
    /// `setup`, but starting with this.
    pub fn applied_to(&self, setup: Setup) -> Setup {
        Setup {
            fen: self.fen.clone(),
            opening: self.moves.split_whitespace().map(str::to_owned).collect(),
            opening_source: Some(self.source.clone()),
            ..setup
        }
    }
}

/// `openings.txt` is what `plyground openings` printed.
pub fn built_in_openings() -> Vec<Opening> {
    let mut reader = OpeningsReader::new("built-in");
    let read =
        include_str!("../../openings.txt").lines().try_for_each(|line| reader.push_line(line));
    read.and_then(|()| reader.finish()).expect("the built-in book is valid")
}
