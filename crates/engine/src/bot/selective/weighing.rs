//! What the search can say of a position, beyond which move to play.

use plyground_game::Game;
use shakmaty::{Move, MoveList};

use super::{DECISIVE, INFINITY, MATE, MOST_PLIES, Search, after};

/// Enough for a search that only asks whether a position is won.
const POSITIONS_OF_A_PROBE: u32 = 1_000;
const DEPTH_OF_RIVALS: i32 = 2;

/// The best move of a position, against all the others. Values are in centipawns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Weighing {
    pub(crate) best: Move,
    pub(crate) value: i32,
    /// The value of the next best move.
    pub(crate) runner_up: i32,
}

impl Weighing {
    /// Searches about `positions` positions, most of them for a rival to the best move. `None`
    /// unless there is a choice.
    pub(crate) fn of(game: &Game, positions: u32) -> Option<Weighing> {
        let mut search = Search::new(game, positions, 0);
        let mut moves = Some(search.root_moves()).filter(|moves| moves.len() > 1)?;
        let value = search.deepest_value(&mut moves, positions / 3);
        let best = moves.remove(0);
        // A check that only puts off the best move wins as well.
        search.may_come_back = true;
        let runner_up = search.deepest_value(&mut moves, 2 * positions / 3);
        Some(Weighing { best, value, runner_up })
    }

    pub(crate) fn is_mate(&self) -> bool {
        self.value > DECISIVE
    }
}

/// How much of its expected score, from 0 to 1, the side to move gives away by a move. It is judged by
/// a search of about `positions` positions, which is the same on every machine.
pub fn score_lost(game: &Game, played: Move, positions: u32) -> f64 {
    // Lichess's curve, as in an analysis. Only a mate is certain, and a quicker one a little more so.
    let expected = |value: i32| match value.abs() > DECISIVE {
        true => 0.5 + f64::from(value) / f64::from(2 * MATE),
        false => 1.0 / (1.0 + (-0.003_682_08 * f64::from(value.clamp(-1_000, 1_000))).exp()),
    };
    let mut search = Search::new(game, positions, 0);
    let mut moves = search.root_moves();
    let best = search.deepest_value(&mut moves, 2 * positions / 3);
    if moves[0] == played {
        return 0.0;
    }
    let own = search.deepest_value(&mut MoveList::from_iter([played]), positions / 3);
    (expected(best) - expected(own)).max(0.0)
}

/// The least depth, up to `deepest`, at which the side to move sees how to get `lead` centipawns ahead.
/// `None` too if a quick look shows another move that leaves it more than `level` ahead.
pub(crate) fn depth_of_only_win(game: &Game, lead: i32, level: i32, deepest: i32) -> Option<i32> {
    let mut search = Search::new(game, POSITIONS_OF_A_PROBE, 0);
    let moves = search.root_moves();
    let mut reaches = |candidate: &Move, value: i32, depth: i32| {
        let next = after(game.position(), *candidate);
        -search.value(&next, depth - 1, -value, 1 - value, true) >= value
    };
    let (depth, win) = (1..=deepest)
        .find_map(|depth| Some((depth, moves.iter().find(|one| reaches(one, lead, depth))?)))?;
    let mut rivals = moves.iter().filter(|rival| *rival != win);
    (!rivals.any(|rival| reaches(rival, level + 1, DEPTH_OF_RIVALS))).then_some(depth)
}

impl Search<'_> {
    /// Brings the best of `moves` to the front, and returns the last value that was found for it.
    fn deepest_value(&mut self, moves: &mut MoveList, positions: u32) -> i32 {
        self.positions_left = positions.into();
        let mut value = -INFINITY;
        for depth in 1..MOST_PLIES as i32 {
            let deeper = self.deepen(moves, depth);
            // A search that was cut short may not have reached the best move.
            value = if self.is_spent() { value.max(deeper) } else { deeper };
            if self.is_spent() || value.abs() > MATE - depth {
                break;
            }
        }
        value
    }
}
