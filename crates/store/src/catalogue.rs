//! Lists fetched from providers, kept on named shelves. Nothing is ever deleted from one.

use std::collections::{BTreeMap, HashMap};

use serde::{Serialize, de::DeserializeOwned};
use sqlx::{AnyConnection, Row, any::AnyRow};

use crate::{
    Result, Store,
    row::{Columns, storable},
};

#[derive(Clone, Debug)]
pub struct Shelved<T> {
    pub data: T,
    /// The last fetch had it.
    pub listed: bool,
    pub enabled: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct SyncReport {
    pub fetched: u64,
    pub added: u64,
    pub updated: u64,
    /// Known from before, and absent from this fetch.
    pub missing: u64,
    pub disabled: u64,
}

impl Store {
    /// Brings a shelf up to date with a fetch of `(id, entry)` pairs.
    ///
    /// An empty fetch changes no entry, since it more likely means trouble than that all are gone.
    /// No sync enables what was disabled.
    pub async fn sync_shelf<T: Serialize>(
        &self,
        shelf: &str,
        fetched: impl IntoIterator<Item = (String, T)>,
        disable_missing: bool,
    ) -> Result<SyncReport> {
        let as_json =
            |(id, entry): (String, T)| Ok((storable(&id), serde_json::to_string(&entry)?));
        let fetched = fetched.into_iter().map(as_json).collect::<Result<_>>()?;
        let shelf = storable(shelf);
        self.db.write_alone(move |db| Box::pin(sync(db, shelf, fetched, disable_missing))).await
    }

    /// A shelf's entries in the order of their ids, or `None` if it was never fetched.
    pub async fn shelf<T: DeserializeOwned>(&self, shelf: &str) -> Result<Option<Vec<Shelved<T>>>> {
        if self.shelf_fetched_at(shelf).await?.is_none() {
            return Ok(None);
        }
        let select = sqlx::query("SELECT * FROM listings WHERE shelf = $1 ORDER BY id");
        let rows = select.bind(shelf).fetch_all(self.db.pool()).await?;
        rows.iter().map(shelved).collect::<Result<_>>().map(Some)
    }

    pub async fn shelved<T: DeserializeOwned>(
        &self,
        shelf: &str,
        id: &str,
    ) -> Result<Option<Shelved<T>>> {
        let select = sqlx::query("SELECT * FROM listings WHERE shelf = $1 AND id = $2");
        let row = select.bind(shelf).bind(id).fetch_optional(self.db.pool()).await?;
        row.as_ref().map(shelved).transpose()
    }

    pub async fn shelf_fetched_at(&self, shelf: &str) -> Result<Option<i64>> {
        let select = sqlx::query_scalar("SELECT fetched_at FROM shelves WHERE name = $1");
        Ok(select.bind(shelf).fetch_optional(self.db.pool()).await?)
    }

    /// Returns false if no shelf has such an entry.
    pub async fn enable_listing(&self, id: &str) -> Result<bool> {
        let update = sqlx::query("UPDATE listings SET enabled = 1 WHERE id = $1");
        Ok(self.db.execute(update.bind(storable(id))).await? > 0)
    }
}

async fn sync(
    db: &mut AnyConnection,
    shelf: String,
    fetched: BTreeMap<String, String>,
    disable_missing: bool,
) -> Result<SyncReport> {
    let touch = sqlx::query(
        "INSERT INTO shelves VALUES ($1, (SELECT now_ms FROM clock))
         ON CONFLICT (name) DO UPDATE SET fetched_at = excluded.fetched_at",
    );
    touch.bind(&shelf).execute(&mut *db).await?;
    let mut report = SyncReport { fetched: fetched.len() as u64, ..SyncReport::default() };
    if fetched.is_empty() {
        return Ok(report);
    }

    let select = sqlx::query_as("SELECT id, data FROM listings WHERE shelf = $1");
    let known: HashMap<String, String> =
        select.bind(&shelf).fetch_all(&mut *db).await?.into_iter().collect();
    sqlx::query("UPDATE listings SET listed = 0 WHERE shelf = $1")
        .bind(&shelf)
        .execute(&mut *db)
        .await?;
    report.missing = known.keys().filter(|id| !fetched.contains_key(*id)).count() as u64;
    for (id, data) in fetched {
        report.added += u64::from(!known.contains_key(&id));
        report.updated += u64::from(known.get(&id).is_some_and(|old| *old != data));
        let upsert = sqlx::query(
            "INSERT INTO listings VALUES ($1, $2, $3, 1, 1)
             ON CONFLICT (shelf, id) DO UPDATE SET data = $3, listed = 1",
        );
        upsert.bind(&shelf).bind(id).bind(data).execute(&mut *db).await?;
    }
    if disable_missing {
        let disable = sqlx::query(
            "UPDATE listings SET enabled = 0 WHERE shelf = $1 AND listed = 0 AND enabled = 1",
        );
        report.disabled = disable.bind(&shelf).execute(db).await?.rows_affected();
    }
    Ok(report)
}

fn shelved<T: DeserializeOwned>(row: &AnyRow) -> Result<Shelved<T>> {
    let flag = |column| row.try_get::<i64, _>(column).map(|value| value == 1);
    Ok(Shelved { data: row.json("data")?, listed: flag("listed")?, enabled: flag("enabled")? })
}
