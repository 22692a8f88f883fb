use std::{
    io::{self, IsTerminal},
    time::Duration,
};

use plyground_app::Result;

use crate::{flags::LeaderboardFlags, interrupt, shell::Shell, show, terminal, tui, tui::Screen};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  plyground leaderboard
  plyground leaderboard --board imported --anchor 'Stockfish ELO1500=1500'")]
pub(crate) struct Args {
    #[command(flatten)]
    choice: LeaderboardFlags,

    /// Fix a rating on the --board given, else on engines; it is remembered
    #[arg(long, value_name = "NAME=ELO", value_parser = anchor)]
    anchor: Vec<(String, f64)>,

    /// Print a plain table, even on a terminal
    #[arg(long)]
    no_tui: bool,
}

pub(crate) async fn run(Shell { app, output, .. }: &Shell, args: Args) -> Result {
    let mut leaderboards = app.leaderboards(&args.choice.into(), &args.anchor).await?;
    leaderboards.hint.iter().for_each(|hint| terminal::note(hint.worded(output)));
    let is_interactive = !(output.json || args.no_tui || leaderboards.views.is_empty())
        && io::stdout().is_terminal();
    if let Some(screen) = is_interactive.then(Screen::take).flatten() {
        let shutdown = interrupt::listen_with_grace(Duration::ZERO)?;
        tui::edit_anchors(screen, app, &mut leaderboards, &shutdown.drain).await?;
    }
    output.show(&leaderboards, |all| show::leaderboards(output, all))
}

fn anchor(text: &str) -> Result<(String, f64), String> {
    let parsed = text
        .rsplit_once('=')
        .and_then(|(name, elo)| Some((name.trim().to_owned(), elo.trim().parse::<f64>().ok()?)));
    parsed
        .filter(|(name, elo)| !name.is_empty() && elo.abs() <= 10_000.0)
        .ok_or_else(|| "write it like stockfish=3200".to_owned())
}
