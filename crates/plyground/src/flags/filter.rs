use plyground_app::{App, Result};
use plyground_game::{Ending, GameResult};
use plyground_players::did_you_mean;
use plyground_store::GameFilter;
use strum::VariantArray;

use super::SelectionFlags;

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub(crate) struct FilterFlags {
    /// Part of either player's name
    #[arg(long, value_name = "NAME")]
    player: Option<String>,

    /// 1-0, 0-1, 1/2-1/2 or *
    #[arg(long, value_parser = result)]
    result: Option<GameResult>,

    /// Such as checkmate or illegal_move
    #[arg(long, value_parser = ending)]
    ending: Option<Ending>,

    /// Only the newest N
    #[arg(long, value_name = "N")]
    limit: Option<u32>,

    #[command(flatten)]
    selection: SelectionFlags,
}

impl FilterFlags {
    /// The view of `app` to look in, and what to look for.
    pub(crate) async fn apply(self, app: &App) -> Result<(App, GameFilter)> {
        let FilterFlags { player, result, ending, limit, selection } = self;
        let newest = limit.is_some();
        let filter = GameFilter { player, result, ending, limit, newest, ..GameFilter::default() };
        Ok((selection.narrow(app).await?, filter))
    }
}

fn result(text: &str) -> Result<GameResult, String> {
    match text {
        "draw" | "1/2" | "½-½" => Ok(GameResult::Draw),
        _ => text.parse().map_err(|_| "choose from 1-0, 0-1, 1/2-1/2, *".to_owned()),
    }
}

fn ending(text: &str) -> Result<Ending, String> {
    let known: Vec<&str> = Ending::VARIANTS.iter().map(Into::into).collect();
    text.to_lowercase().replace('-', "_").parse().map_err(|_| did_you_mean(text, &known))
}
