//! Has Stockfish analyse finished games.

use std::{path::Path, time::Duration};

use plyground_engine::{EngineConfig, Limit, Pool, Program};
use plyground_game::{BySide, Chess, Ending, Event, Game, Phase, Side, read_uci, san};
use plyground_players::Identities;
use plyground_stats::accuracy::{self, Eval};
use plyground_store::{GameRecord, Store, StoreError};

use crate::{
    ArenaError,
    records::{Analysis, ByPhase, MoveAnalysis, load_game},
};

const POLL_WHILE_TIMING: Duration = Duration::from_millis(500);

/// Makes and stores analyses. It waits while any game on this machine has a clock running.
pub struct Analyser {
    store: Store,
    pool: Pool,
    engine: String,
    nodes: u64,
}

/// One position, as Stockfish sees it.
struct Evaluation {
    position: Chess,
    /// From White's side.
    eval: Eval,
    best_move: Option<String>,
}

impl Analyser {
    pub async fn new(
        store: &Store,
        stockfish: &Path,
        nodes: u64,
        processes: usize,
    ) -> Result<Analyser, ArenaError> {
        let engine = Identities::default()
            .of(&Program::at(stockfish))
            .await
            .map_err(ArenaError::Setup)?
            .name
            .unwrap_or_default();
        let limit = Limit { nodes: Some(nodes), ..Limit::default() };
        let pool = Pool::new(
            EngineConfig {
                program: Program::at(stockfish),
                options: Vec::new(),
                limit,
                is_fluent: true,
            },
            processes,
        );
        Ok(Analyser { store: store.clone(), pool, engine, nodes })
    }

    /// Analyses a game that is over, and stores the result.
    pub async fn analyse(&self, record: &GameRecord) -> Result<Analysis, ArenaError> {
        let (_, whole) = load_game(&self.store, record).await?;
        let moves: Vec<_> = whole
            .events()
            .iter()
            .filter(|event| matches!(event, Event::Move { .. }))
            .cloned()
            .collect();
        let setup =
            plyground_game::Setup { opening: Vec::new(), timing: None, ..record.setup.clone() };
        let mut evaluations = Vec::new();
        for plies in 0..=moves.len() {
            let game = Game::replay(setup.clone(), moves[..plies].iter().cloned());
            let game = game.map_err(|error| StoreError::Damaged(error.to_string()))?;
            evaluations.push(match record.ending.filter(|_| plies == moves.len()) {
                Some(Ending::Checkmate) => settled(&game, for_white(Eval::IsMated(0), game.turn())),
                Some(
                    Ending::Stalemate
                    | Ending::InsufficientMaterial
                    | Ending::Repetition
                    | Ending::FiftyMoves,
                ) => settled(&game, Eval::Cp(0)),
                _ => self.search(record, &game).await?,
            });
        }
        self.pool.release(record.id.0);
        let analysis = self.conclude(&whole, &evaluations);
        self.store.save_analysis(record.id, analysis.accuracy, &analysis).await?;
        Ok(analysis)
    }

    async fn search(&self, record: &GameRecord, game: &Game) -> Result<Evaluation, ArenaError> {
        if self.store.is_timing_a_game().await? {
            tracing::warn!(
                "analysis waits while an engine on this machine plays against the clock"
            );
            while self.store.is_timing_a_game().await? {
                tokio::time::sleep(POLL_WHILE_TIMING).await;
            }
        }
        let search = self.pool.search(record.id.0, game).await;
        let failed = |problem: String| {
            ArenaError::Setup(format!(
                "{} {problem} while analysing game {}",
                self.engine, record.id
            ))
        };
        let best = search.best_move.clone().map_err(|error| failed(error.to_string()))?;
        let eval = match search.score().ok_or_else(|| failed("gave no score".to_owned()))? {
            ("mate", moves @ 1..) => Eval::Mates(moves.unsigned_abs()),
            ("mate", moves) => Eval::IsMated(moves.unsigned_abs()),
            (_, cp) => Eval::Cp(cp),
        };
        let best_move =
            read_uci(&best, game.position()).ok().map(|best| san(game.position(), best));
        Ok(Evaluation { best_move, ..settled(game, for_white(eval, game.turn())) })
    }

    fn conclude(&self, game: &Game, evaluations: &[Evaluation]) -> Analysis {
        let mut phase = Phase::Opening;
        let moves = game.moves().iter().zip(evaluations.windows(2)).enumerate().map(
            |(ply, (played, around))| {
                phase = phase.max(Phase::of(&around[0].position));
                // Turning White's view into the mover's is the same step as the other way.
                let [before, after] = [0, 1].map(|at| for_white(around[at].eval, played.side));
                let san = played.san.to_string();
                let loss = accuracy::loss(before, after);
                let was_best = around[0].best_move.as_ref() == Some(&san);
                MoveAnalysis {
                    side: played.side,
                    san,
                    phase,
                    eval: around[1].eval,
                    best_move: around[0].best_move.clone(),
                    loss,
                    loss_cp: (before.centipawns() - after.centipawns()).max(0),
                    accuracy: accuracy::move_accuracy(loss),
                    judgement: accuracy::judge(before, after)
                        .filter(|_| !was_best && ply >= game.setup().opening.len()),
                }
            },
        );
        let moves: Vec<_> = moves.collect();
        let win_percents: Vec<_> =
            evaluations.iter().map(|evaluation| evaluation.eval.win_percent()).collect();
        let accuracy_of = |side: Side, phase: Option<Phase>| {
            let chosen = moves.iter().enumerate().skip(game.setup().opening.len());
            let own = chosen
                .filter(|(_, m)| m.side == side && phase.is_none_or(|phase| phase == m.phase));
            accuracy::game_accuracy(
                &win_percents,
                &own.map(|(ply, m)| (ply, m.accuracy)).collect::<Vec<_>>(),
            )
        };
        Analysis {
            engine: self.engine.clone(),
            nodes: self.nodes,
            accuracy: BySide::from_fn(|side| accuracy_of(side, None)),
            accuracy_by_phase: BySide::from_fn(|side| ByPhase {
                opening: accuracy_of(side, Some(Phase::Opening)),
                middlegame: accuracy_of(side, Some(Phase::Middlegame)),
                endgame: accuracy_of(side, Some(Phase::Endgame)),
            }),
            moves,
        }
    }
}

fn settled(game: &Game, eval: Eval) -> Evaluation {
    Evaluation { position: game.position().clone(), eval, best_move: None }
}

fn for_white(eval: Eval, of: Side) -> Eval {
    if of == Side::White { eval } else { eval.reversed() }
}
