//! The search of the top rungs. It looks deepest at the likeliest moves, and stops after a fixed
//! number of positions. It counts in whole numbers and keeps nothing between moves, so it plays the
//! same on every machine.

mod judgement;
mod ordering;
mod transpositions;
mod weighing;

use plyground_game::Game;
use shakmaty::{Chess, EnPassantMode, Move, MoveList, Position, zobrist::Zobrist64};

use super::{ordered_moves, search::after};
use judgement::judge;
use ordering::{Memory, exchange_value, is_quiet};
use transpositions::{Known, Transpositions};
pub use weighing::score_lost;
pub(crate) use weighing::{Weighing, depth_of_only_win};

const MATE: i32 = 30_000;
const INFINITY: i32 = MATE + 1;
const MOST_PLIES: usize = 60;
/// Values beyond this are mates.
const DECISIVE: i32 = MATE - 2 * MOST_PLIES as i32;
/// Only so near the root is a position looked for among those of the game.
const PLIES_COMPARED_WITH_THE_GAME: usize = 4;
/// What one ply of quiet play is thought to change at most.
const MARGIN_PER_PLY: i32 = 90;

struct Search<'a> {
    game: &'a Game,
    /// Stirs a few centipawns into each value, so that another seed plays another game.
    salt: u64,
    positions_left: i64,
    transpositions: Transpositions,
    /// The hashes of the positions from the root to here.
    path: Vec<u64>,
    memory: Memory,
    /// Whether coming back to the root counts for what the root is worth, and not as a draw.
    may_come_back: bool,
}

/// The best move found within about `positions` positions.
pub(super) fn best_move(game: &Game, positions: u32, salt: u64) -> Move {
    let mut search = Search::new(game, positions, salt);
    let mut moves = search.root_moves();
    // However small the allowance, each move is looked at.
    search.deepen(&mut moves, 1);
    search.positions_left = i64::from(positions) - (i64::MAX - search.positions_left);
    for depth in 2..MOST_PLIES as i32 {
        if search.is_spent() || moves.len() == 1 || search.deepen(&mut moves, depth) > MATE - depth
        {
            break;
        }
    }
    moves[0]
}

impl Search<'_> {
    /// With room for about `positions` positions, and as yet no limit.
    fn new(game: &Game, positions: u32, salt: u64) -> Search<'_> {
        Search {
            game,
            salt,
            positions_left: i64::MAX,
            transpositions: Transpositions::for_positions(positions),
            path: vec![hash_of(game.position())],
            memory: Memory::default(),
            may_come_back: false,
        }
    }

    fn root_moves(&self) -> MoveList {
        let mut moves = ordered_moves(self.game.position());
        moves.sort_by_key(|candidate| -exchange_value(self.game.position(), *candidate));
        moves
    }

    /// Brings the best of `moves` to the front, and returns its value.
    fn deepen(&mut self, moves: &mut MoveList, depth: i32) -> i32 {
        let mut best = -INFINITY;
        for at in 0..moves.len() {
            let next = after(self.game.position(), moves[at]);
            let reduction =
                i32::from(at >= 4 && depth >= 3 && is_quiet(moves[at]) && !next.is_check());
            let value =
                self.try_move(&next, depth - 1, (at > 0).then_some(reduction), best, INFINITY);
            if self.is_spent() {
                break;
            }
            if value > best {
                best = value;
                moves[..=at].rotate_right(1);
            }
        }
        best
    }

    /// The value of the move that led to `next`. With a `reduction` it is expected to be no better
    /// than `alpha`, and is searched in full only if a cheap look says otherwise.
    fn try_move(
        &mut self,
        next: &Chess,
        depth: i32,
        reduction: Option<i32>,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        if let Some(reduction) = reduction {
            let value = -self.value(next, depth - reduction, -alpha - 1, -alpha, true);
            if value <= alpha || reduction == 0 && value >= beta {
                return value;
            }
        }
        -self.value(next, depth, -beta, -alpha, true)
    }

    fn value(
        &mut self,
        position: &Chess,
        depth: i32,
        alpha: i32,
        beta: i32,
        may_pass: bool,
    ) -> i32 {
        let (hash, ply) = (hash_of(position), self.path.len());
        if self.is_drawn(position, hash) {
            return 0;
        }
        let depth = depth.max(0) + i32::from(position.is_check());
        if depth == 0 || ply >= MOST_PLIES {
            return self.settle(position, ply, alpha, beta);
        }
        self.positions_left -= 1;
        let known = self.transpositions.get(hash);
        match known.filter(|known| known.depth >= depth && beta - alpha == 1) {
            Some(Known { at_least, .. }) if at_least >= beta => return at_least,
            Some(Known { at_most, .. }) if at_most <= alpha => return at_most,
            _ => {}
        }

        self.path.push(hash);
        let favourite = known.and_then(|known| known.best);
        // With no move to try first, a deep search is too dear.
        let depth = depth - i32::from(favourite.is_none() && depth >= 4);
        let (value, best) = self.expand(position, depth, alpha, beta, favourite, may_pass);
        self.path.pop();

        // A mate's value depends on the way here, so only its move is kept.
        let is_portable = value.abs() < DECISIVE;
        self.transpositions.put(Known {
            hash,
            depth,
            at_least: if is_portable && value > alpha { value } else { -INFINITY },
            at_most: if is_portable && value < beta { value } else { INFINITY },
            best: best.or(favourite),
        });
        value
    }

    /// The value of a position and the move that raised it above `alpha`, if one did.
    fn expand(
        &mut self,
        position: &Chess,
        depth: i32,
        mut alpha: i32,
        beta: i32,
        favourite: Option<Move>,
        may_pass: bool,
    ) -> (i32, Option<Move>) {
        let ply = self.path.len() - 1;
        let may_prune = beta - alpha == 1 && !position.is_check() && beta.abs() < DECISIVE;
        let standing = if may_prune { judge(position, self.salt) } else { 0 };
        if may_prune
            && standing >= beta
            && self.holds_anyway(position, depth, standing, beta, may_pass)
        {
            return (beta.midpoint(standing), None);
        }
        let mut moves = self.memory.ranked(position, &position.legal_moves(), favourite, ply);
        if moves.is_empty() {
            return (if position.is_check() { ply as i32 - MATE } else { 0 }, None);
        }

        let (mut best_value, mut best) = (-INFINITY, None);
        let (mut seen, mut tried) = (0, 0);
        while let Some((candidate, is_likely)) = moves.pop_best().filter(|_| !self.is_spent()) {
            seen += 1;
            let may_skip = may_prune && !is_likely && best_value > -DECISIVE && depth <= 5;
            if may_skip && seen > 5 + 2 * depth * depth {
                break;
            }
            let next = after(position, candidate);
            let is_dull = tried > 0 && !is_likely && !next.is_check();
            let is_hopeless = !next.is_check() && standing + MARGIN_PER_PLY * depth + 40 <= alpha;
            let loses_material =
                || exchange_value(position, candidate) < -MARGIN_PER_PLY * (depth - 1);
            if may_skip && (is_hopeless || loses_material()) {
                continue;
            }
            let reduction = match is_dull && depth >= 3 && !position.is_check() {
                true => {
                    (depth.ilog2() * (tried as u32 + 1).ilog2() / 3) as i32 + i32::from(may_prune)
                }
                false => 0,
            };
            let reduction = (tried > 0).then_some(reduction.min(depth - 2).max(0));
            let value = self.try_move(&next, depth - 1, reduction, alpha, beta);
            tried += 1;
            best_value = best_value.max(value);
            self.memory.learn(position, candidate, depth, ply, value >= beta);
            if value > alpha {
                (alpha, best) = (value, Some(candidate));
            }
            if value >= beta {
                break;
            }
        }
        (best_value, best)
    }

    /// Whether a position that stands above `beta` is so far ahead, or can even afford to pass.
    fn holds_anyway(
        &mut self,
        position: &Chess,
        depth: i32,
        standing: i32,
        beta: i32,
        may_pass: bool,
    ) -> bool {
        if depth <= 6 && standing - MARGIN_PER_PLY * depth >= beta {
            return true;
        }
        // With only pawns, having to move can be the whole trouble.
        let has_pieces = (position.us() & !position.board().pawns()).more_than_one();
        let passed =
            (may_pass && has_pieces && depth >= 2).then(|| position.clone().swap_turn().ok());
        passed.flatten().is_some_and(|passed| {
            -self.value(&passed, depth - 4 - depth / 4, -beta, 1 - beta, false) >= beta
        })
    }

    /// Plays out the captures that win something, and answers checks.
    fn settle(&mut self, position: &Chess, ply: usize, mut alpha: i32, beta: i32) -> i32 {
        self.positions_left -= 1;
        let is_check = position.is_check() && ply < MOST_PLIES;
        let standing = if is_check { ply as i32 - MATE } else { judge(position, self.salt) };
        if standing >= beta || ply >= MOST_PLIES {
            return standing;
        }
        let mut candidates = position.legal_moves();
        if candidates.is_empty() && !is_check {
            return 0;
        }
        candidates.retain(|candidate| is_check || !is_quiet(*candidate));
        let mut moves = self.memory.ranked(position, &candidates, None, ply);
        let mut best = standing;
        while let Some((candidate, is_likely)) = moves.pop_best() {
            alpha = alpha.max(best);
            if alpha >= beta || !is_likely && best > -DECISIVE {
                break;
            }
            if is_check
                || standing + exchange_value(position, candidate) + 2 * MARGIN_PER_PLY > alpha
            {
                best = best.max(-self.settle(&after(position, candidate), ply + 1, -beta, -alpha));
            }
        }
        best
    }

    /// Going back to an old position counts as a draw, or a bot that is ahead would shuffle.
    fn is_drawn(&self, position: &Chess, hash: u64) -> bool {
        if self.may_come_back && hash == self.path[0] {
            return false;
        }
        let (quiet_plies, ply) = (position.halfmoves() as usize, self.path.len());
        self.path.iter().rev().take(quiet_plies).any(|earlier| *earlier == hash)
            || ply <= PLIES_COMPARED_WITH_THE_GAME.min(quiet_plies) && self.game.has_seen(position)
            || quiet_plies >= 100 && !position.is_checkmate()
    }

    fn is_spent(&self) -> bool {
        self.positions_left <= 0
    }
}

fn hash_of(position: &Chess) -> u64 {
    position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal).0
}
