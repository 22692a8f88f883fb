//! Naming the players of a leaderboard, and fixing their ratings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Leaderboard;
use crate::records::names::meant_by;

const NEAR_MATCHES_NAMED: usize = 5;

/// Ratings that the user has fixed, by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Anchors(pub BTreeMap<String, f64>);

impl Anchors {
    /// Replaces any anchor whose name differs only in letter case.
    pub fn set(&mut self, name: &str, elo: f64) {
        self.0.retain(|known, _| known.to_lowercase() != name.to_lowercase());
        self.0.insert(name.to_owned(), elo);
    }

    /// Those that match somebody on `leaderboard`.
    pub fn on(&self, leaderboard: &Leaderboard) -> Anchors {
        let matching = self.0.iter().filter(|(name, _)| !leaderboard.find(name).is_empty());
        Anchors(matching.map(|(name, elo)| (name.clone(), *elo)).collect())
    }

    /// Each player's fixed rating, if it has one. Nothing moves a rung.
    pub(super) fn resolve(&self, leaderboard: &Leaderboard) -> Vec<Option<f64>> {
        let mut fixed: Vec<_> =
            leaderboard.contestants.iter().map(|player| player.rung_elo).collect();
        // A longer name is more exact, so it goes last and wins.
        let mut by_length: Vec<_> = self.0.iter().collect();
        by_length.sort_by_key(|(name, _)| name.len());
        for (name, elo) in by_length {
            for player in leaderboard.find(name) {
                match leaderboard.contestants[player].rung_elo {
                    Some(rung) => tracing::warn!(
                        "{} is a rung, and stays at {rung}",
                        leaderboard.contestants[player].name
                    ),
                    None => fixed[player] = Some(*elo),
                }
            }
        }
        fixed
    }
}

impl Leaderboard {
    /// The players that a name means, in any letter case: by their whole name if any has it, else by
    /// its first or last part, such as `stockfish` or `v1` for `stockfish/v1`, else by some of its settings.
    pub fn find(&self, name: &str) -> Vec<usize> {
        let players = self.contestants.iter().enumerate().filter(|(_, player)| player.has_games());
        meant_by(name, players.map(|(at, player)| (at, &player.name, &player.key)))
    }
}

/// The end of an error message about a name that nobody has.
pub fn near_matches<'a>(
    name: &str,
    leaderboards: impl IntoIterator<Item = &'a Leaderboard>,
) -> String {
    let players = leaderboards
        .into_iter()
        .flat_map(|leaderboard| &leaderboard.contestants)
        .filter(|player| player.has_games());
    let likeness = |known: &str| strsim::jaro_winkler(&name.to_lowercase(), &known.to_lowercase());
    let mut names: Vec<_> =
        players.map(|player| (likeness(&player.name), format!("'{}'", player.name))).collect();
    names.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    names.dedup();
    match names.into_iter().take(NEAR_MATCHES_NAMED).map(|(_, name)| name).collect::<Vec<_>>() {
        nearest if nearest.is_empty() => "no games are there yet".to_owned(),
        nearest => format!("the nearest names are {}", nearest.join(", ")),
    }
}
