//! Games that are made from a record, not played.

use shakmaty::{Move, Position};

use super::Game;
use crate::{
    Ending, EndingClass, Event, GameResult, InvalidMove, Outcome, Setup, StartPosition,
    adjudication::EARLIEST_DRAW_PLY, read_uci,
};

#[derive(Debug, thiserror::Error)]
#[error("event {seq} holds a move that cannot be played: {invalid}")]
pub struct ReplayError {
    seq: usize,
    invalid: InvalidMove,
}

impl Game {
    /// Its first moves alone, as a game that was set up with them.
    pub fn after(&self, plies: usize) -> Game {
        let opening = self.moves.iter().take(plies).map(|played| played.uci.to_string()).collect();
        let fen = self.setup.fen.clone().map(StartPosition::without_puzzle);
        Game::new(Setup { fen, opening, max_plies: u32::MAX, ..Setup::default() })
    }

    /// Rebuilds a game from its log, checking every move.
    pub fn replay(
        setup: Setup,
        events: impl IntoIterator<Item = Event>,
    ) -> Result<Game, ReplayError> {
        let mut events = events.into_iter().peekable();
        let mut game =
            if events.peek().is_some() { Game::before_any_move(setup) } else { Game::new(setup) };
        for (event, seq) in events.zip(1..) {
            if let Event::Move { uci, .. } = &event {
                let played = read_uci(uci, &game.position);
                game.advance(played.map_err(|invalid| ReplayError { seq, invalid })?);
            }
            game.push(event);
        }
        Ok(game)
    }

    /// Plays a log again under the rules. Fails unless the referee writes the very same log.
    pub fn audit(setup: Setup, events: &[Event]) -> Result<Game, String> {
        let is_imported = matches!(events.first(), Some(Event::Source { .. }));
        let mut game =
            if events.is_empty() { Game::new(setup) } else { Game::before_any_move(setup) };
        for (event, seq) in events.iter().zip(1..) {
            match event {
                _ if game.events.len() >= seq => {}
                _ if game.outcome.is_some() => {
                    return Err(format!("event {seq} comes after the end"));
                }
                Event::Move { uci, ms, .. } => {
                    let played = read_uci(uci, &game.position)
                        .map_err(|invalid| format!("event {seq}: {invalid}"))?;
                    // Elsewhere a draw may have gone unclaimed.
                    if is_imported {
                        game.record(played, *ms)
                    } else {
                        game.play(played, *ms)
                    }
                    game.forgo_an_early_draw(events.get(seq));
                }
                Event::End(outcome) if !is_imported && !game.could_end_so(outcome) => {
                    return Err(format!(
                        "the position does not bear out its end: {}",
                        outcome.describe()
                    ));
                }
                _ => game.push(event.clone()),
            }
            if game.events[seq - 1] != *event {
                return Err(format!("event {seq} is not what the referee records"));
            }
        }
        match game
            .outcome
            .as_ref()
            .filter(|_| !events.is_empty() && game.events.len() > events.len())
        {
            Some(outcome) => Err(format!("it lacks its end: {}", outcome.describe())),
            None => Ok(game),
        }
    }

    /// The start of a game that was played elsewhere, with room for its `plies`.
    pub(crate) fn imported(setup: Setup, source: Event, plies: usize) -> Game {
        let mut game = Game::before_any_move(setup);
        game.moves.reserve(plies);
        game.events.reserve(plies + 2);
        game.push(source);
        game
    }

    /// Plays a legal move, which ends nothing: elsewhere a draw may have gone unclaimed.
    pub(crate) fn play_as_imported(&mut self, played: Move) {
        self.record(played, 0);
    }

    /// It gets the `stated` ending, unless the board shows one.
    pub(crate) fn end_as_imported(&mut self, result: GameResult, stated: Ending) {
        let shown = self.ending_on_the_board().map(|ending| (self.result_of(ending), ending));
        match shown.filter(|(shown, _)| {
            result == *shown || result == GameResult::Open && self.position.is_game_over()
        }) {
            Some((result, ending)) => self.end(result, ending, None),
            None if result == GameResult::Open => {
                self.abandon(Ending::Cancelled, "imported with no result".to_owned())
            }
            None => self.end(result, stated, None),
        }
    }

    /// The first release took no note of a FEN's move number, so its games go on where one is now
    /// adjudicated a draw. `next` is what the log has after the last move.
    fn forgo_an_early_draw(&mut self, next: Option<&Event>) {
        let is_drawn = |outcome: &Outcome| {
            (outcome.result, outcome.ending) == (GameResult::Draw, Ending::Adjudication)
        };
        if self.outcome.as_ref().is_some_and(is_drawn)
            && self.plies() < EARLIEST_DRAW_PLY
            && next != self.events.last()
        {
            self.outcome = None;
            self.events.pop();
        }
    }

    /// Whether a game that the board has not ended could end in this way.
    fn could_end_so(&self, Outcome { result, ending, .. }: &Outcome) -> bool {
        match (ending.class(), ending) {
            (EndingClass::Harness, _) => *result == GameResult::Open,
            (EndingClass::Forfeit, _) => *result == GameResult::won_by(self.turn().other()),
            (_, Ending::Resignation) => result.winner().is_some(),
            (_, Ending::Agreement) => *result == GameResult::Draw && self.draw_offer.is_some(),
            _ => false,
        }
    }
}
