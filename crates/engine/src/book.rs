use std::collections::HashSet;

use plyground_game::fen;
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use shakmaty::{Chess, Position, uci::UciMove};

use crate::{appraise, bot::ordered_moves};

/// Two moves each. Enough to keep games apart, and short enough to leave the opening to the players.
const PLIES: usize = 4;
/// A book move is within this many centipawns of the best that a shallow search finds.
const TOLERANCE: i32 = 20;
/// After this many repeats in a row the lines get longer.
const REPEATS_TO_LENGTHEN: usize = 20;

/// An endless supply of quiet opening lines in UCI, no two of which reach the same position.
///
/// ```
/// let lines: Vec<_> = plyground_engine::Book::new(7).take(2).collect();
/// assert_ne!(lines[0], lines[1]);
/// assert_eq!(plyground_engine::Book::new(7).next().as_ref(), Some(&lines[0]));
/// ```
pub struct Book {
    dice: ChaCha8Rng,
    reached: HashSet<String>,
}

impl Book {
    pub fn new(seed: u64) -> Book {
        Book { dice: ChaCha8Rng::seed_from_u64(seed), reached: HashSet::new() }
    }

    fn line(&mut self, plies: usize) -> Option<Vec<String>> {
        let (mut position, mut line) = (Chess::default(), Vec::new());
        for _ in 0..plies {
            let valued: Vec<_> = ordered_moves(&position)
                .into_iter()
                .map(|m| (m, appraise(&position, m, 1)))
                .collect();
            let best = valued.iter().map(|(_, value)| *value).max()?;
            let sound: Vec<_> =
                valued.iter().filter(|(_, value)| *value >= best - TOLERANCE).collect();
            let (chosen, _) = *sound[self.dice.next_u32() as usize % sound.len()];
            line.push(UciMove::from_standard(chosen).to_string());
            position.play_unchecked(chosen);
        }
        let placement = fen(&position).split(' ').next()?.to_owned();
        self.reached.insert(placement).then_some(line)
    }
}

impl Iterator for Book {
    type Item = Vec<String>;

    fn next(&mut self) -> Option<Vec<String>> {
        (0..).find_map(|repeats| self.line(PLIES + 2 * (repeats / REPEATS_TO_LENGTHEN)))
    }
}
