//! What the ledger says about costs: those that it could not learn, and those to expect.

use std::collections::HashMap;

use plyground_meter::{Usage, Usd};
use sqlx::{AssertSqlSafe, Row, any::AnyRow};

use crate::{
    EntrantId, Result, RunId, Store,
    budgets::start_of_today,
    curation::MERGED_RUNS,
    row::{Columns, storable},
};

/// How many of a contestant's latest games a measurement is taken from.
const GAMES_MEASURED: u32 = 200;

/// The player whose seat made call `c` of game `g`.
const CALLER: &str = "CASE c.side WHEN 'white' THEN g.white_id ELSE g.black_id END";

/// Some calls whose cost never became known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unbilled {
    pub calls: u64,
    /// The most that they can have cost. `None` if nothing bounds that.
    pub at_most: Option<Usd>,
}

/// The calls of unknown cost, by how they ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnknownCosts {
    pub broken: Unbilled,
    /// With no usage, or no price.
    pub answered: Unbilled,
}

/// What one player of a run has been charged.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Charges {
    /// With the reservations of calls of unknown cost.
    pub total: Usd,
    /// The turns in which a call was answered.
    pub moves: u64,
    /// The dearest call that cost more than was reserved for it.
    pub overrun: Usd,
}

/// The sums of a contestant's answered calls that came with their usage.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Measured {
    pub calls: u64,
    /// The turns in which they were made.
    pub moves: u64,
    pub usage: Usage,
    pub latency_ms: u64,
    /// The ranked games with a result among them, and its moves in those.
    pub whole_games: u64,
    pub moves_of_whole_games: u64,
}

impl UnknownCosts {
    /// The most that they can all have cost.
    pub fn at_most(&self) -> Option<Usd> {
        Some(self.broken.at_most? + self.answered.at_most?)
    }
}

impl Store {
    /// Today's answered calls that [`Store::spent_today`] leaves out, having no price.
    pub async fn unpriced_calls_today(&self) -> Result<i64> {
        let count = sqlx::query_scalar(AssertSqlSafe(format!(
            "SELECT count(*) FROM calls
             WHERE {} AND state = 'answered' AND cost IS NULL AND reserved IS NULL",
            calls_of_today()
        )));
        Ok(count.bind(start_of_today()).fetch_one(self.db.pool()).await?)
    }

    pub async fn unknown_costs_today(&self) -> Result<UnknownCosts> {
        self.unknown_costs(&calls_of_today(), start_of_today()).await
    }

    pub async fn unknown_costs_of(&self, run: RunId) -> Result<UnknownCosts> {
        let of_run = "(game_id IN (SELECT id FROM games WHERE run_id = $1) OR game_id IS NULL AND run_id = $1)";
        self.unknown_costs(of_run, run.0).await
    }

    /// A reservation bounds a call only in a run whose calls have all kept within theirs.
    async fn unknown_costs(&self, condition: &str, value: i64) -> Result<UnknownCosts> {
        let sums = |name: &str, state: &str| {
            let is_one = format!("cost IS NULL AND {state}");
            format!(
                "count(CASE WHEN {is_one} THEN 1 END) AS {name}_calls,
                 count(CASE WHEN {is_one} THEN reserved END) AS {name}_bounded,
                 CAST(sum(CASE WHEN {is_one} THEN reserved END) AS BIGINT) AS {name}_reserved"
            )
        };
        let select = format!(
            "SELECT count(CASE WHEN cost > reserved THEN 1 END) AS overruns, {}, {}
             FROM calls WHERE {condition} GROUP BY run_id",
            sums("broken", "state NOT IN ('answered', 'reserved') AND COALESCE(reserved, 1) > 0"),
            sums("answered", "state = 'answered'"),
        );
        let runs = sqlx::query(AssertSqlSafe(select)).bind(value).fetch_all(self.db.pool()).await?;
        let add_up = |name: &str| -> Result<Unbilled> {
            let mut all = Unbilled { calls: 0, at_most: Some(Usd::ZERO) };
            for run in &runs {
                let calls: u64 = run.count(&format!("{name}_calls"))?;
                let is_bounded = calls == run.count::<u64>(&format!("{name}_bounded"))?
                    && (calls == 0 || run.count::<u64>("overruns")? == 0);
                let reserved = run.usd(&format!("{name}_reserved"))?.unwrap_or_default();
                all.calls += calls;
                all.at_most = all.at_most.filter(|_| is_bounded).map(|sum| sum + reserved);
            }
            Ok(all)
        };
        Ok(UnknownCosts { broken: add_up("broken")?, answered: add_up("answered")? })
    }

    /// By player. The calls of a run with no games are under `None`.
    pub async fn charges(&self, run: RunId) -> Result<HashMap<Option<EntrantId>, Charges>> {
        let sums = "CAST(sum(COALESCE(cost, reserved)) AS BIGINT) AS total,
                    max(CASE WHEN cost > reserved THEN cost END) AS overrun,
                    count(DISTINCT CASE WHEN state = 'answered' THEN COALESCE(game_id, 0) * 100000 + ply END) AS moves";
        let select = format!(
            "SELECT {CALLER} AS player, {sums} FROM games g JOIN calls c ON c.game_id = g.id
             WHERE g.run_id = $1 AND state <> 'reserved' GROUP BY 1
             UNION ALL
             SELECT NULL, {sums} FROM calls WHERE game_id IS NULL AND run_id = $1 AND state <> 'reserved'"
        );
        let read = |row: &AnyRow| {
            let usd = |column| row.usd(column).map(Option::unwrap_or_default);
            let charges = Charges {
                total: usd("total")?,
                moves: row.count("moves")?,
                overrun: usd("overrun")?,
            };
            Ok((row.try_get::<Option<i64>, _>("player")?.map(EntrantId), charges))
        };
        let rows = sqlx::query(AssertSqlSafe(select)).bind(run.0).fetch_all(self.db.pool()).await?;
        rows.iter().map(read).collect()
    }

    /// For each player of a run and each ply, how many calls were charged there and what they cost.
    pub async fn charges_by_ply(&self, run: RunId) -> Result<Vec<(EntrantId, u32, u64, Usd)>> {
        let select = format!(
            "SELECT {CALLER} AS player, ply, count(*) AS calls,
                 CAST(sum(COALESCE(cost, reserved)) AS BIGINT) AS total
             FROM games g JOIN calls c ON c.game_id = g.id
             WHERE g.run_id = $1 AND COALESCE(cost, reserved) > 0 AND state <> 'reserved' GROUP BY 1, 2"
        );
        let read = |row: &AnyRow| {
            let total = row.usd("total")?.unwrap_or_default();
            Ok((EntrantId(row.try_get("player")?), row.count("ply")?, row.count("calls")?, total))
        };
        let rows = sqlx::query(AssertSqlSafe(select)).bind(run.0).fetch_all(self.db.pool()).await?;
        rows.iter().map(read).collect()
    }

    /// How many of a run's games have a result, their plies in all, and the most of any game.
    pub async fn lengths(&self, run: RunId) -> Result<(u64, u64, u32)> {
        let select = sqlx::query(
            "SELECT count(CASE WHEN status = 'finished' THEN 1 END) AS games, max(plies) AS longest,
                 CAST(sum(CASE WHEN status = 'finished' THEN plies END) AS BIGINT) AS plies
             FROM games WHERE run_id = $1",
        );
        let row = select.bind(run.0).fetch_one(self.db.pool()).await?;
        Ok((row.count("games")?, row.count("plies")?, row.count("longest")?))
    }

    /// Over the contestant's latest games, in any run.
    pub async fn measured(&self, contestant: &str) -> Result<Measured> {
        let tokens = ["input", "cache_read", "cache_write", "output", "reasoning"]
            .map(|kind| format!("CAST(sum({kind}_tokens) AS BIGINT) AS {kind}_tokens"));
        let select = format!(
            "WITH own AS (SELECT id FROM entrants WHERE contestant = $1)
             SELECT count(*) AS calls, count(DISTINCT ply) AS moves, {},
                 CAST(sum(latency_ms) AS BIGINT) AS latency_ms, max(g.is_whole) AS is_whole
             FROM (SELECT id, white_id, black_id,
                       CAST(CASE WHEN status = 'finished' AND unranked IS NULL THEN 1 ELSE 0 END AS BIGINT) AS is_whole
                   FROM games
                   WHERE (white_id IN (SELECT id FROM own) OR black_id IN (SELECT id FROM own))
                     AND started_at IS NOT NULL
                   ORDER BY id DESC LIMIT {GAMES_MEASURED}) g
             JOIN calls c ON c.game_id = g.id
             WHERE state = 'answered' AND output_tokens IS NOT NULL AND {CALLER} IN (SELECT id FROM own)
             GROUP BY g.id, c.side",
            tokens.join(", ")
        );
        let seats =
            sqlx::query(AssertSqlSafe(select)).bind(storable(contestant)).fetch_all(self.db.pool());
        let mut all = Measured::default();
        for seat in seats.await? {
            let (moves, is_whole): (u64, u64) = (seat.count("moves")?, seat.count("is_whole")?);
            all.calls += seat.count::<u64>("calls")?;
            all.moves += moves;
            all.usage = all.usage + seat.usage("")?;
            all.latency_ms += seat.count::<u64>("latency_ms")?;
            all.whole_games += is_whole;
            all.moves_of_whole_games += is_whole * moves;
        }
        Ok(all)
    }

    /// The contestants whose names begin so, the latest to play first.
    pub async fn contestants_starting(&self, prefix: &str) -> Result<Vec<String>> {
        let select = sqlx::query_scalar(
            "SELECT contestant FROM entrants WHERE substr(contestant, 1, length($1)) = $1
             GROUP BY contestant ORDER BY max(id) DESC",
        );
        Ok(select.bind(storable(prefix)).fetch_all(self.db.pool()).await?)
    }
}

/// The test that a call was made here on the day that starts at `$1`. Its game is tested first, as
/// that has an index.
fn calls_of_today() -> String {
    format!(
        "(game_id IS NULL OR game_id IN (SELECT id FROM games WHERE COALESCE(ended_at, $1) >= $1))
         AND started_at >= $1 AND run_id NOT IN {MERGED_RUNS}"
    )
}
