//! Changing what a player is called, and nothing else about it.

use std::collections::{BTreeMap, BTreeSet};

use plyground_arena::records::{StoredEntrant, load_leaderboards};
use plyground_players::{PlayerConfig, did_you_mean, nearest};
use serde::Serialize;

use crate::{App, Error, Result};

const LONGEST_NAME: usize = 200;

/// The contestants that have a new name. Their ratings are as they were.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Renamed {
    pub old: String,
    pub new: String,
    pub contestants: Vec<String>,
}

impl App {
    /// Renames each contestant that leaderboards call `old`, or the one that `old` defines.
    pub async fn rename_player(&self, old: &str, new: &str) -> Result<Renamed> {
        let new = new.trim();
        if !(1..=LONGEST_NAME).contains(&new.chars().count())
            || new.contains(char::is_control)
            || new == "?"
        {
            let advice = format!("give one line of up to {LONGEST_NAME} characters");
            return Err(Error::bad_input(format!("'{new}' is no name for a player"), advice));
        }
        let store = self.store().await?;
        let labels = store.labels().await?;
        let mut players = BTreeMap::new();
        for entrant in store.all_entrants().await? {
            let entrant = StoredEntrant::decode(&entrant)?;
            players.insert(entrant.contestant.clone(), (entrant.title(&labels), entrant));
        }
        let is_named = |name: &str, own: &str| own.to_lowercase() == name.trim().to_lowercase();
        let (meant, others): (Vec<_>, Vec<_>) = players.values().partition(|(title, entrant)| {
            is_named(old, title) || is_named(old, &entrant.contestant)
        });
        if meant.is_empty() {
            let titles: BTreeSet<_> = others.iter().map(|(title, _)| title.as_str()).collect();
            let like: Vec<_> =
                titles.iter().copied().filter(|title| title.starts_with(old)).collect();
            let advice = match nearest(old, &Vec::from_iter(titles)) {
                Some(near) if like.is_empty() => format!("did you mean '{near}'?"),
                None if like.is_empty() => "name it as a leaderboard does".to_owned(),
                _ => did_you_mean("", &like),
            };
            return Err(Error::bad_input(format!("no player is called '{old}'"), advice));
        }
        let is_fixed = |config: &PlayerConfig| config.is_person() || config.rung_elo().is_some();
        if meant.iter().any(|(_, entrant)| entrant.config.as_ref().is_some_and(is_fixed)) {
            return Err(Error::refused(format!(
                "'{old}' is a rung or a person, and keeps its name"
            )));
        }
        if others.iter().any(|(title, _)| is_named(new, title)) {
            tracing::warn!("another player is called '{new}' too; the two keep their own ratings");
        }

        // An anchor goes by name, and must stay with its player.
        for leaderboard in load_leaderboards(store, None).await? {
            let titles: Vec<_> = meant.iter().map(|(title, _)| title.to_lowercase()).collect();
            let new = new.to_owned();
            let follow = move |anchors: &mut BTreeMap<String, f64>| {
                let renamed =
                    anchors.extract_if(.., |name, _| titles.contains(&name.to_lowercase())).last();
                anchors.extend(renamed.map(|(_, elo)| (new.clone(), elo)));
            };
            store.change_anchors(&leaderboard.name, follow).await?;
        }
        let contestants: Vec<_> =
            meant.iter().map(|(_, entrant)| entrant.contestant.clone()).collect();
        store.label(contestants.clone(), new).await?;
        Ok(Renamed { old: old.to_owned(), new: new.to_owned(), contestants })
    }
}
