use std::path::PathBuf;

use plyground_app::{
    Result,
    openings::{BookLine, BookOptions, Openings},
};
use plyground_engine::BalancedLines;

use crate::{flags::up_to, shell::Shell, show};

#[derive(clap::Args)]
#[command(
    after_help = "Each line is a random walk through Stockfish's better moves that ends level. The same seed and
version of Stockfish give the same book; the defaults give the built-in one.

Example:
  plyground openings --count 1000 --plies 10 > book.txt"
)]
pub(crate) struct Args {
    /// How many lines
    #[arg(long, value_name = "N", default_value_t = 250, value_parser = up_to::<100_000>)]
    count: u32,

    /// The length of each
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = up_to::<40>)]
    plies: u32,

    /// Seeds the walks
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    /// Stockfish's program [env: STOCKFISH_PATH]
    #[arg(long, value_name = "PATH")]
    stockfish: Option<PathBuf>,
}

pub(crate) async fn run(
    Shell { app, output, .. }: &Shell,
    Args { count, plies, seed, stockfish }: Args,
) -> Result {
    let mut book = BookOptions::new(count as usize, plies as usize, seed);
    book.stockfish = stockfish;
    let print_the_latest = |Openings { engine, openings, .. }: &Openings| match openings.last() {
        _ if output.json => Ok(()),
        Some(BookLine { moves, cp, movetext, .. }) => {
            show::line(format!("{moves}  # {cp:+} {movetext}"))
        }
        None => {
            show::line(format!(
                "# plyground openings --count {count} --plies {plies} --seed {seed}"
            ))?;
            let most = BalancedLines::LARGEST_LEAD_CP;
            show::line(format!("# {engine} puts each line within {most} centipawns of level."))
        }
    };
    output.show(&app.openings(&book, print_the_latest).await?, |_| Ok(()))
}
