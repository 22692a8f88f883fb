use plyground_app::Result;

use crate::{flags::LeaderboardFlags, shell::Shell, show};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  plyground compare openai/gpt-5.5,effort=high openai/gpt-5.5,effort=low"
)]
pub(crate) struct Args {
    /// A player's name on the leaderboard
    a: String,
    /// Another
    b: String,

    #[command(flatten)]
    choice: LeaderboardFlags,
}

pub(crate) async fn run(Shell { app, output, .. }: &Shell, args: Args) -> Result {
    output.show(&app.compare(&args.a, &args.b, &args.choice.into()).await?, show::comparison)
}
