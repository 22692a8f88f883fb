//! What is to be done at set times, and once however many workers there are.

use serde_json::Value;
use sqlx::{Row, any::AnyRow};

use crate::{
    Result, Store,
    row::{Columns, storable},
};

#[derive(Clone, Debug)]
pub struct Schedule {
    pub name: String,
    pub cron: String,
    pub blueprint: Value,
    pub next_at: i64,
}

impl Store {
    /// Returns false if its name is taken.
    pub async fn add_schedule(&self, schedule: Schedule) -> Result<bool> {
        let insert = sqlx::query(
            "INSERT INTO schedules VALUES ($1, $2, $3, $4) ON CONFLICT (name) DO NOTHING",
        )
        .bind(storable(&schedule.name))
        .bind(schedule.cron)
        .bind(schedule.blueprint.to_string())
        .bind(schedule.next_at);
        Ok(self.db.execute(insert).await? == 1)
    }

    pub async fn schedules(&self) -> Result<Vec<Schedule>> {
        let read = |row: &AnyRow| {
            Ok(Schedule {
                name: row.try_get("name")?,
                cron: row.try_get("cron")?,
                blueprint: row.json("blueprint")?,
                next_at: row.try_get("next_at")?,
            })
        };
        sqlx::query("SELECT * FROM schedules ORDER BY name")
            .fetch_all(self.db.pool())
            .await?
            .iter()
            .map(read)
            .collect()
    }

    /// Does nothing if another worker has already moved it on.
    pub async fn move_schedule(&self, schedule: &Schedule, next_at: i64) -> Result<()> {
        let update =
            sqlx::query("UPDATE schedules SET next_at = $3 WHERE name = $1 AND next_at = $2");
        self.db
            .execute(update.bind(schedule.name.clone()).bind(schedule.next_at).bind(next_at))
            .await
            .map(drop)
    }

    /// Returns false if there is none of that name.
    pub async fn remove_schedule(&self, name: &str) -> Result<bool> {
        let delete = sqlx::query("DELETE FROM schedules WHERE name = $1");
        Ok(self.db.execute(delete.bind(storable(name))).await? == 1)
    }

    /// Whether it falls to this caller to do the chore that was due at `due_at`.
    pub async fn claim_chore(&self, name: &'static str, due_at: i64) -> Result<bool> {
        let upsert = sqlx::query(
            "INSERT INTO chores AS c VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET done_at = $2 WHERE c.done_at < $2",
        );
        Ok(self.db.execute(upsert.bind(name).bind(due_at)).await? == 1)
    }
}
