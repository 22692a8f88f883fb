//! How a run's games came out, counted by the database: it may have millions.

use std::collections::BTreeMap;

use plyground_game::{BySide, Ending, Fate, GameResult, Side};
use sqlx::any::AnyRow;

use crate::{EntrantId, Result, RunId, Store, row::Columns};

/// Games of the same two players, in the same seats, that came out the same way.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LikeGames {
    pub players: BySide<EntrantId>,
    pub fates: BySide<Fate>,
    pub games: u32,
}

/// The games in which one player had White against another.
#[derive(Clone, Copy, Debug)]
pub struct PairRecord {
    pub players: BySide<EntrantId>,
    pub games: u32,
    pub wins: BySide<u32>,
    pub draws: u32,
    pub unscored: u32,
    pub open: u32,
}

/// One entrant's scored games in its run.
#[derive(Clone, Debug)]
pub struct EntrantResults {
    pub entrant: EntrantId,
    pub name: String,
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    pub forfeits: u32,
}

impl Store {
    /// All of a run's games, by White and then Black.
    pub async fn like_games(&self, run: RunId) -> Result<Vec<LikeGames>> {
        let select = sqlx::query(
            "SELECT white_id, black_id, result, ending, count(*) AS games
             FROM games WHERE run_id = $1 GROUP BY 1, 2, 3, 4 ORDER BY 1, 2",
        );
        let read = |row: &AnyRow| {
            let result: GameResult = row.required("result")?;
            let ending: Option<Ending> = row.parsed("ending")?;
            let player = |side| row.count(&format!("{side}_id")).map(EntrantId);
            Ok(LikeGames {
                players: BySide::try_from_fn(player)?,
                fates: BySide::from_fn(|side| Fate::of(side, result, ending)),
                games: row.count("games")?,
            })
        };
        select.bind(run.0).fetch_all(self.db.pool()).await?.iter().map(read).collect()
    }

    /// [`Store::like_games`], summed by pair. It is kept for programs that use it.
    pub async fn pair_records(&self, run: RunId) -> Result<Vec<PairRecord>> {
        let record = |pair: &[LikeGames]| PairRecord {
            players: pair[0].players,
            games: pair.iter().map(|like| like.games).sum(),
            wins: BySide::from_fn(|side| count(pair, side, Fate::Won)),
            draws: count(pair, Side::White, Fate::Drawn),
            unscored: count(pair, Side::White, Fate::Unscored),
            open: count(pair, Side::White, Fate::Unfinished),
        };
        let all = self.like_games(run).await?;
        Ok(all.chunk_by(|a, b| a.players == b.players).map(record).collect())
    }

    /// [`Store::like_games`], summed for each entrant that has a game. It is kept for programs that
    /// use it.
    pub async fn run_results(&self, run: RunId) -> Result<Vec<EntrantResults>> {
        let mut seats: BTreeMap<EntrantId, BySide<Vec<LikeGames>>> = BTreeMap::new();
        for like in self.like_games(run).await? {
            for side in Side::BOTH {
                seats.entry(like.players[side]).or_default()[side].push(like);
            }
        }
        let results = self.entrants(run).await?.into_iter().filter_map(|entrant| {
            let own = seats.get(&entrant.id)?;
            let total =
                |fate| count(&own.white, Side::White, fate) + count(&own.black, Side::Black, fate);
            let forfeits = total(Fate::Forfeited);
            Some(EntrantResults {
                entrant: entrant.id,
                name: entrant.name,
                wins: total(Fate::Won),
                draws: total(Fate::Drawn),
                losses: total(Fate::Lost) + forfeits,
                forfeits,
            })
        });
        Ok(results.collect())
    }
}

fn count(all: &[LikeGames], side: Side, fate: Fate) -> u32 {
    all.iter().filter(|like| like.fates[side] == fate).map(|like| like.games).sum()
}
