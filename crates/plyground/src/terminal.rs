//! Standard error, which notes share with the views that take over the terminal.

use std::{
    collections::VecDeque,
    io::{self, Write},
    sync::{Mutex, MutexGuard, PoisonError},
};

use plyground_app::text::{inert, is_active};
use ratatui::crossterm::{
    cursor, execute,
    terminal::{self, LeaveAlternateScreen},
};

const MOST_NOTES_HELD: usize = 200;

/// Set while a view has the terminal: the lines that would have been printed.
static HELD_NOTES: Mutex<Option<VecDeque<String>>> = Mutex::new(None);

/// Prints a line of progress, a warning or an error, or keeps it until the terminal is given back.
pub(crate) fn note(text: impl AsRef<str>) {
    if let Some(text) = hold_note(inert(text.as_ref())) {
        let _ = io::stderr().write_all((text + "\n").as_bytes());
    }
}

/// Prints a note in JSON, which escapes only some control characters by itself.
pub(crate) fn json_note(value: &serde_json::Value) {
    let escaped = |c: char| if is_active(c) { format!("\\u{:04x}", c as u32) } else { c.into() };
    note(value.to_string().chars().map(escaped).collect::<String>());
}

/// Keeps notes back, because a view has taken the terminal.
pub(crate) fn hold_notes() {
    *held_notes() = Some(VecDeque::new());
}

/// Whether a view has the terminal.
pub(crate) fn is_taken() -> bool {
    held_notes().is_some()
}

/// Restores the terminal, if it is ours, and prints the latest of what was held back.
pub(crate) fn give_back() {
    let Some(notes) = held_notes().take() else { return };
    let _ = execute!(io::stderr(), LeaveAlternateScreen, cursor::Show);
    let _ = terminal::disable_raw_mode();
    let _ = notes.iter().try_for_each(|note| writeln!(io::stderr(), "{note}"));
}

/// Returns the note if it can be printed now.
fn hold_note(note: String) -> Option<String> {
    let mut held = held_notes();
    let Some(notes) = held.as_mut() else { return Some(note) };
    notes.push_back(note);
    notes.drain(..notes.len().saturating_sub(MOST_NOTES_HELD));
    None
}

pub(crate) fn latest_notes(most: usize) -> Vec<String> {
    held_notes()
        .iter()
        .flat_map(|notes| notes.range(notes.len().saturating_sub(most)..))
        .cloned()
        .collect()
}

fn held_notes() -> MutexGuard<'static, Option<VecDeque<String>>> {
    HELD_NOTES.lock().unwrap_or_else(PoisonError::into_inner)
}
