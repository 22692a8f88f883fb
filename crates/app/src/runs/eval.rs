use std::path::{Path, PathBuf};

use plyground_arena::{
    play::Starts,
    records::{Fixture, GameFiles, RunKind},
    words,
};
use plyground_game::{BySide, Side, Variant};
use plyground_players::{Protocol, Spec};

use super::{NewRun, Observer, Outcome, RunOptions};
use crate::{
    App, Result,
    files::{choose_another, writable_folder},
};

const LOG_DIR: &str = "logs";

/// The options of [`App::eval`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EvalOptions {
    /// The spec of the player to evaluate.
    pub player: String,
    pub opponents: Opponents,
    /// The player's sides, in turn. By default White, or both against several levels.
    pub sides: Option<Vec<Side>>,
    /// A book for the games to start from.
    pub openings_file: Option<PathBuf>,
    /// Where the PGN files go.
    pub pgn_dir: PathBuf,
}

/// Whom an evaluated player meets, and how often.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Opponents {
    /// Stockfish at this Elo, or at its lowest.
    Stockfish {
        elo: Option<i64>,
        games: usize,
    },
    Other {
        spec: String,
        games: usize,
    },
    /// Stockfish at each skill level, once on each side in each epoch.
    Levels {
        levels: Vec<u8>,
        epochs: usize,
    },
}

impl EvalOptions {
    pub const USUAL_PGN_DIR: &str = "pgn_output";

    pub fn new(player: impl Into<String>, opponents: Opponents) -> EvalOptions {
        EvalOptions {
            player: player.into(),
            opponents,
            sides: None,
            openings_file: None,
            pgn_dir: EvalOptions::USUAL_PGN_DIR.into(),
        }
    }
}

impl Opponents {
    fn specs(&self) -> Result<Vec<Spec>> {
        let stockfish: Spec = "stockfish".parse()?;
        Ok(match self {
            Opponents::Stockfish { elo: Some(elo), .. } => vec![stockfish.or("elo", elo)],
            Opponents::Stockfish { elo: None, .. } => vec![stockfish.or("elo", "lowest")],
            Opponents::Other { spec, .. } => vec![spec.parse()?],
            Opponents::Levels { levels, .. } => {
                levels.iter().map(|level| stockfish.clone().or("skill", level)).collect()
            }
        })
    }
}

impl App {
    /// Plays a model against Stockfish or another opponent, and leaves a PGN file for each game.
    pub async fn eval(
        &self,
        eval: &EvalOptions,
        options: &RunOptions,
        observer: &dyn Observer,
    ) -> Result<Outcome> {
        let (protocol, usual_sides): (_, &[Side]) = match eval.opponents {
            Opponents::Levels { .. } => (Protocol::Pgn, &Side::BOTH),
            _ => (Protocol::Board, &[Side::White]),
        };
        let resolver = self.resolver(options, protocol)?;
        let specs = std::iter::once(eval.player.parse()?).chain(eval.opponents.specs()?);
        let players = specs.map(|spec| Ok(resolver.resolve(&spec)?)).collect::<Result<Vec<_>>>()?;

        let sides = eval.sides.as_deref().unwrap_or(usual_sides);
        let one_epoch = (1..players.len()).flat_map(|opponent| {
            sides
                .iter()
                .map(move |own| BySide::from_fn(|side| if side == *own { 0 } else { opponent }))
        });
        let games = match eval.opponents {
            Opponents::Levels { epochs, .. } => one_epoch.clone().count() * epochs,
            Opponents::Stockfish { games, .. } | Opponents::Other { games, .. } => games,
        };
        let (seed, options) = &options.seeded();
        let per_start = one_epoch.clone().count().max(1);
        let wanted = games.div_ceil(per_start);
        let mut setup = options.setup();
        let starts = match &eval.openings_file {
            Some(path) => Some(self.starts_in(path, &mut setup, wanted).await?),
            None => {
                (setup.variant() != Variant::Standard).then(|| Starts::of_variant(setup.variant()))
            }
        };
        // Each epoch has one start, so that colours and levels meet it alike.
        let setups: Vec<_> =
            starts.iter().flat_map(|starts| starts.setups(*seed, &setup)).take(wanted).collect();
        let fixture = |(number, players): (usize, _)| Fixture {
            players,
            setup: setups.get(number / per_start).unwrap_or(&setup).clone(),
        };
        let fixtures = one_epoch.cycle().take(games).enumerate().map(fixture).collect();

        let files = Some(GameFiles {
            pgn_dir: writable_folder(&eval.pgn_dir, choose_another("output-dir"))?,
            log_dir: writable_folder(
                Path::new(LOG_DIR),
                words!["run from a folder that you can write in"],
            )?,
        });
        self.start(NewRun { kind: RunKind::Eval, players, fixtures, files }, options, observer)
            .await
    }
}
