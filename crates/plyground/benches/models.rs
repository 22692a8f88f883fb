//! What Plyground itself costs around a model's calls, against a fake provider on loopback.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed benchmark")]

use std::{
    fs,
    path::Path,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use plyground_testkit::{Act, Call, FakeProvider, Says, play_on};
use tempfile::TempDir;

/// Memory, so that a sync costs nothing.
const RAM_DISK: &str = "/dev/shm";
const DISK: &str = env!("CARGO_TARGET_TMPDIR");

fn main() {
    for (place, parent) in [("without the disk's sync", RAM_DISK), ("on the disk", DISK)] {
        for protocol in ["board", "conversation", "tools"] {
            println!(
                "overhead a model move, {protocol}, {place}: {:.2?}",
                overhead(parent, protocol)
            );
        }
    }
    println!(
        "start to first request, new database, against Stockfish: {:.1?}",
        time_to_first_request()
    );
    for plies in [20, 200] {
        let (stored, added, raw) = storage(plies);
        let share = 100.0 * stored as f64 / raw as f64;
        println!(
            "a tools game of {plies} plies: {raw} raw bytes, adds {added} to a file of {stored} ({share:.1}%)"
        );
    }
    crowd(1_000);
}

fn start(folder: &TempDir, provider: &FakeProvider, arguments: &str) -> Child {
    Command::new(env!("CARGO_BIN_EXE_plyground"))
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .env("LLM_BASE_URL", provider.url())
        .env_remove("PLYGROUND_DB")
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

fn run(folder: &TempDir, provider: &FakeProvider, arguments: &str) {
    assert!(start(folder, provider, arguments).wait().unwrap().success());
}

/// The time from the first request to the last, less the provider's own, for each of the model's moves.
fn overhead(parent: &str, protocol: &str) -> Duration {
    let thinking = std::sync::Arc::new(std::sync::Mutex::new(Duration::ZERO));
    let spent = thinking.clone();
    let provider = FakeProvider::start(move |call| {
        let says = play_on(call);
        *spent.lock().unwrap() += call.received.elapsed();
        Act::Say(says)
    });
    let folder = tempfile::tempdir_in(parent).unwrap();
    let flags = format!(
        "--protocol {protocol} --games 20 --max-plies 100 --price 1,1 --budget 1000 --seed 1"
    );
    run(
        &folder,
        &provider,
        &format!("eval --model m --opponent bot:random --concurrency 1 {flags}"),
    );
    let calls = provider.calls();
    let moves = calls.iter().filter(|call| {
        protocol != "tools" || String::from_utf8_lossy(&call.response).contains("make_move")
    });
    (calls[calls.len() - 1].received - calls[0].received - *thinking.lock().unwrap())
        / moves.count() as u32
}

/// The median of 21 starts.
fn time_to_first_request() -> Duration {
    let mut times = [(); 21].map(|()| {
        let (provider, folder) = (FakeProvider::playing(), tempfile::tempdir_in(DISK).unwrap());
        let started = Instant::now();
        run(&folder, &provider, "eval --model m --games 1 --max-plies 2");
        provider.calls()[0].received - started
    });
    times.sort();
    times[times.len() / 2]
}

/// The size of the database, how much of that the game added, and the bytes sent and received.
fn storage(plies: u32) -> (u64, u64, usize) {
    let (provider, folder) = (FakeProvider::playing(), tempfile::tempdir_in(DISK).unwrap());
    let size = || fs::metadata(folder.path().join("results/plyground.sqlite3")).unwrap().len();
    run(&folder, &provider, "status");
    let empty = size();
    run(
        &folder,
        &provider,
        &format!("play --white m --black bot:random --seed 1 --max-plies {plies}"),
    );
    (
        size(),
        size() - empty,
        provider.calls().iter().map(|call| call.body.len() + call.response.len()).sum(),
    )
}

/// Many games of 40 moves at once, each call taking a second.
fn crowd(games: usize) {
    let slow = |call: &Call| {
        Act::Say(Says { input_tokens: Some(500), ..play_on(call) }).after(Duration::from_secs(1))
    };
    let (provider, folder) = (FakeProvider::start(slow), tempfile::tempdir_in(DISK).unwrap());
    let flags =
        format!("--games {games} --concurrency {games} --max-plies 80 --price 1,1 --seed 1");
    let started = Instant::now();
    let mut child =
        start(&folder, &provider, &format!("play --white m --black bot:random {flags}"));
    let mut peak_kb = 0;
    let status = loop {
        peak_kb = peak_memory_kb(child.id()).unwrap_or(peak_kb);
        match child.try_wait().unwrap() {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(20)),
        }
    };
    assert!(status.success());
    let (calls, elapsed) = (provider.call_count(), started.elapsed());
    println!(
        "{games} tools games at once, 1 s a call: {calls} calls in {elapsed:.1?}, peak memory {} MB",
        peak_kb / 1024
    );
}

fn peak_memory_kb(pid: u32) -> Option<u64> {
    let status =
        fs::read_to_string(Path::new("/proc").join(pid.to_string()).join("status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}
