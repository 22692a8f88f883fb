//! How fast `leaderboard` is, and beside Ordo if `ORDO` holds that program's path.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed benchmark")]

use std::{
    collections::HashMap,
    fmt::Write,
    fs,
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

use plyground_stats::expected_score;
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use serde_json::Value;

const PLAYERS: u32 = 200;
const LEADERBOARD: &str = "leaderboard --board imported --json";
const PLYGROUND: &str = env!("CARGO_BIN_EXE_plyground");

fn main() {
    for players in [500, 1_000, 1_500, 5_000] {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        fs::write(folder.path().join("games.pgn"), results_of(20 * players, players)).unwrap();
        timed(folder.path(), PLYGROUND, "import games.pgn");
        let [leaderboard, compare] =
            [LEADERBOARD, "compare p1 p2"].map(|line| median(folder.path(), line).0);
        println!("{players} players: leaderboard {leaderboard:.0?}, compare {compare:.0?}");
    }
    let mut base = None;
    for games in [100_000, 1_000_000] {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let folder = folder.path();
        fs::write(folder.join("games.pgn"), results_of(games, PLAYERS)).unwrap();
        let (import, _) = timed(folder, PLYGROUND, "import games.pgn");
        let (ours, document) = &median(folder, LEADERBOARD);
        let growth = ours.div_duration_f64(*base.get_or_insert(*ours));
        println!(
            "{games} games: import {import:.1?}, leaderboard {ours:.0?} ({growth:.1} times the first)"
        );

        if let Some(ordo) = std::env::var("ORDO").ok().filter(|_| games == 100_000) {
            // Ordo's own scale is 1% wider than Elo's, unless told this.
            let (theirs, _) =
                timed(folder, &ordo, "-q -a 1500 -z 200.24 -s 100 -p games.pgn -c ordo.csv");
            let (speed, error) = (theirs.div_duration_f64(*ours), rms_difference(document, folder));
            println!(
                "ordo -s 100: {theirs:.1?}, which is {speed:.0} times ours; ratings differ by {error:.2} Elo RMS"
            );
        }
    }
}

/// Random pairings of players spread over 1,200 Elo, with draws between near equals.
fn results_of(games: u32, players: u32) -> String {
    let mut dice = ChaCha8Rng::seed_from_u64(1);
    let mut pgn = String::new();
    for _ in 0..games {
        let white = dice.next_u32() % players;
        let black = (white + 1 + dice.next_u32() % (players - 1)) % players;
        let lead = (f64::from(white) - f64::from(black)) / f64::from(players);
        let score = expected_score(1_200.0 * lead);
        let roll = f64::from(dice.next_u32()) / f64::from(u32::MAX) - score;
        let result = if roll.abs() < 0.5 * score * (1.0 - score) {
            "1/2-1/2"
        } else if roll < 0.0 {
            "1-0"
        } else {
            "0-1"
        };
        writeln!(
            pgn,
            "[White \"p{white}\"]\n[Black \"p{black}\"]\n[Result \"{result}\"]\n\n{result}\n"
        )
        .unwrap();
    }
    pgn
}

fn median(folder: &Path, arguments: &str) -> (Duration, Vec<u8>) {
    let mut runs = [(); 5].map(|()| timed(folder, PLYGROUND, arguments));
    runs.sort();
    runs[2].clone()
}

fn timed(folder: &Path, program: &str, arguments: &str) -> (Duration, Vec<u8>) {
    let started = Instant::now();
    let output = Command::new(program)
        .args(arguments.split(' '))
        .current_dir(folder)
        .env_remove("PLYGROUND_DB")
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    (started.elapsed(), output.stdout)
}

fn rms_difference(document: &[u8], folder: &Path) -> f64 {
    let rows =
        csv::Reader::from_path(folder.join("ordo.csv")).unwrap().into_records().map(Result::unwrap);
    let theirs: HashMap<_, f64> =
        rows.map(|row| (row[1].to_owned(), row[2].trim().parse().unwrap())).collect();
    let document: Value = serde_json::from_slice(document).unwrap();
    let rows = document["boards"][0]["rows"].as_array().unwrap().iter();
    let squares = rows
        .map(|row| (row["elo"].as_f64().unwrap() - theirs[row["name"].as_str().unwrap()]).powi(2));
    (squares.sum::<f64>() / f64::from(PLAYERS)).sqrt()
}
