//! Making a book: random walks through Stockfish's better moves, kept if they end level.

use std::{collections::HashSet, path::Path};

use plyground_game::{Game, Setup, fen, read_uci};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

use crate::{EngineConfig, EngineError, Limit, Pool, Program, Search};

const CANDIDATES: usize = 5;
const NODES_A_MOVE: u64 = 20_000;
/// A move is within this many centipawns of the best.
const TOLERANCE: i32 = 35;
const NODES_TO_JUDGE: u64 = 150_000;
/// After this many walks in a row that lead nowhere new, there are no more lines.
const MOST_FAILURES: usize = 200;

pub struct BalancedLines {
    guide: Pool,
    judge: Pool,
    plies: usize,
    dice: ChaCha8Rng,
    reached: HashSet<String>,
    walks: i64,
}

impl BalancedLines {
    /// No line leaves either side further ahead.
    pub const LARGEST_LEAD_CP: i32 = 50;

    pub fn new(stockfish: &Path, plies: usize, seed: u64) -> BalancedLines {
        let pool = |lines: usize, nodes| {
            let config = EngineConfig {
                program: Program::at(stockfish),
                options: vec![("MultiPV".to_owned(), lines.to_string())],
                limit: Limit { nodes: Some(nodes), ..Limit::default() },
                is_fluent: true,
            };
            Pool::new(config, 1)
        };
        BalancedLines {
            guide: pool(CANDIDATES, NODES_A_MOVE),
            judge: pool(1, NODES_TO_JUDGE),
            plies,
            dice: ChaCha8Rng::seed_from_u64(seed),
            reached: HashSet::new(),
            walks: 0,
        }
    }

    /// A line to a new position, and White's lead there in centipawns. `None` if none can be found.
    pub async fn next(&mut self) -> Result<Option<(Game, i32)>, EngineError> {
        for _ in 0..MOST_FAILURES {
            self.walks += 1;
            let game = self.walk().await?;
            let placement = fen(game.position()).split(' ').next().unwrap_or_default().to_owned();
            if game.moves().len() < self.plies || !self.reached.insert(placement) {
                continue;
            }
            let search = self.judge.search(self.walks, &game).await;
            search.best_move.clone()?;
            if let Some(cp) = search.score_cp().filter(|cp| cp.abs() <= Self::LARGEST_LEAD_CP) {
                return Ok(Some((game, if self.plies.is_multiple_of(2) { cp } else { -cp })));
            }
        }
        Ok(None)
    }

    async fn walk(&mut self) -> Result<Game, EngineError> {
        let mut game = Game::new(Setup::default());
        while game.moves().len() < self.plies && game.outcome().is_none() {
            let search = self.guide.search(self.walks, &game).await;
            search.best_move.clone()?;
            let sound = sound_moves(&search);
            let chosen = sound.get(self.dice.next_u32() as usize % sound.len().max(1));
            let Some(Ok(chosen)) = chosen.map(|uci| read_uci(uci, game.position())) else { break };
            game.play(chosen, 0);
        }
        Ok(game)
    }
}

fn sound_moves(search: &Search) -> Vec<&str> {
    let valued = search.lines.iter().rev().filter_map(|line| {
        let after = |key| line.split_once(key)?.1.split(' ').next();
        Some((after(" pv ")?, after(" score cp ")?.parse::<i32>().ok()?))
    });
    let valued: Vec<_> = valued.take(CANDIDATES).collect();
    let best = valued.iter().map(|(_, cp)| *cp).max().unwrap_or_default();
    valued.into_iter().filter(|(_, cp)| *cp >= best - TOLERANCE).map(|(uci, _)| uci).collect()
}
