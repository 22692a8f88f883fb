use serde::Serialize;
use shakmaty::{CastlingMode, Chess, Move, Position, uci::UciMove};

/// The kind of chess that a game is. A position knows its own.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::VariantArray,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Variant {
    #[default]
    Standard,
    /// The back ranks are shuffled, so no opening can be remembered.
    Chess960,
}

impl Variant {
    pub fn of(position: &Chess) -> Variant {
        match position.castles().mode() {
            CastlingMode::Standard => Variant::Standard,
            CastlingMode::Chess960 => Variant::Chess960,
        }
    }

    /// By any name that PGN files give it.
    ///
    /// ```
    /// use plyground_game::Variant;
    ///
    /// assert_eq!(Variant::named("Fischer Random"), Some(Variant::Chess960));
    /// assert_eq!(Variant::named("Atomic"), None);
    /// ```
    pub fn named(name: &str) -> Option<Variant> {
        match name.to_lowercase().replace([' ', '-', '_'], "").as_str() {
            "standard" | "chess" | "normal" | "classical" | "fromposition" => {
                Some(Variant::Standard)
            }
            "chess960" | "960" | "frc" | "fischerandom" | "fischerrandom"
            | "fischerrandomchess" | "freestyle" => Some(Variant::Chess960),
            _ => None,
        }
    }

    /// A legal move in UCI. In Chess960, castling is the king's move to its rook's square.
    pub fn uci(self, legal: Move) -> UciMove {
        UciMove::from_move(legal, self.castling_mode())
    }

    pub(crate) fn castling_mode(self) -> CastlingMode {
        CastlingMode::from_standard(self == Variant::Standard)
    }
}
