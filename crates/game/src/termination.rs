//! What the `Termination` tag of an imported game says.

use crate::{Ending, GameResult};

/// The ending that a word of the tag names, in a game with a winner. The first that fits is taken.
/// These are the words of the PGN standard, Lichess, Chess.com, cutechess and our own export.
const WORDS: &[(Ending, &[&str])] = &[
    (Ending::Time, &["time", "timeout", "flag", "flagged", "outoftime"]),
    (Ending::IllegalMove, &["illegal", "invalid", "infraction", "wrong", "retries"]),
    (
        Ending::Crash,
        &[
            "crash",
            "crashed",
            "stalled",
            "disconnect",
            "disconnects",
            "disconnected",
            "disconnection",
        ],
    ),
    (Ending::Resignation, &["resignation", "resign", "resigns", "resigned"]),
    (Ending::Adjudication, &["adjudication", "adjudicated"]),
    (Ending::NoMove, &["abandoned", "forfeit", "forfeited", "no_move"]),
];

/// The ending of a game that the board did not end.
pub(crate) fn ending(tag: &str, result: GameResult) -> Ending {
    // Chess.com starts with the winner's name, which could be any of the words.
    let tag = tag.rsplit(" won").next().unwrap_or_default().to_lowercase();
    let says =
        |word: &&str| tag == *word || tag.split(|c: char| !c.is_alphabetic()).any(|w| w == *word);
    let fits = |ending: Ending| result.winner().is_some() || ending == Ending::Adjudication;
    let named = WORDS.iter().find(|(ending, words)| fits(*ending) && words.iter().any(says));
    named.map_or(Ending::Imported, |(ending, _)| *ending)
}
