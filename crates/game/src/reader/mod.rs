//! Reading a move from text: generous about form, and never guessing at meaning.

mod answer;
mod marked;
mod notation;
mod unmarked;
mod words;

use std::sync::LazyLock;

use regex_lite::Regex;
use shakmaty::{Chess, Move, san::SanPlus, uci::UciMove};

use crate::InvalidMove;

/// Reads the move that a reply gives as its answer.
///
/// `MOVE:` beats everything, and otherwise the end of a reply beats its middle. An illegal answer is
/// never replaced by a move that the prose mentions, nor by a legal move that is spelt like it.
///
/// ```
/// use plyground_game::{Chess, InvalidCause, read_move};
///
/// let start = Chess::default();
/// assert_eq!(read_move("Not e4.\n**MOVE:** 1. ♘f3!", &start), read_move("g1f3", &start));
///
/// let refused = read_move("e4 is fine, but\nMOVE: Bc4", &start).unwrap_err();
/// assert_eq!(refused.cause, InvalidCause::Blocked);
/// ```
pub fn read_move(text: &str, position: &Chess) -> Result<Move, InvalidMove> {
    let text = answer::without_thinking(text);
    let candidates = answer::find(&words::normalize(&text), position);
    match candidates.as_slice() {
        [] => Err(InvalidMove::unreadable(text.trim().lines().last().unwrap_or_default())),
        _ => notation::resolve_all(&candidates, position),
    }
}

/// Reads the first move of a text that continues a PGN, as a base model writes it.
///
/// ```
/// use plyground_game::{Chess, read_continuation, read_move};
///
/// let start = Chess::default();
/// assert_eq!(read_continuation(" e4 e5 2. Nf3", &start), read_move("e4", &start));
/// ```
pub fn read_continuation(text: &str, position: &Chess) -> Result<Move, InvalidMove> {
    static ASIDE: LazyLock<Regex> = LazyLock::new(|| words::regex(r"\{[^}]*\}?|\([^)]*\)?|\$\d+"));
    static SPLIT_MOVE: LazyLock<Regex> = LazyLock::new(|| words::regex(r"\b([KQRBN]) +([a-hx])"));

    let text = words::normalize(text);
    let text = ASIDE.replace_all(&text, " ");
    let text = SPLIT_MOVE.replace_all(&text, "$1$2");
    // Word by word, because `e4 e5` is two moves here, and never one from e4 to e5.
    let first = text.split_whitespace().find_map(|word| words::split(word, position).pop());
    match first {
        Some(words::Word::Move { notation, .. }) => notation::resolve(&notation, position),
        _ => Err(InvalidMove::unreadable(text.trim().lines().next().unwrap_or_default())),
    }
}

/// Reads one word of a PGN's moves.
pub(crate) fn read_word(word: &str, position: &Chess) -> Result<Move, InvalidMove> {
    let standard = word.parse::<SanPlus>().ok().and_then(|san| san.san.to_move(position).ok());
    standard.map_or_else(|| read_continuation(word, position), Ok)
}

/// Reads an engine's move: UCI, also with a capital promotion or castling as king takes rook.
pub fn read_uci(text: &str, position: &Chess) -> Result<Move, InvalidMove> {
    let exact = text.parse().ok().and_then(|uci: UciMove| uci.to_move(position).ok());
    exact.map_or_else(|| read_loose_uci(text, position), Ok)
}

fn read_loose_uci(text: &str, position: &Chess) -> Result<Move, InvalidMove> {
    let lowercase = text.trim().to_ascii_lowercase();
    match lowercase.parse::<UciMove>() {
        Ok(uci) if uci.is_normal() => {
            uci.to_move(position).or_else(|_| notation::resolve(&lowercase, position))
        }
        _ => Err(InvalidMove::unreadable(text)),
    }
}
