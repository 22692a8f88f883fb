//! The plan of a run of puzzles.

use plyground_game::Puzzle;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The plan of a run of puzzles. Its first `solvers` entrants get the same ones, and the last plays
/// the other side of each.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PuzzlePlan {
    pub solvers: usize,
    /// `None` for fresh puzzles.
    pub set: Option<PuzzleSet>,
    /// Each puzzle has one of these, if there are any.
    pub themes: Vec<String>,
    /// How many puzzles. With a `precision`, the most.
    pub count: usize,
    /// If set, puzzles are chosen by the results until each rating is within this much.
    pub precision: Option<f64>,
    /// Whether each is also posed with the colours swapped.
    pub mirror: bool,
    /// The protocol on whose leaderboard the players that are no models stand.
    pub protocol: String,
}

/// The puzzles that a run has drawn from a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PuzzleSet {
    /// The file's, on leaderboards.
    pub name: String,
    /// What the user called it.
    pub source: String,
    /// The name under which they are stored, so that the run needs the file no more.
    pub book: String,
    /// The range of their known ratings, less the few at either end, which would soon be used up.
    pub ratings: Option<(u32, u32)>,
}

impl PuzzlePlan {
    pub const FRESH: &str = "fresh";

    /// Of fresh puzzles, with any theme.
    pub fn new(solvers: usize, count: usize, protocol: String) -> PuzzlePlan {
        let themes = Vec::new();
        PuzzlePlan { solvers, set: None, themes, count, precision: None, mirror: false, protocol }
    }

    /// The name of its set, with its themes.
    pub fn set_name(&self) -> String {
        let set = self.set.as_ref().map_or(PuzzlePlan::FRESH, |set| &set.name);
        self.themes.iter().fold(set.to_owned(), |name, theme| {
            let letters = theme.chars().filter(char::is_ascii_alphanumeric);
            format!("{name}-{}", letters.collect::<String>().to_lowercase())
        })
    }

    /// How many games each puzzle makes.
    pub(crate) fn games_each(&self) -> usize {
        self.solvers * (1 + usize::from(self.mirror))
    }
}

impl PuzzleSet {
    pub fn new(name: String, source: String, puzzles: &[Puzzle]) -> PuzzleSet {
        let digest = Sha256::digest(serde_json::to_vec(puzzles).unwrap_or_default());
        let hash = hex::encode(&digest[..8]);
        let mut known: Vec<_> = puzzles.iter().filter_map(Puzzle::known_rating).collect();
        known.sort_unstable();
        let usual = &known[known.len() / 50..known.len() - known.len() / 50];
        PuzzleSet {
            book: format!("{name}#{hash}"),
            name,
            source,
            ratings: usual.first().copied().zip(usual.last().copied()),
        }
    }
}
