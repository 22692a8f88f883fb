//! Who really played: the releases, and what the servers said about their models.

use std::collections::HashMap;

use plyground_game::Side;
use plyground_meter::Served;
use serde::Serialize;
use sqlx::{AssertSqlSafe, Row, any::AnyRow};

use crate::{
    CallId, EntrantRecord, GameId, Result, RunId, Store, VERSION,
    row::{sql_list, storable},
    runs,
};

/// What was behind one player in some games. Each list is in the order of first appearance, and has
/// more than one entry if the player changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Provenance {
    /// Of Plyground. `None` stands for one that recorded none.
    pub versions: Vec<Option<String>>,
    pub served_models: Vec<String>,
    pub fingerprints: Vec<String>,
}

impl Store {
    /// The release that began a run and the last that took it up again, if they recorded that.
    pub async fn versions_of(&self, run: RunId) -> Result<(Option<String>, Option<String>)> {
        let select =
            sqlx::query_as("SELECT max(version), max(resumed_version) FROM runs WHERE id = $1");
        Ok(select.bind(run.0).fetch_one(self.db.pool()).await?)
    }

    /// Records that this release goes on with a run.
    pub async fn note_resumed(&self, run: RunId) -> Result<()> {
        let update = sqlx::query("UPDATE runs SET resumed_version = $1 WHERE id = $2");
        self.db.execute(update.bind(VERSION).bind(run.0)).await.map(drop)
    }

    /// The entrant that last played a ranked game as `contestant`, and so names it on leaderboards.
    pub async fn latest_entrant(&self, contestant: &str) -> Result<Option<(RunId, EntrantRecord)>> {
        let select = sqlx::query(
            "SELECT * FROM entrants e WHERE contestant = $1 AND EXISTS (
                 SELECT 1 FROM games g WHERE g.run_id = e.run_id AND e.id IN (g.white_id, g.black_id)
                     AND g.status = 'finished' AND g.unranked IS NULL)
             ORDER BY id DESC LIMIT 1",
        );
        let row = select.bind(storable(contestant)).fetch_optional(self.db.pool()).await?;
        row.map(|row| Ok((RunId(row.try_get("run_id")?), runs::entrant_record(&row)?))).transpose()
    }

    /// Of the player who had these seats.
    pub async fn provenance(&self, seats: &[(GameId, Side)]) -> Result<Provenance> {
        let games = |sides: &[Side]| {
            sql_list(seats.iter().filter(|(_, side)| sides.contains(side)).map(|(game, _)| game.0))
        };
        let calls = format!(
            "SELECT served_model, fingerprint FROM calls
             WHERE side = 'white' AND game_id IN {} OR side = 'black' AND game_id IN {}
             GROUP BY 1, 2 ORDER BY min(id)",
            games(&[Side::White]),
            games(&[Side::Black]),
        );
        let runs = format!(
            "SELECT version, resumed_version FROM runs
             WHERE id IN (SELECT run_id FROM games WHERE id IN {}) ORDER BY id",
            games(&Side::BOTH)
        );
        let pairs = async |select: String| {
            let select =
                sqlx::query_as::<_, (Option<String>, Option<String>)>(AssertSqlSafe(select));
            select.persistent(false).fetch_all(self.db.pool()).await
        };
        let (models, fingerprints): (Vec<_>, Vec<_>) = pairs(calls).await?.into_iter().unzip();
        let versions = pairs(runs).await?.into_iter();
        Ok(Provenance {
            versions: distinct(
                versions.flat_map(|(began, resumed)| [began.clone(), resumed.or(began)]),
            ),
            served_models: distinct(models.into_iter().flatten()),
            fingerprints: distinct(fingerprints.into_iter().flatten()),
        })
    }

    /// What the servers said about themselves in each of a game's calls.
    pub async fn served(&self, game: GameId) -> Result<HashMap<CallId, Served>> {
        let select = sqlx::query(
            "SELECT id, served_model, fingerprint, service_tier FROM calls WHERE game_id = $1",
        );
        let read = |row: &AnyRow| {
            let mut served = Served::default();
            served.model = row.try_get("served_model")?;
            served.fingerprint = row.try_get("fingerprint")?;
            served.tier = row.try_get("service_tier")?;
            Ok((CallId(row.try_get("id")?), served))
        };
        select.bind(game.0).fetch_all(self.db.pool()).await?.iter().map(read).collect()
    }
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.fold(Vec::new(), |mut seen, item| {
        if !seen.contains(&item) {
            seen.push(item);
        }
        seen
    })
}
