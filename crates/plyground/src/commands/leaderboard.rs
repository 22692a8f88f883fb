use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    time::Duration,
};

use plyground_arena::{Board, ENGINES_BOARD, load_boards, near_matches};
use plyground_game::TimeControl;
use plyground_players::{Protocol, did_you_mean};
use plyground_store::IMPORTED_BOARD;
use serde_json::json;
use strum::VariantArray;

use super::import::chessbench;
use crate::{
    app::App,
    board_files::{BoardFiles, Sheet},
    error::{Error, Result},
    files::writable_folder,
    interrupt, show,
    tui::{self, Screen},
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
    let is_whole = args.choice.era.is_none() && args.choice.time_control.is_none();
    let new_anchors =
        |board: &Board| if board.name == anchored_board { args.anchor.as_slice() } else { &[] };
    let sheets =
        boards.iter().map(|board| Sheet::new(board, &folder, is_whole, new_anchors(board)));
    let mut sheets = sheets.collect::<Result<Vec<_>>>()?;
    sheets.iter().try_for_each(|sheet| sheet.save().map(drop))?;
    if args.choice.board.is_none() && sheets.iter().all(|sheet| sheet.name != ENGINES_BOARD) {
        BoardFiles::new(&folder, ENGINES_BOARD).write_if_absent()?;
    }

    let is_interactive =
        !(app.json || args.no_tui || sheets.is_empty()) && io::stdout().is_terminal();
    if let Some(screen) = is_interactive.then(Screen::take).flatten() {
        let [stop, _] = interrupt::listen_with_grace(Duration::ZERO)?;
        tui::edit_anchors(screen, &mut sheets, &stop).await?;
    }
    match sheets.as_slice() {
        _ if app.json => show::json(&json!({"boards": sheets})),
        [] => show::line(format!(
            "No ranked games there yet. Try: {}",
            app.command_line("rate --model scripted")
        )),
        _ => sheets
            .iter()
            .try_for_each(|sheet| show::leaderboard(sheet.name, sheet.era, &sheet.rows)),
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
