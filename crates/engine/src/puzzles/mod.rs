//! Fresh puzzles, found in games of the bots, which no model can have seen.
//!
//! The bots play on from a book line. At each turn some other moves are tried as well. One that loses,
//! but only to a search of the wanted depth, poses a puzzle if a long search finds just one way to win.

mod themes;

use std::{collections::BTreeSet, ops::RangeInclusive};

use plyground_game::{Difficulty, Game, Move, Puzzle, Setup, fen};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use shakmaty::Position;

use crate::{
    Book, Bot, appraise,
    bot::{Weighing, depth_of_only_win, ordered_moves},
};

/// The order in which they come. Any five in a row have one of each.
const CYCLE: [Difficulty; 5] = [
    Difficulty::Beginner,
    Difficulty::Medium,
    Difficulty::Easy,
    Difficulty::Hard,
    Difficulty::Expert,
];
/// It looks at 400 positions a move, which keeps most games level for a while.
const PLAYER: Bot = Bot { depth: 10, random_per_mille: 0 };
const FIRST_PLY: u32 = 16;
const LAST_PLY: u32 = 90;
/// A game is left once a side leads by this many centipawns.
const DECIDED: i32 = 700;
/// With fewer pieces, a lead in material too often fails to win.
const FEWEST_PIECES: usize = 12;
/// How far ahead the side that slips may be, in centipawns. If it were behind, any move would win.
const LEAD_BEFORE_A_SLIP: RangeInclusive<i32> = -30..=450;
const MOST_SOLVER_MOVES: usize = 5;
/// The solution must lead by this many centipawns, and no other move by more than that many.
const WINNING: i32 = 300;
const LEVEL: i32 = 30;
/// The sizes of the searches that must each agree. The short ones save time.
const CHECKS: [u32; 3] = [6_000, 40_000, 250_000];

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
        let is_wanted = |puzzle: &Puzzle| {
            self.themes.is_empty() || self.themes.iter().any(|theme| puzzle.themes.contains(theme))
        };
        let mut turn = place;
        loop {
            let found = search_a_game(CYCLE[turn % CYCLE.len()], &mut dice, &is_wanted);
            if let Some(mut puzzle) = found {
                puzzle.id = [self.seed.to_string()]
                    .iter()
                    .chain(&self.themes)
                    .map(|part| format!("{part}-"))
                    .collect();
                puzzle.id += &(place + 1).to_string();
                return puzzle;
            }
            // A theme may have no puzzle of some difficulty.
            turn += usize::from(!self.themes.is_empty());
        }
    }
}

/// The depths at which the search first sees the win, and how many moves the solver has to find.
fn shape_of(difficulty: Difficulty) -> (RangeInclusive<i32>, RangeInclusive<usize>) {
    match difficulty {
        Difficulty::Beginner => (1..=1, 1..=1),
        Difficulty::Easy => (1..=2, 2..=2),
        Difficulty::Medium => (3..=3, 2..=MOST_SOLVER_MOVES),
        Difficulty::Hard => (4..=4, 2..=MOST_SOLVER_MOVES),
        _ => (5..=7, 3..=MOST_SOLVER_MOVES),
    }
}

fn search_a_game(
    difficulty: Difficulty,
    dice: &mut ChaCha8Rng,
    is_wanted: &dyn Fn(&Puzzle) -> bool,
) -> Option<Puzzle> {
    let seed = dice.next_u64();
    let mut game = Game::new(Setup { opening: Book::balanced(seed).next()?, ..Setup::default() });
    // Or most puzzles would come from the opening.
    let first_ply = FIRST_PLY + dice.next_u32() % 32;
    while game.outcome().is_none()
        && game.plies() < LAST_PLY
        && game.position().board().occupied().count() >= FEWEST_PIECES
    {
        let chosen = PLAYER.choose(&game, seed);
        let lead = appraise(game.position(), chosen, 1);
        if lead.abs() > DECIDED {
            break;
        }
        if game.plies() >= first_ply && LEAD_BEFORE_A_SLIP.contains(&lead) {
            // The solver is told nothing of earlier moves, so they must not count as repetitions.
            let start = Setup { fen: Some(fen(game.position()).parse().ok()?), ..Setup::default() };
            let mut slips = ordered_moves(game.position());
            let first = dice.next_u32() as usize % slips.len();
            slips.rotate_left(first);
            let found =
                slips.iter().find_map(|slip| puzzle_after(&start, *slip, difficulty, is_wanted));
            if found.is_some() {
                return found;
            }
        }
        game.play(chosen, 0);
    }
    None
}

/// The puzzle that a move poses, if it poses one of this difficulty.
fn puzzle_after(
    start: &Setup,
    slip: Move,
    difficulty: Difficulty,
    is_wanted: &dyn Fn(&Puzzle) -> bool,
) -> Option<Puzzle> {
    let (depths, lengths) = shape_of(difficulty);
    let mut game = Game::new(start.clone());
    game.play(slip, 0);
    depth_of_only_win(&game, WINNING, LEVEL, *depths.end())
        .filter(|depth| depths.contains(depth))?;

    let mut puzzle = None;
    for positions in CHECKS {
        let line = solve(&game, positions, *lengths.end());
        let line = line.filter(|line| lengths.contains(&(line.moves().len() / 2)))?;
        let moves: Vec<_> = line.moves().iter().map(|played| played.uci.to_string()).collect();
        let mut found = Puzzle::new("", &fen(&start.position()), &moves.join(" "));
        found.rating = Some(difficulty.rating());
        found.themes = themes::of(&line);
        puzzle = Some(Some(found).filter(is_wanted)?);
    }
    puzzle
}

/// The game as far as the solver has one winning move at each turn, against the best defence.
fn solve(start: &Game, positions: u32, most_moves: usize) -> Option<Game> {
    let mut game = start.clone();
    let mut solved = None;
    for _ in 0..most_moves {
        let Some(only) = Weighing::of(&game, positions).filter(is_the_only_win) else { break };
        game.play(only.best, 0);
        solved = Some(game.clone());
        if game.outcome().is_some() {
            break;
        }
        let defence = Weighing::of(&game, positions / 8).map(|reply| reply.best);
        game.play(defence.unwrap_or_else(|| ordered_moves(game.position())[0]), 0);
    }
    solved
}

fn is_the_only_win(weighing: &Weighing) -> bool {
    let rival = if weighing.is_mate() { WINNING / 3 } else { LEVEL };
    weighing.value >= WINNING && weighing.runner_up <= rival
}
