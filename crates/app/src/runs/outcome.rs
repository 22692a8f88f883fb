//! What comes of a run.

use std::{io, io::Write};

use futures_util::TryStreamExt;
use plyground_arena::{
    kinds::RunReport,
    play::Arena,
    records::{GameView, TotalsView},
};
use plyground_meter::Totals;
use plyground_store::{GameFilter, GameRecord, RunId, Store};
use serde::Serialize;
use serde_json::json;

use super::DryRun;
use crate::{App, Error, Result, Work, text::write_pretty};

/// What came of starting or resuming a run.
#[derive(Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// It was a dry run.
    Planned(Box<DryRun>),
    Played(Played),
}

/// Runs that have stopped: one, unless several were resumed. Their reports are worth showing even if
/// there are problems.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Played {
    pub reports: Vec<(RunId, RunReport)>,
    /// Why the work is incomplete, if it is.
    pub problems: Vec<Error>,
}

/// How many unfinished games of a run were given up.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Cancelled {
    pub run: RunId,
    pub cancelled: usize,
}

/// The JSON of several runs, or of none.
#[derive(Serialize)]
struct Together<'a> {
    #[serde(flatten)]
    totals: TotalsView,
    games: Vec<GameView<'a>>,
}

impl Outcome {
    /// The report of the first run, unless it was a dry run.
    pub fn report(&self) -> Option<&RunReport> {
        let Outcome::Played(played) = self else { return None };
        played.reports.first().map(|(_, report)| report)
    }
}

impl From<DryRun> for Outcome {
    fn from(dry_run: DryRun) -> Outcome {
        Outcome::Planned(Box::new(dry_run))
    }
}

impl App {
    /// Writes an outcome as one JSON document, with all its games.
    pub fn write_json<'a>(&'a self, outcome: &'a Outcome, out: &'a mut dyn Write) -> Work<'a, ()> {
        Box::pin(async move {
            let reports = match outcome {
                Outcome::Planned(dry_run) => return write_pretty(dry_run, out),
                Outcome::Played(played) => &played.reports,
            };
            let store = self.store().await?;
            if let [(_, report)] = &reports[..] {
                return match report.lists_games_of() {
                    Some(run) => write_with_games(store, run, report, out).await,
                    None => write_pretty(report, out),
                };
            }
            let mut games = Vec::new();
            for (run, _) in reports {
                games.extend(store.games(&GameFilter::of_run(*run)).await?);
            }
            let totals = games.iter().map(GameRecord::totals).sum::<Totals>().into();
            write_pretty(
                &Together { totals, games: games.iter().map(GameView::from).collect() },
                out,
            )
        })
    }

    /// Gives up a run's unfinished games. They are kept, unscored.
    pub async fn cancel(&self, id: RunId) -> Result<Cancelled> {
        let run = self.find_run(id).await?;
        let cancel = async |arena: &Arena| match run.kind().is_queued() {
            true => Ok(arena.stop_tournament(id).await?),
            false => arena.cancel(id).await?.ok_or_else(|| held_by_another(id)),
        };
        let cancelled = if run.is_finished() { 0 } else { self.with_arena(cancel).await? };
        Ok(Cancelled { run: id, cancelled })
    }
}

pub(super) fn held_by_another(id: RunId) -> Error {
    Error::failed(
        format!("run {id} is being played by another process"),
        "stop that first, or if its machine is gone, wait 30 seconds",
    )
}

/// Writes `head` with one more field, `games`, which lists a run's games without holding them all.
async fn write_with_games(
    store: &Store,
    run: RunId,
    head: &RunReport,
    out: &mut dyn Write,
) -> Result {
    let head = json!(head).to_string();
    write!(out, "{},\"games\":[", head.strip_suffix('}').expect("the head is an object"))?;
    let mut games = store.stream_games(GameFilter::of_run(run));
    let mut separator = "\n";
    while let Some(game) = games.try_next().await? {
        out.write_all(std::mem::replace(&mut separator, ",\n").as_bytes())?;
        serde_json::to_writer(&mut *out, &GameView::from(&game)).map_err(io::Error::from)?;
    }
    Ok(writeln!(out, "\n]}}")?)
}
