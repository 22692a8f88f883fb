//! A player's errors while its games were still open.
//!
//! Accuracy flatters whoever is losing, because any move in a lost position gives nothing away.

use std::ops::RangeInclusive;

use plyground_game::{Phase, Side};
use plyground_stats::accuracy::Judgement;
use plyground_store::GameRecord;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Analysis, MoveAnalysis};

/// The Win% of a position that either side may still win: within six pawns of level.
const UNDECIDED: RangeInclusive<f64> = 10.0..=90.0;

/// One player's moves in undecided positions, over any number of games.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Undecided {
    pub opening: Errors,
    pub middlegame: Errors,
    pub endgame: Errors,
}

#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Errors {
    pub moves: u32,
    pub inaccuracies: u32,
    pub mistakes: u32,
    pub blunders: u32,
    /// Of all three kinds. `None` with no moves.
    pub errors_per_move: Option<f64>,
}

impl Undecided {
    pub fn of(analysis: &Analysis, game: &GameRecord, side: Side) -> Undecided {
        let mut undecided = Undecided::default();
        undecided.add(analysis, game, side);
        undecided
    }

    /// Adds one side's moves, but for the book's, which it did not choose.
    pub fn add(&mut self, analysis: &Analysis, game: &GameRecord, side: Side) {
        let moves = analysis.moves.iter().enumerate().skip(game.setup.opening.len());
        for (ply, played) in moves.filter(|(_, played)| played.side == side) {
            // No evaluation is kept from before the first move, but its loss gives that back.
            let before = match ply.checked_sub(1) {
                Some(previous) => win_percent(&analysis.moves[previous], side),
                None => win_percent(played, side) + played.loss,
            };
            if UNDECIDED.contains(&before) {
                self.in_phase(played.phase).add(played.judgement);
            }
        }
    }

    /// In the order of a game.
    pub fn phases(&self) -> [Errors; 3] {
        [self.opening, self.middlegame, self.endgame]
    }

    fn in_phase(&mut self, phase: Phase) -> &mut Errors {
        match phase {
            Phase::Opening => &mut self.opening,
            Phase::Middlegame => &mut self.middlegame,
            Phase::Endgame => &mut self.endgame,
        }
    }
}

impl Errors {
    /// Of all three kinds.
    pub fn count(&self) -> u32 {
        self.inaccuracies + self.mistakes + self.blunders
    }

    fn add(&mut self, judgement: Option<Judgement>) {
        self.moves += 1;
        match judgement {
            Some(Judgement::Inaccuracy) => self.inaccuracies += 1,
            Some(Judgement::Mistake) => self.mistakes += 1,
            Some(Judgement::Blunder) => self.blunders += 1,
            None => {}
        }
        self.errors_per_move = Some(f64::from(self.count()) / f64::from(self.moves));
    }
}

/// The chances of `side` after a move.
fn win_percent(after: &MoveAnalysis, side: Side) -> f64 {
    if side == Side::White { after.eval } else { after.eval.reversed() }.win_percent()
}
