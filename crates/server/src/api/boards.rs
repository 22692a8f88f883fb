use std::sync::Arc;

use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use plyground_arena::{Plan, Profile, Purpose, Row, load_boards};
use plyground_engine::Ladder;
use plyground_game::TimeControl;
use plyground_store::{RunId, RunRecord};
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
#[schemars(rename = "Board")]
pub(super) struct BoardView {
    name: String,
    era: u32,
    /// All that have games.
    eras: Vec<u32>,
    rows: Vec<Row>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Leaderboards<'a> {
    boards: Vec<&'a BoardView>,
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
    /// The run in which a model wrote it.
    generation: Option<RunId>,
}

pub(super) async fn leaderboard(
    State(site): super::State,
    Query(choice): Query<Choice>,
) -> Result<Response> {
    let all = match choice.time_control {
        None => site.caches.boards.get(load(site.clone(), None)).await?,
        only => Arc::new(load(site, only).await?),
    };
    let boards: Vec<_> =
        all.iter().filter(|board| board.is(choice.board.as_deref(), choice.era)).collect();
    if boards.is_empty() && (choice.board.is_some() || choice.era.is_some()) {
        return Err(ApiError::not_found(
            "no such board and era has games; ask for neither to see those that do",
        ));
    }
    let Ladder { rungs, scale_margin, .. } = Ladder::shipped();
    let ladder = rungs.iter().map(|rung| rung.elo).collect();
    Ok(Json(Leaderboards { boards, ladder, scale_margin: *scale_margin }).into_response())
}

pub(super) async fn player(
    State(site): super::State,
    Query(choice): Query<PlayerChoice>,
) -> Result<Response> {
    let all = site.caches.boards.get(load(site.clone(), None)).await?;
    let mut boards = all.iter().filter(|board| board.is(choice.board.as_deref(), choice.era));
    let found = boards.find_map(|board| {
        Some((board, board.rows.iter().find(|row| row.contestant == choice.contestant)?))
    });
    let (BoardView { name, era, rows, .. }, row) =
        found.ok_or_else(|| ApiError::not_found("no such contestant has a ranked game there"))?;
    let profile = Profile::load(&site.store, name, *era, rows, &row.contestant).await?;
    Ok(Json(Player {
        board: name,
        era: *era,
        row,
        profile,
        generation: generation_of(&site, &row.name).await?,
    })
    .into_response())
}

/// A generated engine is named by the last two parts of its folder.
async fn generation_of(site: &Site, name: &str) -> Result<Option<RunId>> {
    let wrote_it = |run: &RunRecord| matches!(Plan::deserialize(&run.plan), Ok(Plan { purpose: Purpose::Generation(plan), .. }) if plan.folder.ends_with(name));
    let runs = if name.contains('/') { site.store.runs().await? } else { Vec::new() };
    Ok(runs.into_iter().rfind(|run| run.command == "generate" && wrote_it(run)).map(|run| run.id))
}

impl BoardView {
    fn is(&self, name: Option<&str>, era: Option<u32>) -> bool {
        name.is_none_or(|name| name == self.name)
            && era.or(self.eras.last().copied()) == Some(self.era)
    }
}

async fn load(site: Arc<Site>, only: Option<TimeControl>) -> Result<Vec<BoardView>> {
    let boards = load_boards(&site.store, only).await?;
    let fit = move || {
        let view = |board: &plyground_arena::Board| BoardView {
            name: board.name.clone(),
            era: board.era,
            eras: boards
                .iter()
                .filter(|other| other.name == board.name)
                .map(|other| other.era)
                .collect(),
            rows: board.rank(&(site.config.anchors)(board)).rows(),
        };
        boards.iter().map(view).collect()
    };
    Ok(tokio::task::spawn_blocking(fit).await.expect("fitting does not panic"))
}
