use std::sync::Arc;

use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use plyground_arena::{Format, Lobby, Plan, Purpose, Standings, TotalsView, Tournament, timestamp};
use plyground_forge::{Step, Verdict, Workshop};
use plyground_game::BySide;
use plyground_store::{EntrantId, PairRecord, RunId, RunRecord, RunStatus, Store};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Site,
    error::{ApiError, Path, Result},
};

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Run")]
pub(super) struct RunView {
    id: RunId,
    command: String,
    /// These two are a tournament's.
    name: Option<String>,
    format: Option<Format>,
    status: RunStatus,
    created_at: String,
    planned: u32,
    finished: u32,
    abandoned: u32,
    #[serde(flatten)]
    totals: TotalsView,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Runs<'a> {
    runs: &'a [RunView],
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Tournaments<'a> {
    tournaments: Vec<&'a RunView>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct RunDetails {
    #[serde(flatten)]
    run: RunView,
    players: Vec<String>,
    /// In the same order.
    contestants: Vec<String>,
    pairings: Vec<Pairing>,
    tournament: Option<Standings>,
    generation: Option<Generation>,
}

/// The games in which one player had White against another.
#[derive(Serialize, JsonSchema)]
struct Pairing {
    /// Places in `players`.
    players: BySide<usize>,
    wins: BySide<u32>,
    draws: u32,
    unscored: u32,
    unfinished: u32,
}

#[derive(Serialize, JsonSchema)]
struct Generation {
    verdict: Option<Verdict>,
    sources: Vec<Source>,
    transcript: Vec<Step>,
}

#[derive(Serialize, JsonSchema)]
struct Source {
    path: String,
    text: String,
}

pub(super) async fn list(State(site): super::State) -> Result<Response> {
    Ok(Json(Runs { runs: &site.caches.runs.get(load(site.clone())).await? }).into_response())
}

pub(super) async fn tournaments(State(site): super::State) -> Result<Response> {
    let runs = site.caches.runs.get(load(site.clone())).await?;
    Ok(Json(Tournaments { tournaments: runs.iter().filter(|run| run.format.is_some()).collect() })
        .into_response())
}

pub(super) async fn details(
    State(site): super::State,
    Path(id): Path<i64>,
) -> Result<Json<RunDetails>> {
    let store = &site.store;
    let run = store
        .run(RunId(id))
        .await?
        .ok_or_else(|| ApiError::not_found(format!("there is no run {id}")))?;
    let entrants = store.entrants(run.id).await?;
    let place = |id: EntrantId| entrants.partition_point(|entrant| entrant.id < id);
    let pairing = |PairRecord { players, wins, draws, unscored, open, .. }| Pairing {
        players: BySide::from_fn(|side| place(players[side])),
        wins,
        draws,
        unscored,
        unfinished: open,
    };
    Ok(Json(RunDetails {
        run: view(store, &run).await?,
        pairings: store.pair_records(run.id).await?.into_iter().map(pairing).collect(),
        contestants: entrants.iter().map(|entrant| entrant.contestant.clone()).collect(),
        players: entrants.into_iter().map(|entrant| entrant.name).collect(),
        generation: generation(store, &run).await?,
        tournament: match Tournament::load(store, run).await? {
            Some(tournament) => Some(tournament.standings(store, None).await?),
            None => None,
        },
    }))
}

async fn load(site: Arc<Site>) -> Result<Vec<RunView>> {
    let mut views = Vec::new();
    for run in site.store.runs().await?.iter().rev().filter(|run| run.command != Lobby::COMMAND) {
        views.push(view(&site.store, run).await?);
    }
    Ok(views)
}

async fn view(store: &Store, run: &RunRecord) -> Result<RunView> {
    let (summary, plan) = (store.run_summary(run.id).await?, Plan::deserialize(&run.plan).ok());
    Ok(RunView {
        id: run.id,
        command: run.command.clone(),
        name: run.name.clone(),
        format: plan.and_then(|plan| Some(plan.tournament()?.format)),
        status: run.status,
        created_at: timestamp(run.created_at).to_string(),
        planned: summary.games,
        finished: summary.finished,
        abandoned: summary.abandoned,
        totals: summary.totals.into(),
    })
}

async fn generation(store: &Store, run: &RunRecord) -> Result<Option<Generation>> {
    let Ok(Plan { purpose: Purpose::Generation(plan), .. }) = Plan::deserialize(&run.plan) else {
        return Ok(None);
    };
    let (mut workshop, transcript) =
        (Workshop::new(plan.brief, String::new()), store.steps(run.id).await?);
    transcript.iter().for_each(|step| drop(workshop.apply(step)));
    let sources = workshop.files().into_iter().map(|file| Source {
        path: file.path.display().to_string(),
        text: String::from_utf8_lossy(&file.bytes).into_owned(),
    });
    Ok(Some(Generation {
        verdict: workshop.verdict().cloned(),
        sources: sources.collect(),
        transcript,
    }))
}
