//! `generate`: a run with no games, in which a model writes an engine.

mod folder;
mod manifest;
mod work;

use std::path::PathBuf;

use async_trait::async_trait;
pub use manifest::Manifest;
use plyground_game::PauseCause;
use plyground_players::PlayerConfig;
use plyground_sandbox::Sandbox;
use plyground_store::{RunId, RunSummary, Store, StoreError};
use serde::Serialize;

use super::{GameSource, Kind, Outline, Recipe, RunReport, Sitting};
use crate::{
    ArenaError, Error,
    catalogue::Equipped,
    play::{Cast, KeyLookup, Pause, RunEnd},
    problem::{Problem, from_here, setting},
    records::{GenerationPlan, Plan, StoredRun},
    words,
};

/// How the writing of an engine went. It serialises to its manifest.
#[derive(Debug, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct GenerationReport {
    /// `None` if its folder is gone.
    pub manifest: Option<Manifest>,
    #[serde(skip)]
    pub folder: PathBuf,
}

#[async_trait]
impl Kind for GenerationPlan {
    fn outline(&self, _: &RunSummary) -> Outline {
        let work = format!("{} writes an engine", self.model);
        Outline::new(work, Some(self.brief.max_turns as usize))
    }

    fn games(&self) -> GameSource {
        GameSource::None
    }

    fn cast(&self, players: &[Equipped], plan: &Plan, keys: KeyLookup<'_>) -> Result<Cast, Error> {
        let author = players.iter().find_map(|player| player.as_model());
        let author =
            author.ok_or_else(|| StoreError::Damaged("a generation has no model".to_owned()))?;
        Cast::of_author(author.clone(), plan, keys)?.within(&plan.caps())
    }

    async fn play(&self, sitting: Sitting) -> Result<RunEnd, ArenaError> {
        work::write(&sitting.context, self, sitting.updates, &sitting.stop).await
    }

    async fn check_resumable(&self, _: RunId, _: &[Equipped]) -> Result<(), Error> {
        self.check_tools().await
    }

    async fn recipe(
        &self,
        _: &Store,
        run: &StoredRun,
        players: &[PlayerConfig],
    ) -> Result<Option<Recipe>, StoreError> {
        let recipe = Recipe::new(&["generate"])
            .each("model", players.iter().map(PlayerConfig::spec))
            .set("run-id", format!("{}-again", self.run_id))
            .set("max-turns", self.brief.max_turns)
            .set("build-timeout-seconds", self.brief.build_seconds);
        Ok(Some(recipe.paying(run.require_plan()?, players)))
    }

    async fn report(
        &self,
        _: &Store,
        _: &StoredRun,
        _: Option<&Pause>,
    ) -> Result<RunReport, StoreError> {
        let report = GenerationReport {
            manifest: Manifest::read(&self.folder),
            folder: self.folder.clone(),
        };
        Ok(RunReport::Generation(Box::new(report)))
    }
}

impl GenerationPlan {
    /// Refuses a machine that could not build the engine, before anything is paid for.
    pub async fn check_tools(&self) -> Result<(), Error> {
        require_sandbox(&self.sandbox).await?;
        let missing = self.compiler().missing_tools().await;
        match missing.map_err(|error| Error::broke(format!("the sandbox {error}")))?.join(" and ") {
            missing if missing.is_empty() => Ok(()),
            missing => Err(Error::bad_input(
                format!("building an engine needs {missing} in /usr/bin"),
                "install it (apt install build-essential)",
            )),
        }
    }
}

impl GenerationReport {
    pub(super) fn failure(&self) -> Option<Problem> {
        let judged = self.manifest.as_ref().filter(|manifest| manifest.error.is_none())?;
        let folder = from_here(&self.folder).display();
        (!judged.verdict.compile_ok)
            .then(|| Problem::new(format!("the final sources in {folder} built no engine")))
    }
}

/// Refuses to go on if the sandbox is wanted and cannot be had.
pub async fn require_sandbox(sandbox: &Sandbox) -> Result<(), Error> {
    sandbox.check().await.map_err(|cause| {
        Error::bad_input(
            format!("the sandbox cannot be enforced here: {cause}"),
            words![
                "it needs Linux 5.14 or later with unprivileged user namespaces. To run a model's code unconfined, pass ",
                setting("no-sandbox"),
            ],
        )
    })
}

/// Why the work stopped before its end.
enum Break {
    Run(RunEnd),
    Store(StoreError),
}

/// Trouble with this machine, which the user can mend before resuming.
fn setback(reason: String) -> Break {
    Pause::of_run(PauseCause::Setup, Problem::read(reason)).into()
}

impl From<Pause> for Break {
    fn from(pause: Pause) -> Break {
        Break::Run(RunEnd::Paused(pause))
    }
}

impl From<StoreError> for Break {
    fn from(error: StoreError) -> Break {
        Break::Store(error)
    }
}
