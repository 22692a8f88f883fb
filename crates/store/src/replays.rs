//! A game with the players, seed and moves of another is no new evidence, so only one is ranked.

use plyground_game::Event;
use sqlx::{AnyConnection, AssertSqlSafe};

use crate::{GameId, Result, logs::read_events};

const REASON: &str = "the players, seed and moves are those of game";

/// Joins each ranked game `g` that is over to each `twin`: one that it replays, if the moves agree.
const TWINS: &str = "games g JOIN games twin ON twin.seed = g.seed AND twin.id <> g.id
    WHERE twin.fingerprint IS NULL AND twin.ending IS NOT NULL AND twin.unranked IS NULL
      AND g.unranked IS NULL AND g.ending <> 'cancelled'
      AND NOT EXISTS (SELECT 1 FROM runs WHERE id IN (g.run_id, twin.run_id) AND exclusion IS NOT NULL)
      AND (twin.board, twin.era, twin.plies, twin.fen, twin.ending, twin.result)
        = (g.board, g.era, g.plies, g.fen, g.ending, g.result)
      AND COALESCE(twin.time_control, '') = COALESCE(g.time_control, '')
      AND (SELECT contestant FROM entrants WHERE id = twin.white_id)
        = (SELECT contestant FROM entrants WHERE id = g.white_id)
      AND (SELECT contestant FROM entrants WHERE id = twin.black_id)
        = (SELECT contestant FROM entrants WHERE id = g.black_id)";

/// Unranks a game that has just ended, if it replays another.
pub(crate) async fn mark(db: &mut AnyConnection, game: GameId) -> Result<()> {
    let select = format!("SELECT g.id, twin.id FROM {TWINS} AND g.id = $1 ORDER BY twin.id");
    let pairs = sqlx::query_as(AssertSqlSafe(select)).bind(game.0).fetch_all(&mut *db).await?;
    mark_pairs(db, pairs).await
}

/// Unranks every game that replays an earlier one, and ranks again any that no longer does.
pub(crate) async fn mark_all(db: &mut AnyConnection) -> Result<()> {
    let unmark = sqlx::query("UPDATE games SET unranked = NULL WHERE unranked LIKE $1");
    unmark.bind(format!("{REASON} %")).execute(&mut *db).await?;
    let select = format!("SELECT g.id, twin.id FROM {TWINS} AND twin.id < g.id ORDER BY 1, 2");
    let pairs = sqlx::query_as(AssertSqlSafe(select)).fetch_all(&mut *db).await?;
    mark_pairs(db, pairs).await
}

/// The pairs are of a game and a twin, in order.
async fn mark_pairs(db: &mut AnyConnection, pairs: Vec<(i64, i64)>) -> Result<()> {
    let mut last_marked = None;
    for (game, twin) in pairs {
        if last_marked == Some(game) {
            continue;
        }
        let own = moves(db, game).await?;
        if own.is_some() && own == moves(db, twin).await? {
            let reason = format!("{REASON} {twin}");
            let update = sqlx::query("UPDATE games SET unranked = $1 WHERE id = $2");
            update.bind(reason).bind(game).execute(&mut *db).await?;
            last_marked = Some(game);
        }
    }
    Ok(())
}

/// `None` for a damaged log, which is for `verify` to report and must not stop a migration.
async fn moves(db: &mut AnyConnection, game: i64) -> Result<Option<Vec<String>>> {
    let entries = match read_events(db, GameId(game)).await {
        Err(crate::StoreError::Damaged(_)) => return Ok(None),
        entries => entries?,
    };
    let moves = entries.into_iter().filter_map(|entry| match entry.event {
        Event::Move { uci, .. } => Some(uci),
        _ => None,
    });
    Ok(Some(moves.collect()))
}
