//! The site's files. Every page is the same document, under a head of its own.

use std::borrow::Cow;

use axum::{
    extract::State,
    http::{HeaderMap, Method, StatusCode, Uri, header},
    response::{Html, IntoResponse, Response},
};
use plyground_app::text::attempt_text;
use plyground_store::GameRecord;

use crate::{
    Site, api,
    error::{ApiError, Result},
};

pub(crate) const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/site_files.rs"));
pub(crate) const DOCUMENT: &str = "index.html";
/// Besides `games/ID` and `runs/ID`.
pub(crate) const PAGES: &[&str] = &[
    "",
    "games",
    "leaderboard",
    "player",
    "runs",
    "models",
    "methodology",
    "play",
    "account",
    "admin",
];
const HEAD_PLACEHOLDER: &str = "<!--head-->";
const MEDIA_TYPES: &[(&str, &str)] = &[
    ("js", "text/javascript"),
    ("css", "text/css"),
    ("svg", "image/svg+xml"),
    ("png", "image/png"),
    ("woff2", "font/woff2"),
    ("txt", "text/plain"),
];

pub(crate) async fn serve(
    State(site): api::State,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response> {
    let path = uri.path().trim_matches('/');
    if !method.is_safe() || path.starts_with("api/") {
        return Err(ApiError::not_found("there is no such route; see /api/openapi.json"));
    }
    let media_type =
        MEDIA_TYPES.iter().find(|(extension, _)| path.rsplit('.').next() == Some(extension));
    if let Some(((_, media_type), bytes)) =
        media_type.and_then(|kind| Some((kind, site.file(path)?)))
    {
        // The name of each asset holds its hash.
        let caching = if path.starts_with("assets/") {
            "public, max-age=31536000, immutable"
        } else {
            "no-cache"
        };
        return Ok((
            [(header::CONTENT_TYPE, *media_type), (header::CACHE_CONTROL, caching)],
            bytes,
        )
            .into_response());
    }
    let numbered = path.split_once('/').and_then(|(kind, id)| Some((kind, id.parse().ok()?)));
    let (game, exists) = match numbered {
        Some(("games", id)) => {
            api::games::find(&site, id).await.map_or((None, false), |game| (Some(game), true))
        }
        Some(("runs", _)) => (None, true),
        _ => (None, PAGES.contains(&path)),
    };
    let address = site.address(&headers).map(String::from).unwrap_or_default();
    let query = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    let ply = query.filter(|(name, _)| name == "ply").find_map(|(_, ply)| ply.parse().ok());
    let status = if exists { StatusCode::OK } else { StatusCode::NOT_FOUND };
    Ok((status, Html(site.document(&head("/", &address, game.as_ref(), ply)))).into_response())
}

/// `base` is the site's root as seen from the page, and `address` as seen from anywhere.
pub(crate) fn head(
    base: &str,
    address: &str,
    game: Option<&GameRecord>,
    ply: Option<u32>,
) -> String {
    let moment = ply.map(|ply| format!("?ply={ply}")).unwrap_or_default();
    let (title, description) = match (game, game.and_then(attempt_text)) {
        (_, Some(attempt)) => ("A chess puzzle".to_owned(), format!("{attempt}.")),
        (Some(game), None) => {
            let state = game.ending.map_or("In play".to_owned(), |ending| {
                format!("{}, {}", game.result, ending.describe())
            });
            (
                format!("{} v {}", game.seats.white.name, game.seats.black.name),
                format!("{state}, after {} moves.", game.plies.div_ceil(2)),
            )
        }
        (None, None) => (
            "Plyground".to_owned(),
            "Language models play chess, and you can watch them think.".to_owned(),
        ),
    };
    let picture = game.map(|game| {
        ("property", "og:image", format!("{address}api/games/{}/board.png{moment}", game.id))
    });
    let tags = [
        ("name", "description", description.clone()),
        ("name", "twitter:card", "summary".to_owned()),
        ("property", "og:title", title.clone()),
        ("property", "og:description", description),
    ];
    let tag = |(key, name, content): (_, _, String)| {
        format!(r#"<meta {key}="{name}" content="{}">"#, escape(&content))
    };
    let tags: String = tags.into_iter().chain(picture).map(tag).collect();
    format!(r#"<base href="{base}"><title>{}</title>{tags}"#, escape(&title))
}

impl Site {
    pub(crate) fn document(&self, head: &str) -> String {
        String::from_utf8_lossy(&self.file(DOCUMENT).unwrap_or_default()).replacen(
            HEAD_PLACEHOLDER,
            head,
            1,
        )
    }

    fn file(&self, path: &str) -> Option<Cow<'static, [u8]>> {
        match &self.config.site_dir {
            Some(folder) if !path.contains("..") => {
                std::fs::read(folder.join(path)).ok().map(Cow::Owned)
            }
            _ => {
                FILES.iter().find(|(name, _)| *name == path).map(|(_, bytes)| Cow::Borrowed(*bytes))
            }
        }
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
