//! The games that a rating's contestants have already played against the ladder.

use std::collections::HashMap;

use plyground_game::{BySide, Setup, Side};
use plyground_players::PlayerConfig;
use plyground_store::{GameFilter, RunId, Store, StoreError};

use super::ascent::{Ascent, Bout};
use crate::{
    ArenaError,
    play::{Cast, new_game},
    records::{Fixture, RatingPlan, StoredEntrant, is_an_escape},
};

/// For each contestant of a new rating, its stored games that could count.
#[derive(Clone, Debug, Default)]
pub struct EarlierGames(Vec<Vec<Bout>>);

impl EarlierGames {
    pub async fn find(
        store: &Store,
        plan: &RatingPlan,
        cast: &Cast,
    ) -> Result<EarlierGames, ArenaError> {
        let mut all = Vec::new();
        for entrant in &cast.entrants()[..plan.contestants] {
            // An engine is known by its program's hash.
            let player = &entrant.introduce().await.map_err(ArenaError::Setup)?.config;
            let is_comparable = EarlierGames::obstacle(plan, player).is_none();
            all.push(if is_comparable {
                ranked_bouts(store, player, &plan.setup).await?
            } else {
                Vec::new()
            });
        }
        Ok(EarlierGames(all))
    }

    /// Why the plan's games of this player would not be like its ranked ones, if they would not.
    pub fn obstacle(plan: &RatingPlan, player: &PlayerConfig) -> Option<String> {
        new_game(0, BySide::from_fn(|_| ((), player)), plan.setup.clone(), 0).unranked
    }

    /// How many each contestant has.
    pub fn counts(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(Vec::len)
    }

    /// Makes them count in a run that has not started.
    pub async fn reuse_in(&self, store: &Store, run: RunId) -> Result<(), StoreError> {
        let games: Vec<_> = self.0.iter().flatten().map(|bout| bout.game.id).collect();
        store.reuse_games(run, &games).await
    }

    /// A guess at the games that the rating needs besides these.
    pub fn games_needed(&self, plan: &RatingPlan, cast: &Cast) -> Vec<Fixture> {
        let rungs =
            cast.entrants()[plan.contestants..].iter().filter_map(|rung| rung.config().rung_elo());
        let needed = (0..plan.contestants).map(|own| {
            let earlier = self.0.get(own).cloned().unwrap_or_default();
            Ascent::new(plan, 1, rungs.clone(), earlier).games_to_start()
        });
        plan.guess_at_games(needed)
    }
}

/// The player's games against rungs on the leaderboard of `setup`, oldest first. Of the unscored ones
/// only escapes are kept, since only they say something about the player.
pub(super) async fn ranked_bouts(
    store: &Store,
    player: &PlayerConfig,
    setup: &Setup,
) -> Result<Vec<Bout>, StoreError> {
    let contestant = player.contestant();
    let like = new_game(0, BySide::from_fn(|_| ((), player)), setup.clone(), 0);
    let filter = GameFilter {
        contestants: vec![contestant.clone()],
        board: Some(like.board),
        ranked_in_era: Some(like.era),
        over: true,
        ..GameFilter::default()
    };
    let bouts = store.games(&filter).await?.into_iter().filter_map(|game| {
        let is_own = |side: Side| game.seats[side].contestant == contestant;
        let side = Side::BOTH.into_iter().find(|side| is_own(*side) && !is_own(side.other()))?;
        let counts = game.is_scored() || game.ending.is_some_and(is_an_escape);
        (counts && game.setup.time_control().is_none()).then_some((game, side))
    });
    let bouts: Vec<_> = bouts.collect();

    let opponents: Vec<_> =
        bouts.iter().map(|(game, side)| game.seats[side.other()].entrant).collect();
    let mut elos = HashMap::new();
    for opponent in store.entrants_by_id(&opponents).await? {
        let config = StoredEntrant::decode(&opponent)?.require_config()?;
        elos.extend(config.rung_elo().map(|elo| (opponent.id, elo)));
    }
    let against_rungs = bouts.into_iter().zip(opponents).filter_map(|((game, side), opponent)| {
        Some(Bout { game, side, rung_elo: Some(*elos.get(&opponent)?) })
    });
    Ok(against_rungs.collect())
}
