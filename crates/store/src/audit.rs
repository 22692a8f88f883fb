//! Checks of what the database keeps twice. Each is one statement, so it holds while games run.

use sqlx::AssertSqlSafe;

use crate::{Result, Store, curation::MERGED_RUNS, games, summaries::CALL_TOTALS};

impl Store {
    /// A line for each fault in the database's file, if it has one of its own.
    pub async fn check_file(&self) -> Result<Vec<String>> {
        match self.db.dialect().check_integrity {
            Some(select) => Ok(sqlx::query_scalar(select).fetch_all(self.db.pool()).await?),
            None => Ok(Vec::new()),
        }
    }

    /// A line for each total or account that its calls do not add up to.
    pub async fn check_sums(&self) -> Result<Vec<String>> {
        let select = AssertSqlSafe(format!("{} UNION ALL {}", wrong_totals(), wrong_accounts()));
        Ok(sqlx::query_scalar(select).fetch_all(self.db.pool()).await?)
    }
}

/// The stored sums, less what each call adds, must come to nothing.
fn wrong_totals() -> String {
    let taken_off = CALL_TOTALS.map(|term| format!("-COALESCE({term}, 0)")).join(", ");
    let differs = games::TOTALS.map(|name| format!("sum({name}) <> 0")).join(" OR ");
    format!(
        "SELECT 'game ' || game_id || ': the totals of ' || side || ' are not those of its calls'
         FROM (SELECT game_id, side, {} FROM seat_totals
               UNION ALL
               SELECT game_id, side, {taken_off} FROM calls WHERE game_id IS NOT NULL AND state <> 'reserved') sums
         GROUP BY game_id, side HAVING {differs}",
        games::TOTALS.join(", ")
    )
}

fn wrong_accounts() -> String {
    let of_calls = |scope, id, test: &str| {
        format!(
            "SELECT '{scope}', {id}, -COALESCE(cost, 0),
                 CASE WHEN cost IS NULL AND state <> 'reserved' THEN -COALESCE(reserved, 0) ELSE 0 END,
                 CASE WHEN state = 'reserved' THEN -COALESCE(reserved, 0) ELSE 0 END
             FROM calls WHERE {id} IS NOT NULL {test}"
        )
    };
    let calls = [
        of_calls("day", "started_at / 86400000", &format!("AND run_id NOT IN {MERGED_RUNS}")),
        of_calls("run", "run_id", ""),
        of_calls("game", "game_id", ""),
    ];
    format!(
        "SELECT scope || ' ' || id || ': what counts against its budget is not what its calls cost'
         FROM (SELECT scope, id, spent, assumed, held FROM accounts UNION ALL {}) sums
         GROUP BY scope, id HAVING sum(spent) <> 0 OR sum(assumed) <> 0 OR sum(held) <> 0",
        calls.join(" UNION ALL ")
    )
}
