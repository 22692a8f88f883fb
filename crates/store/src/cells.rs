//! Rows of any table, for copying them from one database to another.

use std::borrow::Cow;

use sqlx::{
    Any, AssertSqlSafe, Row,
    any::{AnyArguments, AnyRow},
    query::Query,
};

use crate::{Result, Store, row::placeholders};

/// Its table, name and type, and 1 if it may be NULL.
pub(crate) type Column = (String, String, String, i64);

#[derive(Clone)]
pub(crate) enum Cell {
    Integer(Option<i64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

impl Cell {
    pub(crate) fn bytes(&self) -> Option<Cow<'_, [u8]>> {
        match self {
            Cell::Integer(number) => number.map(|number| number.to_le_bytes().to_vec().into()),
            Cell::Text(text) => text.as_ref().map(|text| text.as_bytes().into()),
            Cell::Bytes(bytes) => bytes.as_deref().map(Into::into),
        }
    }
}

impl Store {
    pub(crate) async fn columns(&self) -> Result<Vec<Column>> {
        Ok(sqlx::query_as(self.db.dialect().list_columns).fetch_all(self.db.pool()).await?)
    }
}

pub(crate) fn cells(row: &AnyRow, columns: &[&Column]) -> Result<Vec<Cell>> {
    let cell = |(at, (_, _, kind, _)): (usize, &&Column)| {
        Ok(match kind.as_str() {
            "text" => Cell::Text(row.try_get(at)?),
            "bytes" => Cell::Bytes(row.try_get(at)?),
            _ => Cell::Integer(row.try_get(at)?),
        })
    };
    columns.iter().enumerate().map(cell).collect()
}

/// The statement that inserts rows, and then says `more`.
pub(crate) fn insertion(
    table: &str,
    columns: &[&str],
    rows: Vec<Vec<Cell>>,
    more: &str,
) -> Query<'static, Any, AnyArguments> {
    let values = placeholders(rows.len(), columns.len());
    let statement = format!("INSERT INTO {table} ({}) VALUES {values} {more}", columns.join(", "));
    let bind = |statement: Query<'static, Any, AnyArguments>, cell| match cell {
        Cell::Integer(number) => statement.bind(number),
        Cell::Text(text) => statement.bind(text),
        Cell::Bytes(bytes) => statement.bind(bytes),
    };
    rows.into_iter().flatten().fold(sqlx::query(AssertSqlSafe(statement)), bind)
}
