use plyground_app::{Result, history::Renamed};

use crate::{shell::Shell, show};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Change what a player is called, in past runs and later ones; no rating changes
    #[command(
        after_help = "Example:\n  plyground players rename ckpt,revision=step-900 'Ours (SFT)'"
    )]
    Rename {
        /// As a leaderboard names it, or its contestant
        old: String,
        new: String,
    },
}

pub(crate) async fn run(Shell { app, output, .. }: &Shell, command: Command) -> Result {
    let Command::Rename { old, new } = command;
    output.show(&app.rename_player(&old, &new).await?, |Renamed { new, contestants, .. }| {
        contestants
            .iter()
            .try_for_each(|contestant| show::line(format!("{contestant} is now called '{new}'.")))
    })
}
