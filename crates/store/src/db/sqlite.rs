use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    time::Duration,
};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use sqlx::{AnyConnection, Connection, any::AnyPoolOptions};

use super::{Database, Location, Writes, migrations, writer::Writer};
use crate::{ChessBench, Result, StoreError};

const READERS: u32 = 4;

/// Marks a file as ours in its header, where [`check_header`] looks. The number is "Plyg" in ASCII.
/// Small pages suit our small rows. Nothing is worth a sync until the file has a schema.
const CREATE: &str = "PRAGMA synchronous = OFF; PRAGMA page_size = 2048; \
                      PRAGMA application_id = 1349286247; PRAGMA journal_mode = WAL";
const CONNECT: &str = "PRAGMA busy_timeout = 30000; PRAGMA synchronous = FULL";

pub(super) const DIALECT: migrations::Dialect = migrations::Dialect {
    list_tables: "SELECT name FROM sqlite_schema WHERE type = 'table'",
    list_columns: "SELECT t.name, c.name,
                       CASE c.type WHEN 'TEXT' THEN 'text' WHEN 'BLOB' THEN 'bytes' ELSE 'integer' END,
                       NOT (c.\"notnull\" OR c.pk)
                   FROM sqlite_schema t, pragma_table_info(t.name) c
                   WHERE t.type = 'table' ORDER BY t.name, c.cid",
    list_others: "SELECT name FROM sqlite_schema WHERE type IN ('view', 'index') AND sql IS NOT NULL",
    check_integrity: Some("SELECT * FROM pragma_integrity_check WHERE integrity_check <> 'ok'"),
    begin_snapshot: "BEGIN",
    begin_long_write: "BEGIN IMMEDIATE",
    continue_numbering: None,
    skip_locked: "",
    spellings: [
        ("SERIAL_KEY", "INTEGER PRIMARY KEY"),
        ("BYTES", "BLOB"),
        ("KEYED_ROWS", "WITHOUT ROWID"),
        ("NOW_MS", "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)"),
    ],
};

pub(super) async fn open(path: &Path, location: &Location) -> Result<Database> {
    if !check_header(path).map_err(io_failure)? {
        return Err(match ChessBench::open(path).await {
            Ok(Some(_)) => StoreError::ChessBench(location.to_string()),
            _ => StoreError::NotOurs(location.to_string()),
        });
    }
    let absolute = std::path::absolute(path).map_err(io_failure)?;
    match location.is_read_only() {
        true => open_read_only(&absolute, location).await,
        false => open_for_writing(&absolute, location).await,
    }
}

async fn open_for_writing(path: &Path, location: &Location) -> Result<Database> {
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(io_failure)?;
    let url = url_of(path, "mode=rwc");

    let mut db = AnyConnection::connect(&url).await?;
    let is_due = migrations::are_due(&mut db, &DIALECT, location).await?;
    if is_due {
        create(&mut db).await?;
    }
    sqlx::raw_sql(CONNECT).execute(&mut db).await?;
    if is_due {
        let mut transaction = db.begin_with("BEGIN IMMEDIATE").await?;
        migrations::migrate(&mut transaction, &DIALECT, location).await?;
        transaction.commit().await?;
    }
    let pool = AnyPoolOptions::new()
        .max_connections(READERS)
        .test_before_acquire(false)
        .after_connect(|db, _| {
            Box::pin(async { sqlx::raw_sql(CONNECT).execute(db).await.map(drop) })
        })
        .connect_lazy(&url)?;
    Ok(Database::new(pool, &DIALECT, Writes::Grouped(Writer::spawn(db))))
}

/// One that needs migrating, or whose log needs recovering, is read from a copy.
async fn open_read_only(path: &Path, location: &Location) -> Result<Database> {
    let is_current = async {
        let mut db = AnyConnection::connect(&url_for_reading(path)?).await?;
        let is_due = migrations::are_due(&mut db, &DIALECT, location).await;
        db.close().await?;
        Ok::<_, StoreError>(!is_due?)
    };
    let (url, copy) = match is_current.await {
        Ok(true) => (url_for_reading(path)?, None),
        Ok(false) | Err(StoreError::Query(_)) => {
            let folder = tempfile::tempdir().map_err(io_failure)?;
            let copy = folder.path().join("copy");
            copy_with_log(path, &copy).map_err(io_failure)?;
            open_for_writing(&copy, location).await?.close().await;
            (url_for_reading(&copy)?, Some(folder))
        }
        Err(refusal) => return Err(refusal),
    };
    let pool = AnyPoolOptions::new().max_connections(READERS).connect_lazy(&url)?;
    Ok(Database::new(
        pool,
        &DIALECT,
        Writes::Refused { location: location.to_string(), _copy: copy },
    ))
}

/// Copies a database, with any last writes that are still in its log. The copy can be written to.
pub fn copy_with_log(from: &Path, to: &Path) -> io::Result<()> {
    let copy =
        |from: &Path, to: &Path| io::copy(&mut File::open(from)?, &mut File::create(to)?).map(drop);
    copy(from, to)?;
    if log_of(from).exists() { copy(&log_of(from), &log_of(to)) } else { Ok(()) }
}

/// A file with no log is said to be immutable, or SQLite would leave files of its own beside it.
pub(super) fn url_for_reading(path: &Path) -> Result<String> {
    let path = path.canonicalize().map_err(io_failure)?;
    Ok(url_of(&path, if log_of(&path).exists() { "mode=ro" } else { "mode=ro&immutable=1" }))
}

fn log_of(path: &Path) -> PathBuf {
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    log.into()
}

fn io_failure(error: io::Error) -> StoreError {
    StoreError::Query(error.to_string())
}

/// Whether it is a file with one of our databases in it. A pipe is not read.
pub(super) fn is_ours(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
        && check_header(path).unwrap_or(false)
}

pub(crate) fn url_of(path: &Path, options: &str) -> String {
    format!("sqlite:{}?{options}", utf8_percent_encode(&path.to_string_lossy(), NON_ALPHANUMERIC))
}

/// Whether the file is ours, empty or absent. SQLite itself would alter another program's file
/// just by opening it, if that had a journal to recover.
fn check_header(path: &Path) -> io::Result<bool> {
    let mut header = Vec::new();
    match File::open(path) {
        Ok(file) => file.take(72).read_to_end(&mut header)?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => 0,
        Err(error) => return Err(error),
    };
    Ok(header.is_empty() || header.starts_with(b"SQLite format 3\0") && header.ends_with(b"Plyg"))
}

/// Changing the journal mode does not wait for another process that is creating the same file.
async fn create(db: &mut AnyConnection) -> Result<()> {
    for _ in 0..100 {
        match sqlx::raw_sql(CREATE).execute(&mut *db).await {
            Err(error) if error.to_string().contains("locked") => {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            done => return Ok(done.map(drop)?),
        }
    }
    Err(StoreError::Query("another process keeps it locked".to_owned()))
}
