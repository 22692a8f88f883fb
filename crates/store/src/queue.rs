//! How workers share the games of the queue. Every time here is by the database's clock.

use std::time::Duration;

use sqlx::{AnyConnection, AssertSqlSafe, Row, any::AnyRow};

use crate::{
    EntrantId, GameId, Lease, LeasedGame, Owner, Result, RunId, Store, ledger, owners,
    row::{Columns, sql_list, storable},
};

/// An endpoint that nobody has called for this long after its cooldown gets a fresh start.
const FAILURE_IS_FORGOTTEN: Duration = Duration::from_secs(2 * 86_400);

/// The models that no worker may call now.
const UNCALLABLE: &str = "SELECT e.id FROM entrants e
    WHERE e.run_id = $3 AND e.endpoint IS NOT NULL
      AND (EXISTS (SELECT 1 FROM halt)
           OR e.endpoint IN (SELECT endpoint FROM cooldowns, clock WHERE ends_at > now_ms))";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cooldown {
    pub endpoint: String,
    pub left: Duration,
    pub reason: String,
}

/// How long a game's provider, and that endpoint in any game, have been failing.
#[derive(Clone, Copy, Debug)]
pub struct Stall {
    pub of_game: Duration,
    pub of_endpoint: Duration,
}

/// A run's unfinished games that one worker could play.
#[derive(Clone, Debug, Default)]
pub struct Backlog {
    pub games: u32,
    /// Those of them that are in play somewhere, or will soon be due.
    pub worth_waiting_for: u32,
}

impl Store {
    /// Takes a game of a queued run that is due, unless one of its players is to be `avoided` or
    /// entered after `last_known`. Games that have begun come first.
    pub async fn claim_next(
        &self,
        owner: Owner,
        run: RunId,
        avoided: &[EntrantId],
        last_known: Option<EntrantId>,
    ) -> Result<Option<LeasedGame>> {
        let last_known = last_known.map_or(0, |id| id.0);
        let (avoided, skip_locked) =
            (sql_list(avoided.iter().map(|id| id.0)), self.db.dialect().skip_locked);
        let condition = format!(
            "id = (SELECT g.id FROM games g
                   WHERE g.run_id = $3 AND g.ending IS NULL AND g.due_at <= (SELECT now_ms FROM clock)
                     AND (g.owner_id IS NULL OR g.owner_id <> $1 AND g.owner_id NOT IN (SELECT id FROM live_owners))
                     AND g.white_id <= {last_known} AND g.black_id <= {last_known}
                     AND g.white_id NOT IN {avoided} AND g.white_id NOT IN ({UNCALLABLE})
                     AND g.black_id NOT IN {avoided} AND g.black_id NOT IN ({UNCALLABLE})
                   ORDER BY g.started_at IS NULL, g.id LIMIT 1 {skip_locked})"
        );
        self.claim_where(owner, &condition, run.0).await
    }

    /// Lets go of the games that `owner` holds and is not `playing`. It loses track of them when
    /// the database fails in the middle of a write.
    pub async fn release_all_but(&self, owner: Owner, playing: Vec<GameId>) -> Result<()> {
        let release = sqlx::query(AssertSqlSafe(format!(
            "UPDATE games SET owner_id = NULL WHERE owner_id = $1 AND id NOT IN {}",
            sql_list(playing.iter().map(|game| game.0))
        )));
        self.db
            .write_alone(move |db| {
                Box::pin(async move {
                    release.bind(owner.id).execute(&mut *db).await?;
                    ledger::write_off(db, owner.id, &playing).await
                })
            })
            .await
    }

    /// Notes that `player`'s provider has failed a game: anew, if the game has `progressed`.
    pub async fn note_stall(
        &self,
        lease: Lease,
        player: EntrantId,
        progressed: bool,
    ) -> Result<Stall> {
        let update = sqlx::query_as::<_, (i64, i64)>(
            "UPDATE games
             SET stalled_id = $3, stalled_since = COALESCE(CASE WHEN $4 = 0 THEN stalled_since END, (SELECT now_ms FROM clock))
             WHERE id = $1 AND fence = $2
             RETURNING (SELECT now_ms FROM clock) - stalled_since,
                 COALESCE((SELECT now_ms - since FROM clock, cooldowns c JOIN entrants e USING (endpoint)
                           WHERE e.id = $3 AND now_ms < ends_at + $5), 0)",
        );
        let update = update
            .bind(lease.game.0)
            .bind(lease.fence)
            .bind(player.0)
            .bind(i64::from(progressed))
            .bind(millis(FAILURE_IS_FORGOTTEN));
        let stall = self.db.write(|db| Box::pin(async { Ok(update.fetch_optional(db).await?) }));
        let (of_game, of_endpoint) = stall.await?.unwrap_or_default();
        Ok(Stall { of_game: duration(of_game), of_endpoint: duration(of_endpoint) })
    }

    /// No worker takes the game until `wait` has passed.
    pub async fn defer_game(&self, lease: Lease, wait: Duration) -> Result<()> {
        let update = sqlx::query(
            "UPDATE games SET due_at = (SELECT now_ms FROM clock) + $3 WHERE id = $1 AND fence = $2",
        );
        self.db
            .execute(update.bind(lease.game.0).bind(lease.fence).bind(millis(wait)))
            .await
            .map(drop)
    }

    /// No worker plays the run until `wait` has passed.
    pub async fn pause_run(&self, run: RunId, reason: &str, wait: Duration) -> Result<()> {
        let update = sqlx::query(
            "UPDATE runs SET pause = $2, due_at = (SELECT now_ms FROM clock) + $3 WHERE id = $1",
        );
        self.db
            .execute(update.bind(run.0).bind(storable(reason)).bind(millis(wait)))
            .await
            .map(drop)
    }

    /// Makes a run and all its games due at once.
    pub async fn wake_run(&self, run: RunId) -> Result<()> {
        let games = sqlx::query(
            "UPDATE games SET due_at = 0 WHERE run_id = $1 AND ending IS NULL AND due_at > 0",
        );
        self.db.execute(games.bind(run.0)).await?;
        let update = sqlx::query("UPDATE runs SET pause = NULL, due_at = 0 WHERE id = $1");
        self.db.execute(update.bind(run.0)).await.map(drop)
    }

    /// No worker calls `player`'s endpoint until `wait` has passed.
    pub async fn cool_down(&self, player: EntrantId, reason: &str, wait: Duration) -> Result<()> {
        let upsert = sqlx::query(
            "INSERT INTO cooldowns AS c
             SELECT endpoint, now_ms, now_ms + $3, $2 FROM entrants, clock WHERE id = $1 AND endpoint IS NOT NULL
             ON CONFLICT (endpoint) DO UPDATE SET reason = $2,
                 since = CASE WHEN excluded.since < c.ends_at + $4 THEN c.since ELSE excluded.since END,
                 ends_at = CASE WHEN c.ends_at > excluded.ends_at THEN c.ends_at ELSE excluded.ends_at END",
        );
        self.db
            .execute(
                upsert
                    .bind(player.0)
                    .bind(storable(reason))
                    .bind(millis(wait))
                    .bind(millis(FAILURE_IS_FORGOTTEN)),
            )
            .await
            .map(drop)
    }

    /// `player`'s endpoint has answered, so its next failure counts from the start.
    pub async fn end_cooldown(&self, player: EntrantId) -> Result<()> {
        let delete = sqlx::query(
            "DELETE FROM cooldowns
             WHERE endpoint = (SELECT endpoint FROM entrants WHERE id = $1) AND ends_at <= (SELECT now_ms FROM clock)",
        );
        self.db.execute(delete.bind(player.0)).await.map(drop)
    }

    /// Lets the endpoints of a game's players be tried at once.
    pub async fn cut_cooldowns_short(&self, game: GameId) -> Result<()> {
        let update = sqlx::query(
            "UPDATE cooldowns SET ends_at = (SELECT now_ms FROM clock) WHERE endpoint IN
                 (SELECT endpoint FROM games g JOIN entrants e ON e.id IN (g.white_id, g.black_id) WHERE g.id = $1)",
        );
        self.db.execute(update.bind(game.0)).await.map(drop)
    }

    /// Those that have time left.
    pub async fn cooldowns(&self) -> Result<Vec<Cooldown>> {
        let select = "SELECT * FROM cooldowns, clock WHERE ends_at > now_ms ORDER BY endpoint";
        sqlx::query(select).fetch_all(self.db.pool()).await?.iter().map(cooldown).collect()
    }

    /// A game is not worth waiting for once its provider will have failed for longer than `patience`.
    pub async fn backlog(
        &self,
        run: RunId,
        avoided: &[EntrantId],
        patience: Duration,
    ) -> Result<Backlog> {
        let avoided = sql_list(avoided.iter().map(|id| id.0));
        let select = sqlx::query(AssertSqlSafe(format!(
            "WITH hopeless AS (
                 SELECT e.id FROM entrants e WHERE e.run_id = $1 AND e.endpoint IS NOT NULL
                   AND (EXISTS (SELECT 1 FROM halt) OR e.endpoint IN
                        (SELECT endpoint FROM cooldowns, clock WHERE ends_at > now_ms AND ends_at > since + $2)))
             SELECT count(*) AS games,
                 count(CASE WHEN owner_id IS NOT NULL
                     OR (due_at <= now_ms OR due_at <= COALESCE(stalled_since, now_ms) + $2)
                        AND white_id NOT IN (SELECT id FROM hopeless)
                        AND black_id NOT IN (SELECT id FROM hopeless) THEN 1 END) AS worth
             FROM games, clock
             WHERE run_id = $1 AND ending IS NULL AND white_id NOT IN {avoided} AND black_id NOT IN {avoided}"
        )));
        let row = select.bind(run.0).bind(millis(patience)).fetch_one(self.db.pool()).await?;
        Ok(Backlog { games: row.count("games")?, worth_waiting_for: row.count("worth")? })
    }

    /// Each living process that holds games: its machine, its process id and how many.
    pub async fn busy_processes(&self) -> Result<Vec<(String, i64, i64)>> {
        let select = sqlx::query(
            "SELECT o.machine, o.pid, count(*) AS games FROM live_owners o JOIN games g ON g.owner_id = o.id
             GROUP BY 1, 2 ORDER BY 1, 2",
        );
        let mut busy = Vec::new();
        for row in select.fetch_all(self.db.pool()).await? {
            let host = row
                .try_get::<String, _>("machine")?
                .split(' ')
                .next()
                .unwrap_or_default()
                .to_owned();
            if owners::is_alive(&row)? {
                busy.push((host, row.try_get("pid")?, row.try_get("games")?));
            }
        }
        Ok(busy)
    }
}

pub(crate) async fn cooldown_of(
    db: &mut AnyConnection,
    player: EntrantId,
) -> Result<Option<Cooldown>> {
    let select = sqlx::query(
        "SELECT c.*, now_ms FROM clock, cooldowns c JOIN entrants e USING (endpoint)
         WHERE e.id = $1 AND ends_at > now_ms",
    );
    select.bind(player.0).fetch_optional(db).await?.as_ref().map(cooldown).transpose()
}

fn cooldown(row: &AnyRow) -> Result<Cooldown> {
    let left = row.try_get::<i64, _>("ends_at")? - row.try_get::<i64, _>("now_ms")?;
    Ok(Cooldown {
        endpoint: row.try_get("endpoint")?,
        left: duration(left),
        reason: row.try_get("reason")?,
    })
}

fn duration(ms: i64) -> Duration {
    Duration::from_millis(ms.max(0).unsigned_abs())
}

/// At most some centuries, so that no sum overflows.
pub(crate) fn millis(wait: Duration) -> i64 {
    wait.as_millis().min(1 << 43) as i64
}
