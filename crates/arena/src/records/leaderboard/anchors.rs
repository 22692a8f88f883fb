//! Naming the players of a leaderboard, and fixing their ratings.

use std::collections::BTreeMap;

use plyground_players::ProtocolChoice;
use serde::{Deserialize, Serialize};

use super::Leaderboard;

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
        let name = name.trim().to_lowercase();
        let matching = |fits: &Fits<'_>| -> Vec<usize> {
            let players =
                self.contestants.iter().enumerate().filter(|(_, player)| player.has_games());
            players
                .filter(|(_, p)| fits(&p.name.to_lowercase(), &p.key.to_lowercase()))
                .map(|(at, _)| at)
                .collect()
        };
        let is_part = |own: &str| {
            let bare = own.split([',', '(']).next().unwrap_or(own).trim_end();
            bare == name
                || own.split('/').next() == Some(&name)
                || bare.rsplit('/').next() == Some(&name)
        };
        let has_the_settings = |own: &str, key: &str| {
            let has = |typed: &str| {
                own.split(',').chain(key.split(',')).any(|part| is_setting(part, typed.trim()))
            };
            name.contains(',') && name.split(',').all(has)
        };
        let ways: [&Fits<'_>; 3] =
            [&|own, key| own == name || key == name, &|own, _| is_part(own), &has_the_settings];
        ways.into_iter().map(matching).find(|players| !players.is_empty()).unwrap_or_default()
    }
}

/// A test of a player's name and key.
type Fits<'a> = dyn Fn(&str, &str) -> bool + 'a;

/// Whether a part of a contestant is what a user typed, who names a protocol by its file.
fn is_setting(part: &str, typed: &str) -> bool {
    let protocols = part.strip_prefix("protocol=").zip(typed.strip_prefix("protocol="));
    part == typed || protocols.is_some_and(|(name, path)| ProtocolChoice::is_name_of(name, path))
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
