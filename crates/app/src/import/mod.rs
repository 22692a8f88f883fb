//! Storing the games of PGN files, and of ChessBench and Plyground databases.

pub(crate) mod chessbench;
mod database;
mod files;
mod judged;
mod pgn;

use std::{collections::HashMap, num::NonZero, path::PathBuf};

use plyground_arena::{problem::setting, words};
use plyground_store::{ChessBench, Import, ImportedGame, Merged, RunId, Store};
use serde::Serialize;

use self::files::Files;
use crate::{App, Error, Result, Work, tag::Tag, text::plural};

/// What an import stored, and what it did not.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Imported {
    pub imported: u64,
    /// Games that were already there.
    pub duplicates: u64,
    /// The runs that the games went into.
    pub runs: Vec<RunId>,
    pub skipped: Vec<Skipped>,
    /// Games with the tags and moves of another in this import, which were not taken for duplicates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alike: Option<NonZero<u64>>,
    /// Set if no file held any game.
    #[serde(skip)]
    pub failure: Option<Error>,
}

/// A game or a file that could not be trusted.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    pub file: String,
    /// Its place in the file, from 1. `None` if the trouble is with the file itself.
    pub game: Option<u64>,
    pub reason: String,
}

struct Importer<'a> {
    store: &'a Store,
    import: Import,
    /// What came from other Plyground databases.
    merged: Merged,
    batch: Vec<ImportedGame>,
    skipped: Vec<Skipped>,
    found_any_game: bool,
    /// How often each game has come up, in whatever file: two that are alike are two games.
    seen: HashMap<[u8; 16], u32>,
    passed_over: Vec<String>,
}

impl App {
    /// Imports files, folders of them, `postgres://` URLs, and with `-` standard input. Importing one
    /// again adds nothing. The runs that gain games get the `tags`.
    pub fn import<'a>(&'a self, paths: &'a [PathBuf], tags: &'a [Tag]) -> Work<'a, Imported> {
        Box::pin(async move {
            let mut files = Files::default();
            let mut databases = Vec::new();
            for path in paths {
                let unreadable =
                    |error| Error::refused(format!("cannot read '{}': {error}", path.display()));
                match database::named_by(path)? {
                    Some(source) if database::is_same(&source, &self.location) => {
                        let advice =
                            words!["name the database to import into with ", setting("db")];
                        return Err(Error::bad_input(
                            format!("{source} is this very database"),
                            advice,
                        ));
                    }
                    Some(source) => databases.push(source),
                    None => files.add(path).map_err(unreadable)?,
                }
            }
            let mut importer = Importer {
                store: self.store().await?,
                import: Import::default(),
                merged: Merged::default(),
                batch: Vec::new(),
                skipped: Vec::new(),
                found_any_game: false,
                seen: HashMap::new(),
                passed_over: files.passed_over,
            };
            for source in &databases {
                importer.read_database(source).await?;
            }
            for file in &files.found {
                match ChessBench::open(file).await {
                    Ok(Some(database)) => importer.read_chessbench(file, database).await?,
                    Ok(None) => importer.read_file(file).await?,
                    Err(error) => {
                        importer.skip_file(file.display(), format!("it cannot be read: {error}"))
                    }
                }
            }
            importer.flush().await?;
            let imported = importer.report(paths);
            for run in &imported.runs {
                self.store().await?.add_tags(*run, &Tag::texts(tags)).await?;
            }
            Ok(imported)
        })
    }
}

impl Importer<'_> {
    fn report(self, paths: &[PathBuf]) -> Imported {
        if let Some(first) = self.passed_over.first() {
            tracing::warn!(
                "passed over {} not named as PGN, or unpacked already, such as {first}; name a file to import it",
                plural(self.passed_over.len(), "file")
            );
        }
        let failure = (!self.found_any_game).then(|| {
            let path = paths.first().cloned().unwrap_or_default();
            let why = self.skipped.first().map(|first| format!(" ({})", first.reason));
            let cause =
                format!("no game was found in '{}'{}", path.display(), why.unwrap_or_default());
            Error::bad_input(cause, "give PGN files or a ChessBench database, or the file of a Plyground database or backup")
        });
        Imported {
            imported: self.import.imported + self.merged.games,
            duplicates: self.import.duplicates + self.merged.duplicates,
            runs: self.merged.runs.into_iter().chain(self.import.run()).collect(),
            skipped: self.skipped,
            alike: NonZero::new(self.seen.into_values().map(u64::from).sum()),
            failure,
        }
    }

    fn skip_file(&mut self, file: impl ToString, reason: String) {
        self.skipped.push(Skipped { file: file.to_string(), game: None, reason });
    }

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
