//! Kills at random moments, a full disk, and a locked or damaged database.

use std::{
    collections::BTreeSet,
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
    time::Duration,
};

use plyground_testkit::{Act, FakeProvider, play_on, wait_until};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use rustix::process::Signal;

use crate::{
    puzzles::SET,
    user::{PLYGROUND, User, column},
};

const BOTS: &str = "compete --engine bot:random --engine bot:0 --max-plies 60";

fn finished_games(user: &User) -> BTreeSet<String> {
    let games = user.json("games list")["games"].take();
    column(&games, "id")
        .into_iter()
        .zip(column(&games, "scored"))
        .filter(|game| game.1 == "true")
        .map(|game| game.0)
        .collect()
}

/// Of the games that progress lines reported.
fn reported(log: &str) -> BTreeSet<String> {
    log.lines()
        .filter_map(|line| Some(line.split_once("] game ")?.1.split_once(':')?.0.to_owned()))
        .collect()
}

/// Each command is killed twice and taken up again, or as often as `KILLS` says.
#[test]
fn kills_at_random_moments_lose_nothing_that_was_reported() {
    let kills = std::env::var("KILLS").map_or(2, |kills| kills.parse().unwrap());
    let provider =
        FakeProvider::start(|call| Act::Say(play_on(call)).after(Duration::from_millis(5)));
    let (user, mut dice) = (User::of(&provider), ChaCha8Rng::seed_from_u64(1));
    let model = "--model m --price 1,1 --budget 100 --max-plies 20 --concurrency 3";
    let game = |number| {
        format!("[White \"p{number}\"]\n[Black \"q\"]\n[Result \"1-0\"]\n\n1. e4 e5 1-0\n\n")
    };
    user.write("games.pgn", (0..3_000).map(game).collect::<String>());
    user.write("set.csv", SET);
    user.write("theirs.pgn", (0..600).map(game).collect::<String>().replace("q", "zed"));
    user.json("import theirs.pgn --db theirs.db");
    user.json(&format!("eval {model} --opponent bot:random --games 2 --db theirs.db"));
    let mut known = BTreeSet::new();
    for kill in 0..kills {
        for line in [
            format!("eval {model} --opponent bot:random --games 6"),
            format!("rate {model} --max-games 6"),
            format!("{BOTS} --max-games 40 --generations-root none"),
            format!("generate --model scripted,pace=1 --run-id v{}", kill / 20),
            "puzzles --model m --set set.csv --count 5 --mirror --concurrency 2".to_owned(),
            "import games.pgn".to_owned(),
            "import theirs.db".to_owned(),
        ] {
            let running = user.start(if dice.next_u32() % 4 == 0 { "resume" } else { &line });
            std::thread::sleep(Duration::from_millis((dice.next_u32() % 700).into()));
            running.signal(Signal::KILL);
            known.extend(reported(&running.wait().stderr));
            user.json("status");
        }
        user.run("verify").exits(0);
    }
    user.json("resume");
    user.json("import games.pgn theirs.db");
    assert_eq!(user.json("import theirs.db")["duplicates"], 602);
    user.run("verify").exits(0);
    assert!(known.is_subset(&finished_games(&user)));
    assert_eq!(column(&user.json("games list --player q")["games"], "id").len(), 3_000);
    assert_eq!(column(&user.json("games list --player zed")["games"], "id").len(), 600);
    assert!(
        column(&user.json("games list")["games"], "scored").iter().all(|scored| scored == "true")
    );
}

#[test]
fn a_full_disk_stops_the_run_which_goes_on_once_there_is_room() {
    let user = User::new();
    // No file may pass 600 kB, and a write that would fails as on a full disk.
    let script = format!("trap '' XFSZ; ulimit -f 1200; exec {PLYGROUND} {BOTS} --max-games 300");
    let ran = user.command("sh").args(["-c", &script]).output().unwrap();
    let log = String::from_utf8_lossy(&ran.stderr);
    assert!(
        ran.status.code() == Some(1)
            && log.contains("the database failed")
            && log.contains("plyground resume 1"),
        "{log}"
    );
    user.run("verify").exits(0);
    assert!(reported(&log).is_subset(&finished_games(&user)));
    user.json("resume");
    assert_eq!(finished_games(&user).len(), 300);
}

#[test]
fn a_locked_database_is_waited_for() {
    let provider =
        FakeProvider::start(|call| Act::Say(play_on(call)).after(Duration::from_millis(100)));
    let user = User::of(&provider);
    let running = user.start("play --white m --black bot:random --max-plies 20");
    wait_until("it plays", || provider.call_count() > 0);
    let hold = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1], 60); db.execute('BEGIN IMMEDIATE'); print(flush=True); sys.stdin.read()";
    let mut locker = user.command("python3");
    let mut locker = locker
        .args(["-c", hold, "results/plyground.sqlite3"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(locker.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    std::thread::sleep(Duration::from_secs(1));
    assert!(locker.wait().unwrap().success());
    running.wait().exits(0);
    user.run("verify").exits(0).prints("20 plies");
}

#[test]
fn damage_to_any_page_is_reported_without_a_panic() {
    let user = User::new();
    user.json("play --scripted --max-plies 20 --db whole.db");
    let whole = fs::read(user.path("whole.db")).unwrap();
    let game = |db| user.run(&format!("games show 1 --calls --json --db {db}")).stdout;
    for page in (0..whole.len() / 4_096).step_by(5) {
        let mut damaged = whole.clone();
        damaged[page * 4_096..][..4_096].fill(0xa5);
        user.write("damaged.db", &damaged);
        let codes = ["verify", "games show 1 --calls", "leaderboard"]
            .map(|line| user.run(&format!("{line} --db damaged.db")).code);
        assert!(codes.iter().all(|code| matches!(code, Some(0..=2))), "page {page}: {codes:?}");
        // A free page holds nothing that could be lost.
        assert!(codes[0] != Some(0) || game("damaged.db") == game("whole.db"), "page {page}");
    }
}
