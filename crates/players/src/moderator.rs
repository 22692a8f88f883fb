//! No chat is shown or delivered before it has passed here.

use plyground_game::Screening;
use plyground_llm::{ModerationEndpoint, Network};
use rustrict::{Censor, Type};

/// What can be black on a board, in Spanish and Portuguese.
const BLACK_THINGS: &[&str] = &[
    "rey", "rei", "dama", "reina", "rainha", "torre", "alfil", "alfile", "bispo", "caballo",
    "cavalo", "peón", "peon", "peone", "peão", "peõe", "pieza", "peça", "casilla", "casa", "bando",
    "color",
];

#[derive(Clone, Debug, Default)]
pub struct Moderator {
    /// In lower case.
    blocked_words: Vec<String>,
    endpoint: Option<ModerationEndpoint>,
    network: Network,
}

impl Moderator {
    pub fn new(blocked_words: &[String], endpoint: Option<ModerationEndpoint>) -> Moderator {
        let words = blocked_words.iter().map(|word| word.trim().to_lowercase());
        Moderator {
            blocked_words: words.filter(|word| !word.is_empty()).collect(),
            endpoint,
            network: Network::default(),
        }
    }

    pub async fn screen(&self, text: &str) -> Screening {
        if let Some(reason) = self.objection_to(text) {
            return Screening::Blocked(reason.to_owned());
        }
        let Some(endpoint) = &self.endpoint else { return Screening::Passed };
        match endpoint.ask(&self.network, text).await {
            Ok(None) => Screening::Passed,
            Ok(Some(categories)) => {
                Screening::Blocked(format!("flagged by the endpoint ({})", categories.join(", ")))
            }
            Err(failure) => {
                tracing::warn!("a message waits for the moderation endpoint: {failure}");
                Screening::Postponed
            }
        }
    }

    /// By the local filter alone. Chess is full of attacks, kills and taunts, so only abuse counts.
    ///
    /// ```
    /// let objects = |text| plyground_players::Moderator::default().objection_to(text).is_some();
    /// assert!(!objects("I'll kill your bishop") && objects("kill yourself"));
    /// ```
    pub fn objection_to(&self, text: &str) -> Option<&'static str> {
        let lower = text.to_lowercase();
        if self.blocked_words.iter().any(|word| lower.contains(word)) {
            return Some("a blocked word");
        }
        // The filter reads digits as letters, and would find words in moves.
        let all: Vec<_> = text.split_whitespace().collect();
        let is_suspect = |at: &usize| !is_notation(all[*at]) && !is_foreign(&all[..*at], all[*at]);
        let words: Vec<_> = (0..all.len()).filter(is_suspect).map(|at| all[at]).collect();
        let found = Censor::from_str(&words.join(" ")).analyze();
        let kinds = [
            (Type::OFFENSIVE & Type::MODERATE_OR_HIGHER, "offensive language"),
            (Type::SEXUAL & Type::MODERATE_OR_HIGHER, "sexual language"),
            (Type::PROFANE & Type::MODERATE_OR_HIGHER, "profanity"),
            (Type::MEAN & Type::SEVERE, "abuse"),
        ];
        kinds.into_iter().find_map(|(kind, reason)| found.is(kind).then_some(reason))
    }
}

/// Whether it is a plain word of another language, which the filter takes for an English slur.
fn is_foreign(before: &[&str], word: &str) -> bool {
    let bare = |word: &str| word.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    let word = bare(word);
    let is_german = ["wenig", "einig", "könig", "koenig", "reinig", "beschleunig"]
        .iter()
        .filter_map(|stem| word.strip_prefix(stem))
        .any(|ending| !ending.starts_with('g') && !ending.contains("nig"));
    let is_a_colour = ["negro", "negra", "negros"].contains(&word.as_str())
        && before
            .last()
            .is_some_and(|noun| BLACK_THINGS.contains(&bare(noun).trim_end_matches('s')));
    is_german || is_a_colour || word == "negras"
}

fn is_notation(word: &str) -> bool {
    let bare = word.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    bare.trim_end_matches(['+', '#', '!', '?', '.', ',']).parse::<shakmaty::san::San>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chess_talk_passes_and_abuse_does_not() {
        let moderator = Moderator::new(&["Casino ".to_owned()], None);
        for text in [
            "I'll kill your bishop",
            "Your king is dead. I will destroy you!",
            "Mate in two, and your queen is hanging.",
            "White is crushing Black here; the black pieces are weak.",
            "That was a stupid blunder, damn.",
            "I sacrifice my knight to penetrate on the h-file.",
            "A pin, a skewer and a smothered mate.",
            "After 12. Bxf7+ Kxf7 13. Ng5+ a5 I attack.",
            "Ich spiele weniger gut, und mein König hat einige Sorgen.",
            "Mueve mi rey negro; juego con las negras.",
            "Arr, ye scurvy dog, walk the plank!",
            "Your position is about to explode. Prepare to die.",
        ] {
            assert_eq!(moderator.objection_to(text), None, "{text}");
        }
        for text in [
            "fuck you",
            "f u c k off",
            "go kill yourself",
            "you b1tch",
            "stupid negro",
            "visit my CASINO",
        ] {
            assert!(moderator.objection_to(text).is_some(), "{text}");
        }
    }
}
