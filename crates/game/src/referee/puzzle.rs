//! The rules of a game that is a puzzle.

use shakmaty::{Move, Position};

use super::Game;
use crate::{Ending, GameResult, InvalidCause, InvalidMove, read_uci, rules};

impl Game {
    /// The move that a puzzle's opponent must now play. It never gives away one of the solver's.
    pub fn puzzle_reply(&self) -> Option<Move> {
        let puzzle = self.setup.puzzle().filter(|puzzle| puzzle.solver() != self.turn())?;
        read_uci(puzzle.moves.get(self.moves.len())?, &self.position).ok()
    }

    /// Ends the game if the solver has just mated, left the solution or finished it.
    pub(super) fn mark_the_move(&mut self) {
        let (Some(puzzle), Some(last)) = (self.setup.puzzle(), self.moves.last()) else { return };
        let solver = puzzle.solver();
        let plies = self.moves.len();
        let (winner, ending, detail) = if last.side != solver {
            return;
        } else if self.position.is_checkmate() {
            (solver, Ending::Checkmate, None)
        } else if puzzle.moves.get(plies - 1) != Some(&last.uci.to_string()) {
            let right = puzzle.solution().into_iter().nth(plies - 2).unwrap_or_default();
            (solver.other(), Ending::Adjudication, Some(format!("{}, not {right}", last.san)))
        } else if plies == puzzle.moves.len() {
            (solver, Ending::Adjudication, Some("solved".to_owned()))
        } else {
            return;
        };
        self.end(GameResult::won_by(winner), ending, detail);
    }

    /// An illegal move fails at once. A reply that names no single move is asked for again.
    pub(super) fn mark_the_attempt(&mut self, invalid: &InvalidMove) {
        let attempts = self.counts.invalid_moves;
        if !matches!(invalid.cause, InvalidCause::Unreadable | InvalidCause::Ambiguous) {
            self.forfeit(Ending::IllegalMove, invalid.reason.trim_end_matches('.').to_owned());
        } else if attempts > rules::INVALID_MOVES_TOLERATED {
            self.forfeit(Ending::NoMove, format!("{attempts} replies named no single move"));
        }
    }
}
