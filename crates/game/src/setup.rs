use std::str::FromStr;

use serde::{Deserialize, Serialize};
use shakmaty::{CastlingMode, Chess, Position, PositionError, fen::Fen};

use crate::{Adjudication, Side, TimeControl, Timing, rules, view};

/// What is fixed before a game begins.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// `None` for the standard start position.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fen: Option<StartPosition>,
    pub max_plies: u32,
    /// A book line in UCI, which the referee plays before anybody is asked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub opening: Vec<String>,
    /// The book and line that `opening` or `fen` came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opening_source: Option<String>,
    /// Why the game has no book line, though its run has a book.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opening_skipped: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub luck: Option<LuckWeight>,
    /// For engines that have no limit of their own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timing: Option<Timing>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adjudication: Option<Adjudication>,
}

/// How much of a rung's luck is taken out of this game's result for rating. It is fixed before the
/// game, or it could bias the rating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LuckWeight {
    /// The rung's.
    pub side: Side,
    pub per_mille: u32,
}

impl Setup {
    pub fn first_move_number(&self) -> u64 {
        self.position().fullmoves().get().into()
    }

    /// Whose turn it is after so many plies.
    pub fn turn_after(&self, plies: u32) -> Side {
        let first = Side::from(self.position().turn());
        if plies.is_multiple_of(2) { first } else { first.other() }
    }

    pub fn time_control(&self) -> Option<TimeControl> {
        self.timing.map(|timing| timing.control)
    }

    pub fn position(&self) -> Chess {
        self.fen.as_ref().map_or_else(Chess::default, |start| start.0.clone())
    }
}

impl Default for Setup {
    fn default() -> Setup {
        Setup {
            fen: None,
            max_plies: rules::DEFAULT_MAX_PLIES,
            opening: Vec::new(),
            opening_source: None,
            opening_skipped: None,
            luck: None,
            timing: None,
            adjudication: None,
        }
    }
}

/// A legal position in which the game is not yet over. Written as FEN.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct StartPosition(Chess);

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

impl FromStr for StartPosition {
    type Err = FenError;

    fn from_str(text: &str) -> Result<StartPosition, FenError> {
        let fen: Fen = text.trim().parse().map_err(|error| FenError::Syntax(format!("{error}")))?;
        let position: Chess = fen
            .into_position(CastlingMode::Standard)
            .or_else(PositionError::ignore_invalid_ep_square)
            .map_err(|error| {
                FenError::Impossible(error.to_string().replace("illegal position: ", ""))
            })?;
        if position.is_game_over() || position.halfmoves() >= 2 * rules::QUIET_MOVES_TO_DRAW {
            return Err(FenError::Over);
        }
        Ok(StartPosition(position))
    }
}

impl TryFrom<String> for StartPosition {
    type Error = FenError;

    fn try_from(text: String) -> Result<StartPosition, FenError> {
        text.parse()
    }
}

impl From<StartPosition> for String {
    fn from(start: StartPosition) -> String {
        view::fen(&start.0)
    }
}
