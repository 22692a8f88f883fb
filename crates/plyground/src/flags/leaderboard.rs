use std::path::PathBuf;

use plyground_app::{Result, leaderboards::Choice};
use plyground_arena::records::{ENGINES_LEADERBOARD, Leaderboard};
use plyground_game::TimeControl;
use plyground_players::{Protocol, did_you_mean};
use plyground_store::IMPORTED_LEADERBOARD;
use strum::VariantArray;

#[derive(clap::Args)]
pub(crate) struct LeaderboardFlags {
    /// A protocol, engines or imported [default: every board with games]
    #[arg(long, value_name = "NAME", value_parser = leaderboard_name)]
    board: Option<String>,

    /// The protocol's major version [default: the latest with games]
    #[arg(long, value_name = "N")]
    era: Option<u32>,

    /// Only the engine games at this time control, such as movetime:100
    #[arg(long, value_name = "CONTROL")]
    time_control: Option<TimeControl>,

    /// Where the elo_* files are kept, anchors among them
    #[arg(long, value_name = "DIR", default_value = "results")]
    output_dir: PathBuf,
}

impl From<LeaderboardFlags> for Choice {
    fn from(flags: LeaderboardFlags) -> Choice {
        let mut choice = Choice::default();
        choice.name = flags.board;
        choice.era = flags.era;
        choice.time_control = flags.time_control;
        choice.folder = Some(flags.output_dir);
        choice
    }
}

fn leaderboard_name(text: &str) -> Result<String, String> {
    let known: Vec<_> = Protocol::VARIANTS
        .iter()
        .map(Protocol::to_string)
        .chain([ENGINES_LEADERBOARD, IMPORTED_LEADERBOARD].map(String::from))
        .collect();
    let name = text.to_lowercase();
    if known.iter().any(|known| known == Leaderboard::stored_name(&name)) {
        Ok(name)
    } else {
        Err(did_you_mean(text, &known))
    }
}
