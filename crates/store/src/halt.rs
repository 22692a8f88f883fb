//! The switch that stops every process's calls.

use crate::{Result, Store, row::storable};

impl Store {
    /// Stops every process's calls for a reason, or with `None` lets them go on.
    pub async fn set_halt(&self, reason: Option<&str>) -> Result<()> {
        let reason = reason.map(storable);
        self.db
            .write_alone(|db| {
                Box::pin(async move {
                    sqlx::query("DELETE FROM halt").execute(&mut *db).await?;
                    if let Some(reason) = reason {
                        sqlx::query("INSERT INTO halt VALUES ($1)")
                            .bind(reason)
                            .execute(db)
                            .await?;
                    }
                    Ok(())
                })
            })
            .await
    }

    /// Why calls are halted, if they are.
    pub async fn halt(&self) -> Result<Option<String>> {
        Ok(sqlx::query_scalar("SELECT reason FROM halt").fetch_optional(self.db.pool()).await?)
    }
}
