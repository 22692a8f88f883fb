//! Reading ChessBench's `competition.sqlite3`, without changing a byte of it or beside it.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use plyground_game::BySide;
use sqlx::{AnyConnection, Connection, Row, any::AnyRow};
use tempfile::TempDir;

use crate::{Result, StoreError, db::sqlite_url};

pub struct ChessBench {
    db: AnyConnection,
    last_row: i64,
    _copy: Option<TempDir>,
}

/// A game as ChessBench stored it. Its older releases lack some columns, which read as empty.
#[derive(Debug)]
pub struct ForeignGame {
    pub id: String,
    pub engines: BySide<String>,
    pub status: String,
    pub result: String,
    pub reason: String,
    pub started_at: String,
    pub pgn: String,
    pub opening_moves: String,
    /// Each move in UCI, the position before it, its time and its clock.
    pub moves: Vec<(String, String, Option<i64>, Option<i64>)>,
    /// Each line's engine, direction (`in` is to the engine) and text.
    pub lines: Vec<(String, String, String)>,
    /// The engine that a failure was last blamed on.
    pub blamed: Option<String>,
}

impl ChessBench {
    /// `None` if the file is not a ChessBench database.
    pub async fn open(path: &Path) -> Result<Option<ChessBench>> {
        let failed = |error: io::Error| StoreError::Query(error.to_string());
        let mut header = Vec::new();
        if path.is_file() {
            File::open(path)
                .and_then(|file| file.take(16).read_to_end(&mut header))
                .map_err(failed)?;
        }
        if header != b"SQLite format 3\0" {
            return Ok(None);
        }
        sqlx::any::install_default_drivers();
        let copy = copy_if_journalled(path).map_err(failed)?;
        let url = match &copy {
            Some(folder) => sqlite_url(&folder.path().join("db"), "mode=rw"),
            None => sqlite_url(&std::path::absolute(path).map_err(failed)?, "mode=ro&immutable=1"),
        };
        let mut db = AnyConnection::connect(&url).await?;
        let tables = sqlx::query_scalar::<_, i64>(
            "SELECT count(*) FROM sqlite_schema WHERE name IN ('engines', 'games', 'moves', 'uci_events')",
        );
        let is_theirs = tables.fetch_one(&mut db).await? == 4;
        Ok(is_theirs.then_some(ChessBench { db, last_row: 0, _copy: copy }))
    }

    /// In the order in which they were stored.
    pub async fn next_game(&mut self) -> Result<Option<ForeignGame>> {
        let select = "SELECT rowid AS row, * FROM games WHERE rowid > $1 ORDER BY rowid LIMIT 1";
        let found = sqlx::query(select).bind(self.last_row).fetch_optional(&mut self.db).await?;
        let Some(row) = found else { return Ok(None) };
        self.last_row = row.try_get("row")?;
        let id = text(&row, "game_id");

        let moves = sqlx::query_as(
            "SELECT move_uci, fen_before, elapsed_ms, clock_ms FROM moves WHERE game_id = $1 ORDER BY ply",
        );
        let lines = sqlx::query_as(
            "SELECT engine_id, direction, line FROM uci_events WHERE game_id = $1 ORDER BY id",
        );
        let blamed = sqlx::query_scalar(
            "SELECT engine_id FROM game_errors WHERE game_id = $1 ORDER BY id DESC LIMIT 1",
        );
        let status = text(&row, "status");
        Ok(Some(ForeignGame {
            moves: moves.bind(&id).fetch_all(&mut self.db).await?,
            lines: lines.bind(&id).fetch_all(&mut self.db).await?,
            blamed: match status.as_str() {
                "failed" => blamed.bind(&id).fetch_optional(&mut self.db).await?.flatten(),
                _ => None,
            },
            engines: BySide::from_fn(|side| text(&row, &format!("{side}_engine_id"))),
            result: text(&row, "result"),
            reason: text(&row, "reason"),
            started_at: text(&row, "started_at"),
            pgn: text(&row, "pgn"),
            opening_moves: text(&row, "opening_moves"),
            status,
            id,
        }))
    }
}

fn text(row: &AnyRow, column: &str) -> String {
    row.try_get::<Option<String>, _>(column).ok().flatten().unwrap_or_default()
}

/// Its last games may be in a journal, and SQLite cannot read that without writing.
fn copy_if_journalled(path: &Path) -> io::Result<Option<TempDir>> {
    let beside = |suffix: &str| {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        PathBuf::from(name)
    };
    let has_content = |suffix: &&str| beside(suffix).metadata().is_ok_and(|file| file.len() > 0);
    let Some(journal) = ["-wal", "-journal"].into_iter().find(has_content) else { return Ok(None) };
    let folder = tempfile::tempdir()?;
    for suffix in ["", journal] {
        let mut copy = File::create(folder.path().join(format!("db{suffix}")))?;
        io::copy(&mut fs::File::open(beside(suffix))?, &mut copy)?;
    }
    Ok(Some(folder))
}
