use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use plyground_app::{App, Result, tag::Tag};
use plyground_store::{RunId, Selection, now_ms};

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub(crate) struct SelectionFlags {
    /// Only the runs with this tag; if repeated, with any of them
    #[arg(long, value_delimiter = ',')]
    tag: Vec<Tag>,

    /// Only the run of this number; may be repeated
    #[arg(long, value_delimiter = ',')]
    run: Vec<RunId>,

    /// A date or time in UTC (2026-03-01, 2026-03-01T14:00), or an age (2h, 7d)
    #[arg(long, value_name = "WHEN", value_parser = since)]
    since: Option<i64>,
}

impl SelectionFlags {
    /// The view of `app` that has only the selected games.
    pub(crate) async fn narrow(&self, app: &App) -> Result<App> {
        let mut selection = Selection::default();
        selection.tags = Tag::texts(&self.tag);
        selection.runs = self.run.clone();
        selection.since = self.since;
        app.narrowed(&selection).await
    }
}

fn since(text: &str) -> Result<i64, String> {
    let in_utc = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    let ago =
        || now_ms().checked_sub(humantime::parse_duration(text).ok()?.as_millis().try_into().ok()?);
    let moment = text.parse::<Timestamp>().ok().or_else(in_utc).map(Timestamp::as_millisecond);
    moment.or_else(ago).ok_or_else(|| "give a date like 2026-03-01, or an age like 7d".to_owned())
}
