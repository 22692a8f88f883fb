use std::path::{Path, PathBuf};

use plyground_arena::{Calibration, Purpose};
use plyground_engine::Ladder;

use crate::{
    app::App,
    error::{Error, Result},
    flags::{ModelFlags, PlayFlags, up_to},
    launch::{self, NewRun},
    text,
};

#[derive(clap::Args)]
#[command(
    after_help = "Each rung plays the next, and three play Stockfish at UCI_Elo 1350. No model is called. The
ladder that this release ships is not changed.

Examples:
  plyground calibrate --games 40 --db calibration.sqlite3
  plyground calibrate --seed 1 --db calibration.sqlite3 --json > crates/engine/ladder.json"
)]
pub(crate) struct Args {
    /// Games for each step; the default measures a step to within 20 Elo
    #[arg(long, value_name = "N", default_value_t = 1_500, value_parser = up_to::<20_000>)]
    games: u32,

    /// Measure the rungs of this table, written as --json writes one [default: the shipped ladder]
    #[arg(long, value_name = "FILE")]
    rungs: Option<PathBuf>,

    #[command(flatten)]
    play: PlayFlags,
}

pub(crate) async fn run(app: &App, mut args: Args) -> Result {
    let ladder = args.rungs.as_deref().map_or_else(|| Ok(Ladder::shipped().clone()), read_ladder);
    let ladder = ladder.map_err(|problem| Error::BadInput(format!("--rungs: {problem}")))?;
    let stockfish = app.stockfish(args.play.stockfish.clone())?;
    let seed = args.play.fix_seed();
    let Calibration { players, fixtures } =
        Calibration::plan(&ladder, &stockfish, args.games as usize, seed, &args.play.setup(None));
    let (play, models) = (&args.play, &ModelFlags::default());
    launch::start(
        app,
        NewRun {
            command: Calibration::COMMAND,
            players,
            fixtures,
            files: None,
            purpose: Purpose::Match,
            play,
            models,
        },
    )
    .await
}

fn read_ladder(path: &Path) -> std::result::Result<Ladder, String> {
    let ladder: Ladder = serde_json::from_str(&text::read(path)?)
        .map_err(|error| format!("'{}': {error}", path.display()))?;
    if ladder.rungs.is_empty() {
        Err(format!("'{}' lists no rungs", path.display()))
    } else {
        Ok(ladder)
    }
}
