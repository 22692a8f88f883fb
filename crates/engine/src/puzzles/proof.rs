//! Whether a move poses a puzzle, and how hard a one.

use plyground_game::{Difficulty, Game, Move, Puzzle, Setup, fen};
use shakmaty::{Chess, Position, Role};

use super::themes;
use crate::bot::{Weighing, depth_of_only_win, ordered_moves};

const MOST_MOVES: usize = 5;
const DEEPEST_PROBE: i32 = 4;
/// A position is level within this many centipawns.
pub(super) const LEVEL: i32 = 30;
/// The solution must lead by this many, and every other move must leave the solver behind.
const WINNING: i32 = 300;
/// And it must be this much better, since a far longer search may think more of the others.
const GAP: i32 = 380;
/// Beside a mate, or a lead so large that it may be one, every other move must be this bad. Around a weak
/// king, a short search misses too much.
const BESIDE_A_MATE: i32 = -150;
const AS_GOOD_AS_MATE: i32 = 1_000;
/// A queen that faces none often saves the game by checks, unless she is this far behind.
const WINNING_AGAINST_A_QUEEN: i32 = 500;
/// The sizes of the searches that must each agree. The short ones save time.
const CHECKS: [u32; 3] = [2_000, 20_000, 200_000];

/// The puzzle that is looked for.
pub(super) struct Wanted<'a> {
    pub(super) difficulty: Option<Difficulty>,
    /// It must have one of these, if there are any.
    pub(super) themes: &'a [String],
}

impl Wanted<'_> {
    /// The puzzle that a move poses, if it poses such a one.
    pub(super) fn posed_by(&self, position: &Chess, slip: Move) -> Option<Puzzle> {
        let mut game = game_from(position)?;
        game.play(slip, 0);
        let fits = |difficulty| self.difficulty.is_none_or(|wanted| wanted == difficulty);
        let may_fit = |depth: &i32| {
            (1..=MOST_MOVES).filter_map(|moves| difficulty_of(*depth, moves)).any(fits)
        };
        let deepest = (1..=DEEPEST_PROBE).rfind(may_fit)?;
        let depth = depth_of_only_win(&game, WINNING, LEVEL, deepest).filter(may_fit)?;

        let mut puzzle = Puzzle::new("", &fen(position), "");
        for positions in CHECKS {
            let most_moves = Some(puzzle.moves.len() / 2).filter(|moves| *moves > 0);
            let line = solve(&game, positions, most_moves.unwrap_or(MOST_MOVES))?;
            let difficulty =
                difficulty_of(depth, line.moves().len() / 2).filter(|found| fits(*found))?;
            // A capture that ends the puzzle is easy to find, however slowly its worth shows.
            if line.moves().len() == 2
                && difficulty != Difficulty::Beginner
                && line.moves()[1].san.to_string().contains('x')
            {
                return None;
            }
            puzzle.moves = line.moves().iter().map(|played| played.uci.to_string()).collect();
            puzzle.rating = Some(difficulty.rating());
            puzzle.themes = themes::of(&line);
            if !self.themes.is_empty()
                && !self.themes.iter().any(|theme| puzzle.themes.contains(theme))
            {
                return None;
            }
        }
        Some(puzzle)
    }
}

/// By the depth at which the search first sees the win, and the moves that the solver has to find.
fn difficulty_of(depth: i32, moves: usize) -> Option<Difficulty> {
    match (depth, moves) {
        (1, 1) => Some(Difficulty::Beginner),
        (1, 2) | (2, 1) => Some(Difficulty::Easy),
        (2, 2) | (3, 1) => Some(Difficulty::Medium),
        (2, 3..) | (3, 2) | (4, 1) => Some(Difficulty::Hard),
        (3, 3..) | (4, 2..) => Some(Difficulty::Expert),
        _ => None,
    }
}

/// The game as far as the solver has one winning move at each turn, against the best defence.
fn solve(start: &Game, positions: u32, most_moves: usize) -> Option<Game> {
    let mut game = start.clone();
    let mut solved = None;
    let mut leads_to_mate = false;
    for moves in 1..=most_moves {
        let weighing =
            game_from(game.position()).and_then(|afresh| Weighing::of(&afresh, positions));
        let Some(only) = weighing.filter(|weighing| is_the_only_win(game.position(), weighing))
        else {
            break;
        };
        leads_to_mate |= only.is_mate();
        game.play(only.best, 0);
        solved = Some(game.clone());
        if game.outcome().is_some() || moves == most_moves {
            break;
        }
        let defence = Weighing::of(&game, positions / 8).map(|reply| reply.best);
        game.play(defence.unwrap_or_else(|| ordered_moves(game.position())[0]), 0);
    }
    // Where a mate can be gone on with in several ways, it can too often be begun in several.
    solved.filter(|line| !leads_to_mate || line.position().is_checkmate())
}

/// With no earlier moves, whose repetition would pass for a draw and hide another way to win.
fn game_from(position: &Chess) -> Option<Game> {
    Some(Game::new(Setup { fen: Some(fen(position).parse().ok()?), ..Setup::default() }))
}

fn is_the_only_win(position: &Chess, weighing: &Weighing) -> bool {
    let faces_a_queen = position.our(Role::Queen).is_empty()
        && position.their(Role::Queen).any()
        && weighing.best.capture() != Some(Role::Queen);
    let winning = if faces_a_queen { WINNING_AGAINST_A_QUEEN } else { WINNING };
    let rival = if weighing.value >= AS_GOOD_AS_MATE { BESIDE_A_MATE } else { 0 };
    weighing.value >= winning.max(weighing.runner_up + GAP) && weighing.runner_up < rival
}
