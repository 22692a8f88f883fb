use std::fmt;

use serde::{Deserialize, Serialize};

/// How a model is asked for a move. Each has a leaderboard of its own.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Protocol {
    Board,
    Pgn,
    Conversation,
    Image,
    Completion,
    Tools,
}

/// Raise `major`, which opens a new era, when a change could move ratings. Raise `minor` when it
/// only rewords. A snapshot test fails if what a model sees changes and the version does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

impl Protocol {
    pub fn version(self) -> Version {
        let (major, minor) = match self {
            Protocol::Board => (1, 0),
            Protocol::Pgn => (1, 0),
            Protocol::Conversation => (1, 0),
            Protocol::Image => (1, 0),
            Protocol::Completion => (1, 0),
            Protocol::Tools => (1, 0),
        };
        Version { major, minor }
    }

    /// Whether one conversation lasts the whole game.
    pub fn remembers(self) -> bool {
        matches!(self, Protocol::Conversation | Protocol::Image | Protocol::Tools)
    }

    pub(crate) fn system_template(self) -> &'static str {
        if self == Protocol::Completion { "system_completion.txt" } else { "system.txt" }
    }

    pub(crate) fn turn_template(self) -> &'static str {
        match self {
            Protocol::Board => "turn_board.txt",
            Protocol::Pgn => "pgn.txt",
            Protocol::Conversation | Protocol::Image => "turn_conversation.txt",
            Protocol::Completion => "turn_completion.txt",
            Protocol::Tools => "turn_tools.txt",
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
