use axum::{
    Json,
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use plyground_app::status::CooldownView;
use plyground_arena::records::{GameView, StoredRun, timestamp};
use plyground_meter::Usd;
use plyground_store::{Flag, GameFilter, GameStatus, Quota, UserId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Done, games};
use crate::{
    auth::Admin,
    error::{ApiError, Body, Path, Result},
};

const DAYS: u32 = 30;
const MOST_SHOWN: usize = 500;

/// Spending is of the last 30 days.
#[derive(Serialize, JsonSchema)]
pub(super) struct Overview<'a> {
    halted: Option<String>,
    day_budget_usd: Option<Usd>,
    spend_by_day: Vec<Spend>,
    spend_by_model: Vec<Spend>,
    /// Those who spent most, and then the newest.
    users: Vec<UserView>,
    paused_games: Vec<GameView<'a>>,
    failing_endpoints: Vec<CooldownView>,
    flags: Vec<Flag>,
}

#[derive(Serialize, JsonSchema)]
struct Spend {
    name: String,
    usd: Usd,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "User")]
struct UserView {
    id: UserId,
    /// `None` if the account is deleted.
    name: Option<String>,
    email: Option<String>,
    is_admin: bool,
    is_banned: bool,
    usd: Usd,
    used_today: Quota,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Halt {
    halted: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Ban {
    banned: bool,
}

pub(super) async fn overview(State(site): super::State, _: Admin) -> Result<Response> {
    let store = &site.store;
    let spending = store.spending(DAYS).await?;
    let spent = |id: UserId| {
        spending
            .by_user
            .iter()
            .find(|(user, _)| *user == id.0)
            .map(|(_, usd)| *usd)
            .unwrap_or_default()
    };
    let (mut all, mut users) = (store.users().await?, Vec::new());
    all.sort_by_cached_key(|user| std::cmp::Reverse(spent(user.id)));
    for user in all.into_iter().take(MOST_SHOWN) {
        let (id, is_admin, used_today) =
            (user.id, site.is_admin(&user), store.quota_used(user.id).await?);
        users.push(UserView {
            id,
            name: user.name,
            email: user.email,
            is_admin,
            is_banned: user.is_banned,
            usd: spent(id),
            used_today,
        });
    }
    let unfinished = store.games(&GameFilter { unfinished: true, ..GameFilter::default() }).await?;
    let paused = unfinished.iter().rev().filter(|game| game.status == GameStatus::Paused);
    let day = |(ms, usd): &(i64, Usd)| Spend {
        name: timestamp(*ms).strftime("%F").to_string(),
        usd: *usd,
    };
    let overview = Overview {
        halted: store.halt().await?,
        day_budget_usd: site.config.lobby.caps.day,
        spend_by_day: spending.by_day.iter().map(day).collect(),
        spend_by_model: spending
            .by_model
            .into_iter()
            .map(|(name, usd)| Spend { name, usd })
            .collect(),
        users,
        paused_games: paused.take(MOST_SHOWN).map(GameView::from).collect(),
        failing_endpoints: store.cooldowns().await?.into_iter().map(CooldownView::from).collect(),
        flags: store.flags().await?,
    };
    Ok(Json(overview).into_response())
}

pub(super) async fn halt(
    State(site): super::State,
    _: Admin,
    Body(Halt { halted }): Body<Halt>,
) -> Result<Json<Done>> {
    site.store.set_halt(halted.then_some("by an admin")).await?;
    Ok(Done::json())
}

pub(super) async fn cancel(
    State(site): super::State,
    _: Admin,
    Path(id): Path<i64>,
) -> Result<Json<Done>> {
    let cancelled =
        site.config.arena.cancel_game(games::find(&site, id).await?.id, "by an admin").await?;
    cancelled
        .then(Done::json)
        .ok_or_else(|| ApiError::new(StatusCode::CONFLICT, "the game is over"))
}

pub(super) async fn resume(
    State(site): super::State,
    _: Admin,
    Path(id): Path<i64>,
) -> Result<Json<Done>> {
    let game = games::find(&site, id).await?;
    if StoredRun::load(&site.store, game.run).await?.is_none_or(|run| !run.kind().is_queued()) {
        let reason = format!(
            "a command began this game, so no worker takes it; run: plyground resume {}",
            game.run
        );
        return Err(ApiError::new(StatusCode::CONFLICT, reason));
    }
    site.store.cut_cooldowns_short(game.id).await?;
    site.store.wake_run(game.run).await?;
    Ok(Done::json())
}

pub(super) async fn ban(
    State(site): super::State,
    _: Admin,
    Path(id): Path<i64>,
    Body(Ban { banned }): Body<Ban>,
) -> Result<Json<Done>> {
    let exists = site.store.set_banned(UserId(id), banned).await?;
    exists.then(Done::json).ok_or_else(|| ApiError::not_found(format!("there is no user {id}")))
}

pub(super) async fn reset_quota(
    State(site): super::State,
    _: Admin,
    Path(id): Path<i64>,
) -> Result<Json<Done>> {
    site.store.reset_quota(UserId(id)).await?;
    Ok(Done::json())
}

pub(super) async fn dismiss(
    State(site): super::State,
    _: Admin,
    Path(id): Path<i64>,
) -> Result<Json<Done>> {
    let existed = site.store.dismiss_flag(id).await?;
    existed.then(Done::json).ok_or_else(|| ApiError::not_found(format!("there is no flag {id}")))
}
