//! Are the openings of rated games level? With the argument `make`, prints a new `book.txt`.
//!
//! The check searches deeper than the making does, so it can fail.

use plyground_engine::{Book, EngineConfig, Limit, Pool, Program, find_stockfish};
use plyground_game::{Game, Setup};

const LINES: usize = 1_200;
const NODES_TO_MAKE: u64 = 60_000;
const LARGEST_LEAD_CP: i32 = 50;
const LINES_CHECKED: usize = 1_000;
const NODES_TO_CHECK: u64 = 300_000;

struct Judge {
    pool: Pool,
    searches: i64,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    if std::env::args().any(|argument| argument == "make") { make().await } else { check().await }
}

async fn make() {
    println!(
        "# The first {LINES} lines of four plies from Book::new(1) that Stockfish 15.1 puts within"
    );
    println!("# {LARGEST_LEAD_CP} centipawns of level, at {NODES_TO_MAKE} nodes.");
    let mut judge = Judge::new(NODES_TO_MAKE);
    let mut kept = 0;
    for line in Book::new(1).filter(|line| line.len() == 4) {
        if judge.lead(&line).await <= LARGEST_LEAD_CP {
            println!("{}", line.join(" "));
            kept += 1;
        }
        if kept == LINES {
            break;
        }
    }
}

async fn check() {
    let mut judge = Judge::new(NODES_TO_CHECK);
    let mut leads = Vec::new();
    for line in Book::balanced(1).take(LINES_CHECKED) {
        leads.push(judge.lead(&line).await);
    }
    let beyond = |cp| leads.iter().filter(|lead| **lead > cp).count();
    println!(
        "{LINES_CHECKED} lines at {NODES_TO_CHECK} nodes: {} beyond 100 cp, {} beyond 150, the largest {}",
        beyond(100),
        beyond(150),
        leads.iter().max().expect("lines were judged"),
    );
}

impl Judge {
    fn new(nodes: u64) -> Judge {
        let config = EngineConfig {
            program: Program::at(find_stockfish(None).expect("Stockfish is installed")),
            options: Vec::new(),
            limit: Limit { nodes: Some(nodes), ..Limit::default() },
            is_fluent: true,
        };
        Judge { pool: Pool::new(config, 1), searches: 0 }
    }

    /// How far either side is ahead after a line, in centipawns.
    async fn lead(&mut self, line: &[String]) -> i32 {
        self.searches += 1;
        let game = Game::new(Setup { opening: line.to_vec(), ..Setup::default() });
        self.pool.search(self.searches, &game).await.score_cp().map_or(i32::MAX, i32::abs)
    }
}
