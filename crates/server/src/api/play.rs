//! Starting a game, and acting for one's seat.

use std::time::Duration;

use axum::{Json, extract::State, response::Response};
use plyground_arena::queue::{Challenge, Challenger};
use plyground_engine::{Ladder, find_stockfish};
use plyground_game::{BySide, StartPosition, TimeControl};
use plyground_meter::Usd;
use plyground_players::{PlayerConfig, Spec, persona_names};
use plyground_store::GameRecord;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Done, games};
use crate::{
    Site,
    auth::{InGoodStanding, SignedIn},
    error::{ApiError, Body, Path, Result},
};

/// With a worker at the game, a move is in the log long before.
const WAIT_FOR_A_MOVE_TO_SHOW: Duration = Duration::from_secs(3);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewGame {
    /// `human` for the caller; a model on offer, with persona=, effort= or protocol=; `bot:600`; or
    /// `stockfish`, with elo= or skill=.
    white: String,
    black: String,
    /// By default, on if a person meets a model.
    chat: Option<bool>,
    #[schemars(with = "Option<String>")]
    fen: Option<StartPosition>,
    /// The person's, like 300000+3000, in milliseconds.
    clock: Option<TimeControl>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct NewMove {
    /// In SAN or UCI.
    r#move: String,
    /// Refuse it unless the game has this many plies.
    plies: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Message {
    text: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Opponents {
    models: Vec<OfferedModel>,
    bots: Vec<OfferedBot>,
    has_stockfish: bool,
    personas: Vec<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct OfferedModel {
    spec: String,
    /// For a million tokens.
    input_price: Option<Usd>,
    output_price: Option<Usd>,
    window: Option<u64>,
    reasoning: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
struct OfferedBot {
    spec: String,
    elo: i32,
}

pub(super) async fn opponents(State(site): super::State) -> Result<Json<Opponents>> {
    let (lobby, mut models) = (&site.config.lobby, Vec::new());
    let resolver = &lobby.recruiter.resolver;
    for spec in lobby.offer().await?.0 {
        if let Ok(PlayerConfig::Model(config)) = resolver.resolve(&spec) {
            let listing = lobby.recruiter.catalogue.describe(&config).await?;
            let rates = listing.price.map(|price| price.rates);
            models.push(OfferedModel {
                spec: Spec::title(&spec).to_owned(),
                input_price: rates.map(|rates| rates.input),
                output_price: rates.map(|rates| rates.output),
                window: listing.window,
                reasoning: listing.reasoning,
            });
        }
    }
    let bot =
        |rung| Some(OfferedBot { spec: PlayerConfig::of_rung(rung, None)?.name(), elo: rung.elo });
    Ok(Json(Opponents {
        models,
        bots: Ladder::shipped().rungs.iter().filter_map(bot).collect(),
        has_stockfish: find_stockfish(resolver.stockfish.as_deref()).is_ok(),
        personas: persona_names(),
    }))
}

pub(super) async fn start(
    State(site): super::State,
    InGoodStanding(member): InGoodStanding,
    Body(new): Body<NewGame>,
) -> Result<Response> {
    if site.config.is_read_only {
        return Err(ApiError::forbidden("this site is read-only"));
    } else if !member.is_admin {
        site.limits.new_games.count(member.user.id)?;
    }
    let NewGame { white, black, chat, fen, clock } = new;
    let challenger = Challenger {
        name: member.user.name.clone().unwrap_or_default(),
        user: Some(member.user.id),
        quota: (!member.is_admin).then_some(site.config.accounts.quota),
    };
    let game = site
        .config
        .lobby
        .open(Challenge { players: BySide { white, black }, chat, fen, clock }, challenger)
        .await?;
    games::describe(&site, &games::find(&site, game.0).await?, Some(&member)).await
}

pub(super) async fn make_move(
    State(site): super::State,
    InGoodStanding(member): InGoodStanding,
    Path(id): Path<i64>,
    Body(new): Body<NewMove>,
) -> Result<Response> {
    let (before, arena) = (own_game(&site, &member, id).await?, &site.config.arena);
    arena.move_for_person(&before, &new.r#move, new.plies).await?;
    let after = arena
        .await_game(before.id, WAIT_FOR_A_MOVE_TO_SHOW, |now| now.plies > before.plies)
        .await?;
    games::describe(&site, &games::for_visitors(after), Some(&member)).await
}

pub(super) async fn say(
    State(site): super::State,
    InGoodStanding(member): InGoodStanding,
    Path(id): Path<i64>,
    Body(Message { text }): Body<Message>,
) -> Result<Json<Done>> {
    site.config.arena.say_for_person(&own_game(&site, &member, id).await?, &text).await?;
    Ok(Done::json())
}

pub(super) async fn draw(
    State(site): super::State,
    InGoodStanding(member): InGoodStanding,
    Path(id): Path<i64>,
) -> Result<Json<Done>> {
    site.config.arena.draw_for_person(&own_game(&site, &member, id).await?).await?;
    Ok(Done::json())
}

pub(super) async fn resign(
    State(site): super::State,
    member: SignedIn,
    Path(id): Path<i64>,
) -> Result<Json<Done>> {
    site.config.arena.resign_for_person(&own_game(&site, &member, id).await?).await?;
    Ok(Done::json())
}

pub(super) async fn holds_a_seat(
    site: &Site,
    member: &SignedIn,
    game: &GameRecord,
) -> Result<bool> {
    Ok(game.person.is_some() && site.store.challenger(game.id).await? == Some(member.user.id))
}

async fn own_game(site: &Site, member: &SignedIn, id: i64) -> Result<GameRecord> {
    let game = games::find(site, id).await?;
    if !holds_a_seat(site, member, &game).await? {
        return Err(ApiError::forbidden("you hold no seat in this game"));
    }
    site.limits.actions.count(member.user.id).map(|()| game)
}
