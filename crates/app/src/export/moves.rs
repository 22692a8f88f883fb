//! One row for each move: its position, how it was found, and how good it was.

use std::io::{self, Write};

use plyground_arena::records::{Analysis, Veil};
use plyground_game::{BySide, Ending, Event, Phase, Side, fen, read_uci};
use plyground_meter::Usd;
use plyground_stats::accuracy::Judgement;
use plyground_store::{CallRecord, CallState, GameRecord, Store, StoreError};
use serde::Serialize;
use serde_json::{Value, json};
use shakmaty::Position;

use super::{json_line, points_of};
use crate::{Result, text::csv_text};

/// These fields are a public contract: add, never rename.
#[derive(Default, Serialize)]
struct MoveRow<'a> {
    game: &'a str,
    run: &'a str,
    /// From 1.
    ply: u32,
    side: Option<Side>,
    player: &'a str,
    opponent: &'a str,
    /// Before the move.
    fen: String,
    uci: &'a str,
    san: &'a str,
    /// The book played it, and not the player.
    book: bool,
    invalid_attempts: usize,
    /// In order, with `;` between.
    invalid_causes: String,
    best_move: Option<&'a str>,
    loss: Option<f64>,
    loss_cp: Option<i32>,
    judgement: Option<Judgement>,
    phase: Option<Phase>,
    calls: usize,
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    reasoning_tokens: Option<u64>,
    latency_ms: u64,
    cost_usd: Option<Usd>,
    /// Of the game, for this player.
    result: Option<f64>,
    ending: Option<Ending>,
    board: &'a str,
    contestant: &'a str,
    ranked: bool,
    excluded: Option<&'a str>,
}

pub(super) fn columns() -> Vec<Value> {
    let row = json!(MoveRow::default());
    row.as_object().into_iter().flatten().map(|(name, _)| name.as_str().into()).collect()
}

/// Returns whether the game has moves.
pub(super) async fn write_csv(
    store: &Store,
    record: &GameRecord,
    out: &mut impl Write,
) -> Result<bool> {
    let mut rows = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    let has_moves = each_move(store, record, csv_text, |row| Ok(rows.serialize(row)?)).await?;
    out.write_all(&rows.into_inner().map_err(|failure| failure.into_error())?)?;
    Ok(has_moves)
}

pub(super) async fn write_lines(
    store: &Store,
    record: &GameRecord,
    out: &mut impl Write,
) -> Result<bool> {
    each_move(store, record, str::to_owned, |row| json_line(out, row)).await
}

/// `guard` makes the users' own text fit for the file.
async fn each_move(
    store: &Store,
    record: &GameRecord,
    guard: fn(&str) -> String,
    mut visit: impl FnMut(&MoveRow<'_>) -> io::Result<()>,
) -> Result<bool> {
    let log = Veil::of(record).over(store.events(record.id).await?);
    let analysis: Option<Analysis> = store.analysis(record.id).await?;
    let calls = match record.totals().calls {
        0 => Vec::new(),
        _ => store.call_summaries(record.id).await?,
    };
    let [game_id, run] = [record.id.0, record.run.0].map(|id| id.to_string());
    let names = BySide::from_fn(|side| guard(&record.seats[side].name));
    let contestants = BySide::from_fn(|side| guard(&record.seats[side].contestant));
    let board = guard(&record.board);
    let excluded = record.exclusion().map(guard);

    let mut position = record.setup.position();
    let mut phase = Phase::Opening;
    let mut causes = Vec::new();
    let mut plies = 0;
    for entry in &log {
        let (side, uci, san, ms) = match &entry.event {
            Event::Move { side, uci, san, ms, .. } => (*side, uci, san, *ms),
            Event::InvalidMove { invalid, .. } => {
                causes.push(invalid.cause.to_string());
                continue;
            }
            _ => continue,
        };
        phase = phase.max(Phase::of(&position));
        let judged = analysis.as_ref().and_then(|analysis| analysis.moves.get(plies as usize));
        let own: Vec<_> =
            calls.iter().filter(|call| (call.ply, call.side) == (plies, Some(side))).collect();
        let usage = own.iter().filter_map(|call| call.usage).reduce(|sum, more| sum + more);
        visit(&MoveRow {
            game: &game_id,
            run: &run,
            ply: plies + 1,
            side: Some(side),
            player: &names[side],
            opponent: &names[side.other()],
            fen: fen(&position),
            uci,
            san,
            book: (plies as usize) < record.setup.opening.len(),
            invalid_attempts: causes.len(),
            invalid_causes: std::mem::take(&mut causes).join(";"),
            best_move: judged.and_then(|judged| judged.best_move.as_deref()),
            loss: judged.map(|judged| judged.loss),
            loss_cp: judged.map(|judged| judged.loss_cp),
            judgement: judged.and_then(|judged| judged.judgement),
            phase: Some(phase),
            calls: own.len(),
            input_tokens: usage.map(|usage| usage.input_tokens),
            output_tokens: usage.map(|usage| usage.output_tokens),
            reasoning_tokens: usage.map(|usage| usage.reasoning_tokens),
            latency_ms: ms,
            cost_usd: cost_of(&own),
            result: points_of(record, side),
            ending: record.ending,
            board: &board,
            contestant: &contestants[side],
            ranked: record.unranked.is_none(),
            excluded: excluded.as_deref(),
        })?;
        let damaged = |invalid| StoreError::Damaged(format!("game {}: {invalid}", record.id));
        position.play_unchecked(read_uci(uci, &position).map_err(damaged)?);
        plies += 1;
    }
    Ok(plies > 0)
}

/// `None` with no calls, or if the price of an answer is unknown.
fn cost_of(calls: &[&CallRecord]) -> Option<Usd> {
    let priced =
        calls.iter().filter(|call| call.cost.is_some() || call.state == CallState::Answered);
    priced.map(|call| call.cost).reduce(|sum, more| Some(sum? + more?))?
}
