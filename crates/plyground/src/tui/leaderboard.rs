//! The leaderboards as a table in which anchors are set and removed.

use plyground_app::{
    App, Result,
    leaderboards::{LeaderboardView, Leaderboards},
    text::{inert, leaderboard_cells},
};
use ratatui::{
    Frame,
    crossterm::event::KeyCode,
    layout::{
        Constraint::{self, Fill, Length},
        Layout,
    },
    style::{Style, Stylize},
    text::Line,
    widgets::{Cell, Row, Table, TableState, Tabs},
};
use tokio_util::sync::CancellationToken;

use super::Screen;

const KEYS: &str = "↑/↓ player · ←/→ board · a set anchor · x remove it · q quit";
const WIDEST_COLUMN: usize = 36;

#[derive(Default)]
struct Editor {
    /// Which leaderboard is in view.
    shown: usize,
    table: TableState,
    /// The rating that is being typed.
    typed: Option<String>,
    message: String,
}

pub(crate) async fn edit_anchors(
    mut screen: Screen,
    app: &App,
    all: &mut Leaderboards,
    stop: &CancellationToken,
) -> Result {
    let mut editor = Editor { table: TableState::new().with_selected(0), ..Editor::default() };
    let count = all.views.len();
    while let Some(key) =
        screen.draw_until_key(stop, |frame, _| editor.render(frame, &all.views)).await
    {
        editor.message.clear();
        match (key, &mut editor.typed) {
            (KeyCode::Char(c @ ('0'..='9' | '-')), Some(typed)) => typed.push(c),
            (KeyCode::Backspace, Some(typed)) => _ = typed.pop(),
            (KeyCode::Enter, Some(typed)) => match std::mem::take(typed).parse::<i16>() {
                Ok(elo @ -10_000..=10_000) => editor.anchor(app, all, Some(elo.into())).await?,
                _ => editor.message = "Give a whole number, like 3200.".to_owned(),
            },
            (KeyCode::Esc, Some(_)) => editor.typed = None,
            (_, Some(_)) => {}
            (KeyCode::Char('a') | KeyCode::Enter, None) => editor.typed = Some(String::new()),
            (KeyCode::Char('x') | KeyCode::Delete, None) => editor.anchor(app, all, None).await?,
            (KeyCode::Up, None) => editor.table.select_previous(),
            (KeyCode::Down, None) => editor.table.select_next(),
            (KeyCode::Right | KeyCode::Tab, None) => editor.shown = (editor.shown + 1) % count,
            (KeyCode::Left, None) => editor.shown = (editor.shown + count - 1) % count,
            (KeyCode::Char('q') | KeyCode::Esc, None) => break,
            _ => {}
        }
    }
    Ok(())
}

impl Editor {
    async fn anchor(&mut self, app: &App, all: &mut Leaderboards, elo: Option<f64>) -> Result {
        self.typed = None;
        let Some(row) =
            self.table.selected().and_then(|at| all.views[self.shown].rows.get(at)).cloned()
        else {
            return Ok(());
        };
        if row.rung {
            self.message = "A rung's rating is fixed.".to_owned();
            return Ok(());
        }
        self.message = if app.set_anchor(all, self.shown, &row, elo).await? {
            "Refitted, and the files are saved."
        } else {
            "Refitted. Only a whole board is saved."
        }
        .to_owned();
        self.table.select(
            all.views[self.shown].rows.iter().position(|now| now.contestant == row.contestant),
        );
        Ok(())
    }

    fn render(&mut self, frame: &mut Frame<'_>, views: &[LeaderboardView]) {
        let [tabs, middle, message, keys] =
            Layout::vertical([Length(2), Fill(1), Length(1), Length(1)]).areas(frame.area());
        frame.render_widget(
            Tabs::new(views.iter().map(|view| view.name.as_str())).select(self.shown),
            tabs,
        );
        let (headings, cells) = leaderboard_cells(&views[self.shown].rows);
        let width = |at: usize| {
            cells
                .iter()
                .map(|row| row[at].chars().count())
                .fold(headings[at].trim_start_matches('>').len(), usize::max)
                .min(WIDEST_COLUMN) as u16
        };
        // The columns that do not fit are left out whole.
        let fitting = (0..headings.len()).map(width).scan(0, |used, width| {
            *used += width + 2;
            (*used <= middle.width + 2).then_some(width)
        });
        let cell = |(at, text): (usize, &str)| {
            let line = Line::from(inert(text));
            Cell::from(if headings[at].starts_with('>') { line.right_aligned() } else { line })
        };
        let rows =
            cells.iter().map(|row| Row::new(row.iter().map(String::as_str).enumerate().map(cell)));
        let table = Table::new(rows, fitting.map(Constraint::Length))
            .header(
                Row::new(
                    headings
                        .iter()
                        .map(|heading| heading.trim_start_matches('>'))
                        .enumerate()
                        .map(cell),
                )
                .bold(),
            )
            .column_spacing(2)
            .row_highlight_style(Style::new().reversed());
        frame.render_stateful_widget(table, middle, &mut self.table);
        frame.render_widget(Line::from(self.message.as_str()).green(), message);
        let prompt = |typed| {
            Line::from(format!("Fix its rating at: {typed}█  Enter to set, Esc to leave it"))
        };
        frame.render_widget(self.typed.as_ref().map_or(Line::from(KEYS).dim(), prompt), keys);
    }
}
