//! The rows of the database that is merged in, each with its columns' names.

use std::sync::Arc;

use sqlx::{AnyConnection, AssertSqlSafe, Row};

use crate::{
    Result, Store,
    cells::{Cell, Column, cells, insertion},
};

/// A database of this release's format, which nobody else writes to.
#[derive(Clone)]
pub(super) struct Source {
    store: Store,
    columns: Arc<[Column]>,
}

/// A row on its way to the same table of another database.
#[derive(Clone)]
pub(super) struct Record {
    table: &'static str,
    cells: Vec<(String, Cell)>,
}

impl Source {
    pub(super) async fn new(store: &Store) -> Result<Source> {
        Ok(Source { store: store.clone(), columns: store.columns().await?.into() })
    }

    /// The rows of `table` that pass `clauses`, in which `$1` is `id`.
    pub(super) async fn rows(
        &self,
        table: &'static str,
        clauses: &str,
        id: i64,
    ) -> Result<Vec<Record>> {
        let columns: Vec<_> = self.columns.iter().filter(|column| column.0 == table).collect();
        let names: Vec<_> = columns.iter().map(|column| column.1.clone()).collect();
        let select = format!("SELECT {} FROM {table} WHERE {clauses}", names.join(", "));
        let rows =
            sqlx::query(AssertSqlSafe(select)).bind(id).fetch_all(self.store.db.pool()).await?;
        let record = |row| {
            Ok(Record { table, cells: names.iter().cloned().zip(cells(row, &columns)?).collect() })
        };
        rows.iter().map(record).collect()
    }

    pub(super) async fn all(&self, table: &'static str) -> Result<Vec<Record>> {
        self.rows(table, "$1 = 0 ORDER BY 1", 0).await
    }
}

impl Record {
    pub(super) fn number(&self, column: &str) -> Option<i64> {
        if let Cell::Integer(number) = self.cell(column)? { *number } else { None }
    }

    pub(super) fn id(&self) -> i64 {
        self.number("id").unwrap_or_default()
    }

    pub(super) fn text(&self, column: &str) -> Option<&str> {
        if let Cell::Text(text) = self.cell(column)? { text.as_deref() } else { None }
    }

    pub(super) fn bytes(&self, column: &str) -> Option<&[u8]> {
        if let Cell::Bytes(bytes) = self.cell(column)? { bytes.as_deref() } else { None }
    }

    /// The same, with another number in a column.
    pub(super) fn with(self, column: &str, number: impl Into<Option<i64>>) -> Record {
        self.with_cell(column, Cell::Integer(number.into()))
    }

    pub(super) fn with_cell(mut self, column: &str, cell: Cell) -> Record {
        if let Some((_, own)) = self.cells.iter_mut().find(|(name, _)| name == column) {
            *own = cell;
        }
        self
    }

    /// Inserts it, unless its key is taken.
    pub(super) async fn insert(self, db: &mut AnyConnection) -> Result<()> {
        let (names, row): (Vec<_>, Vec<_>) = self.cells.into_iter().unzip();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        insertion(self.table, &names, vec![row], "ON CONFLICT DO NOTHING").execute(db).await?;
        Ok(())
    }

    /// Inserts it under the next free id, and returns that.
    pub(super) async fn insert_anew(self, db: &mut AnyConnection) -> Result<i64> {
        let (names, row): (Vec<_>, Vec<_>) =
            self.cells.into_iter().filter(|(name, _)| name != "id").unzip();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let inserted =
            insertion(self.table, &names, vec![row], "RETURNING id").fetch_one(db).await?;
        Ok(inserted.try_get(0)?)
    }

    fn cell(&self, column: &str) -> Option<&Cell> {
        self.cells.iter().find(|(name, _)| name == column).map(|(_, cell)| cell)
    }
}
