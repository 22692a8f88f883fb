//! Finds which part of a reply is its answer, without asking whether that answer is legal.
//!
//! The format that we ask for beats everything. Otherwise the firmest claim wins, and of equally
//! firm ones the last, because a reply weighs its options before it decides.

use std::sync::LazyLock;

use regex_lite::Regex;
use shakmaty::Chess;

use super::{marked, unmarked, words::regex};

/// A place where a reply may give its answer.
pub(super) struct Claim {
    pub(super) weight: Weight,
    /// Its offset in the reply.
    pub(super) at: usize,
    /// None, one, or several that had better mean the same move.
    pub(super) notations: Vec<String>,
}

/// How firmly a claim is made, from the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Weight {
    /// In bold or in quotes.
    Stressed,
    /// On a line of its own, in the middle.
    SetApart,
    /// Labelled or declared, but perhaps for a later turn or as one of several.
    Hedged,
    /// Labelled, declared, or the last thing that the reply says.
    Stated,
}

/// The notations given as the answer.
pub(super) fn find(text: &str, position: &Chess) -> Vec<String> {
    let firmest = || {
        let claims = marked::claims(text, position).chain(unmarked::claims(text, position));
        claims.max_by_key(|claim| (claim.weight, claim.at))
    };
    let winner = match marked::as_requested(text, position) {
        Some(requested) => retraction(text, requested.at)
            .and_then(|at| firmest().filter(|new| new.weight == Weight::Stated && new.at > at))
            .or(Some(requested)),
        None => firmest(),
    };
    winner.map_or_else(|| unmarked::mentioned(text, position), |claim| claim.notations)
}

/// Where the reply takes back what it said at `after`.
fn retraction(text: &str, after: usize) -> Option<usize> {
    static RETRACTION: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?im)^\W*(?:no\W+)?(?:wait(?P<plan> for| until)?|oops|correction|on second thought)\b",
        )
    });
    let found = RETRACTION.captures_at(text, after).filter(|found| found.name("plan").is_none());
    Some(found?.get(0)?.start())
}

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
