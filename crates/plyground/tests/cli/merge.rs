//! Importing another Plyground database.

use std::fs;

use plyground_testkit::{FakeProvider, fresh_postgres_url, psql};
use serde_json::{Value, json};

use crate::user::{User, column};

const OWN: &str =
    "play --white mine --black bot:600 --price 1,1 --max-plies 6 --protocol conversation";

/// Work of every kind, some of it unfinished.
fn colleagues_work(user: &User, db: &str) {
    let lines = [
        "rate --model theirs --price 1,2 --max-games 2 --seed 1 --tag lab",
        "rate --model theirs --price 1,2 --max-games 1 --seed 2 --reuse",
        "play --white theirs --black theirs --price 1,2 --max-plies 6 --variant chess960",
        "tournament create t --format swiss --player bot:0 --player bot:600 --player bot:random --max-plies 4",
        "tournament run t",
        "tournament create waiting --format round-robin --player theirs --player bot:0 --price 0,0",
        "import one.pgn",
        "analyse --nodes 1",
        "runs exclude 3 --reason a~trial",
    ];
    user.write("one.pgn", "[White \"A\"][Black \"B\"] 1. e4 1-0");
    lines.iter().for_each(|line| drop(user.json(&format!("{line} --db {db}"))));
}

/// All that is known of the games that are over, less the numbers that each database gives them.
fn games_of(user: &User, db: &str, filter: &str) -> Vec<Value> {
    let listed = user.json(&format!("games list {filter} --db {db}"))["games"].take();
    let over = listed.as_array().unwrap().iter().filter(|game| !game["ending"].is_null());
    let whole = |listed: &Value| {
        let mut game =
            user.json(&format!("games show {} --calls --db {db}", listed["id"].as_str().unwrap()));
        let ids: Vec<_> = game["calls"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .map(|call| call["id"].take())
            .collect();
        for event in game["events"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .filter(|event| event["type"] == "reply")
        {
            event["call"] = json!(ids.iter().position(|id| *id == event["call"]).unwrap());
        }
        ["id", "run", "pgn"].into_iter().for_each(|field| drop(game[field].take()));
        game
    };
    over.map(whole).collect()
}

#[test]
fn games_arrive_whole_from_either_engine_into_either_and_start_no_work() {
    let provider = FakeProvider::playing();
    for (theirs, ours) in [
        ("theirs.db".to_owned(), fresh_postgres_url()),
        (fresh_postgres_url(), "ours.db".to_owned()),
    ] {
        let user = User::of(&provider);
        colleagues_work(&user, &theirs);
        user.json(&format!("{OWN} --db {ours}"));
        let spent = || user.json(&format!("status --db {ours}"))["spent_today_usd"].take();
        let (spent_before, calls_before) = (spent(), provider.call_count());

        let imported = user.json(&format!("import {theirs} --tag theirs --db {ours}"));
        let expected = games_of(&user, &theirs, "");
        assert_eq!(imported["imported"], expected.len());
        assert!(column(&imported["skipped"], "reason")[0].contains("2 unfinished games"));
        assert_eq!(games_of(&user, &ours, "--tag theirs"), expected);
        assert_eq!(user.json(&format!("verify --db {ours}"))["ok"], true);
        assert_eq!(spent(), spent_before, "their money is not of our day");
        for line in ["leaderboard --board board", "report --tag lab", "tournament standings t"] {
            let [there, here] = [&theirs, &ours].map(|db| user.json(&format!("{line} --db {db}")));
            for field in ["boards", "rows", "standings"] {
                assert_eq!(here[field], there[field], "{line}");
            }
        }
        user.run(&format!("runs show 3 --db {ours}")).prints("2 of them from earlier runs");

        user.json(&format!("resume --db {ours}"));
        user.json(&format!("worker --until-idle --no-analysis --db {ours}"));
        user.run(&format!("resume 2 --max-games 9 --db {ours}"))
            .exits(2)
            .says("came from another database");
        assert_eq!(provider.call_count(), calls_before);

        assert_eq!(user.json(&format!("import {theirs} --db {ours}"))["imported"], 0);
        assert_eq!(
            user.json(&format!("import {ours} --db {theirs}"))["imported"],
            1,
            "only our own game"
        );
        assert_eq!(user.json(&format!("import {theirs} --db {ours}"))["imported"], 0);
        assert_eq!(user.json(&format!("verify --db {theirs}"))["ok"], true);
    }
}

#[test]
fn a_run_that_went_on_elsewhere_brings_back_only_its_new_games() {
    let user = User::new();
    user.json("rate --model scripted --max-games 2 --seed 1");
    user.json("backup --output copy.db");
    for (games, new) in [(3, 1), (5, 2)] {
        user.json(&format!("resume 1 --max-games {games} --db copy.db"));
        let imported = user.json("import copy.db");
        assert_eq!(json!([imported["imported"], imported["runs"]]), json!([new, ["2"]]));
    }
    assert_eq!(user.json("leaderboard"), user.json("leaderboard --db copy.db"));
    user.run("verify").exits(0);
}

#[test]
fn format_1_is_read_and_left_as_it_is_on_both_engines() {
    let user = User::new();
    let database = include_bytes!("fixtures/format-1.sqlite3");
    user.write("theirs/old.db", database);
    user.write("migrated.db", database);
    let imported = user.json("import theirs/old.db")["imported"].take();
    let [here, there] = ["results/plyground.sqlite3", "migrated.db"]
        .map(|db| json!(games_of(&user, db, "")).to_string());
    assert!(here == there.replace("\"Owner\"", "\"Anonymous\""));
    assert_eq!(user.json("import migrated.db")["duplicates"], imported);
    assert!(
        fs::read(user.path("theirs/old.db")).unwrap() == database
            && user.files_in("theirs") == ["old.db"]
    );
    user.run("verify").exits(0);

    let server = fresh_postgres_url();
    user.json(&format!("restore theirs/old.db --db {server}"));
    psql(
        &server,
        "DROP TABLE run_tags, labels, books; ALTER TABLE runs DROP uid, DROP exclusion; UPDATE plyground_format SET version = 1",
    );
    assert_eq!(user.json(&format!("import {server}"))["duplicates"], imported);
    assert_eq!(psql(&server, "SELECT version FROM plyground_format"), "1");
}

#[test]
fn an_engines_making_arrives_and_no_account_does() {
    let user = User::new().hosting();
    user.json("generate --provider scripted --run-id first");
    let server = user.serve("--no-worker");
    let game = server.owner().start_game(json!({"white": "human", "black": "bot:600"}));
    server.owner().post(&format!("{game}/resign"), Value::Null).is(200);

    let ours = fresh_postgres_url();
    assert_eq!(
        user.json(&format!("import results/plyground.sqlite3 --db {ours}"))["runs"],
        json!(["1", "2"])
    );
    assert_eq!(
        psql(&ours, "SELECT (SELECT count(*) FROM users) + (SELECT count(*) FROM challenges)"),
        "0"
    );
    assert_eq!(
        column(&user.json(&format!("games list --db {ours}"))["games"], "white"),
        ["Anonymous"]
    );
    assert_eq!(
        user.json(&format!("runs show 1 --db {ours}"))["call_count"],
        user.json("runs show 1")["call_count"]
    );
    assert_eq!(
        user.json(&format!("import results/plyground.sqlite3 --db {ours}"))["runs"],
        json!([])
    );
    user.run(&format!("verify --db {ours}")).exits(0);
}

#[test]
fn a_source_that_cannot_be_trusted_brings_nothing() {
    let user = User::new();
    let theirs = fresh_postgres_url();
    user.json(&format!("play --white bot:0 --black bot:600 --games 2 --max-plies 4 --db {theirs}"));
    let faults = [
        ("UPDATE games SET board = '../up' WHERE id = 1", "../up"),
        ("UPDATE games SET result = '1-0' WHERE id = 2", "game 2: its result"),
        ("UPDATE plyground_format SET version = 99", "newer Plyground"),
    ];
    for (fault, said) in faults {
        psql(&theirs, fault);
        user.run(&format!("import {theirs}")).exits(2).says(said);
    }
    user.run(&format!("import {}", fresh_postgres_url())).exits(2).says("not a Plyground database");
    user.run("import results/plyground.sqlite3").exits(2).says("this very database");
    let refused = user.run("import postgres://u:hush@127.0.0.1:1/x").exits(2).says("cannot open");
    assert!(!refused.stderr.contains("hush"));
    assert_eq!(user.json("status")["runs"], json!([]));
}
