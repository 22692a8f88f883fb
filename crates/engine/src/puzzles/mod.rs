//! Fresh puzzles, found in games of the bots, which no model can have seen.
//!
//! Two weak bots play on from a book line. At each turn the move that they choose is tried, and one
//! other. A move poses a puzzle if a long search finds just one way to win after it.

mod proof;
mod themes;

use std::collections::BTreeSet;

use plyground_game::{Difficulty, Game, Puzzle, Setup};
use proof::{LEVEL, Wanted};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use shakmaty::Position;

use crate::{Book, Bot, bot::ordered_moves};

/// It keeps its pieces but sees no combination, so its games are full of them.
const PLAYER: Bot = Bot { depth: 1, random_per_mille: 150 };
const FIRST_PLY: u32 = 16;
const LAST_PLY: u32 = 90;
/// A game is left once a side leads by this many centipawns.
const DECIDED: i32 = 1_200;
/// With fewer pieces, a lead in material too often fails to win.
const FEWEST_PIECES: usize = 12;

/// An endless set of puzzles. Each depends only on the seed, the themes and its place, on any machine.
///
/// ```
/// let first = plyground_engine::FreshPuzzles::new(7, &[]).unwrap().nth(0);
/// assert_eq!(first.moves.len(), 2);
/// ```
#[derive(Clone, Debug)]
pub struct FreshPuzzles {
    seed: u64,
    themes: Vec<String>,
}

impl FreshPuzzles {
    /// The themes that they can have, by Lichess's names.
    pub const THEMES: &[&str] = themes::NAMES;

    /// The order in which they come, unless they have themes. Any five in a row have one of each.
    pub const CYCLE: [Difficulty; 5] = [
        Difficulty::Beginner,
        Difficulty::Easy,
        Difficulty::Medium,
        Difficulty::Hard,
        Difficulty::Expert,
    ];

    /// Those that have any of `themes`, in any letter case, or with none, all. An error is a theme
    /// that none can have.
    pub fn new(seed: u64, themes: &[String]) -> Result<FreshPuzzles, String> {
        let known = |typed: &String| {
            let name = themes::NAMES.iter().find(|name| name.eq_ignore_ascii_case(typed));
            name.map(|name| (*name).to_owned()).ok_or_else(|| typed.clone())
        };
        let themes: BTreeSet<_> = themes.iter().map(known).collect::<Result<_, _>>()?;
        Ok(FreshPuzzles { seed, themes: themes.into_iter().collect() })
    }

    pub fn themes(&self) -> &[String] {
        &self.themes
    }

    /// It keeps a core busy for about a second.
    pub fn nth(&self, place: usize) -> Puzzle {
        let mut dice = ChaCha8Rng::seed_from_u64(self.seed);
        dice.set_stream(place as u64);
        // A theme may have no puzzle of some difficulty.
        let difficulty = self.themes.is_empty().then_some(Self::CYCLE[place % Self::CYCLE.len()]);
        let wanted = Wanted { difficulty, themes: &self.themes };
        let id = [&[self.seed.to_string()], &self.themes[..], &[(place + 1).to_string()]].concat();
        loop {
            if let Some(mut puzzle) = search_a_game(&wanted, &mut dice) {
                puzzle.id = id.join("-");
                return puzzle;
            }
        }
    }
}

fn search_a_game(wanted: &Wanted<'_>, dice: &mut ChaCha8Rng) -> Option<Puzzle> {
    let seed = dice.next_u64();
    let mut game = Game::new(Setup { opening: Book::balanced(seed).next()?, ..Setup::default() });
    // Or most puzzles would come from the opening.
    let first_ply = FIRST_PLY + dice.next_u32() % 24;
    while game.outcome().is_none()
        && game.plies() < LAST_PLY
        && game.position().board().occupied().count() >= FEWEST_PIECES
        && themes::lead(game.position()).abs() <= DECIDED
    {
        let chosen = PLAYER.choose(&game, seed);
        // Against a side that is behind already, any move would win.
        if game.plies() >= first_ply && themes::lead(game.position()) >= -LEVEL {
            let moves = ordered_moves(game.position());
            let slips = [chosen, moves[dice.next_u32() as usize % moves.len()]];
            let found = slips.into_iter().find_map(|slip| wanted.posed_by(game.position(), slip));
            if found.is_some() {
                return found;
            }
        }
        game.play(chosen, 0);
    }
    None
}
