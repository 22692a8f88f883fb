//! Bots that need no outside program and play the same moves on every machine.

mod evaluation;
mod search;

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, MoveList, Position};

/// A shallow search that is sometimes replaced by a random move.
///
/// ```
/// use plyground_engine::Bot;
///
/// let start = Default::default();
/// assert_eq!(Bot::RANDOM.choose(&start, 7), Bot::RANDOM.choose(&start, 7));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bot {
    /// In plies, before captures are played out.
    pub depth: u8,
    /// How many moves in a thousand are random.
    pub random_per_mille: u32,
}

impl Bot {
    pub const RANDOM: Bot = Bot { depth: 1, random_per_mille: 1_000 };

    /// The move for a position, or `None` if there is none. It depends only on the seed and the
    /// position's ply, so a resumed game goes on as it would have.
    pub fn choose(&self, position: &Chess, seed: u64) -> Option<Move> {
        let mut dice = ChaCha8Rng::seed_from_u64(seed);
        dice.set_stream(2 * u64::from(position.fullmoves().get()) + position.turn() as u64);
        let moves = ordered_moves(position);
        let is_random = dice.next_u32() % 1_000 < self.random_per_mille;
        let candidates =
            if is_random { moves } else { search::best_moves(position, &moves, self.depth) };
        candidates.get((dice.next_u32() as usize).checked_rem(candidates.len())?).copied()
    }
}

/// In an order of our own, so that a new move generator cannot change what a seed plays.
fn ordered_moves(position: &Chess) -> MoveList {
    let mut moves = position.legal_moves();
    moves.sort_unstable_by_key(|candidate| {
        (candidate.from(), candidate.to(), candidate.promotion())
    });
    moves
}
