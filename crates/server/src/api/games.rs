use std::{convert::Infallible, sync::Arc};

use axum::{
    Json,
    body::Body,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use futures_util::StreamExt;
use plyground_app::text::attempt_text;
use plyground_arena::records::{
    Analysis, GameView, Leaderboard, TotalsView, Veil, load_game, pgn_of,
};
use plyground_game::{BySide, Ending, Entry, Event, Game, GameResult, Outcome, Picture, Side};
use plyground_store::{GameFilter, GameId, GameRecord, GameStatus, RunId, Selection, StoreError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    play::holds_a_seat,
    seat::{OwnSeat, why_it_waits},
};
use crate::{
    Site,
    auth::{Caller, SignedIn},
    error::{ApiError, Path, Query, Result},
    limits::Sender,
};

pub(super) const PGN: &str = "application/x-chess-pgn";
const USUAL_PAGE: u32 = 50;
const LARGEST_PAGE: u32 = 500;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Filter {
    /// Part of either player's name.
    player: Option<String>,
    /// As a leaderboard's row has it.
    contestant: Option<String>,
    /// Another contestant.
    opponent: Option<String>,
    board: Option<String>,
    /// The id of a model, as the catalogue has it, under any settings.
    model: Option<String>,
    /// Only the games that the caller started.
    mine: Option<bool>,
    /// With `false`, no attempts at puzzles.
    puzzles: Option<bool>,
    tag: Option<String>,
    /// Only the games that `board` counts in this era: the scored ones, unless `outcome` is `unscored`.
    era: Option<u32>,
    /// How `contestant` did.
    outcome: Option<Fortune>,
    run: Option<u32>,
    result: Option<GameResult>,
    ending: Option<Ending>,
    status: Option<Progress>,
    /// The `next` of the page before.
    before: Option<u32>,
    #[schemars(range(min = 1, max = LARGEST_PAGE))]
    limit: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Progress {
    Running,
    Unfinished,
    Over,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Fortune {
    Won,
    Drawn,
    Lost,
    /// Any of those three.
    Scored,
    Unscored,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Page<'a> {
    games: Vec<GameView<'a>>,
    /// `before` for the next page, if there may be one.
    next: Option<GameId>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "GameDetails")]
pub(super) struct Details<'a> {
    #[serde(flatten)]
    game: GameView<'a>,
    /// How it ended, in plain words.
    verdict: Option<String>,
    seats: BySide<TotalsView>,
    /// All but what the players were told and said, which its turns have.
    events: Vec<Entry>,
    /// The number of its last event of any kind, after which to stream.
    last_seq: usize,
    analysis: Option<Analysis>,
    /// A person is playing. Until the end there are only moves, chat, offers and pauses to be had.
    is_withheld: bool,
    /// The caller holds the person's seat, and whether that seat can chat.
    is_yours: bool,
    has_chat: bool,
    /// Only for the caller's own game, while it goes on.
    your_seat: Option<OwnSeat>,
    /// Why it has not begun, if that is known.
    waits_because: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Moment {
    /// How many plies have been played. By default, all.
    pub(crate) ply: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Resume {
    /// The last event that is not wanted. The header Last-Event-ID comes before it.
    after: Option<u32>,
}

pub(crate) async fn find(site: &Site, id: i64) -> Result<GameRecord> {
    site.store
        .game(GameId(id))
        .await?
        .map(for_visitors)
        .ok_or_else(|| ApiError::not_found(format!("there is no game {id}")))
}

pub(crate) fn for_visitors(game: GameRecord) -> GameRecord {
    GameRecord {
        detail: game.detail.as_deref().map(|detail| Veil::detail(game.ending, detail)),
        ..game
    }
}

pub(super) async fn list(
    State(site): super::State,
    Caller(member): Caller,
    Query(asked): Query<Filter>,
) -> Result<Response> {
    let limit = asked.limit.unwrap_or(USUAL_PAGE);
    if !(1..=LARGEST_PAGE).contains(&limit) {
        return Err(ApiError::bad_request(format!(
            "limit is {limit}; give one from 1 to {LARGEST_PAGE}"
        )));
    }
    let store = site.store.narrowed(&selection(&site, &asked, member.as_ref()).await?).await?;
    let filter = GameFilter {
        player: asked.player,
        contestants: asked.contestant.into_iter().chain(asked.opponent).collect(),
        board: asked.board.map(|board| Leaderboard::stored_name(&board).to_owned()),
        run: asked.run.map(|id| RunId(id.into())),
        ranked_in_era: asked.era,
        first_won: asked.outcome.and_then(|outcome| match outcome {
            Fortune::Won => Some(true),
            Fortune::Lost => Some(false),
            _ => None,
        }),
        result: asked
            .result
            .or(matches!(asked.outcome, Some(Fortune::Drawn)).then_some(GameResult::Draw)),
        ending: asked.ending,
        live: asked.status == Some(Progress::Running),
        unfinished: asked.status == Some(Progress::Unfinished),
        over: asked.status == Some(Progress::Over),
        before: asked.before.map(|id| GameId(id.into())),
        ..GameFilter::default()
    };
    let games: Vec<_> =
        store.newest_games(filter, limit).await?.into_iter().map(for_visitors).collect();
    let next = games.first().filter(|_| games.len() == limit as usize).map(|oldest| oldest.id);
    Ok(Json(Page { games: games.iter().rev().map(GameView::from).collect(), next }).into_response())
}

async fn selection(
    site: &Arc<Site>,
    asked: &Filter,
    member: Option<&SignedIn>,
) -> Result<Selection> {
    let mut selection = Selection::default();
    if asked.mine == Some(true) {
        let nobody = || ApiError::new(StatusCode::UNAUTHORIZED, "sign in to see your games");
        selection.challenger = Some(member.ok_or_else(nobody)?.user.id);
    }
    selection.tags.extend(asked.tag.clone());
    selection.model = asked.model.clone();
    selection.no_puzzles = asked.puzzles == Some(false);
    selection.countable = asked.era.is_some();
    selection.scored = match asked.outcome {
        Some(Fortune::Unscored) => Some(false),
        outcome => (outcome.is_some() || asked.era.is_some()).then_some(true),
    };
    if let Some(name) = &asked.board {
        selection.stand_in = match Leaderboard::stored_name(name) == name {
            true if asked.era.is_some() => {
                super::leaderboards::has_a_twin_for_the_stand_in(site, name).await?.then_some(false)
            }
            true => None,
            false => Some(true),
        };
    }
    Ok(selection)
}

pub(super) async fn details(
    State(site): super::State,
    Caller(member): Caller,
    Path(id): Path<i64>,
) -> Result<Response> {
    describe(&site, &find(&site, id).await?, member.as_ref()).await
}

pub(super) async fn describe(
    site: &Site,
    record: &GameRecord,
    member: Option<&SignedIn>,
) -> Result<Response> {
    let (events, game) = load_game(&site.store, record).await?;
    let veil = Veil::for_visitors(record);
    let last_seq = events.len();
    let mut events = veil.over(events);
    events.retain(|entry| {
        use Event::*;
        !matches!(
            entry.event,
            Instructions { .. }
                | Prompt { .. }
                | Reply { .. }
                | ToolResult { .. }
                | EngineLog { .. }
                | Luck { .. }
        )
    });
    let is_yours = match member {
        Some(member) => holds_a_seat(site, member, record).await?,
        None => false,
    };
    let details = Details {
        your_seat: if is_yours { OwnSeat::of(&site.store, record, &game).await? } else { None },
        waits_because: why_it_waits(&site.store, record).await?,
        game: record.into(),
        is_withheld: veil.withholds_thoughts,
        is_yours,
        has_chat: record.person.is_some() && site.config.arena.has_chat(record).await?,
        verdict: game.outcome().map(|outcome| {
            let detail = record.detail.clone();
            attempt_text(record).unwrap_or_else(|| Outcome { detail, ..*outcome }.describe())
        }),
        seats: BySide::from_fn(|side| record.seats[side].totals.into()),
        analysis: site.store.analysis(record.id).await?,
        events,
        last_seq,
    };
    Ok(Json(details).into_response())
}

pub(super) async fn pgn(State(site): super::State, Path(id): Path<i64>) -> Result<Response> {
    let record = find(&site, id).await?;
    let (log, mut game) = load_game(&site.store, &record).await?;
    if record.status == GameStatus::Abandoned {
        // Its PGN says why it was given up.
        let veiled = Veil::for_visitors(&record).over(log).into_iter().map(|entry| entry.event);
        game = Game::replay(record.setup.clone(), veiled)
            .map_err(|error| StoreError::Damaged(error.to_string()))?;
    }
    let analysis = site.store.analysis(record.id).await?;
    let name = format!("attachment; filename=\"game-{id}.pgn\"");
    Ok((
        [(header::CONTENT_TYPE, PGN), (header::CONTENT_DISPOSITION, &name)],
        pgn_of(&record, &game, analysis.as_ref()),
    )
        .into_response())
}

pub(super) async fn picture(
    State(site): super::State,
    Path(id): Path<i64>,
    Query(Moment { ply }): Query<Moment>,
) -> Result<Response> {
    let (_, mut game) = load_game(&site.store, &find(&site, id).await?).await?;
    if let Some(ply) = ply {
        game = game.after(ply as usize);
    }
    Ok(png(Picture { from: Side::White, ..Picture::of(&game) }).await)
}

pub(super) async fn png(picture: Picture) -> Response {
    let drawn = tokio::task::spawn_blocking(move || picture.png()).await;
    ([(header::CONTENT_TYPE, "image/png")], drawn.expect("drawing does not panic")).into_response()
}

pub(super) async fn events(
    State(site): super::State,
    Path(id): Path<i64>,
    Query(Resume { after }): Query<Resume>,
    sender: Sender,
    headers: HeaderMap,
) -> Result<Response> {
    let read = |value: &header::HeaderValue| {
        let seq = value.to_str().ok().and_then(|text| text.trim().parse().ok());
        seq.ok_or_else(|| ApiError::bad_request("Last-Event-ID is not the number of an event"))
    };
    let after = headers.get("last-event-id").map(read).transpose()?.or(after).unwrap_or(0);
    let (game, permit) = (find(&site, id).await?, site.limits.open_stream(sender)?);
    let frames = site.hub.watch(&game, after, permit).map(Ok::<_, Infallible>);
    // The last keeps nginx from holding frames back.
    let headers = [
        ("content-type", "text/event-stream"),
        ("cache-control", "no-cache"),
        ("x-accel-buffering", "no"),
    ];
    Ok((headers, Body::from_stream(frames)).into_response())
}
