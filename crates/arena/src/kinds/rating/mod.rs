//! `rate`: each contestant climbs or descends the ladder until it is measured.

mod ascent;
mod earlier;
mod rater;
mod report;

use async_trait::async_trait;
pub use earlier::EarlierGames;
use plyground_players::PlayerConfig;
use plyground_store::{GameFilter, RunId, RunSummary, Store, StoreError};
pub use rater::Rater;
pub use report::{ContestantRating, RatingReport};

use super::{Extension, GameSource, Kind, Outline, Recipe, RunReport, Sitting};
use crate::{
    ArenaError, Error,
    play::{Context, Pause, RunEnd},
    records::{Fixture, Plan, Purpose, RatingPlan, StoredRun},
};

#[async_trait]
impl Kind for RatingPlan {
    fn outline(&self, summary: &RunSummary) -> Outline {
        let work = "rating against the ladder".to_owned();
        Outline::new(work, Some(summary.games as usize))
    }

    fn games(&self) -> GameSource {
        GameSource::Chosen
    }

    fn lineup(&self, _: &StoredRun, names: &[String]) -> String {
        format!("{} on the ladder", super::together(&names[..self.contestants.min(names.len())]))
    }

    async fn play(&self, sitting: Sitting) -> Result<RunEnd, ArenaError> {
        let Context { store, id, plan, .. } = &*sitting.context;
        let rater = Rater::new(store, *id, plan, self).await?;
        sitting.play_games(Some(Box::new(rater))).await
    }

    fn stops_at(&self, pause: &Pause) -> bool {
        pause.is_out_of_budget()
    }

    fn resumed(&self, run: &StoredRun, extension: Extension) -> Result<StoredRun, Error> {
        let rules = RatingPlan {
            precision: extension.precision.unwrap_or(self.precision),
            max_games: extension.max_games.unwrap_or(self.max_games),
            ..self.clone()
        };
        Ok(run.with_plan(Plan { purpose: Purpose::Rating(rules), ..run.require_plan()?.clone() }))
    }

    async fn games_to_choose(
        &self,
        store: &Store,
        run: RunId,
        plan: &Plan,
    ) -> Result<Vec<Fixture>, StoreError> {
        Ok(Rater::new(store, run, plan, self).await?.games_needed())
    }

    async fn recipe(
        &self,
        store: &Store,
        run: &StoredRun,
        players: &[PlayerConfig],
    ) -> Result<Option<Recipe>, StoreError> {
        let plan = run.require_plan()?;
        let recipe = Recipe::new(&["rate"])
            .each("model", players.iter().take(self.contestants).map(PlayerConfig::spec))
            .set("precision", self.precision)
            .set("max-games", self.max_games)
            .switch("reuse", !store.reused_games(run.id()).await?.is_empty());
        Ok(Some(recipe.playing(plan, &self.setup).paying(plan, players)))
    }

    async fn report(
        &self,
        store: &Store,
        run: &StoredRun,
        pause: Option<&Pause>,
    ) -> Result<RunReport, StoreError> {
        let plan = run.require_plan()?;
        let rater = Rater::new(store, run.id(), plan, self).await?;
        let is_out_of_budget = pause.is_some_and(Pause::is_out_of_budget);
        let both = rater.standings().into_iter().zip(rater.provenances(store).await?);
        let rating =
            |(standing, provenance)| ContestantRating::new(standing, provenance, is_out_of_budget);
        Ok(RunReport::Rating(RatingReport {
            run: run.id(),
            seed: plan.seed,
            ratings: both.map(rating).collect(),
            games: store.games(&GameFilter::of_run(run.id())).await?,
        }))
    }
}
