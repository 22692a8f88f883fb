//! `compete`: engines, as they are found, meet each other equally often.

mod field;
mod matchmaker;
mod pairings;
mod sequential;

use async_trait::async_trait;
use matchmaker::Competition;
use plyground_game::PauseCause;
use plyground_players::PlayerConfig;
use plyground_store::{EntrantRecord, RunId, RunSummary, Store, StoreError};
use serde::Serialize;

use super::{Extension, GameSource, Kind, Outline, Recipe, RunReport, Sitting};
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
        Outline::new("engines compete".to_owned(), steps)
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
    fn resumed(&self, run: &StoredRun, extension: Extension) -> Result<StoredRun, Error> {
        extension.refuse_for(run)?;
        let until = if self.is_endless() { Until::Games(0) } else { self.until };
        let purpose = Purpose::Competition(Box::new(CompetitionPlan { until, ..self.clone() }));
        Ok(run.with_plan(Plan { purpose, ..run.require_plan()?.clone() }))
    }

    async fn recipe(
        &self,
        _: &Store,
        run: &StoredRun,
        players: &[PlayerConfig],
    ) -> Result<Option<Recipe>, StoreError> {
        let timing = self.timings.first();
        let book = self.openings.as_ref().map(|openings| openings.first());
        let adjudication = self.setup.adjudication;
        let recipe = Recipe::new(&["compete"])
            .each("engine", players.iter().take(self.named).map(PlayerConfig::spec))
            .each("generations-root", (players.len() > self.named).then(|| self.root.display()))
            .each("time-control", self.timings.iter().map(|timing| timing.control))
            .each("move-overhead-ms", timing.map(|timing| timing.overhead_ms))
            .each("time-margin-ms", timing.map(|timing| timing.margin_ms))
            .each(
                "max-games",
                if let Until::Games(games) = self.until { Some(games) } else { None },
            )
            .switch("forever", self.is_endless())
            .each("sprt", self.sprt.map(|sprt| format!("{},{}", sprt.elo0, sprt.elo1)))
            .each(
                "openings-file",
                book.flatten().and_then(|first| Some(first.source.rsplit_once(':')?.0)),
            )
            .switch("no-openings", book == Some(None))
            .switch("adjudicate", adjudication.is_some())
            .each("win-cp", adjudication.map(|rule| rule.win_cp))
            .each("draw-cp", adjudication.map(|rule| rule.draw_cp));
        let plan = run.require_plan()?;
        let book_seed = Some(self.book_seed / 2).filter(|seed| *seed != plan.seed);
        Ok(Some(recipe.each("book-seed", book_seed).playing(plan, &self.setup)))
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
