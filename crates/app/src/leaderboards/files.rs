//! The `elo_*` files, under the names and with the fields that ChessBench gave them.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use plyground_arena::records::{Anchors, ENGINES_LEADERBOARD, Row, timestamp};
use plyground_store::{Store, now_ms};
use serde_json::{Value, json};

use super::sheet::{Edit, store_edits};
use crate::{
    Error, Result,
    files::{read_text, write_whole},
    text::{DIAGNOSTICS, escape_markdown, markdown_table, or_dash, rating_text, row_name},
};

/// The three files of one leaderboard.
pub(super) struct EloFiles<'a> {
    folder: PathBuf,
    leaderboard: &'a str,
}

impl<'a> EloFiles<'a> {
    pub(super) fn new(folder: &Path, leaderboard: &'a str) -> EloFiles<'a> {
        let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
        EloFiles { folder, leaderboard }
    }

    pub(super) fn anchors_path(&self) -> PathBuf {
        self.path("anchors", "json")
    }

    /// Stores what the user has changed in the file of anchors since it was last read or written. So a
    /// stale file undoes nothing that was done elsewhere, and a missing one loses nothing.
    pub(super) async fn take_in_edits(&self, store: &Store) -> Result {
        let path = self.anchors_path();
        let Some(Anchors(now)) = self.read_anchors()? else { return Ok(()) };
        let edits = match store.anchor_file(&path).await? {
            Some(before) if before == now => return Ok(()),
            Some(before) => {
                let removed = before.keys().filter(|name| !now.contains_key(*name));
                let set = now.iter().filter(|(name, elo)| before.get(*name) != Some(elo));
                let removed = removed.map(|name| (name.clone(), None));
                removed.chain(set.map(|(name, elo)| (name.clone(), Some(*elo)))).collect()
            }
            None => additions(&now, &store.anchors(self.leaderboard).await?, &path),
        };
        store_edits(store, self.leaderboard, edits).await?;
        Ok(store.note_anchor_file(&path, &now).await?)
    }

    pub(super) async fn write(
        &self,
        store: &Store,
        anchors: &Anchors,
        rows: &[Row],
        notes: &[String],
    ) -> Result {
        // The user's own file is left as they wrote it unless an anchor changed.
        if self.read_anchors()?.as_ref() != Some(anchors) {
            write_whole(&self.folder, self.anchors_path(), &format!("{:#}\n", json!(anchors)))?;
            store.note_anchor_file(&self.anchors_path(), &anchors.0).await?;
        }
        let table = json!({"generated_at": timestamp(now_ms()).to_string(), "anchors": anchors, "leaderboard": rows});
        write_whole(&self.folder, self.path("leaderboard", "json"), &format!("{table:#}\n"))?;
        Ok(write_whole(&self.folder, self.path("leaderboard", "md"), &markdown(rows, notes))?)
    }

    /// Writes the files of a leaderboard with no games. Those that ChessBench left are not emptied.
    pub(super) async fn write_if_absent(&self, store: &Store) -> Result {
        if ["json", "md"].iter().any(|ending| self.path("leaderboard", ending).exists()) {
            return Ok(());
        }
        self.take_in_edits(store).await?;
        self.write(store, &Anchors(store.anchors(self.leaderboard).await?), &[], &[]).await
    }

    fn path(&self, stem: &str, ending: &str) -> PathBuf {
        self.folder.join(match self.leaderboard {
            ENGINES_LEADERBOARD => format!("elo_{stem}.{ending}"),
            name => format!("elo_{stem}_{name}.{ending}"),
        })
    }

    /// `None` if there is no such file.
    pub(super) fn read_anchors(&self) -> Result<Option<Anchors>> {
        let path = self.anchors_path();
        if !path.exists() {
            return Ok(None);
        }
        let wrong = |problem| {
            Error::bad_input(
                format!("{}: {problem}", path.display()),
                r#"write it like {"stockfish": 3200}"#,
            )
        };
        let entries: BTreeMap<String, Value> =
            match read_text(&path).map_err(Error::refused)?.trim() {
                "" => BTreeMap::new(),
                text => serde_json::from_str(text).map_err(|error| wrong(error.to_string()))?,
            };
        let rating = |(name, value): (String, Value)| {
            let elo = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
            let elo = elo.filter(|elo| elo.abs() <= 10_000.0);
            let elo =
                elo.ok_or_else(|| wrong(format!("'{name}' has {value}, which is no rating")))?;
            Ok((name, elo))
        };
        entries.into_iter().map(rating).collect::<Result<_>>().map(|all| Some(Anchors(all)))
    }
}

/// The anchors of a file that is seen for the first time, but for those that are already stored: it may
/// be an old copy.
fn additions(
    file: &BTreeMap<String, f64>,
    stored: &BTreeMap<String, f64>,
    path: &Path,
) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (name, elo) in file {
        match stored.iter().find(|(known, _)| known.to_lowercase() == name.to_lowercase()) {
            None => edits.push((name.clone(), Some(*elo))),
            Some((_, kept)) if kept != elo => tracing::warn!(
                "the anchor '{name}' stays at {kept}, though {} has {elo}; edit it there again to change it",
                path.display()
            ),
            Some(_) => {}
        }
    }
    edits
}

fn markdown(rows: &[Row], notes: &[String]) -> String {
    let whole = |value: Option<f64>| or_dash(value.map(|value| format!("{value:.0}")));
    let point_or_bound = |row: &Row| match row.low.xor(row.high) {
        Some(_) => rating_text(row.rating),
        None => whole(row.elo),
    };
    let cells = |row: &Row| {
        let results = [
            row.rank.to_string(),
            row_name(row),
            point_or_bound(row) + if row.provisional { "?" } else { "" },
            row.games.to_string(),
            row.wins.to_string(),
            row.losses.to_string(),
            row.draws.to_string(),
            row.points().to_string(),
            format!("{:.1}", 100.0 * row.points() / f64::from(row.games.max(1))),
            whole(row.mean_opponent()),
            if row.anchored { "yes" } else { "" }.to_owned(),
            whole(row.low),
            whole(row.high),
        ];
        results.into_iter().chain(DIAGNOSTICS.map(|(_, cell)| or_dash(cell(row)))).collect()
    };
    let headings = [
        ">Rank", "Engine", ">ELO", ">Games", ">W", ">L", ">D", ">Score", ">Score%", ">Avg Opp",
        "Anchor", ">Low", ">High",
    ];
    let headings: Vec<_> =
        headings.into_iter().chain(DIAGNOSTICS.map(|(heading, _)| heading)).collect();
    let notes: String = notes.iter().map(|note| format!("\n{}\n", escape_markdown(note))).collect();
    format!("# ELO Leaderboard\n\n{}{notes}", markdown_table(&headings, rows.iter().map(cells)))
}
