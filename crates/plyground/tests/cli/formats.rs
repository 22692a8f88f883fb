//! What an earlier release stored must open whole. Each format has a database in `fixtures/`, and
//! what that release printed about it, by command. Never change one: add the next.

use plyground_engine::Book;
use plyground_testkit::fresh_postgres_url;
use serde_json::{Map, Value};

use crate::user::{User, column, events};

/// Later releases may add fields, and nothing else.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, path: &str) {
    match (now, then) {
        (_, Value::Object(fields)) => fields
            .iter()
            .for_each(|(name, then)| assert_holds(&now[name], then, &format!("{path}/{name}"))),
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter()
                .zip(then)
                .enumerate()
                .for_each(|(at, (now, then))| assert_holds(now, then, &format!("{path}/{at}")));
        }
        _ => assert_eq!(now, then, "{path}"),
    }
}

#[test]
fn format_1_opens_whole_and_its_unfinished_runs_go_on() {
    let (database, printed) =
        (include_bytes!("fixtures/format-1.sqlite3"), include_str!("fixtures/format-1.json"));
    let (on_sqlite, on_postgres) =
        (User::new(), User::new().with("PLYGROUND_DB", &fresh_postgres_url()));
    on_sqlite.write("results/plyground.sqlite3", database);
    on_postgres.write("old.sqlite3", database);
    on_postgres.json("restore old.sqlite3");
    for user in [on_sqlite, on_postgres] {
        for (command, then) in serde_json::from_str::<Map<_, _>>(printed).unwrap() {
            assert_holds(&user.json(&command), &then, &command);
        }
        user.json("resume");
        user.json("worker --until-idle --no-analysis");
        assert!(
            column(&user.json("status")["runs"], "status")
                .iter()
                .all(|status| status == "finished")
        );
        user.run("verify").exits(0);
    }
}

#[test]
fn a_replay_stored_in_format_1_counts_once() {
    let user = User::new();
    user.write("results/plyground.sqlite3", include_bytes!("fixtures/format-1.sqlite3"));
    let copy_game_2 = "CREATE TEMP TABLE twin AS SELECT * FROM games WHERE id = 2;
        UPDATE twin SET id = 12, number = 3; INSERT INTO games SELECT * FROM twin;
        INSERT INTO event_blocks SELECT 12, first_seq, events FROM event_blocks WHERE game_id = 2";
    let program = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
    let copied = user
        .command("python3")
        .args(["-c", program, "results/plyground.sqlite3", copy_game_2])
        .status();
    assert!(copied.unwrap().success());
    let games = user.json("games list --run 2")["games"].clone();
    assert_eq!(column(&games, "ranked"), ["true", "true", "false"]);
}

#[test]
fn a_rating_of_format_1_goes_on_with_its_own_book() {
    let user = User::new();
    user.write("results/plyground.sqlite3", include_bytes!("fixtures/format-1.sqlite3"));
    let resumed = user.run("resume 2 --max-games 3 --json").exits(0).says("version changed").json();
    let game = user.json(&format!("games show {}", column(&resumed["games"], "id")[2]));
    assert_eq!(column(&events(&game, "move"), "uci")[..4], Book::new(1).nth(2).unwrap());
}
