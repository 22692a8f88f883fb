//! Lichess's database of puzzles, which is fetched once.

use std::{
    fs,
    io::{Seek, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use plyground_arena::{problem::setting, words};
use url::Url;

use super::{rows::Rows, short_hash};
use crate::{App, Error, Result, files::draft_in, observer::Observer};

const USUAL_URL: &str = "https://database.lichess.org/lichess_db_puzzle.csv.zst";
const URL_VARIABLE: &str = "PLYGROUND_PUZZLES_URL";
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
const LARGEST_DOWNLOAD: u64 = 4 << 30;

impl App {
    /// The file in the user's cache. `None` if it is not there yet, under a dry run.
    pub(super) async fn lichess_file(
        &self,
        is_a_dry_run: bool,
        observer: &dyn Observer,
    ) -> Result<Option<PathBuf>> {
        let url = self.settings.variable(URL_VARIABLE).unwrap_or_else(|| USUAL_URL.to_owned());
        let url: Url = url.parse().map_err(|error| {
            Error::refused(format!("{URL_VARIABLE}: {error}; give a whole URL"))
        })?;
        let folder = self.settings.cache().ok_or_else(|| {
            Error::bad_input(
                "there is no folder to keep Lichess's puzzles in",
                "set HOME or XDG_CACHE_HOME",
            )
        })?;
        let path = folder.join(format!("lichess-{}.csv.zst", short_hash(url.as_str(), 4)));
        if path.exists() {
            return Ok(Some(path));
        }
        let host = url.host_str().unwrap_or_default().to_owned();
        if is_a_dry_run {
            observer.note(words![
                "The run would first download Lichess's puzzles from {host}, about 300 MB."
            ]);
            return Ok(None);
        }
        observer.note(words![
            "Downloading Lichess's puzzles from {host}, once, into ",
            folder.display().to_string()
        ]);
        let fetched =
            observer.stop().run_until_cancelled(fetch(url, &folder, &path, observer)).await;
        fetched.unwrap_or_else(|| Err("it was interrupted".into())).map_err(|error| {
            let causes = std::iter::successors(Some(&*error), |error| error.source());
            Error::failed(
                format!(
                    "cannot download Lichess's puzzles from {host}: {}",
                    causes.last().unwrap_or(&*error)
                ),
                words!["try again, or fetch the file yourself and give it as ", setting("set")],
            )
        })?;
        Ok(Some(path))
    }
}

/// Only a whole file of puzzles gets its name.
async fn fetch(
    url: Url,
    folder: &Path,
    path: &Path,
    observer: &dyn Observer,
) -> Result<(), Box<dyn std::error::Error>> {
    fs::create_dir_all(folder)?;
    let mut draft = draft_in(folder)?;
    let client = reqwest::Client::builder()
        .connect_timeout(LONGEST_SILENCE)
        .read_timeout(LONGEST_SILENCE)
        .build()?;
    let mut response = client.get(url).send().await.map_err(reqwest::Error::without_url)?;
    if !response.status().is_success() {
        return Err(format!("HTTP {}", response.status()).into());
    }
    let total = response.content_length();
    let mut bytes = 0;
    while let Some(chunk) = response.chunk().await? {
        observer.downloaded(bytes, total);
        draft.write_all(&chunk)?;
        bytes += chunk.len() as u64;
        if bytes > LARGEST_DOWNLOAD {
            return Err("it is over the limit of 4 GiB".into());
        }
    }
    observer.downloaded(bytes, Some(bytes));
    draft.rewind()?;
    Rows::new(draft.as_file()).map_err(|_| "what it sent is no file of puzzles")?;
    draft.persist(path)?;
    Ok(())
}
