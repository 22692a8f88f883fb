//! A sample of a file of any size, with puzzles of every difficulty.
//!
//! Of each band of ratings it keeps the puzzles with the least hashes. So it takes one pass and little
//! memory, and the order of the rows does not matter.

use std::{
    collections::{BTreeMap, HashSet},
    fs::{self, File},
    path::{Path, PathBuf},
    time::SystemTime,
};

use plyground_game::Puzzle;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;

use super::{
    rows::{Row, Rows},
    short_hash,
};
use crate::{files::write_whole, text::plural};

const BAND: u32 = 100;
const KEPT_OF_A_BAND: usize = 2_000;
const MOST_ROWS: u64 = 20_000_000;
const MOST_BAD_ROWS: u64 = 100_000;
const BAD_ROWS_NAMED: usize = 10;
const MOST_THEMES: usize = 1_000;
/// A smaller file is read as fast as its sample would be.
const ROWS_WORTH_CACHING: u64 = 20_000;

/// All that decides which puzzles of a file are kept.
#[derive(Debug)]
pub(super) struct Wanted {
    path: PathBuf,
    /// In lower case.
    themes: Vec<String>,
    each_band: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Sample {
    pub(super) puzzles: Vec<Puzzle>,
    rows: u64,
    /// The sum of the rows' hashes, which tells one set from another.
    content: u64,
    themes: HashSet<String>,
    bad_rows: u64,
    /// What is wrong with the first of those.
    faults: Vec<String>,
    /// The file's size and time, and the release that read it.
    stamp: (u64, Option<SystemTime>, String),
}

/// The puzzles that are kept so far, by band and by hash.
type Bands = BTreeMap<Option<u32>, BTreeMap<u64, Puzzle>>;

/// Puzzles with no known rating have one band together.
pub(super) fn band_of(known_rating: Option<u32>) -> Option<u32> {
    known_rating.map(|rating| rating / BAND)
}

impl Wanted {
    pub(super) fn new(path: &Path, themes: &[String], count: Option<usize>) -> Wanted {
        Wanted {
            path: path.canonicalize().unwrap_or_else(|_| path.to_owned()),
            themes: themes.to_vec(),
            each_band: count.unwrap_or(0).max(KEPT_OF_A_BAND),
        }
    }

    fn has_one_of(&self, themes: &str) -> bool {
        let is_wanted = |own: &str| self.themes.iter().any(|theme| theme.eq_ignore_ascii_case(own));
        self.themes.is_empty() || themes.split_whitespace().any(is_wanted)
    }
}

impl Sample {
    /// From the `cache`, if the file has not changed. An error is the end of a sentence about the file.
    pub(super) fn of(
        wanted: &Wanted,
        cache: Option<&Path>,
        stop: &CancellationToken,
    ) -> Result<Sample, String> {
        let file = File::open(&wanted.path).map_err(|error| error.to_string())?;
        let about = file.metadata().map_err(|error| error.to_string())?;
        let stamp = (about.len(), about.modified().ok(), env!("CARGO_PKG_VERSION").to_owned());
        let cache = cache.filter(|_| about.is_file());
        let name = format!("puzzles-{}.json", short_hash(&format!("{wanted:?}"), 8));
        let cached = cache.and_then(|folder| {
            serde_json::from_slice::<Sample>(&fs::read(folder.join(&name)).ok()?).ok()
        });
        if let Some(sample) = cached.filter(|sample| sample.stamp == stamp) {
            return Ok(sample);
        }
        let sample = Sample { stamp, ..Sample::read(Rows::new(file)?, wanted, stop)? };
        if let Some(folder) = cache.filter(|_| sample.rows >= ROWS_WORTH_CACHING)
            && let Err(error) =
                write_whole(folder, name, &serde_json::to_string(&sample).unwrap_or_default())
        {
            tracing::warn!(
                "cannot keep a sample of the puzzles in '{}': {error}",
                folder.display()
            );
        }
        Ok(sample)
    }

    /// The file's name and a hash of what it says.
    pub(super) fn name_of(&self, path: &Path) -> String {
        let file = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let stem = file
            .split('.')
            .next()
            .unwrap_or_default()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        format!("{stem:.30}-{}", short_hash(&self.content.to_string(), 4))
    }

    pub(super) fn has_theme(&self, theme: &str) -> bool {
        self.themes.iter().any(|own| own.eq_ignore_ascii_case(theme))
    }

    pub(super) fn theme_names(&self) -> Vec<String> {
        let mut names = Vec::from_iter(self.themes.iter().cloned());
        names.sort();
        names
    }

    pub(super) fn warnings(&self, source: &str) -> impl Iterator<Item = String> {
        let more = Some(self.bad_rows - self.faults.len() as u64).filter(|more| *more > 0);
        let faults =
            self.faults.iter().cloned().chain(more.map(|more| plural(more, "more bad row")));
        faults.map(move |fault| format!("'{source}': skipped {fault}"))
    }

    fn read(
        mut rows: Rows<'_>,
        wanted: &Wanted,
        stop: &CancellationToken,
    ) -> Result<Sample, String> {
        let mut sample = Sample::default();
        let mut bands = Bands::new();
        while let Some(row) = rows.next_row()? {
            sample.rows += 1;
            if let Err(fault) = sample.consider(&row, wanted, &mut bands) {
                sample.bad_rows += 1;
                if sample.faults.len() < BAD_ROWS_NAMED {
                    sample.faults.push(format!(
                        "line {} ({:.20}), because {fault:.200}",
                        row.line(),
                        row.id()
                    ));
                }
            }
            if sample.rows > MOST_ROWS || sample.bad_rows > MOST_BAD_ROWS {
                return Err("it is over the limit of 20 million rows, or of 100,000 bad ones; is it the right file?".into());
            } else if sample.rows.is_multiple_of(1_024) && stop.is_cancelled() {
                return Err("it was interrupted".into());
            }
        }
        sample.puzzles = bands.into_values().flat_map(BTreeMap::into_values).collect();
        match sample.faults.first() {
            Some(fault) if sample.puzzles.is_empty() => {
                Err(format!("no row is usable; the first bad one is {fault}"))
            }
            None if sample.rows == 0 => Err("it has no rows".into()),
            _ => Ok(sample),
        }
    }

    /// Only a row that is kept has its moves checked, which would take most of the time.
    fn consider(
        &mut self,
        row: &Row<'_>,
        wanted: &Wanted,
        bands: &mut Bands,
    ) -> Result<(), String> {
        let (rating, is_rated) = row.rating()?;
        let digest = Sha256::new()
            .chain_update(row.fen().as_bytes())
            .chain_update(row.moves().as_bytes())
            .finalize();
        let hash = digest[..8].iter().fold(0, |hash, byte| hash << 8 | u64::from(*byte));
        self.content = self.content.wrapping_add(hash ^ u64::from(rating.unwrap_or(0)));
        let themes = row.themes();
        for theme in themes.split_whitespace().filter(|_| !wanted.themes.is_empty()) {
            if self.themes.len() < MOST_THEMES && !self.themes.contains(theme) {
                self.themes.insert(theme.to_owned());
            }
        }
        let band = bands.entry(band_of(rating.filter(|_| is_rated))).or_default();
        let has_room = band.len() < wanted.each_band;
        if wanted.has_one_of(&themes)
            && (has_room || band.last_key_value().is_some_and(|(last, _)| hash < *last))
        {
            band.insert(hash, row.puzzle()?);
            if band.len() > wanted.each_band {
                band.pop_last();
            }
        }
        Ok(())
    }
}
