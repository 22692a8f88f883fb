use std::{
    collections::HashSet,
    sync::atomic::{AtomicU32, Ordering},
};

use plyground_testkit::{Act, FakeProvider, Says, fresh_postgres_url, play_on, wait_until};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::user::{User, column, events};

fn figures(rating: &Value) -> Value {
    json!([
        rating["elo"],
        rating["low"],
        rating["high"],
        rating["wins"],
        rating["draws"],
        rating["losses"]
    ])
}

fn row(user: &User, name: &str) -> Value {
    let boards = user.json("leaderboard")["boards"].clone();
    let mut rows =
        boards.as_array().unwrap().iter().flat_map(|board| board["rows"].as_array().unwrap());
    rows.find(|row| row["name"] == name).unwrap().clone()
}

#[test]
fn a_rating_reaches_its_precision_survives_a_kill_and_matches_the_leaderboard() {
    let line = "rate --model scripted --precision 150 --seed 1";
    let whole = User::new().json(line);
    let margin = (whole["high"].as_f64().unwrap() - whole["low"].as_f64().unwrap()) / 2.0;
    assert!(whole["stopped"] == "precision" && margin <= 150.5, "{}", figures(&whole));
    let whites = column(&whole["games"], "white");
    assert!(
        whites.iter().enumerate().all(|(number, white)| (white == "scripted") == (number % 2 == 0))
    );

    let user = User::new().with("PLYGROUND_DB", &fresh_postgres_url());
    let running = user.start(line);
    wait_until("some games are over", || {
        user.json("games list --ending checkmate")["games"].as_array().unwrap().len() > 3
    });
    running.signal(Signal::KILL);
    running.wait();
    assert_eq!(figures(&user.json("resume 1")), figures(&whole));
    let row = row(&user, "scripted");
    assert_eq!((figures(&row), &row["scripted"]), (figures(&whole), &json!(true)));
    assert!(!column(&events(&user.json("games show 1"), "luck"), "millionths").is_empty());
}

#[test]
fn a_rung_rates_near_its_own_rating_and_each_game_has_its_own_opening() {
    let user = User::new();
    let rated = user.json("rate --model bot:600 --seed 2");
    let truth: f64 = rated["model"].as_str().unwrap()[4..].parse().unwrap();
    assert!(
        rated["low"].as_f64().unwrap() < truth && truth < rated["high"].as_f64().unwrap(),
        "{}",
        figures(&rated)
    );
    let pgn = user.run("export").stdout;
    let openings: HashSet<_> = pgn.lines().filter(|line| line.starts_with("[Opening")).collect();
    assert_eq!(openings.len(), rated["games"].as_array().unwrap().len());
}

#[test]
fn a_model_that_always_forfeits_gets_a_bound_early_and_is_told_why() {
    let provider = FakeProvider::start(|_| Act::text("I would rather not."));
    let user = User::of(&provider);
    let rated = user.json("rate --model m");
    assert_eq!(
        json!([rated["stopped"], rated["low"], rated["losses"], rated["forfeit_rate"]]),
        json!(["bound", null, 8, 1.0])
    );
    user.run("resume 1").exits(0).prints("m below -").prints("this rating mostly measures that");
}

#[test]
fn ten_unscored_games_in_a_row_fail_the_run() {
    let provider = FakeProvider::start(|_| Act::Say(Says { truncated: true, ..Says::default() }));
    let user = User::of(&provider);
    let rated = user.run("rate --model m --json").exits(1).says("--max-tokens").json();
    assert_eq!(
        json!([rated["stopped"], rated["unscored"], rated["elo"], rated["provisional"]]),
        json!(["unscored", 10, null, true])
    );
    assert_eq!(row(&user, "m")["elo_at_worst"], rated["elo_at_worst"]);
    assert!(rated["elo_at_worst"].as_f64().unwrap() < 700.0);
}

#[test]
fn only_losses_give_a_bound_and_no_point_anywhere() {
    let calls = AtomicU32::new(0);
    let provider = FakeProvider::start(move |_| {
        let truncated = calls.fetch_add(1, Ordering::Relaxed) >= 12;
        Act::Say(Says { truncated, text: "No move".to_owned(), ..Says::default() })
    });
    let user = User::of(&provider);
    let worst = "with truncated and context games lost it rates below";
    user.run("rate --model m --max-games 3 --concurrency 1")
        .exits(0)
        .prints("m below")
        .prints(worst);
    user.run("leaderboard").exits(0).prints("m below").prints(worst);
    let table = user.read("results/elo_leaderboard_board.md");
    assert!(table.contains("| m | below ") && table.contains(worst), "{table}");
    assert!(row(&user, "m")["elo"].is_number() && row(&user, "m")["elo_at_worst"].is_number());
}

#[test]
fn efforts_share_one_budget_which_stops_between_games() {
    // Every game is one call of a cent, and a draw by the move limit.
    let provider =
        FakeProvider::start(|call| Act::Say(Says { output_tokens: Some(100), ..play_on(call) }));
    let user = User::new();
    let line = format!(
        "rate --model m --provider deepseek --base-url {} --reasoning-effort medium,high,max --max-plies 6 --price 0,100 --max-tokens 100 --budget 0.105 --max-games 8 --seed 1 --json",
        provider.url()
    );
    let stopped = user
        .run(&line)
        .exits(0)
        .says("is the same contestant as m,effort=medium")
        .says("resume 1")
        .json();
    let ratings = &stopped["ratings"];
    assert_eq!(
        column(ratings, "model"),
        ["m,effort=high,max_tokens=100", "m,effort=max,max_tokens=100"]
    );
    assert_eq!(
        [column(ratings, "stopped"), column(ratings, "draws"), column(ratings, "unfinished")],
        [["budget"; 2], ["5"; 2], ["0"; 2]]
    );
    assert_eq!(column(&user.json("resume --budget 1")["ratings"], "stopped"), ["max_games"; 2]);

    let report = user.run("report --format csv").exits(0).stdout;
    assert!(report.starts_with("model,effort,protocol,opponent,wins,losses,draws,games,win_rate,cost_usd\nm,high,board,bot:"));
    let all_eight =
        "\nm,max,board,bot:613,0,0,2,2,0.0,0.02\nm,max,board,bot:730,0,0,6,6,0.0,0.06\n";
    assert!(report.ends_with(all_eight), "{report}");
    user.run("report").exits(0).prints("| 0 | 0 | 6 | 6 | 0.0% | $0.06 |");
}

#[test]
fn calibration_measures_steps_and_ties_them_to_stockfish() {
    let user = User::new();
    let bot =
        |random| json!({"player": {"bot": {"depth": 2, "random_per_mille": random}}, "elo": 0});
    user.write("rungs.json", json!({"rungs": [bot(60), bot(600)]}).to_string());
    let ladder = user.json("calibrate --rungs rungs.json --games 10 --seed 1");
    let elo = |rung: usize| ladder["rungs"][rung]["elo"].as_i64().unwrap();
    assert!(elo(0) > elo(1) + 300, "{ladder}");
    assert_eq!(json!([ladder["games"], ladder["links"][0]["reference_elo"]]), json!([12, 1350]));
}
