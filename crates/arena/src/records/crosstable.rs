//! A run's results by pair of players, without reading its games.

use std::collections::BTreeMap;

use plyground_game::{BySide, Side};
use plyground_store::{EntrantId, LikeGames, RunId, Store, StoreError};

use super::Tally;

/// The results of every pair that has a game in a run. Its tallies have no lengths or costs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Crosstable {
    /// By White, and then Black.
    pub pairings: Vec<Pairing>,
}

/// The games in which one player had White against another.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Pairing {
    pub players: BySide<EntrantId>,
    pub tallies: BySide<Tally>,
}

impl Crosstable {
    pub async fn load(store: &Store, run: RunId) -> Result<Crosstable, StoreError> {
        let pairing = |pair: &[LikeGames]| Pairing {
            players: pair[0].players,
            tallies: BySide::from_fn(|side| {
                let mut tally = Tally::default();
                pair.iter().for_each(|like| tally.count(like.fates[side], like.games));
                tally
            }),
        };
        let all = store.like_games(run).await?;
        Ok(Crosstable {
            pairings: all.chunk_by(|a, b| a.players == b.players).map(pairing).collect(),
        })
    }

    /// Each player's tally over all its games.
    pub fn by_player(&self) -> BTreeMap<EntrantId, Tally> {
        let mut totals = BTreeMap::new();
        for Pairing { players, tallies } in &self.pairings {
            for side in Side::BOTH {
                let total: &mut Tally = totals.entry(players[side]).or_default();
                *total = *total + tallies[side];
            }
        }
        totals
    }
}

impl Pairing {
    /// How many games it has, over or not.
    pub fn games(&self) -> u32 {
        let Tally { score, unscored, unfinished, .. } = self.tallies.white;
        score.games() + unscored + unfinished
    }
}
