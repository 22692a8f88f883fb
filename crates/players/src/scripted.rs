//! The stand-in model: a server in a function. It reads the request that a real model would get,
//! and streams its answer on the Chat Completions wire.

use plyground_engine::Bot;
use plyground_game::{Game, Setup, StartPosition, Variant, legal_moves, read_continuation};
use plyground_llm::CannedReply;
use serde_json::{Value, json};
use shakmaty::{Chess, Position, san::San};

use crate::essay::essay;

/// A club player who is sometimes distracted: at a temperature of 2, always.
const BRAIN: Bot = Bot { depth: 1, random_per_mille: 150 };
/// On this move it first tries something illegal, so that every game shows the referee at work.
const MOVE_OF_THE_SLIP: u32 = 3;

/// The most that `param.words` can ask it to think.
const MOST_WORDS: u64 = 100_000;

const BANTER: &[&str] = &[
    "Good luck. I have been practising.",
    "I saw that coming, more or less.",
    "Are you sure about that last one?",
    "This is going exactly to plan.",
];

pub(crate) fn respond(body: &[u8]) -> Vec<u8> {
    let request: Value = serde_json::from_slice(body).unwrap_or_default();
    let answer = think(&request)
        .unwrap_or_else(|| CannedReply { text: "I am lost.".to_owned(), ..CannedReply::default() });
    answer.streamed(body)
}

fn think(request: &Value) -> Option<CannedReply> {
    let texts: Vec<&str> = match request["messages"].as_array() {
        Some(messages) => {
            let heard = messages.iter().filter(|message| message["role"] != "assistant");
            heard
                .filter_map(|m| m["content"].as_str().or(m["content"][0]["text"].as_str()))
                .collect()
        }
        None => vec![request["prompt"].as_str()?],
    };
    let last = *texts.last()?;
    let has_tool = |name| {
        request["tools"]
            .as_array()
            .is_some_and(|all| all.iter().any(|t| t["function"]["name"] == name))
    };
    let was_corrected =
        last.contains("invalid move 1 of this turn") || last.contains(" is not legal");
    if has_tool("get_board") && !was_corrected && !last.starts_with("{\"fen\"") {
        let reasoning = "I should look at the board before I decide.".to_owned();
        return Some(CannedReply {
            reasoning,
            calls: vec![("get_board", json!({}))],
            ..CannedReply::default()
        });
    }

    let game = texts.iter().rev().find_map(|text| position_in(text))?;
    let position = game.position();
    let seed = request["session_id"]
        .as_str()?
        .bytes()
        .fold(0, |seed: u64, b| seed.wrapping_mul(131).wrapping_add(b.into()));
    let distraction =
        request["temperature"].as_f64().map(|temperature| (500.0 * temperature) as u32);
    let chosen = Bot { random_per_mille: distraction.unwrap_or(BRAIN.random_per_mille), ..BRAIN }
        .choose(&game, seed);
    let (number, choices) = (position.fullmoves().get(), legal_moves(position).len());
    let is_told = |words: &str| texts.iter().any(|text| text.contains(words));
    let slips =
        number == MOVE_OF_THE_SLIP && !was_corrected && is_told("invalid moves are tolerated");
    let played =
        if slips { "Kd5".to_owned() } else { San::from_move(position, chosen).to_string() };
    let motive = match chosen.capture() {
        _ if slips => "should surprise them",
        Some(_) => "takes something",
        None => "improves my position",
    };

    let mut reasoning =
        format!("{} I have {choices} moves, and {played} {motive}.", survey(position));
    if let Some(words) = request["words"].as_u64() {
        reasoning = essay(position, &reasoning, words.min(MOST_WORDS) as usize);
    }
    let mut answer = CannedReply { reasoning, ..CannedReply::default() };
    if request["prompt"].is_string() {
        return Some(CannedReply { text: format!(" {played} "), ..CannedReply::default() });
    } else if !has_tool("make_move") {
        answer.text = match texts.iter().rev().find_map(|text| tag_in(text)) {
            Some(tag) if !is_told("MOVE:") => {
                format!(
                    "<{tag}>{}</{tag}>",
                    if slips { played } else { Variant::of(position).uci(chosen).to_string() }
                )
            }
            _ => format!("MOVE: {played}"),
        };
        return Some(answer);
    }
    if has_tool("say") && number % 5 == 1 {
        answer.calls.push(("say", json!({"message": BANTER[number as usize / 5 % BANTER.len()]})));
    }
    answer.calls.push(("make_move", json!({"move": played})));
    Some(answer)
}

fn survey(position: &Chess) -> String {
    let count = |color| position.board().by_color(color).count();
    let (own, other) = (count(position.turn()), count(!position.turn()));
    let captures = position.capture_moves();
    let captures: Vec<_> = captures
        .iter()
        .take(3)
        .map(|capture| San::from_move(position, *capture).to_string())
        .collect();
    let options = match captures.as_slice() {
        _ if position.is_check() => "I am in check, so that comes first.".to_owned(),
        [] => "Nothing can be taken, so I look for a better square.".to_owned(),
        some => format!("I could take with {}, if that is safe.", some.join(" or ")),
    };
    format!("I have {own} pieces against {other}. {options}")
}

/// The tag in which a user's prompt wants the answer: the last that it names.
fn tag_in(text: &str) -> Option<&str> {
    let mut names = text.rsplit('<').filter_map(|rest| Some(rest.split_once('>')?.0));
    names.find(|name| name.chars().all(|c| c.is_alphanumeric() || c == '_'))
}

/// Each FEN in a text, with what comes before it.
fn fens_in(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_of_a_board = |c: char| c.is_ascii_alphanumeric() || c == '/';
    let turns = text.match_indices(" w ").chain(text.match_indices(" b "));
    turns.filter_map(move |(turn, _)| {
        let before = text[..turn].trim_end_matches(is_of_a_board);
        let fields =
            text[before.len()..].split(|c| !is_of_a_board(c) && !" -".contains(c)).next()?;
        let length = fields.split_inclusive(' ').take(6).map(str::len).sum();
        (fields.matches('/').count() == 7).then(|| (before, &fields[..length]))
    })
}

/// The position that a prompt or a tool's result shows, as FEN or as PGN.
fn position_in(text: &str) -> Option<Game> {
    let from = |fen: Option<&str>| {
        let read = |fen: &str| fen.parse().or_else(|_| StartPosition::read(fen, Variant::Chess960));
        let fen = fen.map(read).transpose().ok()?;
        Some(Game::new(Setup { fen, max_plies: u32::MAX, ..Setup::default() }))
    };
    let (starts, current): (Vec<_>, Vec<_>) =
        fens_in(text).partition(|(before, _)| before.ends_with("[FEN \""));
    if let Some((_, fen)) = current.last() {
        return from(Some(fen));
    }
    let mut game = from(starts.first().map(|(_, fen)| *fen))?;
    let movetext = text.split_once("[Result \"*\"]")?.1.lines().last()?;
    for word in movetext.split('{').next()?.split_whitespace() {
        if let Ok(played) = read_continuation(word, game.position()) {
            game.play(played, 0);
        }
    }
    Some(game)
}
