//! Stockfish's view of every ply of a finished game.

use plyground_game::{BySide, Phase, Side};
use plyground_stats::accuracy::{Eval, Judgement};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Analysis {
    pub engine: String,
    pub nodes: u64,
    /// In percent. Book moves do not count.
    pub accuracy: BySide<Option<f64>>,
    pub accuracy_by_phase: BySide<ByPhase>,
    pub moves: Vec<MoveAnalysis>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, schemars::JsonSchema)]
pub struct ByPhase {
    pub opening: Option<f64>,
    pub middlegame: Option<f64>,
    pub endgame: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
pub struct MoveAnalysis {
    pub side: Side,
    pub san: String,
    pub phase: Phase,
    /// After the move, from White's side.
    pub eval: Eval,
    pub best_move: Option<String>,
    /// In points of win percentage, and in centipawns.
    pub loss: f64,
    pub loss_cp: i32,
    pub accuracy: f64,
    pub judgement: Option<Judgement>,
}

impl MoveAnalysis {
    /// As PGN writes an evaluation: `0.35`, `#-2`. `None` once the mate is on the board.
    pub fn eval_text(&self) -> Option<String> {
        match self.eval {
            Eval::Mates(0) | Eval::IsMated(0) => None,
            Eval::Mates(moves) => Some(format!("#{moves}")),
            Eval::IsMated(moves) => Some(format!("#-{moves}")),
            Eval::Cp(cp) => Some(format!("{:.2}", f64::from(cp) / 100.0)),
        }
    }

    /// `Blunder. Nf3 was best.`
    pub fn remark(&self) -> Option<String> {
        let better =
            self.best_move.as_ref().map(|best| format!(" {best} was best.")).unwrap_or_default();
        self.judgement.map(|judgement| format!("{judgement:?}.{better}"))
    }
}
