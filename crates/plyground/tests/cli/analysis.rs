use std::{process::Command, time::Duration};

use plyground_testkit::{FAKE_ENGINE, wait_until};
use serde_json::json;

use crate::user::{User, column};

fn with_scholars_mate() -> User {
    let user = User::new();
    user.write(
        "game.pgn",
        "[White \"W\"][Black \"B\"] 1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0",
    );
    user.json("import game.pgn");
    user
}

#[test]
fn a_blunder_is_found_shown_and_counted() {
    let user = with_scholars_mate();
    let analysis = user.json("analyze --nodes 20000")["games"][0]["analysis"].clone();
    let (blunder, mate) = (&analysis["moves"][5], &analysis["moves"][6]);
    assert_eq!(
        json!([blunder["judgement"], blunder["eval"], blunder["phase"]]),
        json!(["blunder", {"mates": 1}, "opening"])
    );
    assert_eq!(
        json!([mate["best_move"], mate["accuracy"], mate["judgement"]]),
        json!(["Qxf7#", 100.0, null])
    );
    let accuracy = |side| analysis["accuracy"][side].as_f64().unwrap();
    assert!(accuracy("white") > 75.0 && accuracy("black") < 40.0, "{analysis}");

    user.run("export").exits(0).prints("3... Nf6 $4 { [%eval #1] Blunder.");
    user.run("games show 1").exits(0).prints("Nf6 #1 Blunder.");
    let row = user.json("leaderboard")["boards"][0]["rows"][0].clone();
    assert!((row["accuracy"].as_f64().unwrap() - accuracy("white")).abs() < 0.01);
    user.run("analyse").exits(0).prints("Every finished game has been analysed");
}

#[test]
fn python_chess_reads_our_evaluations_and_clocks() {
    let user = User::new();
    user.json("play --white stockfish,depth=2 --black bot:random --max-plies 6");
    user.json("analyse 1 --nodes 1000");
    user.run("export --output game.pgn").exits(0);
    let count = "import chess.pgn, sys; g = chess.pgn.read_game(open(sys.argv[1])); \
                 print(sum(n.eval() is not None and n.clock() is not None for n in g.mainline()))";
    let read =
        Command::new("python3").args(["-c", count]).arg(user.path("game.pgn")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&read.stdout).trim(), "6", "{read:?}");
}

#[test]
fn a_worker_waits_while_a_clock_is_running() {
    let user = with_scholars_mate();
    let timed = user.start(&format!(
        "play --white uci:{FAKE_ENGINE},movetime=50000,option.Fault=hang --black bot:random"
    ));
    wait_until("the timed game runs", || {
        column(&user.json("games list")["games"], "status").contains(&"running".into())
    });
    let worker = user.start("worker --until-idle --nodes 1 --json");
    // Ample for seven plies at one node, were it not waiting.
    std::thread::sleep(Duration::from_secs(3));
    assert!(user.json("games show 1")["analysis"].is_null());
    drop(timed);
    assert_eq!(worker.wait().exits(0).json()["analysed"], 1);
}

#[test]
fn errors_are_counted_only_while_the_game_is_undecided() {
    let user = User::new();
    // Black gives up the queen at move 2, and then moves to and fro in a lost position.
    user.write(
        "game.pgn",
        "[White \"W\"][Black \"B\"] 1. e4 e5 2. Nf3 Qh4 3. Nxh4 a6 4. Nf3 Ra7 5. Nxe5 Ra8 6. Nf3 h6 1-0",
    );
    user.json("import game.pgn");
    let analysed = user.json("analyse --nodes 20000");
    let black = &analysed["games"][0]["undecided"]["black"];
    assert_eq!(
        black["opening"],
        json!({"moves": 2, "inaccuracies": 0, "mistakes": 0, "blunders": 1, "errors_per_move": 0.5})
    );
    assert_eq!(
        json!([black["endgame"]["moves"], black["endgame"]["errors_per_move"]]),
        json!([0, null])
    );
    assert_eq!(&analysed["players"][0]["undecided"], black);
    user.run("analyse 1 --nodes 20000").exits(0).prints("B 1 50% (1 of 2) - -");
    user.run("games show 1").exits(0).prints("Errors while undecided: opening 50% (1 of 2)");
}
