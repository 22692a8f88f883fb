//! The routes. Their paths and fields are a public contract: add, never rename.

mod admin;
pub(crate) mod games;
mod health;
mod leaderboards;
mod methodology;
mod models;
mod play;
mod runs;
mod seat;
mod session;
mod turns;

use std::sync::Arc;

use axum::{Json, http::Method};
use plyground_app::leaderboards::LeaderboardView;
use plyground_arena::records::{CallView, PuzzleLeaderboard};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Site,
    cache::Cached,
    live::DeltaView,
    openapi::{Nothing, Routes},
};

pub(crate) type State = axum::extract::State<Arc<Site>>;

#[derive(Default)]
pub(crate) struct Caches {
    leaderboards: Cached<Vec<LeaderboardView>>,
    puzzles: Cached<Vec<PuzzleLeaderboard>>,
    runs: Cached<Vec<runs::RunLine>>,
    models: Cached<models::Models>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Done {
    ok: bool,
}

impl Done {
    pub(crate) fn json() -> Json<Done> {
        Json(Done { ok: true })
    }
}

#[rustfmt::skip]
pub(crate) fn routes() -> Routes {
    Routes::new()
        .json::<Nothing, Done, _>("/healthz", "The process is up", health::alive)
        .json::<Nothing, Done, _>("/readyz", "The database answers", health::ready)
        .other::<Nothing, _>("/metrics", "text/plain", "Figures for Prometheus", health::metrics)

        .json::<games::Filter, games::Page<'_>, _>("/api/games", "Games, newest first", games::list)
        .json::<Nothing, games::Details<'_>, _>("/api/games/{id}", "A game, with what a board shows of it", games::details)
        .other::<Nothing, _>("/api/games/{id}/pgn", games::PGN, "A game as PGN", games::pgn)
        .other::<games::Moment, _>("/api/games/{id}/board.png", "image/png", "A position of it", games::picture)
        .other::<games::Resume, _>("/api/games/{id}/events", "text/event-stream", "Each Entry, numbered by its id, and each Delta as the event 'delta'", games::events)
        .mention::<DeltaView<'_>>()
        .json::<Nothing, turns::Turns, _>("/api/games/{id}/turns", "All its turns", turns::all)
        .json::<Nothing, turns::Turn, _>("/api/games/{id}/turns/{ply}", "All that led to a ply, counted from 1", turns::turn)
        .other::<Nothing, _>("/api/games/{id}/events/{seq}/picture.png", "image/png", "The picture of a prompt", turns::picture)
        .json::<Nothing, CallView, _>("/api/games/{id}/calls/{call}", "A call's exact request and response", turns::call)

        .json::<leaderboards::Choice, leaderboards::Leaderboards<'_>, _>("/api/leaderboard", "Ratings", leaderboards::leaderboard)
        .json::<leaderboards::PlayerChoice, leaderboards::Player<'_>, _>("/api/player", "How one contestant plays", leaderboards::player)
        .json::<Nothing, runs::Runs<'_>, _>("/api/runs", "Runs, newest first", runs::list)
        .json::<Nothing, runs::RunDetails, _>("/api/runs/{id}", "A run's results", runs::details)
        .json::<Nothing, runs::Tournaments<'_>, _>("/api/tournaments", "The runs that are tournaments", runs::tournaments)
        .json::<Nothing, models::Models, _>("/api/models", "The catalogue", models::list)
        .json::<Nothing, methodology::Methodology, _>("/api/methodology", "The rules, and the exact prompts", methodology::show)

        .json::<Nothing, play::Opponents, _>("/api/opponents", "Who can be seated", play::opponents)
        .change::<play::NewGame, games::Details<'_>, _>(Method::POST, "/api/games", "Start a game", play::start)
        .change::<play::NewMove, games::Details<'_>, _>(Method::POST, "/api/games/{id}/moves", "Move, as the seat's holder", play::make_move)
        .change::<play::Message, Done, _>(Method::POST, "/api/games/{id}/chat", "Say something", play::say)
        .change::<Nothing, Done, _>(Method::POST, "/api/games/{id}/draw", "Offer a draw, or accept one", play::draw)
        .change::<Nothing, Done, _>(Method::POST, "/api/games/{id}/resign", "Resign", play::resign)

        .json::<Nothing, session::Session, _>("/api/session", "Who is signed in, and what the site allows", session::session)
        .change::<Nothing, Done, _>(Method::DELETE, "/api/session", "Sign out", session::sign_out)
        .change::<Nothing, Done, _>(Method::DELETE, "/api/account", "Delete one's account", session::delete_account)
        .other::<session::Link, _>("/auth/link", "text/html", "Sign in as the owner, and redirect", session::link)
        .other::<Nothing, _>("/auth/login", "text/html", "Redirect to the OpenID provider", session::login)
        .other::<session::Callback, _>("/auth/callback", "text/html", "Return from it, and redirect", session::callback)

        .json::<Nothing, admin::Overview<'_>, _>("/api/admin", "For admins: spending, trouble, users and flags", admin::overview)
        .change::<admin::Halt, Done, _>(Method::POST, "/api/admin/halt", "Halt all calls, or lift that", admin::halt)
        .change::<Nothing, Done, _>(Method::POST, "/api/admin/games/{id}/cancel", "End a game, unscored", admin::cancel)
        .change::<Nothing, Done, _>(Method::POST, "/api/admin/games/{id}/resume", "Have a paused game tried again now", admin::resume)
        .change::<admin::Ban, Done, _>(Method::POST, "/api/admin/users/{id}/ban", "Ban a user, or lift that", admin::ban)
        .change::<Nothing, Done, _>(Method::DELETE, "/api/admin/users/{id}/quota", "Reset a user's quota", admin::reset_quota)
        .change::<Nothing, Done, _>(Method::DELETE, "/api/admin/flags/{id}", "Mark a blocked message as reviewed", admin::dismiss)
}
