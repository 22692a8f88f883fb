//! A protocol's file, read and checked.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, LazyLock, OnceLock},
};

use plyground_game::{
    Chess, Game, InvalidMove, Move, Setup, StartPosition, read_continuation, read_move,
};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use strum::VariantArray;
use toml::Spanned;

use super::{
    Facts, Protocol,
    template::{KEEP_BACKSLASHES, Template},
};
use crate::ModelConfig;

const LARGEST_FILE: usize = 256 << 10;
const HASH_BYTES: usize = 4;
/// Some moves of a game that a file is tried on: captures, a check and castling among them.
const TRIAL_MOVES: &str = "e2e4 d7d5 e4d5 d8d5 g1f3 d5e4 f1e2 c8g4 e1g1";

/// A protocol, ready to word prompts and to read replies.
pub(crate) struct ProtocolFile {
    pub(super) base: Protocol,
    pub(super) hash: String,
    pub(crate) keeps_history: bool,
    pub(crate) shows_pictures: bool,
    templates: BTreeMap<Part, Template>,
    answer: Option<Regex>,
}

/// The occasions on which a model is told something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    System,
    Turn,
    Invalid,
    CutOff,
    Recap,
}

/// What a file says. Its JSON is hashed, so a new key must be left out of that while it is unset.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Definition {
    system: Option<Spanned<String>>,
    turn: Spanned<String>,
    invalid: Option<Spanned<String>>,
    cut_off: Option<Spanned<String>>,
    recap: Option<Spanned<String>>,
    answer: Option<Spanned<String>>,
    #[serde(default)]
    history: bool,
    #[serde(default)]
    picture: bool,
    #[serde(default)]
    completion: bool,
}

impl ProtocolFile {
    pub(super) fn built_in(protocol: Protocol) -> &'static Arc<ProtocolFile> {
        static ALL: [OnceLock<Arc<ProtocolFile>>; Protocol::VARIANTS.len()] =
            [const { OnceLock::new() }; Protocol::VARIANTS.len()];
        let parse = || ProtocolFile::parse(protocol.text()).expect("a built-in protocol is valid");
        ALL[protocol as usize].get_or_init(|| Arc::new(parse()))
    }

    /// An error starts with its line.
    pub(super) fn parse(text: &str) -> Result<ProtocolFile, String> {
        if text.len() > LARGEST_FILE {
            return Err("line 1: it is over the limit of 256 KiB; is it the right file?".to_owned());
        }
        let line_at =
            |offset: usize| 1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
        let definition: Definition = toml::from_str(text).map_err(|error| {
            let line = line_at(error.span().map_or(0, |span| span.start));
            match error.message() {
                message if message.contains("escape") => {
                    format!("line {line}: TOML knows no such escape; {KEEP_BACKSLASHES}")
                }
                message => format!("line {line}: {message}"),
            }
        })?;
        let template = |source: &Spanned<String>| {
            let span = source.span();
            // TOML drops a line break that follows the opening quotes.
            let skips_a_line =
                text.get(span.start + 3..span.end).is_some_and(|rest| rest.starts_with('\n'));
            let first = line_at(span.start) + usize::from(skips_a_line);
            Template::new(source.get_ref(), [first, line_at(span.end)])
        };
        let answer = |source: &Spanned<String>| {
            pattern(source.get_ref())
                .map_err(|problem| format!("line {}: {problem}", line_at(source.span().start)))
        };
        let sources = definition.sources().map(|(part, source)| Ok((part, template(source)?)));
        Ok(ProtocolFile {
            templates: sources.collect::<Result<_, String>>()?,
            answer: definition.answer.as_ref().map(answer).transpose()?,
            base: definition.base().map_err(|key| {
                let line = text.lines().position(|line| line.trim_start().starts_with(key));
                format!(
                    "line {}: a completion has no {key}; drop one of the two",
                    line.unwrap_or(0) + 1
                )
            })?,
            hash: definition.hash(),
            keeps_history: definition.history,
            shows_pictures: definition.picture,
        })
    }

    /// Parses a user's file, and fills in each template at each move of some games.
    pub(super) fn tried(text: &str) -> Result<ProtocolFile, String> {
        ProtocolFile::parse(text).and_then(|file| file.try_out().map(|()| file))
    }

    /// `None` if the file has no such part.
    pub(crate) fn render(&self, part: Part, facts: &Facts<'_>) -> Result<Option<String>, String> {
        let Some(template) = self.templates.get(&part) else { return Ok(None) };
        let text = template.render(facts)?;
        if text.trim().is_empty() && !matches!(part, Part::System | Part::Recap) {
            return Err(template.at(None, "its text comes out empty, and servers refuse that"));
        }
        Ok(Some(text))
    }

    /// Whether any of its templates has this variable.
    pub(crate) fn uses(&self, fact: &str) -> bool {
        self.templates.values().any(|template| template.uses(fact))
    }

    /// The move in a reply: where the file's pattern finds it, if it has one.
    pub(crate) fn read_answer(&self, reply: &str, position: &Chess) -> Result<Move, InvalidMove> {
        let Some(pattern) = &self.answer else {
            let read = if self.base.is_continuation() { read_continuation } else { read_move };
            return read(reply, position);
        };
        let last = pattern.captures_iter(reply).last();
        match last.and_then(|groups| groups.iter().skip(1).flatten().next()) {
            Some(answer) => read_move(answer.as_str(), position),
            None => Err(InvalidMove::unreadable(reply.trim().lines().last().unwrap_or_default())),
        }
    }

    fn try_out(&self) -> Result<(), String> {
        static CONFIG: LazyLock<ModelConfig> = LazyLock::new(ModelConfig::of_the_stand_in);
        let moves: Vec<_> = TRIAL_MOVES.split(' ').map(str::to_owned).collect();
        let after = |plies: usize| Setup { opening: moves[..plies].to_vec(), ..Setup::default() };
        let shuffled = Setup { fen: Some(StartPosition::chess960(0)), ..Setup::default() };
        let reasons = ["e5 is not legal: White has no pawn that can go to e5.".to_owned()];
        let mut prompts = BTreeSet::new();
        for game in (0..=moves.len()).map(after).chain([shuffled]).map(Game::new) {
            let first = Facts::new(&CONFIG, game.turn(), &game);
            let later = Facts { refused: &reasons, last_remark: "MOVE: e5", ..first };
            for part in self.templates.keys() {
                if *part != Part::Invalid {
                    self.render(*part, &first)?;
                }
                self.render(*part, &later)?;
            }
            prompts.insert([self.render(Part::System, &first)?, self.render(Part::Turn, &first)?]);
        }
        // Two, since it may name the side.
        if prompts.len() <= 2 && !self.shows_pictures {
            let problem = "the model is never told the position; add {{ fen }} or {{ movetext }}";
            return Err(self.templates[&Part::Turn].at(None, problem));
        }
        Ok(())
    }
}

impl Definition {
    fn sources(&self) -> impl Iterator<Item = (Part, &Spanned<String>)> {
        let all = [
            (Part::System, self.system.as_ref()),
            (Part::Turn, Some(&self.turn)),
            (Part::Invalid, self.invalid.as_ref()),
            (Part::CutOff, self.cut_off.as_ref()),
            (Part::Recap, self.recap.as_ref()),
        ];
        all.into_iter().filter_map(|(part, source)| Some((part, source?)))
    }

    /// The protocol that it is most like, or the key that contradicts `completion`.
    fn base(&self) -> Result<Protocol, &'static str> {
        let of_a_chat = [
            ("history", self.history),
            ("picture", self.picture),
            ("invalid", self.invalid.is_some()),
            ("cut_off", self.cut_off.is_some()),
            ("recap", self.recap.is_some()),
        ];
        match of_a_chat.into_iter().find(|(_, is_set)| *is_set) {
            Some((key, _)) if self.completion => Err(key),
            _ if self.completion => Ok(Protocol::Completion),
            _ if self.picture => Ok(Protocol::Image),
            _ if self.history => Ok(Protocol::Conversation),
            _ => Ok(Protocol::Board),
        }
    }

    fn hash(&self) -> String {
        let digest = Sha256::digest(serde_json::json!(self).to_string());
        hex::encode(&digest[..HASH_BYTES])
    }
}

fn pattern(source: &str) -> Result<Regex, String> {
    match Regex::new(source) {
        Ok(pattern) if pattern.captures_len() > 1 => Ok(pattern),
        Ok(_) => Err("the pattern has no group; put ( ) around the move".to_owned()),
        Err(error) if source.contains('{') => {
            Err(format!("the pattern is not valid ({error}); a plain {{ is written \\{{"))
        }
        Err(error) => Err(format!("the pattern is not valid ({error})")),
    }
}
