use std::path::Path;

use plyground_arena::{problem::setting, words};
use plyground_store::{Location, Store, StoreError, copy_with_log};
use serde::Serialize;

use crate::{App, Error, Result};

/// What a restored database holds.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Restored {
    pub runs: u64,
    pub games: u64,
    pub calls: u64,
}

impl App {
    /// Fills this database, which must hold no runs, from a backup. All of it arrives, or none.
    pub async fn restore(&self, path: &Path) -> Result<Restored> {
        let scratch = tempfile::tempdir()?;
        let backup = open_copy(path, scratch.path()).await?;
        let copied =
            async { Ok::<_, Error>(backup.copy_into(self.store().await?, false).await?) }.await;
        backup.close().await;
        let has_data = || {
            let cause = format!("{} already holds data, and was left untouched", self.location);
            Error::bad_input(cause, words!["restore into a new ", setting("db")])
        };
        let contents = copied?.ok_or_else(has_data)?;
        let [runs, games, calls] = ["runs", "games", "calls"].map(|table| contents.rows(table));
        Ok(Restored { runs, games, calls })
    }
}

/// Opens a copy of a backup. Opening the file itself would migrate it, if it is of an older release.
pub(super) async fn open_copy(path: &Path, scratch: &Path) -> Result<Store> {
    let wrong =
        |problem: String| Error::refused(format!("cannot restore '{}': {problem}", path.display()));
    let copy = scratch.join("backup");
    copy_with_log(path, &copy).map_err(|error| wrong(error.to_string()))?;
    if copy.metadata()?.len() == 0 {
        return Err(wrong("it is empty".to_owned()));
    }
    let store = Store::open(&Location::Sqlite(copy)).await.map_err(|error| match error {
        StoreError::Newer { found, supported, .. } => {
            StoreError::Newer { location: path.display().to_string(), found, supported }.into()
        }
        StoreError::Open { cause, .. } => wrong(format!("it is damaged ({cause})")),
        _ => wrong("it is not a Plyground backup".to_owned()),
    })?;
    match store.check_file().await {
        Ok(faults) if faults.is_empty() => Ok(store),
        faults => Err(wrong(format!(
            "it is damaged ({})",
            faults.map_or_else(|error| error.to_string(), |faults| faults[0].clone())
        ))),
    }
}
