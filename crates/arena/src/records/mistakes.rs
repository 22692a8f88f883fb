//! A player's worst moves and its invalid ones, each with where to find it.

use std::collections::BTreeMap;

use plyground_game::{Event, Game, Side, fen};
use plyground_store::{GameId, GameRecord, Store, StoreError};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Analysis, MoveAnalysis, load_game};

const WORST_MOVES: usize = 12;
const EXAMPLES_OF_A_CAUSE: usize = 5;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub(super) struct Mistakes {
    /// The worst of each analysed game, and of those the worst first.
    worst_moves: Vec<WorstMove>,
    invalid_moves_by_cause: BTreeMap<String, u32>,
    /// At each move number from 1.
    invalid_moves_by_number: Vec<u32>,
    /// The latest few of each cause.
    invalid_examples: Vec<InvalidExample>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct WorstMove {
    #[serde(flatten)]
    place: Place,
    #[serde(flatten)]
    judged: MoveAnalysis,
}

#[derive(Debug, Serialize, JsonSchema)]
struct InvalidExample {
    #[serde(flatten)]
    place: Place,
    side: Side,
    cause: String,
    attempt: String,
    reason: String,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Place {
    game: GameId,
    /// The ply that was to be played, from 1.
    ply: usize,
    /// The position before it.
    fen: String,
}

impl Mistakes {
    /// Keeps the worst move of one side in a game, if it is among the worst so far.
    pub(super) fn consider(&mut self, game: GameId, analysis: &Analysis, own: Side) {
        let judged = analysis
            .moves
            .iter()
            .zip(1..)
            .filter(|(one, _)| one.side == own && one.judgement.is_some());
        if let Some((judged, ply)) = judged.max_by(|a, b| a.0.loss.total_cmp(&b.0.loss)) {
            self.worst_moves.push(WorstMove {
                place: Place { game, ply, fen: String::new() },
                judged: judged.clone(),
            });
            self.worst_moves.sort_by(|a, b| b.judged.loss.total_cmp(&a.judged.loss));
            self.worst_moves.truncate(WORST_MOVES);
        }
    }

    /// Finds the positions of the moves that were kept.
    pub(super) async fn set_the_boards(&mut self, store: &Store) -> Result<(), StoreError> {
        for WorstMove { place, .. } in &mut self.worst_moves {
            if let Some(record) = store.game(place.game).await? {
                place.fen = fen_after(&load_game(store, &record).await?.1, place.ply - 1);
            }
        }
        Ok(())
    }

    pub(super) async fn count_invalid_moves(
        &mut self,
        store: &Store,
        record: &GameRecord,
        own: Side,
    ) -> Result<(), StoreError> {
        let (_, game) = load_game(store, record).await?;
        let mut plies = 0;
        for event in game.events() {
            plies += usize::from(matches!(event, Event::Move { .. }));
            let Event::InvalidMove { side, invalid } = event else { continue };
            if *side != own {
                continue;
            }
            let cause = invalid.cause.to_string();
            let count = self.invalid_moves_by_cause.entry(cause.clone()).or_default();
            *count += 1;
            if *count as usize <= EXAMPLES_OF_A_CAUSE {
                let place = Place { game: record.id, ply: plies + 1, fen: fen_after(&game, plies) };
                let (attempt, reason) = (invalid.attempt.clone(), invalid.reason.clone());
                self.invalid_examples.push(InvalidExample {
                    place,
                    side: own,
                    cause,
                    attempt,
                    reason,
                });
            }
            let by_number = &mut self.invalid_moves_by_number;
            by_number.resize(by_number.len().max(plies / 2 + 1), 0);
            by_number[plies / 2] += 1;
        }
        Ok(())
    }
}

fn fen_after(game: &Game, plies: usize) -> String {
    fen(game.after(plies).position())
}
