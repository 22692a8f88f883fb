//! Copying a whole database into an empty one, of either kind.

use std::collections::BTreeMap;

use futures_util::TryStreamExt;
use sha2::{Digest, Sha256};
use sqlx::{Any, AssertSqlSafe, Connection, Transaction};

use crate::{
    Location, Result, Store, StoreError,
    cells::{Cell, Column, cells, insertion},
    db::Database,
};

/// Each comes after those that it refers to.
const TABLES: &[&str] = &[
    "owners",
    "runs",
    "run_tags",
    "labels",
    "books",
    "schedules",
    "chores",
    "cooldowns",
    "entrants",
    "byes",
    "games",
    "reused_games",
    "users",
    "challenges",
    "actions",
    "flags",
    "steps",
    "analyses",
    "event_blocks",
    "calls",
    "seat_totals",
    "accounts",
    "halt",
    "shelves",
    "listings",
    "anchors",
    "anchor_files",
];
/// A copy has no use for these.
const DISPOSABLE: &[&str] = &["plyground_format", "deltas", "audience", "sessions"];
/// Those whose rows would be somebody's work.
const PRECIOUS: &[&str] = &["runs", "schedules"];
/// A copy's leases have all run out, so that the first process to open it takes everything over.
const ALWAYS_REPLACED: &[(&str, &str)] = &[("owners.expires_at", "CAST(0 AS BIGINT)")];
/// What says who uses the database.
const SCRUBBED: &[(&str, &str)] = &[
    ("owners.machine", "''"),
    ("users.identity", "CAST(id AS TEXT)"),
    ("users.name", "CAST(NULL AS TEXT)"),
    ("users.email", "CAST(NULL AS TEXT)"),
    ("entrants.name", "CASE WHEN contestant = 'human' THEN 'Anonymous' ELSE name END"),
];
const ROWS_PER_STATEMENT: usize = 100;
const BYTES_PER_STATEMENT: usize = 4 << 20;

/// Of each table, how many rows it has and a hash of them that does not depend on their order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contents(BTreeMap<&'static str, (u64, u128)>);

impl Contents {
    pub fn rows(&self, table: &str) -> u64 {
        self.0.get(table).map_or(0, |(rows, _)| *rows)
    }

    pub fn tables_that_differ_from(&self, other: &Contents) -> Vec<&'static str> {
        TABLES.iter().copied().filter(|table| self.0.get(table) != other.0.get(table)).collect()
    }

    fn add(&mut self, table: &'static str, row: &[Cell]) {
        let mut hasher = Sha256::new();
        for cell in row {
            hasher.update(cell.bytes().map_or(u64::MAX, |bytes| bytes.len() as u64).to_le_bytes());
            hasher.update(cell.bytes().unwrap_or_default());
        }
        let (digest, (rows, sum)) = (hasher.finalize(), self.0.entry(table).or_default());
        (*rows, *sum) = (
            *rows + 1,
            sum.wrapping_add(u128::from_le_bytes(std::array::from_fn(|at| digest[at]))),
        );
    }
}

impl Store {
    /// Copies this database as it is at one moment, while others go on writing. All of it arrives
    /// or none. `None`, and nothing is changed, if `target` holds anybody's work.
    pub async fn copy_into(&self, target: &Store, scrubs: bool) -> Result<Option<Contents>> {
        // Their names go into statements, so only those of our own schema are taken.
        let known = target.columns().await?;
        let mut columns = self.columns().await?;
        columns
            .retain(|column| known.iter().any(|ours| (&ours.0, &ours.1) == (&column.0, &column.1)));
        let mut connection = target.db.pool().acquire().await?;
        let mut writing = connection.begin_with(target.db.dialect().begin_long_write).await?;
        for table in PRECIOUS {
            let any = sqlx::query(AssertSqlSafe(format!("SELECT 1 FROM {table} LIMIT 1")));
            if any.fetch_optional(&mut *writing).await?.is_some() {
                return Ok(None);
            }
        }
        for table in ["sessions"].iter().chain(TABLES.iter().rev()) {
            sqlx::query(AssertSqlSafe(format!("DELETE FROM {table}")))
                .execute(&mut *writing)
                .await?;
        }
        let contents = self.read_all(&columns, scrubs, Some(&mut writing)).await?;
        if let Some(statement) = target.db.dialect().continue_numbering {
            for table in ["runs", "entrants", "games", "calls", "users", "actions", "flags"] {
                sqlx::query(AssertSqlSafe(statement.replace("TABLE", table)))
                    .execute(&mut *writing)
                    .await?;
            }
        }
        writing.commit().await?;
        Ok(Some(contents))
    }

    /// Fills this new database with another of any released format, less all that says who uses it.
    /// The other is only read.
    pub async fn fill_from(&self, source: &Location) -> Result<()> {
        let source = Store::over(Database::open_untouched(source).await?);
        let copied = source.copy_into(self, true).await;
        source.close().await;
        copied?;
        let as_migrated = "UPDATE runs SET uid = created_at || '-' || id WHERE uid IS NULL";
        self.db.execute(sqlx::query(as_migrated)).await.map(drop)
    }

    pub async fn contents(&self) -> Result<Contents> {
        self.read_all(&self.columns().await?, false, None).await
    }

    /// A line for each column, view and named index, which is the same on both kinds of database.
    /// It fails if there is a table that a copy would leave out.
    pub async fn describe_schema(&self) -> Result<Vec<String>> {
        let columns = self.columns().await?.into_iter();
        let columns = columns
            .map(|(table, name, kind, may_be_null)| format!("{table}.{name} {kind} {may_be_null}"));
        let others: Vec<String> =
            sqlx::query_scalar(self.db.dialect().list_others).fetch_all(self.db.pool()).await?;
        let tables: Vec<String> =
            sqlx::query_scalar(self.db.dialect().list_tables).fetch_all(self.db.pool()).await?;
        if let Some(unknown) = tables
            .iter()
            .find(|name| !DISPOSABLE.contains(&name.as_str()) && !TABLES.contains(&name.as_str()))
        {
            return Err(StoreError::damaged(format!("it has an unknown table, {unknown}")));
        }
        let mut lines: Vec<_> = columns.chain(others).collect();
        lines.sort();
        Ok(lines)
    }

    async fn read_all(
        &self,
        all_columns: &[Column],
        scrubs: bool,
        mut copy: Option<&mut Transaction<'_, Any>>,
    ) -> Result<Contents> {
        let mut contents = Contents::default();
        let mut snapshot = self.db.pool().begin_with(self.db.dialect().begin_snapshot).await?;
        for table in TABLES {
            let columns: Vec<_> = all_columns.iter().filter(|column| column.0 == *table).collect();
            // An older format lacks some tables.
            if columns.is_empty() {
                continue;
            }
            let names: Vec<_> = columns.iter().map(|column| column.1.as_str()).collect();
            let source = |(_, name, ..): &&Column| {
                let mut replaced = ALWAYS_REPLACED.iter().chain(SCRUBBED.iter().filter(|_| scrubs));
                replaced
                    .find(|(column, _)| *column == format!("{table}.{name}"))
                    .map_or(name.clone(), |(_, by)| (*by).to_owned())
            };
            let select = format!(
                "SELECT {} FROM {table}",
                columns.iter().map(source).collect::<Vec<_>>().join(", ")
            );
            let mut rows = sqlx::query(AssertSqlSafe(select)).fetch(&mut *snapshot);
            let (mut batch, mut bytes, mut is_done) = (Vec::new(), 0, false);
            while !is_done {
                match rows.try_next().await? {
                    Some(row) => {
                        let cells = cells(&row, &columns)?;
                        contents.add(table, &cells);
                        bytes += cells
                            .iter()
                            .filter_map(Cell::bytes)
                            .map(|bytes| bytes.len())
                            .sum::<usize>();
                        batch.push(cells);
                    }
                    None => is_done = true,
                }
                if is_done || batch.len() == ROWS_PER_STATEMENT || bytes > BYTES_PER_STATEMENT {
                    let (full, _) = (std::mem::take(&mut batch), std::mem::take(&mut bytes));
                    if let Some(copy) = copy.as_mut().filter(|_| !full.is_empty()) {
                        insertion(table, &names, full, "").execute(&mut ***copy).await?;
                    }
                }
            }
        }
        Ok(contents)
    }
}
