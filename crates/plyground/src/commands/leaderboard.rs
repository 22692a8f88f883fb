use std::{
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use clap::ValueEnum;
use plyground_app::{
    Error, Result,
    leaderboards::{Leaderboards, PaperFormat},
    text::plural,
};
use serde_json::json;

use crate::{
    flags::LeaderboardFlags, interrupt, shell::Shell, show, show::Output, terminal, tui,
    tui::Screen,
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  plyground leaderboard
  plyground leaderboard --tag paper --no-rungs --format latex --output table.tex
  plyground leaderboard --board imported --anchor 'Stockfish ELO1500=1500'")]
pub(crate) struct Args {
    /// Fix a rating on the --board given, else on engines; it is remembered
    #[arg(long, value_name = "NAME=ELO", value_parser = anchor)]
    anchor: Vec<(String, f64)>,

    /// Print a plain table, even on a terminal
    #[arg(long)]
    no_tui: bool,

    /// Write it for a paper [default: by the ending of --output]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,

    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Leave out the ladder's rungs
    #[arg(long)]
    no_rungs: bool,

    #[command(flatten)]
    choice: LeaderboardFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "markdown")]
    Md,
    Csv,
    #[value(alias = "tex")]
    Latex,
    Svg,
}

pub(crate) async fn run(Shell { app, output, .. }: &Shell, args: Args) -> Result {
    let file = args.output.as_deref().filter(|path| path.as_os_str() != "-");
    let format = args.format.map(Ok).or(file.map(Format::of_file)).transpose()?;
    let (app, mut choice) = args.choice.apply(app).await?;
    choice.no_rungs = args.no_rungs;
    let mut leaderboards = app.leaderboards(&choice, &args.anchor).await?;
    leaderboards.hint.iter().for_each(|hint| terminal::note(hint.worded(output)));
    if let Some(format) = format {
        return write(output, &leaderboards, format.into(), file).await;
    }
    let is_interactive = !(output.json || args.no_tui || leaderboards.views.is_empty())
        && io::stdout().is_terminal();
    if let Some(screen) = is_interactive.then(Screen::take).flatten() {
        let shutdown = interrupt::listen_with_grace(Duration::ZERO)?;
        tui::edit_anchors(screen, &app, &mut leaderboards, &shutdown.drain).await?;
    }
    output.show(&leaderboards, |all| show::leaderboards(output, all))
}

/// With `--json`, the leaderboards are printed too, with the text unless that goes to a file.
async fn write(
    output: &Output,
    leaderboards: &Leaderboards,
    format: PaperFormat,
    file: Option<&Path>,
) -> Result {
    if leaderboards.views.is_empty() && leaderboards.puzzles.is_empty() {
        tracing::warn!("there are no ranked games there");
    }
    let Some(path) = file else {
        let content = leaderboards.written_as(format)?;
        let mut document = json!(leaderboards);
        document["content"] = content.as_str().into();
        return output.show(&document, |_| Ok(io::stdout().write_all(content.as_bytes())?));
    };
    leaderboards.write(format, path).await?;
    output.show(leaderboards, |Leaderboards { views, puzzles, .. }| {
        terminal::note(format!(
            "Wrote {} to {}",
            plural(views.len() + puzzles.len(), "board"),
            path.display()
        ));
        Ok(())
    })
}

impl Format {
    fn of_file(path: &Path) -> Result<Format> {
        let ending = path.extension().unwrap_or_default().to_string_lossy();
        Format::from_str(&ending, true).map_err(|_| {
            let cause = format!("the name '{}' does not say which format to write", path.display());
            Error::bad_input(cause, "give --format md, csv, latex or svg")
        })
    }
}

impl From<Format> for PaperFormat {
    fn from(format: Format) -> PaperFormat {
        match format {
            Format::Md => PaperFormat::Markdown,
            Format::Csv => PaperFormat::Csv,
            Format::Latex => PaperFormat::Latex,
            Format::Svg => PaperFormat::Svg,
        }
    }
}

fn anchor(text: &str) -> Result<(String, f64), String> {
    let parsed = text
        .rsplit_once('=')
        .and_then(|(name, elo)| Some((name.trim().to_owned(), elo.trim().parse::<f64>().ok()?)));
    parsed
        .filter(|(name, elo)| !name.is_empty() && elo.abs() <= 10_000.0)
        .ok_or_else(|| "write it like stockfish=3200".to_owned())
}
