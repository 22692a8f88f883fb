//! How long a compressed file of five million puzzles takes to be ready, and in how much memory.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed benchmark")]

use std::{
    fs::File,
    io::{BufWriter, Write},
    process::Command,
};

use plyground_engine::FreshPuzzles;
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

const ROWS: usize = 5_000_000;
const PLYGROUND: &str = env!("CARGO_BIN_EXE_plyground");

fn main() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    write_rows(File::create(folder.path().join("large.csv.zst")).unwrap());
    for time in ["first", "second"] {
        let mut timed = Command::new("time");
        timed.args([
            "-f",
            "%e s, %M kB",
            PLYGROUND,
            "puzzles",
            "--model",
            "bot:600",
            "--set",
            "large.csv.zst",
            "--count",
            "1",
        ]);
        let ran = timed.current_dir(&folder).env("XDG_CACHE_HOME", folder.path()).output().unwrap();
        let said = String::from_utf8(ran.stderr).unwrap();
        assert!(ran.status.success(), "{said}");
        println!("The {time} time: {}", said.lines().last().unwrap());
    }
}

/// Rows as long as Lichess's. Their counts of moves make them all different.
fn write_rows(file: File) {
    let fresh = FreshPuzzles::new(1, &[]).unwrap();
    let puzzles: Vec<_> = (0..5).map(|place| fresh.nth(place)).collect();
    let mut dice = ChaCha8Rng::seed_from_u64(1);
    let mut out = BufWriter::new(zstd::Encoder::new(file, 1).unwrap().auto_finish());
    for (row, puzzle) in puzzles.iter().cycle().take(ROWS).enumerate() {
        let position = puzzle.fen.rsplit_once(' ').unwrap().0;
        let moves = puzzle.moves.join(" ");
        let rating = 400 + dice.next_u32() % 1_400 + dice.next_u32() % 1_400;
        let game = dice.next_u32();
        writeln!(
            out,
            "{row:x},{position} {row},{moves},{rating},80,90,1234,advantage fork middlegame short,\
             https://lichess.org/{game:x}/black#40,Italian_Game Italian_Game_Classical"
        )
        .unwrap();
    }
}
