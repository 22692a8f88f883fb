//! How the queue scales with workers, and what load one PostgreSQL carries.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed benchmark")]

use std::{
    process::{Command, Stdio},
    thread::sleep,
    time::Duration,
};

use plyground_testkit::{Act, FakeProvider, Postgres, play_on, psql};

const WARM_UP: Duration = Duration::from_secs(5);
const MEASURED: Duration = Duration::from_secs(20);

fn main() {
    let server = Postgres::start(true);
    let latency = Duration::from_millis(250);
    let [one, four] = [1, 4].map(|workers| measure(&server, workers, 8, latency));
    for (workers, [games, calls]) in [(1, one), (4, four)] {
        println!("{workers} × 8 games, {latency:?} a call: {games:.1} games/s, {calls:.0} calls/s");
    }
    println!("four workers finish {:.2} times the games of one", four[0] / one[0]);
    let [games, calls] = measure(&server, 4, 64, Duration::ZERO);
    println!("4 × 64 games, calls answered at once: {games:.1} games/s, {calls:.0} calls/s");
}

/// Games and calls a second, in a round robin of short games under a budget.
fn measure(server: &Postgres, workers: usize, concurrency: usize, latency: Duration) -> [f64; 2] {
    let provider = FakeProvider::start(move |call| Act::Say(play_on(call)).after(latency));
    let url = server.fresh_url();
    let plyground = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_plyground"));
        command
            .args(arguments.split_whitespace())
            .env("PLYGROUND_DB", &url)
            .env("LLM_BASE_URL", provider.url());
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let field: String = (0..50).map(|number| format!(" --player m{number}")).collect();
    let terms = "--protocol board --max-plies 8 --price 1,1 --day-budget 10000";
    let mut create =
        plyground(&format!("tournament create load --format round-robin {field} {terms}"));
    assert!(create.wait().unwrap().success());

    let start = |_| plyground(&format!("worker --no-analysis --concurrency {concurrency}"));
    let workers: Vec<_> = (0..workers).map(start).collect();
    let [before, after] = [WARM_UP, MEASURED].map(|wait| {
        sleep(wait);
        let counts = psql(
            &url,
            "SELECT count(ending), (SELECT count(cost) FROM calls), count(*) FROM games",
        );
        counts.split('|').map(|count| count.parse().unwrap()).collect::<Vec<f64>>()
    });
    for mut worker in workers {
        worker.kill().and_then(|()| worker.wait()).unwrap();
    }
    assert!(after[0] < after[2], "the games ran out");
    [0, 1].map(|at| (after[at] - before[at]) / MEASURED.as_secs_f64())
}
