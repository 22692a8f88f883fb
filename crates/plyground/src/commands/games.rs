use std::{
    io::{self, BufWriter, Write},
    time::Duration,
};

use plyground_app::{Error, Result, games::GameReport};
use plyground_store::GameId;

use crate::{flags::FilterFlags, interrupt, shell::Shell, show, tui, tui::Screen};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List games, oldest first
    #[command(
        after_help = "Example:\n  plyground games list --player gpt --ending illegal_move --since 7d"
    )]
    List(FilterFlags),
    /// Show one game, move by move
    #[command(
        after_help = "Examples:\n  plyground games show 12 --step\n  plyground games show 12 --calls --json"
    )]
    Show {
        /// The game's number
        id: GameId,
        /// Add each call's exact request and response
        #[arg(long)]
        calls: bool,
        /// Add the prompts, reasoning, replies and engine lines (JSON always has them)
        #[arg(long)]
        transcript: bool,
        /// Step through it on a board, with the arrow keys
        #[arg(long, conflicts_with_all = ["calls", "transcript"])]
        step: bool,
    },
}

pub(crate) async fn run(Shell { app, output, .. }: &Shell, command: Command) -> Result {
    match command {
        Command::List(filter) => {
            let (app, filter) = filter.apply(app).await?;
            output.show(&app.games(filter).await?, |list| match &list.games[..] {
                [] => show::line(format!("No such games in {}.", app.location())),
                games => show::game_table(games),
            })
        }
        Command::Show { id, step: true, .. } => {
            let GameReport { record, game, analysis, .. } = app.game(id).await?;
            let shutdown = interrupt::listen_with_grace(Duration::ZERO)?;
            let screen = Screen::take()
                .ok_or_else(|| Error::bad_input("--step needs a terminal", "drop it"))?;
            tui::step_through(screen, &record, &game, analysis.as_ref(), &shutdown.drain).await;
            Ok(())
        }
        Command::Show { id, calls, .. } if output.json => {
            let mut out = BufWriter::new(io::stdout());
            app.write_game(id, calls, &mut out).await?;
            Ok(out.flush()?)
        }
        Command::Show { id, calls, transcript, .. } => {
            show::game_details(&app.game(id).await?, transcript)?;
            if calls {
                app.calls(id).await?.try_for_each(|call| show::call(&call?))?;
            }
            Ok(())
        }
    }
}
