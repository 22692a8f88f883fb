//! Writing stored games for other programs.

mod inspect;

use std::{
    fs,
    fs::File,
    io,
    io::{BufWriter, Read, Write},
    path::Path,
};

use futures_util::TryStreamExt;
use plyground_arena::{
    problem::setting,
    records::{GameView, Veil, load_game, pgn_of},
    words,
};
use plyground_game::Entry;
use plyground_store::{GameFilter, GameRecord, GameStatus, Store};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    App, Error, Result, Work,
    files::{choose_another, draft_in, writable_folder},
    text::csv_row,
};

/// The columns, as paths into a game's JSON, so that both formats say the same under the same names.
const CSV_COLUMNS: &[&str] = &[
    "id",
    "run",
    "number",
    "white",
    "black",
    "status",
    "result",
    "ending",
    "scored",
    "ranked",
    "board",
    "plies",
    "invalid_moves/white",
    "invalid_moves/black",
    "input_tokens",
    "output_tokens",
    "cache_read_tokens",
    "reasoning_tokens",
    "cost_usd",
    "started_at",
    "ended_at",
    "detail",
];

/// The form of a file of games.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileFormat {
    /// The games that have begun.
    Pgn,
    /// A game on each line, with its events.
    Jsonl,
    /// A game in each row.
    Csv,
}

/// How many games were written, and where.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Exported {
    pub exported: usize,
    pub output: String,
}

#[derive(Serialize)]
struct GameWithEvents<'a> {
    #[serde(flatten)]
    game: GameView<'a>,
    events: Vec<Entry>,
}

impl Exported {
    pub fn new(exported: usize, output: &Path) -> Exported {
        Exported { exported, output: output.to_string_lossy().into_owned() }
    }
}

impl App {
    /// Writes games to a stream, holding few at a time. Returns how many.
    pub fn export<'a>(
        &'a self,
        format: FileFormat,
        filter: GameFilter,
        out: &'a mut dyn Write,
    ) -> Work<'a, usize> {
        Box::pin(async move {
            let store = self.store_to_search(&filter).await?;
            let mut out = BufWriter::new(out);
            if format == FileFormat::Csv {
                let names: Vec<_> = CSV_COLUMNS
                    .iter()
                    .map(|column| Value::from(column.replace('/', "_")))
                    .collect();
                csv_row(&mut out, names.iter())?;
            }
            let mut games = store.stream_games(filter);
            let mut exported = 0;
            while let Some(game) = games.try_next().await? {
                if format != FileFormat::Pgn || game.status != GameStatus::Queued {
                    write_game(store, format, &game, &mut out).await?;
                    exported += 1;
                }
            }
            out.flush()?;
            Ok(exported)
        })
    }

    /// Writes games to a file. An earlier one is replaced only by a whole new one.
    pub async fn export_file(
        &self,
        format: FileFormat,
        filter: GameFilter,
        path: &Path,
    ) -> Result<Exported> {
        // The output may be this very database, which need not exist yet.
        self.store().await?;
        refuse_unfit_output(path)?;
        if path.exists() && !path.is_file() {
            let exported =
                self.export(format, filter, &mut File::options().write(true).open(path)?).await?;
            return Ok(Exported::new(exported, path));
        }
        let whole = path.canonicalize().unwrap_or_else(|_| Path::new(".").join(path));
        let folder = writable_folder(whole.parent().unwrap_or(&whole), choose_another("output"))?;
        fs::create_dir_all(&folder)?;
        let mut draft = draft_in(&folder)?;
        let exported = self.export(format, filter, &mut draft).await?;
        draft.persist(&whole).map_err(|failure| failure.error)?;
        Ok(Exported::new(exported, path))
    }

    /// Writes the games that are over as logs for `inspect view`, one for each run.
    pub async fn export_inspect(&self, filter: GameFilter, folder: &Path) -> Result<Exported> {
        let whole = writable_folder(folder, choose_another("output"))?;
        let games = self.games(GameFilter { over: true, ..filter }).await?.games;
        inspect::write(self.store().await?, &games, &whole).await?;
        Ok(Exported::new(games.len(), folder))
    }
}

fn refuse_unfit_output(path: &Path) -> Result {
    let mut header = [0; 15];
    let is_database = path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && header == *b"SQLite format 3";
    let it_is = |what| words![setting("output"), format!(" '{}' is {what}", path.display())];
    match (is_database, path.is_dir()) {
        (true, _) => Err(Error::bad_input(it_is("a database"), "name another file")),
        (_, true) => Err(Error::bad_input(it_is("a folder"), "name a file")),
        _ => Ok(()),
    }
}

async fn write_game(
    store: &Store,
    format: FileFormat,
    record: &GameRecord,
    out: &mut impl Write,
) -> Result {
    match format {
        FileFormat::Pgn => {
            let (_, game) = load_game(store, record).await?;
            let analysis = store.analysis(record.id).await?;
            out.write_all(pgn_of(record, &game, analysis.as_ref()).as_bytes())?;
        }
        FileFormat::Jsonl => {
            let game = GameWithEvents {
                game: record.into(),
                events: Veil::of(record).over(store.events(record.id).await?),
            };
            serde_json::to_writer(&mut *out, &game).map_err(io::Error::from)?;
            writeln!(out)?;
        }
        FileFormat::Csv => {
            let game = json!(GameView::from(record));
            let value = |column| game.pointer(&format!("/{column}")).unwrap_or(&Value::Null);
            csv_row(out, CSV_COLUMNS.iter().map(value))?;
        }
    }
    Ok(())
}
