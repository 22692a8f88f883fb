use std::path::PathBuf;

use plyground_app::{App, Result, leaderboards::Choice};
use plyground_game::TimeControl;

use super::SelectionFlags;

#[derive(clap::Args)]
pub(crate) struct LeaderboardFlags {
    /// Such as a protocol, fen-chess960, engines or imported [default: every board with games]
    #[arg(long, value_name = "NAME")]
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

    #[command(flatten)]
    selection: SelectionFlags,
}

impl LeaderboardFlags {
    /// The view of `app` to rate, and which of its leaderboards.
    pub(crate) async fn apply(self, app: &App) -> Result<(App, Choice)> {
        let mut choice = Choice::default();
        choice.name = self.board.map(|name| name.to_lowercase());
        choice.era = self.era;
        choice.time_control = self.time_control;
        choice.folder = Some(self.output_dir);
        Ok((self.selection.narrow(app).await?, choice))
    }
}
