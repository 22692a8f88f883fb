use std::path::PathBuf;

use plyground_app::{Result, backup::Restored, text::plural};

use crate::{shell::Shell, show};

#[derive(clap::Args)]
#[command(
    after_help = "The database that --db names must hold no runs. All of the backup arrives, or none.

Example, from a laptop to a server:
  plyground backup --output move.sqlite3
  plyground restore move.sqlite3 --db postgres://plyground@db.example/plyground"
)]
pub(crate) struct Args {
    /// A file that `backup` wrote
    path: PathBuf,
}

pub(crate) async fn run(Shell { app, output, .. }: &Shell, Args { path }: Args) -> Result {
    output.show(&app.restore(&path).await?, |Restored { runs, games, .. }| {
        let [runs, games] = [plural(*runs, "run"), plural(*games, "game")];
        show::line(format!("Restored {runs} and {games} into {}.", app.location()))
    })
}
