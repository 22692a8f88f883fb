//! The caps on spending, and what has been spent against them.

use plyground_meter::Usd;
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;

use crate::{Result, RunId, Store, now_ms, row::Columns};

pub(crate) const DAY_MS: i64 = 24 * 3600 * 1000;

/// What a budget covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    Call,
    Game,
    Run,
    /// In UTC, across all runs.
    Day,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Caps {
    pub call: Option<Usd>,
    pub game: Option<Usd>,
    pub run: Option<Usd>,
    pub day: Option<Usd>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Account {
    pub spent: Usd,
    /// The reservations of calls whose cost never became known. They may have been billed in full.
    pub assumed: Usd,
    /// Reserved for calls in flight.
    pub held: Usd,
}

impl Caps {
    /// These caps, with those that are unset taken from `other`.
    pub fn or(self, other: Caps) -> Caps {
        Caps {
            call: self.call.or(other.call),
            game: self.game.or(other.game),
            run: self.run.or(other.run),
            day: self.day.or(other.day),
        }
    }

    /// Each cap that is set.
    pub fn iter(&self) -> impl Iterator<Item = (Scope, Usd)> + use<> {
        [
            (Scope::Call, self.call),
            (Scope::Game, self.game),
            (Scope::Run, self.run),
            (Scope::Day, self.day),
        ]
        .into_iter()
        .filter_map(|(scope, cap)| Some((scope, cap?)))
    }
}

impl Store {
    pub async fn spent_today(&self) -> Result<Account> {
        self.account(Scope::Day, now_ms() / DAY_MS).await
    }

    pub async fn spent_by(&self, run: RunId) -> Result<Account> {
        self.account(Scope::Run, run.0).await
    }

    async fn account(&self, scope: Scope, id: i64) -> Result<Account> {
        let select = sqlx::query("SELECT * FROM accounts WHERE scope = $1 AND id = $2");
        let row = select.bind(scope.to_string()).bind(id).fetch_optional(self.db.pool()).await?;
        row.as_ref().map_or(Ok(Account::default()), account)
    }
}

pub(crate) fn start_of_today() -> i64 {
    now_ms() / DAY_MS * DAY_MS
}

pub(crate) fn account(row: &AnyRow) -> Result<Account> {
    let amount = |column| row.usd(column).map(Option::unwrap_or_default);
    Ok(Account { spent: amount("spent")?, assumed: amount("assumed")?, held: amount("held")? })
}
