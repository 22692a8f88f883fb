use std::{
    convert::Infallible,
    fs::{self, File},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    time::Duration,
};

use plyground_arena::timestamp;
use plyground_store::{Contents, Location, Store, now_ms};
use serde_json::json;

use super::restore::open_copy;
use crate::{
    app::App,
    error::{Error, Result},
    files::writable_folder,
    settings::BackupSection,
    show,
};

/// Only files that a schedule wrote are ever deleted.
const SCHEDULED_PREFIX: &str = "plyground-scheduled-";
const POLL_INTERVAL: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(
    after_help = "The file is a SQLite database, whichever kind it was taken from. It never replaces another.

Example:
  plyground backup --verify"
)]
pub(crate) struct Args {
    /// The file to write, or a folder for it [default: backups/plyground-DATE-TIME.sqlite3]
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,

    /// Restore it into a scratch database, and compare every row
    #[arg(long)]
    verify: bool,

    /// Leave out who uses the database, so that a developer can have the rest
    #[arg(long)]
    scrub: bool,
}

pub(crate) async fn run(app: &App, Args { output, verify, scrub }: Args) -> Result {
    let store = app.existing_store().await?;
    let path = match output {
        Some(file) if !file.is_dir() && !file.as_os_str().as_encoded_bytes().ends_with(b"/") => {
            file
        }
        folder => {
            let folder = folder.unwrap_or_else(|| app.settings.backup().folder.clone());
            let free = |later: i64| {
                Some(dated(&folder, "plyground-", now_ms() + 1_000 * later))
                    .filter(|path| !path.exists())
            };
            (0..).find_map(free).expect("some name is free")
        }
    };
    let contents = take(store, &path, verify, scrub).await?;
    let (games, bytes) = (contents.rows("games"), path.metadata()?.len());
    if app.json {
        let output = path.to_string_lossy();
        return show::json(
            &json!({"output": output, "games": games, "bytes": bytes, "verified": verify, "scrubbed": scrub}),
        );
    }
    let verified = if verify { " It restores to the same rows." } else { "" };
    show::line(format!(
        "Wrote {} to {}, in {} bytes.{verified}",
        show::plural(games, "game"),
        path.display(),
        show::count(bytes)
    ))
}

/// Takes the backups that the settings ask for. Of all the workers that have them, one takes each.
pub(super) async fn on_schedule(app: &App, store: &Store) -> Infallible {
    let settings = app.settings.backup();
    let Some(cron) = &settings.schedule else { return std::future::pending().await };
    let mut due_at = None;
    loop {
        if let Ok(now) = store.now().await {
            if let Some(at) = due_at.filter(|at| *at <= now)
                && let Err(error) = take_scheduled(store, settings, at).await
            {
                tracing::error!("the backup failed: {error}");
            }
            due_at = due_at.filter(|at| *at > now).or_else(|| cron.next_after(now));
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

async fn take_scheduled(store: &Store, settings: &BackupSection, due_at: i64) -> Result {
    if !store.claim_chore("backup", due_at).await? {
        return Ok(());
    }
    let path = dated(&settings.folder, SCHEDULED_PREFIX, due_at);
    take(store, &path, settings.verify, settings.scrub).await?;
    tracing::info!("wrote {}", path.display());

    let entries = fs::read_dir(&settings.folder)?.flatten();
    let scheduled =
        entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(SCHEDULED_PREFIX));
    let mut paths: Vec<_> = scheduled.map(|entry| entry.path()).collect();
    paths.sort();
    let spare = paths.len().saturating_sub(settings.keep.map_or(usize::MAX, usize::from));
    Ok(paths[..spare].iter().try_for_each(fs::remove_file)?)
}

/// The file appears only once it is whole, and checked if it is to be.
async fn take(store: &Store, path: &Path, verifies: bool, scrubs: bool) -> Result<Contents> {
    let exists =
        || Error::BadInput(format!("'{}' already exists; choose another --output", path.display()));
    if path.symlink_metadata().is_ok() {
        return Err(exists());
    }
    let folder = writable_folder(
        Path::new(".").join(path).parent().unwrap_or(path),
        "choose another --output",
    )?;
    fs::create_dir_all(&folder)?;
    let scratch = tempfile::Builder::new().prefix(".backup").tempdir_in(&folder)?;
    let draft = scratch.path().join("draft");
    let contents = copy(store, &draft, scrubs).await?;

    if verifies {
        let (backup, restored) =
            (open_copy(&draft, scratch.path()).await?, scratch.path().join("restored"));
        let copied = copy(&backup, &restored, false).await;
        backup.close().await;
        let restored = copied.and(Ok(Store::open(&Location::Sqlite(restored)).await?))?;
        let found = restored.contents().await;
        restored.close().await;
        let differing = contents.tables_that_differ_from(&found?);
        if !differing.is_empty() {
            return Err(Error::Failed(format!(
                "the backup does not restore to the same {}",
                differing.join(", ")
            )));
        }
    }
    fs::set_permissions(&draft, fs::Permissions::from_mode(0o600))?;
    File::open(&draft)?.sync_all()?;
    tempfile::TempPath::try_from_path(&draft)?.persist_noclobber(path).map_err(|failure| {
        match failure.error.kind() {
            std::io::ErrorKind::AlreadyExists => exists(),
            _ => failure.error.into(),
        }
    })?;
    Ok(contents)
}

async fn copy(store: &Store, to: &Path, scrubs: bool) -> Result<Contents> {
    let target = Store::open(&Location::Sqlite(to.to_owned())).await?;
    let copied = store.copy_into(&target, scrubs).await;
    target.close().await;
    copied?.ok_or_else(|| Error::Failed(format!("'{}' is not empty", to.display())))
}

fn dated(folder: &Path, prefix: &str, ms: i64) -> PathBuf {
    folder.join(format!("{prefix}{}.sqlite3", timestamp(ms).strftime("%Y%m%d-%H%M%S")))
}
