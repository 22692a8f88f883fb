//! Fresh puzzles before Stockfish and the ladder: `cargo bench -p plyground-engine --bench puzzles -- COUNT SEED NODES`.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed benchmark")]

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Lines, Write},
    process::{Child, ChildStdout, Command, Stdio},
    time::Instant,
};

use plyground_engine::{FreshPuzzles, Ladder, RungPlayer, find_stockfish};
use plyground_game::{Game, Puzzle};

const MATE: i32 = 100_000;
/// A move is the only one if it wins, and its lead in winning chances (from -1 to 1) is this much.
const CLEAR_GAP: f64 = 0.3;
const WINNING: i32 = 200;

struct Stockfish {
    nodes: u64,
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
}

fn main() {
    let numbers: Vec<u64> = std::env::args().filter_map(|word| word.parse().ok()).collect();
    let count = numbers.first().map_or(500, |count| *count as usize);
    let fresh = FreshPuzzles::new(numbers.get(1).copied().unwrap_or(2030), &[]).unwrap();
    let mut stockfish = Stockfish::start(numbers.get(2).copied().unwrap_or(1_000_000));
    let mut puzzles = Vec::new();
    let mut seconds = BTreeMap::new();
    let mut disputed = 0;
    for place in 0..count {
        let started = Instant::now();
        let puzzle = fresh.nth(place);
        *seconds.entry(puzzle.difficulty().unwrap()).or_insert(0.0) +=
            started.elapsed().as_secs_f64();
        if let Some(objection) = stockfish.objection(&puzzle) {
            println!("{} {} {}: {objection}", puzzle.id, puzzle.fen, puzzle.moves.join(" "));
            disputed += 1;
        }
        puzzles.push(puzzle);
    }
    println!("Stockfish agrees with {} of {count}", count - disputed);
    println!("Seconds to find them all: {seconds:.1?}");
    let mut themes = BTreeMap::new();
    puzzles
        .iter()
        .flat_map(|puzzle| &puzzle.themes)
        .for_each(|theme| *themes.entry(theme).or_insert(0) += 1);
    println!("Themes: {themes:?}");
    climb_the_ladder(&puzzles);
    stockfish.process.kill().unwrap();
    stockfish.process.wait().unwrap();
}

fn climb_the_ladder(puzzles: &[Puzzle]) {
    for rung in &Ladder::shipped().rungs {
        let RungPlayer::Bot(bot) = rung.player else { continue };
        let mut solved = BTreeMap::new();
        for (puzzle, seed) in puzzles.iter().zip(0..) {
            let mut game = Game::new(puzzle.setup().unwrap());
            while game.outcome().is_none() {
                game.play(game.puzzle_reply().unwrap_or_else(|| bot.choose(&game, seed)), 0);
            }
            let has_won = game.outcome().unwrap().result.winner() == Some(puzzle.solver());
            *solved.entry(puzzle.difficulty().unwrap()).or_insert(0) += u32::from(has_won);
        }
        println!("Rung {} solves {}: {solved:?}", rung.elo, solved.values().sum::<u32>());
    }
}

impl Stockfish {
    fn start(nodes: u64) -> Stockfish {
        let mut command = Command::new(find_stockfish(None).unwrap());
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap()).lines();
        writeln!(process.stdin.as_ref().unwrap(), "uci\nsetoption name MultiPV value 2").unwrap();
        Stockfish { nodes, process, output }
    }

    fn objection(&mut self, puzzle: &Puzzle) -> Option<String> {
        let chances = |value: i32| (0.00184 * f64::from(value)).tanh();
        (1..puzzle.moves.len()).step_by(2).find_map(|ply| {
            let [(best, value), (rival, second)] = self.two_best(&puzzle.fen, &puzzle.moves[..ply]);
            let is_clear = value >= WINNING && chances(value) - chances(second) >= CLEAR_GAP;
            (best != puzzle.moves[ply] || !is_clear)
                .then(|| format!("at ply {ply}, {best} is worth {value} and {rival} {second}"))
        })
    }

    fn two_best(&mut self, fen: &str, moves: &[String]) -> [(String, i32); 2] {
        let nodes = self.nodes;
        let mut input = self.process.stdin.as_ref().unwrap();
        writeln!(
            input,
            "ucinewgame\nposition fen {fen} moves {}\ngo nodes {nodes}",
            moves.join(" ")
        )
        .unwrap();
        let mut found: [(String, i32); 2] = Default::default();
        for line in self
            .output
            .by_ref()
            .map(Result::unwrap)
            .take_while(|line| !line.starts_with("bestmove"))
            // Such a line is of a search that was cut short, and gives no value.
            .filter(|line| !line.contains("bound "))
        {
            let after = |key: &str| line.split(' ').skip_while(|word| *word != key).nth(1);
            let number = |key: &str| after(key)?.parse::<i32>().ok();
            let value = number("cp").or(number("mate").map(|moves| MATE * moves.signum()));
            if let (Some(rank), Some(first), Some(value)) = (number("multipv"), after("pv"), value)
            {
                found[rank as usize - 1] = (first.to_owned(), value);
            }
        }
        found
    }
}
