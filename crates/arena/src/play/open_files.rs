//! How many games fit within the system's limit on open files.

use plyground_players::{Entrant, PlayerConfig};
use rlimit::Resource;

/// For the database, the logs and the runtime.
const KEPT_BACK: usize = 64;
/// Its pipes, and those of its watchdog.
const OF_A_PROCESS: usize = 7;
/// A game has two players, but the processes of others may stay for a while.
const PLAYERS_COUNTED: usize = 4;

/// How many files this process may open for games and visitors.
pub fn spare_files() -> usize {
    let limit = Resource::NOFILE.get_soft().map_or(usize::MAX, |limit| limit as usize);
    limit.min(u32::MAX as usize).saturating_sub(KEPT_BACK).max(OF_A_PROCESS)
}

/// The most games that these players can play at once.
pub(super) fn games_that_fit<'a>(players: impl Iterator<Item = &'a Entrant>) -> usize {
    let files_of = |player: &Entrant| match player.config() {
        PlayerConfig::Engine(_) => OF_A_PROCESS,
        PlayerConfig::Model(config) if config.is_a_program() => OF_A_PROCESS,
        PlayerConfig::Model(_) => 1,
        PlayerConfig::Bot { .. } | PlayerConfig::Person { .. } => 0,
    };
    let mut files: Vec<_> = players.map(files_of).collect();
    files.sort_unstable();
    let of_a_game: usize = files.iter().rev().take(PLAYERS_COUNTED).sum();
    (spare_files() / of_a_game.max(1)).max(1)
}
