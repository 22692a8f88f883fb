//! Puzzles: short games in which every move but one loses.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shakmaty::{EnPassantMode, Position, fen::Fen, san::SanPlus, uci::UciMove};

use crate::{Setup, Side, StartPosition, Variant, read_uci};

/// A position and the one way to win it, as in Lichess's database.
///
/// ```
/// use plyground_game::{Game, GameResult, Puzzle, read_move};
///
/// let puzzle = Puzzle::new("a", "6k1/5ppp/p7/8/8/8/8/R3K3 b - - 0 30", "a6a5 a1a5");
/// let mut game = Game::new(puzzle.setup()?);
/// game.play(read_move("Rxa5", game.position()).unwrap(), 0);
/// assert_eq!(game.outcome().unwrap().result, GameResult::WhiteWins);
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Puzzle {
    pub id: String,
    pub fen: String,
    /// In UCI. The first is the opponent's, and the last the solver's.
    pub moves: Vec<String>,
    /// On Lichess's scale of puzzles.
    pub rating: Option<u32>,
    /// Whether people's results bear the rating out. If not, it is only a guess.
    pub is_rated: bool,
    pub themes: Vec<String>,
    /// Whether this is the original with the colours swapped and the board flipped.
    pub is_mirrored: bool,
}

/// How hard a puzzle is, in bands of 400 points of rating.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::VariantArray,
    schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Difficulty {
    Beginner,
    Easy,
    Medium,
    Hard,
    Expert,
}

impl Difficulty {
    /// The rating in the middle of its band.
    pub fn rating(self) -> u32 {
        800 + 400 * self as u32
    }

    fn of(rating: u32) -> Difficulty {
        let all = <Difficulty as strum::VariantArray>::VARIANTS.iter().copied();
        all.rev().find(|band| rating + 200 >= band.rating()).unwrap_or(Difficulty::Beginner)
    }
}

impl Puzzle {
    /// `moves` has spaces between them. Nothing is checked until [`Puzzle::setup`].
    pub fn new(id: &str, fen: &str, moves: &str) -> Puzzle {
        Puzzle {
            id: id.to_owned(),
            fen: fen.to_owned(),
            moves: moves.split_whitespace().map(str::to_owned).collect(),
            rating: None,
            is_rated: false,
            themes: Vec::new(),
            is_mirrored: false,
        }
    }

    /// The game in which it is solved, or what is wrong with it.
    pub fn setup(&self) -> Result<Setup, String> {
        let start = self.start()?;
        Ok(Setup { fen: Some(start), opening: self.moves[..1].to_vec(), ..Setup::default() })
    }

    pub fn solver(&self) -> Side {
        if self.fen.split_whitespace().nth(1) == Some("b") { Side::White } else { Side::Black }
    }

    /// Its rating, unless that is only a guess.
    pub fn known_rating(&self) -> Option<u32> {
        self.rating.filter(|_| self.is_rated)
    }

    pub fn difficulty(&self) -> Option<Difficulty> {
        self.rating.map(Difficulty::of)
    }

    /// The moves after the opponent's first, in SAN.
    pub fn solution(&self) -> Vec<String> {
        let Ok(start) = self.fen.parse::<StartPosition>() else { return Vec::new() };
        let mut position = start.position().clone();
        let san = self.moves.iter().map_while(|uci| {
            let played = read_uci(uci, &position).ok()?;
            Some(SanPlus::from_move_and_play_unchecked(&mut position, played).to_string())
        });
        san.skip(1).collect()
    }

    /// The same puzzle for the other colour. `None` for one that is not valid.
    pub fn mirrored(&self) -> Option<Puzzle> {
        let start: StartPosition = self.fen.parse().ok()?;
        let flipped = start.position().to_setup(EnPassantMode::Legal).into_mirrored();
        let flip = |uci: &String| Some(uci.parse::<UciMove>().ok()?.to_mirrored().to_string());
        Some(Puzzle {
            fen: Fen::try_from(flipped).ok()?.to_string(),
            moves: self.moves.iter().map(flip).collect::<Option<_>>()?,
            is_mirrored: !self.is_mirrored,
            ..self.clone()
        })
    }

    /// Its position, with its moves checked and spelt as the referee records them.
    pub(crate) fn start(&self) -> Result<StartPosition, String> {
        let start = self.fen.parse::<StartPosition>().map_err(|error| error.to_string())?;
        if self.moves.is_empty() || !self.moves.len().is_multiple_of(2) {
            return Err("its moves must start with the opponent's and end with the solver's".into());
        }
        let mut position = start.position().clone();
        let mut moves = Vec::new();
        for uci in &self.moves {
            let played = read_uci(uci, &position).map_err(|_| format!("{uci} is not legal"))?;
            moves.push(Variant::Standard.uci(played).to_string());
            position.play_unchecked(played);
        }
        let fen = String::from(start.clone());
        Ok(start.posing(Arc::new(Puzzle { fen, moves, ..self.clone() })))
    }
}
