use sqlx::{AnyConnection, AssertSqlSafe};

use super::Location;
use crate::{Result, StoreError, replays};

/// In order. A database's format version is how many of these it has had.
const MIGRATIONS: &[&str] = &[
    include_str!("../../migrations/0001_initial.sql"),
    include_str!("../../migrations/0002_provenance.sql"),
];

/// How one database spells what the migrations and the shared queries leave open.
pub(crate) struct Dialect {
    /// Selects the `name` of every table.
    pub(crate) list_tables: &'static str,
    /// Selects each column's table, name, type (`integer`, `text` or `bytes`) and whether it may be
    /// NULL, in order.
    pub(crate) list_columns: &'static str,
    /// Selects the names of the views, and of the indexes that the migrations name.
    pub(crate) list_others: &'static str,
    /// Selects a line for each fault in the file.
    pub(crate) check_integrity: Option<&'static str>,
    /// Begins a transaction that sees one moment, however long it takes.
    pub(crate) begin_snapshot: &'static str,
    /// Begins one that writes, with no limit on its time.
    pub(crate) begin_long_write: &'static str,
    /// Makes `TABLE` number its next row after those that were copied in.
    pub(crate) continue_numbering: Option<&'static str>,
    /// Ends a SELECT that picks work, so that two workers pick different rows.
    pub(crate) skip_locked: &'static str,
    pub(super) spellings: [(&'static str, &'static str); 4],
}

/// Whether the database needs [`migrate`]. Only reads, so what it refuses is left untouched.
pub(super) async fn are_due(
    db: &mut AnyConnection,
    dialect: &Dialect,
    location: &Location,
) -> Result<bool> {
    Ok(version(db, dialect, location).await? < MIGRATIONS.len())
}

/// The caller holds a transaction that keeps other processes out.
pub(super) async fn migrate(
    db: &mut AnyConnection,
    dialect: &Dialect,
    location: &Location,
) -> Result<()> {
    let mut script =
        "CREATE TABLE IF NOT EXISTS plyground_format (version BIGINT NOT NULL);".to_owned();
    let found = version(db, dialect, location).await?;
    script.extend(MIGRATIONS[found..].iter().copied());
    for (placeholder, spelling) in dialect.spellings {
        script = script.replace(placeholder, spelling);
    }
    script += &format!(
        "DELETE FROM plyground_format; INSERT INTO plyground_format VALUES ({});",
        MIGRATIONS.len()
    );
    sqlx::raw_sql(AssertSqlSafe(script)).execute(&mut *db).await?;
    // Format 1 ranked replays.
    if found == 1 {
        replays::mark_all(db).await?;
    }
    Ok(())
}

/// Its format, or 0 if it is empty.
pub(super) async fn version(
    db: &mut AnyConnection,
    dialect: &Dialect,
    location: &Location,
) -> Result<usize> {
    let tables: Vec<String> = sqlx::query_scalar(dialect.list_tables).fetch_all(&mut *db).await?;
    if tables.is_empty() {
        return Ok(0);
    }
    if !tables.iter().any(|name| name == "plyground_format") {
        return Err(StoreError::NotOurs(location.to_string()));
    }
    let found: i64 =
        sqlx::query_scalar("SELECT version FROM plyground_format").fetch_one(db).await?;
    usize::try_from(found).ok().filter(|found| *found <= MIGRATIONS.len()).ok_or_else(|| {
        StoreError::Newer {
            location: location.to_string(),
            found,
            supported: MIGRATIONS.len() as i64,
        }
    })
}
