use plyground_store::{Curation, RunId, RunStatus, RunSummary, Store, StoreError};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Format, Plan, StoredRun, TotalsView, timestamp};

/// A run wherever one is listed. These fields are a public contract: add, never rename.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Run")]
#[non_exhaustive]
pub struct RunView {
    pub id: RunId,
    pub command: String,
    /// These two are a tournament's.
    pub name: Option<String>,
    pub format: Option<Format>,
    pub status: RunStatus,
    pub created_at: String,
    #[serde(flatten)]
    pub progress: RunProgress,
    #[serde(flatten)]
    pub curation: Curation,
}

/// How far a run has got, and what that has cost.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct RunProgress {
    planned: u32,
    finished: u32,
    abandoned: u32,
    #[serde(flatten)]
    totals: TotalsView,
    #[serde(skip)]
    pub summary: RunSummary,
}

impl RunProgress {
    pub async fn of(store: &Store, run: RunId) -> Result<RunProgress, StoreError> {
        let summary = store.run_summary(run).await?;
        let RunSummary { games, finished, abandoned, totals } = summary;
        Ok(RunProgress { planned: games, finished, abandoned, totals: totals.into(), summary })
    }
}

impl RunView {
    pub async fn of(store: &Store, run: &StoredRun) -> Result<RunView, StoreError> {
        Ok(RunView {
            id: run.id(),
            command: run.record.command.clone(),
            name: run.record.name.clone(),
            format: run.plan.as_ref().and_then(Plan::tournament).map(|rules| rules.format),
            status: run.record.status,
            created_at: timestamp(run.record.created_at).to_string(),
            progress: RunProgress::of(store, run.id()).await?,
            curation: store.curation(run.id()).await?,
        })
    }
}
