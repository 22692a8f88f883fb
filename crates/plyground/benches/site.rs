//! How soon spectators get events, and how fast lists answer on a large database.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed benchmark")]

use std::{
    fmt::Write,
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use plyground_store::now_ms;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::Value;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

const LIVE_GAMES: u32 = 200;
const SPECTATORS: u32 = 5_000;
const WARM_UP_MS: i64 = 10_000;
const MEASURED_MS: i64 = 20_000;
const STORED_GAMES: u32 = 100_000;
const REQUESTS: usize = 200;
const LISTS: &[&str] = &[
    "games",
    "games?before=50000",
    "games?status=running",
    "games?status=over",
    "games?player=p123",
    "games?player=nobody",
    "games?result=0-1",
    "games?ending=stalemate",
    "games?board=tools",
    "games?board=imported&era=1&contestant=imported:p7&outcome=won",
    "games?board=imported&era=1&contestant=imported:p7&opponent=imported:p8",
    "games?player=p",
    "games?result=*",
    "games?status=unfinished",
    "leaderboard",
    "runs",
    "tournaments",
    "models",
];

/// It is killed when it is dropped.
struct Process(Child);

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let files = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files }).unwrap();
    let folder = || tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    spectators(folder().path()).await;
    lists(folder().path()).await;
}

/// Another process plays the games: models that stream 20 words a second, and move every two.
async fn spectators(folder: &Path) {
    let (_server, address) = serve(folder);
    let model = "scripted,pace=50,protocol=board";
    let _players = start(
        folder,
        &format!(
            "play --white {model} --black {model} --games {LIVE_GAMES} --concurrency {LIVE_GAMES}"
        ),
    );
    tokio::time::sleep(Duration::from_secs(2)).await;
    let from = now_ms() + WARM_UP_MS;
    let watchers: Vec<_> = (0..SPECTATORS)
        .map(|number| tokio::spawn(watch(address.clone(), 1 + number % LIVE_GAMES, from)))
        .collect();
    let mut delays = Vec::new();
    for watcher in watchers {
        delays.extend(watcher.await.unwrap());
    }
    let [median, most] = [50, 95].map(|percent| percentile(&mut delays, percent));
    println!(
        "{LIVE_GAMES} games, {SPECTATORS} spectators: {} events delivered, median {median} ms, 95% within {most} ms",
        delays.len()
    );
}

/// The milliseconds from each event's happening to its arrival.
async fn watch(address: String, game: u32, from: i64) -> Vec<i64> {
    let mut stream = TcpStream::connect(&address).await.unwrap();
    stream
        .write_all(
            format!("GET /api/games/{game}/events HTTP/1.1\r\nHost: {address}\r\n\r\n").as_bytes(),
        )
        .await
        .unwrap();
    let (mut delays, mut buffer) = (Vec::new(), vec![0; 16 << 10]);
    let read = async {
        while let length @ 1.. = stream.read(&mut buffer).await.unwrap() {
            let times = memchr::memmem::find_iter(&buffer[..length], b"\"at\":");
            let times = times.filter_map(|at| {
                str::from_utf8(buffer[..length].get(at + 5..at + 18)?).ok()?.parse::<i64>().ok()
            });
            delays.extend(times.filter(|at| *at >= from).map(|at| now_ms() - at));
        }
    };
    let _ =
        tokio::time::timeout(Duration::from_millis((from + MEASURED_MS - now_ms()) as u64), read)
            .await;
    delays
}

async fn lists(folder: &Path) {
    let mut pgn = String::new();
    for game in 0..STORED_GAMES {
        let (white, result) = (game % 200, ["1-0", "0-1", "1/2-1/2"][(game % 7 % 3) as usize]);
        let black = (white + 1 + game / 200 % 199) % 200;
        writeln!(
            pgn,
            "[White \"p{white}\"]\n[Black \"p{black}\"]\n[Result \"{result}\"]\n\n1. e4 {result}\n"
        )
        .unwrap();
    }
    fs::write(folder.join("games.pgn"), pgn).unwrap();
    assert!(start(folder, "import games.pgn").0.wait().unwrap().success());
    let ((_server, address), client) =
        (serve(folder), reqwest::Client::builder().no_proxy().build().unwrap());
    for list in LISTS {
        let mut times = Vec::new();
        for _ in 0..REQUESTS {
            let started = Instant::now();
            client
                .get(format!("http://{address}/api/{list}"))
                .send()
                .await
                .unwrap()
                .error_for_status()
                .unwrap()
                .bytes()
                .await
                .unwrap();
            times.push(started.elapsed());
        }
        println!(
            "{STORED_GAMES} games, /api/{list}: the first {:.1?}, 95% within {:.1?}",
            times[0],
            percentile(&mut times.clone(), 95)
        );
    }
}

fn percentile<T: Copy + Ord>(values: &mut [T], percent: usize) -> T {
    *values.select_nth_unstable(values.len() * percent / 100).1
}

fn serve(folder: &Path) -> (Process, String) {
    let mut server = start(folder, "serve --port 0 --no-worker --json");
    let line = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    (server, serde_json::from_str::<Value>(&line).unwrap()["address"].as_str().unwrap().to_owned())
}

fn start(folder: &Path, arguments: &str) -> Process {
    let mut command = Command::new(env!("CARGO_BIN_EXE_plyground"));
    Process(
        command
            .args(arguments.split(' '))
            .current_dir(folder)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    )
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
