//! Runs that belong to the queue: who is in them, and the changes that any worker may make.

use std::time::Duration;

use plyground_game::BySide;
use serde_json::Value;
use sqlx::{AnyConnection, Row, any::AnyRow};

use crate::{
    EntrantId, EntrantRecord, NewEntrant, NewGame, Result, RunId, Store, games, now_ms,
    queue::millis,
    row::{Columns, storable},
    runs::{entrant_record, insert_entrant},
};

/// How a player came to be in a tournament.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Entry {
    Named,
    Filter,
    Ladder,
}

#[derive(Clone, Debug)]
pub struct Enrolment {
    pub record: EntrantRecord,
    pub entry: Entry,
    pub era: u32,
    /// Why, if it is.
    pub withdrawn: Option<String>,
    /// Games in a row that were given up for its provider's failure.
    pub dead_games: u32,
    /// Set while it rests.
    pub rests_until: Option<i64>,
    /// A game waits for its provider, or its endpoint is cooling down, or all calls are halted.
    pub is_held_up: bool,
}

/// Changes to a run that are made together.
#[derive(Default)]
pub struct Amendment {
    /// Each with its era.
    pub entrants: Vec<(NewEntrant, Entry, u32)>,
    /// Each with the reason, or with `None` if it is back.
    pub withdrawals: Vec<(EntrantId, Option<String>)>,
    pub games: Vec<NewGame<EntrantId>>,
    /// The round, and who sits it out.
    pub bye: Option<(u32, EntrantId)>,
    pub finishes: bool,
}

impl Store {
    /// Stores a run for the queue. `None` if its name is taken.
    pub async fn queue_run(
        &self,
        name: &str,
        command: &str,
        plan: &Value,
        start: Amendment,
    ) -> Result<Option<RunId>> {
        let insert = sqlx::query_scalar(
            "INSERT INTO runs (name, command, plan, created_at, version, uid)
             VALUES ($1, $2, $3, $4, $5, CAST(random() AS TEXT))
             ON CONFLICT (name) DO NOTHING RETURNING id",
        );
        let insert = insert
            .bind(storable(name))
            .bind(command.to_owned())
            .bind(plan.to_string())
            .bind(now_ms())
            .bind(crate::VERSION);
        self.db
            .write(move |db| {
                Box::pin(async move {
                    let Some(run) = insert.fetch_optional(&mut *db).await?.map(RunId) else {
                        return Ok(None);
                    };
                    apply(db, run, start).await.map(|()| Some(run))
                })
            })
            .await
    }

    /// Returns false, and changes nothing, if the run has finished or has changed since `revision`.
    pub async fn amend(&self, run: RunId, revision: i64, amendment: Amendment) -> Result<bool> {
        let advance = sqlx::query(
            "UPDATE runs SET revision = revision + 1 WHERE id = $1 AND revision = $2 AND finished_at IS NULL",
        );
        self.db
            .write(move |db| {
                Box::pin(async move {
                    match advance
                        .bind(run.0)
                        .bind(revision)
                        .execute(&mut *db)
                        .await?
                        .rows_affected()
                    {
                        0 => Ok(false),
                        _ => apply(db, run, amendment).await.map(|()| true),
                    }
                })
            })
            .await
    }

    /// Of every era, in the order in which they entered.
    pub async fn enrolments(&self, run: RunId) -> Result<Vec<Enrolment>> {
        let select = sqlx::query(
            "SELECT e.*, CASE WHEN rests_until > now_ms THEN rests_until END AS resting,
                 CASE WHEN id IN (SELECT stalled_id FROM games WHERE run_id = $1 AND ending IS NULL)
                     OR endpoint IN (SELECT endpoint FROM cooldowns WHERE ends_at > now_ms)
                     OR endpoint IS NOT NULL AND EXISTS (SELECT 1 FROM halt) THEN id END AS held_up
             FROM entrants e, clock WHERE run_id = $1 ORDER BY id",
        );
        let read = |row: &AnyRow| {
            Ok(Enrolment {
                record: entrant_record(row)?,
                entry: row.required("entry")?,
                era: row.count("era")?,
                withdrawn: row.try_get("withdrawn")?,
                dead_games: row.count("dead_games")?,
                rests_until: row.try_get("resting")?,
                is_held_up: row.try_get::<Option<i64>, _>("held_up")?.is_some(),
            })
        };
        select.bind(run.0).fetch_all(self.db.pool()).await?.iter().map(read).collect()
    }

    pub async fn has_open_games(&self, run: RunId) -> Result<bool> {
        let select =
            sqlx::query("SELECT id FROM games WHERE run_id = $1 AND ending IS NULL LIMIT 1");
        Ok(select.bind(run.0).fetch_optional(self.db.pool()).await?.is_some())
    }

    /// Each round that had one, and who had it.
    pub async fn byes(&self, run: RunId) -> Result<Vec<(u32, EntrantId)>> {
        let select = sqlx::query("SELECT * FROM byes WHERE run_id = $1 ORDER BY round");
        let read = |row: &AnyRow| Ok((row.count("round")?, EntrantId(row.try_get("entrant_id")?)));
        select.bind(run.0).fetch_all(self.db.pool()).await?.iter().map(read).collect()
    }

    /// Counts a game that was given up for `player`'s provider. Returns how many that is in a row.
    pub async fn count_dead_game(&self, player: EntrantId) -> Result<u32> {
        let update = sqlx::query(
            "UPDATE entrants SET dead_games = dead_games + 1 WHERE id = $1 RETURNING dead_games",
        );
        self.db
            .write(move |db| {
                Box::pin(
                    async move { update.bind(player.0).fetch_one(db).await?.count("dead_games") },
                )
            })
            .await
    }

    pub async fn rest(&self, player: EntrantId, time: Duration) -> Result<()> {
        let update = sqlx::query(
            "UPDATE entrants SET rests_until = (SELECT now_ms FROM clock) + $2 WHERE id = $1",
        );
        self.db.execute(update.bind(player.0).bind(millis(time))).await.map(drop)
    }

    /// They have finished a game.
    pub async fn clear_dead_games(&self, players: BySide<EntrantId>) -> Result<()> {
        let update = sqlx::query(
            "UPDATE entrants SET dead_games = 0, rests_until = 0 WHERE id IN ($1, $2) AND dead_games > 0",
        );
        self.db.execute(update.bind(players.white.0).bind(players.black.0)).await.map(drop)
    }
}

async fn apply(db: &mut AnyConnection, run: RunId, amendment: Amendment) -> Result<()> {
    for (entrant, entry, era) in amendment.entrants {
        let id = insert_entrant(db, run, entrant).await?;
        let update = sqlx::query("UPDATE entrants SET entry = $2, era = $3 WHERE id = $1");
        update.bind(id.0).bind(entry.to_string()).bind(i64::from(era)).execute(&mut *db).await?;
    }
    for (id, reason) in amendment.withdrawals {
        let update = sqlx::query("UPDATE entrants SET withdrawn = $2 WHERE id = $1");
        update.bind(id.0).bind(reason).execute(&mut *db).await?;
    }
    for game in amendment.games {
        games::insert(db, run, game).await?;
    }
    if let Some((round, player)) = amendment.bye {
        let insert = sqlx::query("INSERT INTO byes VALUES ($1, $2, $3)");
        insert.bind(run.0).bind(i64::from(round)).bind(player.0).execute(&mut *db).await?;
    }
    if amendment.finishes {
        let update = sqlx::query("UPDATE runs SET finished_at = $2 WHERE id = $1");
        update.bind(run.0).bind(now_ms()).execute(db).await?;
    }
    Ok(())
}
