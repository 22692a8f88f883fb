//! The backups that workers take.

use std::{convert::Infallible, fs, time::Duration};

use plyground_store::Store;

use super::{dated, take};
use crate::{Result, settings::BackupSection};

/// Starts the name of a scheduled backup. No other file is ever deleted.
const SCHEDULED_PREFIX: &str = "plyground-scheduled-";
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Takes the backups that the settings ask for. Of all the workers that have them, one takes each.
pub(crate) async fn on_schedule(store: &Store, settings: &BackupSection) -> Infallible {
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
