//! A copy of the site for any static host. It asks the router as a visitor would, so it can hold
//! nothing that a visitor may not see.

use std::{collections::HashSet, fs, io, path::Path, sync::Arc};

use axum::{Router, body::Body, http::Request};
use bytes::Bytes;
use plyground_arena::records::GameView;
use plyground_store::GameRecord;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

use crate::{
    Config, Site,
    api::games::for_visitors,
    guard::CONTENT_POLICY,
    pages::{DOCUMENT, FILES, PAGES, head},
};

/// The list of games. Only an export has it.
pub(crate) const GAMES_FILE: &str = "api/games.json";

struct Copy<'a> {
    site: Arc<Site>,
    router: Router,
    folder: &'a Path,
}

/// Writes `games`, and all the rest. The raw calls of a conversation grow with the square of its
/// length, so they are left out unless `with_calls`.
pub async fn export(
    config: Config,
    games: &[GameRecord],
    with_calls: bool,
    folder: &Path,
) -> io::Result<()> {
    export_site(Site::new(config, None, false, CancellationToken::new()), games, with_calls, folder)
        .await
}

pub(crate) async fn export_site(
    site: Arc<Site>,
    games: &[GameRecord],
    with_calls: bool,
    folder: &Path,
) -> io::Result<()> {
    let copy = Copy { router: site.router(), site, folder };
    // An earlier export may hold what this one is meant to leave out.
    if folder.join(GAMES_FILE).exists() {
        for old in ["api", "games", "runs", "assets"].map(|name| folder.join(name)) {
            if old.is_dir() {
                fs::remove_dir_all(old)?;
            }
        }
    }
    for (name, bytes) in FILES.iter().filter(|(name, _)| *name != DOCUMENT) {
        copy.write(name, bytes)?;
    }
    let games: Vec<_> = games.iter().cloned().map(for_visitors).collect();
    copy.write(
        GAMES_FILE,
        json!({"games": games.iter().rev().map(GameView::from).collect::<Vec<_>>(), "next": null})
            .to_string()
            .as_bytes(),
    )?;
    PAGES.iter().try_for_each(|page| copy.page(page, None))?;
    for name in ["models", "methodology", "session", "tournaments"] {
        copy.json(&format!("api/{name}"), None).await?;
    }
    for run in items(&copy.json("api/runs", None).await?["runs"]) {
        let page = format!("runs/{}", text(&run["id"]));
        copy.json(&format!("api/{page}"), None).await?;
        copy.page(&page, None)?;
    }
    copy.leaderboards(&games.iter().map(|game| game.id.to_string()).collect()).await?;
    for game in &games {
        copy.game(game, with_calls).await?;
    }
    Ok(())
}

impl Copy<'_> {
    async fn leaderboards(&self, games: &HashSet<String>) -> io::Result<()> {
        for latest in items(&self.json("api/leaderboard", None).await?["boards"]) {
            for era in items(&latest["eras"]) {
                let (query, name) = (
                    format!("board={}&era={era}", text(&latest["name"])),
                    format!("{}-{era}", text(&latest["name"])),
                );
                let board = self
                    .json(
                        &format!("api/leaderboard?{query}"),
                        Some(format!("api/leaderboard/{name}")),
                    )
                    .await?;
                for (place, row) in items(&board["boards"][0]["rows"]).enumerate() {
                    let contestant: String =
                        url::form_urlencoded::byte_serialize(text(&row["contestant"]).as_bytes())
                            .collect();
                    let route = format!("api/player?{query}&contestant={contestant}");
                    self.player(&route, &format!("api/player/{name}-{place}.json"), games).await?;
                }
            }
        }
        Ok(())
    }

    /// A player's page, with examples from `games` alone, since the others are not to be published.
    async fn player(&self, route: &str, name: &str, games: &HashSet<String>) -> io::Result<()> {
        let Some(bytes) = self.get(route).await? else { return Ok(()) };
        let mut player: Value = serde_json::from_slice(&bytes)?;
        for list in ["worst_moves", "invalid_examples"] {
            if let Some(Value::Array(examples)) = player["profile"].get_mut(list) {
                examples.retain(|example| games.contains(text(&example["game"])));
            }
        }
        self.write(name, player.to_string().as_bytes())
    }

    async fn game(&self, game: &GameRecord, with_calls: bool) -> io::Result<()> {
        let route = format!("api/games/{}", game.id);
        self.page(&format!("games/{}", game.id), Some(game))?;
        self.json(&route, None).await?;
        self.file(&format!("{route}/pgn"), &format!("{route}/game.pgn")).await?;
        let mut pictures = vec![format!("{route}/board.png")];
        for turn in items(&self.json(&format!("{route}/turns"), None).await?["turns"]) {
            let pictured = items(&turn["events"]).filter(|event| event["picture"].is_object());
            pictures.extend(
                pictured.map(|event| format!("{route}/events/{}/picture.png", event["seq"])),
            );
            for call in items(&turn["calls"]).filter(|_| with_calls) {
                self.json(&format!("{route}/calls/{}", call["id"]), None).await?;
            }
        }
        for picture in pictures {
            self.file(&picture, &picture).await?;
        }
        Ok(())
    }

    fn page(&self, path: &str, game: Option<&GameRecord>) -> io::Result<()> {
        let base = format!("./{}", "../".repeat(Path::new(path).iter().count()));
        let address = self.site.config.public_url.clone().map_or(base.clone(), String::from);
        let marks = format!(
            r#"<meta http-equiv="Content-Security-Policy" content="{CONTENT_POLICY}"><meta name="plyground-static">"#
        );
        let document = self.site.document(&(marks + &head(&base, &address, game, None)));
        self.write(Path::new(path).join(DOCUMENT), document.as_bytes())
    }

    async fn json(&self, route: &str, name: Option<String>) -> io::Result<Value> {
        let bytes = self.file(route, &format!("{}.json", name.as_deref().unwrap_or(route))).await?;
        Ok(serde_json::from_slice(&bytes).unwrap_or_default())
    }

    /// What a visitor is refused is left out.
    async fn file(&self, route: &str, name: &str) -> io::Result<Bytes> {
        let Some(bytes) = self.get(route).await? else { return Ok(Bytes::new()) };
        self.write(name, &bytes)?;
        Ok(bytes)
    }

    async fn get(&self, route: &str) -> io::Result<Option<Bytes>> {
        let request =
            Request::get(format!("/{route}")).body(Body::empty()).map_err(io::Error::other)?;
        let Ok(response) = self.router.clone().oneshot(request).await;
        let status = response.status();
        let bytes = axum::body::to_bytes(response.into_body(), usize::MAX)
            .await
            .map_err(io::Error::other)?;
        if status.is_server_error() {
            return Err(io::Error::other(format!("{route} could not be read")));
        }
        Ok(status.is_success().then_some(bytes))
    }

    fn write(&self, name: impl AsRef<Path>, bytes: &[u8]) -> io::Result<()> {
        let path = self.folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(self.folder))?;
        fs::write(path, bytes)
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
