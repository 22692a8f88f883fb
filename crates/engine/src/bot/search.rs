//! Fixed-depth alpha-beta. Its values are exact, so the order of moves affects only its speed.

use plyground_game::Game;
use shakmaty::{Chess, Move, MoveList, Position};

use super::evaluation::{evaluate, value};

const MATE: i32 = 100_000;
const INFINITY: i32 = 2 * MATE;
/// How many captures in a row are played out beyond the depth.
const CAPTURE_PLIES: i32 = 4;

/// Remembers, for each depth, the last quiet move that refuted something. It often does so again.
#[derive(Default)]
struct Search {
    killers: [Option<Move>; 8],
}

/// All of `moves` that share the best value, in their given order.
pub(super) fn best_moves(game: &Game, moves: &MoveList, depth: u8) -> MoveList {
    let position = game.position();
    let mut by_promise = moves.clone();
    by_promise.sort_by_cached_key(|candidate| match depth {
        ..=2 => evaluate(&after(position, *candidate)),
        _ => -appraise(position, *candidate, 1),
    });
    let mut search = Search::default();
    let (mut best, mut tied) = (-INFINITY, MoveList::new());
    for candidate in by_promise {
        let next = after(position, candidate);
        // Going back to an old position counts as a draw, or a bot that is ahead would shuffle.
        // The window stays one short of the best, so that a tie is told from a worse move.
        let worth = if game.has_seen(&next) {
            0
        } else {
            -search.negamax(&next, i32::from(depth) - 1, -INFINITY, 1 - best)
        };
        if worth > best {
            best = worth;
            tied.clear();
        }
        if worth == best {
            tied.push(candidate);
        }
    }
    moves.iter().copied().filter(|candidate| tied.contains(candidate)).collect()
}

/// What a move is worth to its player in centipawns, looking `depth` plies ahead.
pub fn appraise(position: &Chess, candidate: Move, depth: u8) -> i32 {
    -Search::default().negamax(
        &after(position, candidate),
        i32::from(depth) - 1,
        -INFINITY,
        INFINITY,
    )
}

impl Search {
    /// At `depth` 0 and below only captures are tried, and the side to move may decline them.
    fn negamax(&mut self, position: &Chess, depth: i32, mut alpha: i32, beta: i32) -> i32 {
        let may_stand = depth <= 0 && !position.is_check();
        if may_stand {
            alpha = alpha.max(evaluate(position));
            if alpha >= beta || depth <= -CAPTURE_PLIES {
                return alpha;
            }
        }
        let mut moves = position.legal_moves();
        if moves.is_empty() && !may_stand {
            // A nearer mate leaves more depth, and so is worth more.
            return if position.is_check() { -MATE - depth } else { 0 };
        }
        if depth <= -CAPTURE_PLIES {
            return evaluate(position);
        }
        if may_stand {
            moves.retain(|candidate| candidate.is_capture() || candidate.is_promotion());
        }
        let slot = depth.clamp(0, 7) as usize;
        let killer = self.killers[slot];
        // Picking the best that is left beats sorting, since the first mostly settles it.
        while let Some(at) = (0..moves.len())
            .max_by_key(|at| gain(moves[*at]) + i32::from(Some(moves[*at]) == killer))
        {
            let candidate = moves.swap_remove(at);
            alpha = alpha.max(-self.negamax(&after(position, candidate), depth - 1, -beta, -alpha));
            if alpha >= beta {
                if !candidate.is_capture() {
                    self.killers[slot] = Some(candidate);
                }
                break;
            }
        }
        alpha
    }
}

/// Big victims first, taken by small pieces first.
fn gain(candidate: Move) -> i32 {
    let taken =
        candidate.capture().map_or(0, |victim| 10 * value(victim) - value(candidate.role()));
    taken + candidate.promotion().map_or(0, value)
}

pub(super) fn after(position: &Chess, played: Move) -> Chess {
    let mut next = position.clone();
    next.play_unchecked(played);
    next
}
