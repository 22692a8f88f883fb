//! A view of the database in which only some games are there.

use std::sync::Arc;

use crate::{
    Result, RunId, Store, UserId,
    row::{sql_list, storable},
};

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
    /// Those that this user started.
    pub challenger: Option<UserId>,
    /// Those of a model of this id, under any settings.
    pub model: Option<String>,
    /// Those with the stand-in model in them, or those without.
    pub stand_in: Option<bool>,
    /// Those that are over and scored, or over and unscored.
    pub scored: Option<bool>,
    /// Those that a leaderboard can count: between two known players, and not cancelled unplayed.
    pub countable: bool,
    /// Those that are no attempts at puzzles.
    pub no_puzzles: bool,
}

/// A selection, as tests in SQL. They hold only numbers and our own words.
#[derive(Clone, Default)]
pub(crate) struct Narrowing {
    runs: Option<Arc<str>>,
    /// Of games `g`, each after ` AND `.
    tests: Arc<str>,
}

impl Store {
    /// A handle that lists and rates only the selected runs and games. It is for reading.
    pub async fn narrowed(&self, selection: &Selection) -> Result<Store> {
        let Selection { tags, runs, .. } = selection;
        let mut chosen = Some(runs.clone()).filter(|runs| !runs.is_empty());
        if !tags.is_empty() {
            let mut tagged = self.tags().await?;
            tagged
                .retain(|(run, tag)| tags.contains(tag) && (runs.is_empty() || runs.contains(run)));
            chosen = Some(tagged.into_iter().map(|(run, _)| run).collect());
        }
        let runs = chosen.map(|runs| sql_list(runs.into_iter().map(|run| run.0)).into());
        let tests = self.tests_of(selection).await?.into_iter().map(|test| format!(" AND {test}"));
        Ok(Store {
            scope: Narrowing { runs, tests: tests.collect::<String>().into() },
            ..self.clone()
        })
    }

    /// A handle with only those of this one's games that are also selected.
    pub async fn within(&self, selection: &Selection) -> Result<Store> {
        let mut narrower = self.narrowed(selection).await?;
        narrower.scope.tests = format!("{}{}", narrower.scope.tests, self.scope.of_games()).into();
        Ok(narrower)
    }

    async fn tests_of(&self, selection: &Selection) -> Result<Vec<String>> {
        let seats =
            |entrants: &str| format!("(g.white_id IN {entrants} OR g.black_id IN {entrants})");
        let not = |is_wanted: bool| if is_wanted { "" } else { "NOT " };
        let mut of_the_model = None;
        if let Some(id) = &selection.model {
            let select = sqlx::query_scalar(
                "SELECT id FROM entrants WHERE substr(contestant, 1, length($1)) = $1",
            );
            let ids: Vec<i64> =
                select.bind(storable(&format!("{id},protocol="))).fetch_all(self.db.pool()).await?;
            of_the_model = Some(seats(&sql_list(ids.into_iter())));
        }
        let stand_ins =
            seats("(SELECT id FROM entrants WHERE contestant LIKE 'scripted,protocol=%')");
        let countable = format!(
            "NOT {} AND NOT (g.ending = 'cancelled' AND g.moves_white + g.moves_black = 0)
             AND (SELECT contestant FROM entrants WHERE id = g.white_id) <> (SELECT contestant FROM entrants WHERE id = g.black_id)",
            seats("(SELECT id FROM entrants WHERE name = '?')")
        );
        let tests = [
            selection.since.map(|ms| format!("COALESCE(g.started_at, g.created_at) >= {ms}")),
            selection.challenger.map(|user| format!("g.id IN (SELECT game_id FROM challenges WHERE user_id = {} AND is_forgotten = 0)", user.0)),
            of_the_model,
            selection.stand_in.map(|is_wanted| format!("{}{stand_ins}", not(is_wanted))),
            selection.scored.map(|is_scored| format!("g.status = '{}'", if is_scored { "finished" } else { "abandoned" })),
            selection.countable.then_some(countable),
            selection.no_puzzles.then(|| "g.run_id IN (SELECT id FROM runs WHERE command <> 'puzzles')".to_owned()),
        ];
        Ok(tests.into_iter().flatten().collect())
    }
}

impl Narrowing {
    /// To follow another test, for a run's id in `column`.
    pub(crate) fn of_runs(&self, column: &str) -> String {
        self.runs.as_ref().map(|runs| format!(" AND {column} IN {runs}")).unwrap_or_default()
    }

    /// To follow another test, for games `g`.
    pub(crate) fn of_games(&self) -> String {
        self.of_runs("g.run_id") + &self.tests
    }
}
