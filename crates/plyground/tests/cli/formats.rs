//! What an earlier release stored must open whole. Each format has a database in `fixtures/`, and
//! what that release printed about it, by command. Never change one: add the next.

use plyground_engine::Book;
use plyground_testkit::{fresh_postgres_url, wait_until};
use rustix::process::Signal;
use serde_json::{Map, Value};

use crate::user::{User, column, events};

const DATABASE: &str = "results/plyground.sqlite3";
const FORMAT_1: &[u8] = include_bytes!("fixtures/format-1.sqlite3");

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
    opens_whole_and_goes_on(FORMAT_1, include_str!("fixtures/format-1.json"));
}

#[test]
fn format_2_opens_whole_and_its_unfinished_runs_go_on() {
    let database = include_bytes!("fixtures/format-2.sqlite3");
    opens_whole_and_goes_on(database, include_str!("fixtures/format-2.json"));
}

fn opens_whole_and_goes_on(database: &[u8], printed: &str) {
    let (on_sqlite, on_postgres) =
        (User::new(), User::new().with("PLYGROUND_DB", &fresh_postgres_url()));
    on_sqlite.write(DATABASE, database);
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

/// Format 1, with so many more copies of one of its games.
fn with_replays(copies: u32) -> User {
    let user = User::new();
    user.write(DATABASE, FORMAT_1);
    let copy = |at| {
        format!(
            "UPDATE twin SET id = 12 + {at}, number = 3 + {at}; INSERT INTO games SELECT * FROM twin;
             INSERT INTO event_blocks SELECT 12 + {at}, first_seq, events FROM event_blocks WHERE game_id = 2;"
        )
    };
    let copies: String = (0..copies).map(copy).collect();
    user.write(
        "copy.sql",
        format!(
            "BEGIN; CREATE TEMP TABLE twin AS SELECT * FROM games WHERE id = 2; {copies} COMMIT"
        ),
    );
    sqlite(&user, "db.executescript(open('copy.sql').read())");
    user
}

/// Runs a line of Python in which `db` is the database, and returns what it prints.
fn sqlite(user: &User, line: &str) -> String {
    user.shell(&format!(
        "python3 -c \"import sqlite3; db = sqlite3.connect('{DATABASE}'); {line}\""
    ))
}

#[test]
fn a_migration_that_is_killed_half_way_leaves_the_database_as_it_was() {
    let user = with_replays(1_000);
    let dump = || sqlite(&user, "print(*db.iterdump())");
    let before = dump();
    let running = user.start("status");
    wait_until("the migration has begun", || {
        let try_to_write = "import sqlite3; sqlite3.connect('results/plyground.sqlite3', 0).execute('BEGIN IMMEDIATE')";
        let tried = user.command("python3").args(["-c", try_to_write]).output().unwrap();
        String::from_utf8_lossy(&tried.stderr).contains("locked")
    });
    running.signal(Signal::KILL);
    running.wait();
    assert!(dump() == before);

    let ranked = column(&user.json("games list --run 2")["games"], "ranked");
    assert_eq!(
        (ranked.len(), ranked.iter().filter(|ranked| *ranked == "true").count()),
        (1_002, 2)
    );
}

#[test]
fn a_replay_stored_in_format_1_counts_once() {
    let user = with_replays(1);
    let games = user.json("games list --run 2")["games"].clone();
    assert_eq!(column(&games, "ranked"), ["true", "true", "false"]);
}

#[test]
fn a_rating_of_format_1_goes_on_with_its_own_book() {
    let user = User::new();
    user.write(DATABASE, FORMAT_1);
    let resumed = user.run("resume 2 --max-games 3 --json").exits(0).says("version changed").json();
    let game = user.json(&format!("games show {}", column(&resumed["games"], "id")[2]));
    assert_eq!(column(&events(&game, "move"), "uci")[..4], Book::new(1).nth(2).unwrap());
}
