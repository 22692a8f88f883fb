//! What a run adds up to, without reading its games: it may have millions.

use plyground_game::{BySide, TimeControl};
use plyground_meter::Totals;
use sqlx::{AssertSqlSafe, Row, any::AnyRow};

use crate::{Result, RunId, Store, games, row::Columns};

/// What each call adds to the [`games::TOTALS`], in their order.
pub(crate) const CALL_TOTALS: [&str; 10] = [
    "1",
    "latency_ms",
    "cost",
    "CASE WHEN cost IS NULL AND state = 'answered' THEN 1 END",
    "CASE WHEN cost IS NULL AND state <> 'answered' \
          AND NOT (state = 'orphaned' AND COALESCE(reserved, 1) = 0) THEN 1 END",
    "input_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
    "output_tokens",
    "reasoning_tokens",
];

#[derive(Clone, Copy, Debug)]
pub struct RunSummary {
    pub games: u32,
    pub finished: u32,
    pub abandoned: u32,
    pub totals: Totals,
}

/// How often two players, each a contestant and a name, have met at one time control.
#[derive(Clone, Debug)]
pub struct Meetings {
    pub players: BySide<(String, String)>,
    pub control: TimeControl,
    pub games: u32,
}

impl RunSummary {
    /// How many of its games are over.
    pub fn over(&self) -> u32 {
        self.finished + self.abandoned
    }
}

impl Store {
    pub async fn run_summary(&self, run: RunId) -> Result<RunSummary> {
        let sums = |terms: [&str; 10]| {
            let named = terms.iter().zip(games::TOTALS);
            named
                .map(|(term, name)| format!(", CAST(sum({term}) AS BIGINT) AS {name}"))
                .collect::<String>()
        };
        let select =
            |sql: String| sqlx::query(AssertSqlSafe(sql)).bind(run.0).fetch_one(self.db.pool());
        let counts = select(
            "SELECT count(*) AS games,
                 count(CASE WHEN status = 'finished' THEN 1 END) AS finished,
                 count(CASE WHEN status = 'abandoned' THEN 1 END) AS abandoned
             FROM games WHERE run_id = $1"
                .to_owned(),
        );
        let of_games = select(format!(
            "SELECT 0 {} FROM seat_totals t JOIN games g ON g.id = t.game_id WHERE g.run_id = $1",
            sums(games::TOTALS)
        ));
        let of_its_own = select(format!(
            "SELECT 0 {} FROM calls WHERE game_id IS NULL AND run_id = $1 AND state <> 'reserved'",
            sums(CALL_TOTALS)
        ));
        let counts = counts.await?;
        Ok(RunSummary {
            games: counts.count("games")?,
            finished: counts.count("finished")?,
            abandoned: counts.count("abandoned")?,
            totals: games::totals(&of_games.await?, "")? + games::totals(&of_its_own.await?, "")?,
        })
    }

    /// Over the finished games of every run that has time controls, and the open ones of `run`.
    pub async fn meetings(&self, run: RunId) -> Result<Vec<Meetings>> {
        let select = sqlx::query(
            "SELECT w.contestant AS white_key, w.name AS white_name,
                 b.contestant AS black_key, b.name AS black_name, time_control, games
             FROM (SELECT white_id, black_id, time_control, count(*) AS games FROM games
                   WHERE time_control IS NOT NULL
                     AND (status = 'finished' OR run_id = $1 AND ending IS NULL)
                   GROUP BY 1, 2, 3) pairs
             JOIN entrants w ON w.id = white_id
             JOIN entrants b ON b.id = black_id",
        );
        let read = |row: &AnyRow| {
            let text = |side, column| row.try_get(format!("{side}_{column}").as_str());
            let player = |side| Ok::<_, sqlx::Error>((text(side, "key")?, text(side, "name")?));
            Ok(Meetings {
                players: BySide::try_from_fn(player)?,
                control: row.required("time_control")?,
                games: row.count("games")?,
            })
        };
        select.bind(run.0).fetch_all(self.db.pool()).await?.iter().map(read).collect()
    }
}
