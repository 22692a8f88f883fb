//! The progress of a download.

use std::io::{self, IsTerminal, Write};

use crate::terminal;

const WIDTH: u64 = 30;
const MEGABYTE: u64 = 1_000_000;

/// A bar that is redrawn on a terminal, and elsewhere a line for each tenth.
#[derive(Default)]
pub(crate) struct DownloadBar {
    /// How far it had got when it was last shown.
    shown: std::cell::Cell<Option<(u64, bool)>>,
}

impl DownloadBar {
    pub(crate) fn show(&self, bytes: u64, total: Option<u64>) {
        let is_live = io::stderr().is_terminal();
        let is_done = total == Some(bytes);
        let step = if is_live {
            MEGABYTE
        } else {
            total.map_or(50 * MEGABYTE, |total| (total / 10).max(MEGABYTE))
        };
        let place = Some((bytes / step, is_done));
        if self.shown.replace(place) == place {
            return;
        }
        let megabytes = bytes / MEGABYTE;
        let text = match total.filter(|total| *total > 0) {
            Some(total) => {
                let bar = "#".repeat((WIDTH * bytes / total) as usize);
                format!(
                    "[{bar:<0$}] {1}%, {megabytes} of {2} MB",
                    WIDTH as usize,
                    100 * bytes / total,
                    total / MEGABYTE
                )
            }
            None => format!("{megabytes} MB"),
        };
        if is_live {
            let _ = write!(io::stderr(), "\r{text}{}", if is_done { "\n" } else { "" });
        } else {
            terminal::note(text);
        }
    }
}
