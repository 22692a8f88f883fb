//! The ratings that the user has fixed, by leaderboard.

use std::{collections::BTreeMap, path::Path};

use sha2::{Digest, Sha256};
use sqlx::AnyConnection;

use crate::{Result, Store, row::storable};

/// Ratings by name.
type Anchors = BTreeMap<String, f64>;

impl Store {
    pub async fn anchors(&self, leaderboard: &str) -> Result<Anchors> {
        read(&mut *self.db.pool().acquire().await?, storable(leaderboard)).await
    }

    /// Changes a leaderboard's anchors, and returns them. No change by another process is lost.
    pub async fn change_anchors(
        &self,
        leaderboard: &str,
        change: impl FnOnce(&mut Anchors) + Send + 'static,
    ) -> Result<Anchors> {
        let leaderboard = storable(leaderboard);
        self.db.write(move |db| Box::pin(change_in(db, leaderboard, change))).await
    }

    /// What a file on this host held when it was last noted. `None` if it never was.
    pub async fn anchor_file(&self, path: &Path) -> Result<Option<Anchors>> {
        let select = sqlx::query_scalar("SELECT anchors FROM anchor_files WHERE place = $1");
        decode(select.bind(place_of(path)).fetch_optional(self.db.pool()).await?)
    }

    pub async fn note_anchor_file(&self, path: &Path, anchors: &Anchors) -> Result<()> {
        let upsert = sqlx::query(
            "INSERT INTO anchor_files VALUES ($1, $2) ON CONFLICT (place) DO UPDATE SET anchors = $2",
        );
        let upsert = upsert.bind(place_of(path)).bind(serde_json::to_string(anchors)?);
        self.db.execute(upsert).await.map(drop)
    }
}

async fn read(db: &mut AnyConnection, leaderboard: String) -> Result<Anchors> {
    let select = sqlx::query_scalar("SELECT anchors FROM anchors WHERE leaderboard = $1");
    Ok(decode(select.bind(leaderboard).fetch_optional(db).await?)?.unwrap_or_default())
}

async fn change_in(
    db: &mut AnyConnection,
    leaderboard: String,
    change: impl FnOnce(&mut Anchors),
) -> Result<Anchors> {
    // Writing the row first locks it.
    let lock = sqlx::query(
        "INSERT INTO anchors VALUES ($1, '{}') ON CONFLICT (leaderboard) DO UPDATE SET leaderboard = $1",
    );
    lock.bind(&leaderboard).execute(&mut *db).await?;
    let mut anchors = read(db, leaderboard.clone()).await?;
    change(&mut anchors);
    let update = sqlx::query("UPDATE anchors SET anchors = $2 WHERE leaderboard = $1");
    update.bind(leaderboard).bind(serde_json::to_string(&anchors)?).execute(db).await?;
    Ok(anchors)
}

fn decode(stored: Option<String>) -> Result<Option<Anchors>> {
    Ok(stored.as_deref().map(serde_json::from_str).transpose()?)
}

/// A hash, so that a backup says nothing of whose file it is.
fn place_of(path: &Path) -> String {
    let digest = Sha256::new()
        .chain_update(rustix::system::uname().nodename().to_bytes_with_nul())
        .chain_update(path.as_os_str().as_encoded_bytes())
        .finalize();
    hex::encode(digest)
}
