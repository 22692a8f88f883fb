//! The live view of a run. Like the site, it reads only the database.

use std::time::{Duration, Instant};

use plyground_app::{Result, text::inert};
use plyground_arena::{play::Arena, records::Veil};
use plyground_game::{Event, Game, Side};
use plyground_meter::Totals;
use plyground_store::{Delta, GameFilter, GameRecord, RunId, Seen, Store, StoreError};
use ratatui::{
    crossterm::event::KeyCode,
    layout::{
        Constraint::{Fill, Length},
        Layout,
    },
    style::Stylize,
    text::Line,
    widgets::Paragraph,
};

use super::{Screen, game_view::GameView};
use crate::{interrupt, person, show::Progress, terminal};

const LIST_INTERVAL: Duration = Duration::from_millis(300);
/// A game that has ended stays in view for this long.
const LINGER: Duration = Duration::from_millis(1_500);

pub(crate) struct Dashboard<'a> {
    screen: Screen,
    arena: &'a Arena,
    store: &'a Store,
    run: RunId,
    live: Vec<GameRecord>,
    listed_at: Option<Instant>,
    shown: Option<Shown>,
    is_flipped: bool,
    /// What a person is typing, and why the last line was refused.
    typed: String,
    refusal: String,
}

struct Shown {
    record: GameRecord,
    game: Game,
    seen: Seen,
    streaming: Option<Delta>,
    ended_at: Option<Instant>,
}

impl<'a> Dashboard<'a> {
    pub(crate) fn new(
        screen: Screen,
        arena: &'a Arena,
        store: &'a Store,
        run: RunId,
    ) -> Dashboard<'a> {
        let (live, listed_at, shown, is_flipped, typed, refusal) = Default::default();
        Dashboard { screen, arena, store, run, live, listed_at, shown, is_flipped, typed, refusal }
    }

    pub(crate) async fn refresh(&mut self, progress: &Progress) {
        while let Some(key) = self.screen.key() {
            self.press(key).await;
        }
        // The games meet any failure of the database too, and report it.
        let _ = self.catch_up().await;
        self.draw(progress);
    }

    async fn press(&mut self, key: KeyCode) {
        let played =
            self.shown.as_ref().map(|shown| &shown.record).filter(|record| record.person.is_some());
        match (key, played) {
            (KeyCode::Right | KeyCode::Tab, _) => self.switch(1),
            (KeyCode::Left | KeyCode::BackTab, _) => self.switch(-1),
            (KeyCode::Char(c), Some(_)) => self.typed.push(c),
            (KeyCode::Backspace, Some(_)) => _ = self.typed.pop(),
            // What is typed as one game ends is kept for the next.
            (KeyCode::Enter, Some(record)) if !record.status.is_over() => {
                let obeyed =
                    person::obey(self.arena, record, &std::mem::take(&mut self.typed)).await;
                self.refusal = obeyed.err().map(|refusal| refusal.to_string()).unwrap_or_default();
            }
            (KeyCode::Char('f'), None) => self.is_flipped ^= true,
            (KeyCode::Char('q'), None) => interrupt::raise(),
            _ => {}
        }
    }

    fn place(&self) -> Option<usize> {
        self.live
            .iter()
            .position(|game| self.shown.as_ref().is_some_and(|shown| shown.record.id == game.id))
    }

    fn switch(&mut self, step: isize) {
        let next = self.place().map_or(Some(0), |at| {
            (at + self.live.len()).saturating_add_signed(step).checked_rem(self.live.len())
        });
        if let Some(record) = next.and_then(|at| self.live.get(at)) {
            let game = Game::new(record.setup.clone());
            self.refusal.clear();
            self.shown = Some(Shown {
                record: record.clone(),
                game,
                seen: Seen::default(),
                streaming: None,
                ended_at: None,
            });
        }
    }

    async fn catch_up(&mut self) -> Result<(), StoreError> {
        if self.shown.is_none() || self.listed_at.is_none_or(|at| at.elapsed() > LIST_INTERVAL) {
            if !self.store.has_audience().await? {
                self.store.announce_audience(Duration::from_secs(60)).await?;
            }
            self.live = self
                .store
                .games(&GameFilter { live: true, ..GameFilter::of_run(self.run) })
                .await?;
            self.listed_at = Some(Instant::now());
        }
        let is_gone = self.place().is_none();
        if self.shown.as_mut().is_none_or(|shown| {
            is_gone && shown.ended_at.get_or_insert_with(Instant::now).elapsed() > LINGER
        }) {
            self.switch(0);
        }
        match &mut self.shown {
            Some(shown) => shown.catch_up(self.store).await,
            None => Ok(()),
        }
    }

    fn draw(&mut self, progress: &Progress) {
        let [games, standing] = progress
            .headlines(self.live.iter().fold(Totals::default(), |sum, game| sum + game.totals()));
        let heading = vec![
            Line::from(format!("Run {} · {games}", self.run)).bold(),
            Line::from(inert(&standing)).green(),
        ];
        let person = self.shown.as_ref().and_then(|shown| shown.record.person);
        let place = format!(
            "{} of {} in play",
            self.place().map_or("–".to_owned(), |at| (at + 1).to_string()),
            self.live.len()
        );
        let keys = match person {
            Some(_) => Line::from(vec![
                format!("> {}█  ", self.typed).into(),
                format!("Type {}. Ctrl-C stops", person::COMMANDS).dim(),
            ]),
            None => Line::from(format!("←/→ game {place} · f flip · q stop")).dim(),
        };
        let bottom = person.unwrap_or(if self.is_flipped { Side::Black } else { Side::White });
        self.screen.draw(|frame, has_colour| {
            let notes = (frame.area().height / 10).min(6);
            let [top, middle, log, last] =
                Layout::vertical([Length(3), Fill(1), Length(notes), Length(1)])
                    .areas(frame.area());
            frame.render_widget(Paragraph::new(heading), top);
            if let Some(Shown { record, game, streaming, .. }) = &self.shown {
                GameView { record, game, streaming: streaming.as_ref(), analysis: None, bottom }
                    .render(frame, middle, has_colour);
            }
            let notes = match self.refusal.as_str() {
                "" => terminal::latest_notes(notes.into())
                    .into_iter()
                    .map(|note| Line::from(note).dim())
                    .collect(),
                refusal => vec![Line::from(inert(refusal)).red()],
            };
            frame.render_widget(Paragraph::new(notes), log);
            frame.render_widget(keys, last);
        });
    }
}

impl Shown {
    async fn catch_up(&mut self, store: &Store) -> Result<(), StoreError> {
        if self.game.outcome().is_some() {
            return Ok(());
        }
        let id = self.record.id;
        let veil = Veil::of(&self.record);
        let (mut events, deltas) = store.news(&[(id, self.seen)]).await?;
        for delta in deltas.into_iter().filter(|_| !veil.withholds_thoughts) {
            self.seen.delta = (delta.call, delta.part);
            match &mut self.streaming {
                Some(so_far) if so_far.call == delta.call => {
                    so_far.reasoning += &delta.reasoning;
                    so_far.text += &delta.text;
                }
                streaming => *streaming = Some(delta),
            }
        }
        let Some(entries) = events.remove(&id).filter(|entries| !entries.is_empty()) else {
            return Ok(());
        };
        let earlier = if self.seen.seq == 0 { &[] } else { self.game.events() };
        self.seen.seq += entries.len() as u32;
        let settles = |event: &Event| matches!(event, Event::Reply { reply, .. } if reply.call >= self.seen.delta.0);
        self.streaming.take_if(|_| entries.iter().any(|entry| settles(&entry.event)));
        let all =
            earlier.iter().cloned().chain(veil.over(entries).into_iter().map(|entry| entry.event));
        self.game = Game::replay(self.record.setup.clone(), all)
            .map_err(|error| StoreError::Damaged(error.to_string()))?;
        self.record = store.game(id).await?.unwrap_or(self.record.clone());
        Ok(())
    }
}
