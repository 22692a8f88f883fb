//! `compete`: engines, as they are found, meet each other equally often.

mod field;
mod matchmaker;
mod pairings;
mod sequential;

use async_trait::async_trait;
use matchmaker::Competition;
use plyground_game::PauseCause;
use plyground_store::{EntrantRecord, RunId, RunSummary, Store, StoreError};
use serde::Serialize;

use super::{Extension, GameSource, Kind, Outline, RunReport, Sitting};
use crate::{
    ArenaError, Error,
    play::{Pause, RunEnd},
    records::{CompetitionPlan, Crosstable, Plan, Purpose, SprtResult, StoredRun, Tally, Until},
};

/// How a competition went. These fields are a public contract: add, never rename.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct CompetitionReport {
    pub run: RunId,
    /// Each engine that has a game, the best first.
    pub standings: Vec<EngineResults>,
    pub sprt: Option<SprtResult>,
    /// The engine from whose side the test is.
    #[serde(skip)]
    pub first: String,
}

/// One engine's scored games.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct EngineResults {
    pub name: String,
    pub games: u32,
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    pub forfeits: u32,
    pub points: f64,
    /// Its mean score.
    #[serde(skip)]
    pub share: Option<f64>,
}

#[async_trait]
impl Kind for CompetitionPlan {
    fn outline(&self, _: &RunSummary) -> Outline {
        let steps = if let Until::Games(games) = self.until { Some(games as usize) } else { None };
        Outline { work: "engines compete".to_owned(), steps }
    }

    fn games(&self) -> GameSource {
        GameSource::Chosen
    }

    async fn play(&self, sitting: Sitting) -> Result<RunEnd, ArenaError> {
        let competition = Competition::load(&sitting.context, self).await?;
        sitting.play_games(Some(Box::new(competition))).await
    }

    fn stops_at(&self, pause: &Pause) -> bool {
        self.is_endless() && pause.cause == PauseCause::Interrupted
    }

    /// An endless one only finishes its games, or `resume` would never get to the next run.
    fn resumed(&self, run: &StoredRun, extension: Extension) -> Result<Plan, Error> {
        extension.refuse_for(run)?;
        let until = if self.is_endless() { Until::Games(0) } else { self.until };
        let purpose = Purpose::Competition(Box::new(CompetitionPlan { until, ..self.clone() }));
        Ok(Plan { purpose, ..run.require_plan()?.clone() })
    }

    async fn report(
        &self,
        store: &Store,
        run: &StoredRun,
        _: Option<&Pause>,
    ) -> Result<RunReport, StoreError> {
        let tallies = Crosstable::load(store, run.id()).await?.by_player();
        let results = |entrant: EntrantRecord| {
            let Tally { score, forfeits, .. } = *tallies.get(&entrant.id)?;
            Some(EngineResults {
                name: entrant.name,
                games: score.games(),
                wins: score.wins,
                draws: score.draws,
                losses: score.losses,
                forfeits,
                points: score.points(),
                share: score.mean(),
            })
        };
        let mut standings: Vec<_> =
            store.entrants(run.id()).await?.into_iter().filter_map(results).collect();
        let first = standings.first().map(|first| first.name.clone()).unwrap_or_default();
        standings.sort_by(|a, b| b.share.unwrap_or(0.0).total_cmp(&a.share.unwrap_or(0.0)));
        let sprt = match self.sprt {
            Some(sprt) => Some(SprtResult::of_run(store, run.id(), sprt).await?),
            None => None,
        };
        Ok(RunReport::Competition(CompetitionReport { run: run.id(), standings, sprt, first }))
    }
}
