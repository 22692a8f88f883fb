//! A user's file of openings.

use std::path::Path;

use plyground_arena::play::Starts;
use plyground_engine::{Opening, OpeningsReader};
use plyground_game::{Setup, StartPosition, Variant};

use crate::{App, Error, Result, files::read_lines, text::plural};

pub(super) fn read_openings(path: &Path, variant: Variant) -> Result<Vec<Opening>> {
    let read = || {
        let mut reader = OpeningsReader::of_variant(&path.display().to_string(), variant);
        read_lines(path)
            .try_for_each(|line| reader.push_line(&line.map_err(|error| error.to_string())?))?;
        reader.finish()
    };
    read().map_err(|problem| {
        Error::refused(format!("cannot use the openings in '{}': {problem}", path.display()))
    })
}

impl App {
    /// The starts of a run that needs about `wanted` of them. `setup` is changed to name the file.
    pub(super) async fn starts_in(
        &self,
        path: &Path,
        setup: &mut Setup,
        wanted: usize,
    ) -> Result<Starts> {
        let openings = read_openings(path, setup.variant())?;
        let file = path.display().to_string();
        let classical = StartPosition::classical(setup.variant());
        if classical.is_some()
            && openings.iter().all(|one| one.fen.is_none() || one.fen == classical)
        {
            tracing::warn!("'{file}' names no start position, so every game has the usual one");
        }
        if openings.len() < wanted {
            tracing::warn!(
                "'{file}' has only {}, so they will repeat, and players who never vary will repeat their games",
                plural(openings.len(), "opening")
            );
        }
        Ok(Starts::of_file(self.store().await?, &file, openings, setup).await?)
    }
}
