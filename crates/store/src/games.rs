//! Reading games: their summaries, and their logs.

use futures_util::{StreamExt, TryStreamExt, stream, stream::BoxStream};
use plyground_game::{BySide, Ending, GameResult, Setup, Side};
use plyground_meter::Totals;
use serde::Serialize;
use sqlx::{AnyConnection, AssertSqlSafe, Row, any::AnyRow};

use crate::{
    EntrantId, GameFilter, GameId, Result, RunId, Store, StoreError, imports, now_ms, owners,
    row::Columns,
};

const GAMES_PER_PAGE: u32 = 500;

pub(crate) const TOTALS: [&str; 10] = [
    "calls",
    "latency_ms",
    "known_cost",
    "unpriced_answers",
    "unpriced_failures",
    "input_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
    "output_tokens",
    "reasoning_tokens",
];

/// Stands before the user's reason, in that of an unranked game.
const EXCLUDED: &str = "its run is excluded: ";

const LATEST_GAMES: i64 = 1_000;

/// A game to be played by two players, which `P` names.
#[derive(Clone, Debug)]
pub struct NewGame<P> {
    /// Its place in the run, from 1.
    pub number: u32,
    pub players: BySide<P>,
    pub setup: Setup,
    pub seed: u64,
    /// The leaderboard that it belongs on.
    pub board: String,
    pub era: u32,
    pub unranked: Option<String>,
    /// Of a tournament that has rounds, from 1.
    pub round: Option<u32>,
    pub person: Option<Side>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GameStatus {
    Queued,
    Running,
    Paused,
    Finished,
    /// Over, and unscored.
    Abandoned,
}

#[derive(Clone, Debug)]
pub struct GameRecord {
    pub id: GameId,
    pub run: RunId,
    pub number: u32,
    pub round: Option<u32>,
    pub seats: BySide<Seat>,
    pub setup: Setup,
    pub seed: u64,
    pub board: String,
    pub era: u32,
    pub status: GameStatus,
    pub result: GameResult,
    pub ending: Option<Ending>,
    /// Of the ending or the pause.
    pub detail: Option<String>,
    /// Why the game is on no leaderboard, if it is not.
    pub unranked: Option<String>,
    pub plies: u32,
    /// The side that a person or an outside agent holds.
    pub person: Option<Side>,
    /// The position and the move that made it. A queued or imported game has neither.
    pub fen: Option<String>,
    pub last_move: Option<String>,
    /// What to add to White's score for rating, in millionths of a point.
    pub luck: i64,
    pub created_at: i64,
    pub started_at: Option<i64>,
    pub ended_at: Option<i64>,
}

#[derive(Clone, Debug)]
pub struct Seat {
    pub entrant: EntrantId,
    pub name: String,
    pub contestant: String,
    pub invalid_moves: u32,
    pub totals: Totals,
}

impl<P: Copy> NewGame<P> {
    pub(crate) fn with_players<Q>(self, rename: impl Fn(P) -> Q) -> NewGame<Q> {
        let NewGame { number, players, setup, seed, board, era, unranked, round, person } = self;
        let players = BySide::from_fn(|side| rename(players[side]));
        NewGame { number, players, setup, seed, board, era, unranked, round, person }
    }
}

impl GameStatus {
    pub fn is_over(self) -> bool {
        matches!(self, GameStatus::Finished | GameStatus::Abandoned)
    }
}

impl GameRecord {
    pub fn is_scored(&self) -> bool {
        self.ending.is_some_and(Ending::is_scored)
    }

    /// Whether it counts on its leaderboard. An imported game does, though it is unranked.
    pub fn is_rated(&self) -> bool {
        self.unranked.as_deref().is_none_or(|reason| reason == imports::WHY_UNRANKED)
    }

    /// Why its run is excluded, if it is.
    pub fn exclusion(&self) -> Option<&str> {
        self.unranked.as_deref()?.strip_prefix(EXCLUDED)
    }

    pub fn awaits_its_person(&self) -> bool {
        self.status == GameStatus::Running && self.person == Some(self.setup.turn_after(self.plies))
    }

    pub fn side_of(&self, entrant: EntrantId) -> Option<Side> {
        Side::BOTH.into_iter().find(|side| self.seats[*side].entrant == entrant)
    }

    /// Of both seats' calls.
    pub fn totals(&self) -> Totals {
        self.seats.white.totals + self.seats.black.totals
    }
}

impl Store {
    pub async fn game(&self, id: GameId) -> Result<Option<GameRecord>> {
        Ok(self.games(&GameFilter { id: Some(id), ..GameFilter::default() }).await?.pop())
    }

    pub async fn games(&self, filter: &GameFilter) -> Result<Vec<GameRecord>> {
        self.games_through(&mut *self.db.pool().acquire().await?, filter).await
    }

    async fn games_through(
        &self,
        db: &mut AnyConnection,
        filter: &GameFilter,
    ) -> Result<Vec<GameRecord>> {
        let (clauses, texts) = filter.clauses(&self.scope);
        let totals =
            TOTALS.map(|name| format!("wt.{name} AS white_{name}, bt.{name} AS black_{name}"));
        let sql = format!(
            "SELECT g.*, w.name AS white_name, b.name AS black_name,
                 w.contestant AS white_contestant, b.contestant AS black_contestant, o.machine, o.pid, {},
                 (SELECT exclusion FROM runs WHERE id = g.run_id) AS exclusion
             FROM games g
             JOIN entrants w ON w.id = g.white_id
             JOIN entrants b ON b.id = g.black_id
             LEFT JOIN live_owners o ON o.id = g.owner_id
             LEFT JOIN seat_totals wt ON wt.game_id = g.id AND wt.side = 'white'
             LEFT JOIN seat_totals bt ON bt.game_id = g.id AND bt.side = 'black'
             {}",
            totals.join(", "), clauses
        );
        let query =
            texts.into_iter().fold(sqlx::query(AssertSqlSafe(sql)), |query, text| query.bind(text));
        let mut rows = query.fetch_all(db).await?;
        if filter.newest {
            rows.reverse();
        }
        let games = rows.iter().map(game_record).collect::<Result<Vec<_>>>()?;
        Ok(games
            .into_iter()
            .filter(|game| !filter.live || game.status == GameStatus::Running)
            .collect())
    }

    /// The newest `limit` games that pass `filter`, oldest first. A filter that many pass is met
    /// among the latest games, and one that few pass has an index. So neither reads them all.
    pub async fn newest_games(&self, filter: GameFilter, limit: u32) -> Result<Vec<GameRecord>> {
        let filter = GameFilter { newest: true, limit: Some(limit), ..filter };
        let last: Option<i64> =
            sqlx::query_scalar("SELECT max(id) FROM games").fetch_one(self.db.pool()).await?;
        let end = filter.before.map(|id| id.0).into_iter().chain(last).min().unwrap_or(0);
        let latest = self
            .games(&GameFilter { after: Some(GameId(end - LATEST_GAMES)), ..filter.clone() })
            .await?;
        if latest.len() == limit as usize || end <= LATEST_GAMES {
            Ok(latest)
        } else {
            self.games(&filter).await
        }
    }

    /// The games that pass `filter`, oldest first. Unless it has a limit, few are held at a time.
    pub fn stream_games(&self, filter: GameFilter) -> BoxStream<'_, Result<GameRecord>> {
        let is_paged = filter.limit.is_none();
        let first = match is_paged {
            true => GameFilter { limit: Some(GAMES_PER_PAGE), newest: false, ..filter },
            false => filter,
        };
        // One connection reads every page: each that took a turn would fill a cache of its own.
        let pages = stream::try_unfold((Some(first), None), move |(filter, db)| async move {
            let Some(filter) = filter else { return Ok::<_, StoreError>(None) };
            let mut db = match db {
                Some(db) => db,
                None => self.db.pool().acquire().await?,
            };
            let page = self.games_through(&mut db, &filter).await?;
            let last = page.last().filter(|_| is_paged);
            let next = last.map(|last| GameFilter { after: Some(last.id), ..filter });
            Ok(Some((stream::iter(page).map(Ok), (next, Some(db)))))
        });
        pages.try_flatten().boxed()
    }

    /// Visits each game of [`Store::stream_games`], whatever limit the filter has.
    pub async fn each_game<E: From<StoreError>>(
        &self,
        filter: GameFilter,
        mut visit: impl FnMut(&GameRecord) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let mut games = self.stream_games(GameFilter { limit: None, ..filter });
        while let Some(game) = games.try_next().await? {
            visit(&game)?;
        }
        Ok(())
    }
}

pub(crate) async fn insert(
    db: &mut AnyConnection,
    run: RunId,
    game: NewGame<EntrantId>,
) -> Result<GameId> {
    let insert = sqlx::query_scalar(
        "INSERT INTO games (run_id, number, white_id, black_id, setup, seed, board, era, unranked, created_at,
             time_control, round, person)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) RETURNING id",
    )
    .bind(run.0)
    .bind(i64::from(game.number))
    .bind(game.players.white.0)
    .bind(game.players.black.0)
    .bind(serde_json::to_string(&game.setup)?)
    .bind(game.seed.cast_signed())
    .bind(game.board)
    .bind(i64::from(game.era))
    .bind(game.unranked)
    .bind(now_ms())
    .bind(game.setup.time_control().map(String::from))
    .bind(game.round.map(i64::from))
.bind(game.person.map(|side| side.to_string()));
    Ok(GameId(insert.fetch_one(db).await?))
}

fn game_record(row: &AnyRow) -> Result<GameRecord> {
    let exclusion: Option<String> = row.try_get("exclusion")?;
    let mut record = GameRecord {
        id: GameId(row.try_get("id")?),
        run: RunId(row.try_get("run_id")?),
        number: row.count("number")?,
        round: Some(row.count("round")?).filter(|round| *round > 0),
        seats: BySide::try_from_fn(|side| seat(row, side))?,
        setup: row.json("setup")?,
        seed: row.try_get::<i64, _>("seed")?.cast_unsigned(),
        board: row.try_get("board")?,
        era: row.count("era")?,
        status: row.required("status")?,
        result: row.required("result")?,
        ending: row.parsed("ending")?,
        detail: row.try_get("detail")?,
        unranked: exclusion.map(|why| format!("{EXCLUDED}{why}")).or(row.try_get("unranked")?),
        plies: row.count("plies")?,
        person: row.parsed("person")?,
        fen: row.try_get("fen")?,
        last_move: row.try_get("last_move")?,
        luck: row.try_get("luck")?,
        created_at: row.try_get("created_at")?,
        started_at: row.try_get("started_at")?,
        ended_at: row.try_get("ended_at")?,
    };
    // A killed process had no chance to say that its games stopped.
    if record.status == GameStatus::Running && !owners::is_alive(row)? {
        record.status = GameStatus::Paused;
        record.detail = Some("its process stopped".to_owned());
    }
    Ok(record)
}

fn seat(row: &AnyRow, side: Side) -> Result<Seat> {
    let column = |name: &str| format!("{side}_{name}");
    Ok(Seat {
        entrant: EntrantId(row.try_get(column("id").as_str())?),
        name: row.try_get(column("name").as_str())?,
        contestant: row.try_get(column("contestant").as_str())?,
        invalid_moves: row.count(&format!("invalid_{side}"))?,
        totals: totals(row, &column(""))?,
    })
}

/// From the [`TOTALS`] columns, whose names start with `prefix`.
pub(crate) fn totals(row: &AnyRow, prefix: &str) -> Result<Totals> {
    let column = |name: &str| format!("{prefix}{name}");
    Ok(Totals {
        calls: row.count(&column("calls"))?,
        usage: row.usage(prefix)?,
        latency_ms: row.count(&column("latency_ms"))?,
        known_cost: row.usd(&column("known_cost"))?.unwrap_or_default(),
        unpriced_answers: row.count(&column("unpriced_answers"))?,
        unpriced_failures: row.count(&column("unpriced_failures"))?,
    })
}
