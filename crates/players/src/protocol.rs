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

/// How a model gives its move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answering {
    /// In free text.
    Text,
    /// As the next word of a text that it continues.
    Continuation,
    Tools,
}

/// What a model is sent of its earlier turns.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Memory {
    None,
    Words,
    WordsAndPictures,
}

macro_rules! template {
    ($name:literal) => {
        ($name, include_str!(concat!("../prompts/", $name)))
    };
}

impl Protocol {
    /// All that sets one apart: its version, each turn's template, its answers and its memory.
    #[rustfmt::skip]
    fn facts(self) -> ([u32; 2], (&'static str, &'static str), Answering, Memory) {
        use Answering::*;
        match self {
            Protocol::Board => ([1, 1], template!("turn_board.txt"), Text, Memory::None),
            Protocol::Pgn => ([1, 1], template!("pgn.txt"), Text, Memory::None),
            Protocol::Conversation => ([1, 1], template!("turn_conversation.txt"), Text, Memory::Words),
            Protocol::Image => ([1, 1], template!("turn_conversation.txt"), Text, Memory::WordsAndPictures),
            Protocol::Completion => ([1, 1], template!("turn_completion.txt"), Continuation, Memory::None),
            Protocol::Tools => ([1, 1], template!("turn_tools.txt"), Tools, Memory::Words),
        }
    }

    pub fn version(self) -> Version {
        let [major, minor] = self.facts().0;
        Version { major, minor }
    }

    pub(crate) fn answering(self) -> Answering {
        self.facts().2
    }

    pub fn uses_tools(self) -> bool {
        self.answering() == Answering::Tools
    }

    pub(crate) fn is_continuation(self) -> bool {
        self.answering() == Answering::Continuation
    }

    /// Whether one conversation lasts the whole game.
    pub fn remembers(self) -> bool {
        self.facts().3 != Memory::None
    }

    pub fn shows_pictures(self) -> bool {
        self.facts().3 == Memory::WordsAndPictures
    }

    pub(crate) fn system_template(self) -> &'static str {
        if self.is_continuation() { "system_completion.txt" } else { "system.txt" }
    }

    /// Its name and its source.
    pub(crate) fn turn_template(self) -> (&'static str, &'static str) {
        self.facts().1
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
