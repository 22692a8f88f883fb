pub(crate) mod chessbench;
mod pgn;

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use plyground_store::{ChessBench, Import, ImportedGame, Store};
use serde::Serialize;
use serde_json::json;

use crate::{
    app::App,
    error::{Error, Result},
    show,
};

#[derive(clap::Args)]
#[command(
    after_help = "A game that cannot be trusted is skipped and named. Importing a file again adds nothing.
Imported games are rated on a board of their own.

Example:
  plyground import old_games/ tournament.pgn"
)]
pub(crate) struct Args {
    /// PGN files, folders in which to find them, or a ChessBench competition.sqlite3
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Skipped {
    file: String,
    /// Its place in the file, from 1. `None` if the trouble is with the file itself.
    game: Option<u64>,
    reason: String,
}

struct Importer<'a> {
    store: &'a Store,
    import: Import,
    batch: Vec<ImportedGame>,
    skipped: Vec<Skipped>,
    found_any_game: bool,
}

pub(crate) async fn run(app: &App, args: Args) -> Result {
    let (mut files, mut folders) = (Vec::new(), HashSet::new());
    for path in &args.paths {
        find_files(path, &mut files, &mut folders).map_err(|error| {
            Error::BadInput(format!("cannot read '{}': {error}", path.display()))
        })?;
    }
    let (import, batch, skipped) = Default::default();
    let mut importer =
        Importer { store: app.store().await?, import, batch, skipped, found_any_game: false };
    for file in &files {
        match ChessBench::open(file).await {
            Ok(Some(database)) => importer.read_chessbench(file, database).await?,
            Ok(None) => importer.read_pgn(file).await?,
            Err(error) => importer.skipped.push(Skipped {
                file: file.display().to_string(),
                game: None,
                reason: format!("it cannot be read: {error}"),
            }),
        }
    }
    importer.flush().await?;

    let Importer { import: Import { imported, duplicates, .. }, skipped, found_any_game, .. } =
        importer;
    if app.json {
        show::json(&json!({"imported": imported, "duplicates": duplicates, "skipped": skipped}))?;
    } else if found_any_game {
        for Skipped { file, game, reason } in &skipped {
            show::line(format!(
                "Skipped {file}{}: {reason}",
                game.map(|game| format!(", game {game}")).unwrap_or_default()
            ))?;
        }
        let imported = show::plural(imported, "game");
        show::line(format!(
            "Imported {imported}; {duplicates} already there, {} skipped.",
            skipped.len()
        ))?;
    }
    let why = skipped.first().map(|first| format!(" ({})", first.reason)).unwrap_or_default();
    let nothing = || {
        Error::BadInput(format!(
            "no game was found in '{}'{why}; give PGN files or a ChessBench database",
            args.paths[0].display()
        ))
    };
    if found_any_game { Ok(()) } else { Err(nothing()) }
}

/// A file is taken whatever its name. In a folder, only `.pgn` files are.
fn find_files(
    path: &Path,
    files: &mut Vec<PathBuf>,
    folders: &mut HashSet<PathBuf>,
) -> std::io::Result<()> {
    if !fs::metadata(path)?.is_dir() {
        files.push(path.to_owned());
    } else if folders.insert(path.canonicalize()?) {
        let mut entries = fs::read_dir(path)?
            .map(|entry| Ok(entry?.path()))
            .collect::<std::io::Result<Vec<_>>>()?;
        entries.sort();
        for entry in entries {
            if entry.is_dir() {
                find_files(&entry, files, folders)?;
            } else if entry
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("pgn"))
            {
                files.push(entry);
            }
        }
    }
    Ok(())
}

impl Importer<'_> {
    async fn flush_if_full(&mut self, games: usize) -> Result {
        if self.batch.len() >= games { self.flush().await } else { Ok(()) }
    }

    async fn flush(&mut self) -> Result {
        self.import = self
            .store
            .import(std::mem::take(&mut self.import), std::mem::take(&mut self.batch))
            .await?;
        Ok(())
    }
}
