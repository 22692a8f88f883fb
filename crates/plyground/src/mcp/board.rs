//! A game in the fields that llm-chess-evaluation-harness gave its tools' results.

use plyground_app::Result;
use plyground_game::{Ending, Game, GameResult, diagram, fen, legal_moves, read_move, san, uci};
use serde_json::{Map, Value, json};
use shakmaty::Position;

const SAMPLE_MOVES: usize = 10;

pub(super) fn state(game: &Game) -> Value {
    let position = game.position();
    let legal = position.legal_moves().into_iter().filter(|_| game.outcome().is_none());
    let own = json!({
        "fen": fen(position),
        "ascii_board": diagram(position),
        "halfmove_clock": game.quiet_plies(),
        "legal_moves": legal.map(|legal| json!({"uci": uci(legal), "san": san(position, legal)})).collect::<Vec<_>>(),
        "move_count": game.plies(),
        "move_history_san": game.moves().iter().map(|played| played.san.to_string()).collect::<Vec<_>>(),
    });
    joined(own, common(game))
}

pub(super) fn status(game: &Game) -> Value {
    let termination = game.outcome().map(|outcome| match outcome.ending {
        Ending::Repetition => "THREEFOLD_REPETITION".to_owned(),
        ending => ending.to_string().to_uppercase(),
    });
    let own = json!({
        "is_seventyfive_moves": game.quiet_plies() >= 150,
        "is_fivefold_repetition": game.repetitions() >= 5,
        "termination": termination,
        "result_string": game.outcome().map_or(GameResult::Open, |outcome| outcome.result),
    });
    joined(own, common(game))
}

pub(super) fn validation(game: &Game, text: &str) -> Value {
    match read(game, text) {
        Ok(legal) => {
            json!({"valid": true, "uci": uci(legal), "san": san(game.position(), legal), "message": "The move is legal."})
        }
        Err(why) => {
            json!({"valid": false, "uci": null, "san": null, "message": why, "sample_legal_moves": sample(game)})
        }
    }
}

pub(super) fn refusal(game: &Game, why: &str) -> Value {
    json!({"success": false, "error": why, "sample_legal_moves": sample(game)})
}

pub(super) fn read(game: &Game, text: &str) -> Result<plyground_game::Move, String> {
    match game.outcome() {
        Some(outcome) => Err(format!("The game is over: {}.", outcome.describe())),
        None => read_move(text, game.position()).map_err(|invalid| invalid.reason),
    }
}

pub(super) fn joined(first: Value, second: Value) -> Value {
    object(first).into_iter().chain(object(second)).collect()
}

pub(super) fn object(value: Value) -> Map<String, Value> {
    if let Value::Object(fields) = value { fields } else { Map::new() }
}

fn common(game: &Game) -> Value {
    let position = game.position();
    let scored = game.outcome().filter(|outcome| outcome.ending.is_scored());
    json!({
        "turn": game.turn(),
        "fullmove_number": position.fullmoves().get(),
        "is_check": position.is_check(),
        "is_checkmate": position.is_checkmate(),
        "is_stalemate": position.is_stalemate(),
        "is_insufficient_material": position.is_insufficient_material(),
        "is_game_over": game.outcome().is_some(),
        "winner": scored.map(|outcome| outcome.result.winner().map_or("draw", <&str>::from)),
    })
}

fn sample(game: &Game) -> Vec<String> {
    legal_moves(game.position())
        .into_iter()
        .filter(|_| game.outcome().is_none())
        .take(SAMPLE_MOVES)
        .collect()
}
