use plyground_app::Result;

use crate::{flags::LeaderboardFlags, shell::Shell, show};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  plyground compare openai/gpt-5.5,effort=high openai/gpt-5.5,effort=low"
)]
pub(crate) struct Args {
    /// A player's name on the leaderboard, or NAME@BOARD
    a: String,
    /// Another
    b: String,

    #[command(flatten)]
    choice: LeaderboardFlags,
}

pub(crate) async fn run(Shell { app, output, .. }: &Shell, args: Args) -> Result {
    let (app, choice) = args.choice.apply(app).await?;
    output.show(&app.compare(&args.a, &args.b, &choice).await?, show::comparison)
}
