//! What spectators need: the words of calls in flight, and the news of many games at once.

use std::{collections::HashMap, time::Duration};

use plyground_game::{Entry, Side};
use sqlx::{AssertSqlSafe, Row, any::AnyRow};

use crate::{
    GameId, Result, Store, blocks,
    queue::millis,
    row::{Columns, placeholders, storable},
};

const DELTAS_PER_STATEMENT: usize = 200;

#[derive(Clone, Debug)]
pub struct Delta {
    pub game: GameId,
    pub side: Side,
    pub call: i64,
    /// Its place among its call's, from 1.
    pub part: u32,
    pub reasoning: String,
    pub text: String,
}

/// How much of a game a reader has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seen {
    pub seq: u32,
    /// The call and part of the last delta.
    pub delta: (i64, u32),
}

impl Store {
    /// Says that somebody may be watching for this long.
    pub async fn announce_audience(&self, time: Duration) -> Result<()> {
        let upsert = sqlx::query(
            "INSERT INTO audience VALUES (1, (SELECT now_ms FROM clock) + $1)
             ON CONFLICT (id) DO UPDATE SET leaves_at = excluded.leaves_at",
        );
        self.db.execute(upsert.bind(millis(time))).await.map(drop)
    }

    pub async fn has_audience(&self) -> Result<bool> {
        let select = sqlx::query("SELECT id FROM audience, clock WHERE leaves_at > now_ms");
        Ok(select.fetch_optional(self.db.pool()).await?.is_some())
    }

    /// Also deletes those of every call that is over, whoever made it.
    pub async fn add_deltas(&self, deltas: Vec<Delta>) -> Result<()> {
        self.db
            .write(move |db| {
                Box::pin(async move {
                    for some in deltas.chunks(DELTAS_PER_STATEMENT) {
                        let insert = sqlx::query(AssertSqlSafe(format!("INSERT INTO deltas VALUES {}", placeholders(some.len(), 6))));
                        let insert = some.iter().fold(insert, |insert, delta| {
                            let insert = insert.bind(delta.call).bind(i64::from(delta.part)).bind(delta.game.0);
                            insert.bind(delta.side.to_string()).bind(storable(&delta.reasoning)).bind(storable(&delta.text))
                        });
                        insert.persistent(false).execute(&mut *db).await?;
                    }
                    let sweep = "DELETE FROM deltas WHERE call_id NOT IN (SELECT id FROM calls WHERE owner_id IS NOT NULL)";
                    sqlx::query(sweep).execute(db).await?;
                    Ok(())
                })
            })
            .await
    }

    /// Each game's events after those that were `seen`, and then the deltas of calls in flight.
    pub async fn news(
        &self,
        seen: &[(GameId, Seen)],
    ) -> Result<(HashMap<GameId, Vec<Entry>>, Vec<Delta>)> {
        let row = |(game, Seen { seq, delta: (call, part) }): &(GameId, Seen)| {
            format!("({game}, {seq}, {call}, {part})")
        };
        let rows: Vec<_> = seen.iter().map(row).chain(["(0, 0, 0, 0)".to_owned()]).collect();
        let select = |rest: &str| {
            let sql =
                format!("WITH seen (game, seq, call, part) AS (VALUES {}) {rest}", rows.join(", "));
            sqlx::query(AssertSqlSafe(sql)).persistent(false).fetch_all(self.db.pool())
        };
        // Deltas are read first, so that none is older than a reply that came before it.
        let deltas = select(
            "SELECT d.* FROM seen s JOIN deltas d ON d.game_id = s.game JOIN calls c ON c.id = d.call_id
             WHERE c.state = 'reserved' AND (d.call_id > s.call OR d.call_id = s.call AND d.part > s.part)
             ORDER BY d.call_id, d.part",
        );
        let deltas = deltas.await?.iter().map(delta).collect::<Result<_>>()?;
        // A game that is over has been packed into one block.
        let blocks = select(
            "SELECT b.* FROM seen s JOIN games g ON g.id = s.game
             JOIN event_blocks b ON b.game_id = s.game AND b.first_seq > CASE WHEN g.ending IS NULL THEN s.seq ELSE 0 END
             ORDER BY b.game_id, b.first_seq",
        );
        let mut events: HashMap<GameId, Vec<Entry>> = HashMap::new();
        for row in blocks.await? {
            let (first_seq, mut entries): (u32, _) = (row.count("first_seq")?, Vec::new());
            blocks::unpack(&row.try_get::<Vec<u8>, _>("events")?, &mut entries)?;
            entries.iter_mut().for_each(|entry| entry.seq += first_seq - 1);
            events.entry(GameId(row.try_get("game_id")?)).or_default().append(&mut entries);
        }
        for (game, seen) in seen {
            events.entry(*game).and_modify(|entries| entries.retain(|entry| entry.seq > seen.seq));
        }
        Ok((events, deltas))
    }
}

fn delta(row: &AnyRow) -> Result<Delta> {
    Ok(Delta {
        game: GameId(row.try_get("game_id")?),
        side: row.required("side")?,
        call: row.try_get("call_id")?,
        part: row.count("part")?,
        reasoning: row.try_get("reasoning")?,
        text: row.try_get("words")?,
    })
}
