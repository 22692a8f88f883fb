//! How one player of a leaderboard plays, from its latest games.

use std::collections::BTreeMap;

use plyground_game::{EndingClass, Side};
use plyground_stats::{Fit, Outcome, Results, Score};
use plyground_store::{GameFilter, GameRecord, Selection, Store, StoreError};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Analysis, ByPhase, Leaderboard, Row, Tally, Undecided, half_points_of_white,
    mistakes::Mistakes, timestamp,
};

const MOST_GAMES: u32 = 2_000;
/// Of those with an analysis, and of those with an invalid move, so many of the latest are read.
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
    /// Of its latest games with an analysis, and with an invalid move: how many there are, and were read.
    analysed_games: Reading,
    games_with_invalid_moves: Reading,
    #[serde(flatten)]
    mistakes: Mistakes,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
struct Reading {
    found: usize,
    read: usize,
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
            ranked_in_era: Some(era),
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
        let mut selection = Selection::default();
        selection.countable = true;
        selection.scored = Some(true);
        selection.stand_in = Some(rows.iter().any(|row| row.scripted));
        let counted = store.within(&selection).await?;
        let games: Vec<_> = counted.games(&filter).await?.into_iter().filter_map(seated).collect();

        let mut profile = Profile {
            games: games.len(),
            history: history(&games, rows),
            head_to_head: head_to_head(&games, rows),
            accuracy_by_phase: ByPhase { opening: None, middlegame: None, endgame: None },
            undecided: Undecided::default(),
            analysed_games: Reading::default(),
            games_with_invalid_moves: Reading::default(),
            mistakes: Mistakes::default(),
        };
        let mut accuracies = Vec::new();
        let analysed = store.analysed_among(games.iter().map(|(game, ..)| game.id)).await?;
        for (game, own, _) in games.iter().rev() {
            if analysed.contains(&game.id)
                && profile.analysed_games.takes_another()
                && let Some(analysis) = store.analysis::<Analysis>(game.id).await?
            {
                accuracies.push(analysis.accuracy_by_phase[*own]);
                profile.undecided.add(&analysis, game, *own);
                profile.mistakes.consider(game.id, &analysis, *own);
            }
            if game.seats[*own].invalid_moves > 0
                && profile.games_with_invalid_moves.takes_another()
            {
                profile.mistakes.count_invalid_moves(store, game, *own).await?;
            }
        }
        profile.mistakes.set_the_boards(store).await?;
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
}

impl Reading {
    /// Counts a game, and says whether to read it.
    fn takes_another(&mut self) -> bool {
        self.found += 1;
        self.read = self.found.min(MOST_GAMES_READ);
        self.found <= MOST_GAMES_READ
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
