//! Sets of puzzles: making fresh ones, and drawing from a file in the form of Lichess's.

mod download;
mod rows;
mod sample;

use std::{
    collections::{BTreeMap, BTreeSet},
    io::Write,
    path::PathBuf,
};

use futures_util::StreamExt;
use plyground_arena::{
    kinds::fresh_puzzles,
    problem::setting,
    records::{Plan, PuzzleSet},
    words,
};
use plyground_engine::FreshPuzzles;
use plyground_game::Puzzle;
use plyground_players::did_you_mean;
use sample::Sample;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::{
    App, Error, Result, Work,
    observer::Observer,
    text::{count, plural},
};

const LICHESS: &str = "lichess";
/// The most puzzles that are chosen by their results, and how many are kept to choose them from.
const MOST_CHOSEN: usize = 1_000;
const CHOICE: usize = 3_000;

/// Fresh puzzles that were made for sharing.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct MadePuzzles {
    pub seed: u64,
    pub puzzles: Vec<Puzzle>,
}

/// What a run wants of a file.
pub(crate) struct Draw<'a> {
    /// `lichess`, or a path.
    pub(crate) source: &'a str,
    pub(crate) themes: &'a [String],
    pub(crate) seed: u64,
    /// `None` to leave a choice among the rated ones.
    pub(crate) count: Option<usize>,
    pub(crate) is_a_dry_run: bool,
}

/// What it gets.
pub(crate) struct Drawn {
    pub(crate) set: PuzzleSet,
    pub(crate) themes: Vec<String>,
    pub(crate) puzzles: Vec<Puzzle>,
    pub(crate) is_rated: bool,
    /// How many of them may be posed.
    pub(crate) most: usize,
}

impl App {
    /// Finds the puzzles that a run with this seed would get, and writes each as a row of CSV once it is found.
    pub fn make_puzzles<'a>(
        &'a self,
        count: usize,
        seed: Option<u64>,
        themes: &'a [String],
        out: &'a mut dyn Write,
    ) -> Work<'a, MadePuzzles> {
        Box::pin(async move {
            let seed = seed.unwrap_or_else(Plan::new_seed);
            let mut found = fresh_puzzles(fresh(seed, themes)?, 0..count);
            let mut puzzles = Vec::new();
            writeln!(out, "{}", rows::HEADER)?;
            while let Some(puzzle) = found.next().await {
                writeln!(out, "{}", rows::row_of_fresh(&puzzle))?;
                puzzles.push(puzzle);
            }
            Ok(MadePuzzles { seed, puzzles })
        })
    }

    pub(crate) async fn draw_puzzles(
        &self,
        draw: &Draw<'_>,
        observer: &dyn Observer,
    ) -> Result<Drawn> {
        let source = draw.source;
        let themes = in_one_form(draw.themes);
        if draw.is_a_dry_run
            && source.eq_ignore_ascii_case(LICHESS)
            && self.lichess_file(true, observer).await?.is_none()
        {
            let set = PuzzleSet::new(LICHESS.to_owned(), source.to_owned(), &[]);
            let most = draw.count.unwrap_or(MOST_CHOSEN);
            return Ok(Drawn { set, themes, puzzles: Vec::new(), is_rated: true, most });
        }
        let (name, mut puzzles) =
            self.sample_puzzles(source, &themes, draw.count, observer).await?;
        shuffle(&mut puzzles, draw.seed);
        let is_rated = puzzles.iter().any(|puzzle| puzzle.is_rated);
        let most = match draw.count {
            Some(wanted) => {
                if puzzles.len() < wanted {
                    tracing::warn!(
                        "'{source}' has only {}, not {}",
                        plural(puzzles.len(), "usable puzzle"),
                        count(wanted as u64)
                    );
                }
                puzzles.truncate(wanted);
                wanted
            }
            None => {
                puzzles.retain(|puzzle| puzzle.is_rated == is_rated);
                keep_a_choice(&mut puzzles);
                MOST_CHOSEN
            }
        };
        let set = PuzzleSet::new(name, source.to_owned(), &puzzles);
        Ok(Drawn { set, themes, is_rated, most: most.min(puzzles.len()), puzzles })
    }

    /// The name of a set, and all its puzzles or a sample of every difficulty, of at least `count`.
    pub(crate) async fn sample_puzzles(
        &self,
        source: &str,
        themes: &[String],
        count: Option<usize>,
        observer: &dyn Observer,
    ) -> Result<(String, Vec<Puzzle>)> {
        let themes = in_one_form(themes);
        let is_lichess = source.eq_ignore_ascii_case(LICHESS);
        let downloaded = if is_lichess { self.lichess_file(false, observer).await? } else { None };
        let path = downloaded.unwrap_or_else(|| PathBuf::from(source));
        let wanted = sample::Wanted::new(&path, &themes, count);
        let cache = self.settings.cache();
        let stop = observer.stop();
        let read =
            tokio::task::spawn_blocking(move || Sample::of(&wanted, cache.as_deref(), &stop));
        let sample = read.await.map_err(Error::broke)?.map_err(|problem| {
            match observer.stop().is_cancelled() {
                true => Error::broke("interrupted, before anything was played"),
                false if is_lichess => Error::failed(
                    format!("cannot use Lichess's puzzles in '{}': {problem}", path.display()),
                    "delete that file to download it again",
                ),
                false => Error::refused(format!("cannot use the puzzles in '{source}': {problem}")),
            }
        })?;
        sample.warnings(source).for_each(|warning| tracing::warn!("{warning}"));
        if let Some(theme) = themes.iter().find(|theme| !sample.has_theme(theme)) {
            let cause = words![setting("theme"), ": no puzzle in '{source}' has '{theme}'"];
            return Err(Error::bad_input(cause, did_you_mean(theme, &sample.theme_names())));
        }

        Ok((if is_lichess { LICHESS.to_owned() } else { sample.name_of(&path) }, sample.puzzles))
    }
}

/// Puts puzzles in the order of a seed, whatever order they were in.
pub(crate) fn shuffle(puzzles: &mut [Puzzle], seed: u64) {
    puzzles.sort_by_cached_key(|puzzle| {
        Sha256::digest(format!("{seed} {} {:?}", puzzle.fen, puzzle.moves))
    });
}

fn in_one_form(themes: &[String]) -> Vec<String> {
    Vec::from_iter(themes.iter().map(|theme| theme.trim().to_lowercase()).collect::<BTreeSet<_>>())
}

pub(crate) fn fresh(seed: u64, themes: &[String]) -> Result<FreshPuzzles> {
    FreshPuzzles::new(seed, themes).map_err(|theme| {
        let cause = words![setting("theme"), ": no fresh puzzle has '{theme}'"];
        Error::bad_input(cause, format!("choose from {}", FreshPuzzles::THEMES.join(", ")))
    })
}

/// Keeps the first few of each band of ratings, and as many of each as it can.
fn keep_a_choice(puzzles: &mut Vec<Puzzle>) {
    let mut seen = BTreeMap::<_, usize>::new();
    let mut with_place = |puzzle: Puzzle| {
        let place = seen.entry(sample::band_of(puzzle.known_rating())).or_default();
        *place += 1;
        (*place, puzzle)
    };
    let mut placed: Vec<_> = puzzles.drain(..).map(&mut with_place).collect();
    placed.sort_by_key(|(place, _)| *place);
    puzzles.extend(placed.into_iter().take(CHOICE).map(|(_, puzzle)| puzzle));
}

/// The first bytes of a hash, in hexadecimal.
fn short_hash(text: &str, bytes: usize) -> String {
    hex::encode(&Sha256::digest(text)[..bytes])
}
