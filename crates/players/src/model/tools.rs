//! The tools of the `tools` protocol, and what each does at the board.

use std::{collections::HashMap, sync::LazyLock};

use plyground_game::{
    Event, Game, Screening, Side, ToolCall, diagram, fen, legal_moves, movetext, read_move, rules,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use strum::VariantArray;

use crate::{ModelConfig, Moderator, protocol::Facts};

/// A third look at the same thing in one turn is a loop, and gets only a warning.
const LOOKS_ANSWERED: usize = 2;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Tool {
    GetBoard,
    GetLegalMoves,
    GetMoveHistory,
    MakeMove,
    Resign,
    OfferDraw,
    AcceptDraw,
    Say,
}

#[derive(Deserialize)]
struct Description {
    description: String,
    argument: Option<Argument>,
}

#[derive(Deserialize)]
struct Argument {
    name: String,
    description: String,
}

static DESCRIPTIONS: LazyLock<HashMap<Tool, Description>> = LazyLock::new(|| {
    toml::from_str(include_str!("../../prompts/tools.toml")).expect("the built-in tools are valid")
});

fn offered(config: &ModelConfig) -> impl Iterator<Item = Tool> {
    Tool::VARIANTS.iter().copied().filter(|tool| config.chat || *tool != Tool::Say)
}

pub(super) fn schemas(config: &ModelConfig) -> Vec<plyground_llm::Tool> {
    let schema = |tool: Tool| {
        let Description { description, argument } = &DESCRIPTIONS[&tool];
        let parameters = match argument {
            None => json!({"type": "object", "properties": {}}),
            Some(Argument { name, description }) => json!({
                "type": "object",
                "properties": {name: {"type": "string", "description": description}},
                "required": [name],
            }),
        };
        plyground_llm::Tool { name: tool.to_string(), description: description.clone(), parameters }
    };
    offered(config).map(schema).collect()
}

/// The calls of one reply. Every one gets a result, or the history could never be sent again.
pub(super) struct Round<'a> {
    pub(super) config: &'a ModelConfig,
    pub(super) side: Side,
    pub(super) moderator: &'a Moderator,
    /// The names of the tools already called in this turn.
    pub(super) called: Vec<String>,
    pub(super) has_tried_a_move: bool,
}

impl Round<'_> {
    pub(super) async fn run(mut self, calls: &[ToolCall], game: &mut Game) {
        for call in calls {
            let result = self.call(call, game).await;
            self.called.push(call.name.clone());
            game.note(Event::ToolResult {
                side: self.side,
                id: call.id.clone(),
                name: call.name.clone(),
                is_error: result.is_err(),
                text: result.map_or_else(|error| error, |value| value.to_string()),
            });
        }
        game.close_tool_round();
    }

    /// Only a move that the referee refuses is an invalid move. Other errors just use up the round.
    async fn call(&mut self, call: &ToolCall, game: &mut Game) -> Result<Value, String> {
        let tool =
            offered(self.config).find(|tool| call.name.parse() == Ok(*tool)).ok_or_else(|| {
                let names: Vec<_> = offered(self.config).map(|tool| tool.to_string()).collect();
                format!("There is no such tool. The tools are: {}.", names.join(", "))
            })?;
        let has_moved = game.turn() != self.side;
        let is_a_loop =
            self.called.iter().filter(|name| **name == call.name).count() >= LOOKS_ANSWERED;
        match tool {
            Tool::Say => self.say(&argument(tool, call)?, game).await,
            Tool::OfferDraw => {
                game.offer_draw(self.side);
                Ok(json!({"offered": true}))
            }
            _ if has_moved => Err("You have moved, so your turn is over.".to_owned()),
            Tool::GetBoard | Tool::GetLegalMoves | Tool::GetMoveHistory if is_a_loop => {
                Err(self.facts(game).after_a_repeated_call())
            }
            Tool::GetBoard => Ok(json!({
                "fen": fen(game.position()),
                "diagram": diagram(game.position()),
                "times_this_position_has_occurred": game.repetitions(),
                "plies_since_capture_or_pawn_move": game.quiet_plies(),
                "plies_played": game.plies(),
            })),
            Tool::GetLegalMoves => Ok(json!({"legal_moves": legal_moves(game.position())})),
            Tool::GetMoveHistory => Ok(json!({"moves": movetext(game)})),
            Tool::MakeMove => self.make_move(&argument(tool, call)?, game),
            Tool::Resign => {
                game.resign(self.side);
                Ok(json!({"resigned": true}))
            }
            Tool::AcceptDraw => match game.accept_draw() {
                true => Ok(json!({"accepted": true})),
                false => Err("Your opponent has not offered a draw.".to_owned()),
            },
        }
    }

    async fn say(&self, text: &str, game: &mut Game) -> Result<Value, String> {
        let screening = self.moderator.screen(text).await;
        match (game.say(self.side, text, screening.clone()), screening) {
            (false, _) => Err(format!(
                "Not delivered: {} messages a turn at most.",
                rules::CHAT_MESSAGES_PER_TURN
            )),
            (true, Screening::Blocked(_)) => Err("Not delivered: keep it civil.".to_owned()),
            (true, screening) => Ok(json!({"delivered": screening == Screening::Passed})),
        }
    }

    fn make_move(&mut self, text: &str, game: &mut Game) -> Result<Value, String> {
        if std::mem::replace(&mut self.has_tried_a_move, true) {
            return Err("Not played: one move per reply.".to_owned());
        }
        match read_move(text, game.position()) {
            Ok(chosen) => {
                game.play(chosen, game.turn_counts().ms);
                Ok(json!({"played": game.moves().last().map(|played| played.san.to_string())}))
            }
            Err(invalid) => {
                let reason = invalid.reason.clone();
                game.reject(invalid);
                Err(Facts { refused: &[reason], ..self.facts(game) }.after_an_invalid_call())
            }
        }
    }

    fn facts<'a>(&'a self, game: &'a Game) -> Facts<'a> {
        Facts::new(self.config, self.side, game)
    }
}

/// A lone string is taken under any name: we measure chess, not the spelling of keys.
fn argument(tool: Tool, call: &ToolCall) -> Result<String, String> {
    let name = DESCRIPTIONS[&tool].argument.as_ref().map_or("", |argument| argument.name.as_str());
    let given: Map<String, Value> = serde_json::from_str(&call.arguments).unwrap_or_default();
    let value = given.get(name).or(given.values().next().filter(|_| given.len() == 1));
    let text = value.and_then(Value::as_str).map(str::to_owned);
    text.ok_or_else(|| format!("The arguments must be a JSON object with the string \"{name}\"."))
}
