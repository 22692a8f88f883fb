//! Writing games. One process at a time may, and each write proves that it is that one.

use plyground_game::{BySide, Event, Game, GameResult, Side};
use sqlx::{AnyConnection, AssertSqlSafe, Row};

use crate::{
    EntrantId, GameId, GameStatus, Owner, Result, RunId, Store, StoreError, blocks, now_ms,
    oversight, replays,
    row::{Columns, sql_list, storable},
};

/// The right to write one game, until another process claims it.
#[derive(Clone, Copy, Debug)]
pub struct Lease {
    pub game: GameId,
    pub run: RunId,
    pub(crate) owner: Owner,
    pub(crate) fence: i64,
}

/// A game in play, and how much of it the database has.
#[derive(Debug)]
pub struct LeasedGame {
    pub game: Game,
    pub lease: Lease,
    pub players: BySide<EntrantId>,
    pub seed: u64,
    /// The side that a person holds.
    pub person: Option<Side>,
    pub(crate) actions_taken: Vec<i64>,
    /// When each event happened.
    times: Vec<i64>,
    saved: usize,
}

impl LeasedGame {
    /// Whether nobody has played this game before.
    pub fn is_first_claim(&self) -> bool {
        self.lease.fence == 1
    }

    /// Gives the present time to events that have none yet.
    pub fn stamp(&mut self) {
        self.times.resize(self.game.events().len(), now_ms());
    }
}

impl Store {
    /// Takes an unfinished game of a run that `owner` holds, and rebuilds it from its log.
    /// `None` if the game is over or another process has it.
    pub async fn claim_game(&self, owner: Owner, id: GameId) -> Result<Option<LeasedGame>> {
        let condition = "id = $3 AND (SELECT owner_id FROM runs WHERE id = games.run_id) = $1
            AND NOT EXISTS (SELECT 1 FROM live_owners o WHERE o.id = games.owner_id AND o.id <> $1)";
        self.claim_where(owner, condition, id.0).await
    }

    /// Takes an unfinished game even from a living process, whose next write is then refused.
    pub async fn seize_game(&self, owner: Owner, id: GameId) -> Result<Option<LeasedGame>> {
        self.claim_where(owner, "id = $3", id.0).await
    }

    /// `condition` has the owner as `$1`, and `key` as `$3`.
    pub(crate) async fn claim_where(
        &self,
        owner: Owner,
        condition: &str,
        key: i64,
    ) -> Result<Option<LeasedGame>> {
        let update = sqlx::query(AssertSqlSafe(format!(
            "UPDATE games
             SET owner_id = $1, fence = fence + 1, status = 'running', detail = NULL,
                 started_at = COALESCE(started_at, $2)
             WHERE ending IS NULL AND {condition}
             RETURNING id, run_id, white_id, black_id, setup, seed, fence, person"
        )));
        let update = update.bind(owner.id).bind(now_ms()).bind(key);
        let claimed = self.db.write(|db| Box::pin(async { Ok(update.fetch_optional(db).await?) }));
        let Some(row) = claimed.await? else { return Ok(None) };
        let id = GameId(row.try_get("id")?);
        let fence = row.try_get("fence")?;
        let is_first_claim = fence == 1;
        let entries = if is_first_claim { Vec::new() } else { self.events(id).await? };
        let (times, events): (Vec<_>, Vec<_>) =
            entries.into_iter().map(|e| (e.at, e.event)).unzip();
        Ok(Some(LeasedGame {
            game: Game::replay(row.json("setup")?, events).map_err(StoreError::damaged)?,
            lease: Lease { game: id, run: RunId(row.try_get("run_id")?), owner, fence },
            players: BySide::try_from_fn(|side| {
                row.try_get(format!("{side}_id").as_str()).map(EntrantId)
            })?,
            seed: row.try_get::<i64, _>("seed")?.cast_unsigned(),
            person: row.parsed("person")?,
            actions_taken: Vec::new(),
            saved: times.len(),
            times,
        }))
    }

    /// Appends the game's new events and updates its summary, together or not at all. Saving a game
    /// that is paused or over ends the lease.
    pub async fn save(&self, leased: &mut LeasedGame) -> Result<()> {
        leased.stamp();
        let LeasedGame { game, lease, times, saved, .. } = &*leased;
        let (lease, events) = (*lease, game.events());
        if *saved == events.len() {
            return Ok(());
        }
        // Whole games compress several times better than their turns do.
        let is_over = game.outcome().is_some();
        let from = if is_over { 0 } else { *saved };
        let block = blocks::pack(&events[from..], &times[from..]);
        let summary = Summary::of(game, &events[*saved..]);
        let replaces_blocks = from < *saved;
        let flags = oversight::flags_of(lease.game, &events[*saved..]);
        let used_actions = match (leased.person, game.outcome()) {
            (None, _) => None,
            (Some(_), Some(_)) => {
                Some(format!("DELETE FROM actions WHERE game_id = {}", lease.game))
            }
            (Some(_), None) => Some(format!(
                "DELETE FROM actions WHERE id IN {}",
                sql_list(leased.actions_taken.iter().copied())
            )),
        };

        let still_held = self.db.write(move |db| {
            Box::pin(async move {
                if !summary.write(db, lease).await? {
                    return Ok(false);
                }
                for statement in flags
                    .into_iter()
                    .chain(used_actions.map(|delete| sqlx::query(AssertSqlSafe(delete))))
                {
                    statement.persistent(false).execute(&mut *db).await?;
                }
                if replaces_blocks {
                    let delete = sqlx::query("DELETE FROM event_blocks WHERE game_id = $1");
                    delete.bind(lease.game.0).execute(&mut *db).await?;
                }
                let insert = sqlx::query("INSERT INTO event_blocks VALUES ($1, $2, $3)");
                insert
                    .bind(lease.game.0)
                    .bind(from as i64 + 1)
                    .bind(block)
                    .execute(&mut *db)
                    .await?;
                if is_over {
                    replays::mark(db, lease.game).await?;
                }
                Ok(true)
            })
        });
        if !still_held.await? {
            return Err(StoreError::LeaseLost(lease.game));
        }
        leased.saved = leased.times.len();
        if leased.person.is_some() {
            leased.actions_taken.clear();
            let _ = self.bell.send(lease.game);
        }
        Ok(())
    }
}

struct Summary {
    status: GameStatus,
    result: GameResult,
    ending: Option<&'static str>,
    detail: Option<String>,
    unranked: Option<String>,
    plies: u32,
    fen: String,
    last_move: Option<String>,
    invalid_moves: BySide<u32>,
    /// Of the moves that each side chose: how many, and how long they took.
    thinking: BySide<(i64, i64)>,
    luck: i64,
}

impl Summary {
    fn of(game: &Game, new_events: &[Event]) -> Summary {
        let (status, detail) = match (game.outcome(), game.pause()) {
            (Some(outcome), _) if outcome.ending.is_scored() => {
                (GameStatus::Finished, outcome.detail.as_deref())
            }
            (Some(outcome), _) => (GameStatus::Abandoned, outcome.detail.as_deref()),
            (None, Some((_, reason))) => (GameStatus::Paused, Some(reason)),
            (None, None) => (GameStatus::Running, None),
        };
        let mut thinking = BySide::<(i64, i64)>::default();
        let moves = game.events().iter().filter_map(|event| {
            if let Event::Move { side, ms, .. } = event { Some((*side, *ms)) } else { None }
        });
        for (side, ms) in moves.skip(game.setup().opening.len()) {
            thinking[side] = (thinking[side].0 + 1, thinking[side].1 + ms as i64);
        }
        Summary {
            thinking,
            luck: game.luck_correction(),
            status,
            result: game.outcome().map(|outcome| outcome.result).unwrap_or_default(),
            ending: game.outcome().map(|outcome| outcome.ending.into()),
            detail: detail.map(storable),
            unranked: new_events.iter().find_map(|event| match event {
                Event::Unranked { reason } => Some(storable(reason)),
                _ => None,
            }),
            plies: game.plies(),
            fen: plyground_game::fen(game.position()),
            last_move: game.moves().last().map(|played| played.uci.to_string()),
            invalid_moves: game.invalid_moves(),
        }
    }

    /// Returns false, and writes nothing, if the lease is no longer held.
    async fn write(self, db: &mut AnyConnection, lease: Lease) -> Result<bool> {
        let update = sqlx::query(
            "UPDATE games
             SET status = $1, result = $2, ending = $3, detail = $4, unranked = COALESCE(unranked, $5),
                 plies = $6, invalid_white = $7, invalid_black = $8, ended_at = $9, owner_id = $10,
                 moves_white = $13, ms_white = $14, moves_black = $15, ms_black = $16, luck = $17,
                 fen = $18, last_move = $19,
                 stalled_since = CASE WHEN plies = $6 OR $1 = 'paused' THEN stalled_since END,
                 stalled_id = CASE WHEN plies = $6 OR $1 = 'paused' THEN stalled_id END
             WHERE id = $11 AND fence = $12 AND status = 'running'",
        )
        .bind(<&str>::from(self.status))
        .bind(<&str>::from(self.result))
        .bind(self.ending)
        .bind(self.detail)
        .bind(self.unranked)
        .bind(i64::from(self.plies))
        .bind(i64::from(self.invalid_moves.white))
        .bind(i64::from(self.invalid_moves.black))
        .bind(self.status.is_over().then(now_ms))
        .bind((self.status == GameStatus::Running).then_some(lease.owner.id))
        .bind(lease.game.0)
        .bind(lease.fence)
.bind(self.thinking.white.0).bind(self.thinking.white.1).bind(self.thinking.black.0).bind(self.thinking.black.1).bind(self.luck)
        .bind(self.fen)
        .bind(self.last_move);
        Ok(update.execute(db).await?.rows_affected() == 1)
    }
}
