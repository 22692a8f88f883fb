use std::path::PathBuf;

use plyground_arena::{Anchors, Board, ENGINES_BOARD, Row, load_boards, near_matches};
use plyground_game::TimeControl;
use plyground_players::{Protocol, did_you_mean};
use plyground_store::IMPORTED_BOARD;
use serde::Serialize;
use strum::VariantArray;

use super::import::chessbench;
use crate::{
    app::App,
    board_files::BoardFiles,
    error::{Error, Result},
    files::writable_folder,
    show,
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  plyground leaderboard
  plyground leaderboard --board imported --anchor 'Stockfish ELO1500=1500'")]
pub(crate) struct Args {
    #[command(flatten)]
    choice: BoardChoice,

    /// Fix a rating on the --board given, else on engines; it is remembered
    #[arg(long, value_name = "NAME=ELO", value_parser = anchor)]
    anchor: Vec<(String, f64)>,

    /// Print a plain table, even on a terminal
    #[arg(long)]
    no_tui: bool,
}

#[derive(clap::Args)]
pub(crate) struct BoardChoice {
    /// A protocol, engines or imported [default: every board with games]
    #[arg(long, value_name = "NAME", value_parser = board_name)]
    board: Option<String>,

    /// The protocol's major version [default: the latest with games]
    #[arg(long, value_name = "N")]
    era: Option<u32>,

    /// Only the engine games at this time control, such as movetime:100
    #[arg(long, value_name = "CONTROL")]
    time_control: Option<TimeControl>,

    /// Where the elo_* files are kept, anchors among them
    #[arg(long, value_name = "DIR", default_value = "results")]
    pub(crate) output_dir: PathBuf,
}

#[derive(Serialize)]
struct BoardView<'a> {
    name: &'a str,
    era: u32,
    anchors: Anchors,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Document<'a> {
    boards: Vec<BoardView<'a>>,
}

impl BoardChoice {
    pub(crate) async fn load(&self, app: &App) -> Result<Vec<Board>> {
        let mut boards = load_boards(app.store().await?, self.time_control).await?;
        boards.retain(|board| {
            self.board.as_ref().is_none_or(|name| *name == board.name)
                && self.era.is_none_or(|era| era == board.era)
        });
        // They come by name and era, so this keeps the latest of each.
        boards.reverse();
        boards.dedup_by(|older, newer| older.name == newer.name);
        boards.reverse();
        Ok(boards)
    }
}

pub(crate) async fn run(app: &App, args: Args) -> Result {
    let folder = writable_folder(&args.choice.output_dir, "choose another --output-dir")?;
    let boards = args.choice.load(app).await?;
    chessbench::mention_if_not_imported(app).await;
    let anchored_board = args.choice.board.as_deref().unwrap_or(ENGINES_BOARD);
    if let Some((name, _)) =
        args.anchor.first().filter(|_| boards.iter().all(|board| board.name != anchored_board))
    {
        return Err(Error::BadInput(format!(
            "the anchor '{name}' matches nobody, as the '{anchored_board}' board has no games; choose another with --board ({})",
            near_matches(name, &boards)
        )));
    }

    // Every anchor is checked before any file is written.
    let mut views = Vec::new();
    for board in &boards {
        let files = BoardFiles::new(&folder, &board.name);
        let mut anchors = files.read_anchors()?;
        for name in anchors.0.keys().filter(|name| board.find(name).is_empty()) {
            let (file, near) = (files.anchors.display(), near_matches(name, [board]));
            tracing::warn!(
                "the anchor '{name}' in {file} matches nobody on the '{}' board; {near}",
                board.name
            );
        }
        let mut in_force = BoardFiles::anchors_on(&folder, board)?;
        for (name, elo) in args.anchor.iter().filter(|_| board.name == anchored_board) {
            anchors.set(name, *elo);
            in_force.set(name, *elo);
        }
        let rows = board.rank(&in_force).map_err(Error::BadInput)?.rows();
        views.push(BoardView { name: &board.name, era: board.era, anchors, rows });
    }
    // The files are of the whole latest era, which a look at anything less must not replace.
    let is_whole = args.choice.era.is_none() && args.choice.time_control.is_none();
    for view in views.iter().filter(|_| is_whole) {
        BoardFiles::new(&folder, view.name).write(&view.anchors, &view.rows)?;
    }
    if args.choice.board.is_none() && views.iter().all(|view| view.name != ENGINES_BOARD) {
        BoardFiles::new(&folder, ENGINES_BOARD).write_if_absent()?;
    }

    match views.as_slice() {
        _ if app.json => show::json(&Document { boards: views }),
        [] => show::line(format!(
            "No ranked games there yet. Try: {}",
            app.command_line("rate --model scripted")
        )),
        _ => views.iter().try_for_each(|view| show::leaderboard(view.name, view.era, &view.rows)),
    }
}

fn board_name(text: &str) -> std::result::Result<String, String> {
    let known: Vec<_> = Protocol::VARIANTS
        .iter()
        .map(Protocol::to_string)
        .chain([ENGINES_BOARD, IMPORTED_BOARD].map(String::from))
        .collect();
    let name = text.to_lowercase();
    if known.iter().any(|known| known == name.trim_end_matches("-scripted")) {
        Ok(name)
    } else {
        Err(did_you_mean(text, &known))
    }
}

fn anchor(text: &str) -> std::result::Result<(String, f64), String> {
    let parsed = text
        .rsplit_once('=')
        .and_then(|(name, elo)| Some((name.trim().to_owned(), elo.trim().parse::<f64>().ok()?)));
    parsed
        .filter(|(name, elo)| !name.is_empty() && elo.abs() <= 10_000.0)
        .ok_or_else(|| "write it like stockfish=3200".to_owned())
}
