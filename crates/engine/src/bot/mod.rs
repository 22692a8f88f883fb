//! Bots that need no outside program and play the same moves on every machine.

pub(crate) mod evaluation;
mod search;
mod selective;

use plyground_game::Game;
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, MoveList, Position};

pub use search::appraise;
pub use selective::score_lost;
pub(crate) use selective::{Weighing, depth_of_only_win};

/// No exact search could go deeper in time.
const DEEPEST_EXACT_SEARCH: u8 = 8;

/// A search that is sometimes replaced by a random move.
///
/// ```
/// use plyground_engine::Bot;
///
/// let start = plyground_game::Game::new(Default::default());
/// assert_eq!(Bot::RANDOM.choose(&start, 7), Bot::RANDOM.choose(&start, 7));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bot {
    /// In plies, before captures are played out. Beyond 8 it sets [`Bot::positions`] instead.
    pub depth: u8,
    /// How many moves in a thousand are random.
    pub random_per_mille: u32,
}

/// A bot's move, and how its dice fell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    pub chosen: Move,
    /// The bot's chances after this move, less their average over all that it might have played.
    /// Over a game these sum to zero on average, whoever the opponent is, and yet say much about
    /// who won. So subtracting them makes a rating tighter without moving it.
    pub luck: f64,
}

impl Bot {
    pub const RANDOM: Bot = Bot { depth: 1, random_per_mille: 1_000 };

    /// The move for a game in play. It depends only on the seed and the moves so far, so a resumed
    /// game goes on as it would have.
    pub fn choose(&self, game: &Game, seed: u64) -> Move {
        let moves = ordered_moves(game.position());
        let (is_random, pick) = self.roll(game.position(), seed);
        let candidates = if is_random { moves } else { self.best_moves(game, &moves, pick) };
        candidates[pick % candidates.len()]
    }

    /// How many positions a selective search may visit for each move. `None` for an exact search.
    pub fn positions(&self) -> Option<u32> {
        let level = self.depth.checked_sub(DEEPEST_EXACT_SEARCH).filter(|level| *level > 0)?;
        Some(100 * u32::from(level).pow(2))
    }

    /// The same move as [`Bot::choose`], with its luck.
    pub fn choose_with_luck(&self, game: &Game, seed: u64) -> Choice {
        let position = game.position();
        let moves = ordered_moves(position);
        let (is_random, pick) = self.roll(position, seed);
        let best =
            if *self == Bot::RANDOM { moves.clone() } else { self.best_moves(game, &moves, pick) };
        let candidates = if is_random { &moves } else { &best };
        let chosen = candidates[pick % candidates.len()];
        if *self == Bot::RANDOM || self.random_per_mille == 0 && best.len() == 1 {
            return Choice { chosen, luck: 0.0 };
        }

        // The more a bot blunders, the less a lead is worth and the less one move decides. Both
        // lines were fitted to games between rungs. A poor fit would cost precision, not truth.
        let random_share = f64::from(self.random_per_mille) / 1_000.0;
        let (scale, weight) = (400.0 + 1_000.0 * random_share, 1.0 - random_share);
        let chances =
            |candidate| 1.0 / (1.0 + (-f64::from(appraise(position, candidate, 1)) / scale).exp());
        let mean =
            |list: &MoveList| list.iter().copied().map(chances).sum::<f64>() / list.len() as f64;
        let expected = random_share * mean(&moves) + (1.0 - random_share) * mean(&best);
        Choice { chosen, luck: weight * (chances(chosen) - expected) }
    }

    /// Those of `moves` that its search likes best.
    fn best_moves(&self, game: &Game, moves: &MoveList, pick: usize) -> MoveList {
        match self.positions() {
            Some(positions) => {
                MoveList::from_iter([selective::best_move(game, positions, pick as u64)])
            }
            None => search::best_moves(game, moves, self.depth),
        }
    }

    /// Whether to move at random, and a number with which to pick among equals.
    fn roll(&self, position: &Chess, seed: u64) -> (bool, usize) {
        let mut dice = ChaCha8Rng::seed_from_u64(seed);
        dice.set_stream(2 * u64::from(position.fullmoves().get()) + position.turn() as u64);
        (dice.next_u32() % 1_000 < self.random_per_mille, dice.next_u32() as usize)
    }
}

/// In an order of our own, so that a new move generator cannot change what a seed plays.
pub(crate) fn ordered_moves(position: &Chess) -> MoveList {
    let mut moves = position.legal_moves();
    moves.sort_unstable_by_key(|candidate| {
        let from = candidate.from().map_or(0, u32::from);
        from << 9 | u32::from(candidate.to()) << 3 | candidate.promotion().map_or(0, u32::from)
    });
    moves
}
