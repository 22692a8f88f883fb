//! What an admin looks at: who spent what, and blocked messages.

use plyground_game::{Event, Side};
use plyground_meter::Usd;
use serde::Serialize;
use sqlx::{
    Any, Row,
    any::{AnyArguments, AnyRow},
    query::Query,
};

use crate::{
    GameId, Result, Store, UserId,
    budgets::{DAY_MS, start_of_today},
    row::{Columns, storable},
};

const MOST_FLAGS_SHOWN: i64 = 200;

/// Known costs, the largest or latest first.
#[derive(Debug)]
pub struct Spending {
    /// By the day's first millisecond.
    pub by_day: Vec<(i64, Usd)>,
    pub by_model: Vec<(String, Usd)>,
    pub by_user: Vec<(i64, Usd)>,
}

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Flag {
    id: i64,
    game: GameId,
    side: Side,
    /// Who said it.
    name: String,
    /// The account that said it, unless a model did or it is deleted.
    user: Option<UserId>,
    message: String,
    reason: String,
}

impl Store {
    /// Over so many days, of which today is the last.
    pub async fn spending(&self, days: u32) -> Result<Spending> {
        let since = start_of_today() - i64::from(days - 1) * DAY_MS;
        let by_day = "SELECT id * $2, spent FROM accounts WHERE scope = 'day' AND id * $2 >= $1 ORDER BY id DESC";
        let by_model = "SELECT e.name, CAST(sum(t.known_cost) AS BIGINT) FROM seat_totals t JOIN games g ON g.id = t.game_id
             JOIN entrants e ON e.id = CASE WHEN t.side = 'white' THEN g.white_id ELSE g.black_id END
             WHERE COALESCE(g.ended_at, $1) >= $1 GROUP BY 1 ORDER BY 2 DESC, 1";
        let by_user = "SELECT c.user_id, CAST(sum(t.known_cost) AS BIGINT) FROM challenges c
             JOIN games g ON g.id = c.game_id JOIN seat_totals t ON t.game_id = g.id
             WHERE COALESCE(g.ended_at, $1) >= $1 GROUP BY 1 ORDER BY 2 DESC, 1";
        fn in_dollars<K>(rows: Vec<(K, i64)>) -> Vec<(K, Usd)> {
            rows.into_iter().map(|(key, picos)| (key, Usd::from_picos(picos))).collect()
        }
        let pool = self.db.pool();
        Ok(Spending {
            by_day: in_dollars(
                sqlx::query_as(by_day).bind(since).bind(DAY_MS).fetch_all(pool).await?,
            ),
            by_model: in_dollars(sqlx::query_as(by_model).bind(since).fetch_all(pool).await?),
            by_user: in_dollars(sqlx::query_as(by_user).bind(since).fetch_all(pool).await?),
        })
    }

    /// The oldest that wait for review.
    pub async fn flags(&self) -> Result<Vec<Flag>> {
        let select = sqlx::query(
            "SELECT f.*, e.name, c.user_id FROM flags f JOIN games g ON g.id = f.game_id
             LEFT JOIN challenges c ON c.game_id = g.id AND g.person = f.side AND c.is_forgotten = 0
             JOIN entrants e ON e.id = CASE WHEN f.side = 'white' THEN g.white_id ELSE g.black_id END
             ORDER BY f.id LIMIT $1",
        );
        let flag = |row: &AnyRow| {
            Ok(Flag {
                id: row.try_get("id")?,
                game: GameId(row.try_get("game_id")?),
                side: row.required("side")?,
                name: row.try_get("name")?,
                user: row.try_get::<Option<i64>, _>("user_id")?.map(UserId),
                message: row.try_get("message")?,
                reason: row.try_get("reason")?,
            })
        };
        select.bind(MOST_FLAGS_SHOWN).fetch_all(self.db.pool()).await?.iter().map(flag).collect()
    }

    /// Returns whether there was such a flag.
    pub async fn dismiss_flag(&self, id: i64) -> Result<bool> {
        Ok(self.db.execute(sqlx::query("DELETE FROM flags WHERE id = $1").bind(id)).await? == 1)
    }
}

/// A statement for each blocked message among `events`.
pub(crate) fn flags_of(game: GameId, events: &[Event]) -> Vec<Query<'static, Any, AnyArguments>> {
    let insert = |event: &Event| {
        let Event::BlockedChat { side, text, reason } = event else { return None };
        let insert = sqlx::query(
            "INSERT INTO flags (game_id, side, message, reason) VALUES ($1, $2, $3, $4)",
        );
        Some(insert.bind(game.0).bind(side.to_string()).bind(storable(text)).bind(storable(reason)))
    };
    events.iter().filter_map(insert).collect()
}
