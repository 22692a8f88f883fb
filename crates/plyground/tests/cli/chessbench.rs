use std::{fs, process::Command};

use serde_json::json;

use crate::user::{User, column, events};

const DATABASE: &str = "results/competition.sqlite3";

/// The columns that we read. The last game is only in the write-ahead log, as after a crash.
const SCRIPT: &str = "
PRAGMA journal_mode = WAL;
CREATE TABLE engines (engine_id);
CREATE TABLE games (game_id TEXT, white_engine_id TEXT, black_engine_id TEXT, started_at TEXT, status TEXT,
    result TEXT, reason TEXT, pgn TEXT, opening_moves TEXT);
CREATE TABLE moves (game_id TEXT, ply INTEGER, move_uci TEXT, fen_before TEXT, elapsed_ms INTEGER, clock_ms INTEGER);
CREATE TABLE uci_events (id INTEGER PRIMARY KEY, game_id TEXT, engine_id TEXT, direction TEXT, line TEXT);
CREATE TABLE game_errors (id INTEGER PRIMARY KEY, game_id TEXT, engine_id TEXT);
INSERT INTO games VALUES
    ('a', 'x/v1', 'y/v1', '2026-01-02T03:04:05+00:00', 'finished', '0-1', 'checkmate', '[TimeControl \"movetime:9\"]', 'f2f3 e7e5'),
    ('b', 'y/v1', 'x/v1', NULL, 'finished', '0-1', 'illegal move a1h7', NULL, NULL),
    ('c', 'y/v1', 'x/v1', NULL, 'running', NULL, NULL, NULL, NULL),
    ('d', 'y/v1', 'x/v1', NULL, 'failed', NULL, 'timed out waiting for uciok', NULL, NULL);
INSERT INTO game_errors VALUES (1, 'd', 'x/v1');
INSERT INTO moves VALUES
    ('a', 3, 'g2g4', 'rnbqkbnr/pppp1ppp/8/4p3/8/5P2/PPPPP1PP/RNBQKBNR w KQkq - 0 2', 7, 61000),
    ('a', 4, 'd8h4', '', 8, NULL);
INSERT INTO uci_events VALUES (1, 'a', 'x/v1', 'in', 'go'), (2, 'a', 'x/v1', 'out', 'bestmove g2g4');
PRAGMA wal_checkpoint(TRUNCATE);
INSERT INTO games VALUES ('e', 'x/v1', 'y/v1', NULL, 'finished', '1/2-1/2', 'max plies', NULL, NULL);
";

#[test]
fn a_chessbench_database_is_imported_and_left_untouched() {
    let user = User::new();
    fs::create_dir(user.path("results")).unwrap();
    let program = "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.executescript(sys.argv[2]); os._exit(0)";
    assert!(
        Command::new("python3")
            .args(["-c", program])
            .arg(user.path(DATABASE))
            .arg(SCRIPT)
            .status()
            .unwrap()
            .success()
    );
    let bytes = || {
        ["", "-wal", "-shm"]
            .map(|suffix| fs::read(user.path(&format!("{DATABASE}{suffix}"))).unwrap())
    };
    let before = bytes();

    let (compete, advice) = (
        "compete --engine bot:random --engine bot:0 --max-plies 9",
        format!("plyground import {DATABASE}"),
    );
    user.run(&format!("{compete} --results-db {DATABASE}")).exits(2).says(&advice);
    user.run(&format!("compete --results-db {DATABASE}")).exits(2).says(&advice);
    user.run("leaderboard").exits(0).says(&advice);

    let report = user.json(&format!("import {DATABASE}"));
    assert_eq!(json!([report["imported"], column(&report["skipped"], "game")]), json!([4, ["3"]]));
    assert_eq!(user.json(&format!("import {DATABASE}"))["duplicates"], 4);
    let games = &user.json("games list")["games"];
    assert_eq!(column(games, "ending"), ["checkmate", "illegal_move", "time", "move_limit"]);
    assert_eq!(column(games, "result"), ["0-1", "0-1", "1-0", "1/2-1/2"]);

    let game = user.json("games show 1");
    assert_eq!(events(&game, "engine_log")[0]["lines"], json!(["> go", "< bestmove g2g4"]));
    for text in [
        "[Date \"2026.01.02\"]",
        "[TimeControl \"movetime:9\"]",
        "1. f3 e5 2. g4 { [%clk 0:01:01] }",
    ] {
        assert!(game["pgn"].as_str().unwrap().contains(text), "{}", game["pgn"]);
    }
    assert!(!user.run(compete).exits(0).stderr.contains(&advice) && bytes() == before);

    user.write("results/elo_anchors.json", r#"{"x": 3200}"#);
    let boards =
        user.run("leaderboard --json").exits(0).says("elo_anchors.json matches nobody").json();
    assert_eq!(boards["boards"][1]["rows"][0]["elo"], 3200.0);
}
