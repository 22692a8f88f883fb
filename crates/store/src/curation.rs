//! What the user says about the record: tags, exclusions and names. None of it deletes anything.

use std::collections::HashMap;

use serde::Serialize;

use crate::{Result, RunId, Store, replays, row::storable};

/// Selects the runs that are excluded.
pub(crate) const EXCLUDED_RUNS: &str = "(SELECT id FROM runs WHERE exclusion IS NOT NULL)";
/// Selects the runs that were paid for elsewhere.
pub(crate) const MERGED_RUNS: &str = "(SELECT id FROM runs WHERE merged_at IS NOT NULL)";

/// What has been said about one run.
#[derive(Clone, Debug, Default, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Curation {
    pub tags: Vec<String>,
    /// Why its games are on no leaderboard, if it is excluded.
    pub excluded: Option<String>,
    /// Whether it was brought from another database.
    pub merged: bool,
}

/// An excluded run.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Exclusion {
    pub run: RunId,
    pub reason: String,
    /// Those that its games would be on.
    #[serde(skip)]
    pub leaderboards: Vec<String>,
}

impl Store {
    pub async fn curation(&self, run: RunId) -> Result<Curation> {
        let select = sqlx::query_as(
            "SELECT exclusion, merged_at, tag FROM runs LEFT JOIN run_tags ON run_id = id WHERE id = $1",
        );
        let rows: Vec<(Option<String>, Option<i64>, Option<String>)> =
            select.bind(run.0).fetch_all(self.db.pool()).await?;
        let mut curation = Curation::default();
        for (excluded, merged_at, tag) in rows {
            curation.excluded = excluded;
            curation.merged = merged_at.is_some();
            curation.tags.extend(tag);
        }
        curation.tags.sort();
        Ok(curation)
    }

    /// Every tag of every run.
    pub async fn tags(&self) -> Result<Vec<(RunId, String)>> {
        let select = sqlx::query_as("SELECT run_id, tag FROM run_tags");
        let rows: Vec<(i64, String)> = select.fetch_all(self.db.pool()).await?;
        Ok(rows.into_iter().map(|(run, tag)| (RunId(run), tag)).collect())
    }

    pub async fn add_tags(&self, run: RunId, tags: &[String]) -> Result<()> {
        self.for_each_tag("INSERT INTO run_tags VALUES ($1, $2) ON CONFLICT DO NOTHING", run, tags)
            .await
    }

    pub async fn remove_tags(&self, run: RunId, tags: &[String]) -> Result<()> {
        self.for_each_tag("DELETE FROM run_tags WHERE run_id = $1 AND tag = $2", run, tags).await
    }

    async fn for_each_tag(
        &self,
        statement: &'static str,
        run: RunId,
        tags: &[String],
    ) -> Result<()> {
        for tag in tags {
            self.db.execute(sqlx::query(statement).bind(run.0).bind(storable(tag))).await?;
        }
        Ok(())
    }

    /// Takes a run's games off the leaderboards for a reason, or with `None` puts them back.
    pub async fn set_exclusion(&self, run: RunId, reason: Option<&str>) -> Result<()> {
        let update = sqlx::query("UPDATE runs SET exclusion = $1 WHERE id = $2");
        let update = update.bind(reason.map(storable)).bind(run.0);
        self.db
            .write_alone(|db| {
                Box::pin(async move {
                    update.execute(&mut *db).await?;
                    // A game that replays an excluded one is the only one of its kind that counts.
                    replays::mark_all(db).await
                })
            })
            .await
    }

    /// The excluded runs that have games, oldest first.
    pub async fn exclusions(&self) -> Result<Vec<Exclusion>> {
        let select = format!(
            "SELECT DISTINCT r.id, r.exclusion, g.board FROM runs r CROSS JOIN games g
             WHERE r.exclusion IS NOT NULL AND g.run_id = r.id{} ORDER BY r.id",
            self.scope.of_games()
        );
        let rows: Vec<(i64, String, String)> =
            sqlx::query_as(sqlx::AssertSqlSafe(select)).fetch_all(self.db.pool()).await?;
        let exclusion = |rows: &[(i64, String, String)]| Exclusion {
            run: RunId(rows[0].0),
            reason: rows[0].1.clone(),
            leaderboards: rows.iter().map(|(.., leaderboard)| leaderboard.clone()).collect(),
        };
        Ok(rows.chunk_by(|a, b| a.0 == b.0).map(exclusion).collect())
    }

    /// The names that the user has given, by contestant.
    pub async fn labels(&self) -> Result<HashMap<String, String>> {
        let select = sqlx::query_as("SELECT contestant, name FROM labels");
        Ok(select.fetch_all(self.db.pool()).await?.into_iter().collect())
    }

    /// Names these contestants, in past runs and in those to come.
    pub async fn label(&self, contestants: Vec<String>, name: &str) -> Result<()> {
        const STATEMENTS: [&str; 2] = [
            "INSERT INTO labels VALUES ($1, $2) ON CONFLICT (contestant) DO UPDATE SET name = $2",
            "UPDATE entrants SET name = $2 WHERE contestant = $1",
        ];
        let name = storable(name);
        self.db
            .write(|db| {
                Box::pin(async move {
                    for contestant in &contestants {
                        for statement in STATEMENTS {
                            sqlx::query(statement)
                                .bind(contestant)
                                .bind(&name)
                                .execute(&mut *db)
                                .await?;
                        }
                    }
                    Ok(())
                })
            })
            .await
    }
}
