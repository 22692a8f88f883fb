//! Answers with no label: a move that stands alone, is stressed, or is the only one mentioned.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use shakmaty::Chess;

use super::{
    answer::{Claim, Weight},
    notation::rival,
    words::{self, Word, has_words, numbered_for_this_ply, only_moves, regex},
};

/// The moves that stand out by where or how they are written.
pub(super) fn claims(text: &str, position: &Chess) -> impl Iterator<Item = Claim> {
    let unwrapped = unwrap(text, position);
    let lines: Vec<&str> = unwrapped.lines().filter(|line| has_words(line)).collect();
    let blocks = blocks(&lines, position);

    let closing = match blocks.last() {
        Some(last) if last.end == lines.len() => {
            Some(last.notations.clone()).filter(|_| !last.is_aside)
        }
        _ => lines.last().and_then(|line| only_moves(words::sentences(line).last()?, position)),
    };
    let closing = closing.filter(|notations| rival(notations, position).is_none());
    let chosen = blocks.into_iter().filter(|block| !block.is_aside);
    let set_apart: Vec<String> = chosen.flat_map(|block| block.notations).collect();

    let claim = |weight, notations| Claim { weight, at: text.len(), notations };
    [
        closing.map(|notations| claim(Weight::Stated, notations)),
        (!set_apart.is_empty()).then(|| claim(Weight::SetApart, set_apart)),
        stressed(text, position),
    ]
    .into_iter()
    .flatten()
}

/// Lines that follow each other and hold only moves.
struct Block {
    /// The index of the line after its last.
    end: usize,
    notations: Vec<String>,
    /// Its heading says that these moves were not chosen.
    is_aside: bool,
}

fn blocks(lines: &[&str], position: &Chess) -> Vec<Block> {
    static ASIDE: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"(?i)\b(?:alternatives?|candidates|options|others?|considered|rejected|expected|threats?",
            r"|variations?|legal moves|follow-?up|you (?:might|could|may))\b[^.!?]*:\W*$",
        ))
    });

    let read: Vec<_> = lines.iter().map(|line| only_moves(line, position)).collect();
    let mut blocks = Vec::new();
    let mut start = 0;
    for run in read.chunk_by(|one, next| one.is_some() == next.is_some()) {
        let end = start + run.len();
        if run[0].is_some() {
            let notations = match movetext(&lines[start..end].join(" "), position) {
                Some(notation) => vec![notation],
                None => run.iter().flatten().flatten().cloned().collect(),
            };
            let is_aside = start > 0 && ASIDE.is_match(lines[start - 1]);
            blocks.push(Block { end, notations, is_aside });
        }
        start = end;
    }
    blocks
}

/// This ply's move in a game's score. A numbered list of options skips Black's plies, and is none.
fn movetext(text: &str, position: &Chess) -> Option<String> {
    let words = words::split(text, position);
    let is_unbroken =
        words.windows(2).all(|pair| pair[0].ply().map(|ply| ply + 1) == pair[1].ply());
    numbered_for_this_ply(&words, position).filter(|_| is_unbroken)
}

/// Turns tags into line ends, and puts on a line of its own a last word that is wrapped in signs,
/// as in `[[e4]]`, `play("e4")` or `{"choice": "e4"}`.
/// Bold, quotes and plain brackets are prose, and wrap nothing.
fn unwrap(text: &str, position: &Chess) -> String {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"<[/|]*[A-Za-z_][-\w:|/]{0,40}(?: +\w+=[^<>\n]{1,80})?>|\[/?[A-Za-z_ ]{2,24}\]")
    });
    static WRAPPED: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"(?:\w\(|\{ *"\w+" *:|[^\w\s*`"'(.,;:=-])["' ]*(\w[-\w=+#]{1,8})["' ]*[^\w\s*`"'.,;:!?][^\w]*$"#,
        )
    });

    let untagged =
        TAG.replace_all(text, |tag: &Captures<'_>| match only_moves(&tag[0], position) {
            Some(_) => tag[0].to_owned(),
            None => "\n".to_owned(),
        });
    let untagged = untagged.trim_end();
    let (earlier, last) = untagged.rsplit_once('\n').unwrap_or(("", untagged));
    format!("{earlier}\n{}", WRAPPED.replace(last, "\n$1"))
}

/// The last move that is in bold or in quotes, or that ends the text after a colon.
pub(super) fn stressed(text: &str, position: &Chess) -> Option<Claim> {
    static EMPHASIS: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"\*\*[^*\n]{2,24}\*\*|`[^`\n]{2,24}`|"[^"\n]{2,24}"|\$[^$\n]{2,24}\$|: [^\s:]{2,12}\s*$"#,
        )
    });

    // JSON quotes every string, which stresses none.
    if text.contains("\":") {
        return None;
    }
    let spans = EMPHASIS.find_iter(text);
    let spans = spans.filter(|span| !text[..span.start()].trim_end().ends_with("considered"));
    let claims = spans.filter_map(|span| {
        let notations = only_moves(span.as_str(), position)?;
        Some(Claim { weight: Weight::Stressed, at: span.start(), notations })
    });
    claims.last()
}

/// Every move in the prose, but for squares named as places and moves named as bad.
pub(super) fn mentioned(text: &str, position: &Chess) -> Vec<String> {
    const PLACES: &[&str] = &["on", "at", "to", "from", "of", "the", "my", "your", "controls"];
    const DOUBTS: &[&str] =
        &["not", "never", "cannot", "can't", "won't", "don't", "avoid", "illegal"];
    const PAST: &[&str] = &["played", "was", "after", "against", "considered"];
    /// A square that follows one of these is no pawn's move, in whatever language.
    const PIECES: &str = "knight bishop rook queen springer läufer turm dame könig s l t cavalier fou \
        tour roi caballo alfil torre dama rey cavallo alfiere";

    let mut found = Vec::new();
    for line in text.lines() {
        let words = words::split(line, position);
        if let Some(numbered) = numbered_for_this_ply(&words, position) {
            found.push(numbered);
            continue;
        }
        for (index, word) in words.iter().enumerate() {
            let Word::Move { notation, .. } = word else { continue };
            let follows = |list| index > 0 && words[index - 1].is_any(list);
            let nearby = &words[index.saturating_sub(2)..words.len().min(index + 3)];
            let before = &words[index.saturating_sub(2)..index];
            let names = |piece| before.iter().any(|word| word.is_any(&[piece]));
            let is_a_pieces = PIECES.split(' ').any(names) && !names("pawn");
            let is_place = notation.len() == 2 && (follows(PLACES) || is_a_pieces);
            if !is_place && !follows(PAST) && !nearby.iter().any(|word| word.is_any(DOUBTS)) {
                found.push(notation.clone());
            }
        }
    }
    found
}
