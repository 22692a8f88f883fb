//! Runs of puzzles: their marks, pairing, budgets and trouble.

use std::sync::atomic::{AtomicBool, Ordering};

use plyground_game::{Game, Puzzle, fen};
use plyground_testkit::{Act, Call, FakeProvider, fresh_postgres_url, play_on, wait_until};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::user::{User, column};

/// Puzzles that `puzzles make` found, with ratings that are made up.
pub(crate) const SET: &str = "\
PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes,GameUrl,OpeningTags
free,rnbqkb1r/ppp3n1/3p1N2/8/3QP2p/8/PPP1BP1P/R1B1K1R1 b Q - 0 16,d8f6 d4f6,800,80,0,0,hangingPiece oneMove,,
fork,5rk1/p2rpp1p/1p4P1/8/4Q2P/3n4/R7/6K1 b - - 0 35,f7g6 e4e6 f8f7 e6d7,1600,80,0,0,fork short,,
rook,2k3r1/1ppr4/p6p/4P3/3P1R2/P3P3/1PP4p/2K4R w - - 2 27,f4h4 g8g1 c1d2 g1h1,1200,80,0,0,fork short,,
two,5k2/4R3/4R1pp/5p2/4p2P/3r4/3NKPb1/8 w - - 4 38,d2b1 g2f3 e2f1 d3d1,2000,80,0,0,mate mateIn2 short,,
three,5r1k/p3nnpB/1p6/1Q6/8/1P3Nqr/PBP2bP1/3R1R1K w - - 0 30,g2h3 g3f3 h1h2 f3g3 h2h1 g3h3,2400,80,0,0,mate mateIn3 long,,
";

/// The right move, if a call asks about a position of [`SET`], and its puzzle's id.
fn solution(call: &Call) -> Option<(String, String)> {
    SET.lines().skip(1).find_map(|row| {
        let cells: Vec<_> = row.split(',').collect();
        let puzzle = Puzzle::new(cells[0], cells[1], cells[2]);
        let mut game = Game::new(puzzle.setup().unwrap());
        puzzle.moves[1..].iter().find_map(|uci| {
            let is_asked = call.mentions(&format!("FEN: {}", fen(game.position())));
            game.play(plyground_game::read_uci(uci, game.position()).unwrap(), 0);
            is_asked.then(|| (format!("MOVE: {uci}"), puzzle.id.clone()))
        })
    })
}

/// It knows the solutions by heart, and so fails a mirrored puzzle.
fn by_heart(call: &Call) -> Act {
    solution(call).map_or_else(|| Act::Say(play_on(call)), |(answer, _)| Act::text(&answer))
}

fn user_of(provider: &FakeProvider) -> User {
    let user = User::of(provider);
    user.write("set.csv", SET);
    user
}

fn marks(result: &Value) -> Value {
    let games = result["games"].as_array().unwrap().iter().map(|game| &game["puzzle"]);
    games.map(|puzzle| (puzzle["id"].as_str().unwrap(), puzzle["mark"].clone())).collect()
}

fn fields(object: &Value, names: &[&str]) -> Value {
    names.iter().map(|name| object[name].clone()).collect()
}

#[test]
fn each_way_to_fail_has_its_mark_and_trouble_is_none() {
    let (mumbled, refused) = (AtomicBool::new(false), AtomicBool::new(false));
    let provider = FakeProvider::start(move |call| match solution(call) {
        Some((_, id)) if id == "free" => Act::text("MOVE: Qd4-h8"),
        Some((_, id)) if id == "fork" => Act::text("MOVE: Qxd3"),
        Some((_, id)) if id == "rook" && !mumbled.swap(true, Ordering::SeqCst) => Act::text("Hm."),
        Some((_, id)) if id == "two" && !refused.swap(true, Ordering::SeqCst) => {
            Act::status(503, "busy")
        }
        Some((_, id)) if id == "three" => Act::text("I wonder."),
        _ => by_heart(call),
    });
    let user = user_of(&provider);
    let result = user.json("puzzles --model m --set set.csv --count 5 --price 1,1");
    assert_eq!(
        marks(&result),
        json!({"free": "illegal", "fork": "wrong", "rook": "solved", "two": "solved", "three": "unanswered"})
    );
    assert_eq!(
        fields(&result, &["attempted", "solved", "illegal", "solve_rate", "stopped"]),
        json!([5, 2, 1, 0.4, "count"])
    );
    assert_eq!(result["call_count"], provider.call_count());
    assert_eq!(
        fields(&result["by_theme"][0], &["name", "attempted", "solved"]),
        json!(["short", 3, 2])
    );
    let tells = |call: &Call| String::from_utf8_lossy(&call.body).to_lowercase().contains("puzzle");
    assert!(!provider.calls().iter().any(|call| tells(call) || call.mentions("Legal moves")));

    let leaderboards = user.json("leaderboard");
    assert_eq!(leaderboards["boards"], json!([]), "no puzzle counts as a game");
    assert_eq!(leaderboards["puzzle_boards"][0]["rows"][0]["rating"], result["rating"]);
    assert_eq!(user.json("report")["rows"], json!([]));
    assert_eq!(user.json("verify")["problems"], json!([]));
    user.run("runs show 1").exits(0).prints("m solved 2 of 5");
    user.run("games list").exits(0).prints("solved").prints("wrong").prints("unanswered");
}

#[test]
fn any_checkmate_is_right() {
    let provider = FakeProvider::start(|_| Act::text("MOVE: Rb8#"));
    let user = User::of(&provider);
    user.write("set.csv", "FEN,Moves\n6k1/2p2ppp/8/8/8/8/8/RR2K3 b - - 0 30,c7c6 a1a8");
    let result = user.json("puzzles --model m --set set.csv");
    assert_eq!(fields(&result, &["attempted", "solved", "rating"]), json!([1, 1, null]));
}

#[test]
fn every_protocol_and_player_can_be_posed_one() {
    let provider = FakeProvider::playing();
    let user = user_of(&provider);
    user.write("mine.toml", "turn = 'FEN: {{ fen }}'");
    let protocols =
        ["board", "fen", "pgn", "conversation", "image", "tools", "completion", "mine.toml"];
    let models = protocols.map(|protocol| format!("--model m,protocol={protocol}")).join(" ");
    let result = user.json(&format!(
        "puzzles {models} --model stockfish --model bot:2043 --set set.csv --count 5"
    ));
    assert_eq!(column(&result["ratings"], "attempted"), ["5"; 10]);
    assert_eq!(column(&result["ratings"], "illegal"), ["0"; 10]);
    assert_eq!(column(&result["ratings"], "unanswered"), ["0"; 10]);
    assert_eq!(result["ratings"][8]["solved"], 5);
    assert_eq!(
        user.json("leaderboard")["puzzle_boards"].as_array().unwrap().len(),
        protocols.len()
    );
}

#[test]
fn players_get_the_same_puzzles_and_are_compared_in_pairs() {
    let provider = FakeProvider::start(|call| match call.mentions("\"high\"") {
        true => by_heart(call),
        false => Act::text("MOVE: a1a1"),
    });
    let user = user_of(&provider);
    let result = user.json("puzzles --model m --reasoning-effort low,high --set set.csv --count 5");
    assert_eq!(column(&result["ratings"], "solved"), ["0", "5"]);
    let compared = user.json("compare m,effort=high m,effort=low");
    assert_eq!(
        fields(&compared, &["measure", "difference", "significant"]),
        json!(["solve_rate", 1.0, true])
    );
    assert_eq!(fields(&compared["paired"], &["pairs", "only_a", "only_b"]), json!([5, 5, 0]));

    let ids = |line: &str| {
        marks(&user.json(&format!("puzzles --set set.csv --count 2 {line}")))
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<Vec<_>>()
    };
    assert_eq!(ids("--model bot:random --seed 4"), ids("--model m,effort=high --seed 4"));
    let rows = user.json("leaderboard")["puzzle_boards"][0]["rows"].take();
    assert_eq!(
        fields(&rows[0], &["name", "attempted"]),
        json!(["m,effort=high", 5]),
        "each counts once"
    );
    for format in ["md", "csv", "latex", "svg"] {
        user.run(&format!("leaderboard --format {format}")).exits(0).prints("puzzles-set-");
    }
    user.run("runs exclude 1 --reason botched").exits(0);
    user.run("leaderboard").exits(0).prints("Run 1 is excluded");
    assert_eq!(
        column(&user.json("leaderboard")["puzzle_boards"][0]["rows"], "attempted"),
        ["2", "2"]
    );
}

#[test]
fn a_mirror_shows_up_a_model_that_remembers() {
    let provider = FakeProvider::start(by_heart);
    let result = user_of(&provider)
        .json("puzzles --model m --model bot:2043 --set set.csv --count 5 --mirror");
    let [model, bot] = [0, 1].map(|at| &result["ratings"][at]);
    assert_eq!(fields(model, &["attempted", "solved"]), json!([5, 5]));
    assert_eq!(fields(&model["mirror"], &["pairs", "difference"]), json!([5, -1.0]));
    assert_eq!(fields(&bot["mirror"], &["pairs", "difference"]), json!([5, 0.0]));
    let [original, mirrored] = [0, 1].map(|at| &model["games"][at]["puzzle"]);
    assert!(original["id"] == mirrored["id"] && original["solver"] != mirrored["solver"]);
}

#[test]
fn a_run_outlives_its_budget_a_kill_and_its_file() {
    let is_down = std::sync::Arc::new(AtomicBool::new(false));
    let hangs = is_down.clone();
    let provider = FakeProvider::start(move |call| match hangs.load(Ordering::SeqCst) {
        true => Act::Stall(String::new()),
        false => by_heart(call),
    });
    let user = user_of(&provider).with("PLYGROUND_DB", &fresh_postgres_url());
    let start = "puzzles --model m --set set.csv --count 5 --price 1000,1000 --max-tokens 50 --concurrency 3";
    let plan = user.json(&format!("{start} --dry-run"));
    assert_eq!(fields(&plan, &["planned_games", "estimated_calls"]), json!([5, 10]));
    let first = user.json(&format!("{start} --budget 1.2"));
    assert!(first["stopped"] == "budget" && first["cost_usd"].as_f64().unwrap() <= 1.2, "{first}");
    std::fs::remove_file(user.path("set.csv")).unwrap();

    is_down.store(true, Ordering::SeqCst);
    let calls = provider.call_count();
    let running = user.start("resume --budget 100");
    wait_until("a call hangs", || provider.call_count() > calls);
    running.signal(Signal::KILL);
    running.wait();
    is_down.store(false, Ordering::SeqCst);
    assert_eq!(
        fields(&user.json("resume"), &["attempted", "solved", "stopped"]),
        json!([5, 5, "count"])
    );

    user.run("backup --output copy.sqlite3 --verify").exits(0);
    user.run("import copy.sqlite3 --db other.sqlite3").exits(0);
    assert_eq!(
        user.json("leaderboard --db other.sqlite3")["puzzle_boards"][0]["rows"][0]["solved"],
        5
    );
    assert_eq!(user.run("export --format chat").exits(0).stdout.lines().count(), 10);
    user.write("all.pgn", user.run("export").exits(0).prints("[PuzzleId \"three\"]").stdout);
    let imported = user.run("import all.pgn --db other.db --json").json();
    assert!(imported["imported"] == 0 && imported["skipped"].to_string().contains("at a puzzle"));
}

#[test]
fn fresh_puzzles_are_those_that_make_writes() {
    let user = User::new();
    let made = user.run("puzzles make --count 5 --seed 7").exits(0).stdout;
    user.write("made.csv", &made);
    let fresh = user.json("puzzles --model stockfish --model bot:random --count 5 --seed 7");
    let [strong, weak] = [0, 1].map(|at| &fresh["ratings"][at]);
    assert_eq!(fields(strong, &["solved", "rating"]), json!([5, null]));
    assert!(weak["solved"].as_u64() < Some(3));
    assert_eq!(
        column(&strong["by_difficulty"], "name"),
        ["beginner", "easy", "medium", "hard", "expert"]
    );
    assert!(column(&strong["games"], "start_fen").iter().all(|fen| made.contains(fen)));
    assert_eq!(
        fields(&user.json("puzzles --model stockfish --set made.csv"), &["solved", "rating"]),
        json!([5, null])
    );
    let themed = user.json("puzzles make --count 2 --seed 7 --theme MATEIN1");
    assert!(column(&themed["puzzles"], "themes").iter().all(|themes| themes.contains("mateIn1")));
}

#[test]
fn what_puzzles_cannot_do_is_refused_before_any_call() {
    let provider = FakeProvider::playing();
    let user = user_of(&provider);
    let refusals = [
        ("--precision 50", "fresh puzzles do not give"),
        ("--set set.csv --precision 50 --count 5", "give one of them"),
        ("--theme pins", "choose from mate"),
        ("--set set.csv --theme frok", "did you mean 'fork'"),
        ("--variant chess960", "puzzles have no --variant"),
        ("--set missing.csv", "missing.csv"),
    ];
    for (flags, cause) in refusals {
        user.run(&format!("puzzles --model m {flags}")).exits(2).says(cause);
    }
    assert_eq!((provider.call_count(), user.json("runs list")["runs"].take()), (0, json!([])));
}
