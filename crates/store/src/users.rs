//! Accounts and their sessions.

use std::time::Duration;

use sqlx::{
    Any, Row,
    any::{AnyArguments, AnyRow},
    query::Query,
};

use crate::{Result, Store, UserId, budgets::start_of_today, queue::millis, row::storable};

#[derive(Clone, Debug)]
pub struct User {
    pub id: UserId,
    pub identity: String,
    /// `None` once the account is deleted.
    pub name: Option<String>,
    pub email: Option<String>,
    pub is_banned: bool,
}

impl Store {
    /// Makes the account, or brings it up to date.
    pub async fn sign_up(&self, identity: &str, name: &str, email: Option<&str>) -> Result<User> {
        let upsert = sqlx::query(
            "INSERT INTO users (identity, name, email) VALUES ($1, $2, $3)
             ON CONFLICT (identity) DO UPDATE SET name = $2, email = $3 RETURNING *",
        );
        let upsert =
            upsert.bind(identity.to_owned()).bind(storable(name)).bind(email.map(storable));
        self.db.write(|db| Box::pin(async { user(&upsert.fetch_one(db).await?) })).await
    }

    pub async fn open_session(
        &self,
        user: UserId,
        token_hash: String,
        lasts: Duration,
    ) -> Result<()> {
        self.db
            .execute(sqlx::query(
                "DELETE FROM sessions WHERE expires_at < (SELECT now_ms FROM clock)",
            ))
            .await?;
        self.db.execute(untie_forgotten_games()).await?;
        let insert =
            sqlx::query("INSERT INTO sessions VALUES ($1, $2, (SELECT now_ms FROM clock) + $3)");
        self.db.execute(insert.bind(token_hash).bind(user.0).bind(millis(lasts))).await.map(drop)
    }

    pub async fn close_session(&self, token_hash: String) -> Result<()> {
        self.db
            .execute(sqlx::query("DELETE FROM sessions WHERE token_hash = $1").bind(token_hash))
            .await
            .map(drop)
    }

    pub async fn user_of_session(&self, token_hash: String) -> Result<Option<User>> {
        let select = sqlx::query(
            "SELECT u.* FROM clock, sessions s JOIN users u ON u.id = s.user_id WHERE token_hash = $1 AND expires_at > now_ms",
        );
        select.bind(token_hash).fetch_optional(self.db.pool()).await?.as_ref().map(user).transpose()
    }

    /// Newest first.
    pub async fn users(&self) -> Result<Vec<User>> {
        sqlx::query("SELECT * FROM users ORDER BY id DESC")
            .fetch_all(self.db.pool())
            .await?
            .iter()
            .map(user)
            .collect()
    }

    /// Returns whether there is such a user.
    pub async fn set_banned(&self, user: UserId, is_banned: bool) -> Result<bool> {
        let update = sqlx::query("UPDATE users SET is_banned = $2 WHERE id = $1");
        Ok(self.db.execute(update.bind(user.0).bind(i64::from(is_banned))).await? == 1)
    }

    /// The user's games stay, with no name. Today's stay tied to the identity, so that signing up
    /// again brings no new quota, until anybody signs in on a later day.
    pub async fn forget_user(&self, user: UserId) -> Result<()> {
        let statements = [
            sqlx::query(
                "UPDATE entrants SET name = 'Anonymous' WHERE contestant = 'human' AND run_id IN
                     (SELECT run_id FROM games g JOIN challenges c ON c.game_id = g.id WHERE c.user_id = $1)",
            )
            .bind(user.0),
                        sqlx::query("DELETE FROM sessions WHERE user_id = $1").bind(user.0),
            sqlx::query("UPDATE users SET name = NULL, email = NULL WHERE id = $1").bind(user.0),
            sqlx::query("UPDATE challenges SET is_forgotten = 1 WHERE user_id = $1").bind(user.0),
            untie_forgotten_games(),
        ];
        self.db
            .write(|db| {
                Box::pin(async move {
                    for statement in statements {
                        statement.execute(&mut *db).await?;
                    }
                    Ok(())
                })
            })
            .await
    }
}

fn untie_forgotten_games() -> Query<'static, Any, AnyArguments> {
    let delete = "DELETE FROM challenges WHERE is_forgotten = 1 AND (SELECT ended_at FROM games WHERE id = game_id) < $1";
    sqlx::query(delete).bind(start_of_today())
}

fn user(row: &AnyRow) -> Result<User> {
    Ok(User {
        id: UserId(row.try_get("id")?),
        identity: row.try_get("identity")?,
        name: row.try_get("name")?,
        email: row.try_get("email")?,
        is_banned: row.try_get::<i64, _>("is_banned")? == 1,
    })
}
