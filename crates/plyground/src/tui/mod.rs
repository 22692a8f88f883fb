//! Views that take over the terminal. They draw on standard error, so that results can be piped.

mod board;
mod dashboard;
mod game_view;
mod leaderboard;
mod replay;

use std::{
    collections::VecDeque,
    io::{self, BufWriter, IsTerminal, Stderr, Write},
    sync::{Mutex, MutexGuard, Once, PoisonError},
    time::Duration,
};

use ratatui::{
    Frame, Terminal,
    backend::CrosstermBackend,
    crossterm::{
        cursor,
        event::{self, Event, KeyCode, KeyModifiers},
        execute,
        terminal::{self, EnterAlternateScreen, LeaveAlternateScreen},
    },
    style::Color,
};
use rustix::{process::getpgrp, termios::tcgetpgrp};

use crate::interrupt;
pub(crate) use dashboard::Dashboard;
pub(crate) use leaderboard::edit_anchors;
pub(crate) use replay::step_through;

const MOST_NOTES_HELD: usize = 200;
const KEY_POLL_INTERVAL: Duration = Duration::from_millis(30);

/// Set while the terminal is ours: the lines that would have been printed.
static HELD_NOTES: Mutex<Option<VecDeque<String>>> = Mutex::new(None);

/// The terminal, until this is dropped.
pub(crate) struct Screen {
    terminal: Terminal<CrosstermBackend<BufWriter<Stderr>>>,
    has_colour: bool,
}

impl Screen {
    /// `None` unless a person is at a terminal, with us in its foreground.
    pub(crate) fn take() -> Option<Screen> {
        static PANIC_HOOK: Once = Once::new();
        let is_attended = io::stderr().is_terminal()
            && tcgetpgrp(io::stdin()).is_ok_and(|group| group == getpgrp());
        if !is_attended || std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
            return None;
        }
        PANIC_HOOK.call_once(|| {
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                give_back();
                report(panic);
            }));
        });
        let terminal = Terminal::new(CrosstermBackend::new(BufWriter::new(io::stderr()))).ok()?;
        terminal::enable_raw_mode().ok()?;
        *held_notes() = Some(VecDeque::new());
        let screen = Screen {
            terminal,
            has_colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
        };
        execute!(io::stderr(), EnterAlternateScreen).ok().map(|()| screen)
    }

    fn draw(&mut self, render: impl FnOnce(&mut Frame<'_>, bool)) {
        let has_colour = self.has_colour;
        let render = |frame: &mut Frame<'_>| {
            render(frame, has_colour);
            for cell in frame.buffer_mut().content.iter_mut().filter(|_| !has_colour) {
                (cell.fg, cell.bg) = (Color::Reset, Color::Reset);
            }
        };
        // After a panic in another task, the terminal is no longer ours.
        if held_notes().is_some() {
            let _ = self.terminal.draw(render);
        }
    }

    /// A key that was pressed, if one was. Ctrl-C raises the signal that it otherwise would.
    fn key(&self) -> Option<KeyCode> {
        while held_notes().is_some() && event::poll(Duration::ZERO).ok()? {
            match event::read().ok()? {
                Event::Key(key)
                    if key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL =>
                {
                    interrupt::raise()
                }
                Event::Key(key) if !key.is_release() => return Some(key.code),
                _ => {}
            }
        }
        None
    }

    /// For a view that changes only with a key or a resize. `None` once it is interrupted.
    async fn draw_until_key(
        &mut self,
        stop: &tokio_util::sync::CancellationToken,
        mut render: impl FnMut(&mut Frame<'_>, bool),
    ) -> Option<KeyCode> {
        loop {
            self.draw(&mut render);
            if let Some(key) = self.key() {
                return Some(key);
            }
            stop.run_until_cancelled(tokio::time::sleep(KEY_POLL_INTERVAL)).await?;
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

/// Restores the terminal, if it is ours, and prints the latest of what was held back.
pub(crate) fn give_back() {
    let Some(notes) = held_notes().take() else { return };
    let _ = execute!(io::stderr(), LeaveAlternateScreen, cursor::Show);
    let _ = terminal::disable_raw_mode();
    let _ = notes.iter().try_for_each(|note| writeln!(io::stderr(), "{note}"));
}

/// Returns the note if it can be printed now.
pub(crate) fn hold_note(note: String) -> Option<String> {
    let mut held = held_notes();
    let Some(notes) = held.as_mut() else { return Some(note) };
    notes.push_back(note);
    notes.drain(..notes.len().saturating_sub(MOST_NOTES_HELD));
    None
}

fn latest_notes(most: usize) -> Vec<String> {
    held_notes()
        .iter()
        .flat_map(|notes| notes.range(notes.len().saturating_sub(most)..))
        .cloned()
        .collect()
}

fn held_notes() -> MutexGuard<'static, Option<VecDeque<String>>> {
    HELD_NOTES.lock().unwrap_or_else(PoisonError::into_inner)
}
