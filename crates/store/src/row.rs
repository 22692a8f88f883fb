//! Typed access to columns. Both databases hold only 64-bit integers, text and bytes.

use std::str::FromStr;

use plyground_meter::{Usage, Usd};
use serde::de::DeserializeOwned;
use sqlx::{Row, any::AnyRow};

use crate::{Result, StoreError};

pub(crate) trait Columns {
    /// An integer that is never negative. NULL reads as zero.
    fn count<T: TryFrom<i64>>(&self, column: &str) -> Result<T>;
    fn usd(&self, column: &str) -> Result<Option<Usd>>;
    fn parsed<T: FromStr>(&self, column: &str) -> Result<Option<T>>;
    fn required<T: FromStr>(&self, column: &str) -> Result<T>;
    fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T>;
    /// The five token columns, whose names start with `prefix`.
    fn usage(&self, prefix: &str) -> Result<Usage>;
}

impl Columns for AnyRow {
    fn count<T: TryFrom<i64>>(&self, column: &str) -> Result<T> {
        let value = self.try_get::<Option<i64>, _>(column)?.unwrap_or(0);
        T::try_from(value).map_err(|_| StoreError::damaged(format!("{column} is {value}")))
    }

    fn usd(&self, column: &str) -> Result<Option<Usd>> {
        Ok(self.try_get::<Option<i64>, _>(column)?.map(Usd::from_picos))
    }

    fn parsed<T: FromStr>(&self, column: &str) -> Result<Option<T>> {
        let parse = |text: String| {
            text.parse().map_err(|_| StoreError::damaged(format!("{column} is '{text}'")))
        };
        self.try_get::<Option<String>, _>(column)?.map(parse).transpose()
    }

    fn required<T: FromStr>(&self, column: &str) -> Result<T> {
        self.parsed(column)?.ok_or_else(|| StoreError::damaged(format!("{column} is missing")))
    }

    fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        Ok(serde_json::from_str(&self.try_get::<String, _>(column)?)?)
    }

    fn usage(&self, prefix: &str) -> Result<Usage> {
        let tokens = |kind: &str| self.count(&format!("{prefix}{kind}_tokens"));
        Ok(Usage {
            input_tokens: tokens("input")?,
            cache_read_tokens: tokens("cache_read")?,
            cache_write_tokens: tokens("cache_write")?,
            output_tokens: tokens("output")?,
            reasoning_tokens: tokens("reasoning")?,
        })
    }
}

/// PostgreSQL refuses NUL in text, and outside text can hold anything.
pub(crate) fn storable(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

/// For `IN`. It is never empty, which PostgreSQL would refuse.
pub(crate) fn sql_list(ids: impl Iterator<Item = i64>) -> String {
    format!("(-1{})", ids.map(|id| format!(", {id}")).collect::<String>())
}

/// `($1, $2), ($3, $4)`.
pub(crate) fn placeholders(rows: usize, columns: usize) -> String {
    let row = |row| {
        (1..=columns)
            .map(|column| format!("${}", row * columns + column))
            .collect::<Vec<_>>()
            .join(", ")
    };
    (0..rows).map(|at| format!("({})", row(at))).collect::<Vec<_>>().join(", ")
}
