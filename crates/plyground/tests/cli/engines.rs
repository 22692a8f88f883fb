use std::{fs, process::Command};

use plyground_testkit::{FAKE_ENGINE, wait_until};
use rustix::process::Signal;
use serde_json::json;

use crate::user::{User, column, events};

fn against_stockfish(fault: &str) -> String {
    format!(
        "play --white uci:{FAKE_ENGINE},movetime=1,option.Fault={fault} --black stockfish,depth=1 --max-plies 3"
    )
}

fn is_running(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|state| *state != b'Z')
}

#[test]
fn an_engines_fault_is_its_loss_with_the_true_reason() {
    for (fault, ending, detail) in [
        ("exit", "crash", "exited before sending 'bestmove'"),
        ("illegal", "illegal_move", "played 'a1h8'"),
        ("none-move", "illegal_move", "played '(none)'"),
        ("hang", "time", "sent no 'bestmove'"),
    ] {
        let game = User::new().game(&against_stockfish(fault));
        assert_eq!(
            json!([game["white"], game["result"], game["ending"]]),
            json!(["Fake", "0-1", ending])
        );
        assert!(game["detail"].as_str().unwrap().contains(detail), "{}", game["detail"]);
    }
}

#[test]
fn a_crashed_engine_is_started_again_for_the_next_game() {
    let games = User::new()
        .json(&format!("{} --games 3 --concurrency 1", against_stockfish("exit")))["games"]
        .clone();
    assert_eq!(
        [column(&games, "result"), column(&games, "plies")],
        [["0-1", "1-0", "0-1"], ["0", "1", "0"]]
    );
}

#[test]
fn floods_and_stale_moves_are_played_through() {
    let game =
        User::new().game(&against_stockfish("flood").replace("movetime=1", "movetime=30000"));
    assert_eq!(
        (&game["ending"], &events(&game, "move")[2]["san"]),
        (&json!("move_limit"), &json!("Nf3"))
    );
    let log = events(&game, "engine_log")[0].to_string();
    assert!(log.contains("lines not stored") && log.len() < 10_000);
}

#[test]
fn no_engine_outlives_us_or_sees_a_key() {
    for signal in [Signal::KILL, Signal::INT] {
        let user =
            User::new().with("OPENAI_API_KEY", "sk-not-for-engines").with("MY_KEY", "sk-nor-this");
        let report = user.path("report");
        let running =
            user.start(&against_stockfish(&format!("linger,option.Report={}", report.display())));
        wait_until("the engine has a child", || report.exists());
        let report = fs::read_to_string(report).unwrap();
        let pids: Vec<_> = report.lines().next().unwrap().split(' ').collect();
        assert!(pids.iter().all(|pid| is_running(pid)) && !report.contains("sk-"), "{report}");

        running.signal(signal);
        wait_until("the engine and its child are gone", || !pids.iter().any(|pid| is_running(pid)));
    }
}
