//! A person's moves and words, on their way to whichever process has the game.

use std::time::Duration;

use plyground_game::rules;
use serde::{Deserialize, Serialize};
use sqlx::Row;

use crate::{GameId, LeasedGame, Result, Store, StoreError, row::Columns};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// For the position after `ply` plies.
    Move {
        ply: u32,
        uci: String,
    },
    Say(String),
    /// An offer, or the acceptance of one.
    Draw,
}

impl Store {
    /// Returns false if the game is over, too much is waiting, or a move's ply already has one.
    pub async fn add_action(&self, game: GameId, action: &Action) -> Result<bool> {
        let most = if let Action::Say(_) = action { rules::CHAT_MESSAGES_PER_TURN } else { 1 };
        self.add_action_among(game, action, most).await
    }

    /// [`Store::add_action`], unless `most` messages wait already, or for an offer, `most` offers.
    pub async fn add_action_among(&self, game: GameId, action: &Action, most: u32) -> Result<bool> {
        let alike = if let Action::Say(_) = action { "{%" } else { "\"%" };
        let ply = if let Action::Move { ply, .. } = action { Some(i64::from(*ply)) } else { None };
        // This locks the row, so that no save comes between the check and the insert.
        let check = sqlx::query(
            "UPDATE games SET plies = plies WHERE id = $1 AND ending IS NULL AND plies = COALESCE($2, plies)
               AND ($2 IS NOT NULL OR (SELECT count(*) FROM actions WHERE game_id = $1 AND ply IS NULL AND action LIKE $4) < $3)",
        );
        let check = check.bind(game.0).bind(ply).bind(i64::from(most)).bind(alike);
        let insert = sqlx::query(
            "INSERT INTO actions (game_id, ply, action, added_at) VALUES ($1, $2, $3, (SELECT now_ms FROM clock))
             ON CONFLICT DO NOTHING",
        );
        let insert = insert.bind(game.0).bind(ply).bind(serde_json::to_string(action)?);
        let added = self.db.write(|db| {
            Box::pin(async {
                Ok(check.execute(&mut *db).await?.rows_affected() == 1
                    && insert.execute(db).await?.rows_affected() == 1)
            })
        });
        added.await.inspect(|_| drop(self.bell.send(game)))
    }

    /// Those that the game has not had yet. They are deleted with its next save.
    pub async fn take_actions(&self, leased: &mut LeasedGame) -> Result<Vec<Action>> {
        Ok(self.take_aged_actions(leased).await?.into_iter().map(|(action, _)| action).collect())
    }

    /// Those that wait for a game's table, oldest first.
    pub async fn waiting_actions(&self, game: GameId) -> Result<Vec<Action>> {
        let select = sqlx::query("SELECT action FROM actions WHERE game_id = $1 ORDER BY id");
        select
            .bind(game.0)
            .fetch_all(self.db.pool())
            .await?
            .iter()
            .map(|row| row.json("action"))
            .collect()
    }

    /// [`Store::take_actions`], each with how long it has waited.
    pub async fn take_aged_actions(
        &self,
        leased: &mut LeasedGame,
    ) -> Result<Vec<(Action, Duration)>> {
        let select = sqlx::query(
            "SELECT a.id, a.action, (SELECT now_ms FROM clock) - a.added_at AS age
             FROM games g LEFT JOIN actions a ON a.game_id = g.id
             WHERE g.id = $1 AND g.fence = $2 ORDER BY a.id",
        );
        let rows = select
            .bind(leased.lease.game.0)
            .bind(leased.lease.fence)
            .fetch_all(self.db.pool())
            .await?;
        if rows.is_empty() {
            return Err(StoreError::LeaseLost(leased.lease.game));
        }
        let mut actions = Vec::new();
        for row in rows {
            if let Some(id) =
                row.try_get::<Option<i64>, _>("id")?.filter(|id| !leased.actions_taken.contains(id))
            {
                leased.actions_taken.push(id);
                let age = row.try_get::<Option<i64>, _>("age")?.unwrap_or(0).max(0).cast_unsigned();
                actions.push((row.json("action")?, Duration::from_millis(age)));
            }
        }
        Ok(actions)
    }
}
