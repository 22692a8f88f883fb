//! Storing games that were played elsewhere, many to a statement.

use std::collections::{HashMap, HashSet};

use plyground_game::{BySide, Game, Outcome, Side, Variant};
use sqlx::{AnyConnection, AssertSqlSafe};

use crate::{
    EntrantId, GameStatus, NewEntrant, Result, RunId, Store, blocks, now_ms, row::placeholders,
    runs::insert_entrant,
};

pub const IMPORTED_LEADERBOARD: &str = "imported";
pub(crate) const WHY_UNRANKED: &str = "it was imported, and counts only on the imported board";
/// SQLite's time to bind a statement's values grows with the square of their number.
const GAMES_PER_STATEMENT: usize = 20;

/// A finished game, packed for storing.
pub struct ImportedGame {
    fingerprint: Vec<u8>,
    names: BySide<String>,
    played_at: i64,
    setup: String,
    leaderboard: String,
    outcome: Outcome,
    plies: u32,
    events: Vec<u8>,
}

/// One import: a finished run, which is made only once there is a new game to put in it.
#[derive(Default)]
pub struct Import {
    run: Option<RunId>,
    entrants: HashMap<String, EntrantId>,
    pub imported: u64,
    pub duplicates: u64,
}

/// The name of a leaderboard's twin for a variant.
pub fn leaderboard_in(name: &str, variant: Variant) -> String {
    if variant == Variant::Standard { name.to_owned() } else { format!("{name}-{variant}") }
}

impl ImportedGame {
    /// No two games with the same `fingerprint` are stored. `None` if the game is not over.
    pub fn new(
        fingerprint: Vec<u8>,
        names: BySide<String>,
        played_at: i64,
        game: &Game,
    ) -> Option<ImportedGame> {
        Some(ImportedGame {
            setup: serde_json::to_string(game.setup()).ok()?,
            leaderboard: leaderboard_in(IMPORTED_LEADERBOARD, game.setup().variant()),
            outcome: game.outcome()?.clone(),
            plies: game.plies(),
            events: blocks::pack(game.events(), &vec![played_at; game.events().len()]),
            fingerprint,
            names,
            played_at,
        })
    }

    /// The same game, under another fingerprint.
    pub fn with_fingerprint(self, fingerprint: Vec<u8>) -> ImportedGame {
        ImportedGame { fingerprint, ..self }
    }
}

impl Import {
    pub const COMMAND: &str = "import";

    /// `None` until it has stored a game.
    pub fn run(&self) -> Option<RunId> {
        self.run
    }
}

impl Store {
    pub async fn has_imported(&self, game: &ImportedGame) -> Result<bool> {
        let select = sqlx::query("SELECT id FROM games WHERE fingerprint = $1");
        Ok(select.bind(&game.fingerprint).fetch_optional(self.db.pool()).await?.is_some())
    }

    /// Stores those of `games` that are new, all or none.
    pub async fn import(&self, mut import: Import, mut games: Vec<ImportedGame>) -> Result<Import> {
        self.db
            .write_alone(move |db| {
                Box::pin(async move {
                    while !games.is_empty() {
                        let some = games.drain(..games.len().min(GAMES_PER_STATEMENT)).collect();
                        import.add(db, some).await?;
                    }
                    Ok(import)
                })
            })
            .await
    }
}

impl Import {
    async fn add(&mut self, db: &mut AnyConnection, mut games: Vec<ImportedGame>) -> Result<()> {
        let select = format!(
            "SELECT fingerprint FROM games WHERE fingerprint IN {}",
            placeholders(1, games.len())
        );
        let select = games.iter().fold(sqlx::query_scalar(AssertSqlSafe(select)), |q, game| {
            q.bind(game.fingerprint.clone())
        });
        let mut known: HashSet<Vec<u8>> = select.fetch_all(&mut *db).await?.into_iter().collect();
        let offered = games.len();
        games.retain(|game| known.insert(game.fingerprint.clone()));
        self.duplicates += (offered - games.len()) as u64;
        if games.is_empty() {
            return Ok(());
        }

        let run = self.make_run(db).await?;
        let mut insert = sqlx::query_as(AssertSqlSafe(format!(
            "INSERT INTO games (run_id, number, white_id, black_id, seed, era, created_at, started_at, ended_at, plies,
                 setup, board, unranked, status, result, ending, detail, fingerprint)
             VALUES {} RETURNING number, id",
            placeholders(games.len(), 18)
        )));
        for game in &games {
            self.imported += 1;
            let white = self.entrant(db, run, &game.names[Side::White]).await?;
            let black = self.entrant(db, run, &game.names[Side::Black]).await?;
            let (at, Outcome { result, ending, detail }) = (game.played_at, &game.outcome);
            let status =
                if ending.is_scored() { GameStatus::Finished } else { GameStatus::Abandoned };
            let numbers = [
                run.0,
                self.imported as i64,
                white.0,
                black.0,
                0,
                1,
                now_ms(),
                at,
                at,
                game.plies.into(),
            ];
            let texts = [
                game.setup.as_str(),
                &game.leaderboard,
                WHY_UNRANKED,
                status.into(),
                result.into(),
                ending.into(),
            ];
            insert = numbers.into_iter().fold(insert, |insert, number| insert.bind(number));
            insert = texts.into_iter().fold(insert, |insert, text| insert.bind(text));
            insert = insert.bind(detail.clone()).bind(game.fingerprint.clone());
        }
        let mut ids: Vec<(i64, i64)> = insert.fetch_all(&mut *db).await?;
        ids.sort_unstable();

        let blocks = sqlx::query(AssertSqlSafe(format!(
            "INSERT INTO event_blocks VALUES {}",
            placeholders(games.len(), 3)
        )));
        let blocks = ids
            .into_iter()
            .zip(games)
            .fold(blocks, |q, ((_, id), game)| q.bind(id).bind(1_i64).bind(game.events));
        blocks.execute(db).await?;
        Ok(())
    }

    async fn make_run(&mut self, db: &mut AnyConnection) -> Result<RunId> {
        if let Some(run) = self.run {
            return Ok(run);
        }
        let insert = sqlx::query_scalar(
            "INSERT INTO runs (command, plan, created_at, finished_at, version, uid)
             VALUES ($1, 'null', $2, $2, $3, CAST(random() AS TEXT)) RETURNING id",
        );
        let insert = insert.bind(Import::COMMAND).bind(now_ms()).bind(crate::VERSION);
        Ok(*self.run.insert(RunId(insert.fetch_one(db).await?)))
    }

    async fn entrant(
        &mut self,
        db: &mut AnyConnection,
        run: RunId,
        name: &str,
    ) -> Result<EntrantId> {
        if let Some(id) = self.entrants.get(name) {
            return Ok(*id);
        }
        let contestant = format!("imported:{name}");
        let entrant = NewEntrant {
            name: name.to_owned(),
            contestant,
            config: Default::default(),
            is_timed: false,
            endpoint: None,
        };
        let id = insert_entrant(db, run, entrant).await?;
        self.entrants.insert(name.to_owned(), id);
        Ok(id)
    }
}
