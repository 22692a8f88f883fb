use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A day. It keeps sums of times far from overflow.
const LONGEST_MS: u64 = 86_400_000;

/// How long engines may think.
///
/// ```
/// let read = |text: &str| text.parse::<plyground_game::TimeControl>().map(|read| read.to_string());
/// assert_eq!(read("60000+500").as_deref(), Ok("clock:60000+500"));
/// assert_eq!(read("50").as_deref(), Ok("movetime:50"));
/// assert!(read("nodes:0").is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String", description = "Like movetime:50, clock:60000+500 or nodes:1000.")]
pub enum TimeControl {
    Movetime { ms: u64 },
    Clock { ms: u64, increment_ms: u64 },
    Nodes(u64),
}

/// A time control, and how strictly it is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timing {
    pub control: TimeControl,
    /// An engine is told that the clocks show this much less.
    pub overhead_ms: u64,
    /// It loses once it has overrun its time by more than this.
    pub margin_ms: u64,
    /// How long a search by nodes may take.
    pub timeout_ms: u64,
}

impl FromStr for TimeControl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<TimeControl, &'static str> {
        let number = |text: &str, least, most| {
            text.trim().parse::<u64>().ok().filter(|number| (least..=most).contains(number))
        };
        let clock = |ms, increment| {
            let increment_ms = number(increment, 0, LONGEST_MS)?;
            Some(TimeControl::Clock { ms: number(ms, 1, LONGEST_MS)?, increment_ms })
        };
        let text = text.to_ascii_lowercase();
        let (kind, amount) = text.split_once(':').unwrap_or(("", &text));
        let read = match (kind.trim(), amount.split_once('+')) {
            ("" | "clock", Some((ms, increment))) => clock(ms, increment),
            ("clock", None) => clock(amount, "0"),
            ("" | "movetime", None) => {
                number(amount, 1, LONGEST_MS).map(|ms| TimeControl::Movetime { ms })
            }
            ("nodes", None) => number(amount, 1, u32::MAX.into()).map(TimeControl::Nodes),
            _ => None,
        };
        read.ok_or("write it like movetime:50, clock:60000+500 or nodes:1000, in milliseconds")
    }
}

impl fmt::Display for TimeControl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            TimeControl::Movetime { ms } => write!(f, "movetime:{ms}"),
            TimeControl::Clock { ms, increment_ms } => write!(f, "clock:{ms}+{increment_ms}"),
            TimeControl::Nodes(nodes) => write!(f, "nodes:{nodes}"),
        }
    }
}

impl TryFrom<String> for TimeControl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<TimeControl, &'static str> {
        text.parse()
    }
}

impl From<TimeControl> for String {
    fn from(control: TimeControl) -> String {
        control.to_string()
    }
}
