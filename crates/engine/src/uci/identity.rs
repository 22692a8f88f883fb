use std::ops::RangeInclusive;

use plyground_game::Variant;

pub(super) const CHESS960_OPTION: &str = "UCI_Chess960";
const MOST_OPTIONS: usize = 1_000;

/// What an engine says about itself.
#[derive(Clone, Debug, Default)]
pub struct Identity {
    /// From `id name`, such as `Stockfish 15.1`.
    pub name: Option<String>,
    pub options: Vec<(String, OptionKind)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OptionKind {
    /// A number. Engines ignore one outside the range without a word.
    Spin(RangeInclusive<i64>),
    Check,
    /// It is sent with no value.
    Button,
    Other,
}

impl Identity {
    /// Option names are not case sensitive.
    pub fn option(&self, name: &str) -> Option<&OptionKind> {
        self.options
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|(_, kind)| kind)
    }

    /// Whether it knows the rules of a variant.
    pub fn plays(&self, variant: Variant) -> bool {
        variant == Variant::Standard || self.option(CHESS960_OPTION).is_some()
    }

    pub(super) fn read(&mut self, line: &str) {
        let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some(name) = line.strip_prefix("id name ") {
            self.name = Some(name.trim().replace(char::is_control, " "));
        } else if let Some((name, rest)) =
            line.strip_prefix("option name ").and_then(|option| option.split_once(" type "))
            && self.options.len() < MOST_OPTIONS
        {
            let after =
                |key| rest.split_whitespace().skip_while(|word| *word != key).nth(1)?.parse().ok();
            let kind = match (after("min"), after("max")) {
                (Some(min), Some(max)) if rest.starts_with("spin") && min <= max => {
                    OptionKind::Spin(min..=max)
                }
                _ if rest.starts_with("check") => OptionKind::Check,
                _ if rest.starts_with("button") => OptionKind::Button,
                _ => OptionKind::Other,
            };
            self.options.push((name.trim().to_owned(), kind));
        }
    }
}
