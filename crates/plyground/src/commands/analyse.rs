use plyground_app::Result;
use plyground_store::GameId;
use tokio_util::sync::CancellationToken;

use crate::{
    flags::{AnalysisFlags, SelectionFlags},
    shell::Shell,
    show,
};

#[derive(clap::Args)]
#[command(
    after_help = "Afterwards `games show` marks the errors, `export --format pgn` is annotated, and the
leaderboard shows accuracy.

Examples:
  plyground analyse
  plyground analyse 12 13 --nodes 1000000"
)]
pub(crate) struct Args {
    /// The games' numbers [default: every finished game that has no analysis]
    #[arg(conflicts_with_all = ["tag", "run", "since"])]
    games: Vec<GameId>,

    #[command(flatten)]
    engine: AnalysisFlags,

    #[command(flatten)]
    selection: SelectionFlags,
}

pub(crate) async fn run(shell: &Shell, args: Args) -> Result {
    let watcher = shell.watcher_until(CancellationToken::new(), true);
    let app = args.selection.narrow(&shell.app).await?;
    let analysed = app.analyse(&args.games, &args.engine.options(), &watcher).await?;
    shell.output.show(&analysed, show::analysed)
}
