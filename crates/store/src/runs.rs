//! Runs and their entrants. Plans and configurations are JSON that only their authors read.

use serde::Serialize;
use serde_json::Value;
use sqlx::{AnyConnection, AssertSqlSafe, Row, any::AnyRow};

use crate::{
    EntrantId, GameId, NewGame, Owner, Result, RunId, Store, VERSION, games, now_ms, owners,
    row::{Columns, storable},
};

pub struct NewRun {
    pub command: String,
    pub plan: Value,
    pub entrants: Vec<NewEntrant>,
    /// These name their players by their index in `entrants`.
    pub games: Vec<NewGame<usize>>,
}

#[derive(Clone, Debug)]
pub struct NewEntrant {
    pub name: String,
    /// All that must be equal for two entrants to share a rating.
    pub contestant: String,
    pub config: Value,
    /// A busy machine would weaken it.
    pub is_timed: bool,
    /// What serves it, if it is a model. Those with the same cool down together.
    pub endpoint: Option<String>,
}

#[derive(Clone, Debug)]
pub struct EntrantRecord {
    pub id: EntrantId,
    pub name: String,
    pub contestant: String,
    pub config: Value,
}

#[derive(Clone, Debug)]
pub struct RunRecord {
    pub id: RunId,
    pub command: String,
    pub plan: Value,
    pub status: RunStatus,
    pub created_at: i64,
    /// Set for a run that belongs to the queue.
    pub name: Option<String>,
    pub revision: i64,
    /// Why no worker plays it for now, and until when.
    pub pause: Option<(String, i64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RunStatus {
    Running,
    /// Any worker may play it, and none has one of its games in hand.
    Queued,
    /// Unfinished, and nobody is playing it.
    Paused,
    Finished,
}

impl Store {
    /// Stores a run with its first games, all or nothing, as held by `owner`.
    pub async fn create_run(&self, owner: Owner, run: NewRun) -> Result<RunId> {
        self.db
            .write(move |db| {
                Box::pin(async move {
                    let id = sqlx::query_scalar(
                        "INSERT INTO runs (command, plan, created_at, owner_id, version, uid)
                         VALUES ($1, $2, $3, $4, $5, CAST(random() AS TEXT)) RETURNING id",
                    )
                    .bind(run.command)
                    .bind(run.plan.to_string())
                    .bind(now_ms())
                    .bind(owner.id)
                    .bind(VERSION)
                    .fetch_one(&mut *db)
                    .await
                    .map(RunId)?;

                    let mut entrants = Vec::new();
                    for entrant in run.entrants {
                        entrants.push(insert_entrant(db, id, entrant).await?);
                    }
                    for game in run.games {
                        games::insert(db, id, game.with_players(|index| entrants[index])).await?;
                    }
                    Ok(id)
                })
            })
            .await
    }

    /// Takes an unfinished run, unless a living process holds it.
    pub async fn claim_run(&self, owner: Owner, run: RunId) -> Result<bool> {
        let claim = sqlx::query(
            "UPDATE runs SET owner_id = $1
             WHERE id = $2 AND finished_at IS NULL AND name IS NULL
               AND NOT EXISTS (SELECT 1 FROM live_owners o WHERE o.id = runs.owner_id AND o.id <> $1)",
        );
        Ok(self.db.execute(claim.bind(owner.id).bind(run.0)).await? == 1)
    }

    /// Makes a finished run one that can be taken up again.
    pub async fn unfinish_run(&self, run: RunId) -> Result<()> {
        let update = sqlx::query("UPDATE runs SET finished_at = NULL WHERE id = $1");
        self.db.execute(update.bind(run.0)).await.map(drop)
    }

    /// Lets go of a run, marking it finished if it is.
    pub async fn release_run(&self, owner: Owner, run: RunId, is_finished: bool) -> Result<()> {
        let release = sqlx::query(
            "UPDATE runs SET owner_id = NULL, finished_at = $1 WHERE id = $2 AND owner_id = $3",
        );
        let finished_at = is_finished.then(now_ms);
        self.db.execute(release.bind(finished_at).bind(run.0).bind(owner.id)).await.map(drop)
    }

    /// Deletes a run that came to nothing: no game of it is over, and every call was turned away.
    /// Returns false, and changes nothing, for any other.
    pub async fn discard_run(&self, run: RunId) -> Result<bool> {
        self.db.write_alone(move |db| Box::pin(discard(db, run))).await
    }

    pub async fn update_plan(&self, run: RunId, plan: &Value) -> Result<()> {
        let update =
            sqlx::query("UPDATE runs SET plan = $1, revision = revision + 1 WHERE id = $2");
        self.db.execute(update.bind(plan.to_string()).bind(run.0)).await.map(drop)
    }

    /// Records what an entrant turned out to be, or what `resume` was told to change.
    pub async fn update_entrant(&self, id: EntrantId, entrant: NewEntrant) -> Result<()> {
        let update = sqlx::query(
            "UPDATE entrants SET name = COALESCE((SELECT name FROM labels WHERE contestant = $2), $1),
                 contestant = $2, config = $3, endpoint = $5
             WHERE id = $4",
        )
        .bind(storable(&entrant.name))
        .bind(storable(&entrant.contestant))
        .bind(entrant.config.to_string())
        .bind(id.0)
        .bind(entrant.endpoint.as_deref().map(storable));
        self.db.execute(update).await.map(drop)
    }

    /// Every run, oldest first.
    pub async fn runs(&self) -> Result<Vec<RunRecord>> {
        self.select_runs(&format!("1 = 1{}", self.scope.of_runs("r.id")), None).await
    }

    pub async fn run(&self, id: RunId) -> Result<Option<RunRecord>> {
        Ok(self.select_runs(&format!("r.id = {id}"), None).await?.pop())
    }

    pub async fn run_named(&self, name: &str) -> Result<Option<RunRecord>> {
        Ok(self.select_runs("r.name = $1", Some(name)).await?.pop())
    }

    /// The unfinished runs that belong to the queue.
    pub async fn queued_runs(&self) -> Result<Vec<RunRecord>> {
        self.select_runs("r.name IS NOT NULL AND r.finished_at IS NULL", None).await
    }

    /// In the order in which they were given.
    pub async fn entrants(&self, run: RunId) -> Result<Vec<EntrantRecord>> {
        let select = sqlx::query("SELECT * FROM entrants WHERE run_id = $1 ORDER BY id");
        select.bind(run.0).fetch_all(self.db.pool()).await?.iter().map(entrant_record).collect()
    }

    /// Of every run, oldest first.
    pub async fn all_entrants(&self) -> Result<Vec<EntrantRecord>> {
        let select = sqlx::query("SELECT * FROM entrants ORDER BY id");
        select.fetch_all(self.db.pool()).await?.iter().map(entrant_record).collect()
    }

    /// Adds games to a run that chooses its games as it goes.
    pub async fn add_games(&self, run: RunId, new: Vec<NewGame<EntrantId>>) -> Result<Vec<GameId>> {
        self.db
            .write(move |db| {
                Box::pin(async move {
                    let mut ids = Vec::new();
                    for game in new {
                        ids.push(games::insert(db, run, game).await?);
                    }
                    Ok(ids)
                })
            })
            .await
    }

    pub async fn add_entrant(&self, run: RunId, entrant: NewEntrant) -> Result<EntrantId> {
        self.db.write(move |db| Box::pin(insert_entrant(db, run, entrant))).await
    }

    async fn select_runs(&self, condition: &str, name: Option<&str>) -> Result<Vec<RunRecord>> {
        // `+ 0` keeps the search to the few games that are held, not all of the run's.
        let select = sqlx::query(AssertSqlSafe(format!(
            "SELECT r.*, o.machine, o.pid, now_ms, (
                 SELECT count(*) FROM live_owners worker CROSS JOIN games g
                 WHERE r.name IS NOT NULL AND g.owner_id = worker.id AND g.run_id + 0 = r.id
             ) AS in_hand
             FROM runs r CROSS JOIN clock LEFT JOIN live_owners o ON o.id = r.owner_id
             WHERE {condition} ORDER BY r.id"
        )));
        let select = name.into_iter().fold(select, |select, name| select.bind(storable(name)));
        select.fetch_all(self.db.pool()).await?.iter().map(run_record).collect()
    }
}

async fn discard(db: &mut AnyConnection, run: RunId) -> Result<bool> {
    let games = "(SELECT id FROM games WHERE run_id = $1)";
    let calls = format!("calls WHERE game_id IN {games} OR game_id IS NULL AND run_id = $1");
    let work = format!(
        "SELECT (SELECT count(*) FROM games WHERE run_id = $1 AND ending IS NOT NULL)
              + (SELECT count(*) FROM steps WHERE run_id = $1)
              + (SELECT count(*) FROM runs WHERE id = $1 AND (owner_id IS NOT NULL OR name IS NOT NULL))
              + (SELECT count(CASE WHEN state <> 'failed' OR COALESCE(cost, 1) > 0 THEN 1 END) FROM {calls})"
    );
    let work: i64 = sqlx::query_scalar(AssertSqlSafe(work)).bind(run.0).fetch_one(&mut *db).await?;
    if work > 0 {
        return Ok(false);
    }
    let of_games = ["seat_totals", "event_blocks", "actions", "flags", "deltas"]
        .map(|table| format!("{table} WHERE game_id IN {games}"));
    let accounts =
        format!("accounts WHERE scope = 'game' AND id IN {games} OR scope = 'run' AND id = $1");
    let own = ["run_tags", "reused_games", "games", "entrants"]
        .map(|table| format!("{table} WHERE run_id = $1"));
    let itself = "runs WHERE id = $1".to_owned();
    for rows in of_games.into_iter().chain([calls, accounts]).chain(own).chain([itself]) {
        sqlx::query(AssertSqlSafe(format!("DELETE FROM {rows}")))
            .bind(run.0)
            .execute(&mut *db)
            .await?;
    }
    Ok(true)
}

pub(crate) async fn insert_entrant(
    db: &mut AnyConnection,
    run: RunId,
    entrant: NewEntrant,
) -> Result<EntrantId> {
    let insert = sqlx::query_scalar(
        "INSERT INTO entrants (run_id, name, contestant, config, is_timed, endpoint)
         VALUES ($1, COALESCE((SELECT name FROM labels WHERE contestant = $3), $2), $3, $4, $5, $6)
         RETURNING id",
    )
    .bind(run.0)
    .bind(storable(&entrant.name))
    .bind(storable(&entrant.contestant))
    .bind(entrant.config.to_string())
    .bind(i64::from(entrant.is_timed))
    .bind(entrant.endpoint.as_deref().map(storable));
    Ok(EntrantId(insert.fetch_one(db).await?))
}

pub(crate) fn entrant_record(row: &AnyRow) -> Result<EntrantRecord> {
    Ok(EntrantRecord {
        id: EntrantId(row.try_get("id")?),
        name: row.try_get("name")?,
        contestant: row.try_get("contestant")?,
        config: row.json("config")?,
    })
}

fn run_record(row: &AnyRow) -> Result<RunRecord> {
    let (name, due_at): (Option<String>, i64) = (row.try_get("name")?, row.try_get("due_at")?);
    let is_due = due_at <= row.try_get("now_ms")?;
    let pause = row.try_get::<Option<String>, _>("pause")?.filter(|_| !is_due);
    let status = match row.try_get::<Option<i64>, _>("finished_at")? {
        Some(_) => RunStatus::Finished,
        None if name.is_some() => match row.try_get::<i64, _>("in_hand")? {
            _ if !is_due => RunStatus::Paused,
            0 => RunStatus::Queued,
            _ => RunStatus::Running,
        },
        None if owners::is_alive(row)? => RunStatus::Running,
        None => RunStatus::Paused,
    };
    Ok(RunRecord {
        id: RunId(row.try_get("id")?),
        command: row.try_get("command")?,
        plan: row.json("plan")?,
        status,
        created_at: row.try_get("created_at")?,
        revision: row.try_get("revision")?,
        pause: pause.map(|reason| (reason, due_at)),
        name,
    })
}
