mod inspect;
mod site;

use std::{
    fs::File,
    io::{self, BufWriter, Read, Write},
    path::{Path, PathBuf},
};

use plyground_arena::{GameView, Veil, load_game, pgn_of};
use plyground_game::Entry;
use plyground_store::{GameFilter, GameId, GameRecord, GameStatus, Store};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    app::App,
    error::{Error, Result},
    files::{draft_in, writable_folder},
    flags::FilterFlags,
    show,
};

const GAMES_PER_PAGE: u32 = 1_000;

/// Paths into a game's JSON, so that both formats say the same under the same names.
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

#[derive(clap::Args)]
#[command(after_help = "Examples:
  plyground export --format pgn --run 3 --output games.pgn
  plyground export --format site --output public")]
pub(crate) struct Args {
    #[arg(long, ignore_case = true, default_value = "pgn")]
    format: Format,

    /// The file or folder to write [default: standard output]
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,

    /// With the site, each call's raw request and response, which are large
    #[arg(long)]
    calls: bool,

    #[command(flatten)]
    filter: FilterFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// The games that have begun
    Pgn,
    /// A game on each line, with its events
    Jsonl,
    /// A game in each row
    Csv,
    /// A folder with a log for each run, for `inspect view`
    Inspect,
    /// A folder with the site and the games that are over, for any static host
    Site,
}

#[derive(Serialize)]
struct GameWithEvents<'a> {
    #[serde(flatten)]
    game: GameView<'a>,
    events: Vec<Entry>,
}

pub(crate) async fn run(app: &App, args: Args) -> Result {
    if args.calls && args.format != Format::Site {
        return Err(Error::BadInput(
            "--calls is for --format site; for one game, use `games show --calls`".to_owned(),
        ));
    }
    let (store, format) = (app.store().await?, args.format);
    let filter = args.filter.checked(store).await?;
    if let Format::Inspect | Format::Site = format {
        let folder = args.output.ok_or_else(|| {
            Error::BadInput("that format is a folder; name one with --output".to_owned())
        })?;
        let (whole, games) = (
            writable_folder(&folder, "choose another --output")?,
            store.games(&GameFilter { over: true, ..filter }).await?,
        );
        match format {
            Format::Site => site::write(app, &games, args.calls, &whole).await?,
            _ => inspect::write(store, &games, &whole).await?,
        }
        return report(app, games.len(), &folder);
    }
    let Some(path) = args.output.filter(|path| path.as_os_str() != "-") else {
        if !app.json {
            return write(store, format, filter, &mut io::stdout()).await.map(drop);
        }
        let mut content = Vec::new();
        let exported = write(store, format, filter, &mut content).await?;
        return show::json(
            &json!({"exported": exported, "content": String::from_utf8_lossy(&content)}),
        );
    };

    refuse_unfit_output(&path)?;
    let exported = if path.exists() && !path.is_file() {
        write(store, format, filter, &mut File::options().write(true).open(&path)?).await?
    } else {
        // An earlier file is replaced only by a whole new one.
        let path = path.canonicalize().unwrap_or_else(|_| Path::new(".").join(&path));
        let folder = writable_folder(path.parent().unwrap_or(&path), "choose another --output")?;
        std::fs::create_dir_all(&folder)?;
        let mut draft = draft_in(&folder)?;
        let exported = write(store, format, filter, &mut draft).await?;
        draft.persist(&path).map_err(|failure| failure.error)?;
        exported
    };
    report(app, exported, &path)
}

fn report(app: &App, exported: usize, path: &Path) -> Result {
    if app.json {
        return show::json(&json!({"exported": exported, "output": path.to_string_lossy()}));
    }
    show::note(format!("Wrote {} to {}", show::plural(exported, "game"), path.display()));
    Ok(())
}

fn refuse_unfit_output(path: &Path) -> Result {
    let mut header = [0; 15];
    let is_database = path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && header == *b"SQLite format 3";
    match (is_database, path.is_dir()) {
        (true, _) => Err(Error::BadInput(format!(
            "--output '{}' is a database; name another file",
            path.display()
        ))),
        (_, true) => {
            Err(Error::BadInput(format!("--output '{}' is a folder; name a file", path.display())))
        }
        _ => Ok(()),
    }
}

/// Writes the games a page at a time, and returns how many.
async fn write(
    store: &Store,
    format: Format,
    mut filter: GameFilter,
    out: &mut dyn Write,
) -> Result<usize> {
    let mut out = BufWriter::new(out);
    if format == Format::Csv {
        let names: Vec<_> =
            CSV_COLUMNS.iter().map(|column| Value::from(column.replace('/', "_"))).collect();
        show::csv_row(&mut out, names.iter())?;
    }
    let is_paged = filter.limit.is_none();
    filter.limit = filter.limit.or(Some(GAMES_PER_PAGE));
    let mut exported = 0;
    loop {
        let page = store.games(&filter).await?;
        for record in
            page.iter().filter(|game| format != Format::Pgn || game.status != GameStatus::Queued)
        {
            write_game(store, format, record, &mut out).await?;
            exported += 1;
        }
        let last: Option<GameId> = page.last().map(|game| game.id);
        if !is_paged || last.is_none() {
            out.flush()?;
            return Ok(exported);
        }
        filter.after = last;
    }
}

async fn write_game(
    store: &Store,
    format: Format,
    record: &GameRecord,
    out: &mut impl Write,
) -> Result {
    match format {
        Format::Pgn => {
            let ((_, game), analysis) =
                (load_game(store, record).await?, store.analysis(record.id).await?);
            out.write_all(pgn_of(record, &game, analysis.as_ref()).as_bytes())?;
        }
        Format::Jsonl => {
            let game = GameWithEvents {
                game: record.into(),
                events: Veil::of(record).over(store.events(record.id).await?),
            };
            serde_json::to_writer(&mut *out, &game).map_err(io::Error::from)?;
            writeln!(out)?;
        }
        _ => {
            let game = json!(GameView::from(record));
            let value = |column| game.pointer(&format!("/{column}")).unwrap_or(&Value::Null);
            show::csv_row(out, CSV_COLUMNS.iter().map(value))?;
        }
    }
    Ok(())
}
