//! Each game counts once, and none is bought twice.

use plyground_testkit::fresh_postgres_url;
use serde_json::{Value, json};

use crate::user::{User, column};

fn figures(rating: &Value) -> Value {
    ["elo", "low", "high", "wins", "draws", "losses"].map(|field| rating[field].clone()).into()
}

fn scripteds_row(user: &User) -> Value {
    let rows = user.json("leaderboard")["boards"][0]["rows"].clone();
    rows.as_array().unwrap().iter().find(|row| row["name"] == "scripted").unwrap().clone()
}

#[test]
fn a_replay_counts_once() {
    for user in [User::new(), User::new().with("PLYGROUND_DB", &fresh_postgres_url())] {
        let first = user.json("rate --model scripted --seed 1 --max-games 3");
        user.run("rate --model scripted --seed 1 --max-games 3")
            .exits(0)
            .says("scripted has 3 stored games against the ladder")
            .prints("3 of 3 games. The first is game 4, because the players, seed and moves are those of game 1");
        assert_eq!(figures(&scripteds_row(&user)), figures(&first));

        user.json("rate --model scripted --seed 2 --max-games 1");
        assert_eq!(scripteds_row(&user)["games"], 4);
    }
}

#[test]
fn the_same_moves_under_another_seed_or_player_are_another_game() {
    let user = User::new();
    let ranked = |white: &str, seed: u32| {
        let line =
            format!("play --white {white} --black stockfish,depth=1 --max-plies 4 --seed {seed}");
        user.json(&line)["games"][0]["ranked"].as_bool().unwrap()
    };
    let (engine, other) = ("stockfish,depth=2", "stockfish,depth=2,nodes=999999");
    assert_eq!(
        [ranked(engine, 1), ranked(engine, 1), ranked(engine, 2), ranked(other, 1)],
        [true, false, true, true]
    );
}

#[test]
fn a_finished_rating_goes_on_as_if_it_had_never_stopped() {
    let line = "rate --model scripted --seed 3 --concurrency 1";
    let whole = User::new().json(&format!("{line} --precision 170"));

    let user = User::new();
    user.run(&format!("{line} --max-games 5")).exits(0).prints("resume 1 --max-games N");
    let plan = user.json("resume 1 --max-games 12 --dry-run");
    assert_eq!(plan["planned_games"], 7);
    assert_eq!(column(&user.json("status")["runs"], "status"), ["finished"]);
    let resumed = user.json("resume 1 --precision 170 --max-games 200");
    assert_eq!((figures(&resumed), &resumed["stopped"]), (figures(&whole), &json!("precision")));
    assert_eq!(user.json("resume 1 --precision 400")["games"], resumed["games"]);

    user.json("play --white bot:random --black bot:random --max-plies 2");
    user.run("resume 2 --precision 50").exits(2).says("only a rating has --precision");
    user.run("resume --precision 50").exits(2).says("<RUN>");
    user.run("resume 1 --max-games 300 --max-plies 9").exits(2).says("--max-plies differs");
}

#[test]
fn reuse_counts_stored_games_against_rungs_and_plays_only_new_ones() {
    let user = User::new();
    user.json("rate --model scripted --seed 1 --max-games 4");
    user.json("play --white bot:random --black scripted --protocol board");
    let not_counted =
        ["--black stockfish,depth=1", "--black bot:600 --max-plies 4", "--black scripted"];
    for opponent in not_counted {
        user.json(&format!("play --white scripted,protocol=board {opponent}"));
    }
    user.json("rate --model scripted,protocol=pgn --max-games 1");

    let line = "rate --model scripted --seed 1 --reuse";
    let planned = |line: &str| user.json(&format!("{line} --dry-run"))["planned_games"].clone();
    assert_eq!([planned("rate --model scripted"), planned(line)], [60, 55]);
    let rated = user.run(&format!("{line} --max-games 2 --json")).says("Reusing 5 stored").json();
    let scored: u64 =
        ["wins", "draws", "losses"].iter().map(|of| rated[of].as_u64().unwrap()).sum();
    assert_eq!((&rated["reused"], scored), (&json!(5), 7));
    assert_eq!(column(&rated["games"], "ranked"), ["true"; 2], "neither is a replay");
    let calls =
        column(&rated["games"], "call_count").into_iter().map(|n| n.parse::<u64>().unwrap());
    assert_eq!(rated["call_count"], calls.sum::<u64>());

    user.json("backup --output copy.sqlite3");
    let copied = user.json(&format!("--db copy.sqlite3 resume {}", rated["run"].as_str().unwrap()));
    assert_eq!(figures(&copied), figures(&rated));
    user.run(&format!("{line} --max-plies 20")).exits(2).says("the move limit was changed");
}

#[test]
fn a_rating_that_stored_games_settle_costs_nothing() {
    let user = User::new();
    let first = user.json("rate --model scripted --precision 300");
    let again = user.json("rate --model scripted --precision 300 --reuse");
    assert_eq!((figures(&again), &again["games"]), (figures(&first), &json!([])));
}
