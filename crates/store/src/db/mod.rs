//! Connections and transactions: all that differs between the two databases.

mod location;
mod migrations;
mod postgres;
mod sqlite;
mod writer;

use std::time::Duration;

use futures_util::future::BoxFuture;
use sqlx::{
    Any, AnyConnection, AnyPool, Connection,
    any::{AnyArguments, AnyPoolOptions},
    query::Query,
};
use tempfile::TempDir;

use crate::{Result, StoreError};
pub use location::Location;
use migrations::Dialect;
pub use sqlite::copy_with_log;
pub(crate) use sqlite::url_of as sqlite_url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Database {
    pool: AnyPool,
    dialect: &'static Dialect,
    writes: Writes,
    /// A frozen process then blocks the others through one connection, not through each in turn.
    turn_to_lock: tokio::sync::Mutex<()>,
}

/// How a database is written to.
enum Writes {
    /// SQLite takes one writer at a time, so its writes share a connection and their commits.
    Grouped(writer::Writer),
    /// Each is a transaction of its own.
    Pooled,
    Refused {
        location: String,
        /// The folder of the copy that is read in its place, if it could not be read as it lies.
        _copy: Option<TempDir>,
    },
}

/// The body of a write transaction. It may not outlive the connection that it is lent.
pub(crate) trait Work<T>:
    for<'c> FnOnce(&'c mut AnyConnection) -> BoxFuture<'c, Result<T>> + Send + 'static
{
}

impl<T, F> Work<T> for F where
    F: for<'c> FnOnce(&'c mut AnyConnection) -> BoxFuture<'c, Result<T>> + Send + 'static
{
}

impl Database {
    fn new(pool: AnyPool, dialect: &'static Dialect, writes: Writes) -> Database {
        Database { pool, dialect, writes, turn_to_lock: Default::default() }
    }

    pub(crate) async fn open(location: &Location) -> Result<Database> {
        sqlx::any::install_default_drivers();
        let opened = match location {
            Location::Sqlite(path) => sqlite::open(path, location).await,
            Location::Postgres(url) => postgres::open(url, location).await,
        };
        opened.map_err(|error| cannot_open(location, error))
    }

    /// Opens a database of ours for reading, in whatever released format it has.
    pub(crate) async fn open_untouched(location: &Location) -> Result<Database> {
        sqlx::any::install_default_drivers();
        let open = async {
            let (url, dialect) = match location {
                Location::Sqlite(path) => (sqlite::url_for_reading(path)?, &sqlite::DIALECT),
                Location::Postgres(url) => (url.to_string(), &postgres::DIALECT),
            };
            let mut db = match location {
                Location::Sqlite(_) => connect(&url).await?,
                Location::Postgres(url) => postgres::connect(url).await?,
            };
            let format = migrations::version(&mut db, dialect, location).await;
            db.close().await?;
            if format? == 0 {
                return Err(StoreError::NotOurs(location.to_string()));
            }
            let pool = AnyPoolOptions::new().connect_lazy(&url)?;
            Ok(Database::new(
                pool,
                dialect,
                Writes::Refused { location: location.to_string(), _copy: None },
            ))
        };
        open.await.map_err(|error| cannot_open(location, error))
    }

    pub(crate) fn dialect(&self) -> &'static Dialect {
        self.dialect
    }

    /// Whether it is a server, which may be restarting when it fails.
    pub(crate) fn may_come_back(&self) -> bool {
        matches!(self.writes, Writes::Pooled)
    }

    pub(crate) fn is_read_only(&self) -> bool {
        matches!(self.writes, Writes::Refused { .. })
    }

    /// For queries that only read.
    pub(crate) fn pool(&self) -> &AnyPool {
        &self.pool
    }

    /// Runs `work` in a transaction, and returns once that is on the disk.
    ///
    /// An `Err` may roll back other callers' work too, so an expected refusal is an `Ok`.
    pub(crate) async fn write<T: Send + 'static>(&self, work: impl Work<T>) -> Result<T> {
        match &self.writes {
            Writes::Grouped(writer) => writer.write(work).await,
            Writes::Refused { location, .. } => Err(StoreError::Open {
                location: location.clone(),
                cause: "it or its folder is read-only, and this would change it".to_owned(),
            }),
            Writes::Pooled => {
                let mut transaction = self.pool.begin().await?;
                let value = work(&mut transaction).await?;
                transaction.commit().await?;
                Ok(value)
            }
        }
    }

    /// As [`Database::write`], but one at a time across all processes: for moving money.
    pub(crate) async fn write_alone<T: Send + 'static>(&self, work: impl Work<T>) -> Result<T> {
        if !matches!(self.writes, Writes::Pooled) {
            return self.write(work).await;
        }
        let _turn = self.turn_to_lock.lock().await;
        self.write(|db| {
            Box::pin(async move {
                postgres::lock(db).await?;
                work(db).await
            })
        })
        .await
    }

    /// Writes with one statement, and returns how many rows it changed.
    pub(crate) async fn execute(
        &self,
        statement: Query<'static, Any, AnyArguments>,
    ) -> Result<u64> {
        self.write(|db| Box::pin(async { Ok(statement.execute(db).await?.rows_affected()) })).await
    }

    pub(crate) async fn close(&self) {
        self.pool.close().await;
        if let Writes::Grouped(writer) = &self.writes {
            writer.close().await;
        }
    }
}

/// One connection. A pool would hide the cause of a failure behind its own timeout.
async fn connect(url: &str) -> Result<AnyConnection> {
    let connected = tokio::time::timeout(CONNECT_TIMEOUT, AnyConnection::connect(url)).await;
    Ok(connected.map_err(|_| StoreError::Query("the server does not answer".to_owned()))??)
}

fn cannot_open(location: &Location, error: StoreError) -> StoreError {
    match error {
        StoreError::Query(cause) => StoreError::Open { location: location.to_string(), cause },
        other => other,
    }
}
