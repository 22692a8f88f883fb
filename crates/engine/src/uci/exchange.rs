//! Waiting for an engine's answer, and timing it.

use std::time::{Duration, Instant};

use super::{
    Identity,
    process::{Arrival, Process},
    transcript::Transcript,
};

/// No wait is longer, and none is charged for more. So a stall of this machine costs little.
const LONGEST_WAIT: Duration = Duration::from_millis(20);
/// Reading what an engine prints is our work, and so not on its clock. But a flood must end.
const LONGEST_READING: Duration = Duration::from_secs(2);
const QUICK_ANSWER: Duration = Duration::from_micros(300);

/// What an engine can say. Unknown words before one of these are ignored.
const COMMANDS: &[&[u8]] = &[b"info", b"bestmove", b"readyok", b"uciok", b"id", b"option"];

/// Reads up to the lines that start with some words, in their order.
pub(super) struct Exchange {
    pub(super) process: Process,
    pub(super) transcript: Transcript,
    pub(super) identity: Identity,
    awaited: &'static [&'static str],
    pub(super) allowed: Duration,
    /// The time spent waiting for the engine.
    pub(super) charged: Duration,
    reading: Duration,
    /// It has, at some time, sent a `bestmove` that nobody asked for.
    has_strayed: bool,
    /// Its last answer came at once, so the next is not slept for unless it is late.
    is_quick: bool,
}

pub(super) enum Ended {
    /// With the word that follows the last of those awaited.
    Answered(String),
    Exited,
    Late,
}

impl Exchange {
    pub(super) fn new(process: Process) -> Exchange {
        let (transcript, identity, allowed, charged, reading) = Default::default();
        Exchange {
            process,
            transcript,
            identity,
            awaited: &[],
            allowed,
            charged,
            reading,
            has_strayed: false,
            is_quick: false,
        }
    }

    /// `commands` ends with a line break.
    pub(super) fn begin(
        &mut self,
        commands: &str,
        awaited: &'static [&'static str],
        allowed: Duration,
    ) {
        commands.lines().for_each(|line| self.transcript.record('>', line.as_bytes()));
        (self.awaited, self.allowed) = (awaited, allowed);
        self.is_quick = self.charged < QUICK_ANSWER;
        (self.charged, self.reading) = Default::default();
        self.process.write(commands);
    }

    /// Takes the last `bestmove` for a stale one, and awaits the true one in the time that is left.
    pub(super) fn await_another_move(&mut self) {
        self.has_strayed = true;
        self.awaited = &["bestmove"];
    }

    /// Whether its next `bestmove` can be taken for the answer to the next `go`.
    pub(super) fn is_in_step(&self) -> bool {
        !self.has_strayed && !self.process.has_unread_words()
    }

    /// The word that has yet to come.
    pub(super) fn expected(&self) -> &'static str {
        self.awaited.first().copied().unwrap_or_default()
    }

    /// Blocks until the exchange has ended, or for about `longest`.
    pub(super) fn advance(&mut self, longest: Duration) -> Option<Ended> {
        let entered = Instant::now();
        let mut last_woken = entered;
        loop {
            if let Some(answer) = self.read_lines() {
                return Some(Ended::Answered(answer));
            }
            let now = Instant::now();
            self.reading += (now - last_woken).min(LONGEST_WAIT);
            if self.charged > self.allowed || self.reading > self.allowed + LONGEST_READING {
                return Some(Ended::Late);
            }
            let wait = longest.checked_sub(now - entered)?.min(LONGEST_WAIT);
            let wait = wait.min(self.allowed - self.charged + Duration::from_millis(1));
            self.is_quick = self.is_quick && self.process.speaks_at_once();
            let is_ready = self.is_quick || self.process.wait(wait);
            last_woken = Instant::now();
            self.charged += (last_woken - now).min(wait + Duration::from_millis(1));
            if let Arrival::End = self.process.receive(is_ready) {
                return Some(Ended::Exited);
            }
        }
    }

    fn read_lines(&mut self) -> Option<String> {
        while let Some(line) = self.process.next_line() {
            if line.is_empty() {
                continue;
            }
            self.transcript.record('<', line);
            let (expected, later) = self.awaited.split_first()?;
            let mut words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            let command = words.find(|word| COMMANDS.contains(word));
            if command == Some(expected.as_bytes()) {
                self.awaited = later;
                if later.is_empty() {
                    return Some(String::from_utf8_lossy(words.next().unwrap_or_default()).into());
                }
            } else if command == Some(b"bestmove") {
                self.has_strayed = true;
            } else if *expected == "uciok" {
                self.identity.read(&String::from_utf8_lossy(line));
            }
        }
        None
    }
}
