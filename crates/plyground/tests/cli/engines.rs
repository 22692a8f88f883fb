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

/// The fake engine has White.
fn competing(fault: &str, flags: &str) -> String {
    format!(
        "compete --engine uci:{FAKE_ENGINE},option.Fault={fault} --engine bot:random --max-games 1 --no-openings {flags}"
    )
}

/// Stockfish, with what it is told and what it says passed through `sed`.
fn filtered_stockfish(user: &User, name: &str, input: &str, output: &str) -> String {
    let stockfish = plyground_engine::find_stockfish(None).unwrap();
    let script =
        format!("#!/bin/sh\nsed -uE '{input}' | {} | sed -uE '{output}'\n", stockfish.display());
    user.write_program(name, script);
    format!("--engine uci:./{name},name={name},depth=2")
}

#[test]
fn an_engines_fault_is_its_loss_with_the_true_reason() {
    for (fault, flags, ending, detail) in [
        ("exit", "--movetime-ms 9000", "crash", "exited before sending 'bestmove' (exit code 3)"),
        ("segfault", "--movetime-ms 9000", "crash", "(signal 11)"),
        ("orphan", "--movetime-ms 9000", "crash", "(exit code 4)"),
        ("illegal", "--movetime-ms 9000", "illegal_move", "played 'a1h8'"),
        ("stuck", "--movetime-ms 900", "illegal_move", "played 'e2e4'"),
        ("null-move", "--movetime-ms 9000", "illegal_move", "played '0000'"),
        ("none-move", "--movetime-ms 9000", "illegal_move", "played '(none)'"),
        ("hang", "--time-control nodes:9 --move-timeout-seconds 0.3", "time", "in 300 ms"),
        ("babble", "--movetime-ms 1", "time", "in 251 ms"),
        ("slow", "--movetime-ms 50 --time-margin-ms 100", "time", "in 150 ms"),
        ("slow", "--clock-ms 100 --increment-ms 5000", "time", "in 350 ms"),
    ] {
        let game = User::new().game(&competing(fault, flags));
        assert_eq!(
            json!([game["white"], game["result"], game["ending"]]),
            json!(["Fake", "0-1", ending])
        );
        assert!(game["detail"].as_str().unwrap().contains(detail), "{}", game["detail"]);
    }
}

#[test]
fn an_engine_that_never_answers_uci_loses_and_the_run_goes_on() {
    let user = User::new();
    user.write_program("mute", "#!/bin/sh\nexec sleep 60\n");
    let line = "compete --engine uci:./mute --engine bot:random --handshake-timeout-seconds 0.2";
    let games = &user.json(line)["games"];
    assert_eq!(
        [column(games, "result"), column(games, "ending")],
        [["0-1", "1-0"], ["time", "time"]]
    );
    assert_eq!(games[0]["detail"], "the engine sent no 'uciok' in 200 ms");
}

#[test]
fn each_engine_is_sent_the_form_of_position_that_it_understands() {
    let user = User::new();
    let no_moves = filtered_stockfish(&user, "no-moves", "s/ moves.*//", "");
    let no_fen = filtered_stockfish(&user, "no-fen", "/^position fen/d", "");
    user.write("lines.txt", "e2e4 e7e5");
    user.write("book.epd", "4k3/pppp4/8/8/8/8/PPPP4/4K3 w - - bm a3;");
    let play = |book| {
        user.game(&format!("compete {no_moves} {no_fen} --max-plies 6 --openings-file {book}"))
    };

    let game = play("lines.txt");
    assert_eq!(json!([game["ending"], game["opening"]]), json!(["move_limit", "e2e4 e7e5"]));
    let logs = events(&game, "engine_log");
    assert!(
        logs[2].to_string().contains("> position fen ") && !logs[2].to_string().contains(" moves ")
    );
    assert!(logs[3].to_string().contains("> position startpos moves e2e4 e7e5 "));

    let game = play("book.epd");
    assert_eq!(
        json!([game["ending"], game["start_fen"], game["ranked"]]),
        json!(["move_limit", null, true])
    );
    let reason = game["opening_skipped"].as_str().unwrap();
    assert!(reason.starts_with("no-fen answered 'position fen "), "{reason}");
    assert!(game["pgn"].as_str().unwrap().contains(&format!("[OpeningSkipped \"{reason}\"]")));
}

#[test]
fn sloppy_moves_are_accepted() {
    let user = User::new();
    let output = r"/^bestmove/{s/e1g1/e1h1/; s/a8q/a8Q/; s/^/info depth 1\rjoho /}; s/$/  \r/";
    for (name, fen, only, san) in [
        ("castles", "4k3/8/8/8/8/8/8/4K2R w K - 0 1", "e1g1", "O-O"),
        ("promotes", "r3k3/1P6/8/8/8/8/8/4K3 w - - 0 1", "b7a8q", "bxa8=Q+"),
    ] {
        filtered_stockfish(&user, name, &format!("s/^go depth.*/& searchmoves {only}/"), output);
        let fen = fen.replace(' ', "~");
        let game = user.game(&format!(
            "play --white uci:./{name},depth=1 --black bot:random --max-plies 1 --fen {fen}"
        ));
        assert_eq!(events(&game, "move")[0]["san"], san);
        assert!(!events(&game, "engine_log").to_string().contains(&format!("bestmove {only}")));
    }
}

#[test]
fn a_second_bestmove_that_comes_late_is_not_taken_for_the_next_move() {
    let fake = format!("uci:{FAKE_ENGINE},movetime=9000");
    for fault in ["late-twin", "threaded-twin"] {
        let game = User::new().game(&format!(
            "play --white {fake},option.Fault={fault} --black {fake} --max-plies 3"
        ));
        assert_eq!(column(&events(&game, "move"), "san"), ["e4", "e5", "Nf3"]);
    }
}

#[test]
fn an_engine_is_spared_isready_until_it_sends_a_bestmove_too_many() {
    let user = User::new();
    let before_the_36th = r"/^bestmove/{x; s/^/x/; /^x{36}$/{x; s/^/bestmove a1h8\n/; x}; x}";
    filtered_stockfish(&user, "late", "", before_the_36th);
    let line = "play --white uci:./late,depth=1 --black bot:600 --games 8 --max-plies 10";
    let games = &user.json(&format!("{line} --concurrency 1 --seed 1"))["games"];
    assert_eq!(column(games, "ending"), ["move_limit"; 8]);
    let searches = column(games, "id").into_iter().flat_map(|id| {
        column(&events(&user.json(&format!("games show {id}")), "engine_log"), "lines")
    });
    let spared = searches.filter(|lines| !lines.contains(r#"isready","> position"#));
    assert_eq!(spared.count(), 4, "from the 33rd search to the 36th");
}

#[test]
fn an_engine_is_started_with_its_arguments_in_its_folder() {
    let user = User::new();
    let script =
        format!("#!/bin/sh\n[ \"$1\" = --net=a,b ] && [ -f \"$2\" ] && exec {FAKE_ENGINE}\n");
    user.write_program("lc0", script);
    user.write("nets/big", "");
    user.write("nets/small", "");
    let spec = |net| format!("uci:./lc0,movetime=9000,arg=--net=a,b,arg={net},dir=nets");
    let line = format!("play --white {} --black {} --max-plies 2", spec("big"), spec("small"));
    assert_eq!(user.game(&line)["ending"], "move_limit");
    let rows = user.json("leaderboard")["boards"][0]["rows"].take();
    assert_eq!(column(&rows, "contestant").len(), 2, "their arguments tell them apart");
    user.run("runs show 1").prints("arg=--net=a,b,arg=big,dir=");

    user.run(&line.replace(",dir=nets", "")).exits(2).says("is it a UCI engine?");
    user.run(&line.replace("=nets", "=none")).exits(2).says("dir=none: there is no such folder");
}

#[test]
fn an_engine_gets_one_thread_unless_its_spec_says_otherwise() {
    for (option, threads) in [("", "Threads value 1"), (",option.threads=3", "threads value 3")] {
        let game = User::new().game(&format!(
            "play --white uci:{FAKE_ENGINE}{option} --black bot:random --max-plies 1"
        ));
        let log = events(&game, "engine_log").to_string();
        assert!(log.contains(threads) && log.matches("hreads").count() == 1, "{log}");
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
