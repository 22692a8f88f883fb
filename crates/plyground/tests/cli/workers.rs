use std::{
    collections::HashSet,
    thread::sleep,
    time::{Duration, Instant},
};

use plyground_testkit::{
    Act, FakeProvider, Postgres, Says, fresh_postgres_url, play_on, psql, wait_until,
};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::user::{User, column};

const WORKER: &str = "worker --no-analysis";

fn shared(provider: &FakeProvider) -> User {
    User::of(provider).with("PLYGROUND_DB", &fresh_postgres_url())
}

fn slow_provider(ms: u64) -> FakeProvider {
    FakeProvider::start(move |call| Act::Say(play_on(call)).after(Duration::from_millis(ms)))
}

#[test]
fn three_workers_finish_200_games_once_through_kills_freezes_and_a_database_crash() {
    const CAP_IN_CALLS: usize = 1_100;
    // Each call costs a cent, which is also the most that it could.
    let provider = FakeProvider::start(|call| {
        let says = Says { output_tokens: Some(10), ..play_on(call) };
        match call.number % 97 {
            13 => Act::status(503, "overloaded"),
            50 => Act::Disconnect(says),
            _ => Act::Say(says).after(Duration::from_millis(120)),
        }
    });
    let mut server = Postgres::start(false);
    let url = server.fresh_url();
    let user = User::of(&provider).with("PLYGROUND_DB", &url);
    let field = "--player a --player b --player c --player d --player e --games-per-pair 20";
    let terms = "--protocol board --max-plies 10 --price 0,1000 --max-tokens 10 --concurrency 4";
    user.json(&format!(
        "tournament create t --format round-robin {field} {terms} --day-budget {}",
        CAP_IN_CALLS / 100
    ));

    let start = || user.start(&format!("{WORKER} --lease 1s"));
    let (mut workers, mut dice) = ([(); 3].map(|()| start()), ChaCha8Rng::seed_from_u64(1));
    for turn in 1..=14 {
        // Paced by the work, so that every fault falls within it on any machine.
        wait_until("more calls are made", || provider.call_count() >= 60 * turn);
        let victim = &mut workers[dice.next_u32() as usize % 3];
        match turn {
            7 => server.crash_and_restart(),
            _ if turn % 3 == 0 => {
                victim.signal(Signal::STOP);
                sleep(Duration::from_millis(1_600));
                victim.signal(Signal::CONT);
            }
            _ => *victim = start(),
        }
    }
    wait_until("the cap is reached", || !user.json("status")["runs"][0]["pause"].is_null());
    for worker in workers {
        worker.signal(Signal::TERM);
        worker.wait().exits(0);
    }
    let billed = provider.calls().iter().filter(|call| call.number % 97 != 13).count();
    let days: usize =
        psql(&url, "SELECT count(*) FROM accounts WHERE scope = 'day'").parse().unwrap();
    assert!((CAP_IN_CALLS - 100..=days * CAP_IN_CALLS).contains(&billed), "{billed}");

    let games = user.json("tournament run t --day-budget 100 --concurrency 16")["games"].take();
    assert_eq!(
        [column(&games, "ending"), column(&games, "plies")],
        [["move_limit"; 200], ["10"; 200]]
    );
    assert_eq!(column(&games, "number").into_iter().collect::<HashSet<_>>().len(), 200);
    assert_eq!(user.json("verify")["plies"], 2_000);
    let taken_over: u32 = psql(&url, "SELECT count(*) FROM games WHERE fence > 1").parse().unwrap();
    assert!(taken_over > 20, "the faults hit only {taken_over} games");
    assert_eq!(psql(&url, "SELECT sum(held) FROM accounts"), "0");
}

#[test]
fn sigterm_hands_a_game_over_without_losing_its_call_and_the_log_names_it() {
    let provider = slow_provider(300);
    let user = shared(&provider);
    user.json("tournament create t --format gauntlet --player m --player bot:random --games-per-pair 1 --protocol board --max-plies 8");
    let first = user.start(&format!("{WORKER} --lease 1h --grace 1m"));
    wait_until("the second call is out", || provider.call_count() == 2);
    first.signal(Signal::TERM);
    let log = first.wait().exits(0).stderr;
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let third = lines.iter().find(|line| line["ply"] == 3).unwrap();
    assert_eq!(json!([third["run"], third["game"], third["level"]]), json!(["1", "1", "info"]));
    assert_eq!(user.json("games list")["games"][0]["status"], "paused");

    assert_eq!(user.json(&format!("{WORKER} --until-idle"))["played"], 1);
    assert_eq!(provider.call_count(), 4);
}

#[test]
fn a_tournament_is_running_while_a_worker_has_one_of_its_games() {
    let provider = slow_provider(60_000);
    for user in [User::of(&provider), shared(&provider)] {
        let field = "--format gauntlet --player m --player bot:random --games-per-pair 1";
        user.json(&format!("tournament create t {field}"));
        let status = || user.json("tournament list")["tournaments"][0]["status"].take();
        assert_eq!(status(), "queued");
        let calls = provider.call_count();
        let worker = user.start(&format!("{WORKER} --grace 0s"));
        wait_until("a call is out", || provider.call_count() > calls);
        assert_eq!(status(), "running");
        worker.signal(Signal::TERM);
        worker.wait().exits(0);
        assert_eq!(status(), "queued");
    }
}

#[test]
fn a_worker_takes_only_the_games_that_it_has_the_keys_and_engines_for() {
    let provider = FakeProvider::playing();
    let user = shared(&provider);
    let engine = std::fs::read_to_string(plyground_testkit::FAKE_ENGINE).unwrap();
    user.write_program("engine", &engine);
    let field =
        "--player bot:random --player m,api_key_env=M_KEY --player uci:./engine --player bot:0";
    user.json(&format!("tournament create t --format gauntlet {field} --max-plies 1"));
    user.write_program("engine", format!("{engine}# Another build."));

    let ran = user
        .run(&format!("{WORKER} --until-idle --json"))
        .exits(0)
        .says("is not set")
        .says("Fake is not the build that entered");
    assert_eq!(json!([ran.json()["played"], ran.json()["unfinished"][0]["run"]]), json!([2, "1"]));
    assert_eq!(column(&user.json("games list --player Fake")["games"], "status"), ["queued"; 2]);
    user.write_program("engine", &engine);
    let user = user.with("M_KEY", "sk-mine");
    assert_eq!(user.json(&format!("{WORKER} --until-idle"))["played"], 4);
    assert_eq!(user.json("tournament list")["tournaments"][0]["status"], "finished");
}

#[test]
fn a_cooldown_and_a_halt_hold_for_every_worker() {
    let provider = FakeProvider::start(|call| match call.json()["model"] == "busy" {
        true => Act::Raw {
            status: 429,
            headers: vec![("retry-after", "3000".to_owned())],
            body: "slow down".to_owned(),
        },
        false => Act::Say(play_on(call)).after(Duration::from_millis(50)),
    });
    let user = shared(&provider);
    let create = |name: &str| {
        let field =
            format!("--player {name} --player bot:random --games-per-pair 4 --concurrency 1");
        user.json(&format!(
            "tournament create {name} --format gauntlet {field} --protocol board --max-plies 30"
        ));
    };
    create("busy");
    for _ in 0..2 {
        user.run(&format!("{WORKER} --until-idle")).exits(0).says("--patience");
    }
    assert_eq!(provider.call_count(), 1);
    assert!(user.json("status")["cooldowns"][0]["seconds_left"].as_u64() > Some(2_900));

    user.json("tournament stop busy");
    create("calm");
    let workers = [(); 2].map(|()| user.start(WORKER));
    wait_until("both are playing", || {
        user.json("status")["workers"].as_array().unwrap().len() == 2
    });
    user.json("halt");
    wait_until("both have paused", || user.json("status")["workers"] == json!([]));
    let (calls, halted_at) = (provider.call_count(), Instant::now());
    sleep(Duration::from_millis(700));
    assert!(provider.calls()[calls - 1..].iter().all(|call| call.received < halted_at));
    user.json("halt --lift");
    wait_until("all is played", || user.json("tournament standings calm")["status"] == "finished");
    let pauses = user
        .run("export --format jsonl --player calm")
        .stdout
        .matches("\"type\":\"paused\"")
        .count();
    assert_eq!(pauses, 2, "each game in play is paused once");
    drop(workers);
}
