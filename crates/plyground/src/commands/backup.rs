use std::path::PathBuf;

use plyground_app::{
    Result,
    backup::{Backup, BackupOptions},
    text::{count, plural},
};

use crate::{shell::Shell, show};

#[derive(clap::Args)]
#[command(
    after_help = "The file is a SQLite database, whichever kind it was taken from. It never replaces another.

Example:
  plyground backup --verify"
)]
pub(crate) struct Args {
    /// The file to write, or a folder for it [default: backups/plyground-DATE-TIME.sqlite3]
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,

    /// Restore it into a scratch database, and compare every row
    #[arg(long)]
    verify: bool,

    /// Leave out who uses the database, so that a developer can have the rest
    #[arg(long)]
    scrub: bool,
}

pub(crate) async fn run(Shell { app, output, .. }: &Shell, args: Args) -> Result {
    let mut options = BackupOptions::default();
    options.output = args.output;
    options.verify = args.verify;
    options.scrub = args.scrub;
    output.show(
        &app.backup(&options).await?,
        |Backup { output, games, bytes, verified, .. }| {
            let verified = if *verified { " It restores to the same rows." } else { "" };
            let games = plural(*games, "game");
            show::line(format!("Wrote {games} to {output}, in {} bytes.{verified}", count(*bytes)))
        },
    )
}
