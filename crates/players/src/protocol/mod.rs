//! How a model is asked for a move. Each protocol is a file: ours are in `protocols/`.

mod choice;
mod facts;
mod file;
mod template;
mod trial;

use std::fmt;

pub use choice::ProtocolChoice;
pub(crate) use facts::Facts;
pub(crate) use file::{Part, ProtocolFile};
use serde::{Deserialize, Serialize};
pub use trial::try_protocol_if_asked;

/// The protocols of the first release. Any other is a [`ProtocolChoice`], which stands on the one of
/// these that it is most like.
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

/// How a model gives its move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answering {
    /// In free text.
    Text,
    /// As the next word of a text that it continues.
    Continuation,
    Tools,
}

impl Protocol {
    pub fn version(self) -> Version {
        match self {
            Protocol::Board
            | Protocol::Pgn
            | Protocol::Conversation
            | Protocol::Image
            | Protocol::Completion
            | Protocol::Tools => Version { major: 1, minor: 1 },
        }
    }

    pub(crate) fn answering(self) -> Answering {
        match self {
            Protocol::Tools => Answering::Tools,
            Protocol::Completion => Answering::Continuation,
            _ => Answering::Text,
        }
    }

    pub fn uses_tools(self) -> bool {
        self.answering() == Answering::Tools
    }

    pub(crate) fn is_continuation(self) -> bool {
        self.answering() == Answering::Continuation
    }

    /// Whether one conversation lasts the whole game.
    pub fn remembers(self) -> bool {
        ProtocolFile::built_in(self).keeps_history
    }

    pub fn shows_pictures(self) -> bool {
        ProtocolFile::built_in(self).shows_pictures
    }

    fn text(self) -> &'static str {
        match self {
            Protocol::Board => include_str!("../../protocols/board.toml"),
            Protocol::Pgn => include_str!("../../protocols/pgn.toml"),
            Protocol::Conversation => include_str!("../../protocols/conversation.toml"),
            Protocol::Image => include_str!("../../protocols/image.toml"),
            Protocol::Completion => include_str!("../../protocols/completion.toml"),
            Protocol::Tools => include_str!("../../protocols/tools.toml"),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
