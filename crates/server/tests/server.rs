//! The server beside the library, in one process and on a real socket.
#![cfg(test)]

use std::{fs, path::Path};

use plyground_app::{
    App,
    leaderboards::Choice,
    runs::{PlayOptions, RunOptions, Unwatched},
    settings::Settings,
    worker::Shutdown,
};
use plyground_server::{Server, ServerOptions};
use plyground_store::Location;
use serde_json::{Value, json};
use tokio::net::TcpListener;

const ANCHORS: &str = "elo_anchors_tools.json";

/// A database in which the stand-in has played another of its kind.
async fn with_games(location: Location) -> App {
    let app = App::new(Settings::default(), location);
    let mut play = PlayOptions::new("scripted,name=ann", "scripted,name=bob,temperature=1");
    play.games = 2;
    let mut options = RunOptions::default();
    options.seed = Some(1);
    app.play(&play, &options, &Unwatched).await.unwrap();
    app
}

fn options(folder: &Path) -> ServerOptions {
    let mut options = ServerOptions::default();
    options.anchors_folder = Some(folder.to_owned());
    options
}

/// What a new server, with its files of anchors in `folder`, answers.
async fn get(app: &App, folder: &Path, route: &str) -> Value {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/api/{route}", listener.local_addr().unwrap());
    let server = Server::new(app, options(folder)).await.unwrap();
    let shutdown = Shutdown::default();
    let ask = async {
        let answer = reqwest::get(url).await.unwrap().json().await.unwrap();
        shutdown.drain.cancel();
        answer
    };
    let (served, answer) = tokio::join!(server.serve(listener, &shutdown), ask);
    served.map(|()| answer).unwrap()
}

async fn anchors(app: &App, folder: &Path) -> Value {
    get(app, folder, "leaderboard").await["boards"][0]["anchors"].take()
}

fn choice(folder: &Path) -> Choice {
    let mut choice = Choice::default();
    choice.name = Some("tools".to_owned());
    choice.folder = Some(folder.to_owned());
    choice
}

#[tokio::test(flavor = "multi_thread")]
async fn the_api_serialises_the_librarys_reports() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let app = with_games(Location::Sqlite(folder.join("db"))).await;

    let leaderboards = json!(app.leaderboards(&Choice::default(), &[]).await.unwrap());
    assert_eq!(leaderboards["boards"][0]["rows"][1]["games"], 2);
    assert_eq!(get(&app, folder, "leaderboard").await["boards"], leaderboards["boards"]);
    let status = app.status().await.unwrap();
    let mut run = json!(status.runs[0].run);
    run["lineup"] = json!("ann v bob");
    let player =
        |name, at: usize| json!({"name": name, "contestant": status.runs[0].contestants[at]});
    run["first_players"] = json!([player("ann", 0), player("bob", 1)]);
    run["pause"] = json!(null);
    run["failed"] = json!(false);
    assert_eq!(get(&app, folder, "runs").await["runs"], json!([run]));
    let mut games = app.games(Default::default()).await.unwrap();
    games.games.reverse();
    assert_eq!(get(&app, folder, "games").await["games"], json!(games)["games"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn servers_with_folders_of_their_own_share_their_anchors() {
    let app = with_games(plyground_testkit::fresh_postgres_url().parse().unwrap()).await;
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [here, there] = folders.each_ref().map(|folder| folder.path());

    app.leaderboards(&choice(here), &[("ann".to_owned(), 1_000.0)]).await.unwrap();
    assert_eq!(anchors(&app, there).await, json!({"ann": 1000.0}));

    // The file there is written, and then goes stale.
    app.leaderboards(&choice(there), &[]).await.unwrap();
    fs::write(here.join(ANCHORS), r#"{"ann": 1200}"#).unwrap();
    assert_eq!(anchors(&app, here).await, json!({"ann": 1200.0}));
    assert_eq!(anchors(&app, there).await, json!({"ann": 1200.0}));

    // Only what is edited in a stale file counts.
    fs::write(there.join(ANCHORS), r#"{"ann": 1000, "bob": 900}"#).unwrap();
    assert_eq!(anchors(&app, there).await, json!({"ann": 1200.0, "bob": 900.0}));
    fs::write(here.join(ANCHORS), "{}").unwrap();
    assert_eq!(anchors(&app, here).await, json!({"bob": 900.0}));

    // A file that was never seen adds, and overrides nothing.
    let copy = tempfile::tempdir().unwrap();
    fs::write(copy.path().join(ANCHORS), r#"{"BOB": 1, "eve": 2}"#).unwrap();
    assert_eq!(anchors(&app, copy.path()).await, json!({"bob": 900.0, "eve": 2.0}));
    fs::write(copy.path().join(ANCHORS), r#"{"BOB": 1}"#).unwrap();
    assert_eq!(anchors(&app, copy.path()).await, json!({"bob": 900.0}));

    // A file that is missing or broken loses nothing.
    fs::remove_file(there.join(ANCHORS)).unwrap();
    fs::write(here.join(ANCHORS), "{").unwrap();
    for folder in [here, there] {
        assert_eq!(anchors(&app, folder).await, json!({"bob": 900.0}));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_export_has_the_databases_anchors() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let app = with_games(Location::Sqlite(folder.join("db"))).await;
    app.leaderboards(&choice(&folder.join("elsewhere")), &[("ann".to_owned(), 777.0)])
        .await
        .unwrap();

    let server = Server::new(&app, ServerOptions::default()).await.unwrap();
    let exported =
        server.export(&app, Default::default(), false, &folder.join("site")).await.unwrap();
    let written = fs::read(folder.join("site/api/leaderboard.json")).unwrap();
    let written: Value = serde_json::from_slice(&written).unwrap();
    assert_eq!(
        json!([exported.exported, written["boards"][0]["rows"][0]["elo"]]),
        json!([2, 777.0])
    );
}
