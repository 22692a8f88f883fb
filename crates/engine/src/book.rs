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

/// An endless supply of opening lines in UCI.
///
/// ```
/// use plyground_engine::Book;
///
/// let lines: Vec<_> = Book::balanced(7).take(2).collect();
/// assert_ne!(lines[0], lines[1]);
/// assert_eq!(Book::balanced(7).next().as_ref(), Some(&lines[0]));
/// ```
pub struct Book {
    dice: ChaCha8Rng,
    source: Source,
}

enum Source {
    /// With the positions that it has reached.
    Search(HashSet<String>),
    /// With the lines that it has yet to give.
    List(Vec<&'static str>),
}

impl Book {
    /// Lines that Stockfish finds level, in an order that the seed gives. None comes twice before
    /// all have come. `book.txt` is what the `book` benchmark printed.
    pub fn balanced(seed: u64) -> Book {
        Book { dice: ChaCha8Rng::seed_from_u64(seed), source: Source::List(Vec::new()) }
    }

    /// Lines that look quiet to a shallow search, no two of which reach the same position. Some are
    /// lopsided. [`Book::balanced`] is chosen from them, and runs stored in format 1 go on with them.
    pub fn new(seed: u64) -> Book {
        Book { dice: ChaCha8Rng::seed_from_u64(seed), source: Source::Search(HashSet::new()) }
    }
}

impl Iterator for Book {
    type Item = Vec<String>;

    fn next(&mut self) -> Option<Vec<String>> {
        match &mut self.source {
            Source::Search(reached) => (0..).find_map(|repeats| {
                let (line, placement) =
                    quiet_line(&mut self.dice, PLIES + 2 * (repeats / REPEATS_TO_LENGTHEN))?;
                reached.insert(placement).then_some(line)
            }),
            Source::List(left) => {
                if left.is_empty() {
                    left.extend(
                        include_str!("../book.txt").lines().filter(|line| !line.starts_with('#')),
                    );
                }
                let line = left.swap_remove(self.dice.next_u32() as usize % left.len());
                Some(line.split(' ').map(str::to_owned).collect())
            }
        }
    }
}

/// A line, and where it leaves the pieces.
fn quiet_line(dice: &mut ChaCha8Rng, plies: usize) -> Option<(Vec<String>, String)> {
    let (mut position, mut line) = (Chess::default(), Vec::new());
    for _ in 0..plies {
        let valued: Vec<_> =
            ordered_moves(&position).into_iter().map(|m| (m, appraise(&position, m, 1))).collect();
        let best = valued.iter().map(|(_, value)| *value).max()?;
        let sound: Vec<_> = valued.iter().filter(|(_, value)| *value >= best - TOLERANCE).collect();
        let (chosen, _) = *sound[dice.next_u32() as usize % sound.len()];
        line.push(UciMove::from_standard(chosen).to_string());
        position.play_unchecked(chosen);
    }
    Some((line, fen(&position).split(' ').next()?.to_owned()))
}
