use std::{fmt, str::FromStr};

use jiff::{civil::DateTime, tz::TimeZone};
use serde::Deserialize;

use crate::records::timestamp;

/// Times in UTC, as cron writes them: five fields, or six with the seconds first.
///
/// ```
/// let nightly: plyground_arena::Cron = "30 2 * * *".parse().expect("it is valid");
/// assert_eq!(nightly.next_after(0), Some(150 * 60_000));
/// assert!("0 0 30 2 *".parse::<plyground_arena::Cron>().is_err());
/// ```
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Cron(croner::Cron);

impl Cron {
    /// Both are in milliseconds since the Unix epoch.
    pub fn next_after(&self, ms: i64) -> Option<i64> {
        let start: DateTime = TimeZone::UTC.to_datetime(timestamp(ms / 1_000 * 1_000));
        let next = self.0.find_next_occurrence(&start, false).ok()?;
        Some(TimeZone::UTC.to_timestamp(next).ok()?.as_millisecond())
    }
}

impl FromStr for Cron {
    type Err = String;

    fn from_str(text: &str) -> Result<Cron, String> {
        let fix = "write it like '0 3 * * *', which is 03:00 UTC each day";
        let cron = Cron(text.trim().parse().map_err(|error| format!("{error}; {fix}"))?);
        cron.next_after(plyground_store::now_ms())
            .map(|_| cron)
            .ok_or(format!("that time never comes; {fix}"))
    }
}

impl TryFrom<String> for Cron {
    type Error = String;

    fn try_from(text: String) -> Result<Cron, String> {
        text.parse()
    }
}

impl fmt::Display for Cron {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str())
    }
}
