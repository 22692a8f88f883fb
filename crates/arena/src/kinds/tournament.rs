//! Tournaments and challenges. Workers play them, so this is only how they are shown.

use async_trait::async_trait;
use plyground_meter::Totals;
use plyground_players::Protocol;
use plyground_store::{RunId, RunStatus, RunSummary, Store, StoreError};
use serde::Serialize;

use super::{GameSource, Kind, Outline, RunReport};
use crate::{
    play::Pause,
    queue::{Standings, Tournament},
    records::{Format, StoredRun, TotalsView, TournamentPlan},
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
    pub protocol: Option<Protocol>,
    pub players: Vec<String>,
    pub planned: u32,
    pub finished: u32,
    pub abandoned: u32,
    #[serde(flatten)]
    totals_view: TotalsView,
    #[serde(skip)]
    pub totals: Totals,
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
        let over = summary.finished + summary.abandoned;
        let work = format!("{}, {over} of its games are over", self.format);
        Outline { work, steps: None }
    }

    fn games(&self) -> GameSource {
        GameSource::Chosen
    }

    fn lineup(&self, run: &StoredRun, names: &[String]) -> String {
        match &run.record.name {
            Some(name) if !run.kind().is_challenge() => format!("the field of {name}"),
            _ => super::versus(names),
        }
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
        let RunSummary { games, finished, abandoned, totals } = store.run_summary(run.id).await?;
        Ok(TournamentOverview {
            name: run.name.clone(),
            run: run.id,
            format: rules.format,
            status: run.status,
            pause: run.pause.clone().map(|(reason, _)| reason),
            protocol: rules.defaults.protocol,
            players: tournament.players().map(|(_, name, _)| name.to_owned()).collect(),
            planned: games,
            finished,
            abandoned,
            totals_view: totals.into(),
            totals,
        })
    }

    /// How many of its games are over.
    pub fn over(&self) -> u32 {
        self.finished + self.abandoned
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
