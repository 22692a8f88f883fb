//! How fast `import` and `export` are, and beside pgn-extract if `PGN_EXTRACT` holds that program's path.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed benchmark")]

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use plyground_game::{Game, Setup, pgn};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use shakmaty::Position;

const PLYGROUND: &str = env!("CARGO_BIN_EXE_plyground");
const GAMES: usize = 10_000;
const PLIES: u32 = 200;
const ROUNDS: usize = 5;

fn main() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let folder = folder.path();
    fs::write(folder.join("games.pgn"), random_games()).unwrap();
    let peer = std::env::var("PGN_EXTRACT").ok();
    let round = |round| {
        let ours = |line| timed(folder, PLYGROUND, &format!("{line} --db {round}.db"));
        let theirs = |peer: &String| timed(folder, peer, "--quiet -o theirs.pgn games.pgn");
        [
            Some(ours("import games.pgn")),
            Some(ours("export --output ours.pgn")),
            peer.as_ref().map(theirs),
        ]
    };
    let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
    assert_eq!(
        fs::read_to_string(folder.join("ours.pgn")).unwrap().matches("[Event ").count(),
        GAMES
    );

    let median = |at: usize| {
        let mut times: Vec<_> = rounds.iter().map(|round| round[at]).collect();
        times.sort();
        times[ROUNDS / 2]
    };
    for (at, name) in ["import", "export"].into_iter().enumerate() {
        let ours = median(at).unwrap();
        let beside = median(2).map(|theirs| {
            format!(
                "; pgn-extract {theirs:.2?}, so {:.1} times as fast",
                theirs.div_duration_f64(ours)
            )
        });
        println!(
            "{name} of {GAMES} games of {PLIES} plies: {ours:.2?}{}",
            beside.unwrap_or_default()
        );
    }
}

fn random_games() -> String {
    let mut dice = ChaCha8Rng::seed_from_u64(1);
    let play = || {
        let mut game = Game::new(Setup { max_plies: PLIES, ..Setup::default() });
        while game.outcome().is_none() {
            let moves = game.position().legal_moves();
            game.play(moves[dice.next_u32() as usize % moves.len()], 0);
        }
        game
    };
    let games = std::iter::repeat_with(play).filter(|game| game.plies() == PLIES);
    let written = games.zip(1..=GAMES).map(|(game, round)| {
        let [white, black] = [round % 50, 50 + round % 49].map(|player| format!("p{player}"));
        let roster = [
            ("Event", "Benchmark".to_owned()),
            ("Round", round.to_string()),
            ("White", white),
            ("Black", black),
        ];
        pgn(&game, &roster, &[], &[])
    });
    written.collect()
}

fn timed(folder: &Path, program: &str, arguments: &str) -> Duration {
    let mut command = Command::new(program);
    command.args(arguments.split(' ')).current_dir(folder).stdout(Stdio::null());
    let started = Instant::now();
    assert!(command.status().unwrap().success());
    started.elapsed()
}
