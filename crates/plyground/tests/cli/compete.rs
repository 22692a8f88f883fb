use std::collections::{BTreeMap, HashSet};

use plyground_testkit::{FAKE_ENGINE, fresh_postgres_url, wait_until};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::user::{User, column, events, processes_with};

const BOTS: &str = "compete --engine bot:random --engine bot:-400";

fn add_generated(user: &User, name: &str) {
    user.write_program(&format!("generations/{name}/engine"), std::fs::read(FAKE_ENGINE).unwrap());
}

fn pairings(games: &Value) -> Vec<String> {
    let names = column(games, "white").into_iter().zip(column(games, "black"));
    names.map(|(white, black)| format!("{white} v {black}")).collect()
}

#[test]
fn a_round_robin_seats_generated_engines_beside_the_named_ones() {
    let user = User::new().with("PLYGROUND_DB", &fresh_postgres_url());
    add_generated(&user, "acme-a/v1");
    add_generated(&user, "acme-b/v1");
    user.write("generations/acme-c/failed/main.cpp", "");
    add_generated(&user, "acme-d/busy");
    user.write("generations/acme-d/busy/manifest.json", r#"{"status": "running"}"#);

    let ran = user.run("compete --engine bot:600 --no-openings --movetime-ms 9000 --json").exits(0);
    let document = ran.says("acme-c/failed does not play").says("acme-d/busy does not play").json();
    assert_eq!(pairings(&document["games"]).into_iter().collect::<HashSet<_>>().len(), 6);
    assert_eq!(column(&document["standings"], "games"), ["4"; 3]);
    assert_eq!(document["standings"][0]["wins"], 4, "the fake engine knows only three moves");

    let rows = &user.json("leaderboard --board engines")["boards"][0]["rows"];
    assert_eq!(
        column(rows, "connected_to_anchor"),
        ["true"; 3],
        "two copies of one program are two"
    );
}

#[test]
fn a_restart_goes_on_with_the_next_pairing_opening_and_time_control() {
    let user = User::new();
    let line =
        format!("{BOTS} --engine bot:-280 --time-control 50 --time-control 1000+10 --max-plies 12");
    for games in [1, 4, 7] {
        let played = user.json(&format!("{line} --max-games {games}"));
        assert_eq!(played["games"].as_array().unwrap().len(), games);
    }
    let games = &user.json("games list")["games"];
    assert_eq!(column(games, "time_control"), ["movetime:50", "clock:1000+10"].repeat(6));

    let mut by_opening: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for game in games.as_array().unwrap() {
        let (white, black) = (game["white"].as_str().unwrap(), game["black"].as_str().unwrap());
        let pair = (white.min(black), white.max(black), game["opening_source"].to_string());
        by_opening.entry(pair).or_default().push(white);
    }
    assert_eq!(by_opening.len(), 6);
    assert!(by_opening.values().all(|whites| whites.len() == 2 && whites[0] != whites[1]));
    let met: HashSet<_> = pairings(games).into_iter().zip(column(games, "time_control")).collect();
    assert_eq!(met.len(), 12, "each colour gets each control");

    let rows = &user.json("leaderboard --time-control 50")["boards"][0]["rows"];
    assert_eq!(column(rows, "games"), ["4"; 3]);
}

#[test]
fn clocks_run_down_and_are_told_less_the_overhead() {
    let line = "compete --engine stockfish,option.nodestime=1,option.Hash=1 --engine bot:random --max-games 1 --max-plies 11";
    let game = User::new()
        .game(&format!("{line} --clock-ms 20000 --increment-ms 700 --move-overhead-ms 30"));
    let (moves, logs) = (events(&game, "move"), events(&game, "engine_log"));
    assert!(logs[0].to_string().contains("> go wtime 19970 btime 19970 winc 700 binc 700"));
    let left = 20_700 - moves[8]["ms"].as_u64().unwrap();
    assert_eq!([&moves[7]["clock_ms"], &moves[8]["clock_ms"]], [20_000, left]);
    assert!(logs[1].to_string().contains(&format!("> go wtime {} ", left - 30)));
    let pgn = game["pgn"].as_str().unwrap();
    for text in
        ["[TimeControl \"clock:20000+700\"]", "[OpeningSource \"built-in:", "[%clk 0:00:20]"]
    {
        assert!(pgn.contains(text), "{pgn}");
    }
}

#[test]
fn every_format_of_book_gives_its_line_and_a_bad_line_is_named() {
    let user = User::new();
    let with = |name: &str, content: &str| {
        user.write(name, content);
        user.run(&format!("{BOTS} --max-plies 6 --json --openings-file {name}"))
    };
    for (name, content) in [
        ("a.txt", "\u{feff}# Sicilian\r\n\r\n  E2E4  c7c5 # main\r\n"),
        ("b.pgn", "\n\n[Event \"x\"]\n\n1. e4 {best} c5 (1... e5) *\n"),
    ] {
        let games = &with(name, content).exits(0).json()["games"];
        assert_eq!(column(games, "opening"), ["e2e4 c7c5"; 2]);
        assert_eq!(games[0]["opening_source"], format!("{name}:3"));
    }
    let game = &with("c.epd", "4k3/p7/8/8/8/8/P7/4K3 b - - id \"x\";").exits(0).json()["games"][0];
    assert_eq!(
        json!([game["start_fen"], game["ranked"]]),
        json!(["4k3/p7/8/8/8/8/P7/4K3 b - - 0 1", true])
    );

    with("d.txt", "e2e4\n\ne2e4 e2e5").exits(2).says("line 3: its move 2, 'e2e5'");
    with("e.txt", "f2f3 e7e5 g2g4 d8h4").exits(2).says("line 1: it ends the game");
    with("f.epd", "# none\n4k3/8/8 w").exits(2).says("line 2: this is not a FEN");
    with("g.pgn", "1. e4 *\n1. e5 *").exits(2).says("line 2: ");
    with("h.txt", "# none").exits(2).says("it holds no opening");

    user.write("competition/openings.txt", "d2d4");
    assert_eq!(user.json(&format!("{BOTS} --max-plies 2"))["games"][0]["opening"], "d2d4");
}

#[test]
fn the_built_in_book_is_what_its_command_prints() {
    let book = plyground_engine::built_in_openings();
    assert!(book.iter().map(|line| &line.moves).collect::<HashSet<_>>().len() >= 200);
    let made = User::new().json("openings --count 2");
    assert!(
        made["openings"]
            .as_array()
            .unwrap()
            .iter()
            .all(|line| line["cp"].as_i64().unwrap().abs() <= 50)
    );
    let is_same_stockfish = made["engine"] == json!(plyground_engine::Ladder::shipped().stockfish);
    let same_lines = column(&made["openings"], "moves") == [book[0].moves.as_str(), &book[1].moves];
    assert_eq!(same_lines, is_same_stockfish);
}

#[test]
fn a_clear_game_is_adjudicated_and_a_clear_match_ends_the_test() {
    let line =
        "compete --engine stockfish,nodes=2000 --engine stockfish,depth=1,skill=0 --adjudicate";
    let document = User::new().json(&format!("{line} --win-cp 400 --sprt 0,200"));
    let (sprt, games) = (&document["sprt"], &document["games"]);
    assert!(sprt["accepted"] == "H1" && sprt["llr"].as_f64() > sprt["bound"].as_f64(), "{sprt}");
    assert!(
        column(games, "detail").contains(&"both engines saw 400 cp or more for 4 moves".to_owned())
    );

    let user = User::new();
    user.run("compete --engine bot:random --engine bot:600 --sprt=-100,100")
        .exits(0)
        .prints("H0 is accepted");
    let document =
        user.json("compete --engine bot:600 --engine bot:random --sprt 0,200 --concurrency 1");
    assert_eq!(document["sprt"]["games"], column(&document["games"], "id").len());
    user.run(&format!("{BOTS} --engine bot:600 --sprt 0,5")).exits(2).says("exactly two engines");
}

#[test]
fn engines_join_and_leave_while_it_runs_for_ever() {
    let user = User::new();
    let running = user.start("compete --forever --poll-seconds 0.05 --engine bot:random --no-openings --concurrency 1 --movetime-ms 9000");
    let latest = || pairings(&user.json("games list --limit 40")["games"]);
    add_generated(&user, "acme/first");
    wait_until("the first engine plays", || {
        latest().contains(&"acme/first v bot:random".to_owned())
    });
    add_generated(&user, "acme/second");
    wait_until("the second plays", || latest().contains(&"acme/second v bot:random".to_owned()));
    std::fs::remove_dir_all(user.path("generations/acme/first")).unwrap();
    wait_until("the first is gone", || !latest().concat().contains("acme/first"));
    running.signal(Signal::INT);
    running.wait().exits(0).prints("acme/second");
    user.run("resume").exits(0);
    assert_eq!(user.json("status")["runs"][0]["status"], "finished");
}

#[test]
fn a_kill_loses_no_reported_game_and_leaves_no_process() {
    let user = User::new();
    let marker = user.path("marked").display().to_string();
    let script = std::fs::read_to_string(FAKE_ENGINE).unwrap();
    let leaves_a_child = format!("setsid sh -c 'sleep 60; : {marker}' &\nfault=none\nmove");
    user.write_program(
        "generations/acme/v1/engine",
        script.replacen("fault=none\nmove", &leaves_a_child, 1),
    );
    let running = user
        .start(&format!("{BOTS} --max-games 300 --no-openings --max-plies 2 --movetime-ms 9000"));
    let finished = || {
        let games = user.json("games list")["games"].take();
        let statuses = column(&games, "id").into_iter().zip(column(&games, "status"));
        statuses.filter(|(_, status)| status == "finished").map(|(id, _)| id).collect::<Vec<_>>()
    };
    wait_until("the engine has a child", || !processes_with(&marker).is_empty());
    wait_until("games are over", || finished().len() > 10);
    running.signal(Signal::KILL);
    let stderr = running.wait().stderr;
    wait_until("no process is left", || {
        processes_with(&user.path("").display().to_string()).is_empty()
    });

    let stored = finished();
    let reported =
        stderr.lines().filter_map(|line| line.split_once("] game ")?.1.split(':').next());
    let reported: Vec<_> = reported.collect();
    assert!(
        !reported.is_empty() && reported.iter().all(|id| stored.iter().any(|stored| stored == id))
    );
    let games = &user.json("resume 1")["games"];
    assert_eq!(column(games, "status"), ["finished"; 300]);
    let counts = pairings(games).into_iter().fold(BTreeMap::new(), |mut counts, pairing| {
        *counts.entry(pairing).or_insert(0) += 1;
        counts
    });
    assert_eq!(counts.into_values().collect::<Vec<_>>(), [50; 6]);
}

#[test]
fn bad_input_is_refused_with_the_fix() {
    let user = User::new();
    for (line, message) in [
        ("compete", "needs two engines, and there are none"),
        ("compete --engine stockfish --engine gpt-4o", "is no engine"),
        ("compete --engine stockfish --engine stockfish", "name="),
        ("compete --generations-root nowhere", "there is no folder 'nowhere'"),
        ("compete --time-control 1m", "movetime:50"),
        ("compete --increment-ms 5", "needs --clock-ms"),
        ("compete --sprt 5,0", "the lower first"),
        ("compete --openings-file missing.txt", "missing.txt"),
    ] {
        user.run(line).exits(2).says(message);
    }
    assert!(user.files_in("").is_empty());
}

#[test]
fn a_named_engine_under_the_root_is_a_generated_one_and_twins_go_by_their_specs() {
    let user = User::new();
    for path in ["mine/acme/v1/engine", "old/engine", "new/engine"] {
        user.write_program(path, std::fs::read(plyground_testkit::FAKE_ENGINE).unwrap());
    }
    let engines =
        "--engine uci:mine/acme/v1/engine --engine uci:old/engine --engine uci:new/engine";
    let games = &user
        .json(&format!("compete --generations-root mine {engines} --no-openings --max-plies 1"))["games"];
    assert_eq!(column(games, "white").len(), 6);
    let names: std::collections::BTreeSet<_> = column(games, "white").into_iter().collect();
    assert_eq!(Vec::from_iter(names), ["acme/v1", "uci:new/engine", "uci:old/engine"]);
}
