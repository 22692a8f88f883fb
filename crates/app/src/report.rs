//! Results and cost by model and opponent, over all runs.

use std::collections::{BTreeMap, HashMap};

use futures_util::TryStreamExt;
use plyground_arena::{
    play::leaderboard_of,
    records::{RunKind, StoredEntrant, StoredRun, Tally},
};
use plyground_game::Side;
use plyground_meter::Usd;
use plyground_store::{GameFilter, RunId, Store};
use serde::Serialize;

use crate::{
    App, Result, Work,
    text::{exclusion_note, unknown_costs},
};

/// A row for each model, effort, protocol and opponent.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub rows: Vec<ReportRow>,
    /// The runs that are left out, and what was spent beyond the costs that are known.
    pub caveats: Vec<String>,
}

/// Unscored games count only in the cost. These fields are a public contract: add, never rename.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ReportRow {
    pub model: String,
    pub effort: Option<String>,
    /// With the variant and the book, if they are not the usual ones.
    pub protocol: String,
    pub opponent: String,
    pub wins: u32,
    pub losses: u32,
    pub draws: u32,
    pub games: u32,
    pub win_rate: Option<f64>,
    pub cost_usd: Option<Usd>,
    pub unpriced_calls: u64,
}

/// What the games of one row have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Line {
    model: String,
    effort: Option<String>,
    protocol: String,
    contestant: String,
    opponent: String,
}

impl Line {
    /// The model's name, with all that defines it if the other columns would not tell it from another.
    fn name_among<'a>(&self, mut lines: impl Iterator<Item = &'a Line>) -> String {
        let has_namesake = lines.any(|other| {
            (&other.model, &other.effort, &other.protocol)
                == (&self.model, &self.effort, &self.protocol)
                && other.contestant != self.contestant
        });
        if has_namesake {
            format!("{} ({})", self.model, self.contestant)
        } else {
            self.model.clone()
        }
    }
}

impl App {
    pub fn report<'a>(&'a self) -> Work<'a, Report> {
        Box::pin(async move {
            let store = self.store().await?;
            let mut tallies = BTreeMap::new();
            let excluded = store.exclusions().await?;
            let labels = store.labels().await?;
            let mut caveats: Vec<_> = excluded.iter().map(exclusion_note).collect();
            for run in StoredRun::all(store).await? {
                let id = run.id();
                if matches!(run.kind(), RunKind::Import | RunKind::Trial | RunKind::Puzzles(_))
                    || excluded.iter().any(|one| one.run == id)
                {
                    continue;
                }
                if add_run(store, id, &labels, &mut tallies).await? > 0 {
                    let unknown = unknown_costs(&store.unknown_costs_of(id).await?);
                    caveats
                        .extend(unknown.iter().map(|more| format!("Run {id} also spent {more}.")));
                }
            }
            let row = |(line, Tally { score, totals, .. }): (&Line, &Tally)| ReportRow {
                model: line.name_among(tallies.keys()),
                effort: line.effort.clone(),
                protocol: line.protocol.clone(),
                opponent: line.opponent.clone(),
                wins: score.wins,
                losses: score.losses,
                draws: score.draws,
                games: score.games(),
                win_rate: (score.games() > 0)
                    .then(|| f64::from(score.wins) / f64::from(score.games())),
                cost_usd: totals.cost(),
                unpriced_calls: totals.unpriced_calls(),
            };
            Ok(Report { rows: tallies.iter().map(row).collect(), caveats })
        })
    }
}

/// Adds the games of a run's models. Returns how many of their calls have no known cost.
async fn add_run(
    store: &Store,
    run: RunId,
    labels: &HashMap<String, String>,
    tallies: &mut BTreeMap<Line, Tally>,
) -> Result<u64> {
    let entrants = StoredEntrant::of_run(store, run).await?;
    let models: HashMap<_, _> =
        entrants.iter().filter_map(|entrant| Some((entrant.id, entrant.as_model()?))).collect();
    if models.is_empty() {
        return Ok(0);
    }
    let mut unpriced = 0;
    let mut games = store.stream_games(GameFilter::of_run(run));
    while let Some(game) = games.try_next().await? {
        unpriced += game.totals().unpriced_calls();
        for side in Side::BOTH.into_iter().filter(|_| game.started_at.is_some()) {
            let Some(config) = models.get(&game.seats[side].entrant) else { continue };
            let line = Line {
                model: labels
                    .get(&game.seats[side].contestant)
                    .cloned()
                    .unwrap_or_else(|| format!("{}{}", config.label(), config.variant())),
                effort: config.model.effort.map(|effort| effort.to_string()),
                protocol: leaderboard_of(Some(config), &game.setup),
                contestant: game.seats[side].contestant.clone(),
                opponent: game.seats[side.other()].name.clone(),
            };
            tallies.entry(line).or_default().add(&game, side);
        }
    }
    Ok(unpriced)
}
