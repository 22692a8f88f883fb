use serde::{Deserialize, Serialize};

use crate::Side;

/// Why a game ended. Whatever scores, rates or displays a game asks [`Ending::class`].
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
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Ending {
    Checkmate,
    Stalemate,
    InsufficientMaterial,
    Repetition,
    FiftyMoves,
    MoveLimit,
    Resignation,
    Agreement,
    Adjudication,
    Imported,

    IllegalMove,
    NoMove,
    Time,
    Crash,

    ProviderError,
    Budget,
    Context,
    Truncated,
    Refused,
    Idle,
    Cancelled,
    Internal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EndingClass {
    /// Decided at the board.
    Chess,
    /// Lost by the player's own fault.
    Forfeit,
    /// Stopped by a bound or failure of the harness, which is never the player's.
    Harness,
}

impl Ending {
    pub fn class(self) -> EndingClass {
        use Ending::*;
        match self {
            Checkmate | Stalemate | InsufficientMaterial | Repetition | FiftyMoves | MoveLimit
            | Resignation | Agreement | Adjudication | Imported => EndingClass::Chess,
            IllegalMove | NoMove | Time | Crash => EndingClass::Forfeit,
            ProviderError | Budget | Context | Truncated | Refused | Idle | Cancelled
            | Internal => EndingClass::Harness,
        }
    }

    pub fn is_scored(self) -> bool {
        self.class() != EndingClass::Harness
    }

    /// The ending in plain words.
    pub fn describe(self) -> &'static str {
        match self {
            Ending::Checkmate => "checkmate",
            Ending::Stalemate => "stalemate",
            Ending::InsufficientMaterial => "insufficient material",
            Ending::Repetition => "threefold repetition",
            Ending::FiftyMoves => "the fifty-move rule",
            Ending::MoveLimit => "the move limit",
            Ending::Resignation => "resignation",
            Ending::Agreement => "agreement",
            Ending::Adjudication => "adjudication",
            Ending::Imported => "an imported result",
            Ending::IllegalMove => "forfeit for illegal moves",
            Ending::NoMove => "forfeit for not moving",
            Ending::Time => "forfeit on time",
            Ending::Crash => "forfeit for a crash",
            Ending::ProviderError => "the provider failed",
            Ending::Budget => "the budget ran out",
            Ending::Context => "the context window is too small",
            Ending::Truncated => "replies were cut off by the output limit",
            Ending::Refused => "the provider's filter refused",
            Ending::Idle => "left idle",
            Ending::Cancelled => "cancelled",
            Ending::Internal => "an internal error",
        }
    }
}

/// The result as PGN writes it.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    schemars::JsonSchema,
)]
pub enum GameResult {
    #[serde(rename = "1-0")]
    #[strum(serialize = "1-0")]
    WhiteWins,
    #[serde(rename = "0-1")]
    #[strum(serialize = "0-1")]
    BlackWins,
    #[serde(rename = "1/2-1/2")]
    #[strum(serialize = "1/2-1/2")]
    Draw,
    /// Unfinished or unscored.
    #[default]
    #[serde(rename = "*")]
    #[strum(serialize = "*")]
    Open,
}

impl GameResult {
    pub fn won_by(side: Side) -> GameResult {
        match side {
            Side::White => GameResult::WhiteWins,
            Side::Black => GameResult::BlackWins,
        }
    }

    pub fn winner(self) -> Option<Side> {
        Side::BOTH.into_iter().find(|side| self == GameResult::won_by(*side))
    }
}

/// What a game came to for one side. Every count of wins, draws and losses goes by this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    Won,
    Drawn,
    Lost,
    /// Lost by the player's own fault.
    Forfeited,
    Unscored,
    Unfinished,
}

impl Fate {
    pub fn of(side: Side, result: GameResult, ending: Option<Ending>) -> Fate {
        match (result.winner(), ending.map(Ending::class)) {
            (Some(winner), _) if winner == side => Fate::Won,
            (Some(_), Some(EndingClass::Forfeit)) => Fate::Forfeited,
            (Some(_), _) => Fate::Lost,
            _ if result == GameResult::Draw => Fate::Drawn,
            (None, Some(_)) => Fate::Unscored,
            (None, None) => Fate::Unfinished,
        }
    }
}

/// How a game ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Outcome {
    pub result: GameResult,
    pub ending: Ending,
    /// What happened, where the ending alone does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

impl Outcome {
    /// "White wins by checkmate", "Unscored: cancelled".
    pub fn describe(&self) -> String {
        let cause = self.ending.describe();
        let headline = match self.result.winner() {
            Some(winner) => format!("{} wins by {cause}", winner.title()),
            None if self.ending.is_scored() => format!("Drawn by {cause}"),
            None => format!("Unscored: {cause}"),
        };
        match &self.detail {
            Some(detail) => format!("{headline} ({detail})"),
            None => headline,
        }
    }
}
