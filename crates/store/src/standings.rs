//! What the leaderboards are made of.

use plyground_game::{BySide, Ending, GameResult, TimeControl};
use plyground_meter::Totals;
use sqlx::{AssertSqlSafe, Row, any::AnyRow};

use crate::{
    EntrantId, Result, Store, StoreError, games,
    row::{Columns, sql_list},
};

const GAMES_PER_QUERY: i64 = 50_000;

/// A game that is over and belongs on a leaderboard.
#[derive(Clone, Copy, Debug)]
pub struct RatedGame<'a> {
    pub board: &'a str,
    pub era: u32,
    pub players: BySide<EntrantId>,
    pub result: GameResult,
    pub ending: Ending,
    /// If it is unscored, counted as if White had moved first, so that this says who was to move.
    pub plies: u32,
    pub luck: i64,
    /// The moves that each side chose, the time that they took, and its invalid ones.
    pub moves: BySide<u32>,
    pub ms: BySide<u64>,
    pub invalid_moves: BySide<u32>,
}

/// Sums over one entrant's games against one opponent, on one board.
#[derive(Clone, Debug)]
pub struct SeatSums<T> {
    pub board: String,
    pub era: u32,
    pub entrant: EntrantId,
    pub opponent: EntrantId,
    pub sums: T,
}

impl Store {
    /// Visits every game that belongs on a leaderboard.
    pub async fn each_rated_game(
        &self,
        only: Option<TimeControl>,
        mut visit: impl FnMut(RatedGame<'_>),
    ) -> Result<()> {
        let counts = self.counts(only).await?;
        // A row costs several times what its bytes do, so the games come joined into one text.
        let select = format!(
            "SELECT string_agg(concat_ws(' ', board, era, white_id, black_id, result, ending,
                 CASE WHEN result = '*' AND setup LIKE '% b %' THEN plies + 1 ELSE plies END,
                 CASE WHEN fingerprint IS NULL THEN concat_ws(' ',
                     luck, moves_white, moves_black, ms_white, ms_black, invalid_white, invalid_black)
                 END), ';')
             FROM games g WHERE id > $1 AND id <= $2 AND {counts}"
        );
        let last: Option<i64> =
            sqlx::query_scalar("SELECT max(id) FROM games").fetch_one(self.db.pool()).await?;
        for after in (0..last.unwrap_or(0)).step_by(GAMES_PER_QUERY as usize) {
            let query = sqlx::query_scalar(AssertSqlSafe(select.as_str()))
                .bind(after)
                .bind(after + GAMES_PER_QUERY);
            let joined: Option<String> = query.fetch_one(self.db.pool()).await?;
            for game in joined.iter().flat_map(|joined| joined.split(';')) {
                visit(
                    rated_game(game)
                        .ok_or_else(|| StoreError::damaged(format!("a game is '{game}'")))?,
                );
            }
        }
        Ok(())
    }

    /// The calls of each entrant's rated games.
    pub async fn rated_totals(&self, only: Option<TimeControl>) -> Result<Vec<SeatSums<Totals>>> {
        let counts = self.counts(only).await?;
        let sums =
            games::TOTALS.map(|name| format!("CAST(sum(t.{name}) AS BIGINT) AS {name}")).join(", ");
        let select = format!(
            "SELECT g.board, g.era,
                 CASE t.side WHEN 'white' THEN g.white_id ELSE g.black_id END AS entrant,
                 CASE t.side WHEN 'white' THEN g.black_id ELSE g.white_id END AS opponent, {sums}
             FROM seat_totals t CROSS JOIN games g
             WHERE g.id = t.game_id AND {counts} GROUP BY 1, 2, 3, 4"
        );
        self.seat_sums(select, |row| games::totals(row, "")).await
    }

    /// The count, sum and sum of squares of each entrant's accuracies, in hundredths of a percent.
    pub async fn rated_accuracies(
        &self,
        only: Option<TimeControl>,
    ) -> Result<Vec<SeatSums<[u64; 3]>>> {
        let counts = self.counts(only).await?;
        let of = |side, other| {
            format!(
                "SELECT g.board, g.era, g.{side}_id AS entrant, g.{other}_id AS opponent,
                     count(*) AS games,
                     CAST(sum(accuracy_{side}) AS BIGINT) AS total,
                     CAST(sum(accuracy_{side} * accuracy_{side}) AS BIGINT) AS squares
                 FROM analyses a CROSS JOIN games g
                 WHERE g.id = a.game_id AND accuracy_{side} IS NOT NULL AND {counts}
                 GROUP BY 1, 2, 3, 4"
            )
        };
        let select = format!("{} UNION ALL {}", of("white", "black"), of("black", "white"));
        self.seat_sums(select, |row| {
            Ok([row.count("games")?, row.count("total")?, row.count("squares")?])
        })
        .await
    }

    /// The test that games `g` count. Imported ones are unranked, but have leaderboards of their own.
    async fn counts(&self, only: Option<TimeControl>) -> Result<String> {
        let mut tests =
            "g.ending IS NOT NULL AND (g.unranked IS NULL OR g.fingerprint IS NOT NULL)".to_owned();
        tests.extend(only.map(|control| format!(" AND g.time_control = '{control}'")));
        // A database that has none should pay nothing for each game.
        let excluded = self.exclusions().await?;
        if !excluded.is_empty() {
            tests +=
                &format!(" AND g.run_id NOT IN {}", sql_list(excluded.iter().map(|one| one.run.0)));
        }
        Ok(tests + &self.scope.of_games())
    }

    async fn seat_sums<T>(
        &self,
        select: String,
        sums: impl Fn(&AnyRow) -> Result<T>,
    ) -> Result<Vec<SeatSums<T>>> {
        let rows = sqlx::query(AssertSqlSafe(select)).fetch_all(self.db.pool()).await?;
        let read = |row: &AnyRow| {
            let entrant = EntrantId(row.try_get("entrant")?);
            Ok(SeatSums {
                board: row.try_get("board")?,
                era: row.count("era")?,
                entrant,
                opponent: EntrantId(row.try_get("opponent")?),
                sums: sums(row)?,
            })
        };
        rows.iter().map(read).collect()
    }
}

fn rated_game(text: &str) -> Option<RatedGame<'_>> {
    let mut words = text.split_ascii_whitespace();
    // An imported game leaves out the figures that it cannot have.
    let mut next = || words.next().unwrap_or("0");
    Some(RatedGame {
        board: next(),
        era: next().parse().ok()?,
        players: BySide::try_from_fn(|_| next().parse().map(EntrantId)).ok()?,
        result: next().parse().ok()?,
        ending: next().parse().ok()?,
        plies: next().parse().ok()?,
        luck: next().parse().ok()?,
        moves: BySide::try_from_fn(|_| next().parse()).ok()?,
        ms: BySide::try_from_fn(|_| next().parse()).ok()?,
        invalid_moves: BySide::try_from_fn(|_| next().parse()).ok()?,
    })
}
