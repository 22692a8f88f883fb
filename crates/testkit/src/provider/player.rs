//! A model that plays legal, aimless moves, and does its best not to end the game.

use plyground_game::{Game, Setup, StartPosition, Variant, fen, read_continuation};
use serde_json::{Value, json};
use shakmaty::{Position, san::San};

use super::{Call, Says, Wire};

/// The answer to a request under any protocol. It depends only on the position.
pub fn play_on(call: &Call) -> Says {
    let request = call.json();
    let mut texts = Vec::new();
    collect_texts(&request[Wire::of(call).messages_field()], &mut texts);
    let says =
        Says { reasoning: "Let me think about this position.".to_owned(), ..Says::default() };
    let has_tools = request["tools"].is_array();

    let is_news = |text: &&&str| text.starts_with("{\"fen\"") || text.contains("it is your move");
    if has_tools && !texts.iter().rfind(is_news).is_some_and(|text| text.starts_with('{')) {
        return Says { calls: vec![("get_board".to_owned(), json!({}))], ..says };
    }
    let Some(chosen) =
        texts.iter().rev().find_map(|text| position_in(text)).map(|game| choose(&game))
    else {
        return says;
    };
    match Wire::of(call) {
        _ if has_tools => {
            Says { calls: vec![("make_move".to_owned(), json!({"move": chosen}))], ..says }
        }
        Wire::Completions => Says { text: format!(" {chosen} e5 2"), truncated: true, ..says },
        _ => Says { text: format!("It is a quiet position.\nMOVE: {chosen}"), ..says },
    }
}

fn collect_texts<'a>(value: &'a Value, texts: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => texts.push(text),
        Value::Array(items) => items.iter().for_each(|item| collect_texts(item, texts)),
        Value::Object(fields) => fields.values().for_each(|field| collect_texts(field, texts)),
        _ => {}
    }
}

fn position_in(text: &str) -> Option<Game> {
    let after = |marker| text.split_once(marker)?.1.split(['"', '\n']).next();
    let shown = after("FEN: ").or_else(|| after("{\"fen\":\""));
    let start = shown
        .or_else(|| after("[FEN \""))
        .map(|text| StartPosition::read(text, Variant::Chess960).unwrap());
    let mut game = Game::new(Setup { fen: start, max_plies: u32::MAX, ..Setup::default() });
    if shown.is_none() {
        let movetext = text.split_once("[Result \"*\"]")?.1.lines().last()?;
        for word in movetext.split('{').next()?.split_whitespace() {
            if let Ok(played) = read_continuation(word, game.position()) {
                game.play(played, 0);
            }
        }
    }
    Some(game)
}

fn choose(game: &Game) -> String {
    let position = game.position();
    let salt = fen(position)
        .bytes()
        .fold(7u64, |hash, byte| hash.wrapping_mul(1_000_003) ^ u64::from(byte))
        >> 8;
    let mut moves = position.legal_moves();
    let turn = salt as usize % moves.len();
    moves.rotate_left(turn);
    let needs_progress = position.halfmoves() > 60;
    let chosen = moves.iter().min_by_key(|candidate| {
        let ends = position.clone().play(**candidate).unwrap().is_game_over();
        (ends, candidate.is_zeroing() != needs_progress)
    });
    San::from_move(position, *chosen.unwrap()).to_string()
}
