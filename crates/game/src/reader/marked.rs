//! Answers that a reply points to: by a label such as `MOVE:`, or in a sentence such as "I play".

use std::sync::LazyLock;

use regex_lite::{Match, Regex};
use shakmaty::Chess;

use super::{
    answer::{Claim, Weight},
    unmarked::{mentioned, stressed},
    words::{self, Word, has_words, leading, only_moves, regex},
};

/// How far from a marker its answer and its sentence may reach. The bound keeps reading linear in
/// the reply's size.
const NEARBY_BYTES: usize = 400;

/// Only so many, from the end, are tried. A model stuck in a loop may write a million.
const MOST_MARKERS: usize = 100;

static REQUESTED: LazyLock<Regex> = LazyLock::new(|| regex(r"\bMOVE[*_` ]*:"));

/// A label in prose.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?im)^[ \t>#*_`-]*(?:(?:the|best|chosen|selected)[ _]?)*(?:move|answer)[*_` ]*[:=]",
        r"|\b(?:my|final)[ _](?:move|answer)[*_` ]*(?:[:=]|is\b)",
        r"|(?:[.,;!]|\bbut|\bso) +[*_`]*(?:move|answer)[*_` ]*:",
    ))
});

/// A label for a program to read: a JSON key, a tag or a LaTeX box.
static FIELD: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r#"(?i)["'](?:(?:my|final|best|chosen|selected|next)_?)?(?:move(?:_san|_uci)?|answer|san|uci)["']\s*:"#,
        r"|[<\[](?:(?:my|final|best|chess|uci|san)[_-]?)?(?:move|answer)[>\]]",
        r"|\\(?:boxed|fbox)\b",
    ))
});

/// A sentence that declares a choice.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?im)\b(?:my|final|chosen|the best) (?:(?:next|final|best) )?(?:move|answer|choice)[*_` ]*(?:is\b|will be\b|:)",
        r"|\b(?:I|I'll|I will|I'd|I would|I am going to|I'm going to|let's|let me) ",
        r"(?:play|choose to play|choose|pick|select|settle on|go with|go for|respond with|reply with|reply|move)\b",
        r"|(?:^|[.!] +)[*_`]*(?:move\b|(?:the )?next move:)|\bbestmove\b",
    ))
});

/// The last `MOVE:` that is followed by something. That is the answer even if it is no move.
pub(super) fn as_requested(text: &str, position: &Chess) -> Option<Claim> {
    let markers = latest(REQUESTED.find_iter(text));
    markers.filter(|marker| !is_of_another_move(text, *marker)).find_map(|marker| {
        let line = line_after(text, marker.end());
        let says_nothing = !has_words(line) || line.trim_start().starts_with("<move>");
        let notations = after_label(line, position)
            .or_else(|| (!says_nothing).then(|| mentioned(line, position)))?;
        Some(Claim { weight: Weight::Stated, at: marker.end(), notations })
    })
}

/// Whether the word before a `MOVE:` makes it an example, a plan or the opponent's.
fn is_of_another_move(text: &str, marker: Match<'_>) -> bool {
    const OTHERS: &[&str] = &[
        "next",
        "last",
        "previous",
        "alternative",
        "expected",
        "opponent",
        "opponent's",
        "your",
        "like",
    ];
    let before = text[..marker.start()].trim_end_matches([' ', '_']);
    let word = before.rsplit(|c: char| !c.is_alphabetic() && c != '\'').next().unwrap_or_default();
    OTHERS.iter().any(|other| other.eq_ignore_ascii_case(word))
}

/// What the other labels and the declarations point to.
pub(super) fn claims(text: &str, position: &Chess) -> impl Iterator<Item = Claim> {
    let field = latest(outermost_fields(text)).find_map(|marker| {
        let notations = after_label(line_after(text, marker.end()), position)?;
        Some(Claim { weight: Weight::Stated, at: marker.end(), notations })
    });
    // Prose after a field explains it.
    let explained_from = field.as_ref().map_or(text.len(), |field| field.at);
    let in_prose = move |marker: Match<'_>, notations| {
        let is_hedged = marker.start() >= explained_from || is_hedged(text, marker, position);
        let weight = if is_hedged { Weight::Hedged } else { Weight::Stated };
        Claim { weight, at: marker.end(), notations }
    };
    let labels = latest(LABEL.find_iter(text)).filter_map(move |marker| {
        Some(in_prose(marker, after_label(line_after(text, marker.end()), position)?))
    });
    let declarations = latest(DECLARATION.find_iter(text));
    let declarations = declarations.filter(|marker| !is_taken_back(text, *marker));
    let declarations = declarations.filter_map(move |marker| {
        Some(in_prose(marker, after_declaration(text, marker, position)?))
    });
    field.into_iter().chain(labels).chain(declarations)
}

fn latest<'a>(markers: impl Iterator<Item = Match<'a>>) -> impl Iterator<Item = Match<'a>> {
    markers.collect::<Vec<_>>().into_iter().rev().take(MOST_MARKERS)
}

/// The fields, but for JSON keys further in, which are alternatives or variations.
fn outermost_fields(text: &str) -> impl Iterator<Item = Match<'_>> {
    let (mut depth, mut read) = (0, 0);
    let with_depth = FIELD.find_iter(text).map(|field| {
        let passed = &text[std::mem::replace(&mut read, field.start())..field.start()];
        depth += passed.matches('{').count() as i64 - passed.matches('}').count() as i64;
        (field, field.as_str().ends_with(':').then_some(depth))
    });
    let fields: Vec<_> = with_depth.collect();
    let outermost = fields.iter().filter_map(|(_, depth)| *depth).min();
    fields
        .into_iter()
        .filter(move |(_, depth)| depth.is_none() || *depth == outermost)
        .map(|(field, _)| field)
}

fn after_label(line: &str, position: &Chess) -> Option<Vec<String>> {
    let words = words::split(line, position);
    leading(&words, position)
        .or_else(|| botched(&words))
        .or_else(|| {
            latest(DECLARATION.find_iter(line))
                .find_map(|marker| after_declaration(line, marker, position))
        })
        .or_else(|| Some(stressed(line, position)?.notations))
}

fn after_declaration(text: &str, marker: Match<'_>, position: &Chess) -> Option<Vec<String>> {
    let before = text[..marker.start()].trim_end();
    if ["If", "if", "when", "When", "after", "After"].iter().any(|word| before.ends_with(word)) {
        return None;
    }
    let words = words::split(line_after(text, marker.end()), position);
    let is_filler = |word: &&Word| word.is_any(&["the", "my", "move", "to", "play"]);
    let words = &words[words.iter().take_while(is_filler).count()..];
    leading(words, position).or_else(|| botched(words))
}

/// A first word such as `Ke9` was meant as the move, so nothing else may stand in for it.
fn botched(words: &[Word]) -> Option<Vec<String>> {
    static SHAPE: LazyLock<Regex> = LazyLock::new(|| regex(r"^[a-z][-a-z0-9]{0,4}[0-9]$"));
    match words.first()? {
        Word::Other(word) if SHAPE.is_match(word) => Some(vec![word.clone()]),
        _ => None,
    }
}

/// Whether the move after a marker is put off ("next I play c4"), depends on another ("against e5,
/// my move is Nf3"), or only opens a discussion under a heading.
fn is_hedged(text: &str, marker: Match<'_>, position: &Chess) -> bool {
    const LATER: &[&str] = &["next", "then", "later", "afterwards", "eventually"];
    const CONDITIONS: &[&str] = &["if", "when", "after", "against", "should", "once"];

    let before =
        &text[text.ceil_char_boundary(marker.start().saturating_sub(NEARBY_BYTES))..marker.end()];
    let before = words::split(words::sentences(before).last().unwrap_or_default(), position);
    let line = line_after(text, marker.end());
    let after = words::split(line, position);

    let is_put_off = before.iter().chain(after.get(1)).any(|word| word.is_any(LATER));
    let is_conditional = before.iter().any(|word| word.is_any(CONDITIONS))
        && before.iter().any(|word| word.notation().is_some());
    let is_heading = !has_words(nearby(text, marker.end()).lines().next().unwrap_or_default());
    is_put_off || is_conditional || is_heading && only_moves(line, position).is_none()
}

/// Whether the sentence after a marker's begins with "No," or "Wait,".
fn is_taken_back(text: &str, marker: Match<'_>) -> bool {
    static DENIAL: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)^\W*(?:no|wait) *[,.!]"));
    words::sentences(nearby(text, marker.end())).nth(1).is_some_and(|next| DENIAL.is_match(next))
}

/// The first line from `start` on that holds more than punctuation, up to any closing tag.
fn line_after(text: &str, start: usize) -> &str {
    let line = nearby(text, start).lines().find(|line| has_words(line)).unwrap_or_default();
    ["</", "[/"].iter().fold(line, |line, closing| line.split(closing).next().unwrap_or(line))
}

fn nearby(text: &str, start: usize) -> &str {
    &text[start..text.floor_char_boundary(start + NEARBY_BYTES)]
}
