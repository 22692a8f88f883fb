//! What holds for every episode of an environment: its protocol, its opponent and its starts.

use std::{cell::RefCell, path::PathBuf};

use plyground_arena::{
    play::Starts,
    problem::{Wording, setting},
    records::PuzzlePlan,
    words,
};
use plyground_engine::{FreshPuzzles, Ladder};
use plyground_game::{Puzzle, Setup, Side, StartPosition, Variant, rules};
use plyground_players::{
    Entrant, Identities, ModelDefaults, PlayerConfig, Prompter, ProtocolChoice,
};
use rand::{RngExt, rngs::Xoshiro256PlusPlus};
use serde::Deserialize;

use crate::{
    App, Error, Result,
    files::read_text,
    puzzles::{fresh, shuffle},
    runs::Unwatched,
};

const ADAPTIVE: &str = "adaptive";
/// An adaptive puzzle is the nearest to the level among so many, which keeps it from coming again and again.
const PUZZLES_TO_CHOOSE_FROM: usize = 64;

/// The keywords of `Env`.
#[derive(Deserialize, PartialEq, Eq, Hash)]
pub(super) struct Settings {
    opponent: String,
    protocol: String,
    /// `None` for either, by the seed.
    color: Option<String>,
    variant: String,
    reward: Reward,
    book: bool,
    max_plies: Option<u32>,
    puzzles: Option<String>,
    themes: Vec<String>,
    stockfish: Option<PathBuf>,
    /// The caller's own, which its paths start from.
    folder: PathBuf,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reward {
    Result,
    Moves,
}

pub(super) struct Rules {
    pub(super) prompter: Prompter,
    pub(super) variant: Variant,
    pub(super) reward: Reward,
    /// `None` for the rung that is nearest to the level.
    opponent: Option<Entrant>,
    side: Option<Side>,
    max_plies: u32,
    source: Source,
}

enum Source {
    /// Games, from some starts or from the usual one.
    Games(Option<Starts>),
    Puzzles(Puzzles),
}

enum Puzzles {
    /// With any of these themes.
    Fresh(Vec<String>),
    /// The puzzles of a file, and the same in the order of the seed that was last asked for.
    Listed(Vec<Puzzle>, RefCell<(Option<u64>, Vec<Puzzle>)>),
}

/// Which of its starts an environment is asked for.
pub(super) struct Choice<'a> {
    pub(super) seed: u64,
    /// The place of a puzzle among those that a run with this seed gets.
    pub(super) index: Option<usize>,
    pub(super) fen: Option<&'a str>,
    pub(super) level: f64,
    pub(super) dice: Xoshiro256PlusPlus,
}

/// Names a setting as a keyword of Python.
pub(super) struct Keywords;

impl Wording for Keywords {
    fn setting(&self, name: &str) -> String {
        name.replace('-', "_")
    }
}

impl Rules {
    pub(super) async fn new(app: &App, settings: &Settings) -> Result<Rules> {
        std::env::set_current_dir(&settings.folder)
            .map_err(|error| Error::broke(format!("cannot enter the working folder: {error}")))?;
        let protocol = ProtocolChoice::read(&settings.protocol, read_text).and_then(Prompter::new);
        let variant = Variant::named(&settings.variant)
            .ok_or_else(|| Error::in_setting("variant", "give standard or chess960"))?;
        let side = settings.color.as_ref().map(|color| color.to_lowercase().parse());
        let source = match settings.puzzles.as_deref() {
            None if !settings.themes.is_empty() => {
                return Err(Error::bad_input(
                    "only puzzles have themes",
                    words!["give ", setting("puzzles")],
                ));
            }
            None => Source::Games(
                (settings.book || variant != Variant::Standard)
                    .then(|| Starts::of_variant(variant)),
            ),
            Some(_) if variant != Variant::Standard => {
                return Err(Error::bad_input("puzzles have no variant", "drop it"));
            }
            Some(PuzzlePlan::FRESH) => {
                Source::Puzzles(Puzzles::Fresh(fresh(0, &settings.themes)?.themes().to_vec()))
            }
            Some(file) => Source::Puzzles(Puzzles::Listed(
                app.sample_puzzles(file, &settings.themes, None, &Unwatched).await?.1,
                RefCell::default(),
            )),
        };
        Ok(Rules {
            prompter: protocol.map_err(|problem| Error::in_setting("protocol", problem))?,
            side: side
                .transpose()
                .map_err(|_| Error::in_setting("color", "give white, black or random"))?,
            opponent: opponent(app, settings, variant).await?,
            reward: settings.reward,
            max_plies: settings.max_plies.unwrap_or(rules::DEFAULT_MAX_PLIES),
            variant,
            source,
        })
    }

    fn is_adaptive(&self) -> bool {
        self.opponent.is_none()
    }

    /// The least level, at which an adaptive environment begins, and the greatest.
    pub(super) fn levels(&self) -> [f64; 2] {
        let rungs = &Ladder::shipped().rungs;
        match self.source {
            Source::Games(_) => {
                [rungs[0].elo, Ladder::shipped().nearest_bot(i32::MAX / 2).elo].map(f64::from)
            }
            Source::Puzzles(_) => [400.0, 3_000.0],
        }
    }

    /// An episode's game, the trainee's side in it, and its opponent.
    pub(super) fn game(&self, mut choice: Choice<'_>) -> Result<(Setup, Side, Entrant)> {
        let starts = match &self.source {
            Source::Games(starts) => starts,
            Source::Puzzles(_) if choice.fen.is_some() => {
                return Err(Error::bad_input("a puzzle has its own position", "drop fen"));
            }
            Source::Puzzles(puzzles) => {
                let puzzle = self.puzzle(puzzles, &mut choice)?;
                return Ok((
                    puzzle.setup().map_err(Error::broke)?,
                    puzzle.solver(),
                    seated(PuzzlePlan::opponent()).expect("it is a bot"),
                ));
            }
        };
        let usual = Starts::in_variant(
            self.variant,
            Setup { max_plies: self.max_plies, ..Setup::default() },
        );
        let setup = match (choice.fen, starts) {
            (Some(fen), _) => {
                let start = StartPosition::read(fen, self.variant)
                    .map_err(|error| Error::in_setting("fen", error))?;
                Setup { fen: Some(start), ..usual }
            }
            (None, Some(starts)) => {
                let (seed, place) = choice
                    .index
                    .map_or_else(|| (choice.dice.random(), 0), |index| (choice.seed, index));
                starts.setups(seed, &usual).nth(place).unwrap_or_else(|| usual.clone())
            }
            (None, None) => usual,
        };
        let side = self.side.unwrap_or_else(|| Side::BOTH[choice.dice.random_range(0..2)]);
        let rung = || {
            PlayerConfig::of_rung(Ladder::shipped().nearest_bot(choice.level as i32), None)
                .and_then(seated)
        };
        Ok((setup, side, self.opponent.clone().or_else(rung).expect("a bot needs no Stockfish")))
    }

    fn puzzle(
        &self,
        puzzles: &Puzzles,
        Choice { seed, index, level, dice, .. }: &mut Choice<'_>,
    ) -> Result<Puzzle> {
        let distance = |rating: Option<u32>| {
            rating.map_or(0, |rating| (f64::from(rating) - *level).abs() as u32)
        };
        match (puzzles, *index) {
            (Puzzles::Fresh(themes), Some(index)) => Ok(fresh(*seed, themes)?.nth(index)),
            (Puzzles::Fresh(themes), None) => {
                let places = 0..FreshPuzzles::CYCLE.len();
                let nearest = places
                    .clone()
                    .min_by_key(|place| distance(Some(FreshPuzzles::CYCLE[*place].rating())));
                let place = nearest
                    .filter(|_| self.is_adaptive())
                    .unwrap_or_else(|| dice.random_range(places));
                Ok(fresh(dice.random(), themes)?.nth(place))
            }
            (Puzzles::Listed(all, ordered), Some(index)) => {
                let (ordered_by, puzzles) = &mut *ordered.borrow_mut();
                if ordered_by.replace(*seed) != Some(*seed) {
                    puzzles.clone_from(all);
                    shuffle(puzzles, *seed);
                }
                let too_few = || {
                    Error::bad_input(
                        format!("the set has only {} puzzles", all.len()),
                        "ask for fewer",
                    )
                };
                puzzles.get(index).cloned().ok_or_else(too_few)
            }
            (Puzzles::Listed(all, _), None) => {
                let drawn = std::iter::repeat_with(|| &all[dice.random_range(0..all.len())]);
                let choice =
                    drawn.take(if self.is_adaptive() { PUZZLES_TO_CHOOSE_FROM } else { 1 });
                Ok(choice
                    .min_by_key(|puzzle| distance(puzzle.rating))
                    .expect("one is drawn")
                    .clone())
            }
        }
    }
}

async fn opponent(app: &App, settings: &Settings, variant: Variant) -> Result<Option<Entrant>> {
    if settings.opponent == ADAPTIVE {
        return Ok(None);
    }
    let resolver = app.settings.resolver(ModelDefaults::default(), settings.stockfish.clone())?;
    let entrant = seated(resolver.resolve(&settings.opponent.parse()?)?).ok_or_else(|| {
        Error::bad_input(
            format!("the opponent '{}' is no bot or engine", settings.opponent),
            "give one like bot:600, stockfish,elo=1500 or adaptive",
        )
    })?;
    entrant.introduce().await.map_err(Error::refused)?;
    entrant.check_variant(variant).await.map_err(Error::refused)?;
    Ok(Some(entrant))
}

/// `None` unless it is a bot or an engine.
fn seated(config: PlayerConfig) -> Option<Entrant> {
    match config {
        PlayerConfig::Bot { name, bot } => Some(Entrant::bot(name, bot)),
        PlayerConfig::Engine(seat) => Some(Entrant::engine(seat, &Identities::default(), 1)),
        _ => None,
    }
}
