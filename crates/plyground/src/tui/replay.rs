use plyground_arena::records::Analysis;
use plyground_game::{Event, Game, Side};
use plyground_store::GameRecord;
use ratatui::{
    crossterm::event::KeyCode,
    layout::{
        Constraint::{Fill, Length},
        Layout,
    },
    style::Stylize,
    text::Line,
};
use tokio_util::sync::CancellationToken;

use super::{Screen, game_view::GameView};

pub(crate) async fn step_through(
    mut screen: Screen,
    record: &GameRecord,
    whole: &Game,
    analysis: Option<&Analysis>,
    stop: &CancellationToken,
) {
    let events = whole.events();
    // How many events there are up to each ply. The last has the end too.
    let moves = (1..)
        .zip(events)
        .filter(|(_, event)| matches!(event, Event::Move { .. }))
        .map(|(count, _)| count);
    let stops: Vec<usize> =
        [0].into_iter().chain(moves).take(whole.moves().len()).chain([events.len()]).collect();
    let (mut ply, last, mut bottom) = (0, stops.len() - 1, Side::White);
    let setup = plyground_game::Setup { opening: Vec::new(), ..record.setup.clone() };
    while let Ok(game) = Game::replay(setup.clone(), events[..stops[ply]].iter().cloned()) {
        let key = screen.draw_until_key(stop, |frame, has_colour| {
            let [middle, keys] = Layout::vertical([Fill(1), Length(1)]).areas(frame.area());
            GameView { record, game: &game, streaming: None, analysis, bottom }
                .render(frame, middle, has_colour);
            frame.render_widget(
                Line::from(format!(
                    "ply {ply} of {last} · ←/→ step · ↑/↓ start, end · f flip · q quit"
                ))
                .dim(),
                keys,
            );
        });
        match key.await {
            Some(KeyCode::Left) => ply = ply.saturating_sub(1),
            Some(KeyCode::Right | KeyCode::Char(' ')) => ply = last.min(ply + 1),
            Some(KeyCode::Up | KeyCode::Home) => ply = 0,
            Some(KeyCode::Down | KeyCode::End) => ply = last,
            Some(KeyCode::Char('f')) => bottom = bottom.other(),
            Some(KeyCode::Char('q') | KeyCode::Esc) | None => break,
            Some(_) => {}
        }
    }
}
