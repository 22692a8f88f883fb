use std::path::{Path, PathBuf};

use plyground_arena::{kinds::Calibration, records::RunKind};
use plyground_engine::Ladder;

use super::{NewRun, Observer, Outcome, RunOptions};
use crate::{App, Error, Result, files::read_text};

/// The options of [`App::calibrate`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CalibrateOptions {
    pub games_per_step: usize,
    /// A ladder's file, whose rungs are measured in place of the shipped ones.
    pub rungs: Option<PathBuf>,
}

impl CalibrateOptions {
    pub fn new(games_per_step: usize) -> CalibrateOptions {
        CalibrateOptions { games_per_step, rungs: None }
    }
}

impl App {
    /// Measures the ladder's ratings by playing it.
    pub async fn calibrate(
        &self,
        calibrate: &CalibrateOptions,
        options: &RunOptions,
        observer: &dyn Observer,
    ) -> Result<Outcome> {
        let ladder = match &calibrate.rungs {
            Some(path) => {
                read_ladder(path).map_err(|problem| Error::in_setting("rungs", problem))?
            }
            None => Ladder::shipped().clone(),
        };
        let stockfish = self.stockfish(options.stockfish.clone())?;
        let (seed, options) = &options.seeded();
        let Calibration { players, fixtures } = Calibration::plan(
            &ladder,
            &stockfish,
            calibrate.games_per_step,
            *seed,
            &options.setup(),
        );
        self.start(
            NewRun { kind: RunKind::Calibration, players, fixtures, files: None },
            options,
            observer,
        )
        .await
    }
}

fn read_ladder(path: &Path) -> Result<Ladder, String> {
    let ladder: Ladder = serde_json::from_str(&read_text(path)?)
        .map_err(|error| format!("'{}': {error}", path.display()))?;
    if ladder.rungs.is_empty() {
        Err(format!("'{}' lists no rungs", path.display()))
    } else {
        Ok(ladder)
    }
}
