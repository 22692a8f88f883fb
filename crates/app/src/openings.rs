//! Making a book of balanced openings with Stockfish.

use std::path::PathBuf;

use plyground_arena::{problem::setting, words};
use plyground_engine::{BalancedLines, Program};
use plyground_game::movetext;
use plyground_players::Identities;
use serde::Serialize;

use crate::{App, Error, Result};

/// The options of [`App::openings`]. The same ones and version of Stockfish give the same book.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BookOptions {
    pub count: usize,
    /// The length of each line.
    pub plies: usize,
    pub seed: u64,
    pub stockfish: Option<PathBuf>,
}

/// Lines that end level.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Openings {
    /// The engine that judged them.
    pub engine: String,
    pub openings: Vec<BookLine>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct BookLine {
    /// In UCI.
    pub moves: String,
    /// White's lead at its end.
    pub cp: i32,
    #[serde(skip)]
    pub movetext: String,
}

impl BookOptions {
    pub fn new(count: usize, plies: usize, seed: u64) -> BookOptions {
        BookOptions { count, plies, seed, stockfish: None }
    }
}

impl App {
    /// Finds the lines. `so_far` sees the book when it is empty, and after each line.
    pub async fn openings(
        &self,
        book: &BookOptions,
        mut so_far: impl FnMut(&Openings) -> Result,
    ) -> Result<Openings> {
        let stockfish = self.stockfish(book.stockfish.clone())?;
        let identity = Identities::default().of(&Program::at(&stockfish)).await;
        let engine = identity.map_err(Error::refused)?.name.unwrap_or_default();
        let mut found = Openings { engine, openings: Vec::new() };
        so_far(&found)?;

        let mut lines = BalancedLines::new(&stockfish, book.plies, book.seed);
        for count in 0..book.count {
            let next = lines
                .next()
                .await
                .map_err(|error| Error::broke(format!("{} {error}", found.engine)))?;
            let too_few = || {
                Error::failed(
                    format!("only {count} such lines were found"),
                    words!["raise ", setting("plies")],
                )
            };
            let (game, cp) = next.ok_or_else(too_few)?;
            let moves: Vec<_> = game.moves().iter().map(|played| played.uci.to_string()).collect();
            found.openings.push(BookLine { moves: moves.join(" "), cp, movetext: movetext(&game) });
            so_far(&found)?;
        }
        Ok(found)
    }
}
