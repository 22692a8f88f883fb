//! Copying the database to a file, and back.

mod restore;
mod schedule;

use std::{
    fs,
    fs::File,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use plyground_arena::records::{Verification, timestamp, verify};
use plyground_store::{Contents, Location, Store, now_ms};
pub use restore::Restored;
use restore::open_copy;
pub(crate) use schedule::on_schedule;
use serde::Serialize;

use crate::{
    App, Error, Result, Work,
    files::{choose_another, writable_folder},
};

/// The options of [`App::backup`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BackupOptions {
    /// The file to write, or a folder for it. By default, the settings' folder.
    pub output: Option<PathBuf>,
    /// Restore it into a scratch database, and compare every row.
    pub verify: bool,
    /// Leave out who uses the database.
    pub scrub: bool,
}

/// A backup that was written.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Backup {
    pub output: String,
    pub games: u64,
    pub bytes: u64,
    pub verified: bool,
    pub scrubbed: bool,
}

/// What a check of the whole database found.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Verified {
    pub ok: bool,
    #[serde(flatten)]
    pub found: Verification,
}

impl App {
    /// Copies the database to a new SQLite file, while games go on.
    pub async fn backup(&self, options: &BackupOptions) -> Result<Backup> {
        let store = self.existing_store().await?;
        let is_a_file = |path: &&PathBuf| {
            !path.is_dir() && !path.as_os_str().as_encoded_bytes().ends_with(b"/")
        };
        let path = options.output.as_ref().filter(is_a_file).cloned().unwrap_or_else(|| {
            let folder = options.output.as_ref().unwrap_or(&self.settings.backup().folder);
            let mut names =
                (0..).map(|later| dated(folder, "plyground-", now_ms() + 1_000 * later));
            names.find(|path| !path.exists()).expect("some name is free")
        });
        let contents = take(store, &path, options.verify, options.scrub).await?;
        Ok(Backup {
            output: path.to_string_lossy().into_owned(),
            games: contents.rows("games"),
            bytes: path.metadata()?.len(),
            verified: options.verify,
            scrubbed: options.scrub,
        })
    }

    /// Replays every stored game, and checks its result and totals. It changes nothing.
    pub fn verify<'a>(&'a self) -> Work<'a, Verified> {
        Box::pin(async move {
            let found = verify(self.existing_store().await?).await?;
            Ok(Verified { ok: found.problems.is_empty(), found })
        })
    }
}

/// Writes a backup. The file appears only once it is whole, and checked if it is to be.
async fn take(store: &Store, path: &Path, verifies: bool, scrubs: bool) -> Result<Contents> {
    let exists = || {
        Error::bad_input(format!("'{}' already exists", path.display()), choose_another("output"))
    };
    if path.symlink_metadata().is_ok() {
        return Err(exists());
    }
    let folder = writable_folder(
        Path::new(".").join(path).parent().unwrap_or(path),
        choose_another("output"),
    )?;
    fs::create_dir_all(&folder)?;
    let scratch = tempfile::Builder::new().prefix(".backup").tempdir_in(&folder)?;
    let draft = scratch.path().join("draft");
    let contents = copy(store, &draft, scrubs).await?;

    if verifies {
        let backup = open_copy(&draft, scratch.path()).await?;
        let restored = scratch.path().join("restored");
        let copied = copy(&backup, &restored, false).await;
        backup.close().await;
        let restored = copied.and(Ok(Store::open(&Location::Sqlite(restored)).await?))?;
        let found = restored.contents().await;
        restored.close().await;
        let differing = contents.tables_that_differ_from(&found?);
        if !differing.is_empty() {
            return Err(Error::broke(format!(
                "the backup does not restore to the same {}",
                differing.join(", ")
            )));
        }
    }
    fs::set_permissions(&draft, fs::Permissions::from_mode(0o600))?;
    let file = File::open(&draft)?;
    tokio::task::spawn_blocking(move || file.sync_all()).await.map_err(Error::broke)??;
    tempfile::TempPath::try_from_path(&draft)?.persist_noclobber(path).map_err(|failure| {
        match failure.error.kind() {
            std::io::ErrorKind::AlreadyExists => exists(),
            _ => failure.error.into(),
        }
    })?;
    Ok(contents)
}

fn copy<'a>(store: &'a Store, to: &'a Path, scrubs: bool) -> Work<'a, Contents> {
    Box::pin(async move {
        let target = Store::open(&Location::Sqlite(to.to_owned())).await?;
        let copied = store.copy_into(&target, scrubs).await;
        target.close().await;
        copied?.ok_or_else(|| Error::broke(format!("'{}' is not empty", to.display())))
    })
}

fn dated(folder: &Path, prefix: &str, ms: i64) -> PathBuf {
    folder.join(format!("{prefix}{}.sqlite3", timestamp(ms).strftime("%Y%m%d-%H%M%S")))
}
