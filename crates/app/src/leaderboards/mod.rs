//! Leaderboards under their anchors, and the difference between two players.
//!
//! Anchors live in the database. Their files are a way to read and edit them.

mod compare;
mod files;
mod paper;
mod puzzles;
mod revisions;
mod sheet;

use std::path::{Path, PathBuf};

pub use compare::{Compared, Comparison};
use files::EloFiles;
pub use paper::PaperFormat;
use plyground_arena::{
    problem::{Words, setting},
    records::{ENGINES_LEADERBOARD, Leaderboard, PuzzleLeaderboard, Row, near_matches},
    words,
};
use plyground_game::TimeControl;
use plyground_players::{ProtocolChoice, did_you_mean};
use plyground_store::{Exclusion, IMPORTED_LEADERBOARD};
pub use puzzles::{Measure, PuzzleComparison};
use serde::Serialize;
use sheet::{Edit, apply, store_edits};
pub use sheet::{LeaderboardView, Sheet};

use crate::{
    App, Error, Result,
    files::{choose_another, writable_folder},
    import::chessbench,
};

/// Which leaderboards to read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Choice {
    /// Such as a protocol, `engines` or `imported`. By default, every one that has games.
    pub name: Option<String>,
    /// By default, the latest of each.
    pub era: Option<u32>,
    pub time_control: Option<TimeControl>,
    /// Show no rung of the ladder.
    pub no_rungs: bool,
    /// Where the `elo_*` files are kept, if they are.
    pub folder: Option<PathBuf>,
}

/// The leaderboards that were chosen.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Leaderboards {
    #[serde(rename = "boards")]
    pub views: Vec<LeaderboardView>,
    #[serde(rename = "puzzle_boards")]
    pub puzzles: Vec<PuzzleLeaderboard>,
    /// The runs that are on none of them.
    pub excluded: Vec<Exclusion>,
    /// Where the user's games may be instead.
    #[serde(skip)]
    pub hint: Option<Words>,
    #[serde(skip)]
    sheets: Vec<Sheet>,
    #[serde(skip)]
    choice: Choice,
}

impl App {
    /// Rates everybody, over all ranked games, and writes the `elo_*` files. New `anchors` are for the
    /// leaderboard that is named, else for that of engines.
    pub async fn leaderboards(
        &self,
        choice: &Choice,
        anchors: &[(String, f64)],
    ) -> Result<Leaderboards> {
        if let Some(folder) = choice.folder.as_ref().filter(|_| !self.is_read_only()) {
            writable_folder(folder, choose_another("output-dir"))?;
        }
        let store = self.store().await?;
        let (mut sheets, puzzles) = self.chosen(choice).await?;
        if let Some(folder) = &choice.folder {
            sheets.iter().for_each(|sheet| warn_of_mismatches(sheet, folder));
        }
        if !anchors.is_empty() {
            let at = place_for(anchors, choice, &sheets)?;
            let edits = anchors.iter().map(|(name, elo)| (name.clone(), Some(*elo))).collect();
            self.edit(&mut sheets[at], choice, edits).await?;
            if self.is_read_only() {
                tracing::warn!("the anchors are not remembered, since the database is read-only");
            }
        }

        let mut views = Vec::new();
        for sheet in &sheets {
            views.push(self.view(sheet, choice).await?);
        }
        let lacks_engines =
            choice.name.is_none() && views.iter().all(|view| view.name != ENGINES_LEADERBOARD);
        if let Some(folder) =
            choice.folder.as_ref().filter(|_| lacks_engines && !self.is_read_only())
        {
            EloFiles::new(folder, ENGINES_LEADERBOARD).write_if_absent(store).await?;
        }
        Ok(Leaderboards {
            views,
            puzzles,
            excluded: store.exclusions().await?,
            hint: chessbench::hint(self).await,
            sheets,
            choice: choice.clone(),
        })
    }

    /// Fixes the rating of a row of the leaderboard `at` this place, or with `None` frees it. Returns
    /// whether that was saved.
    pub async fn set_anchor(
        &self,
        leaderboards: &mut Leaderboards,
        at: usize,
        row: &Row,
        elo: Option<f64>,
    ) -> Result<bool> {
        let Leaderboards { views, sheets, choice, .. } = leaderboards;
        let edits = sheets[at].edits_for(row, elo);
        self.edit(&mut sheets[at], choice, edits).await?;
        views[at] = self.view(&sheets[at], choice).await?;
        Ok(self.is_saved(choice))
    }

    /// Whether a choice is of all the games of the latest era. A look at anything less is not saved, and
    /// nor is one at a database that is read-only.
    fn is_saved(&self, choice: &Choice) -> bool {
        choice.era.is_none()
            && choice.time_control.is_none()
            && !self.is_narrowed()
            && !self.is_read_only()
    }

    async fn edit(&self, sheet: &mut Sheet, choice: &Choice, edits: Vec<Edit>) -> Result {
        match self.is_saved(choice) {
            true => {
                sheet.anchors =
                    store_edits(self.store().await?, &sheet.leaderboard.name, edits).await?
            }
            false => apply(&mut sheet.anchors, &edits),
        }
        Ok(())
    }

    /// Rates a sheet, and writes its files, which have the rungs whatever the choice.
    async fn view(&self, sheet: &Sheet, choice: &Choice) -> Result<LeaderboardView> {
        let mut view = sheet.view();
        if let Some(folder) = choice.folder.as_ref().filter(|_| self.is_saved(choice)) {
            let files = EloFiles::new(folder, &view.name);
            files.write(self.store().await?, &sheet.anchors, &view.rows, &view.notes()).await?;
        }
        if choice.no_rungs {
            view.drop_rungs();
        }
        Ok(view)
    }

    /// The leaderboards of games, and those of puzzles.
    async fn chosen(&self, choice: &Choice) -> Result<(Vec<Sheet>, Vec<PuzzleLeaderboard>)> {
        let store = self.store().await?;
        let mut sheets = Sheet::all(store, choice.time_control).await?;
        let puzzles = PuzzleLeaderboard::all(store).await?;
        choice.name.iter().try_for_each(|name| check_name(name, &sheets, &puzzles))?;
        let mut puzzles: Vec<_> =
            PuzzleLeaderboard::of_era(&puzzles, choice.era).cloned().collect();
        puzzles.retain(|one| {
            choice.time_control.is_none()
                && choice.name.as_ref().is_none_or(|name| *name == one.name)
        });
        sheets.retain(|sheet| {
            choice.name.as_ref().is_none_or(|name| *name == sheet.leaderboard.name)
                && choice
                    .era
                    .map_or(sheet.is_of_the_latest_era(), |era| era == sheet.leaderboard.era)
        });
        if let Some(folder) = &choice.folder {
            for sheet in &mut sheets {
                sheet.take_in_edits(store, folder).await?;
            }
        }
        Ok((sheets, puzzles))
    }
}

/// Refuses the name of a leaderboard that has no games, unless any database may come to have it.
fn check_name(name: &str, sheets: &[Sheet], puzzles: &[PuzzleLeaderboard]) -> Result {
    let protocols = ProtocolChoice::built_in().map(|protocol| protocol.to_string());
    let usual = protocols.chain([ENGINES_LEADERBOARD, IMPORTED_LEADERBOARD].map(String::from));
    let mut known: Vec<_> = usual.collect();
    known.extend(sheets.iter().map(|sheet| sheet.leaderboard.name.clone()));
    known.extend(puzzles.iter().map(|leaderboard| leaderboard.name.clone()));
    known.sort();
    known.dedup();
    if known.iter().any(|known| known == name || known == Leaderboard::stored_name(name)) {
        return Ok(());
    }
    let cause = words![setting("board"), " '{name}' has no games"];
    Err(Error::bad_input(cause, did_you_mean(name, &known)))
}

/// A remembered anchor that matches nobody is no error: its file may be of another database too.
fn warn_of_mismatches(sheet: &Sheet, folder: &Path) {
    let place =
        format!(" in {}", EloFiles::new(folder, &sheet.leaderboard.name).anchors_path().display());
    for problem in sheet.anchors.0.keys().filter_map(|name| sheet.mismatch(name, &place)) {
        tracing::warn!("{problem}");
    }
}

/// The place of the sheet that new anchors are for. Each must match somebody there.
fn place_for(anchors: &[(String, f64)], choice: &Choice, sheets: &[Sheet]) -> Result<usize> {
    let name = choice.name.as_deref().unwrap_or(ENGINES_LEADERBOARD);
    let Some(at) = sheets.iter().position(|sheet| sheet.leaderboard.name == name) else {
        let (anchor, _) = &anchors[0];
        let nearest = near_matches(anchor, sheets.iter().map(|sheet| &sheet.leaderboard));
        return Err(Error::bad_input(
            format!("the anchor '{anchor}' matches nobody, as the '{name}' board has no games"),
            words!["choose another with ", setting("board"), " ({nearest})"],
        ));
    };
    let mismatch = anchors.iter().find_map(|(anchor, _)| sheets[at].mismatch(anchor, ""));
    mismatch.map_or(Ok(at), |problem| Err(Error::BadInput(problem)))
}
