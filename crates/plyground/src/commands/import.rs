use std::path::PathBuf;

use plyground_app::{
    Result,
    import::{Imported, Skipped},
    tag::Tag,
    text::plural,
};

use crate::{shell::Shell, show};

#[derive(clap::Args)]
#[command(
    after_help = "A game that cannot be trusted is skipped and named. Importing a file again adds nothing.
Games from PGN or ChessBench are rated on a board of their own. Those of another Plyground
database keep their boards, calls, costs and analyses.

Examples:
  plyground import old_games/ tournament.pgn lichess.pgn.zst
  plyground import colleague.sqlite3 --tag theirs"
)]
pub(crate) struct Args {
    /// PGN files (also .zst, .gz, .bz2 and .zip), folders of them, - for standard input, a Plyground database, backup or postgres:// URL, or a ChessBench competition.sqlite3
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Mark the runs that gain games; may be repeated
    #[arg(long, value_delimiter = ',')]
    tag: Vec<Tag>,
}

pub(crate) async fn run(Shell { app, output, .. }: &Shell, args: Args) -> Result {
    let imported = app.import(&args.paths, &args.tag).await?;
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
