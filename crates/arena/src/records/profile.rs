//! How one player of a leaderboard plays, from its latest games.

use std::collections::BTreeMap;

use plyground_game::{EndingClass, Event, Side};
use plyground_stats::{Fit, Outcome, Results, Score};
use plyground_store::{GameFilter, GameRecord, Store, StoreError};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Analysis, ByPhase, Leaderboard, Row, Tally, Undecided, half_points_of_white, timestamp,
};

const MOST_GAMES: u32 = 2_000;
/// Of those, so many of the latest have their logs and analyses read.
const MOST_GAMES_READ: usize = 200;
const POINTS_OF_HISTORY: usize = 50;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Profile {
    /// How many of its latest games this is from.
    games: usize,
    /// Its rating from the games up to each, with its opponents as they are rated now.
    history: Vec<RatingThen>,
    head_to_head: Vec<HeadToHead>,
    accuracy_by_phase: ByPhase,
    /// Its errors in positions that either side could still win.
    undecided: Undecided,
    invalid_moves_by_cause: BTreeMap<String, u32>,
    /// At each move number from 1.
    invalid_moves_by_number: Vec<u32>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct RatingThen {
    at: Option<String>,
    games: usize,
    elo: f64,
    low: Option<f64>,
    high: Option<f64>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct HeadToHead {
    name: String,
    contestant: String,
    wins: u32,
    draws: u32,
    losses: u32,
}

impl Profile {
    /// `rows` are those of its leaderboard, in `era`.
    pub async fn load(
        store: &Store,
        leaderboard: &str,
        era: u32,
        rows: &[Row],
        contestant: &str,
    ) -> Result<Profile, StoreError> {
        let filter = GameFilter {
            contestants: vec![contestant.to_owned()],
            board: Some(Leaderboard::stored_name(leaderboard).to_owned()),
            limit: Some(MOST_GAMES),
            newest: true,
            ..GameFilter::default()
        };
        let seated = |game: GameRecord| {
            let counts = game.is_scored() && game.era == era && game.is_rated();
            let own =
                Side::BOTH.into_iter().find(|side| game.seats[*side].contestant == contestant)?;
            let opponent =
                rows.iter().position(|row| row.contestant == game.seats[own.other()].contestant)?;
            (counts && rows[opponent].contestant != contestant).then_some((game, own, opponent))
        };
        let games: Vec<_> = store.games(&filter).await?.into_iter().filter_map(seated).collect();

        let mut profile = Profile {
            games: games.len(),
            history: history(&games, rows),
            head_to_head: head_to_head(&games, rows),
            accuracy_by_phase: ByPhase { opening: None, middlegame: None, endgame: None },
            undecided: Undecided::default(),
            invalid_moves_by_cause: BTreeMap::new(),
            invalid_moves_by_number: Vec::new(),
        };
        let mut accuracies = Vec::new();
        for (game, own, _) in games.iter().rev().take(MOST_GAMES_READ) {
            if let Some(analysis) = store.analysis::<Analysis>(game.id).await? {
                accuracies.push(analysis.accuracy_by_phase[*own]);
                profile.undecided.add(&analysis, game, *own);
            }
            if game.seats[*own].invalid_moves > 0 {
                profile.count_invalid_moves(
                    store.events(game.id).await?.iter().map(|entry| &entry.event),
                    *own,
                );
            }
        }
        let mean = |phase: fn(&ByPhase) -> Option<f64>| {
            let known: Vec<_> = accuracies.iter().filter_map(phase).collect();
            (!known.is_empty()).then(|| known.iter().sum::<f64>() / known.len() as f64)
        };
        profile.accuracy_by_phase = ByPhase {
            opening: mean(|by| by.opening),
            middlegame: mean(|by| by.middlegame),
            endgame: mean(|by| by.endgame),
        };
        Ok(profile)
    }

    fn count_invalid_moves<'a>(&mut self, events: impl Iterator<Item = &'a Event>, own: Side) {
        let mut plies = 0;
        for event in events {
            match event {
                Event::Move { .. } => plies += 1,
                Event::InvalidMove { side, invalid } if *side == own => {
                    *self.invalid_moves_by_cause.entry(invalid.cause.to_string()).or_default() += 1;
                    let by_number = &mut self.invalid_moves_by_number;
                    by_number.resize(by_number.len().max(plies / 2 + 1), 0);
                    by_number[plies / 2] += 1;
                }
                _ => {}
            }
        }
    }
}

/// Each game is with the player's side in it, and its opponent's row.
fn history(games: &[(GameRecord, Side, usize)], rows: &[Row]) -> Vec<RatingThen> {
    let anchors: Vec<_> = rows.iter().map(|row| row.elo).chain([None]).collect();
    let player = rows.len();
    let mut results = Results::default();
    let mut history = Vec::new();
    for ((game, own, opponent), count) in games.iter().zip(1_usize..) {
        results.add(Outcome {
            players: if *own == Side::White { [player, *opponent] } else { [*opponent, player] },
            half_points: half_points_of_white(game.result).unwrap_or(1),
            luck: game.luck,
            is_forfeit: game.ending.is_some_and(|ending| ending.class() == EndingClass::Forfeit),
        });
        if (games.len() - count).is_multiple_of(games.len().div_ceil(POINTS_OF_HISTORY))
            && let Some(rating) = Fit::new(&results, &anchors).rating(player)
        {
            let (low, high) = (rating.low.map(f64::round), rating.high.map(f64::round));
            let at = game.ended_at.map(|ms| timestamp(ms).to_string());
            history.push(RatingThen { at, games: count, elo: rating.elo.round(), low, high });
        }
    }
    history
}

fn head_to_head(games: &[(GameRecord, Side, usize)], rows: &[Row]) -> Vec<HeadToHead> {
    let mut by_row: BTreeMap<usize, Tally> = BTreeMap::new();
    for (game, own, opponent) in games {
        by_row.entry(*opponent).or_default().add(game, *own);
    }
    let met = |(opponent, tally): (usize, Tally)| {
        let Row { name, contestant, .. } = &rows[opponent];
        let Score { wins, draws, losses } = tally.score;
        HeadToHead { name: name.clone(), contestant: contestant.clone(), wins, draws, losses }
    };
    by_row.into_iter().map(met).collect()
}
