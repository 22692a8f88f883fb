//! Logs in the JSON format of Inspect, the evaluation framework: one for each run.

use std::{collections::HashMap, fs, path::Path};

use plyground_arena::records::{
    GameView, StoredEntrant, Tally, Veil, load_game, pgn_of, timestamp,
};
use plyground_game::{Entry, Event, Side};
use plyground_meter::Totals;
use plyground_players::Strength;
use plyground_store::{EntrantId, GameRecord, RunRecord, Store};
use serde_json::{Value, json};

use crate::{Result, files::write_whole, text::remark};

const SCORER: &str = "result";

/// A run, seen from its first model, or else from its first player.
struct Log {
    run: RunRecord,
    subject: EntrantId,
    model: String,
    entrants: Vec<StoredEntrant>,
    samples: Vec<Value>,
    epochs: HashMap<String, u32>,
    tally: Tally,
}

/// Writes the logs of `games`, which are over. Those that a run's subject did not play are left out.
pub(super) async fn write(store: &Store, games: &[GameRecord], folder: &Path) -> Result {
    fs::create_dir_all(folder)?;
    for run in store.runs().await? {
        let own: Vec<_> = games.iter().filter(|game| game.run == run.id).collect();
        let Some(ended_at) = own.iter().map(|game| game.ended_at.unwrap_or(game.created_at)).max()
        else {
            continue;
        };
        let name = format!(
            "{}_{}_run-{}.json",
            timestamp(run.created_at).strftime("%Y-%m-%dT%H-%M-%S+00-00"),
            run.command,
            run.id
        );
        let mut log = Log::new(store, run).await?;
        for game in own {
            log.add(store, game).await?;
        }
        write_whole(folder, name, &log.finish(ended_at).to_string())?;
    }
    Ok(())
}

impl Log {
    async fn new(store: &Store, run: RunRecord) -> Result<Log> {
        let entrants = StoredEntrant::of_run(store, run.id).await?;
        let model = entrants.iter().find(|entrant| entrant.as_model().is_some());
        let subject = model.or(entrants.first()).expect("a run with games has players");
        Ok(Log {
            run,
            subject: subject.id,
            model: subject.name.clone(),
            samples: Vec::new(),
            epochs: HashMap::new(),
            tally: Tally::default(),
            entrants,
        })
    }

    async fn add(&mut self, store: &Store, record: &GameRecord) -> Result {
        let Some(side) = record.side_of(self.subject) else { return Ok(()) };
        let (seat, opponent) = (&record.seats[side], &record.seats[side.other()]);
        let stored = self.entrants.iter().find(|entrant| entrant.id == opponent.entrant);
        let id = match stored.and_then(StoredEntrant::strength) {
            Some(Strength::Skill(level)) => format!("level-{level}-{side}"),
            _ => format!(
                "{}-{side}",
                opponent.name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-")
            ),
        };
        let epoch = *self.epochs.entry(id.clone()).and_modify(|epoch| *epoch += 1).or_insert(1);
        let (entries, game) = load_game(store, record).await?;
        let entries = Veil::of(record).over(entries);
        let ending = game.outcome().map(|outcome| outcome.describe());
        let scores = Tally::of(self.subject, [record]).score.mean().map(|value| {
            let metadata = json!({"game_length": record.plies.div_ceil(2), "invalid_moves": seat.invalid_moves});
            json!({SCORER: {"value": value, "answer": record.result, "explanation": ending, "metadata": metadata}})
        });
        self.tally.add(record, side);
        self.samples.push(json!({
            "id": id,
            "epoch": epoch,
            "input": format!("Play {} against {}.", side.title(), opponent.name),
            "target": "",
            "events": entries.iter().filter_map(event).collect::<Vec<_>>(),
            "total_time": record.ended_at.zip(record.started_at).map(|(end, start)| (end - start) as f64 / 1e3),
            "messages": entries.iter().filter_map(|entry| message(entry, side)).collect::<Vec<_>>(),
            "scores": scores,
            "error": ending.filter(|_| !record.is_scored()).map(|why| json!({"message": why, "traceback": "", "traceback_ansi": ""})),
            "metadata": {"game": GameView::from(record), "pgn": pgn_of(record, &game, None)},
            "model_usage": self.usage(seat.totals),
        }));
        Ok(())
    }

    fn finish(self, ended_at: i64) -> Value {
        let Tally { score, totals, .. } = self.tally;
        let metrics = [
            ("accuracy", score.mean()),
            ("stderr", score.standard_error()),
            ("mean_game_length", self.tally.mean_moves()),
            ("mean_invalid_moves", self.tally.mean_invalid_moves()),
        ];
        let metrics = metrics.into_iter().filter_map(|(name, value)| {
            Some((name.to_owned(), json!({"name": name, "value": value?})))
        });
        let mut ids: Vec<_> = self.epochs.keys().collect();
        ids.sort();
        let id = format!("plyground-{}-{}", self.run.created_at, self.run.id);
        let created = timestamp(self.run.created_at).to_string();
        json!({
            "version": 2,
            "status": if self.run.status == plyground_store::RunStatus::Finished { "success" } else { "cancelled" },
            "eval": {
                "eval_id": id, "run_id": id, "task_id": id,
                "created": created,
                "task": format!("plyground/{}", self.run.command),
                "dataset": {"name": "games", "samples": ids.len(), "sample_ids": ids},
                "model": self.model,
                "config": {"epochs": self.epochs.values().max()},
                "packages": {"plyground": env!("CARGO_PKG_VERSION")},
            },
            "plan": {"name": "play", "steps": []},
            "results": {
                "total_samples": self.samples.len(),
                "completed_samples": score.games(),
                "scores": [{"name": SCORER, "scorer": SCORER, "metrics": metrics.collect::<serde_json::Map<_, _>>()}],
            },
            "stats": {"started_at": created, "completed_at": timestamp(ended_at).to_string(), "model_usage": self.usage(totals)},
            "samples": self.samples,
        })
    }

    /// Inspect leaves what the cache served out of `input_tokens`.
    fn usage(&self, totals: Totals) -> Value {
        let usage = totals.usage;
        json!({&self.model: {
            "input_tokens": usage.input_tokens.saturating_sub(usage.cache_read_tokens + usage.cache_write_tokens),
            "output_tokens": usage.output_tokens,
            "total_tokens": usage.input_tokens + usage.output_tokens,
            "input_tokens_cache_read": usage.cache_read_tokens,
            "input_tokens_cache_write": usage.cache_write_tokens,
            "reasoning_tokens": usage.reasoning_tokens,
            "total_cost": totals.cost(),
        }})
    }
}

/// What a spectator would notice, for the transcript.
fn event(entry: &Entry) -> Option<Value> {
    let text = match &entry.event {
        Event::Move { side, san, .. } => format!("{} plays {san}", side.title()),
        Event::End(outcome) => outcome.describe(),
        other => remark(other)?,
    };
    Some(
        json!({"event": "info", "source": "referee", "timestamp": timestamp(entry.at).to_string(), "data": text}),
    )
}

fn message(entry: &Entry, own: Side) -> Option<Value> {
    Some(match &entry.event {
        Event::Instructions { side, text } if *side == own => {
            json!({"role": "system", "content": text})
        }
        Event::Prompt { side, text, .. } if *side == own => {
            json!({"role": "user", "content": text})
        }
        Event::ToolResult { side, id, name, text, .. } if *side == own => {
            json!({"role": "tool", "content": text, "tool_call_id": id, "function": name})
        }
        Event::Reply { side, reply } if *side == own => {
            let reasoning = (!reply.reasoning.is_empty())
                .then(|| json!({"type": "reasoning", "reasoning": reply.reasoning}));
            let content: Vec<_> = reasoning
                .into_iter()
                .chain([json!({"type": "text", "text": reply.text})])
                .collect();
            let call = |call: &plyground_game::ToolCall| {
                let arguments = serde_json::from_str::<serde_json::Map<_, _>>(&call.arguments)
                    .unwrap_or_default();
                json!({"id": call.id, "function": call.name, "arguments": arguments})
            };
            json!({"role": "assistant", "content": content, "tool_calls": reply.tool_calls.iter().map(call).collect::<Vec<_>>()})
        }
        _ => return None,
    })
}
