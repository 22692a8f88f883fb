//! What an earlier release stored must open whole. Each format has a database in `fixtures/`, and
//! what that release printed about it, by command. Never change one: add the next.

use plyground_testkit::fresh_postgres_url;
use serde_json::{Map, Value};

use crate::user::{User, column};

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
