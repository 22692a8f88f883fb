use plyground_meter::Totals;
use plyground_store::{RunId, RunStatus, RunSummary, Store, StoreError};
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
    pub planned: u32,
    pub finished: u32,
    pub abandoned: u32,
    #[serde(flatten)]
    totals_view: TotalsView,
    #[serde(skip)]
    pub totals: Totals,
}

impl RunView {
    pub async fn of(store: &Store, run: &StoredRun) -> Result<RunView, StoreError> {
        let RunSummary { games, finished, abandoned, totals } = store.run_summary(run.id()).await?;
        Ok(RunView {
            id: run.id(),
            command: run.record.command.clone(),
            name: run.record.name.clone(),
            format: run.plan.as_ref().and_then(Plan::tournament).map(|rules| rules.format),
            status: run.record.status,
            created_at: timestamp(run.record.created_at).to_string(),
            planned: games,
            finished,
            abandoned,
            totals_view: totals.into(),
            totals,
        })
    }
}
