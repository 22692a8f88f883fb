use std::{collections::BTreeMap, path::Path};

use plyground_arena::{
    problem::Problem,
    records::{
        Anchors, ENGINES_LEADERBOARD, Leaderboard, Ranked, Row, load_leaderboards, near_matches,
    },
};
use plyground_game::TimeControl;
use plyground_store::{Exclusion, IMPORTED_LEADERBOARD, Store, StoreError};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    files::EloFiles,
    revisions::{in_order, model_of},
};
use crate::{
    Result,
    text::{exclusion_note, leaderboard_notes},
};

/// Sets the anchor of a name, or with `None` removes it.
pub(super) type Edit = (String, Option<f64>);

/// One leaderboard with its anchors, ready to be rated.
#[derive(Debug)]
#[non_exhaustive]
pub struct Sheet {
    pub leaderboard: Leaderboard,
    /// The anchors that are remembered for it, whether or not they match anybody.
    pub anchors: Anchors,
    /// Those of another leaderboard, which hold unless its own have the same name.
    inherited: Anchors,
    eras: Vec<u32>,
    excluded: Vec<Exclusion>,
}

/// A leaderboard wherever one is shown. These fields are a public contract: add, never rename.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Board")]
#[non_exhaustive]
pub struct LeaderboardView {
    pub name: String,
    pub era: u32,
    /// All that have games.
    pub eras: Vec<u32>,
    /// The ratings that are fixed, by name.
    pub anchors: BTreeMap<String, f64>,
    pub rows: Vec<Row>,
    /// The runs whose games would be on it.
    pub excluded: Vec<Exclusion>,
}

impl LeaderboardView {
    /// What a reader needs to know beside its rows.
    pub fn notes(&self) -> Vec<String> {
        let of_rows = leaderboard_notes(&self.rows).into_iter().filter(|note| !note.is_empty());
        of_rows.chain(self.excluded.iter().map(exclusion_note)).collect()
    }

    /// The rows of all the revisions of a row's model, in order. Empty unless there are several.
    pub fn revisions_of(&self, row: &Row) -> Vec<&Row> {
        let model = |row: &Row| Some(model_of(&row.contestant, row.revision.as_ref()?));
        let mut all: Vec<_> = self
            .rows
            .iter()
            .filter(|other| model(row).is_some() && model(other) == model(row))
            .collect();
        all.sort_by(|a, b| {
            in_order(
                a.revision.as_deref().unwrap_or_default(),
                b.revision.as_deref().unwrap_or_default(),
            )
        });
        if all.len() > 1 { all } else { Vec::new() }
    }

    /// Leaves out the ladder's rungs, and ranks the rest among themselves. No rating changes.
    pub fn drop_rungs(&mut self) {
        self.rows.retain(|row| !row.rung);
        self.rows.iter_mut().zip(1..).for_each(|(row, rank)| row.rank = rank);
    }
}

impl Sheet {
    /// Every leaderboard that has games, by name and then era, under the database's anchors. `only`
    /// leaves out the games of any other time control.
    pub async fn all(store: &Store, only: Option<TimeControl>) -> Result<Vec<Sheet>, StoreError> {
        let leaderboards = load_leaderboards(store, only).await?;
        let known: Vec<_> = leaderboards.iter().map(|one| (one.name.clone(), one.era)).collect();
        let exclusions = store.exclusions().await?;
        let mut sheets = Vec::new();
        for leaderboard in leaderboards {
            let eras = known
                .iter()
                .filter(|(name, _)| *name == leaderboard.name)
                .map(|(_, era)| *era)
                .collect();
            let stored_name = Leaderboard::stored_name(&leaderboard.name);
            let mut excluded = exclusions.clone();
            excluded.retain(|run| run.leaderboards.iter().any(|name| name == stored_name));
            let mut sheet = Sheet {
                excluded,
                leaderboard,
                anchors: Anchors::default(),
                inherited: Anchors::default(),
                eras,
            };
            sheet.read_anchors(store).await?;
            sheets.push(sheet);
        }
        Ok(sheets)
    }

    /// Takes in what the user has changed in its files of anchors in `folder`. If the database is
    /// read-only, they hold for this sheet alone.
    pub async fn take_in_edits(&mut self, store: &Store, folder: &Path) -> Result {
        if store.is_read_only() {
            let own = EloFiles::new(folder, &self.leaderboard.name).read_anchors()?;
            own.iter().flat_map(|own| &own.0).for_each(|(name, elo)| self.anchors.set(name, *elo));
            return Ok(());
        }
        for name in self.inherits_from().into_iter().chain([self.leaderboard.name.as_str()]) {
            EloFiles::new(folder, name).take_in_edits(store).await?;
        }
        // Another sheet may have taken in the same file first.
        Ok(self.read_anchors(store).await?)
    }

    /// Fits its ratings, which keeps a core busy for a while if it has many players.
    pub fn view(&self) -> LeaderboardView {
        LeaderboardView {
            name: self.leaderboard.name.clone(),
            era: self.leaderboard.era,
            eras: self.eras.clone(),
            anchors: self.anchors.0.clone(),
            rows: self.rank().rows(),
            excluded: self.excluded.clone(),
        }
    }

    pub(super) fn rank(&self) -> Ranked<'_> {
        let mut anchors = self.inherited.clone();
        self.anchors.0.iter().for_each(|(name, elo)| anchors.set(name, *elo));
        self.leaderboard.rank(&anchors.on(&self.leaderboard))
    }

    pub(super) fn is_of_the_latest_era(&self) -> bool {
        self.eras.last() == Some(&self.leaderboard.era)
    }

    /// Says that an anchor matches nobody, if so. `place` is where it is from.
    pub(super) fn mismatch(&self, anchor: &str, place: &str) -> Option<Problem> {
        let name = &self.leaderboard.name;
        let cause = format!("the anchor '{anchor}'{place} matches nobody on the '{name}' board");
        let problem = || Problem::new(cause).advise(near_matches(anchor, [&self.leaderboard]));
        self.leaderboard.find(anchor).is_empty().then(problem)
    }

    /// The edits that fix a row's rating, or with `None` remove each anchor that does.
    pub(super) fn edits_for(&self, row: &Row, elo: Option<f64>) -> Vec<Edit> {
        let player = self.leaderboard.find(&row.contestant);
        if elo.is_some() {
            let is_name_enough = self.leaderboard.find(&row.name) == player;
            return vec![(if is_name_enough { &row.name } else { &row.contestant }.clone(), elo)];
        }
        let fixes_it =
            |name: &&String| self.leaderboard.find(name).iter().any(|found| player.contains(found));
        self.anchors.0.keys().filter(fixes_it).map(|name| (name.clone(), None)).collect()
    }

    /// ChessBench's games are imported, so the anchors that it left for engines hold there too.
    fn inherits_from(&self) -> Option<&'static str> {
        (self.leaderboard.name == IMPORTED_LEADERBOARD).then_some(ENGINES_LEADERBOARD)
    }

    async fn read_anchors(&mut self, store: &Store) -> Result<(), StoreError> {
        self.anchors = Anchors(store.anchors(&self.leaderboard.name).await?);
        if let Some(other) = self.inherits_from() {
            self.inherited = Anchors(store.anchors(other).await?);
        }
        Ok(())
    }
}

/// Edits a leaderboard's anchors in the database, and returns them.
pub(super) async fn store_edits(
    store: &Store,
    leaderboard: &str,
    edits: Vec<Edit>,
) -> Result<Anchors> {
    let change = move |stored: &mut BTreeMap<String, f64>| {
        let mut anchors = Anchors(std::mem::take(stored));
        apply(&mut anchors, &edits);
        *stored = anchors.0;
    };
    Ok(Anchors(store.change_anchors(leaderboard, change).await?))
}

pub(super) fn apply(anchors: &mut Anchors, edits: &[Edit]) {
    for (name, elo) in edits {
        match elo {
            Some(elo) => anchors.set(name, *elo),
            None => drop(anchors.0.remove(name)),
        }
    }
}
