//! Writing stored games for other programs.

mod chat;
mod inspect;
mod moves;
mod pgn;

use std::{
    io,
    io::{BufWriter, Write},
    path::Path,
};

use futures_util::TryStreamExt;
use plyground_arena::records::{GameView, Tally, Veil};
use plyground_game::{Entry, Side};
use plyground_store::{GameFilter, GameRecord, Store};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    App, Result, Work,
    files::{choose_another, writable_folder, write_output},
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
    "excluded",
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
    /// A move in each row.
    Moves,
    /// A move on each line.
    MovesJsonl,
    /// A call that was answered on each line, as the messages of a conversation.
    Chat,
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
            write_header(format, &mut out)?;
            let exported = write_games(store, format, filter, &mut out).await?;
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
        let exported =
            write_output(path, async |out| self.export(format, filter, out).await).await?;
        Ok(Exported::new(exported, path))
    }

    /// Writes the games that are over as logs for `inspect view`, one for each model of each run.
    pub fn export_inspect<'a>(
        &'a self,
        filter: GameFilter,
        folder: &'a Path,
    ) -> Work<'a, Exported> {
        Box::pin(async move {
            let whole = writable_folder(folder, choose_another("output"))?;
            let store = self.store_to_search(&filter).await?;
            let exported =
                inspect::write(store, GameFilter { over: true, ..filter }, &whole).await?;
            Ok(Exported::new(exported, folder))
        })
    }
}

fn write_header(format: FileFormat, out: &mut impl Write) -> io::Result<()> {
    let names: Vec<Value> = match format {
        FileFormat::Csv => {
            CSV_COLUMNS.iter().map(|column| column.replace('/', "_").into()).collect()
        }
        FileFormat::Moves => moves::columns(),
        _ => return Ok(()),
    };
    csv_row(out, names.iter())
}

fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// Returns how many games had anything for this format.
async fn write_games<W: Write>(
    store: &Store,
    format: FileFormat,
    filter: GameFilter,
    out: &mut W,
) -> Result<usize> {
    match format {
        FileFormat::Pgn => pgn::write(store, filter, out).await,
        FileFormat::Jsonl => write_each(store, filter, out, write_line).await,
        FileFormat::Csv => write_each(store, filter, out, write_row).await,
        FileFormat::Moves => write_each(store, filter, out, moves::write_csv).await,
        FileFormat::MovesJsonl => write_each(store, filter, out, moves::write_lines).await,
        FileFormat::Chat => write_each(store, filter, out, chat::write).await,
    }
}

/// `write` returns whether a game had anything for it.
async fn write_each<W: Write>(
    store: &Store,
    filter: GameFilter,
    out: &mut W,
    write: impl AsyncFn(&Store, &GameRecord, &mut W) -> Result<bool>,
) -> Result<usize> {
    let mut games = store.stream_games(filter);
    let mut written = 0;
    while let Some(game) = games.try_next().await? {
        written += usize::from(write(store, &game, out).await?);
    }
    Ok(written)
}

async fn write_line(store: &Store, record: &GameRecord, out: &mut impl Write) -> Result<bool> {
    let events = Veil::of(record).over(store.events(record.id).await?);
    json_line(out, &GameWithEvents { game: record.into(), events })?;
    Ok(true)
}

async fn write_row(_: &Store, record: &GameRecord, out: &mut impl Write) -> Result<bool> {
    let game = json!(GameView::from(record));
    let value = |column| game.pointer(&format!("/{column}")).unwrap_or(&Value::Null);
    csv_row(out, CSV_COLUMNS.iter().map(value))?;
    Ok(true)
}

/// What a game brought one side: 1, 0.5 or 0. `None` if it has no result.
fn points_of(record: &GameRecord, side: Side) -> Option<f64> {
    let mut tally = Tally::default();
    tally.add(record, side);
    tally.score.mean()
}
