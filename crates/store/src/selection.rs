//! A view of the database in which only some games are there.

use std::sync::Arc;

use crate::{Result, RunId, Store, row::sql_list};

/// Which games to look at. By default, all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection {
    /// Those of the runs that have any of these tags.
    pub tags: Vec<String>,
    /// Those of any of these runs.
    pub runs: Vec<RunId>,
    /// Those that began at this time or later.
    pub since: Option<i64>,
}

/// A selection, as tests in SQL. They hold only numbers.
#[derive(Clone, Default)]
pub(crate) struct Narrowing {
    runs: Option<Arc<str>>,
    since: Option<i64>,
}

impl Store {
    /// A handle that lists and rates only the selected runs and games. It is for reading.
    pub async fn narrowed(&self, selection: &Selection) -> Result<Store> {
        let Selection { tags, runs, since } = selection;
        let mut chosen = Some(runs.clone()).filter(|runs| !runs.is_empty());
        if !tags.is_empty() {
            let mut tagged = self.tags().await?;
            tagged
                .retain(|(run, tag)| tags.contains(tag) && (runs.is_empty() || runs.contains(run)));
            chosen = Some(tagged.into_iter().map(|(run, _)| run).collect());
        }
        let runs = chosen.map(|runs| sql_list(runs.into_iter().map(|run| run.0)).into());
        Ok(Store { scope: Narrowing { runs, since: *since }, ..self.clone() })
    }
}

impl Narrowing {
    /// To follow another test, for a run's id in `column`.
    pub(crate) fn of_runs(&self, column: &str) -> String {
        self.runs.as_ref().map(|runs| format!(" AND {column} IN {runs}")).unwrap_or_default()
    }

    /// To follow another test, for games `g`.
    pub(crate) fn of_games(&self) -> String {
        let since =
            self.since.map(|ms| format!(" AND COALESCE(g.started_at, g.created_at) >= {ms}"));
        self.of_runs("g.run_id") + &since.unwrap_or_default()
    }
}
