//! Analyses of finished games. They are derived, so a new one replaces the old.

use std::collections::HashSet;

use plyground_game::BySide;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    GameId, Result, Store,
    packing::{pack, unpack},
    row::sql_list,
};

impl Store {
    /// Those of some games that have an analysis.
    pub async fn analysed_among(
        &self,
        games: impl Iterator<Item = GameId>,
    ) -> Result<HashSet<GameId>> {
        let select = format!(
            "SELECT game_id FROM analyses WHERE game_id IN {}",
            sql_list(games.map(|game| game.0))
        );
        let select = sqlx::query_scalar(sqlx::AssertSqlSafe(select)).persistent(false);
        Ok(select.fetch_all(self.db.pool()).await?.into_iter().map(GameId).collect())
    }

    /// `accuracy` is in percent, for the leaderboards.
    pub async fn save_analysis(
        &self,
        game: GameId,
        accuracy: BySide<Option<f64>>,
        analysis: &impl Serialize,
    ) -> Result<()> {
        let packed = pack(&serde_json::to_vec(analysis)?);
        let hundredths =
            |percent: Option<f64>| percent.map(|percent| (100.0 * percent).round() as i64);
        let upsert = sqlx::query(
            "INSERT INTO analyses VALUES ($1, $2, $3, $4)
             ON CONFLICT (game_id) DO UPDATE SET accuracy_white = $2, accuracy_black = $3, analysis = $4",
        );
        let upsert =
            upsert.bind(game.0).bind(hundredths(accuracy.white)).bind(hundredths(accuracy.black));
        self.db.execute(upsert.bind(packed)).await.map(drop)
    }

    pub async fn analysis<T: DeserializeOwned>(&self, game: GameId) -> Result<Option<T>> {
        let select = sqlx::query_scalar("SELECT analysis FROM analyses WHERE game_id = $1");
        let packed: Option<Vec<u8>> = select.bind(game.0).fetch_optional(self.db.pool()).await?;
        packed.map(|packed| Ok(serde_json::from_slice(&unpack(&packed)?)?)).transpose()
    }
}
