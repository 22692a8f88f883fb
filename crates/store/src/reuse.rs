//! The games of earlier runs that a rating counts.

use sqlx::AssertSqlSafe;

use crate::{EntrantId, EntrantRecord, GameId, Result, RunId, Store, row::sql_list, runs};

impl Store {
    pub async fn reuse_games(&self, run: RunId, games: &[GameId]) -> Result<()> {
        let insert = format!(
            "INSERT INTO reused_games SELECT $1, id FROM games WHERE id IN {}",
            sql_list(games.iter().map(|game| game.0))
        );
        let insert = sqlx::query(AssertSqlSafe(insert)).persistent(false);
        self.db.execute(insert.bind(run.0)).await.map(drop)
    }

    /// Oldest first.
    pub async fn reused_games(&self, run: RunId) -> Result<Vec<GameId>> {
        let select =
            sqlx::query_scalar("SELECT game_id FROM reused_games WHERE run_id = $1 ORDER BY 1");
        Ok(select.bind(run.0).fetch_all(self.db.pool()).await?.into_iter().map(GameId).collect())
    }

    /// Of any runs.
    pub async fn entrants_by_id(&self, ids: &[EntrantId]) -> Result<Vec<EntrantRecord>> {
        let select =
            format!("SELECT * FROM entrants WHERE id IN {}", sql_list(ids.iter().map(|id| id.0)));
        let rows = sqlx::query(AssertSqlSafe(select)).persistent(false).fetch_all(self.db.pool());
        rows.await?.iter().map(runs::entrant_record).collect()
    }
}
