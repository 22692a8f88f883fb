//! The variables of a template: all that one seat may be told about a game.

use std::sync::LazyLock;

use minijinja::Value;
use plyground_game::{Game, Side, Variant, diagram, fen, legal_moves, movetext, rules};
use shakmaty::Position;

use super::template::Template;
use crate::ModelConfig;

/// A variable's name, and how its value is found.
pub(super) type Fact = (&'static str, fn(&Facts<'_>) -> Value);

/// What one seat knows at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Facts<'a> {
    pub(crate) config: &'a ModelConfig,
    pub(crate) side: Side,
    pub(crate) game: &'a Game,
    /// The reasons for which its moves were refused in this turn.
    pub(crate) refused: &'a [String],
    /// What its opponent has said since its last prompt.
    pub(crate) heard: &'a [String],
    pub(crate) last_remark: &'a str,
}

/// One of our own passages in `prompts/`, filled in.
macro_rules! passage {
    ($name:literal, $facts:expr) => {{
        static TEMPLATE: LazyLock<Template> = LazyLock::new(|| {
            let source = include_str!(concat!("../../prompts/", $name));
            Template::new(source, [1, usize::MAX]).expect("a built-in template is valid")
        });
        TEMPLATE.render($facts).expect("a built-in template does not fail").trim_end().to_owned()
    }};
}

#[rustfmt::skip]
const FACTS: &[Fact] = &[
    ("fen", |seat| fen(seat.game.position()).into()),
    ("side", |seat| seat.side.title().into()),
    ("diagram", |seat| diagram(seat.game.position()).into()),
    ("movetext", |seat| movetext(seat.game).into()),
    ("pgn", |seat| passage!("pgn.txt", seat).into()),
    ("last_move", |seat| seat.game.moves().last().map(|last| last.san.to_string()).unwrap_or_default().into()),
    ("legal_moves", |seat| legal_moves(seat.game.position()).into()),
    ("legal_moves_uci", |seat| seat.legal_moves_uci().into()),
    ("moves", |seat| seat.game.moves().iter().map(|played| played.san.to_string()).collect::<Vec<_>>().into()),
    ("moves_uci", |seat| seat.game.moves().iter().map(|played| played.uci.to_string()).collect::<Vec<_>>().into()),
    ("move_number", |seat| seat.game.position().fullmoves().get().into()),
    ("start_fen", |seat| seat.game.setup().fen.clone().map(String::from).unwrap_or_default().into()),
    ("chess960", |seat| (seat.game.setup().variant() == Variant::Chess960).into()),
    ("rules", |seat| passage!("rules.txt", seat).into()),

    ("reason", |seat| seat.refused.last().cloned().unwrap_or_default().into()),
    ("refused", |seat| seat.refused.to_vec().into()),
    ("invalid_moves", |seat| seat.game.turn_counts().invalid_moves.into()),
    ("heard", |seat| seat.heard.to_vec().into()),
    ("last_remark", |seat| seat.last_remark.into()),
    ("is_first_turn", |seat| (seat.game.moves().len() < seat.game.setup().opening.len() + 2).into()),
    ("has_book_line", |seat| (!seat.game.setup().opening.is_empty() && !seat.is_solving()).into()),
    ("draw_offered", |seat| (seat.game.draw_offer() == Some(seat.side.other())).into()),
    ("silent_replies", |seat| seat.game.turn_counts().silent_replies.into()),
    ("rounds", |seat| seat.game.turn_counts().rounds.into()),

    ("custom_prompt", |seat| seat.config.custom_prompt.clone().unwrap_or_default().into()),
    ("persona", |seat| seat.config.persona.clone().unwrap_or_default().into()),
    ("chat", |seat| seat.config.chat.into()),
    ("has_tools", |seat| seat.config.protocol.uses_tools().into()),

    ("max_plies", |seat| seat.game.setup().max_plies.into()),
    ("illegal_forfeits", |seat| seat.is_solving().into()),
    ("repetitions", |_| rules::REPETITIONS_TO_DRAW.into()),
    ("quiet_moves", |_| rules::QUIET_MOVES_TO_DRAW.into()),
    ("invalid_tolerated", |_| rules::INVALID_MOVES_TOLERATED.into()),
    ("silent_to_forfeit", |_| rules::SILENT_REPLIES_TO_FORFEIT.into()),
    ("rounds_to_forfeit", |_| rules::ROUNDS_TO_FORFEIT.into()),
    ("chat_messages", |_| rules::CHAT_MESSAGES_PER_TURN.into()),
    ("chat_chars", |_| rules::CHAT_MAX_CHARS.into()),
];

pub(super) fn fact_named(name: &str) -> Option<Fact> {
    FACTS.iter().copied().find(|(known, _)| *known == name)
}

pub(super) fn fact_names() -> Vec<&'static str> {
    FACTS.iter().map(|(name, _)| *name).collect()
}

impl<'a> Facts<'a> {
    /// Of a seat that has heard nothing, and has had no move refused.
    pub(crate) fn new(config: &'a ModelConfig, side: Side, game: &'a Game) -> Facts<'a> {
        Facts { config, side, game, refused: &[], heard: &[], last_remark: "" }
    }

    /// What the tools protocol says to a reply that called no tool.
    pub(crate) fn after_silence(&self) -> String {
        passage!("silent.txt", self)
    }

    /// What a tool says when it is asked the same again and again.
    pub(crate) fn after_a_repeated_call(&self) -> String {
        passage!("repeated_call.txt", self)
    }

    /// What `make_move` says of the move that was last refused.
    pub(crate) fn after_an_invalid_call(&self) -> String {
        passage!("invalid_call.txt", self)
    }

    fn is_solving(&self) -> bool {
        self.game.setup().puzzle().is_some()
    }

    fn legal_moves_uci(&self) -> Vec<String> {
        let variant = self.game.setup().variant();
        let legal = self.game.position().legal_moves().into_iter();
        let mut names: Vec<_> = legal.map(|legal| variant.uci(legal).to_string()).collect();
        names.sort();
        names
    }
}
