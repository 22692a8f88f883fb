use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use plyground_app::Result;
use plyground_game::{Ending, GameResult};
use plyground_players::did_you_mean;
use plyground_store::{GameFilter, RunId, now_ms};
use strum::VariantArray;

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub(crate) struct FilterFlags {
    /// Part of either player's name
    #[arg(long, value_name = "NAME")]
    player: Option<String>,

    /// A run's number
    #[arg(long)]
    run: Option<RunId>,

    /// 1-0, 0-1, 1/2-1/2 or *
    #[arg(long, value_parser = result)]
    result: Option<GameResult>,

    /// Such as checkmate or illegal_move
    #[arg(long, value_parser = ending)]
    ending: Option<Ending>,

    /// A date or time in UTC (2026-03-01, 2026-03-01T14:00), or an age (2h, 7d)
    #[arg(long, value_name = "WHEN", value_parser = since)]
    since: Option<i64>,

    /// Only the newest N
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
}

impl From<FilterFlags> for GameFilter {
    fn from(FilterFlags { player, run, result, ending, since, limit }: FilterFlags) -> GameFilter {
        let newest = limit.is_some();
        GameFilter { player, run, result, ending, since, limit, newest, ..GameFilter::default() }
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

fn since(text: &str) -> Result<i64, String> {
    let in_utc = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    let ago =
        || now_ms().checked_sub(humantime::parse_duration(text).ok()?.as_millis().try_into().ok()?);
    let moment = text.parse::<Timestamp>().ok().or_else(in_utc).map(Timestamp::as_millisecond);
    moment.or_else(ago).ok_or_else(|| "give a date like 2026-03-01, or an age like 7d".to_owned())
}
