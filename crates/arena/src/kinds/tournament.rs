//! Tournaments and challenges. Workers play them, so this is only how they are shown.

use async_trait::async_trait;
use plyground_players::PlayerConfig;
use plyground_store::{RunId, RunStatus, RunSummary, Store, StoreError};
use serde::Serialize;

use super::{GameSource, Kind, Outline, Recipe, RunReport};
use crate::{
    play::Pause,
    queue::{Standings, Tournament},
    records::{Format, RunProgress, StoredRun, TournamentPlan},
};

/// A tournament wherever one is listed. These fields are a public contract: add, never rename.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct TournamentOverview {
    pub name: Option<String>,
    pub run: RunId,
    pub format: Format,
    pub status: RunStatus,
    /// Why no worker plays it for now.
    pub pause: Option<String>,
    pub protocol: Option<String>,
    pub players: Vec<String>,
    #[serde(flatten)]
    pub progress: RunProgress,
}

/// A tournament with the standings of one era.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct TournamentReport {
    #[serde(flatten)]
    pub overview: TournamentOverview,
    #[serde(flatten)]
    pub standings: Standings,
}

#[async_trait]
impl Kind for TournamentPlan {
    fn outline(&self, summary: &RunSummary) -> Outline {
        let work = format!("{}, {} of its games are over", self.format, summary.over());
        Outline::new(work, None)
    }

    fn games(&self) -> GameSource {
        GameSource::Chosen
    }

    fn lineup(&self, run: &StoredRun, names: &[String]) -> String {
        if run.kind().is_challenge() { super::versus(names) } else { super::together(names) }
    }

    async fn recipe(
        &self,
        store: &Store,
        run: &StoredRun,
        players: &[PlayerConfig],
    ) -> Result<Option<Recipe>, StoreError> {
        let Some(tournament) = Tournament::of(store, run.clone()).await? else { return Ok(None) };
        let Some(name) = run.record.name.as_ref().filter(|_| !run.kind().is_challenge()) else {
            return Ok(None);
        };
        let field = tournament.members(tournament.era());
        let recipe =
            Recipe::new(&["tournament", "create", &format!("{}-again", name.replace('@', "-"))])
                .set("format", self.format)
                .each("player", field.iter().map(|member| member.config.spec()))
                .each("games-per-pair", self.games_per_pair)
                .each("rounds", self.rounds);
        Ok(Some(recipe.playing(&tournament.plan, &self.setup).paying(&tournament.plan, players)))
    }

    async fn report(
        &self,
        store: &Store,
        run: &StoredRun,
        _: Option<&Pause>,
    ) -> Result<RunReport, StoreError> {
        let tournament =
            Tournament::of(store, run.clone()).await?.expect("its plan is a tournament's");
        Ok(RunReport::Tournament(Box::new(TournamentReport::of(store, &tournament, None).await?)))
    }
}

impl TournamentOverview {
    pub async fn of(
        store: &Store,
        tournament: &Tournament,
    ) -> Result<TournamentOverview, StoreError> {
        let Tournament { run, rules, .. } = tournament;
        Ok(TournamentOverview {
            name: run.name.clone(),
            run: run.id,
            format: rules.format,
            status: run.status,
            pause: run.pause.clone().map(|(reason, _)| reason),
            protocol: rules.defaults.chosen_protocol().map(|protocol| protocol.to_string()),
            players: tournament.players().map(|(_, name, _)| name.to_owned()).collect(),
            progress: RunProgress::of(store, run.id).await?,
        })
    }
}

impl TournamentReport {
    /// By default, of the current era.
    pub async fn of(
        store: &Store,
        tournament: &Tournament,
        era: Option<u32>,
    ) -> Result<TournamentReport, StoreError> {
        let standings = tournament.standings(store, era).await?;
        Ok(TournamentReport {
            overview: TournamentOverview::of(store, tournament).await?,
            standings,
        })
    }
}
