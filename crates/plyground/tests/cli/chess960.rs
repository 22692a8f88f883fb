//! Chess960, and the users' own openings.

use std::collections::BTreeSet;

use plyground_testkit::{FAKE_ENGINE, FakeProvider};
use serde_json::{Value, json};

use crate::user::{User, column, events};

/// White can castle at once: its king is on f1 and its rook on g1.
const CAN_CASTLE: &str = "bbqnnkrr/pppppppp/8/8/8/8/PPPPPPPP/RBBQNKRN w GA - 0 1";

fn starts(games: &Value) -> Vec<String> {
    column(games, "start_fen")
}

#[test]
fn python_chess_agrees_on_1000_seeded_games_and_on_every_start() {
    let user = User::new();
    user.json(
        "play --white bot:random --black bot:random --games 1000 --seed 1 --variant chess960",
    );
    user.run("export --format pgn --output games.pgn").exits(0);
    user.run("export --format jsonl --output games.jsonl").exits(0);
    let endings: Value =
        serde_json::from_str(&user.python("check_pgn.py", &["games.pgn", "300"])).unwrap();
    assert_eq!(endings.as_object().unwrap().values().filter_map(Value::as_u64).sum::<u64>(), 1_000);
    let castlings: u32 = user.python("check_chess960.py", &["games.jsonl"]).trim().parse().unwrap();
    assert!(castlings > 100, "{castlings}");

    assert_eq!(user.json("import games.pgn --db other.db")["imported"], 1_000);
    user.run("export --db other.db --output again.pgn").exits(0);
    assert_eq!(user.json("import again.pgn --db other.db")["duplicates"], 1_000);
    assert_eq!(user.read("again.pgn").matches("[Variant \"Chess960\"]").count(), 1_000);
    assert_eq!(
        column(&user.json("games list --limit 1 --db other.db")["games"], "board"),
        ["imported-chess960"]
    );
}

#[test]
fn stockfish_castles_in_it_and_then_analyses_standard_chess_too() {
    let user = User::new();
    let engines = "--engine stockfish,nodes=2000,name=a --engine stockfish,nodes=3000,name=b";
    let games = user.json(&format!("compete {engines} --variant chess960 --max-games 8 --max-plies 50"))["games"].take();
    assert_eq!(column(&games, "board"), ["engines-chess960"; 8]);
    assert_eq!(
        starts(&games).into_iter().collect::<BTreeSet<_>>().len(),
        4,
        "each start has both colours"
    );
    assert!(!column(&games, "ending").contains(&"illegal_move".to_owned()));
    assert!(user.run("export").stdout.contains("O-O"));

    user.json("play --white stockfish,nodes=2000 --black stockfish,nodes=2000 --max-plies 40");
    for game in user.json("analyse --nodes 1000")["games"].as_array().unwrap() {
        assert!(!column(&game["analysis"]["moves"], "best_move").contains(&"null".to_owned()));
    }
    user.run("verify").exits(0);
}

#[test]
fn an_engine_that_does_not_know_it_is_refused() {
    let user = User::new();
    for line in
        ["play --black bot:600 --white", "compete --engine bot:600 --engine", "rate --model"]
    {
        user.run(&format!("{line} uci:{FAKE_ENGINE} --variant chess960"))
            .exits(2)
            .says("has no UCI_Chess960");
    }
    assert_eq!(user.json("status")["runs"], json!([]));
}

#[test]
fn models_are_told_the_rule_and_are_ranked_apart_under_every_protocol() {
    let provider = FakeProvider::playing();
    let user = User::of(&provider);
    for protocol in ["board", "fen", "pgn", "conversation", "image", "completion", "tools"] {
        let game = user.game(&format!("eval --model m --opponent bot:600 --games 1 --variant chess960 --protocol {protocol} --seed 2"));
        assert!(column(&events(&game, "instructions"), "text")[0].contains("This is Chess960"));
        assert_eq!(
            json!([game["board"], game["ranked"], game["variant"], game["invalid_moves"]["white"]]),
            json!([format!("{protocol}-chess960"), true, "chess960", 0])
        );
    }
}

#[test]
fn the_seed_chooses_the_starts_and_a_resumed_rating_keeps_to_them() {
    let user = User::new();
    let rate = |flags: &str| {
        user.json(&format!("rate --model scripted --variant chess960 --max-plies 4 {flags}"))["games"].take()
    };
    let whole = starts(&rate("--seed 1 --max-games 6"));
    assert!(whole.chunks(2).all(|pair| pair[0] == pair[1]) && whole[0] != whole[2]);
    assert_ne!(starts(&rate("--seed 2 --max-games 2"))[0], whole[0]);
    rate("--seed 1 --max-games 3");
    user.run("resume 3 --max-games 6 --variant standard").exits(2).says("--variant differs");
    assert_eq!(starts(&user.json("resume 3 --max-games 6")["games"]), whole);

    user.json("tournament create t --format round-robin --player bot:0 --player bot:600 --variant chess960");
    let games = user.json("tournament run t")["games"].take();
    assert_eq!(column(&games, "board"), ["engines-chess960"; 2]);
    assert!(starts(&games)[0] == starts(&games)[1] && !starts(&games)[0].starts_with("rnbqkbnr"));
}

#[test]
fn a_position_or_a_book_is_read_in_the_runs_variant() {
    let user = User::new();
    let play = format!(
        "play --white bot:600 --black bot:0 --max-plies 2 --fen {}",
        CAN_CASTLE.replace(' ', "~")
    );
    user.run(&play).exits(2).says("unless the variant is chess960");
    assert_eq!(user.game(&format!("{play} --variant chess960"))["ranked"], false);

    user.write("book.epd", format!("{CAN_CASTLE} moves f1g1\n"));
    let eval =
        "eval --model scripted --opponent bot:0 --games 1 --max-plies 3 --openings-file book.epd";
    user.run(eval).exits(2).says("line 1");
    let game = user.game(&format!("{eval} --variant chess960"));
    assert_eq!(
        json!([events(&game, "move")[0]["san"], events(&game, "move")[0]["uci"]]),
        json!(["O-O", "f1g1"])
    );
}

#[test]
fn a_rating_from_a_users_book_has_its_own_leaderboard_and_needs_the_file_once() {
    let user = User::new();
    user.write("book.txt", "e2e4 c7c5\nd2d4 d7d5 c2c4\n");
    user.run("rate --model scripted --openings-file book.txt --max-games 1 --seed 1").exits(0);
    std::fs::remove_file(user.path("book.txt")).unwrap();
    let games = user.json("resume 1 --max-games 4")["games"].take();
    let mut lines = column(&games, "opening");
    assert_eq!(column(&games, "white").iter().filter(|name| *name == "scripted").count(), 2);
    lines.sort();
    assert_eq!(lines, ["d2d4 d7d5 c2c4", "d2d4 d7d5 c2c4", "e2e4 c7c5", "e2e4 c7c5"]);
    let boards = column(&user.json("leaderboard")["boards"], "name");
    assert!(boards.len() == 1 && boards[0].starts_with("board-book-"), "{boards:?}");
    assert_eq!(user.json("rate --model scripted --reuse --max-games 1")["reused"], 0);
}
