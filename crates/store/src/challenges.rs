//! Single games that users start, each a run in the queue, and the quotas that they count against.

use plyground_meter::Usd;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::{AnyConnection, Row};

use crate::{
    GameId, NewEntrant, NewGame, Result, Store, UserId, budgets::start_of_today, games, now_ms,
    row::Columns, runs::insert_entrant,
};

/// For one user and one day, in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Quota {
    pub games: u32,
    pub usd: Usd,
}

pub struct NewChallenge {
    pub name: String,
    pub command: &'static str,
    /// White, then Black.
    pub entrants: [NewEntrant; 2],
    pub game: NewGame<usize>,
    pub user: Option<UserId>,
    pub quota: Option<Quota>,
    /// The least that it needs to make a call, and the most that it may spend.
    pub least: Usd,
    pub most: Option<Usd>,
    /// The run's plan, given the game's budget.
    pub plan: Box<dyn FnOnce(Option<Usd>) -> Value + Send>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OverQuota {
    Games(u32),
    Dollars(Usd),
}

impl Default for Quota {
    fn default() -> Quota {
        Quota { games: 20, usd: "1".parse().expect("it is an amount") }
    }
}

impl Store {
    /// The game's budget is set aside from the quota in the same transaction, so no number of
    /// requests at once can pass it.
    pub async fn queue_challenge(
        &self,
        new: NewChallenge,
    ) -> Result<std::result::Result<GameId, OverQuota>> {
        let queued = self.db.write_alone(|db| Box::pin(queue(db, new))).await?;
        Ok(queued.inspect(|game| drop(self.bell.send(*game))))
    }

    /// How many games the user has started today, and what they have spent or hold.
    pub async fn quota_used(&self, user: UserId) -> Result<Quota> {
        used(&mut *self.db.pool().acquire().await?, user).await
    }

    pub async fn reset_quota(&self, user: UserId) -> Result<()> {
        self.db
            .execute(
                sqlx::query("UPDATE challenges SET counts = 0 WHERE user_id = $1").bind(user.0),
            )
            .await
            .map(drop)
    }

    /// Who started a game, if a user did.
    pub async fn challenger(&self, game: GameId) -> Result<Option<UserId>> {
        let select = sqlx::query_scalar("SELECT user_id FROM challenges WHERE game_id = $1");
        Ok(select.bind(game.0).fetch_optional(self.db.pool()).await?.map(UserId))
    }
}

async fn queue(
    db: &mut AnyConnection,
    new: NewChallenge,
) -> Result<std::result::Result<GameId, OverQuota>> {
    let (mut budget, mut allotment) = (new.most, Usd::ZERO);
    if let Some((user, quota)) = new.user.zip(new.quota) {
        let used = used(db, user).await?;
        let left = quota.usd - used.usd;
        if used.games >= quota.games {
            return Ok(Err(OverQuota::Games(quota.games)));
        } else if new.least > Usd::ZERO {
            if left < new.least {
                return Ok(Err(OverQuota::Dollars(quota.usd)));
            }
            allotment = new.most.map_or(left, |most| most.min(left));
            budget = Some(allotment);
        }
    }
    let insert = sqlx::query_scalar(
        "INSERT INTO runs (name, command, plan, created_at, version, uid)
         VALUES ($1, $2, $3, $4, $5, CAST(random() AS TEXT)) RETURNING id",
    );
    let insert =
        insert.bind(new.name).bind(new.command).bind((new.plan)(budget).to_string()).bind(now_ms());
    let run = crate::RunId(insert.bind(crate::VERSION).fetch_one(&mut *db).await?);
    let mut entrants = Vec::new();
    for entrant in new.entrants {
        entrants.push(insert_entrant(db, run, entrant).await?);
    }
    let game = games::insert(db, run, new.game.with_players(|at| entrants[at])).await?;
    if let Some(user) = new.user {
        let insert =
            sqlx::query("INSERT INTO challenges (game_id, user_id, allotment) VALUES ($1, $2, $3)");
        insert.bind(game.0).bind(user.0).bind(allotment.picos()).execute(db).await?;
    }
    Ok(Ok(game))
}

async fn used(db: &mut AnyConnection, user: UserId) -> Result<Quota> {
    let select = sqlx::query(
        "SELECT g.created_at, CASE WHEN g.ending IS NULL THEN c.allotment ELSE a.spent + a.assumed + a.held END AS usd
         FROM challenges c JOIN games g ON g.id = c.game_id LEFT JOIN accounts a ON a.scope = 'game' AND a.id = g.id
         WHERE c.user_id = $1 AND c.counts = 1 AND COALESCE(g.ended_at, $2) >= $2",
    );
    let (today, mut used) = (start_of_today(), Quota { games: 0, usd: Usd::ZERO });
    for row in select.bind(user.0).bind(today).fetch_all(db).await? {
        used.games += u32::from(row.try_get::<i64, _>("created_at")? >= today);
        used.usd = used.usd + row.usd("usd")?.unwrap_or_default();
    }
    Ok(used)
}
