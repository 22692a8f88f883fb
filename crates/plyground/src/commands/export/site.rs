use std::{fs, path::Path};

use plyground_store::GameRecord;

use crate::{
    app::App,
    commands::serve,
    error::{Error, Result},
};

/// Only an export has it, so a folder with it is ours to write over.
const MARK: &str = "api/games.json";

pub(super) async fn write(
    app: &App,
    games: &[GameRecord],
    with_calls: bool,
    folder: &Path,
) -> Result {
    if folder.join("index.html").exists() && !folder.join(MARK).exists() {
        return Err(Error::BadInput(format!(
            "--output '{}' holds another site; name a new folder",
            folder.display()
        )));
    }
    fs::create_dir_all(folder)?;
    let config = serve::config(app, "results".into(), None).await?;
    config.arena.leave().await?;
    Ok(plyground_server::export(config, games, with_calls, folder).await?)
}
