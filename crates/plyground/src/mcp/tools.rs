//! The tools' names, arguments and descriptions.

use std::sync::Arc;

use plyground_app::Result;
use plyground_players::did_you_mean;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        JsonObject, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
        Tool,
    },
    service::RequestContext,
};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::{agent::Agent, board};

const MOVE: Argument = ("move", true, "In SAN, such as Nf3, or in UCI, such as g1f3");
const TOOLS: &[(&str, &str, &[Argument])] = &[
    (
        "get_board_state",
        "The position, its legal moves and the moves so far. If an opponent is thinking, it waits for the move.",
        &[],
    ),
    ("validate_move", "Says whether a move is legal, without playing it.", &[MOVE]),
    (
        "make_move",
        "Plays a move, and returns the board. After new_game, that is once the opponent has answered.",
        &[MOVE],
    ),
    ("get_game_status", "Whether the game is over, and how it ended.", &[]),
    (
        "reset_game",
        "Sets up a fresh board on which you move for both sides. An unfinished game from new_game is cancelled.",
        &[],
    ),
    (
        "export_pgn",
        "The game as PGN.",
        &[
            ("white_name", false, "The White tag"),
            ("black_name", false, "The Black tag"),
            ("event", false, "The Event tag"),
            ("site", false, "The Site tag"),
            ("round", false, "The Round tag"),
        ],
    ),
    (
        "new_game",
        "Starts a recorded game against an opponent, who answers each make_move.",
        &[
            (
                "opponent",
                false,
                "bot:600 (the default) or a bot of another rating, stockfish,elo=1500, or a model on offer",
            ),
            ("color", false, "Yours: white (the default) or black"),
            ("name", false, "Yours, as the game is to show it"),
        ],
    ),
];

/// Its name, whether it is required, and what it is. Each is a string.
type Argument = (&'static str, bool, &'static str);

pub(super) struct Tools(pub(super) Arc<Mutex<Agent>>);

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("plyground", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tool = |(name, description, arguments): &(&'static str, &'static str, &[Argument])| {
            Tool::new(*name, *description, schema(arguments))
        };
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(tool).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let result = match self.call(&request.name, &request.arguments.unwrap_or_default()).await {
            Ok(Value::String(text)) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Ok(document) => CallToolResult::success(vec![ContentBlock::text(document.to_string())]),
            Err(problem) => CallToolResult::error(vec![ContentBlock::text(
                json!({"success": false, "error": problem}).to_string(),
            )]),
        };
        Ok(result.into())
    }
}

impl Tools {
    async fn call(&self, name: &str, arguments: &JsonObject) -> Result<Value, String> {
        let names: Vec<_> = TOOLS.iter().map(|tool| tool.0).collect();
        let tool = TOOLS.iter().find(|tool| tool.0 == name);
        let known = tool
            .ok_or_else(|| format!("there is no tool '{name}'; {}", did_you_mean(name, &names)))?
            .2;
        let known: Vec<_> = known.iter().map(|argument| argument.0).collect();
        if let Some(stray) =
            arguments.keys().find(|key| !known.is_empty() && !known.contains(&key.as_str()))
        {
            return Err(format!(
                "{name} has no argument '{stray}'; {}",
                did_you_mean(stray, &known)
            ));
        }
        let given = |name: &str| match arguments.get(name)? {
            Value::Null => None,
            value => Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned)),
        };
        let typed_move = || given("move").ok_or("give the argument 'move'");
        let mut agent = self.0.lock().await;
        let result = match name {
            "get_board_state" => agent.state().await,
            "validate_move" => Ok(board::validation(
                &agent.game().await.map_err(|error| error.to_string())?,
                &typed_move()?,
            )),
            "make_move" => agent.make_move(&typed_move()?).await,
            "get_game_status" => agent.game().await.map(|game| board::status(&game)),
            "reset_game" => agent.reset().await,
            "export_pgn" => agent.pgn(given).await.map(Value::from),
            "new_game" => {
                let side = given("color").map_or(Ok(plyground_game::Side::White), |color| {
                    color.trim().to_lowercase().parse()
                });
                agent
                    .start(
                        given("opponent").unwrap_or("bot:600".to_owned()),
                        side.map_err(|_| "color is white or black")?,
                        given("name"),
                    )
                    .await
            }
            _ => unreachable!("each of TOOLS has an arm"),
        };
        result.map_err(|refusal| refusal.to_string())
    }
}

fn schema(arguments: &[Argument]) -> JsonObject {
    let property = |(name, _, description): &Argument| {
        ((*name).to_owned(), json!({"type": "string", "description": description}))
    };
    let required: Vec<_> =
        arguments.iter().filter(|argument| argument.1).map(|argument| argument.0).collect();
    let properties: JsonObject = arguments.iter().map(property).collect();
    super::board::object(json!({"type": "object", "properties": properties, "required": required}))
}
