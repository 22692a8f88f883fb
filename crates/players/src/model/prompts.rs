//! Fills in the templates of `prompts/`, which hold every word that a model is told.

use std::sync::LazyLock;

use minijinja::{Environment, UndefinedBehavior, Value, context, syntax::SyntaxConfig};
use plyground_game::{Game, Side, diagram, fen, legal_moves, movetext, rules};
use shakmaty::Position;
use strum::VariantArray;

use crate::{ModelConfig, Protocol};

macro_rules! templates {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("../../prompts/", $name)))),*]
    };
}

static TEMPLATES: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build();
    environment.set_syntax(syntax.expect("the syntax is valid"));
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    let shared = templates![
        "heard.txt",
        "invalid.txt",
        "recap.txt",
        "repeated_call.txt",
        "rules.txt",
        "silent.txt",
        "system.txt",
        "system_completion.txt",
        "truncated.txt",
    ];
    let turns = Protocol::VARIANTS.iter().map(|protocol| protocol.turn_template());
    for (name, source) in shared.into_iter().chain(turns) {
        environment.add_template(name, source).expect("the built-in templates are valid");
    }
    environment
});

/// What one seat may be told about a game.
pub(super) struct Prompts {
    facts: Value,
}

impl Prompts {
    pub(super) fn new(config: &ModelConfig, side: Side, game: &Game) -> Prompts {
        let (position, counts) = (game.position(), game.turn_counts());
        let facts = context! {
            protocol => config.protocol.to_string(),
            custom => config.custom_prompt.clone(),
            persona => config.persona.clone(),
            chat => config.chat,
            side => side.title(),

            max_plies => game.setup().max_plies,
            repetitions => rules::REPETITIONS_TO_DRAW,
            quiet_moves => rules::QUIET_MOVES_TO_DRAW,
            invalid_tolerated => rules::INVALID_MOVES_TOLERATED,
            silent_to_forfeit => rules::SILENT_REPLIES_TO_FORFEIT,
            rounds_to_forfeit => rules::ROUNDS_TO_FORFEIT,
            chat_messages => rules::CHAT_MESSAGES_PER_TURN,
            chat_chars => rules::CHAT_MAX_CHARS,

            start_fen => game.setup().fen.clone().map(String::from),
            fen => fen(position),
            diagram => diagram(position),
            legal_moves => legal_moves(position),
            movetext => movetext(game),
            move_number => position.fullmoves().get(),
            last_move => game.moves().last().map(|played| played.san.to_string()),
            is_first_turn => game.moves().len() < game.setup().opening.len() + 2,
            has_book_line => !game.setup().opening.is_empty(),
            draw_offered => game.draw_offer() == Some(side.other()),
            invalid_moves => counts.invalid_moves,
            silent_replies => counts.silent_replies,
            rounds => counts.rounds,
        };
        Prompts { facts }
    }

    pub(super) fn render(&self, template: &str) -> String {
        self.render_with(template, context! {})
    }

    pub(super) fn render_with(&self, template: &str, more: Value) -> String {
        self.render_untrimmed(template, more).trim_end().to_owned()
    }

    pub(super) fn render_untrimmed(&self, template: &str, more: Value) -> String {
        render(template, context! { ..more, ..self.facts.clone() })
    }
}

fn render(template: &str, facts: Value) -> String {
    let rendered = TEMPLATES.get_template(template).and_then(|template| template.render(facts));
    rendered.expect("the built-in templates use only facts that they are given")
}
