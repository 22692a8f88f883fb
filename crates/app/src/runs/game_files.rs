//! The PGN files and the log that `eval` leaves.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, Write},
};

use plyground_arena::{
    problem::command,
    records::{GameFiles, StoredEntrant, load_game, pgn_of, timestamp},
    words,
};
use plyground_game::Side;
use plyground_players::Strength;
use plyground_store::{EntrantId, GameRecord, RunId, Store};

use crate::{Error, Result, files::draft_in};

const LONGEST_NAME_BYTES: usize = 90;

/// Names one run's files after its model, which is its first entrant, and the opponents.
pub(super) struct RunFiles {
    folders: GameFiles,
    model: String,
    opponents: HashMap<EntrantId, String>,
}

impl RunFiles {
    pub(super) async fn load(store: &Store, run: RunId, folders: GameFiles) -> Result<RunFiles> {
        let mut entrants = StoredEntrant::of_run(store, run).await?.into_iter();
        let model = entrants.next().map(|model| file_name_part(&model.name)).unwrap_or_default();
        let label = |entrant: &StoredEntrant| match entrant.strength() {
            Some(Strength::Elo(elo)) => format!("elo{elo}"),
            Some(Strength::Skill(level)) => format!("level{level}"),
            _ => file_name_part(&entrant.name.replace(':', "-")),
        };
        let opponents = entrants.map(|entrant| (entrant.id, label(&entrant))).collect();
        Ok(RunFiles { folders, model, opponents })
    }

    pub(super) fn open_log(&self) -> io::Result<File> {
        let only_opponent = self.opponents.values().next().filter(|_| self.opponents.len() == 1);
        let name = format!("{}_{}.log", self.model, only_opponent.map_or("matrix", String::as_str));
        fs::create_dir_all(&self.folders.log_dir)?;
        File::options().create(true).append(true).open(self.folders.log_dir.join(name))
    }

    /// Writes a game's PGN unless it is there already. No other file is ever replaced.
    pub(super) async fn write_pgn(&self, store: &Store, record: &GameRecord) -> Result {
        let pgn = pgn_of(record, &load_game(store, record).await?.1, None);
        let folder = &self.folders.pgn_dir;
        self.write_new(record, &pgn).map_err(|error| {
            Error::failed(
                format!(
                    "cannot write the PGN of game {} in '{}': {error}",
                    record.id,
                    folder.display()
                ),
                words!["it is in the database, and `", command("export"), "` writes it"],
            )
        })
    }

    fn write_new(&self, record: &GameRecord, pgn: &str) -> io::Result<()> {
        let opponent =
            Side::BOTH.iter().find_map(|side| self.opponents.get(&record.seats[*side].entrant));
        let stem = format!(
            "game_{:03}_{}_{}",
            record.number,
            self.model,
            opponent.map_or("", String::as_str)
        );
        // Two runs that start in the same second would clash, so the later takes the next second.
        let mut started = record.started_at.unwrap_or(record.created_at);
        loop {
            let name = format!("{stem}_{}.pgn", timestamp(started).strftime("%Y%m%d_%H%M%S"));
            let path = self.folders.pgn_dir.join(name);
            match fs::read(&path) {
                Ok(existing) if existing == pgn.as_bytes() => return Ok(()),
                Ok(_) => started += 1_000,
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                Err(_) => {
                    fs::create_dir_all(&self.folders.pgn_dir)?;
                    let mut draft = draft_in(&self.folders.pgn_dir)?;
                    draft.write_all(pgn.as_bytes())?;
                    match draft.persist_noclobber(path) {
                        Err(clash) if clash.error.kind() == io::ErrorKind::AlreadyExists => {
                            started += 1_000
                        }
                        written => return written.map(drop).map_err(|failure| failure.error),
                    }
                }
            }
        }
    }
}

/// A name as part of a file's. It can be copied to any file system, and is not hidden.
fn file_name_part(name: &str) -> String {
    let is_unfit = |c: char| r#"/\:*?"<>|"#.contains(c) || c.is_whitespace() || c.is_control();
    let safe = name.trim_start_matches('.').replace(is_unfit, "_");
    safe[..safe.floor_char_boundary(LONGEST_NAME_BYTES)].to_owned()
}
