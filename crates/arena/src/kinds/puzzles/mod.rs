//! `puzzles`: every solver gets the same puzzles, each as a short game against its solution.

mod report;
mod setter;
mod supply;

use async_trait::async_trait;
use plyground_engine::Bot;
use plyground_game::{BySide, Puzzle};
use plyground_players::PlayerConfig;
use plyground_stats::Examiner;
use plyground_store::{RunId, RunSummary, Store, StoreError};
pub use report::{PuzzleReport, PuzzleStop, SolverResults};
use setter::Setter;
pub use supply::fresh_puzzles;

use super::{Extension, GameSource, Kind, Outline, Recipe, RunReport, Sitting};
use crate::{
    ArenaError, Error,
    play::{Pause, RunEnd},
    problem::setting,
    records::{Fixture, Plan, PuzzlePlan, StoredRun},
    words,
};

/// A position and moves of the usual size, to estimate costs with.
const USUAL_PUZZLE: [&str; 2] =
    ["r1bqkbnr/pppp1ppp/2n5/4p3/2B1P3/5N2/PPPP1PPP/RNBQK2R b KQkq - 3 3", "g8f6 f3g5 d7d5 e4d5"];

impl PuzzlePlan {
    /// The player of the other side. No rung has its settings, so it shares no name or rating.
    pub fn opponent() -> PlayerConfig {
        PlayerConfig::Bot { name: "puzzle".to_owned(), bot: Bot { depth: 0, random_per_mille: 0 } }
    }

    /// A guess at the games that are left once some puzzles are `posed`: enough to plan costs with.
    pub fn guess_at_games(&self, posed: usize) -> Vec<Fixture> {
        let expected = self.precision.map_or(self.count, Examiner::usual_puzzles).min(self.count);
        let setup = Puzzle::new("", USUAL_PUZZLE[0], USUAL_PUZZLE[1]).setup().unwrap_or_default();
        let game = |at: usize| Fixture {
            players: BySide { white: at % self.solvers, black: self.solvers },
            setup: setup.clone(),
        };
        (0..expected.saturating_sub(posed) * self.games_each()).map(game).collect()
    }
}

#[async_trait]
impl Kind for PuzzlePlan {
    fn outline(&self, _: &RunSummary) -> Outline {
        let set = self.set_name();
        let work = match self.precision {
            Some(precision) => format!("puzzles of the set {set}, until ±{precision}"),
            None => format!(
                "{} of the set {set}",
                if self.count == 1 {
                    "1 puzzle".to_owned()
                } else {
                    format!("{} puzzles", self.count)
                }
            ),
        };
        let steps = self.precision.is_none().then(|| self.count * self.games_each());
        Outline { unit: "puzzle", ..Outline::new(work, steps) }
    }

    fn games(&self) -> GameSource {
        GameSource::Chosen
    }

    fn lineup(&self, _: &StoredRun, names: &[String]) -> String {
        format!("{} on puzzles", super::together(&names[..self.solvers.min(names.len())]))
    }

    async fn play(&self, sitting: Sitting) -> Result<RunEnd, ArenaError> {
        let setter = Setter::new(&sitting.context, self).await?;
        sitting.play_games(Some(Box::new(setter))).await
    }

    fn stops_at(&self, pause: &Pause) -> bool {
        pause.is_out_of_budget()
    }

    fn resumed(&self, run: &StoredRun, extension: Extension) -> Result<StoredRun, Error> {
        if extension.max_games.is_some()
            || extension.precision.is_some() && self.precision.is_none()
        {
            return Err(Error::bad_input(
                format!(
                    "run {} is of puzzles, and goes on only to a finer precision, if it had one",
                    run.id()
                ),
                words!["start a new run with a greater ", setting("count")],
            ));
        }
        let rules =
            PuzzlePlan { precision: extension.precision.or(self.precision), ..self.clone() };
        Ok(StoredRun { puzzles: Some(rules), ..run.clone() })
    }

    async fn games_to_choose(
        &self,
        store: &Store,
        run: RunId,
        _: &Plan,
    ) -> Result<Vec<Fixture>, StoreError> {
        Ok(self.guess_at_games(store.run_summary(run).await?.games as usize / self.games_each()))
    }

    async fn recipe(
        &self,
        _: &Store,
        run: &StoredRun,
        players: &[PlayerConfig],
    ) -> Result<Option<Recipe>, StoreError> {
        let plan = run.require_plan()?;
        let recipe = Recipe::new(&["puzzles"])
            .each("model", players.iter().take(self.solvers).map(PlayerConfig::spec))
            .each("set", self.set.as_ref().map(|set| &set.source))
            .each("theme", &self.themes)
            .each("precision", self.precision)
            .each("count", self.precision.is_none().then_some(self.count))
            .switch("mirror", self.mirror)
            .set("seed", plan.seed)
            .set("concurrency", plan.concurrency);
        Ok(Some(recipe.paying(plan, players)))
    }

    async fn report(
        &self,
        store: &Store,
        run: &StoredRun,
        pause: Option<&Pause>,
    ) -> Result<RunReport, StoreError> {
        Ok(RunReport::Puzzles(PuzzleReport::load(store, run, self, pause).await?))
    }
}
