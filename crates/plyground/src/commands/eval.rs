use std::path::PathBuf;

use plyground_app::{
    Result,
    runs::{EvalOptions, Opponents},
};
use plyground_game::Side;
use plyground_players::did_you_mean;

use crate::{
    flags::{MOST_GAMES, ModelFlags, PlayFlags, up_to},
    shell::Shell,
};

const DEFAULT_GAMES: u32 = 3;
const DEFAULT_LEVELS: [u8; 4] = [1, 5, 10, 20];
const MATRIX_FLAGS: [&str; 3] = ["stockfish_levels", "epochs", "task_args"];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  plyground eval --model openai/gpt-6-luna --elo 1500 --color both --games 10 --budget 5
  plyground eval --model smollm2 --base-url http://127.0.0.1:8080/v1 --games 2
  plyground eval --model scripted --stockfish-levels 1,5 --epochs 2")]
pub(crate) struct Args {
    /// The player to evaluate
    #[arg(long, value_name = "SPEC", default_value = "gpt-6-luna")]
    model: String,

    /// Stockfish's strength; one outside its range is moved to the nearest [default: its lowest]
    #[arg(long, value_name = "N", allow_negative_numbers = true, conflicts_with = "opponent", conflicts_with_all = MATRIX_FLAGS)]
    elo: Option<i64>,

    /// Another opponent than Stockfish
    #[arg(long, value_name = "SPEC", conflicts_with_all = MATRIX_FLAGS)]
    opponent: Option<String>,

    /// The model's colour; with both, colours alternate [default: white, or both in a matrix]
    #[arg(long, ignore_case = true, alias = "colour")]
    color: Option<Color>,

    /// Games in all [default: 3]
    #[arg(long, value_name = "N", value_parser = up_to::<MOST_GAMES>, conflicts_with_all = MATRIX_FLAGS)]
    games: Option<u32>,

    /// Play the matrix of these skill levels × both colours × epochs [default: 1,5,10,20]
    #[arg(long, value_name = "LEVELS", value_parser = levels, num_args = 0..=1, default_missing_value = "1,5,10,20")]
    stockfish_levels: Option<Levels>,

    /// Play the matrix this many times [default: 1]
    #[arg(long, value_name = "N", value_parser = up_to::<2_000>)]
    epochs: Option<u32>,

    /// Play the matrix, set as in Inspect: stockfish_levels=[1,5] or stockfish_path=PATH
    #[arg(short = 'T', value_name = "KEY=VALUE", value_parser = task_arg)]
    task_args: Vec<TaskArg>,

    /// Start the games from these lines of UCI moves, PGN or EPD; a model's are ranked on a board of their own
    #[arg(long, value_name = "FILE")]
    openings_file: Option<PathBuf>,

    /// Where the PGN files go
    #[arg(long, value_name = "DIR", default_value = EvalOptions::USUAL_PGN_DIR)]
    output_dir: PathBuf,

    #[command(flatten)]
    play: PlayFlags,

    #[command(flatten)]
    models: ModelFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Color {
    White,
    Black,
    Both,
}

#[derive(Clone)]
struct Levels(Vec<u8>);

#[derive(Clone)]
enum TaskArg {
    Levels(Levels),
    Path(PathBuf),
}

pub(crate) async fn run(shell: &Shell, args: Args) -> Result {
    let is_matrix =
        args.stockfish_levels.is_some() || args.epochs.is_some() || !args.task_args.is_empty();
    let mut options = args.play.options(Some(&args.models))?;
    let mut levels = args.stockfish_levels;
    for task_arg in args.task_args {
        match task_arg {
            TaskArg::Levels(given) => levels = levels.or(Some(given)),
            TaskArg::Path(path) => options.stockfish = options.stockfish.or(Some(path)),
        }
    }
    let games = args.games.unwrap_or(DEFAULT_GAMES) as usize;
    let opponents = match args.opponent {
        _ if is_matrix => Opponents::Levels {
            levels: levels.map_or(DEFAULT_LEVELS.to_vec(), |levels| levels.0),
            epochs: args.epochs.unwrap_or(1) as usize,
        },
        Some(spec) => Opponents::Other { spec, games },
        None => Opponents::Stockfish { elo: args.elo, games },
    };
    let mut eval = EvalOptions::new(args.model, opponents);
    eval.openings_file = args.openings_file;
    eval.pgn_dir = args.output_dir;
    eval.sides = args.color.map(|color| match color {
        Color::White => vec![Side::White],
        Color::Black => vec![Side::Black],
        Color::Both => Side::BOTH.to_vec(),
    });

    let watcher = shell.watcher(args.play.run.no_tui)?;
    // Warnings from before the first game belong in the log too.
    shell.log_file.hold();
    shell.conclude(shell.app.eval(&eval, &options, &watcher).await?).await
}

/// `1,5,10`, `[1, 5, 10]` or `1 5 10`.
fn levels(text: &str) -> Result<Levels, String> {
    let mut levels = Vec::new();
    for word in text.split([',', ' ', '[', ']', '"', '\'']).filter(|word| !word.is_empty()) {
        match word.parse() {
            Ok(level) if levels.contains(&level) => {
                return Err(format!("{level} is there twice; use --epochs to repeat"));
            }
            Ok(level @ 0..=20) => levels.push(level),
            _ => return Err(format!("'{word}' is not a skill level; give numbers from 0 to 20")),
        }
    }
    if levels.is_empty() {
        Err("give at least one level, like 1,5".to_owned())
    } else {
        Ok(Levels(levels))
    }
}

fn task_arg(text: &str) -> Result<TaskArg, String> {
    match text.split_once('=').unwrap_or((text, "")) {
        ("stockfish_levels", list) => levels(list).map(TaskArg::Levels),
        ("stockfish_path", path) => Ok(TaskArg::Path(path.into())),
        (key, _) => Err(did_you_mean(key, &["stockfish_levels", "stockfish_path"])),
    }
}
