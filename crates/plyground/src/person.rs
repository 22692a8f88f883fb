//! A person who types moves.

use std::{io, time::Duration};

use plyground_app::{Result, text::remark};
use plyground_arena::{
    play::{Arena, Refusal},
    records::load_game,
};
use plyground_game::{Event, diagram};
use plyground_store::{GameFilter, GameRecord, RunId, Store, StoreError};
use tokio::sync::mpsc;

use crate::terminal;

pub(crate) const COMMANDS: &str = "a move, resign, draw or say TEXT";
const POLL_INTERVAL: Duration = Duration::from_millis(20);
const WAIT_FOR_AN_EFFECT: Duration = Duration::from_secs(2);

pub(crate) async fn obey(arena: &Arena, game: &GameRecord, line: &str) -> Result<(), Refusal> {
    match line.trim().split_once(' ').unwrap_or((line.trim(), "")) {
        ("resign", "") => arena.resign_for_person(game).await,
        ("draw", "") => arena.draw_for_person(game).await,
        ("say", text) => arena.say_for_person(game, text).await,
        _ => {
            arena.move_for_person(game, line, None).await?;
            Ok(arena
                .await_game(game.id, WAIT_FOR_AN_EFFECT, |now| now.plies > game.plies)
                .await
                .map(drop)?)
        }
    }
}

/// Without a dashboard: shows the board at each of the person's turns, and reads a line. Returns
/// when standard input has ended.
pub(crate) async fn prompt_in_plain_lines(
    arena: &Arena,
    store: &Store,
    run: RunId,
) -> Result<(), StoreError> {
    let (sender, mut lines) = mpsc::channel(1);
    std::thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.blocking_send(line))
    });
    let mut shown = None;
    loop {
        let games = store.games(&GameFilter { live: true, ..GameFilter::of_run(run) }).await?;
        let Some(record) = games.into_iter().find(GameRecord::awaits_its_person) else {
            tokio::time::sleep(POLL_INTERVAL).await;
            continue;
        };
        let (_, game) = load_game(store, &record).await?;
        let seen = shown.filter(|(id, _)| *id == record.id).map_or(0, |(_, events)| events);
        if shown.is_none() || game.events().len() > seen {
            for event in &game.events()[seen..] {
                match event {
                    Event::Move { side, san, .. } => {
                        terminal::note(format!("{} plays {san}", side.title()))
                    }
                    Event::Chat { .. } | Event::DrawOffer { .. } => {
                        remark(event).into_iter().for_each(terminal::note)
                    }
                    _ => {}
                }
            }
            terminal::note(format!(
                "{}\nYou are {}. Type {COMMANDS}:",
                diagram(game.position()),
                game.turn().title()
            ));
        }
        shown = Some((record.id, game.events().len()));
        let Some(line) = lines.recv().await else { return Ok(()) };
        match obey(arena, &record, &line).await {
            Err(Refusal::Store(error)) => return Err(error),
            Err(refusal) => terminal::note(refusal.to_string()),
            Ok(()) => {}
        }
    }
}
