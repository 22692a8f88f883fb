//! Fixed-depth alpha-beta. Its values are exact, so the order of moves affects only its speed.

use shakmaty::{Chess, Move, MoveList, Position};

use super::evaluation::{evaluate, value};

const MATE: i32 = 100_000;
const INFINITY: i32 = 2 * MATE;
/// How many captures in a row are played out beyond the depth.
const CAPTURE_PLIES: i32 = 4;

/// All of `moves` that share the best value, in their given order.
pub(super) fn best_moves(position: &Chess, moves: &MoveList, depth: u8) -> MoveList {
    let mut by_promise = moves.clone();
    by_promise.sort_by_cached_key(|candidate| {
        negamax(&after(position, *candidate), -CAPTURE_PLIES, -INFINITY, INFINITY)
    });
    let (mut best, mut tied) = (-INFINITY, MoveList::new());
    for candidate in by_promise {
        // The window stays one short of the best, so that a tie is told from a worse move.
        let worth =
            -negamax(&after(position, candidate), i32::from(depth) - 1, -INFINITY, 1 - best);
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

/// At `depth` 0 and below only captures are tried, and the side to move may decline them.
fn negamax(position: &Chess, depth: i32, mut alpha: i32, beta: i32) -> i32 {
    let may_stand = depth <= 0 && !position.is_check();
    if may_stand {
        alpha = alpha.max(evaluate(position));
        if alpha >= beta || depth == -CAPTURE_PLIES {
            return alpha;
        }
    }
    let mut moves = position.legal_moves();
    if moves.is_empty() {
        // A nearer mate leaves more depth, and so is worth more.
        return if position.is_check() { -MATE - depth } else { 0 };
    }
    if depth == -CAPTURE_PLIES {
        return evaluate(position);
    }
    if may_stand {
        moves.retain(|candidate| candidate.is_capture() || candidate.is_promotion());
    }
    moves.sort_unstable_by_key(|candidate| -gain(*candidate));
    for candidate in moves {
        alpha = alpha.max(-negamax(&after(position, candidate), depth - 1, -beta, -alpha));
        if alpha >= beta {
            break;
        }
    }
    alpha
}

/// Big victims first, taken by small pieces first.
fn gain(candidate: Move) -> i32 {
    let taken =
        candidate.capture().map_or(0, |victim| 10 * value(victim) - value(candidate.role()));
    taken + candidate.promotion().map_or(0, value)
}

fn after(position: &Chess, played: Move) -> Chess {
    let mut next = position.clone();
    next.play_unchecked(played);
    next
}
