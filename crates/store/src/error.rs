use crate::{GameId, RunId};

#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{0} is not a Plyground database, and was left untouched; choose another --db")]
    NotOurs(String),
    #[error(
        "{0} is a ChessBench database, and was left untouched; choose another --db, and bring its \
         games over with: plyground import {0}"
    )]
    ChessBench(String),
    #[error(
        "{location} was written by a newer Plyground (format {found}; this one reads up to \
         {supported}), and was left untouched; upgrade Plyground"
    )]
    Newer { location: String, found: i64, supported: i64 },
    #[error("cannot open the database {location}: {cause}; check --db")]
    Open { location: String, cause: String },
    #[error("game {0} was taken over by another process")]
    LeaseLost(GameId),
    #[error("run {0} was taken over by another process")]
    RunLost(RunId),
    #[error("the database holds damaged data ({0}); restore it from a backup")]
    Damaged(String),
    #[error("the database failed: {0}")]
    Query(String),
}

impl StoreError {
    /// Whether the user named the wrong database, as opposed to the right one failing.
    pub fn is_bad_input(&self) -> bool {
        matches!(
            self,
            StoreError::NotOurs(_)
                | StoreError::ChessBench(_)
                | StoreError::Newer { .. }
                | StoreError::Open { .. }
        )
    }

    pub(crate) fn damaged(cause: impl ToString) -> StoreError {
        StoreError::Damaged(cause.to_string())
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> StoreError {
        StoreError::Query(match error {
            sqlx::Error::Database(error) => error.message().to_owned(),
            sqlx::Error::Io(error) => error.to_string(),
            other => other.to_string(),
        })
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> StoreError {
        StoreError::damaged(error)
    }
}
