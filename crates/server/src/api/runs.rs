use std::sync::Arc;

use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use plyground_app::{protocols::ProtocolView, status::RunState};
use plyground_arena::{
    kinds::{self, PuzzleReport, RunReport, SolverResults},
    queue::{Placing, Standings, Tournament},
    records::{Crosstable, Pairing, RunKind, RunView, StoredEntrant, StoredRun, TallyView, Veil},
};
use plyground_forge::{Step, Verdict, Workshop};
use plyground_game::BySide;
use plyground_store::{EntrantId, RunId, RunStatus, Store};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Site,
    error::{ApiError, Path, Result},
};

/// The most players that a lineup names.
const MOST_NAMED: usize = 4;

#[derive(Serialize, JsonSchema)]
pub(super) struct Runs<'a> {
    runs: &'a [RunLine],
}

/// A run, with who plays in it and what holds it up.
#[derive(Serialize, JsonSchema)]
pub(super) struct RunLine {
    #[serde(flatten)]
    run: RunView,
    lineup: String,
    /// Those whom `lineup` may name.
    first_players: Vec<FirstPlayer>,
    /// Why it is paused, if that is known.
    pause: Option<String>,
    /// Whether it has finished without what it was for, as a generation whose engine does not play.
    failed: bool,
}

#[derive(Serialize, JsonSchema)]
struct FirstPlayer {
    name: String,
    contestant: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Tournaments<'a> {
    tournaments: Vec<&'a RunLine>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct RunDetails {
    #[serde(flatten)]
    run: RunLine,
    players: Vec<String>,
    /// In the same order.
    contestants: Vec<String>,
    pairings: Vec<PairingView>,
    /// Those under which its models play.
    protocols: Vec<ProtocolView>,
    tournament: Option<TournamentTable>,
    /// Of `eval` and `play`: the first player's results against each of the others, and then against all.
    results: Option<Vec<TallyView>>,
    generation: Option<Generation>,
    puzzles: Option<Puzzles>,
}

#[derive(Serialize, JsonSchema)]
struct TournamentTable {
    #[serde(flatten)]
    standings: Standings,
    /// For each of the standings, whether its rating rests on too little.
    provisional: Vec<bool>,
}

/// The results of a run of puzzles. Its games are the attempts.
#[derive(Serialize, JsonSchema)]
struct Puzzles {
    /// With its themes.
    set: String,
    /// Set if the puzzles are chosen to suit the players, until their ratings are within this much.
    precision: Option<f64>,
    solvers: Vec<SolverResults>,
}

/// The games in which one player had White against another.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Pairing")]
struct PairingView {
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
    Ok(Json(Tournaments {
        tournaments: runs.iter().filter(|line| line.run.format.is_some()).collect(),
    })
    .into_response())
}

pub(super) async fn details(
    State(site): super::State,
    Path(id): Path<i64>,
) -> Result<Json<RunDetails>> {
    let store = &site.store;
    let run = StoredRun::load(store, RunId(id)).await?;
    let run = run.ok_or_else(|| ApiError::not_found(format!("there is no run {id}")))?;
    let entrants = StoredEntrant::of_run(store, run.id()).await?;
    let place = |id: EntrantId| entrants.partition_point(|entrant| entrant.id < id);
    let pairing = |Pairing { players, tallies, .. }| PairingView {
        players: BySide::from_fn(|side| place(players[side])),
        wins: BySide::from_fn(|side| tallies[side].score.wins),
        draws: tallies.white.score.draws,
        unscored: tallies.white.unscored,
        unfinished: tallies.white.unfinished,
    };
    Ok(Json(RunDetails {
        run: line(store, run.clone()).await?,
        results: results(store, &run).await?,
        pairings: Crosstable::load(store, run.id())
            .await?
            .pairings
            .into_iter()
            .map(pairing)
            .collect(),
        protocols: ProtocolView::of_entrants(&entrants),
        contestants: entrants.iter().map(|entrant| entrant.contestant.clone()).collect(),
        players: entrants.into_iter().map(|entrant| entrant.name).collect(),
        generation: generation(store, &run).await?,
        puzzles: puzzles(store, &run).await?,
        tournament: match Tournament::of(store, run).await? {
            Some(tournament) => Some(table(tournament.standings(store, None).await?)),
            None => None,
        },
    }))
}

async fn load(site: Arc<Site>) -> Result<Vec<RunLine>> {
    let mut views = Vec::new();
    for run in StoredRun::all(&site.store)
        .await?
        .into_iter()
        .rev()
        .filter(|run| !run.kind().is_challenge())
    {
        views.push(line(&site.store, run).await?);
    }
    Ok(views)
}

async fn line(store: &Store, run: StoredRun) -> Result<RunLine> {
    let failed = match run.kind() {
        kind @ RunKind::Generation(_) if run.is_finished() => {
            kinds::of(kind).report(store, &run, None).await?.failure().is_some()
        }
        _ => false,
    };
    let RunState { run, lineup, pause, pauses, players, contestants, .. } =
        RunState::of(store, run).await?;
    let first = players.into_iter().zip(contestants).take(MOST_NAMED);
    let first_players = first.map(|(name, contestant)| FirstPlayer { name, contestant }).collect();
    let reason = pause.or(pauses.into_iter().next().map(|game| game.reason));
    let pause = reason.filter(|_| run.status == RunStatus::Paused).as_deref().map(Veil::trouble);
    Ok(RunLine { run, lineup, first_players, pause, failed })
}

fn table(mut standings: Standings) -> TournamentTable {
    for placing in &mut standings.placings {
        placing.withdrawn = placing.withdrawn.as_deref().map(Veil::plain);
    }
    TournamentTable {
        provisional: standings.placings.iter().map(Placing::is_provisional).collect(),
        standings,
    }
}

async fn results(store: &Store, run: &StoredRun) -> Result<Option<Vec<TallyView>>> {
    let kind @ (RunKind::Eval | RunKind::Play) = run.kind() else { return Ok(None) };
    let RunReport::Match(report) = kinds::of(kind).report(store, run, None).await? else {
        return Ok(None);
    };
    let each = report.entrants.iter().skip(1).map(|opponent| opponent.of_the_first.view());
    Ok(Some(each.chain(report.entrants.first().map(|first| first.own.view())).collect()))
}

async fn puzzles(store: &Store, run: &StoredRun) -> Result<Option<Puzzles>> {
    let RunKind::Puzzles(rules) = run.kind() else { return Ok(None) };
    let solvers = PuzzleReport::load(store, run, rules, None).await?.solvers;
    Ok(Some(Puzzles { set: rules.set_name(), precision: rules.precision, solvers }))
}

async fn generation(store: &Store, run: &StoredRun) -> Result<Option<Generation>> {
    let RunKind::Generation(plan) = run.kind() else { return Ok(None) };
    let mut workshop = Workshop::new(plan.brief.clone(), String::new());
    let transcript: Vec<Step> = store.steps(run.id()).await?;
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
