//! The users' files of openings, kept so that a rating can go on without its file.

use serde::{Serialize, de::DeserializeOwned};

use crate::{Result, Store, StoreError};

impl Store {
    /// Keeps a book under a name that no other has.
    pub async fn keep_book(&self, name: &str, openings: &impl Serialize) -> Result<()> {
        let insert = sqlx::query("INSERT INTO books VALUES ($1, $2) ON CONFLICT DO NOTHING");
        let insert = insert.bind(name.to_owned()).bind(serde_json::to_string(openings)?);
        self.db.execute(insert).await.map(drop)
    }

    pub async fn book<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let select = sqlx::query_scalar("SELECT openings FROM books WHERE name = $1");
        let json: Option<String> = select.bind(name).fetch_optional(self.db.pool()).await?;
        let json =
            json.ok_or_else(|| StoreError::damaged(format!("the book {name} is missing")))?;
        Ok(serde_json::from_str(&json)?)
    }
}
