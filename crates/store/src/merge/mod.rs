//! Adding another database's games to this one, with their calls and analyses.
//!
//! A run is known everywhere by its `uid`, and a game by that, its number and the time of its end. Each
//! row gets a new id here. Games go only into a merged run, even if the run began here, so they never
//! meet the games that this database is still playing.

mod arrival;
mod source;

use arrival::Arrival;
use source::Source;

use crate::{Result, RunId, Store, replays};

const GAMES_PER_TRANSACTION: usize = 100;

/// What a merge brought, and what it left.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Merged {
    /// The runs that gained anything, by their numbers here.
    pub runs: Vec<RunId>,
    pub games: u64,
    /// Games that were here already.
    pub duplicates: u64,
    /// Games that are not over.
    pub unfinished: u64,
    /// Games whose place in their run is taken, because two copies of the run went on separately.
    pub diverged: u64,
}

impl Store {
    /// Brings the games of `source` that are over and are not here yet. `source` must be a sound copy
    /// that [`Store::fill_from`] made. Each game arrives whole, so a merge that is cut short can be repeated.
    pub async fn merge(&self, source: &Store) -> Result<Merged> {
        let source = Source::new(source).await?;
        self.merge_books_and_labels(source.clone()).await?;
        let mut merged = Merged::default();
        for run in source.all("runs").await? {
            let id = run.id();
            let mut arrival = Arrival::new(source.clone(), run, merged).await?;
            let mut after = 0;
            loop {
                let page =
                    format!("run_id = {id} AND id > $1 ORDER BY id LIMIT {GAMES_PER_TRANSACTION}");
                let games = source.rows("games", &page, after).await?;
                let Some(last) = games.last() else { break };
                after = last.id();
                arrival =
                    self.db.write_alone(|db| Box::pin(arrival.bring_games(db, games))).await?;
            }
            merged = self.db.write_alone(|db| Box::pin(arrival.finish(db))).await?;
        }
        self.db.write_alone(|db| Box::pin(replays::mark_all(db))).await?;
        Ok(merged)
    }

    /// Brings the books, and the names of contestants that are new here.
    async fn merge_books_and_labels(&self, source: Source) -> Result<()> {
        let known: Vec<_> =
            self.all_entrants().await?.into_iter().map(|one| one.contestant).collect();
        let mut rows = source.all("labels").await?;
        rows.retain(|label| {
            !known.iter().any(|own| Some(own.as_str()) == label.text("contestant"))
        });
        rows.extend(source.all("books").await?);
        self.db
            .write(|db| {
                Box::pin(async move {
                    for row in rows {
                        row.insert(db).await?;
                    }
                    Ok(())
                })
            })
            .await
    }
}
