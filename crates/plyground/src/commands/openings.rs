use std::path::PathBuf;

use plyground_engine::{BalancedLines, Program};
use plyground_game::movetext;
use plyground_players::Identities;
use serde_json::json;

use crate::{
    app::App,
    error::{Error, Result},
    flags::up_to,
    show,
};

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

pub(crate) async fn run(app: &App, Args { count, plies, seed, stockfish }: Args) -> Result {
    let stockfish = app.stockfish(stockfish)?;
    let identity = Identities::default().of(&Program::at(&stockfish)).await;
    let judge = identity.map_err(Error::BadInput)?.name.unwrap_or_default();
    if !app.json {
        show::line(format!("# plyground openings --count {count} --plies {plies} --seed {seed}"))?;
        let most = BalancedLines::LARGEST_LEAD_CP;
        show::line(format!("# {judge} puts each line within {most} centipawns of level."))?;
    }

    let (mut lines, mut listed) =
        (BalancedLines::new(&stockfish, plies as usize, seed), Vec::new());
    for found in 0..count {
        let next = lines.next().await.map_err(|error| Error::Failed(format!("{judge} {error}")))?;
        let too_few =
            || Error::Failed(format!("only {found} such lines were found; raise --plies"));
        let (game, cp) = next.ok_or_else(too_few)?;
        let moves: Vec<_> = game.moves().iter().map(|played| played.uci.to_string()).collect();
        match app.json {
            true => listed.push(json!({"moves": moves.join(" "), "cp": cp})),
            false => show::line(format!("{}  # {cp:+} {}", moves.join(" "), movetext(&game)))?,
        }
    }
    if app.json { show::json(&json!({"engine": judge, "openings": listed})) } else { Ok(()) }
}
