use std::{fs, time::Duration};

use plyground_testkit::{Act, Call, FakeProvider, fresh_postgres_url, play_on, psql, wait_until};
use rustix::process::Signal;
use serde_json::json;

use crate::user::{User, column};

const PLAY: &str = "play --white m --black bot:random --price 1,2 --max-plies 12";

#[test]
fn a_laptops_games_move_to_a_server_and_back_whole() {
    let provider = FakeProvider::playing();
    let (user, server) = (User::of(&provider), fresh_postgres_url());
    user.json(&format!("{PLAY} --games 2"));
    user.json("analyse --nodes 100");
    user.json("tournament create t --format swiss --player bot:0 --player bot:600 --player bot:random --max-plies 4");
    let everything = |db: &str| {
        ["games show 1 --calls", "games list", "status", "tournament standings t"]
            .map(|line| user.json(&format!("{line} {db}")))
    };

    let output = user.json("backup --verify")["output"].take();
    assert_eq!(user.files_in("backups").len(), 1);
    assert_eq!(
        user.json(&format!("restore {} --db {server}", output.as_str().unwrap()))["games"],
        3
    );
    user.json(&format!("backup --verify --output back.db --db {server}"));
    user.json("restore back.db --db again.db");
    assert!(
        everything("") == everything(&format!("--db {server}"))
            && everything("") == everything("--db again.db")
    );

    assert_eq!(user.json(&format!("{PLAY} --db {server}"))["games"][0]["id"], "4");
    assert_eq!(user.json(&format!("tournament run t --db {server}"))["status"], "finished");
    assert_eq!(user.json(&format!("verify --db {server}"))["ok"], true);
}

#[test]
fn a_backup_taken_while_games_run_is_consistent_and_can_be_resumed() {
    for db in ["live.db".to_owned(), fresh_postgres_url()] {
        // It answers more and more slowly, so the run outlasts the backups on any machine.
        let slower = |call: &Call| Duration::from_millis(call.number as u64 / 5);
        let provider = FakeProvider::start(move |call| Act::Say(play_on(call)).after(slower(call)));
        let user = User::of(&provider);
        let running = user.start(&format!("{PLAY} --games 300 --concurrency 8 --db {db}"));
        wait_until("games are over", || provider.call_count() > 150);
        for round in 0..2 {
            user.json(&format!("backup --verify --scrub --output {round}.db --db {db}"));
            assert!(user.json(&format!("verify --db {round}.db"))["calls"].as_u64() > Some(100));
        }
        let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
        let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap();
        let holds_machine = |file| {
            String::from_utf8_lossy(&fs::read(user.path(file)).unwrap())
                .contains(&format!("{host} {}", boot.trim()))
        };
        user.json(&format!("backup --output whole.db --db {db}"));
        assert!(holds_machine("whole.db") && !holds_machine("1.db"));

        user.json("restore whole.db");
        assert_eq!(
            user.json("status")["runs"][0]["status"],
            "paused",
            "though its process still lives"
        );
        drop(running);
        user.run("resume --budget 0.1").exits(1).says("has no room");
        assert_eq!(
            json!([user.json("verify")["ok"], user.json("status")["reserved_usd"]]),
            json!([true, 0.0])
        );
    }
}

#[test]
fn nothing_is_overwritten_and_a_bad_file_is_named() {
    let user = User::new();
    user.run("backup").exits(2).says("there is no database");
    user.json("play --white bot:random --black bot:random --max-plies 4");
    user.json("backup --output b.db");
    let bytes = fs::read(user.path("b.db")).unwrap();
    user.run("backup --output b.db").exits(2).says("already exists");
    user.run("restore b.db").exits(2).says("already holds data");

    user.write("text.db", "not a database");
    user.write("empty.db", "");
    user.write("cut.db", &bytes[..bytes.len() / 2]);
    for (file, message) in [
        ("text.db", "not a Plyground backup"),
        ("empty.db", "it is empty"),
        ("cut.db", "it is damaged"),
        ("none.db", "none.db"),
    ] {
        user.run(&format!("restore {file} --db new.db")).exits(2).says(message);
    }
    assert!(!user.path("new.db").exists() && fs::read(user.path("b.db")).unwrap() == bytes);
}

#[test]
fn workers_take_scheduled_backups_and_keep_the_last_few() {
    let user = User::new();
    user.json("play --white bot:random --black bot:random --max-plies 4");
    user.write("plyground.toml", "[backup]\nschedule = '* * * * * *'\nfolder = 'b'\nkeep = 2");
    user.write("b/mine.sqlite3", "");
    let workers = [(); 2].map(|()| user.start("worker --no-analysis"));
    let mut seen = std::collections::BTreeSet::new();
    wait_until("four were taken", || {
        seen.extend(user.files_in("b").into_iter().filter(|name| name.starts_with("plyground-")));
        seen.len() >= 4
    });
    for worker in workers {
        worker.signal(Signal::TERM);
        assert!(!worker.wait().exits(0).stderr.contains("failed"));
    }
    let kept = user.files_in("b");
    assert!(kept[0] == "mine.sqlite3" && !kept.contains(seen.first().unwrap()), "{kept:?}");
    assert_eq!(user.json(&format!("restore b/{} --db new.db", kept[1]))["games"], 1);
}

#[test]
fn verify_finds_each_kind_of_damage() {
    let (provider, url) = (FakeProvider::playing(), fresh_postgres_url());
    let user = User::of(&provider).with("PLYGROUND_DB", &url);
    user.json(&format!("{PLAY} --games 7"));
    assert_eq!(user.json("verify")["problems"], json!([]));
    psql(
        &url,
        "UPDATE games SET result = '1-0' WHERE id = 1;
         UPDATE games SET setup = '{\"max_plies\": 6}' WHERE id = 2;
         UPDATE games SET setup = '{\"max_plies\": 60}' WHERE id = 3;
         INSERT INTO event_blocks SELECT game_id, 2, events FROM event_blocks WHERE game_id = 4;
         UPDATE seat_totals SET output_tokens = output_tokens + 1 WHERE game_id = 5;
         UPDATE calls SET request = 'junk' WHERE game_id = 6;
         UPDATE accounts SET spent = 0 WHERE scope = 'run'",
    );
    let found = user.run("verify --json").exits(1).says("found 7 problems").json();
    let problems = found["problems"].to_string();
    for expected in [
        "game 1: its result is not that of its log",
        "game 2: event ",
        "game 3: the position does not bear out its end",
        "game 4 lacks events",
        "game 5: the totals of white",
        "game 6: ",
        "run 1: what counts against its budget",
    ] {
        assert!(problems.contains(expected), "{expected} in {problems}");
    }
    assert_eq!(column(&user.json("games list")["games"], "result")[0], "1-0", "it mends nothing");
}
