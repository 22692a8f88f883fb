//! Stored games as the outside world sees them.

use std::collections::HashMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use plyground_game::{BySide, Ending, Entry, Event, Game, GameResult, Side, TimeControl, Variant};
use plyground_meter::{Served, Totals, Usage, Usd};
use plyground_store::{
    CallId, CallRecord, CallState, GameId, GameRecord, GameStatus, PackedLog, RunId, Store,
    StoreError,
};
use serde::Serialize;

use super::PuzzleView;

/// A game wherever one is listed. These fields are a public contract: add, never rename.
#[derive(Debug, Serialize, schemars::JsonSchema)]
#[schemars(rename = "Game")]
pub struct GameView<'a> {
    id: GameId,
    run: RunId,
    number: u32,
    round: Option<u32>,
    white: &'a str,
    black: &'a str,
    status: GameStatus,
    result: GameResult,
    ending: Option<Ending>,
    /// Of the ending, or the reason for a pause.
    detail: Option<&'a str>,
    scored: bool,
    ranked: bool,
    unranked_reason: Option<&'a str>,
    /// Why its run is excluded, if it is.
    excluded: Option<&'a str>,
    board: &'a str,
    era: u32,
    plies: u32,
    /// The position and its last move, in UCI. A queued or imported game has neither.
    fen: Option<&'a str>,
    last_move: Option<&'a str>,
    /// The side that a person or an outside agent holds.
    person: Option<Side>,
    /// What each player is rated as.
    contestants: BySide<&'a str>,
    invalid_moves: BySide<u32>,
    #[serde(flatten)]
    totals: TotalsView,
    variant: Variant,
    puzzle: Option<PuzzleView>,
    start_fen: Option<String>,
    max_plies: u32,
    time_control: Option<TimeControl>,
    /// The book's moves, in UCI.
    opening: Option<String>,
    opening_source: Option<&'a str>,
    opening_skipped: Option<&'a str>,
    /// A string, because JSON readers round numbers this large.
    seed: String,
    started_at: Option<String>,
    ended_at: Option<String>,
}

/// What some calls add up to.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct TotalsView {
    cost_usd: Option<Usd>,
    call_count: u64,
    /// Calls that `cost_usd` leaves out, because their cost is unknown.
    unpriced_calls: u64,
    #[serde(flatten)]
    usage: Usage,
    cache_hit_rate: Option<f64>,
    mean_latency_ms: Option<f64>,
}

/// One attempt to reach a model. These fields are a public contract too.
#[derive(Serialize, schemars::JsonSchema)]
#[schemars(rename = "Call")]
pub struct CallView {
    id: i64,
    side: Option<Side>,
    ply: u32,
    started_at: String,
    state: CallState,
    http_status: Option<u16>,
    error: Option<String>,
    served_by: Option<String>,
    #[serde(flatten)]
    served: Served,
    latency_ms: u64,
    #[serde(flatten)]
    usage: Option<Usage>,
    cache_hit_rate: Option<f64>,
    cost_usd: Option<Usd>,
    request: String,
    response: String,
    /// Only when the response is not UTF-8, which JSON cannot hold exactly.
    #[serde(skip_serializing_if = "Option::is_none")]
    response_base64: Option<String>,
}

impl CallView {
    /// `served` is from [`Store::served`], for the call's game.
    pub fn new(call: CallRecord, served: &HashMap<CallId, Served>) -> CallView {
        CallView { served: served.get(&call.id).cloned().unwrap_or_default(), ..call.into() }
    }
}

impl From<CallRecord> for CallView {
    fn from(call: CallRecord) -> CallView {
        let is_text = str::from_utf8(&call.response).is_ok();
        CallView {
            id: call.id.0,
            side: call.side,
            ply: call.ply,
            started_at: timestamp(call.started_at).to_string(),
            state: call.state,
            http_status: call.http_status,
            error: call.error,
            served_by: call.served_by,
            served: Served::default(),
            latency_ms: call.latency_ms,
            usage: call.usage,
            cache_hit_rate: call.usage.and_then(|usage| usage.cache_hit_rate()),
            cost_usd: call.cost,
            request: String::from_utf8_lossy(&call.request).into_owned(),
            response: String::from_utf8_lossy(&call.response).into_owned(),
            response_base64: (!is_text).then(|| BASE64_STANDARD.encode(&call.response)),
        }
    }
}

impl<'a> From<&'a GameRecord> for GameView<'a> {
    fn from(game: &'a GameRecord) -> GameView<'a> {
        GameView {
            id: game.id,
            run: game.run,
            number: game.number,
            round: game.round,
            white: &game.seats.white.name,
            black: &game.seats.black.name,
            status: game.status,
            result: game.result,
            ending: game.ending,
            detail: game.detail.as_deref(),
            scored: game.is_scored(),
            ranked: game.unranked.is_none(),
            unranked_reason: game.unranked.as_deref(),
            excluded: game.exclusion(),
            board: &game.board,
            era: game.era,
            plies: game.plies,
            person: game.person,
            fen: game.fen.as_deref(),
            last_move: game.last_move.as_deref(),
            contestants: BySide::from_fn(|side| game.seats[side].contestant.as_str()),
            invalid_moves: BySide::from_fn(|side| game.seats[side].invalid_moves),
            totals: game.totals().into(),
            variant: game.setup.variant(),
            puzzle: PuzzleView::of(game),
            start_fen: game.setup.fen.clone().map(String::from),
            max_plies: game.setup.max_plies,
            time_control: game.setup.time_control(),
            opening: Some(game.setup.opening.join(" ")).filter(|moves| !moves.is_empty()),
            opening_source: game.setup.opening_source.as_deref(),
            opening_skipped: game.setup.opening_skipped.as_deref(),
            seed: game.seed.to_string(),
            started_at: game.started_at.map(|ms| timestamp(ms).to_string()),
            ended_at: game.ended_at.map(|ms| timestamp(ms).to_string()),
        }
    }
}

impl From<Totals> for TotalsView {
    fn from(totals: Totals) -> TotalsView {
        TotalsView {
            cost_usd: totals.cost(),
            call_count: totals.calls,
            unpriced_calls: totals.unpriced_calls(),
            usage: totals.usage,
            cache_hit_rate: totals.usage.cache_hit_rate(),
            mean_latency_ms: totals.mean_latency_ms(),
        }
    }
}

pub fn timestamp(ms_since_epoch: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_millisecond(ms_since_epoch).unwrap_or_default()
}

/// A game's log, and the game that it replays to.
pub async fn load_game(
    store: &Store,
    record: &GameRecord,
) -> Result<(Vec<Entry>, Game), StoreError> {
    let entries = store.events(record.id).await?;
    let game = replayed(record, entries.iter().map(|entry| entry.event.clone()))?;
    Ok((entries, game))
}

/// The game of a log, without what its players were told and said, which may be thousands of times as large.
pub fn bare_game(record: &GameRecord, log: &PackedLog) -> Result<Game, StoreError> {
    let mut events = Vec::new();
    log.each(|Entry { event, .. }| {
        let is_needed = matches!(event, Event::Move { .. } | Event::Source { .. } | Event::End(_));
        events.extend(is_needed.then_some(event));
        Ok::<_, StoreError>(())
    })?;
    replayed(record, events)
}

fn replayed(
    record: &GameRecord,
    events: impl IntoIterator<Item = Event>,
) -> Result<Game, StoreError> {
    Game::replay(record.setup.clone(), events)
        .map_err(|error| StoreError::Damaged(format!("game {}: {error}", record.id)))
}
