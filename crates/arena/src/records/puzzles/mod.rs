//! Puzzles as they were attempted. Each attempt is a short game, which counts in no game rating.

mod leaderboard;
mod score;

pub use leaderboard::{PuzzleLeaderboard, PuzzleRow};
use plyground_game::{Difficulty, Ending, Puzzle, Side};
use plyground_meter::Totals;
use plyground_store::{EntrantId, GameId, GameRecord};
use schemars::JsonSchema;
pub use score::{NamedGroup, Paired, PuzzleGroup, PuzzleScore};
use serde::Serialize;

/// One player's try at one puzzle.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Attempt {
    pub game: GameId,
    pub solver: EntrantId,
    pub puzzle: Puzzle,
    pub mark: Mark,
    pub totals: Totals,
}

/// How an attempt went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Mark {
    Solved,
    /// It played a legal move that is not the solution.
    Wrong,
    Illegal,
    /// It failed without naming a move, as by resigning.
    Unanswered,
    /// It ended through no fault of the player's, and does not count.
    Unscored,
    Unfinished,
}

/// The puzzle that a game is. These fields are a public contract: add, never rename.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Puzzle")]
#[non_exhaustive]
pub struct PuzzleView {
    id: String,
    /// On Lichess's scale of puzzles, if people's results bear it out.
    rating: Option<u32>,
    difficulty: Option<Difficulty>,
    mirrored: bool,
    solver: Side,
    mark: Mark,
    /// These three are empty while a person is solving it.
    themes: Vec<String>,
    /// The moves after the opponent's first, in SAN and in UCI.
    solution: Vec<String>,
    solution_uci: Vec<String>,
}

impl Attempt {
    /// Why a puzzle is on no leaderboard of games. One with any other reason is on none of puzzles either.
    pub(crate) const WHY_UNRANKED: &str = "it is a puzzle";

    /// `None` for a game that is no puzzle.
    pub fn of(game: &GameRecord) -> Option<Attempt> {
        let puzzle = game.setup.puzzle()?;
        let mark = match game.ending {
            None => Mark::Unfinished,
            Some(ending) if !ending.is_scored() => Mark::Unscored,
            _ if game.result.winner() == Some(puzzle.solver()) => Mark::Solved,
            Some(Ending::Adjudication) => Mark::Wrong,
            Some(Ending::IllegalMove) => Mark::Illegal,
            Some(_) => Mark::Unanswered,
        };
        let seat = &game.seats[puzzle.solver()];
        Some(Attempt {
            game: game.id,
            solver: seat.entrant,
            puzzle: puzzle.clone(),
            mark,
            totals: seat.totals,
        })
    }

    /// `None` unless it is scored.
    pub fn is_solved(&self) -> Option<bool> {
        (!matches!(self.mark, Mark::Unscored | Mark::Unfinished))
            .then_some(self.mark == Mark::Solved)
    }

    /// What is equal for all attempts at a puzzle, whatever file it came from.
    fn key(&self) -> (String, Vec<String>) {
        let mirror = self.puzzle.is_mirrored.then(|| self.puzzle.mirrored()).flatten();
        let original = mirror.as_ref().unwrap_or(&self.puzzle);
        (original.fen.clone(), original.moves.clone())
    }
}

impl PuzzleView {
    pub(super) fn of(game: &GameRecord) -> Option<PuzzleView> {
        let Attempt { puzzle, mark, .. } = Attempt::of(game)?;
        let is_secret = super::Veil::of(game).withholds_thoughts;
        let told = |words: Vec<String>| if is_secret { Vec::new() } else { words };
        Some(PuzzleView {
            rating: puzzle.known_rating(),
            difficulty: puzzle.difficulty(),
            mirrored: puzzle.is_mirrored,
            solver: puzzle.solver(),
            mark,
            solution: told(puzzle.solution()),
            solution_uci: told(puzzle.moves[1..].to_vec()),
            themes: told(puzzle.themes),
            id: puzzle.id,
        })
    }
}
