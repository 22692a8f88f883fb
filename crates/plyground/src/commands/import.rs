use std::path::PathBuf;

use plyground_app::{
    Result,
    import::{Imported, Skipped},
    text::plural,
};

use crate::{shell::Shell, show};

#[derive(clap::Args)]
#[command(
    after_help = "A game that cannot be trusted is skipped and named. Importing a file again adds nothing.
Imported games are rated on a board of their own.

Example:
  plyground import old_games/ tournament.pgn lichess.pgn.zst"
)]
pub(crate) struct Args {
    /// PGN files (also .zst, .gz, .bz2 and .zip), folders of them, - for standard input, or a ChessBench competition.sqlite3
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub(crate) async fn run(Shell { app, output, .. }: &Shell, args: Args) -> Result {
    let imported = app.import(&args.paths).await?;
    output
        .show(&imported, |report| if report.failure.is_none() { print(report) } else { Ok(()) })?;
    imported.failure.map_or(Ok(()), Err)
}

fn print(Imported { imported, duplicates, skipped, alike, .. }: &Imported) -> Result {
    for Skipped { file, game, reason, .. } in skipped {
        let game = game.map(|game| format!(", game {game}")).unwrap_or_default();
        show::line(format!("Skipped {file}{game}: {reason}"))?;
    }
    let imported = plural(*imported, "game");
    show::line(format!(
        "Imported {imported}; {duplicates} already there, {} skipped.",
        skipped.len()
    ))?;
    alike.map_or(Ok(()), |alike| {
        show::line(format!(
            "Alike: {} with the tags and moves of another in this import, and not taken for a duplicate of it.",
            plural(alike.get(), "game")
        ))
    })
}
