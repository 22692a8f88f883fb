use std::{path::Path, sync::Arc};

use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use plyground_app::leaderboards::{LeaderboardView, Sheet};
use plyground_arena::records::{
    Anchors, Leaderboard, Profile, PuzzleLeaderboard, Row, RunKind, StoredEntrant, StoredRun,
};
use plyground_engine::Ladder;
use plyground_game::TimeControl;
use plyground_players::PlayerConfig;
use plyground_store::RunId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Site,
    error::{ApiError, Query, Result},
};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Choice {
    /// A protocol, `engines` or `imported`. By default, every board that has games.
    board: Option<String>,
    /// By default, each board's latest.
    era: Option<u32>,
    time_control: Option<TimeControl>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct PlayerChoice {
    contestant: String,
    board: Option<String>,
    era: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Leaderboards<'a> {
    boards: Vec<&'a LeaderboardView>,
    puzzle_boards: Vec<&'a PuzzleLeaderboard>,
    /// The ratings of the ladder's rungs, and how far that whole scale could move.
    ladder: Vec<i32>,
    scale_margin: i32,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Player<'a> {
    board: &'a str,
    era: u32,
    row: &'a Row,
    profile: Profile,
    /// All the revisions of its model that are on this board, in order, if there are several.
    revisions: Vec<&'a Row>,
    /// The run in which a model wrote it.
    generation: Option<RunId>,
}

pub(super) async fn leaderboard(
    State(site): super::State,
    Query(choice): Query<Choice>,
) -> Result<Response> {
    let all = match choice.time_control {
        None => site.caches.leaderboards.get(load(site.clone(), None)).await?,
        only => Arc::new(load(site.clone(), only).await?),
    };
    let boards: Vec<_> =
        all.iter().filter(|view| is_chosen(view, choice.board.as_deref(), choice.era)).collect();
    let puzzles = site.caches.puzzles.get(load_puzzles(site.clone())).await?;
    let is_named =
        |one: &&PuzzleLeaderboard| choice.board.as_ref().is_none_or(|name| *name == one.name);
    let puzzle_boards: Vec<_> =
        PuzzleLeaderboard::of_era(&puzzles, choice.era).filter(is_named).collect();
    if boards.is_empty()
        && puzzle_boards.is_empty()
        && (choice.board.is_some() || choice.era.is_some())
    {
        return Err(ApiError::not_found(
            "no such board and era has games; ask for neither to see those that do",
        ));
    }
    let Ladder { rungs, scale_margin, .. } = Ladder::shipped();
    let ladder = rungs.iter().map(|rung| rung.elo).collect();
    Ok(Json(Leaderboards { boards, puzzle_boards, ladder, scale_margin: *scale_margin })
        .into_response())
}

pub(super) async fn player(
    State(site): super::State,
    Query(choice): Query<PlayerChoice>,
) -> Result<Response> {
    let all = site.caches.leaderboards.get(load(site.clone(), None)).await?;
    let mut chosen = all.iter().filter(|view| is_chosen(view, choice.board.as_deref(), choice.era));
    let found = chosen.find_map(|view| {
        Some((view, view.rows.iter().find(|row| row.contestant == choice.contestant)?))
    });
    let (view @ LeaderboardView { name, era, rows, .. }, row) =
        found.ok_or_else(|| ApiError::not_found("no such contestant has a ranked game there"))?;
    let profile = Profile::load(&site.store, name, *era, rows, &row.contestant).await?;
    Ok(Json(Player {
        board: name,
        era: *era,
        row,
        profile,
        revisions: view.revisions_of(row),
        generation: generation_of(&site, &row.contestant).await?,
    })
    .into_response())
}

/// The run that wrote an engine: the last in its folder before the engine last played.
async fn generation_of(site: &Site, contestant: &str) -> Result<Option<RunId>> {
    let Some((played_in, entrant)) = site.store.latest_entrant(contestant).await? else {
        return Ok(None);
    };
    let config = StoredEntrant::decode(&entrant)?.config;
    let Some(home) = config.as_ref().and_then(PlayerConfig::home) else { return Ok(None) };
    let wrote_it = |run: &StoredRun| {
        let is_there =
            |folder: &Path| folder == home || folder.canonicalize().is_ok_and(|real| real == home);
        run.id() < played_in
            && matches!(run.kind(), RunKind::Generation(plan) if is_there(&plan.folder))
    };
    Ok(StoredRun::all(&site.store).await?.into_iter().rfind(wrote_it).map(|run| run.id()))
}

/// Whether the stand-in model's games of a leaderboard have been moved to one of their own.
pub(super) async fn has_a_twin_for_the_stand_in(site: &Arc<Site>, name: &str) -> Result<bool> {
    let all = site.caches.leaderboards.get(load(site.clone(), None)).await?;
    Ok(all.iter().any(|view| view.name != name && Leaderboard::stored_name(&view.name) == name))
}

fn is_chosen(view: &LeaderboardView, name: Option<&str>, era: Option<u32>) -> bool {
    name.is_none_or(|name| name == view.name) && era.or(view.eras.last().copied()) == Some(view.era)
}

async fn load_puzzles(site: Arc<Site>) -> Result<Vec<PuzzleLeaderboard>> {
    Ok(PuzzleLeaderboard::all(&site.store).await?)
}

async fn load(site: Arc<Site>, only: Option<TimeControl>) -> Result<Vec<LeaderboardView>> {
    let mut sheets = Sheet::all(&site.store, only).await?;
    for sheet in &mut sheets {
        if let Some(folder) = &site.anchors_folder
            && let Err(error) = sheet.take_in_edits(&site.store, folder).await
        {
            tracing::warn!("{error}");
        }
    }
    let view = move |mut sheet: Sheet| {
        let Anchors(more) = (site.config.anchors)(&sheet.leaderboard);
        more.iter().for_each(|(name, elo)| sheet.anchors.set(name, *elo));
        sheet.view()
    };
    let fit = tokio::task::spawn_blocking(|| sheets.into_iter().map(view).collect());
    Ok(fit.await.expect("fitting does not panic"))
}
