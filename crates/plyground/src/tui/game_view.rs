//! One game at one moment: its board, seats, moves and what its players are thinking.

use plyground_app::text::{cost, count, inert, remark};
use plyground_arena::records::Analysis;
use plyground_game::{Event, Game, Side, Variant, movetext};
use plyground_store::{Delta, GameRecord};
use ratatui::{
    Frame,
    layout::{
        Constraint::{Fill, Length},
        Layout, Rect, Size,
    },
    style::{Style, Stylize},
    text::Line,
    widgets::{Block, Borders, Paragraph},
};
use shakmaty::Position;

use super::board::{self, Board};

/// Two lines for each seat.
const SEAT_LINES: u16 = 4;
/// No screen shows more of one text.
const MOST_CHARS_SHOWN: usize = 12_000;

pub(super) struct GameView<'a> {
    pub(super) record: &'a GameRecord,
    pub(super) game: &'a Game,
    /// The words of a call in flight.
    pub(super) streaming: Option<&'a Delta>,
    pub(super) analysis: Option<&'a Analysis>,
    pub(super) bottom: Side,
}

impl GameView<'_> {
    pub(super) fn render(&self, frame: &mut Frame<'_>, area: Rect, has_colour: bool) {
        let size = board::size_within(Size::new(
            area.width * 11 / 20,
            area.height.saturating_sub(SEAT_LINES),
        ));
        let [left, right] =
            Layout::horizontal([Length(size.width), Fill(1)]).spacing(2).areas(area);
        let [top, board, bottom, moves] =
            Layout::vertical([Length(2), Length(size.height), Length(2), Fill(1)]).areas(left);
        frame.render_widget(self.seat(self.bottom.other()), top);
        frame.render_widget(Board { game: self.game, bottom: self.bottom, has_colour }, board);
        frame.render_widget(self.seat(self.bottom), bottom);

        let status = wrapped(&self.status(), right.width, Style::new().bold());
        let room_for_moves = if moves.height >= 4 { 0 } else { 3 };
        let [heading, beside, thoughts] =
            Layout::vertical([Length(status.len().min(3) as u16), Length(room_for_moves), Fill(1)])
                .areas(right);
        frame.render_widget(Paragraph::new(status), heading);
        let moves = if room_for_moves == 0 { moves } else { beside };
        tail(
            frame,
            moves,
            "Moves",
            wrapped(&movetext(self.game).replace(". ", "."), moves.width, Style::new()),
        );
        tail(frame, thoughts, "Thoughts", self.thoughts(thoughts));
    }

    fn seat(&self, side: Side) -> Paragraph<'_> {
        let (seat, is_to_move) =
            (&self.record.seats[side], self.game.turn() == side && self.game.outcome().is_none());
        let tokens = seat.totals.usage.input_tokens + seat.totals.usage.output_tokens;
        let facts = [
            self.game.clock_ms(side).map(|ms| format!("{:.1} s", ms as f64 / 1e3)),
            (seat.totals.calls > 0).then(|| {
                format!(
                    "{} tok {}",
                    count(tokens),
                    seat.totals.cost().map(|usd| cost(Some(usd))).unwrap_or_default()
                )
            }),
            Some(self.game.invalid_moves()[side])
                .filter(|invalid| *invalid > 0)
                .map(|invalid| format!("{invalid}✗")),
        ];
        let name =
            Line::from(format!("{} {}", if is_to_move { "▸" } else { " " }, inert(&seat.name)))
                .bold();
        Paragraph::new(vec![
            name,
            Line::from(format!("  {}", facts.into_iter().flatten().collect::<Vec<_>>().join(" ")))
                .dim(),
        ])
    }

    fn status(&self) -> String {
        let state = match (self.game.outcome(), self.game.pause()) {
            (Some(outcome), _) => format!("{} {}", outcome.result, outcome.describe()),
            (None, Some((_, reason))) => format!("Paused: {reason}"),
            (None, None) => format!(
                "{} to move{}",
                self.game.turn().title(),
                if self.game.position().is_check() { ", in check" } else { "" }
            ),
        };
        let judged = self
            .analysis
            .and_then(|analysis| analysis.moves.get(self.game.moves().len().checked_sub(1)?));
        let judged =
            judged.into_iter().flat_map(|played| [played.eval_text(), played.remark()]).flatten();
        let variant =
            (self.game.setup().variant() == Variant::Chess960).then(|| "Chess960".to_owned());
        [Some(format!("Game {}", self.record.id)), variant, Some(state)]
            .into_iter()
            .flatten()
            .chain(judged)
            .collect::<Vec<_>>()
            .join(" · ")
    }

    /// As many of the latest as fill `area`.
    fn thoughts(&self, area: Rect) -> Vec<Line<'static>> {
        let words = |reasoning: &str, text: &str| {
            vec![
                (reasoning.to_owned(), Style::new().italic().dim()),
                (text.to_owned(), Style::new()),
            ]
        };
        let of_event = |event: &Event| match event {
            Event::Reply { reply, .. } => {
                let calls = reply.tool_calls.iter().map(|call| {
                    (
                        format!("{} {}", call.name, call.arguments.replace("{}", "")),
                        Style::new().cyan(),
                    )
                });
                words(&reply.reasoning, &reply.text).into_iter().chain(calls).collect()
            }
            Event::Move { side, san, .. } => {
                vec![(format!("{} plays {san}", side.title()), Style::new().bold())]
            }
            Event::InvalidMove { .. } => {
                remark(event).into_iter().map(|text| (text, Style::new().red())).collect()
            }
            _ => remark(event).into_iter().map(|text| (text, Style::new().yellow())).collect(),
        };
        let in_flight = self.streaming.map(|delta| words(&delta.reasoning, &delta.text));
        let newest_first = in_flight
            .into_iter()
            .chain(self.game.events().iter().rev().map(of_event))
            .flat_map(|texts| texts.into_iter().rev());
        let lines = newest_first
            .flat_map(|(text, style)| wrapped(&text, area.width, style).into_iter().rev());
        let mut lines: Vec<_> = lines.take(area.height.into()).collect();
        lines.reverse();
        lines
    }
}

/// The last lines that fit under a title.
fn tail(frame: &mut Frame<'_>, area: Rect, title: &str, mut lines: Vec<Line<'_>>) {
    let block = Block::new()
        .borders(Borders::TOP)
        .border_style(Style::new().dim())
        .title(format!("{title} "));
    lines.drain(..lines.len().saturating_sub(block.inner(area).height.into()));
    frame.render_widget(Paragraph::new(lines).block(block), area);
}

/// Anybody's text, made inert and broken at spaces.
fn wrapped(text: &str, width: u16, style: Style) -> Vec<Line<'static>> {
    let start = text.char_indices().nth_back(MOST_CHARS_SHOWN).map_or(0, |(at, _)| at);
    let text = inert(&text[start..]).replace('\t', " ");
    let lines = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .flat_map(|line| textwrap::wrap(line, usize::from(width.max(1))));
    lines.map(|line| Line::styled(line.into_owned(), style)).collect()
}
