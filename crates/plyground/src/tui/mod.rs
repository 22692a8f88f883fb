//! Views that take over the terminal. They draw on standard error, so that results can be piped.

mod board;
mod dashboard;
mod game_view;
mod leaderboard;
mod replay;

use std::{
    io::{self, BufWriter, IsTerminal, Stderr},
    mem::ManuallyDrop,
    sync::Once,
    time::Duration,
};

pub(crate) use dashboard::Dashboard;
pub(crate) use leaderboard::edit_anchors;
use ratatui::{
    Frame, Terminal,
    backend::CrosstermBackend,
    crossterm::{
        event::{self, Event, KeyCode, KeyModifiers},
        execute,
        terminal::{self, EnterAlternateScreen},
    },
    style::Color,
};
pub(crate) use replay::step_through;
use rustix::{process::getpgrp, termios::tcgetpgrp};

use crate::{
    interrupt,
    terminal::{give_back, hold_notes, is_taken},
};

const KEY_POLL_INTERVAL: Duration = Duration::from_millis(30);

/// The terminal, until this is dropped.
pub(crate) struct Screen {
    /// Dropping it panics if the terminal was closed, and `give_back` does all that it would.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stderr>>>>,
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
        hold_notes();
        let screen = Screen {
            terminal: ManuallyDrop::new(terminal),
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
        if is_taken() {
            let _ = self.terminal.draw(render);
        }
    }

    /// A key that was pressed, if one was. Ctrl-C raises the signal that it otherwise would.
    fn key(&self) -> Option<KeyCode> {
        // A terminal can close with no signal to us, and crossterm would then read it for ever.
        if is_taken() && !io::stdin().is_terminal() {
            give_back();
            interrupt::raise();
        }
        while is_taken() && event::poll(Duration::ZERO).ok()? {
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
