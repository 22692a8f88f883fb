//! The PGN files and the log that `eval` leaves.

use std::{
    collections::HashMap,
    fs::{self, File, Permissions},
    io::{self, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use plyground_arena::{GameFiles, load_game, pgn_of, timestamp};
use plyground_game::Side;
use plyground_players::{PlayerConfig, Strength};
use plyground_store::{EntrantId, GameRecord, RunId, Store, StoreError};
use tempfile::NamedTempFile;

use crate::error::{Error, Result};

const LONGEST_NAME_BYTES: usize = 90;

/// Names one run's files after its model, which is its first entrant, and the opponents.
pub(crate) struct RunFiles {
    folders: GameFiles,
    model: String,
    opponents: HashMap<EntrantId, String>,
}

impl RunFiles {
    pub(crate) async fn load(store: &Store, run: RunId, folders: GameFiles) -> Result<RunFiles> {
        let mut entrants = store.entrants(run).await?.into_iter();
        let model = entrants.next().map(|model| file_name_part(&model.name)).unwrap_or_default();
        let mut opponents = HashMap::new();
        for entrant in entrants {
            let label = match serde_json::from_value(entrant.config).map_err(StoreError::from)? {
                PlayerConfig::Engine(seat) if let Strength::Elo(elo) = seat.strength => {
                    format!("elo{elo}")
                }
                PlayerConfig::Engine(seat) if let Strength::Skill(level) = seat.strength => {
                    format!("level{level}")
                }
                _ => file_name_part(&entrant.name.replace(':', "-")),
            };
            opponents.insert(entrant.id, label);
        }
        Ok(RunFiles { folders, model, opponents })
    }

    pub(crate) fn open_log(&self) -> io::Result<File> {
        let only_opponent = self.opponents.values().next().filter(|_| self.opponents.len() == 1);
        let name = format!("{}_{}.log", self.model, only_opponent.map_or("matrix", String::as_str));
        fs::create_dir_all(&self.folders.log_dir)?;
        File::options().create(true).append(true).open(self.folders.log_dir.join(name))
    }

    /// Writes a game's PGN unless it is there already. No other file is ever replaced.
    pub(crate) async fn write_pgn(&self, store: &Store, record: &GameRecord) -> Result {
        let pgn = pgn_of(record, &load_game(store, record).await?.1, None);
        let folder = &self.folders.pgn_dir;
        self.write_new(record, &pgn).map_err(|error| {
            Error::Failed(format!(
                "cannot write the PGN of game {} in '{}': {error}; it is in the database, and `plyground export` writes it",
                record.id,
                folder.display()
            ))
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

/// A hidden file that becomes a real one all at once, so that a crash leaves no half of one.
pub(crate) fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)
}

/// The absolute path of a folder that can be written in or created. Creates nothing that stays.
pub(crate) fn writable_folder(folder: &Path, fix: &str) -> Result<PathBuf> {
    let check = || {
        let absolute = std::path::absolute(folder)?;
        let existing = absolute.ancestors().find(|path| path.symlink_metadata().is_ok());
        draft_in(existing.unwrap_or(&absolute)).map_err(|error| io::Error::from(error.kind()))?;
        Ok(absolute)
    };
    check().map_err(|error: io::Error| {
        Error::BadInput(format!("cannot write in '{}': {error}; {fix}", folder.display()))
    })
}

/// It can be copied to any file system, and is not hidden.
fn file_name_part(name: &str) -> String {
    let is_unfit = |c: char| r#"/\:*?"<>|"#.contains(c) || c.is_whitespace() || c.is_control();
    let safe = name.trim_start_matches('.').replace(is_unfit, "_");
    safe[..safe.floor_char_boundary(LONGEST_NAME_BYTES)].to_owned()
}
