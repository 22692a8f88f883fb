//! Reading the ledger back, byte for byte.

use std::collections::HashMap;

use plyground_game::Side;
use plyground_meter::{Usage, Usd};
use serde::Serialize;
use sqlx::{Row, any::AnyRow};

use crate::{CallId, Chain, GameId, Result, Spender, Store, StoreError, delta, row::Columns};

const OF_GAME: &str = "SELECT * FROM calls WHERE game_id = $1 ORDER BY id";
const OF_RUN: &str = "SELECT * FROM calls WHERE game_id IS NULL AND run_id = $1 ORDER BY id";

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::EnumString,
    schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CallState {
    /// In flight.
    Reserved,
    Answered,
    Failed,
    /// We stopped it.
    Interrupted,
    /// It was in flight when its process died.
    Orphaned,
}

#[derive(Clone, Debug)]
pub struct CallRecord {
    pub id: CallId,
    /// `None` in a run that has no games.
    pub side: Option<Side>,
    /// How many plies had been played.
    pub ply: u32,
    pub started_at: i64,
    pub state: CallState,
    pub http_status: Option<u16>,
    pub error: Option<String>,
    pub served_by: Option<String>,
    pub latency_ms: u64,
    pub usage: Option<Usage>,
    pub cost: Option<Usd>,
    /// Empty until the call is settled.
    pub request: Vec<u8>,
    pub response: Vec<u8>,
}

impl Store {
    /// A game's calls in order, each rebuilt only when it is reached: together they can be large.
    pub async fn calls(
        &self,
        game: GameId,
    ) -> Result<impl Iterator<Item = Result<CallRecord>> + use<>> {
        self.select_calls(OF_GAME, game.0).await
    }

    /// A game's calls without their bytes.
    pub async fn call_summaries(&self, game: GameId) -> Result<Vec<CallRecord>> {
        let select = sqlx::query(
            "SELECT id, side, ply, started_at, state, http_status, error, served_by, latency_ms, cost, input_tokens,
                 cache_read_tokens, cache_write_tokens, output_tokens, reasoning_tokens
             FROM calls WHERE game_id = $1 ORDER BY id",
        );
        select.bind(game.0).fetch_all(self.db.pool()).await?.iter().map(summary).collect()
    }

    /// Those of a seat's game, or of a run with no games.
    pub async fn calls_of(
        &self,
        spender: Spender,
    ) -> Result<impl Iterator<Item = Result<CallRecord>> + use<>> {
        match spender {
            Spender::Seat(lease, _) => self.select_calls(OF_GAME, lease.game.0).await,
            Spender::Run(run, _) => self.select_calls(OF_RUN, run.0).await,
        }
    }

    async fn select_calls(
        &self,
        select: &'static str,
        id: i64,
    ) -> Result<impl Iterator<Item = Result<CallRecord>> + use<>> {
        let rows = sqlx::query(select).bind(id).fetch_all(self.db.pool()).await?;
        let mut chains = HashMap::new();
        Ok(rows.into_iter().map(move |row| call_record(&row, &mut chains)))
    }
}

/// `chains` holds the last call of each seat, by its id.
fn call_record(row: &AnyRow, chains: &mut HashMap<i64, Chain>) -> Result<CallRecord> {
    let id = CallId(row.try_get("id")?);
    let base = match row.try_get::<Option<i64>, _>("base_id")? {
        Some(base) => chains
            .remove(&base)
            .ok_or_else(|| StoreError::damaged(format!("call {base} is missing")))?,
        None => Chain::default(),
    };
    let bytes = |column: &str, base: &[u8]| match row.try_get::<Option<Vec<u8>>, _>(column)? {
        Some(stored) => delta::decode(base, &stored),
        None => Ok(Vec::new()),
    };
    let (request, response) =
        (bytes("request", &base.request)?, bytes("response", &base.response_head)?);
    chains.insert(id.0, Chain::after(id, request.clone(), &response));

    Ok(CallRecord { request, response, ..summary(row)? })
}

fn summary(row: &AnyRow) -> Result<CallRecord> {
    let has_usage = row.try_get::<Option<i64>, _>("input_tokens")?.is_some();
    Ok(CallRecord {
        id: CallId(row.try_get("id")?),
        side: row.parsed("side")?,
        ply: row.count("ply")?,
        started_at: row.try_get("started_at")?,
        state: row.required("state")?,
        http_status: Some(row.count("http_status")?).filter(|status| *status > 0),
        error: row.try_get("error")?,
        served_by: row.try_get("served_by")?,
        latency_ms: row.count("latency_ms")?,
        usage: has_usage.then(|| row.usage("")).transpose()?,
        cost: row.usd("cost")?,
        request: Vec::new(),
        response: Vec::new(),
    })
}
