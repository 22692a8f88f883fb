//! The heavy parts of a game, which a viewer asks for one at a time.

use axum::{Json, extract::State, response::Response};
use plyground_arena::records::{CallView, Veil};
use plyground_game::{Entry, Event};
use schemars::JsonSchema;
use serde::Serialize;

use super::games::{find, png};
use crate::{
    Site,
    auth::Caller,
    error::{ApiError, Path, Result},
};

#[derive(Default, Serialize, JsonSchema)]
pub(super) struct Turn {
    events: Vec<Entry>,
    /// Failed ones too. Their `request` and `response` are left empty here.
    calls: Vec<CallView>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Turns {
    turns: Vec<Turn>,
}

pub(super) async fn all(State(site): super::State, Path(id): Path<i64>) -> Result<Json<Turns>> {
    Ok(Json(Turns { turns: turns(&site, id).await? }))
}

pub(super) async fn turn(
    State(site): super::State,
    Path((id, ply)): Path<(i64, usize)>,
) -> Result<Json<Turn>> {
    let turn = turns(&site, id).await?.into_iter().nth(ply.wrapping_sub(1));
    turn.map(Json).ok_or_else(|| ApiError::not_found(format!("game {id} has no turn {ply}")))
}

pub(super) async fn call(
    State(site): super::State,
    Caller(member): Caller,
    Path((id, wanted)): Path<(i64, i64)>,
) -> Result<Json<CallView>> {
    let record = find(&site, id).await?;
    let found = site
        .store
        .calls(record.id)
        .await?
        .find(|call| call.as_ref().map_or(true, |call| call.id.0 == wanted));
    let call =
        found.ok_or_else(|| ApiError::not_found(format!("game {id} has no call {wanted}")))??;
    match Veil::for_visitors(&record).why_hidden(&call, &site.store.events(record.id).await?) {
        Some(reason) => Err(ApiError::forbidden(format!("this call is not shown: {reason}"))),
        None => {
            let is_admin = member.is_some_and(|member| member.is_admin);
            let call = if is_admin { call } else { Veil::over_call(call) };
            Ok(Json(CallView::new(call, &site.store.served(record.id).await?)))
        }
    }
}

pub(super) async fn picture(
    State(site): super::State,
    Path((id, seq)): Path<(i64, u32)>,
) -> Result<Response> {
    let record = find(&site, id).await?;
    let events = Veil::for_visitors(&record).over(site.store.events(record.id).await?);
    match events.into_iter().find(|entry| entry.seq == seq).map(|entry| entry.event) {
        Some(Event::Prompt { picture: Some(picture), .. }) => Ok(png(picture).await),
        _ => Err(ApiError::not_found(format!("event {seq} of game {id} has no picture"))),
    }
}

/// One for each ply, and one more for what came after the last.
async fn turns(site: &Site, id: i64) -> Result<Vec<Turn>> {
    let record = find(site, id).await?;
    let (veil, mut turns, mut mover) = (Veil::for_visitors(&record), vec![Turn::default()], None);
    for entry in veil.over(site.store.events(record.id).await?) {
        // A turn goes on after its move, to the results of its last tool calls.
        let trails = match &entry.event {
            Event::ToolResult { side, .. } | Event::DrawOffer { side } => Some(*side) == mover,
            Event::Chat { side, .. }
            | Event::HeldChat { side, .. }
            | Event::BlockedChat { side, .. } => Some(*side) == mover,
            _ => false,
        };
        let at = turns.len() - 1 - usize::from(trails);
        if let Event::Move { side, .. } = entry.event {
            mover = Some(side);
            turns.push(Turn::default());
        }
        turns[at].events.push(entry);
    }
    if !veil.withholds_thoughts {
        let served = site.store.served(record.id).await?;
        for call in site.store.call_summaries(record.id).await? {
            if let Some(turn) = turns.get_mut(call.ply as usize) {
                turn.calls.push(CallView::new(Veil::over_call(call), &served));
            }
        }
    }
    Ok(turns)
}
