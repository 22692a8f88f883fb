//! Splits a line into words, and picks out those that have the shape of a move.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use shakmaty::{Chess, Color, Position, Square};

pub(super) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Word {
    Move {
        /// Without its number, check sign or annotation.
        notation: String,
        /// The ply that a move number before it assigns, where 0 is White's first.
        ply: Option<u64>,
    },
    /// In lower case.
    Other(String),
}

impl Word {
    pub(super) fn notation(&self) -> Option<&String> {
        match self {
            Word::Move { notation, .. } => Some(notation),
            Word::Other(_) => None,
        }
    }

    pub(super) fn ply(&self) -> Option<u64> {
        match self {
            Word::Move { ply, .. } => *ply,
            Word::Other(_) => None,
        }
    }

    pub(super) fn is_any(&self, list: &[&str]) -> bool {
        matches!(self, Word::Other(text) if list.contains(&text.as_str()))
    }
}

/// Rewrites figurines, typographic signs, LaTeX and HTML as plain ASCII notation.
pub(super) fn normalize(text: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"\\(?:text[a-z]*|math[a-z]+|boldsymbol|operatorname)\b",
            r"|(?i:</?(?:b|i|em|strong|code|p|span)>)",
            r"|(?m:```[A-Za-z]*[ \t\r]*$)",
        ))
    });
    static TIMES: LazyLock<Regex> = LazyLock::new(|| regex(r" *\\times *"));
    static PROMOTION: LazyLock<Regex> =
        LazyLock::new(|| regex(r"([a-h][18])(?: ?= ?|/| ?\()([QRBNqrbn])\b\)?"));

    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            // Outside castling, the long dash sets off a remark.
            '—' if !plain.ends_with(['O', '0']) => plain.push(' '),
            '♔' | '♚' => plain.push('K'),
            '♕' | '♛' => plain.push('Q'),
            '♖' | '♜' => plain.push('R'),
            '♗' | '♝' => plain.push('B'),
            '♘' | '♞' => plain.push('N'),
            '♙' | '♟' | '\u{fe0e}' | '\u{fe0f}' | '\u{200b}' | '\u{feff}' => {}
            '\u{2010}'..='\u{2015}' | '−' | '→' => plain.push('-'),
            '×' => plain.push('x'),
            '…' => plain.push_str("..."),
            '：' => plain.push(':'),
            '“' | '”' => plain.push('"'),
            '‘' | '’' => plain.push('\''),
            '\u{a0}' | '\u{202f}' => plain.push(' '),
            _ => plain.push(c),
        }
    }
    // Its dots would end a sentence.
    let plain = plain.replace("e.g.", "like");
    let plain = MARKUP.replace_all(&plain, "");
    let plain = TIMES.replace_all(&plain, "x");
    PROMOTION.replace_all(&plain, "$1=$2").into_owned()
}

/// The words of one normalized line. Move numbers are folded into the moves that they number.
pub(super) fn split(line: &str, position: &Chess) -> Vec<Word> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"(?i)^[-#=]*(?:(?P<number>\d{1,4})?(?P<dots>\.+))?",
            r"(?:(?P<move>[0o]-[0o](?:-[0o])?|(?-i:OOO?)|[kqrbnp]?[a-h]?[1-8]?[-x]?[a-h][1-8](?:=?[kqrbnp])?)",
            r"[-+#!?.=]*(?:e\.?p\.?)?[+#!?.]*)?$",
        ))
    });

    let spaced = line.replace(|c: char| !c.is_alphanumeric() && !"+#=-.!?'".contains(c), " ");
    let mut words = Vec::new();
    let mut next_ply: Option<u64> = None;
    for word in join_phrases(&spaced).split_whitespace() {
        let word = word.trim_matches(['\'', '!', '?', '+']);
        let Some(parts) = WORD.captures(word) else {
            let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
            if !bare.is_empty() && !matches!(bare, "e.p" | "ep") {
                words.push(Word::Other(bare.to_lowercase()));
                next_ply = None;
            }
            continue;
        };
        if let Some(number) = parts.name("number").and_then(|n| n.as_str().parse::<u64>().ok()) {
            next_ply = Some(2 * number.saturating_sub(1));
        }
        if parts.name("dots").is_some_and(|dots| dots.len() > 1) {
            next_ply = next_ply.map(|ply| ply | 1);
        }
        if let Some(notation) = parts.name("move") {
            push_move(&mut words, notation.as_str(), next_ply, position);
            next_ply = next_ply.map(|ply| ply + 1);
        }
    }
    words
}

/// A text's lines and sentences. The dot of a move number ends none.
pub(super) fn sentences(text: &str) -> impl Iterator<Item = &str> {
    static END: LazyLock<Regex> = LazyLock::new(|| regex(r"(?:[^\d.]|[a-h][1-8])[.!?]+[*_]* +|\n"));
    let mut start = 0;
    let ends = END.find_iter(text).map(|end| end.end()).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end)..end])
        .filter(|sentence| has_words(sentence))
}

pub(super) fn has_words(line: &str) -> bool {
    line.contains(char::is_alphanumeric)
}

/// The moves of a line that holds nothing else.
pub(super) fn only_moves(line: &str, position: &Chess) -> Option<Vec<String>> {
    let words = split(line, position);
    words.iter().all(|word| word.notation().is_some()).then(|| leading(&words, position))?
}

/// The move that a line starts with, and any alternatives offered beside it.
pub(super) fn leading(words: &[Word], position: &Chess) -> Option<Vec<String>> {
    words.first()?.notation()?;
    let listed = words.iter().take_while(|word| word.notation().is_some() || word.is_any(&["or"]));
    let listed = &words[..listed.count()];
    if let Some(numbered) = numbered_for_this_ply(listed, position) {
        return Some(vec![numbered]);
    }
    let prose_follows =
        listed.len() < words.len() && !listed.iter().any(|word| word.is_any(&["or"]));
    let offered = if prose_follows { &listed[..1] } else { listed };
    Some(offered.iter().filter_map(Word::notation).cloned().collect())
}

/// In movetext such as `1. e4 e5 2. Nf3`, the move whose number is this ply's.
pub(super) fn numbered_for_this_ply(words: &[Word], position: &Chess) -> Option<String> {
    let mut numbered = words.iter().filter(|word| word.ply() == Some(current_ply(position)));
    let first = numbered.next()?;
    let has_rival = numbered.next().is_some() || words.iter().any(|word| word.is_any(&["or"]));
    first.notation().filter(|_| !has_rival).cloned()
}

/// The ply about to be played, counted as in [`Word::Move`].
fn current_ply(position: &Chess) -> u64 {
    2 * u64::from(position.fullmoves().get() - 1) + u64::from(position.turn() == Color::Black)
}

/// `e2 e4` is one move if the mover has a piece on e2: nothing can be told to go there.
fn push_move(words: &mut Vec<Word>, notation: &str, ply: Option<u64>, position: &Chess) {
    let square = |text: &str| text.to_ascii_lowercase().parse::<Square>().ok();
    if let Some(Word::Move { notation: origin, ply: None }) = words.last_mut()
        && square(origin.trim_start_matches(['K', 'Q', 'R', 'B', 'N']))
            .is_some_and(|from| position.us().contains(from))
        && square(notation).is_some()
    {
        origin.push_str(notation);
    } else {
        words.push(Word::Move { notation: notation.to_owned(), ply });
    }
}

/// Turns "knight to f3", "N f3", "e2 to e4" and "castle kingside" into notation.
fn join_phrases(line: &str) -> String {
    static PHRASE: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"(?i)\b(?:(?P<piece>king|queen|rook|bishop|knight|pawn) +(?P<place>(?:from|on|at) +)?)?",
            r"(?:(?P<from>[KQRBN]?[a-h][1-8]|(?-i:[KQRBN]))(?P<gap>\.? +))?",
            r"(?:(?:(?:should|will) +)?(?:go|move|hop|jump|come)e?s? +)?",
            r"(?P<link>(?:to|onto|takes|captures) +(?:on +)?|x *)?(?:-+ *)?(?P<to>[a-h][1-8](?:=?[qrbn])?)\b",
        ))
    });
    static CASTLING: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?i)\bcastles? +(?:(?P<short>king-?side|short)|queen-?side|long)\b")
    });

    let joined = PHRASE.replace_all(line, |parts: &Captures<'_>| {
        let from = parts.name("from").map_or("", |from| from.as_str());
        let link = parts.name("link").map(|link| link.as_str().to_ascii_lowercase());
        let ends_a_sentence = from.len() > 1 && parts["gap"].starts_with('.');
        let letter = match parts.name("piece").map(|name| name.as_str().to_ascii_uppercase()) {
            _ if ends_a_sentence => return parts[0].to_owned(),
            // Without a piece's name or lone letter, only a linking word joins two squares.
            None if from.is_empty() || from.len() > 1 && link.is_none() => {
                return parts[0].to_owned();
            }
            // "The knight on f3" is a place.
            Some(_) if link.is_none() && parts.name("place").is_some() && from.is_empty() => {
                return parts[0].to_owned();
            }
            Some(name) if name == "KNIGHT" => "N".to_owned(),
            Some(name) => name[..1].to_owned(),
            None => String::new(),
        };
        let capture = if link.is_some_and(|link| !link.contains("to")) { "x" } else { "" };
        format!("{letter}{from}{capture}{}", &parts["to"])
    });
    let castle = |parts: &Captures<'_>| if parts.name("short").is_some() { "O-O" } else { "O-O-O" };
    CASTLING.replace_all(&joined, castle).into_owned()
}
