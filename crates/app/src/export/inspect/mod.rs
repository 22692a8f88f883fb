//! Logs in the JSON format of Inspect, the evaluation framework: one for each model of each run.

mod transcript;

use std::{
    collections::{BTreeMap, HashMap},
    fs::{self, File},
    io::{self, BufWriter, Seek, Write},
    path::Path,
};

use futures_util::TryStreamExt;
use plyground_arena::records::{GameView, StoredEntrant, Tally, bare_game, pgn_of, timestamp};
use plyground_game::Side;
use plyground_meter::Totals;
use plyground_players::Strength;
use plyground_store::{GameFilter, GameId, GameRecord, RunRecord, Store};
use serde_json::{Value, json};

use super::{chat::shown_log, points_of};
use crate::{Result, files::draft_in};

const SCORER: &str = "result";
const LONGEST_NAME_IN_A_FILE: usize = 60;

/// A run, seen from one of its players.
struct Log<'a> {
    run: &'a RunRecord,
    subject: &'a StoredEntrant,
    entrants: &'a [StoredEntrant],
    /// JSON with commas between. They wait in a file, since the sums go before them.
    samples: BufWriter<File>,
    epochs: HashMap<String, u32>,
    tally: Tally,
    ended_at: i64,
}

/// Writes the logs of the games that pass `filter`. Returns how many games are in them.
pub(super) async fn write(store: &Store, mut filter: GameFilter, folder: &Path) -> Result<usize> {
    fs::create_dir_all(folder)?;
    // A limit is over all runs, so it becomes the first game that it lets in.
    if filter.limit.is_some() {
        let chosen = store.games(&filter).await?;
        filter.after = chosen.first().map(|first| GameId(first.id.0 - 1));
        filter.before = Some(chosen.last().map_or(GameId(0), |last| GameId(last.id.0 + 1)));
        filter.limit = None;
    }
    let mut written = 0;
    for run in store.runs().await?.iter().filter(|run| filter.run.is_none_or(|only| only == run.id))
    {
        written +=
            write_run(store, run, GameFilter { run: Some(run.id), ..filter.clone() }, folder)
                .await?;
    }
    Ok(written)
}

/// A game is in the log of each model that played it. With none, it is in that of the player who came first.
async fn write_run(
    store: &Store,
    run: &RunRecord,
    filter: GameFilter,
    folder: &Path,
) -> Result<usize> {
    let entrants = StoredEntrant::of_run(store, run.id).await?;
    let mut games_of: BTreeMap<usize, Vec<GameId>> = BTreeMap::new();
    let mut written = 0;
    let mut games = store.stream_games(filter);
    while let Some(game) = games.try_next().await? {
        let place = |side: Side| {
            entrants.binary_search_by_key(&game.seats[side].entrant, |entrant| entrant.id).ok()
        };
        let mut subjects: Vec<_> = Side::BOTH.into_iter().filter_map(place).collect();
        subjects.sort_by_key(|at| (entrants[*at].as_model().is_none(), *at));
        subjects.dedup();
        let models = subjects.iter().filter(|at| entrants[**at].as_model().is_some()).count();
        subjects
            .into_iter()
            .take(models.max(1))
            .for_each(|at| games_of.entry(at).or_default().push(game.id));
        written += 1;
    }
    for (at, games) in &games_of {
        let mut log = Log {
            run,
            subject: &entrants[*at],
            entrants: &entrants,
            samples: BufWriter::new(tempfile::tempfile_in(folder)?),
            epochs: HashMap::new(),
            tally: Tally::default(),
            ended_at: 0,
        };
        for id in games {
            if let Some(game) = store.game(*id).await? {
                log.add(store, &game).await?;
            }
        }
        log.finish(folder, *at)?;
    }
    Ok(written)
}

/// The JSON of an object without its last brace, so that more fields can follow.
fn left_open(object: &Value) -> String {
    let mut text = object.to_string();
    text.pop();
    text
}

fn slug(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-")
}

impl Log<'_> {
    async fn add(&mut self, store: &Store, record: &GameRecord) -> Result {
        let Some(side) = record.side_of(self.subject.id) else { return Ok(()) };
        let (seat, opponent) = (&record.seats[side], &record.seats[side.other()]);
        let stored = self.entrants.iter().find(|entrant| entrant.id == opponent.entrant);
        let id = match stored.and_then(StoredEntrant::strength) {
            Some(Strength::Skill(level)) => format!("level-{level}-{side}"),
            _ => format!("{}-{side}", slug(&opponent.name)),
        };
        let separator = if self.epochs.is_empty() { "" } else { "," };
        let epoch = *self.epochs.entry(id.clone()).and_modify(|epoch| *epoch += 1).or_insert(1);
        let game = bare_game(record, &store.packed_log(record.id).await?)?;
        let ending = game.outcome().map(|outcome| outcome.describe());
        let scores = points_of(record, side).map(|value| {
            let metadata = json!({"game_length": record.plies.div_ceil(2), "invalid_moves": seat.invalid_moves});
            json!({SCORER: {"value": value, "answer": record.result, "explanation": ending, "metadata": metadata}})
        });
        self.tally.add(record, side);
        self.ended_at = self.ended_at.max(record.ended_at.unwrap_or(record.created_at));
        let sample = json!({
            "id": id,
            "epoch": epoch,
            "input": format!("Play {} against {}.", side.title(), opponent.name),
            "target": "",
            "total_time": record.ended_at.zip(record.started_at).map(|(end, start)| (end - start) as f64 / 1e3),
            "scores": scores,
            "error": ending.filter(|_| !record.is_scored()).map(|why| json!({"message": why, "traceback": "", "traceback_ansi": ""})),
            "metadata": {"game": GameView::from(record), "pgn": pgn_of(record, &game, None)},
            "model_usage": self.usage(seat.totals),
        });
        write!(self.samples, "{separator}{},", left_open(&sample))?;
        transcript::write(self.subject, side, &shown_log(store, record).await?, &mut self.samples)?;
        Ok(self.samples.write_all(b"}")?)
    }

    /// `place` is the subject's among the run's entrants. The first one's log is named by the run alone.
    fn finish(mut self, folder: &Path, place: usize) -> io::Result<()> {
        let began = timestamp(self.run.created_at).strftime("%Y-%m-%dT%H-%M-%S+00-00");
        let own: String = slug(&self.subject.name).chars().take(LONGEST_NAME_IN_A_FILE).collect();
        let suffix = if place == 0 { String::new() } else { format!("-{}-{own}", place + 1) };
        let name = format!("{began}_{}_run-{}{suffix}.json", slug(&self.run.command), self.run.id);

        let head = left_open(&self.head(&suffix));
        let mut out = BufWriter::new(draft_in(folder)?);
        write!(out, r#"{head},"samples":["#)?;
        self.samples.rewind()?;
        io::copy(self.samples.get_mut(), &mut out)?;
        out.write_all(b"]}")?;
        out.into_inner()?.persist(folder.join(name)).map(drop).map_err(|failure| failure.error)
    }

    /// All of the log but its samples.
    fn head(&self, suffix: &str) -> Value {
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
        let own_id = format!("{id}{suffix}");
        let created = timestamp(self.run.created_at).to_string();
        json!({
            "version": 2,
            "status": if self.run.status == plyground_store::RunStatus::Finished { "success" } else { "cancelled" },
            "eval": {
                "eval_id": own_id, "run_id": id, "task_id": own_id,
                "created": created,
                "task": format!("plyground/{}", self.run.command),
                "dataset": {"name": "games", "samples": ids.len(), "sample_ids": ids},
                "model": self.subject.name,
                "config": {"epochs": self.epochs.values().max()},
                "packages": {"plyground": env!("CARGO_PKG_VERSION")},
            },
            "plan": {"name": "play", "steps": []},
            "results": {
                "total_samples": self.epochs.values().sum::<u32>(),
                "completed_samples": score.games(),
                "scores": [{"name": SCORER, "scorer": SCORER, "metrics": metrics.collect::<serde_json::Map<_, _>>()}],
            },
            "stats": {"started_at": created, "completed_at": timestamp(self.ended_at).to_string(), "model_usage": self.usage(totals)},
        })
    }

    /// Inspect leaves what the cache served out of `input_tokens`.
    fn usage(&self, totals: Totals) -> Value {
        let usage = totals.usage;
        json!({&self.subject.name: {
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
