use serde::{Deserialize, Serialize};

/// Longer attempts are cut: the whole reply is in the log anyway.
const ATTEMPT_MAX_CHARS: usize = 60;

/// Why an answer is not a legal move.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum InvalidCause {
    /// No move could be found in the text.
    Unreadable,
    /// The text fits several moves.
    Ambiguous,
    NoSuchPiece,
    /// The piece does not move that way.
    Unreachable,
    /// Another piece is in the way.
    Blocked,
    KingInCheck,
    CannotCastle,
    BadPromotion,
}

/// An answer that the referee refused.
#[derive(
    Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error, schemars::JsonSchema,
)]
#[error("{reason}")]
pub struct InvalidMove {
    /// What the player wrote.
    pub attempt: String,
    pub cause: InvalidCause,
    /// A sentence for the player, which names no legal move.
    pub reason: String,
}

impl InvalidMove {
    pub(crate) fn new(attempt: &str, cause: InvalidCause, reason: String) -> InvalidMove {
        let attempt = attempt.trim().chars().take(ATTEMPT_MAX_CHARS).collect();
        InvalidMove { attempt, cause, reason }
    }

    /// An answer in which no move could be found.
    pub fn unreadable(attempt: &str) -> InvalidMove {
        let reason = "No single move could be read from the answer.".to_owned();
        InvalidMove::new(attempt, InvalidCause::Unreadable, reason)
    }
}
