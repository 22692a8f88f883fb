//! Games' logs as they are stored, to be unpacked on another thread or a little at a time.

use std::collections::HashMap;

use plyground_game::Entry;
use sqlx::{Any, AssertSqlSafe, Executor};

use crate::{GameId, Result, Store, StoreError, blocks, row::sql_list};

/// A game's events, still compressed.
#[derive(Debug)]
pub struct PackedLog {
    game: GameId,
    /// Each with the number of its first event.
    blocks: Vec<(i64, Vec<u8>)>,
}

impl PackedLog {
    /// Unpacks one event at a time, until `visit` fails.
    pub fn each<E: From<StoreError>>(
        &self,
        mut visit: impl FnMut(Entry) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let mut next_seq = 1;
        for (first_seq, block) in &self.blocks {
            if *first_seq != i64::from(next_seq) {
                let gap = format!("game {} lacks events before {first_seq}", self.game);
                return Err(StoreError::damaged(gap).into());
            }
            blocks::each_entry(block, &mut next_seq, &mut visit)?;
        }
        Ok(())
    }
}

impl Store {
    pub async fn events(&self, game: GameId) -> Result<Vec<Entry>> {
        read_events(self.db.pool(), game).await
    }

    pub async fn packed_log(&self, game: GameId) -> Result<PackedLog> {
        read(self.db.pool(), game).await
    }

    /// Those of many games, in the same order, in one query.
    pub async fn packed_logs(&self, games: &[GameId]) -> Result<Vec<PackedLog>> {
        let select = format!(
            "SELECT game_id, first_seq, events FROM event_blocks WHERE game_id IN {}
             ORDER BY game_id, first_seq",
            sql_list(games.iter().map(|game| game.0))
        );
        let select = sqlx::query_as(AssertSqlSafe(select)).persistent(false);
        let mut blocks = HashMap::<_, Vec<_>>::new();
        for (game, first_seq, block) in select.fetch_all(self.db.pool()).await? {
            blocks.entry(GameId(game)).or_default().push((first_seq, block));
        }
        let log = |&game| PackedLog { game, blocks: blocks.remove(&game).unwrap_or_default() };
        Ok(games.iter().map(log).collect())
    }
}

pub(crate) async fn read_events(
    db: impl Executor<'_, Database = Any>,
    game: GameId,
) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    read(db, game).await?.each(|entry| {
        entries.push(entry);
        Ok::<_, StoreError>(())
    })?;
    Ok(entries)
}

async fn read(db: impl Executor<'_, Database = Any>, game: GameId) -> Result<PackedLog> {
    let select = "SELECT first_seq, events FROM event_blocks WHERE game_id = $1 ORDER BY first_seq";
    Ok(PackedLog { game, blocks: sqlx::query_as(select).bind(game.0).fetch_all(db).await? })
}
