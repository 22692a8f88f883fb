use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Position};

use crate::{Adjudication, Puzzle, Side, StartPosition, TimeControl, Timing, Variant, rules};

/// What is fixed before a game begins.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// `None` for the standard start position. It also says which variant or puzzle the game is.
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
        self.fen.as_ref().map_or_else(Chess::default, |start| start.position().clone())
    }

    pub fn puzzle(&self) -> Option<&Puzzle> {
        self.fen.as_ref()?.puzzle()
    }

    /// How long the game can get. Players are told only `max_plies`, which gives no puzzle away.
    pub fn most_plies(&self) -> u32 {
        self.puzzle().map_or(self.max_plies, |puzzle| puzzle.moves.len() as u32)
    }

    pub fn variant(&self) -> Variant {
        self.fen.as_ref().map_or(Variant::Standard, StartPosition::variant)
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
