//! Are the openings of rated games level? With the argument `make`, prints a new `book.txt`.
//!
//! The check searches deeper than the making does, so it can fail.

mod support;

use plyground_engine::{Book, Limit, find_stockfish};
use plyground_game::{Game, Setup};
use support::{Uci, in_parallel};

const LINES_TRIED: usize = 2_000;
const NODES_TO_MAKE: u64 = 50_000;
const LARGEST_LEAD_CP: i32 = 50;
const LINES_CHECKED: usize = 1_000;
const NODES_TO_CHECK: u64 = 200_000;

fn main() {
    if std::env::args().any(|argument| argument == "make") { make() } else { check() }
}

fn make() {
    println!(
        "# Of the first {LINES_TRIED} lines of Book::new(1), those that Stockfish 15.1 puts within"
    );
    println!("# {LARGEST_LEAD_CP} centipawns of level, at {NODES_TO_MAKE} nodes.");
    let lines: Vec<_> = Book::new(1).take(LINES_TRIED).collect();
    for (line, lead) in lines.iter().zip(leads(&lines, NODES_TO_MAKE)) {
        if lead <= LARGEST_LEAD_CP {
            println!("{}", line.join(" "));
        }
    }
}

fn check() {
    let lines: Vec<_> = Book::balanced(1).take(LINES_CHECKED).collect();
    let leads = leads(&lines, NODES_TO_CHECK);
    let beyond = |cp| leads.iter().filter(|lead| **lead > cp).count();
    println!(
        "{LINES_CHECKED} lines at {NODES_TO_CHECK} nodes: {} beyond 100 cp, {} beyond 150, the largest {}",
        beyond(100),
        beyond(150),
        leads.iter().max().expect("lines were judged"),
    );
}

/// How far either side is ahead after each line, in centipawns.
fn leads(lines: &[Vec<String>], nodes: u64) -> Vec<i32> {
    let stockfish = find_stockfish(None).expect("Stockfish is installed");
    let judge = Uci::new(stockfish, Limit { nodes: Some(nodes), ..Limit::default() });
    in_parallel(lines.len() as u64, |n| {
        let game = Game::new(Setup { opening: lines[n as usize].clone(), ..Setup::default() });
        judge.search(n, &game).score_cp().map_or(i32::MAX, i32::abs)
    })
}
