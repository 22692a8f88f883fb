//! What `compete` adds to engines that answer at once, and beside fastchess if `FASTCHESS` holds
//! that program's path. Started under the name `instant`, this program is such an engine.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed benchmark")]

use std::{
    env, fs,
    io::{self, BufRead, BufReader, Write},
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use shakmaty::{Chess, Position, uci::UciMove};

const PLYGROUND: &str = env!("CARGO_BIN_EXE_plyground");
/// Enough for half a minute of fastchess, which notices the end of a run only once a second. A number
/// among the arguments takes its place.
const GAMES_PER_BOARD: u32 = 2_000;
const GAMES_FOR_MEMORY: u32 = 100_000;
const MAX_PLIES: u32 = 240;

struct Measured {
    plies_a_second: f64,
    bytes_a_ply: f64,
    /// Its peak so far, twice a second.
    megabytes: Vec<f64>,
}

fn main() {
    if env::args().next().is_some_and(|name| name.ends_with("instant")) {
        return be_an_engine();
    }
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let folder = folder.path();
    std::os::unix::fs::symlink(env::current_exe().unwrap(), folder.join("instant")).unwrap();

    let games = env::args().find_map(|word| word.parse().ok()).unwrap_or(GAMES_PER_BOARD);
    println!("bare loop: {:.0} plies/s", bare_loop(folder, games));
    for boards in [1, 2] {
        let ours = compete(folder, boards, boards * games);
        print!(
            "concurrency {boards}: {:.0} plies/s, {:.0} bytes a ply",
            ours.plies_a_second, ours.bytes_a_ply
        );
        if let Ok(program) = env::var("FASTCHESS") {
            let theirs = fastchess(folder, &program, boards, boards * games);
            print!("; fastchess {theirs:.0}, so {:.1} times", ours.plies_a_second / theirs);
        }
        println!();
    }
    if !env::args().any(|argument| argument == "speed") {
        let Measured { megabytes, bytes_a_ply, .. } = compete(folder, 2, GAMES_FOR_MEMORY);
        let [early, peak] = [megabytes.len() / 10, megabytes.len() - 1].map(|at| megabytes[at]);
        println!(
            "{GAMES_FOR_MEMORY} games: {early:.0} MB after a tenth, {peak:.0} MB at the peak, {bytes_a_ply:.0} bytes a ply"
        );
    }
}

/// A random legal move and one `info` line. Like most engines, it flushes each line.
fn be_an_engine() {
    let mut dice = ChaCha8Rng::seed_from_u64(std::process::id().into());
    let (mut position, mut known) = (Chess::default(), String::new());
    for line in io::stdin().lock().lines().map(Result::unwrap) {
        match line.split(' ').next().unwrap() {
            "uci" => println!("id name Instant\nuciok"),
            "isready" => println!("readyok"),
            "position" => {
                let moves = line.split_once("moves").map_or("", |(_, moves)| moves);
                let new = moves.strip_prefix(&known).unwrap_or_else(|| {
                    position = Chess::default();
                    moves
                });
                for uci in new.split_whitespace() {
                    position.play_unchecked(
                        uci.parse::<UciMove>().unwrap().to_move(&position).unwrap(),
                    );
                }
                moves.clone_into(&mut known);
            }
            "go" => {
                let moves = position.legal_moves();
                let chosen = moves.get(dice.next_u32() as usize % moves.len().max(1));
                let uci = chosen.map_or(UciMove::Null, |chosen| UciMove::from_standard(*chosen));
                println!("info depth 1 score cp 0 nodes 1 pv {uci}");
                println!("bestmove {uci}");
            }
            "quit" => return,
            _ => {}
        }
    }
}

/// The limit: it checks nothing and stores nothing.
fn bare_loop(folder: &Path, games: u32) -> f64 {
    let start = |_| {
        let mut command = Command::new(folder.join("instant"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
    };
    let mut engines = [0, 1].map(start);
    let mut pipes = engines.each_mut().map(|engine| {
        (engine.stdin.take().unwrap(), BufReader::new(engine.stdout.take().unwrap()).lines())
    });
    let (started, mut plies) = (Instant::now(), 0);
    for _ in 0..games {
        let mut position = "position startpos moves".to_owned();
        for ply in 0..MAX_PLIES as usize {
            let (input, output) = &mut pipes[ply % 2];
            input.write_all(format!("{position}\ngo movetime 100\n").as_bytes()).unwrap();
            match output.nth(1).unwrap().unwrap().trim_start_matches("bestmove") {
                " 0000" => break,
                played => position += played,
            }
            plies += 1;
        }
    }
    let speed = f64::from(plies) / started.elapsed().as_secs_f64();
    drop(pipes);
    engines.iter_mut().for_each(|engine| drop(engine.wait()));
    speed
}

fn compete(folder: &Path, boards: u32, games: u32) -> Measured {
    let db = folder.join(format!("{boards}-{games}.db"));
    let plyground = |arguments: &str| {
        let mut command = Command::new(PLYGROUND);
        command.args(arguments.split(' ')).arg("--db").arg(&db).current_dir(folder);
        command
    };
    let mut compete = plyground(&format!(
        "compete --engine uci:./instant,name=a --engine uci:./instant,name=b --no-openings --json \
         --concurrency {boards} --max-games {games} --max-plies {MAX_PLIES}"
    ));
    let file = |name| fs::File::create(folder.join(name)).unwrap();
    let started = Instant::now();
    let mut running =
        compete.stdout(file("games.json")).stderr(file("progress.txt")).spawn().unwrap();
    let status = format!("/proc/{}/status", running.id());
    let watcher = thread::spawn(move || {
        let peak = || {
            thread::sleep(Duration::from_millis(500));
            let status = fs::read_to_string(&status).ok()?;
            Some(
                status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok()?
                    / 1e3,
            )
        };
        std::iter::from_fn(peak).collect()
    });
    assert!(running.wait().unwrap().success());
    let elapsed = started.elapsed();

    let listing = fs::read_to_string(folder.join("games.json")).unwrap();
    assert!(!listing.contains("\"ending\":\"time\"") && !listing.contains("\"scored\":false"));
    let plies = sum_after(&listing, "\"plies\":");
    Measured {
        plies_a_second: plies / elapsed.as_secs_f64(),
        bytes_a_ply: db.metadata().unwrap().len() as f64 / plies,
        megabytes: watcher.join().unwrap(),
    }
}

/// It writes a PGN, from which its plies are counted, and no log.
fn fastchess(folder: &Path, program: &str, boards: u32, games: u32) -> f64 {
    let arguments = format!(
        "-engine cmd=./instant name=a -engine cmd=./instant name=b -each st=0.1 timemargin=250 -maxmoves {} \
         -rounds {} -games 2 -concurrency {boards} -pgnout file={boards}.pgn",
        MAX_PLIES / 2,
        games / 2
    );
    let started = Instant::now();
    let mut command = Command::new(program);
    assert!(
        command
            .args(arguments.split(' '))
            .current_dir(folder)
            .stdout(Stdio::null())
            .status()
            .unwrap()
            .success()
    );
    let elapsed = started.elapsed();
    sum_after(&fs::read_to_string(folder.join(format!("{boards}.pgn"))).unwrap(), "[PlyCount \"")
        / elapsed.as_secs_f64()
}

fn sum_after(text: &str, label: &str) -> f64 {
    let number = |rest: &str| {
        rest.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse::<f64>().unwrap()
    };
    text.split(label).skip(1).map(number).sum()
}
