//! The position from which a game starts.

use std::{str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize, Serializer};
use shakmaty::{Chess, Position, PositionError, fen::Fen};

use crate::{Puzzle, Variant, rules, view};

/// Stands before a stored FEN of Chess960, which could otherwise pass for one of standard chess.
const CHESS960_MARK: &str = "chess960:";

/// A legal position in which the game is not yet over. It is stored as FEN, or as the puzzle that it poses.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Stored")]
pub struct StartPosition {
    position: Chess,
    variant: Variant,
    puzzle: Option<Arc<Puzzle>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Stored {
    Fen(String),
    Puzzle(Puzzle),
}

#[derive(Debug, thiserror::Error)]
pub enum FenError {
    #[error(
        "this is not a FEN ({0}); one looks like \
         'rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1'"
    )]
    Syntax(String),
    #[error("this position cannot arise in chess ({0}); check the pieces, side to move and rights")]
    Impossible(String),
    #[error("the game is already over in this position; give one with a move to play")]
    Over,
}

impl StartPosition {
    /// The number that Chess960 gives the start of standard chess.
    pub const CLASSICAL: u32 = 518;

    /// Reads a FEN. That of Chess960 may name castling rights by side (`KQkq`) or by file (`HAha`).
    pub fn read(text: &str, variant: Variant) -> Result<StartPosition, FenError> {
        let fen: Fen = text.trim().parse().map_err(|error| FenError::Syntax(format!("{error}")))?;
        let position_in = |variant: Variant| {
            let position = fen.clone().into_position::<Chess>(variant.castling_mode());
            let position = position.or_else(PositionError::ignore_invalid_ep_square);
            position.map_err(|error| error.to_string().replace("illegal position: ", ""))
        };
        let position =
            position_in(variant).map_err(|why| match position_in(Variant::Chess960) {
                Ok(_) => FenError::Impossible(format!("{why}, unless the variant is chess960")),
                Err(_) => FenError::Impossible(why),
            })?;
        if position.is_game_over() || position.halfmoves() >= 2 * rules::QUIET_MOVES_TO_DRAW {
            return Err(FenError::Over);
        }
        Ok(StartPosition { position, variant, puzzle: None })
    }

    /// A start of Chess960, by its usual number from 0 to 959. Greater numbers wrap around.
    ///
    /// ```
    /// let start = String::from(plyground_game::StartPosition::chess960(0));
    /// assert_eq!(start, "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq - 0 1");
    /// ```
    pub fn chess960(number: u32) -> StartPosition {
        const WITH_KNIGHTS: [&str; 10] = [
            "nnrkr", "nrnkr", "nrknr", "nrkrn", "rnnkr", "rnknr", "rnkrn", "rknnr", "rknrn",
            "rkrnn",
        ];
        let number = number as usize % 960;
        let mut rank = WITH_KNIGHTS[number / 96].to_owned();
        rank.insert(number / 16 % 6, 'q');
        let mut bishops = [2 * (number % 4) + 1, 2 * (number / 4 % 4)];
        bishops.sort_unstable();
        bishops.into_iter().for_each(|file| rank.insert(file, 'b'));
        let fen = format!("{rank}/pppppppp/8/8/8/8/PPPPPPPP/{} w KQkq - 0 1", rank.to_uppercase());
        StartPosition::read(&fen, Variant::Chess960).expect("each start is legal")
    }

    /// What stands for the pieces' usual places in a variant's [`Setup`](crate::Setup).
    pub fn classical(variant: Variant) -> Option<StartPosition> {
        (variant == Variant::Chess960).then(|| StartPosition::chess960(StartPosition::CLASSICAL))
    }

    pub fn variant(&self) -> Variant {
        self.variant
    }

    pub(crate) fn position(&self) -> &Chess {
        &self.position
    }

    pub(crate) fn puzzle(&self) -> Option<&Puzzle> {
        self.puzzle.as_deref()
    }

    pub(crate) fn without_puzzle(self) -> StartPosition {
        StartPosition { puzzle: None, ..self }
    }

    pub(crate) fn posing(self, puzzle: Arc<Puzzle>) -> StartPosition {
        StartPosition { puzzle: Some(puzzle), ..self }
    }
}

impl FromStr for StartPosition {
    type Err = FenError;

    fn from_str(text: &str) -> Result<StartPosition, FenError> {
        StartPosition::read(text, Variant::Standard)
    }
}

impl TryFrom<String> for StartPosition {
    type Error = FenError;

    fn try_from(text: String) -> Result<StartPosition, FenError> {
        match text.strip_prefix(CHESS960_MARK) {
            Some(fen) => StartPosition::read(fen, Variant::Chess960),
            None => text.parse(),
        }
    }
}

impl TryFrom<Stored> for StartPosition {
    type Error = String;

    fn try_from(stored: Stored) -> Result<StartPosition, String> {
        match stored {
            Stored::Fen(text) => StartPosition::try_from(text).map_err(|error| error.to_string()),
            Stored::Puzzle(puzzle) => puzzle.start(),
        }
    }
}

impl Serialize for StartPosition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Some(puzzle) = self.puzzle() {
            return puzzle.serialize(serializer);
        }
        let mark = if self.variant() == Variant::Chess960 { CHESS960_MARK } else { "" };
        serializer.collect_str(&format_args!("{mark}{}", view::fen(&self.position)))
    }
}

impl From<StartPosition> for String {
    fn from(start: StartPosition) -> String {
        view::fen(&start.position)
    }
}
