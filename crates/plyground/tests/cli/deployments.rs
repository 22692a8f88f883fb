//! Machines as they really are: few open files, a terminal that closes, read-only folders, and a
//! database server that goes away or sits behind a pooler.

use std::{
    collections::BTreeSet,
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    time::Duration,
};

use plyground_testkit::{Act, FakeProvider, PgBouncer, Postgres, play_on, psql, wait_until};
use rustix::process::{Signal, geteuid};

use crate::user::{User, column};

fn slow(ms: u64) -> FakeProvider {
    FakeProvider::start(move |call| Act::Say(play_on(call)).after(Duration::from_millis(ms)))
}

#[test]
fn a_low_limit_on_open_files_is_raised_or_kept_to() {
    let provider = slow(300);
    let eval = "eval --model m --opponent bot:random --games 300 --concurrency 300 --max-plies 2";
    let engine = format!("--engine uci:{},movetime=30000", plyground_testkit::FAKE_ENGINE);
    let compete = format!(
        "compete {engine},name=a,option.Fault=slow {engine},name=b --no-openings --max-games 64 \
         --concurrency 64 --max-plies 2"
    );
    for (limit, warns) in [("-Sn", false), ("-n", true)] {
        for (line, games) in [(eval, 300), (&compete, 64)] {
            let user = User::of(&provider).under(&format!("ulimit {limit} 256; exec"));
            let ran = user.run(&format!("{line} --json")).exits(0);
            assert_eq!(column(&ran.json()["games"], "ending"), vec!["move_limit"; games]);
            assert_eq!(ran.stderr.contains("raise it with ulimit -n"), warns, "{}", ran.stderr);
        }
    }
}

#[test]
fn closing_the_terminal_stops_a_run_as_ctrl_c_does_unless_under_nohup() {
    // The tests may be under nohup themselves, which a child inherits.
    let plainly = "exec env --default-signal=HUP";
    for (wrapper, code, state) in [(plainly, 1, "interrupted"), ("exec nohup", 0, "answered")] {
        let provider = slow(3_000);
        let user = User::of(&provider).under(wrapper);
        let running =
            user.start("play --white m --black bot:random --protocol board --max-plies 1");
        wait_until("it calls", || provider.call_count() == 1);
        running.signal(Signal::HUP);
        running.wait().exits(code);
        assert_eq!(column(&user.json("games show 1 --calls")["calls"], "state"), [state]);
    }
}

#[test]
fn a_database_of_either_format_is_read_in_a_read_only_folder_and_never_changed() {
    // Without this power, root is bound by a file's mode as anybody is.
    let as_anybody = "exec setpriv --bounding-set -dac_override --inh-caps -dac_override";
    for is_migrated in [false, true] {
        let user = User::new().under(if geteuid().is_root() { as_anybody } else { "exec" });
        let database = "results/plyground.sqlite3";
        user.write(database, include_bytes!("fixtures/format-1.sqlite3"));
        user.write("twin.db", include_bytes!("fixtures/format-1.sqlite3"));
        if is_migrated {
            user.json("status");
        }
        let before = fs::read(user.path(database)).unwrap();
        let set_mode =
            |mode| fs::set_permissions(user.path("results"), Permissions::from_mode(mode));
        set_mode(0o555).unwrap();

        for line in
            ["games list", "leaderboard --output-dir results", "report", "verify", "runs list"]
        {
            let on_the_twin = format!("{} --db twin.db", line.replace("results", "other"));
            assert_eq!(user.json(line), user.json(&on_the_twin), "{line}");
        }
        assert_eq!(user.run("export").exits(0).stdout, user.run("export --db twin.db").stdout);
        assert_eq!(user.json("backup --verify")["verified"], true);
        assert_eq!(
            user.json("export --format site --output site --anchors-dir results")["exported"],
            8
        );
        user.run("leaderboard --board imported --anchor Bo=700").exits(0).says("not remembered");
        for line in ["runs tag 1 new", "resume", "worker", "serve --port 0"] {
            user.run(line).exits(2).says("its folder is read-only");
        }
        assert!(fs::read(user.path(database)).unwrap() == before);
        assert_eq!(user.files_in("results"), ["plyground.sqlite3"]);
        set_mode(0o755).unwrap();
    }
}

#[test]
fn a_rating_waits_for_postgres_and_buys_no_answer_twice() {
    let provider = slow(200);
    let server = Postgres::start(false);
    let (url, other) = (server.fresh_url(), server.fresh_url());
    let name = url.rsplit('/').next().unwrap();
    let let_in = |allows: bool| {
        psql(&other, &format!("ALTER DATABASE {name} ALLOW_CONNECTIONS {allows}"));
        let end = format!(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'"
        );
        (!allows).then(|| psql(&other, &end));
    };
    let user = User::of(&provider).with("PLYGROUND_DB", &url);
    let line = "rate --model m --price 1,1 --max-games 4 --max-plies 40 --concurrency 2 --json";

    let running = user.start(&format!("{line} --seed 1"));
    wait_until("it plays", || provider.call_count() > 5);
    let bots = "play --white bot:2300 --black bot:2300 --games 4 --concurrency 1";
    let is_under_way =
        |run| user.json(&format!("games list --run {run}"))["games"][0]["plies"].as_u64() > Some(0);
    let others = user.start(bots);
    wait_until("the bots play", || is_under_way(2));
    let_in(false);
    std::thread::sleep(Duration::from_secs(6));
    let_in(true);
    let rating = running.wait().exits(0).json();
    others.wait().exits(0).says("trying again in").says("the database does not answer");
    assert_eq!(column(&rating["games"], "scored"), ["true"; 4]);
    let requests: BTreeSet<_> = provider.calls().into_iter().map(|call| call.body).collect();
    assert_eq!(requests.len(), provider.call_count());
    user.run("verify").exits(0);

    let impatient = user.start(&format!("{bots} --patience 0.1"));
    wait_until("the bots play", || is_under_way(3));
    let_in(false);
    impatient.wait().exits(1).says("the database failed").says("plyground resume 3");
}

#[test]
fn pgbouncer_works_as_our_refusal_says_to_set_it() {
    let url = plyground_testkit::fresh_postgres_url();
    let fix = ["pool_mode = session", "ignore_startup_parameters = extra_float_digits"];
    let through = |settings: &[&str]| {
        let pooler = PgBouncer::start(&url, settings);
        let user = User::new().with("PLYGROUND_DB", pooler.url());
        user.run("rate --model scripted --max-games 4 --max-plies 20 --concurrency 4")
    };
    for settings in [&fix[..1], &["pool_mode = transaction", fix[1]]] {
        through(settings).exits(2).says(fix[0]).says(fix[1]);
    }
    assert_eq!(psql(&url, "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"), "0");
    through(&fix).exits(0);
}

#[test]
fn a_password_with_a_slash_is_never_shown() {
    for password in ["se/cret", "12/cret", "12#cret"] {
        let url = format!("postgres://me:{password}@127.0.0.1/games");
        let ran = User::new().with("PLYGROUND_DB", &url).run("status").exits(2).says("PGPASSWORD");
        assert!(!ran.stderr.contains("cret"), "{}", ran.stderr);
    }
}
