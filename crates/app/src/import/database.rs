//! Importing another Plyground database, or a backup of one.

use std::path::Path;

use plyground_arena::{problem::command, records::verify, words};
use plyground_store::{Location, Merged, Store, StoreError};

use super::Importer;
use crate::{Error, Result, text::plural};

/// The database that a path or URL names, if it names one of ours.
pub(super) fn named_by(path: &Path) -> Result<Option<Location>> {
    let location = match path.to_str().filter(|text| text.contains("://")) {
        Some(url) => url.parse().map_err(Error::refused)?,
        None => Location::Sqlite(path.to_owned()),
    };
    Ok(Some(location).filter(Location::may_be_a_database))
}

/// Whether two locations are known to be one.
pub(super) fn is_same(a: &Location, b: &Location) -> bool {
    match (a, b) {
        (Location::Sqlite(a), Location::Sqlite(b)) => {
            a.canonicalize().is_ok_and(|a| b.canonicalize().ok() == Some(a))
        }
        _ => a == b,
    }
}

impl Importer<'_> {
    /// It works from a copy, which is of one moment and of this release's format, and is checked first.
    pub(super) async fn read_database(&mut self, source: &Location) -> Result {
        let scratch = tempfile::tempdir()?;
        let copy = Store::open(&Location::Sqlite(scratch.path().join("copy"))).await?;
        let merged = self.merge(source, &copy).await;
        copy.close().await;
        let Merged { runs, games, duplicates, unfinished, diverged, .. } = merged?;

        self.found_any_game = true;
        self.merged.games += games;
        self.merged.duplicates += duplicates;
        self.merged.runs.extend(runs);
        if unfinished > 0 {
            let games = plural(unfinished, "unfinished game");
            self.skip_file(source, format!("it has {games}; import it again once they are over"));
        }
        if diverged > 0 {
            let games = plural(diverged, "game");
            self.skip_file(
                source,
                format!("another copy of the same run has taken the place of {games}"),
            );
        }
        Ok(())
    }

    async fn merge(&self, source: &Location, copy: &Store) -> Result<Merged> {
        let unsound = |fault: String| {
            let advice = words!["have its owner check it with: ", command("verify")];
            Error::bad_input(format!("cannot import {source}: {fault}"), advice)
        };
        copy.fill_from(source).await.map_err(|error| match error {
            StoreError::Newer { .. } => error.into(),
            StoreError::NotOurs(_) => {
                Error::refused(format!("{source} is not a Plyground database"))
            }
            StoreError::Open { cause, .. } => {
                Error::refused(format!("cannot open {source}: {cause}"))
            }
            StoreError::Query(fault) | StoreError::Damaged(fault) => unsound(fault),
            other => other.into(),
        })?;
        let merge = async {
            match verify(copy).await?.problems.into_iter().next() {
                Some(fault) => Err(StoreError::Damaged(fault)),
                None => self.store.merge(copy).await,
            }
        };
        merge.await.map_err(|error| match error {
            StoreError::Damaged(fault) => unsound(fault),
            other => other.into(),
        })
    }
}
