//! One line for each call that was answered, in the conversational form that TRL reads.

use std::io::Write;

use plyground_arena::records::{Analysis, StoredEntrant, Veil};
use plyground_game::{Entry, Event, Side};
use plyground_llm::{Message, Tool, ToolCall};
use plyground_players::{Exchange, each_exchange};
use plyground_store::{GameId, GameRecord, RunId, Store};
use serde::Serialize;
use serde_json::{Value, json};

use super::{json_line, points_of};
use crate::{Result, text::chat_messages};

/// These fields are a public contract: add, never rename.
#[derive(Serialize)]
struct Line<'a> {
    /// The last is the reply.
    messages: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Value>,
    /// What the model thought first, if its server told.
    reasoning: &'a str,
    game: GameId,
    run: RunId,
    ply: u32,
    side: Side,
    player: &'a str,
    board: &'a str,
    result: Option<f64>,
    valid: bool,
    /// These two are of the move that this reply made, if it made one.
    uci: Option<&'a str>,
    loss: Option<f64>,
    excluded: Option<&'a str>,
}

/// Returns whether the game has such a call.
pub(super) async fn write(
    store: &Store,
    record: &GameRecord,
    out: &mut impl Write,
) -> Result<bool> {
    if record.totals().calls == 0 {
        return Ok(false);
    }
    let log = shown_log(store, record).await?;
    let analysis: Option<Analysis> = store.analysis(record.id).await?;
    let seats = Side::BOTH.map(|side| record.seats[side].entrant);
    let mut has_any = false;
    for entrant in store.entrants_by_id(&seats).await? {
        let entrant = StoredEntrant::decode(&entrant)?;
        let Some((side, config)) = record.side_of(entrant.id).zip(entrant.as_model()) else {
            continue;
        };
        each_exchange(config, side, &log, |exchange| {
            has_any = true;
            let judged = analysis
                .as_ref()
                .and_then(|analysis| analysis.moves.get(exchange.ply as usize - 1));
            let tool = |tool: &Tool| json!({"type": "function", "function": tool});
            let line = Line {
                messages: chat_messages(&exchange.sent.system, &conversation(&exchange)),
                tools: exchange.sent.tools.iter().map(tool).collect(),
                reasoning: &exchange.reply.reasoning,
                game: record.id,
                run: record.run,
                ply: exchange.ply,
                side,
                player: &entrant.name,
                board: &record.board,
                result: points_of(record, side),
                valid: exchange.is_valid,
                uci: exchange.played,
                loss: exchange.played.and(judged).map(|judged| judged.loss),
                excluded: record.exclusion(),
            };
            json_line(out, &line)
        })?;
    }
    Ok(has_any)
}

/// A game's log as it is, unless it has something to withhold.
pub(super) async fn shown_log(store: &Store, record: &GameRecord) -> Result<Vec<Entry>> {
    let log = store.events(record.id).await?;
    let veil = Veil::of(record);
    let is_moderated =
        |entry: &Entry| matches!(entry.event, Event::HeldChat { .. } | Event::BlockedChat { .. });
    Ok(if veil.withholds_thoughts || log.iter().any(is_moderated) { veil.over(log) } else { log })
}

/// What the model was sent, and then its reply, with no reasoning.
pub(super) fn conversation(exchange: &Exchange<'_>) -> Vec<Message> {
    let call = |call: &plyground_game::ToolCall| ToolCall {
        id: call.id.clone(),
        name: call.name.clone(),
        arguments: call.arguments.clone(),
    };
    let reply = Message::Assistant {
        text: exchange.reply.text.clone(),
        tool_calls: exchange.reply.tool_calls.iter().map(call).collect(),
        native: Default::default(),
    };
    exchange.sent.messages().iter().cloned().chain([reply]).collect()
}
