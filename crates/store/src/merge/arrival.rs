//! One run on its way in.

use std::collections::HashMap;

use plyground_game::Event;
use serde_json::Value;
use sqlx::AnyConnection;

use super::{
    Merged,
    source::{Record, Source},
};
use crate::{Result, RunId, StoreError, blocks, cells::Cell, now_ms, packing, row::storable};

/// From the ids of the source to those of this database.
type Ids = HashMap<i64, i64>;

pub(super) struct Arrival {
    source: Source,
    run: Record,
    entrants: Vec<Record>,
    /// The run and its entrants here. They are made only once there is something to put in them.
    home: Option<(i64, Ids)>,
    merged: Merged,
}

impl Arrival {
    pub(super) async fn new(source: Source, run: Record, merged: Merged) -> Result<Arrival> {
        let entrants = source.rows("entrants", "run_id = $1 ORDER BY id", run.id()).await?;
        Ok(Arrival { source, run, entrants, home: None, merged })
    }

    pub(super) async fn bring_games(
        mut self,
        db: &mut AnyConnection,
        games: Vec<Record>,
    ) -> Result<Arrival> {
        for game in games {
            let analysis = self.source.rows("analyses", "game_id = $1", game.id()).await?;
            let here = match find_game(db, self.uid(), &game).await? {
                Some(here) => {
                    self.merged.duplicates += 1;
                    Some(here)
                }
                None => self.bring_game(db, game).await?,
            };
            for (analysis, here) in analysis.into_iter().zip(here) {
                analysis.with("game_id", here).insert(db).await?;
            }
        }
        Ok(self)
    }

    /// Brings what a run has besides games.
    pub(super) async fn finish(mut self, db: &mut AnyConnection) -> Result<Merged> {
        self.bring_steps(db).await?;
        let Some((run, entrants)) = &self.home else { return Ok(self.merged) };
        for bye in self.source.rows("byes", "run_id = $1", self.run.id()).await? {
            let entrant = renumbered(entrants, bye.number("entrant_id"))?;
            bye.with("run_id", *run).with("entrant_id", entrant).insert(db).await?;
        }
        let reused = "id IN (SELECT game_id FROM reused_games WHERE run_id = $1)";
        for game in self.source.rows("games", reused, self.run.id()).await? {
            let its_run = self
                .source
                .rows("runs", "id = $1", game.number("run_id").unwrap_or_default())
                .await?;
            let uid = its_run.first().and_then(|run| run.text("uid")).unwrap_or_default();
            if let Some(here) = find_game(db, uid, &game).await? {
                let insert =
                    sqlx::query("INSERT INTO reused_games VALUES ($1, $2) ON CONFLICT DO NOTHING");
                insert.bind(run).bind(here).execute(&mut *db).await?;
            }
        }
        self.merged.runs.push(RunId(*run));
        Ok(self.merged)
    }

    fn uid(&self) -> &str {
        self.run.text("uid").unwrap_or_default()
    }

    /// Returns its id here, unless it is left behind.
    async fn bring_game(&mut self, db: &mut AnyConnection, game: Record) -> Result<Option<i64>> {
        let there = game.id();
        let calls = self.source.rows("calls", "game_id = $1 ORDER BY id", there).await?;
        if game.text("ending").is_none() || calls.iter().any(is_in_flight) {
            self.merged.unfinished += 1;
            return Ok(None);
        }
        check_leaderboard(&game)?;
        let (run, entrants) = self.home(db).await?;
        let run = *run;
        let white = renumbered(entrants, game.number("white_id"))?;
        let black = renumbered(entrants, game.number("black_id"))?;
        let rival = sqlx::query("SELECT 1 FROM games WHERE run_id = $1 AND number = $2");
        if rival.bind(run).bind(game.number("number")).fetch_optional(&mut *db).await?.is_some() {
            self.merged.diverged += 1;
            return Ok(None);
        }
        let seated = game.with("run_id", run).with("white_id", white).with("black_id", black);
        let here = seated.with("owner_id", None).with("stalled_id", None).insert_anew(db).await?;

        let calls = bring_calls(db, calls, run, Some(here)).await?;
        for block in self.source.rows("event_blocks", "game_id = $1", there).await? {
            with_calls_renumbered(block, &calls)?.with("game_id", here).insert(db).await?;
        }
        for totals in self.source.rows("seat_totals", "game_id = $1", there).await? {
            totals.with("game_id", here).insert(db).await?;
        }
        self.merged.games += 1;
        Ok(Some(here))
    }

    /// Brings the log and the calls of a finished run that has no games, if it is new here.
    async fn bring_steps(&mut self, db: &mut AnyConnection) -> Result<()> {
        let steps = self.source.rows("steps", "run_id = $1", self.run.id()).await?;
        let known = sqlx::query("SELECT 1 FROM runs WHERE uid = $1 AND finished_at IS NOT NULL");
        if steps.is_empty()
            || self.run.number("finished_at").is_none()
            || known.bind(self.uid()).fetch_optional(&mut *db).await?.is_some()
        {
            return Ok(());
        }
        let own = "game_id IS NULL AND run_id = $1 AND state <> 'reserved' ORDER BY id";
        let calls = self.source.rows("calls", own, self.run.id()).await?;
        let run = self.home(db).await?.0;
        let calls = bring_calls(db, calls, run, None).await?;
        for step in steps {
            with_call_renumbered(step, &calls)?.with("run_id", run).insert(db).await?;
        }
        Ok(())
    }

    async fn home(&mut self, db: &mut AnyConnection) -> Result<&(i64, Ids)> {
        let home = match self.home.take() {
            Some(home) => home,
            None => {
                let earlier = sqlx::query_scalar(
                    "SELECT id FROM runs WHERE uid = $1 AND merged_at IS NOT NULL",
                );
                let run = match earlier.bind(self.uid()).fetch_optional(&mut *db).await? {
                    Some(run) => run,
                    None => self.bring_run(db).await?,
                };
                (run, self.bring_entrants(db, run).await?)
            }
        };
        Ok(self.home.insert(home))
    }

    /// It arrives finished, whatever it was, so that nothing takes it up.
    async fn bring_run(&self, db: &mut AnyConnection) -> Result<i64> {
        let mut name = self.run.text("name").map(storable);
        for copy in 2.. {
            let is_taken = sqlx::query("SELECT 1 FROM runs WHERE name = $1").bind(name.clone());
            if is_taken.fetch_optional(&mut *db).await?.is_none() {
                break;
            }
            name = self.run.text("name").map(|name| storable(&format!("{name}-{copy}")));
        }
        let run = (self.run.clone())
            .with_cell("name", Cell::Text(name))
            .with_cell("pause", Cell::Text(None))
            .with("due_at", 0)
            .with("owner_id", None)
            .with("finished_at", self.run.number("finished_at").unwrap_or_else(now_ms))
            .with("merged_at", now_ms());
        let run = run.insert_anew(db).await?;
        for tag in self.source.rows("run_tags", "run_id = $1", self.run.id()).await? {
            tag.with("run_id", run).insert(db).await?;
        }
        Ok(run)
    }

    /// A run only ever gains entrants, so those of an earlier merge are the first.
    async fn bring_entrants(&self, db: &mut AnyConnection, run: i64) -> Result<Ids> {
        let select = sqlx::query_scalar("SELECT id FROM entrants WHERE run_id = $1 ORDER BY id");
        let mut here: Vec<i64> = select.bind(run).fetch_all(&mut *db).await?;
        for entrant in self.entrants.iter().skip(here.len()) {
            here.push(entrant.clone().with("run_id", run).insert_anew(db).await?);
        }
        let relabel = sqlx::query(
            "UPDATE entrants SET name = COALESCE((SELECT name FROM labels WHERE contestant = entrants.contestant), name)
             WHERE run_id = $1",
        );
        relabel.bind(run).execute(db).await?;
        Ok(self.entrants.iter().map(Record::id).zip(here).collect())
    }
}

/// The id here of a game of the run `uid`. One that came from PGN is known by its fingerprint.
async fn find_game(db: &mut AnyConnection, uid: &str, game: &Record) -> Result<Option<i64>> {
    let select = match game.bytes("fingerprint") {
        Some(fingerprint) => {
            sqlx::query_scalar("SELECT id FROM games WHERE fingerprint = $1").bind(fingerprint)
        }
        None => sqlx::query_scalar(
            "SELECT g.id FROM runs r CROSS JOIN games g
             WHERE r.uid = $1 AND g.run_id = r.id AND g.number = $2 AND g.ended_at = $3",
        )
        .bind(uid)
        .bind(game.number("number"))
        .bind(game.number("ended_at")),
    };
    Ok(select.fetch_optional(db).await?)
}

/// Stores calls, and adds their costs to the accounts of their run and game.
async fn bring_calls(
    db: &mut AnyConnection,
    calls: Vec<Record>,
    run: i64,
    game: Option<i64>,
) -> Result<Ids> {
    let mut ids = Ids::new();
    let mut spent = 0;
    let mut assumed = 0;
    for call in calls {
        match call.number("cost") {
            Some(cost) => spent += cost,
            None => assumed += call.number("reserved").unwrap_or(0),
        }
        let there = call.id();
        let base = call.number("base_id").map(|base| renumbered(&ids, Some(base))).transpose()?;
        let call = call.with("run_id", run).with("game_id", game).with("base_id", base);
        ids.insert(there, call.with("owner_id", None).insert_anew(db).await?);
    }
    let accounts = game.map(|game| ("game", game)).into_iter().chain([("run", run)]);
    for (scope, id) in accounts.filter(|_| !ids.is_empty()).collect::<Vec<_>>() {
        let add = sqlx::query(
            "INSERT INTO accounts VALUES ($1, $2, $3, $4, 0) ON CONFLICT (scope, id)
             DO UPDATE SET spent = accounts.spent + $3, assumed = accounts.assumed + $4",
        );
        add.bind(scope).bind(id).bind(spent).bind(assumed).execute(&mut *db).await?;
    }
    Ok(ids)
}

fn is_in_flight(call: &Record) -> bool {
    call.text("state") == Some("reserved")
}

/// A leaderboard's name goes into the paths of files, so it must be one that we could have given.
fn check_leaderboard(game: &Record) -> Result<()> {
    let name = game.text("board").unwrap_or_default();
    match !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
        true => Ok(()),
        false => {
            Err(StoreError::damaged(format!("game {} is on a board called '{name}'", game.id())))
        }
    }
}

fn with_calls_renumbered(block: Record, calls: &Ids) -> Result<Record> {
    if calls.is_empty() {
        return Ok(block);
    }
    let mut entries = Vec::new();
    blocks::unpack(block.bytes("events").unwrap_or_default(), &mut entries)?;
    let (mut events, times): (Vec<_>, Vec<_>) =
        entries.into_iter().map(|entry| (entry.event, entry.at)).unzip();
    for event in &mut events {
        if let Event::Reply { reply, .. } = event {
            reply.call = renumbered(calls, Some(reply.call))?;
        }
    }
    Ok(block.with_cell("events", Cell::Bytes(Some(blocks::pack(&events, &times)))))
}

/// A step that is a reply names its call.
fn with_call_renumbered(step: Record, calls: &Ids) -> Result<Record> {
    let json = packing::unpack(step.bytes("step").unwrap_or_default())?;
    let mut fields: Value = serde_json::from_slice(&json)?;
    if let Some(call) = fields.get_mut("call") {
        *call = renumbered(calls, call.as_i64())?.into();
    }
    let packed = packing::pack(fields.to_string().as_bytes());
    Ok(step.with_cell("step", Cell::Bytes(Some(packed))))
}

fn renumbered(ids: &Ids, there: Option<i64>) -> Result<i64> {
    let here = there.and_then(|there| ids.get(&there).copied());
    here.ok_or_else(|| StoreError::damaged("a row refers to one that is missing"))
}
