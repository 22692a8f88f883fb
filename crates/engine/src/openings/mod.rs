//! The openings of engine games: the built-in book, and the user's files.

mod balanced;
mod reader;

use plyground_game::{Setup, StartPosition};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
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
    /// The name of the book of [`chess960_openings`].
    pub const CHESS960: &str = "chess960";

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

/// Every start of Chess960 but that of standard chess, which a player could remember.
pub fn chess960_openings() -> Vec<Opening> {
    let opening = |number| Opening {
        fen: Some(StartPosition::chess960(number)),
        moves: String::new(),
        source: format!("{}:{number}", Opening::CHESS960),
    };
    (0..960).filter(|number| *number != StartPosition::CLASSICAL).map(opening).collect()
}

/// The items without end, in an order that the seed gives. None comes twice before all have come.
pub fn in_seeded_order<T>(items: &[T], seed: u64) -> impl Iterator<Item = &T> {
    let mut dice = ChaCha8Rng::seed_from_u64(seed);
    let mut left = Vec::new();
    std::iter::from_fn(move || {
        if left.is_empty() {
            left.extend(items);
        }
        Some(left.swap_remove((dice.next_u32() as usize).checked_rem(left.len())?))
    })
}
