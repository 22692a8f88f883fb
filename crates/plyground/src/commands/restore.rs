use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use plyground_store::{Contents, Location, Store, StoreError};
use serde_json::json;

use crate::{
    app::App,
    error::{Error, Result},
    show,
};

#[derive(clap::Args)]
#[command(
    after_help = "The database that --db names must hold no runs. All of the backup arrives, or none.

Example, from a laptop to a server:
  plyground backup --output move.sqlite3
  plyground restore move.sqlite3 --db postgres://plyground@db.example/plyground"
)]
pub(crate) struct Args {
    /// A file that `backup` wrote
    path: PathBuf,
}

pub(crate) async fn run(app: &App, Args { path }: Args) -> Result {
    let scratch = tempfile::tempdir()?;
    let backup = open_copy(&path, scratch.path()).await?;
    let restored =
        async { Ok::<_, Error>(backup.copy_into(app.store().await?, false).await?) }.await;
    backup.close().await;
    let has_data = || {
        Error::BadInput(format!(
            "{} already holds data, and was left untouched; restore into a new --db",
            app.location
        ))
    };
    let contents: Contents = restored?.ok_or_else(has_data)?;
    let (runs, games) = (contents.rows("runs"), contents.rows("games"));
    match app.json {
        true => show::json(&json!({"runs": runs, "games": games, "calls": contents.rows("calls")})),
        false => show::line(format!(
            "Restored {} and {} into {}.",
            show::plural(runs, "run"),
            show::plural(games, "game"),
            app.location
        )),
    }
}

/// Opening a backup of an older release migrates it, so only a copy is ever opened.
pub(super) async fn open_copy(path: &Path, scratch: &Path) -> Result<Store> {
    let wrong = |problem: String| {
        Error::BadInput(format!("cannot restore '{}': {problem}", path.display()))
    };
    let copy = |suffix: &str| {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        io::copy(
            &mut File::open(name)?,
            &mut File::create(scratch.join(format!("backup{suffix}")))?,
        )
    };
    if copy("").map_err(|error| wrong(error.to_string()))? == 0 {
        return Err(wrong("it is empty".to_owned()));
    }
    // It may be a database that was in use, whose last writes are still in its log.
    copy("-wal").or_else(|error| {
        if error.kind() == io::ErrorKind::NotFound { Ok(0) } else { Err(error) }
    })?;
    let store =
        Store::open(&Location::Sqlite(scratch.join("backup"))).await.map_err(
            |error| match error {
                StoreError::Newer { found, supported, .. } => {
                    StoreError::Newer { location: path.display().to_string(), found, supported }
                        .into()
                }
                StoreError::Open { cause, .. } => wrong(format!("it is damaged ({cause})")),
                _ => wrong("it is not a Plyground backup".to_owned()),
            },
        )?;
    match store.check_file().await {
        Ok(faults) if faults.is_empty() => Ok(store),
        faults => Err(wrong(format!(
            "it is damaged ({})",
            faults.map_or_else(|error| error.to_string(), |faults| faults[0].clone())
        ))),
    }
}
