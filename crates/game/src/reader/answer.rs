//! Finds which part of a reply is its answer, without asking whether that answer is legal.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use shakmaty::Chess;

use super::words::{self, Word, regex};

/// How far after a marker its answer may lie. The bound keeps reading linear in the reply's size.
const ANSWER_MAX_BYTES: usize = 400;

/// Only so many, from the end, are tried. A model stuck in a loop may write a million.
const MOST_MARKERS: usize = 100;

/// `MOVE:` and its kin: a label, a JSON key, an XML tag or a LaTeX box.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?P<asked>\bMOVE[*_` ]*:)",
        r"|(?im:^[ \t>#*_`-]*(?:(?:the|best|chosen|selected)[ _]?)*(?:move|answer)[*_` ]*[:=])",
        r"|(?i:\b(?:my|final)[ _](?:move|answer)[*_` ]*(?:[:=]|is\b))",
        r"|(?i:(?:[.,;!]|\bbut|\bso) +[*_`]*(?:move|answer)[*_` ]*:)",
        r#"|(?P<key>(?i:["'](?:(?:my|final|best|chosen|selected|next)_?)?(?:move(?:_san|_uci)?|answer|san|uci)["']\s*:))"#,
        r"|(?i:<(?:(?:final|best|chess)_?)?(?:move|answer)>)",
        r"|\\(?:boxed|fbox)\b",
    ))
});

/// A sentence that declares a choice.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?im)\b(?:my|final|chosen|the best) (?:(?:next|final|best) )?(?:move|answer|choice)[*_` ]*(?:is\b|will be\b|:)",
        r"|\b(?:I|I'll|I will|I'd|I would|I am going to|I'm going to|let's|let me) ",
        r"(?:play|choose to play|choose|pick|select|go with|go for|respond with|reply with|reply|move)\b",
        r"|(?:^|[.!] +)[*_`]*(?:move\b|(?:the )?next move:)|\bbestmove\b",
    ))
});

static EMPHASIS: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"\*\*[^*\n]{2,24}\*\*|`[^`\n]{2,24}`|"[^"\n]{2,24}"|\$[^$\n]{2,24}\$"#)
});

/// Drops think blocks, also one whose opening tag the server ate, and one that never closes.
pub(super) fn without_thinking(text: &str) -> String {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?i)[<\[◁](/?)(?:think|thinking|thought|reasoning|scratchpad)[>\]▷]")
    });
    let mut kept = String::new();
    let mut visible_from = Some(0);
    for tag in TAG.captures_iter(text) {
        let whole = tag.get(0).expect("a match has a whole");
        let closes = !tag[1].is_empty();
        match visible_from {
            Some(_) if closes => kept.clear(),
            Some(start) => kept.extend([&text[start..whole.start()], "\n"]),
            None => {}
        }
        visible_from = closes.then_some(whole.end());
    }
    kept + visible_from.map_or("", |start| &text[start..])
}

/// The notations given as the answer: none, one, or several that had better mean the same move.
///
/// Stronger kinds of marking hide weaker ones, and within a kind the last one wins.
pub(super) fn find(text: &str, position: &Chess) -> Vec<String> {
    labelled(text, position)
        .or_else(|| alone_on_the_last_line(text, position))
        .or_else(|| declared(text, position))
        .or_else(|| alone_on_lines(text, position))
        .or_else(|| emphasised(text, position))
        .unwrap_or_else(|| mentioned(text, position))
}

fn labelled(text: &str, position: &Chess) -> Option<Vec<String>> {
    labels(text).iter().rev().take(MOST_MARKERS).find_map(|label| {
        let line = line_after(text, label.get(0)?.end());
        let words = words::split(line, position);
        let found = leading(&words, position)
            .or_else(|| botched(&words))
            .or_else(|| declared(line, position))
            .or_else(|| emphasised(line, position));
        if found.is_some() || label.name("asked").is_none() {
            return found;
        }
        // The label that we asked for is the answer even if it holds no move, unless it only
        // quotes our instructions.
        let quotes_the_format = line.trim_start().starts_with("<move>");
        (!quotes_the_format).then(|| mentioned(line, position))
    })
}

/// Of JSON keys, only the outermost: those further in are alternatives or variations.
fn labels(text: &str) -> Vec<Captures<'_>> {
    let (mut depth, mut read) = (0, 0);
    let with_depth = LABEL.captures_iter(text).map(|label| {
        let key = label.name("key").map(|key| {
            let passed = &text[std::mem::replace(&mut read, key.start())..key.start()];
            depth += passed.matches('{').count() as i64 - passed.matches('}').count() as i64;
            depth
        });
        (label, key)
    });
    let labels: Vec<_> = with_depth.collect();
    let outermost = labels.iter().filter_map(|(_, depth)| *depth).min();
    labels
        .into_iter()
        .filter(|(_, depth)| depth.is_none() || *depth == outermost)
        .map(|(label, _)| label)
        .collect()
}

/// A first word such as `Ke9` was meant as the move, so nothing else may stand in for it.
fn botched(words: &[Word]) -> Option<Vec<String>> {
    static SHAPE: LazyLock<Regex> = LazyLock::new(|| regex(r"^[a-z][-a-z0-9]{0,4}[0-9]$"));
    match words.first()? {
        Word::Other(word) if SHAPE.is_match(word) => Some(vec![word.clone()]),
        _ => None,
    }
}

fn declared(text: &str, position: &Chess) -> Option<Vec<String>> {
    let declarations: Vec<_> = DECLARATION.find_iter(text).collect();
    declarations.iter().rev().take(MOST_MARKERS).find_map(|declaration| {
        let before = text[..declaration.start()].trim_end();
        if ["If", "if", "when", "When", "after", "After"].iter().any(|w| before.ends_with(w)) {
            return None;
        }
        let words = words::split(line_after(text, declaration.end()), position);
        let is_filler = |word: &&Word| is_any(word, &["the", "my", "move", "to", "play"]);
        let words = &words[words.iter().take_while(is_filler).count()..];
        leading(words, position).or_else(|| botched(words))
    })
}

/// A closing line that is only a move, unless it ends a list of them.
fn alone_on_the_last_line(text: &str, position: &Chess) -> Option<Vec<String>> {
    let mut lines = text.lines().rev().filter(|line| has_words(line));
    let last = only_moves(lines.next()?, position)?;
    lines.next().and_then(|line| only_moves(line, position)).is_none().then_some(last)
}

fn alone_on_lines(text: &str, position: &Chess) -> Option<Vec<String>> {
    let found: Vec<_> = text.lines().filter_map(|line| only_moves(line, position)).collect();
    (!found.is_empty()).then(|| found.concat())
}

fn emphasised(text: &str, position: &Chess) -> Option<Vec<String>> {
    // JSON quotes every string, which stresses none.
    if text.contains("\":") {
        return None;
    }
    EMPHASIS.find_iter(text).filter_map(|span| only_moves(span.as_str(), position)).last()
}

/// Every move in the prose, but for squares named as places and moves named as bad.
fn mentioned(text: &str, position: &Chess) -> Vec<String> {
    const PLACES: &[&str] = &["on", "at", "to", "from", "of", "the", "my", "your", "controls"];
    const DOUBTS: &[&str] =
        &["not", "never", "cannot", "can't", "won't", "don't", "avoid", "illegal"];
    const PAST: &[&str] = &["played", "was", "after", "against"];

    let mut found = Vec::new();
    for line in text.lines() {
        let words = words::split(line, position);
        if let Some(numbered) = numbered_for_this_ply(&words, position) {
            found.push(numbered);
            continue;
        }
        for (index, word) in words.iter().enumerate() {
            let Word::Move { notation, .. } = word else { continue };
            let follows = |list| index > 0 && is_any(&words[index - 1], list);
            let nearby = &words[index.saturating_sub(2)..words.len().min(index + 3)];
            let is_place = notation.len() == 2 && follows(PLACES);
            if !is_place && !follows(PAST) && !nearby.iter().any(|word| is_any(word, DOUBTS)) {
                found.push(notation.clone());
            }
        }
    }
    found
}

/// The move that a line starts with, and any alternatives offered beside it.
fn leading(words: &[Word], position: &Chess) -> Option<Vec<String>> {
    notation(words.first()?)?;
    let listed = words.iter().take_while(|word| notation(word).is_some() || is_any(word, &["or"]));
    let listed = &words[..listed.count()];
    if let Some(numbered) = numbered_for_this_ply(listed, position) {
        return Some(vec![numbered]);
    }
    let prose_follows = listed.len() < words.len() && !listed.iter().any(|w| is_any(w, &["or"]));
    let offered = if prose_follows { &listed[..1] } else { listed };
    Some(offered.iter().filter_map(notation).cloned().collect())
}

/// In movetext such as `1. e4 e5 2. Nf3`, the move whose number is this ply's.
fn numbered_for_this_ply(words: &[Word], position: &Chess) -> Option<String> {
    let now = Some(words::current_ply(position));
    let mut numbered = words.iter().filter(|w| matches!(w, Word::Move { ply, .. } if *ply == now));
    let first = numbered.next()?;
    let has_rival = numbered.next().is_some() || words.iter().any(|word| is_any(word, &["or"]));
    notation(first).filter(|_| !has_rival).cloned()
}

fn only_moves(line: &str, position: &Chess) -> Option<Vec<String>> {
    let words = words::split(line, position);
    words.iter().all(|word| notation(word).is_some()).then(|| leading(&words, position))?
}

/// The first line from `start` on that holds more than punctuation, up to any closing tag.
fn line_after(text: &str, start: usize) -> &str {
    let near = &text[start..text.floor_char_boundary(start + ANSWER_MAX_BYTES)];
    let line = near.lines().find(|line| has_words(line)).unwrap_or_default();
    line.split("</").next().unwrap_or(line)
}

fn has_words(line: &str) -> bool {
    line.contains(char::is_alphanumeric)
}

fn notation(word: &Word) -> Option<&String> {
    match word {
        Word::Move { notation, .. } => Some(notation),
        Word::Other(_) => None,
    }
}

fn is_any(word: &Word, list: &[&str]) -> bool {
    matches!(word, Word::Other(text) if list.contains(&text.as_str()))
}
