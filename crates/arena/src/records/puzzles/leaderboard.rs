//! Leaderboards of puzzles: one for each set, protocol and era.

use std::collections::{BTreeMap, HashSet};

use futures_util::TryStreamExt;
use plyground_llm::Provider;
use plyground_store::{Exclusion, GameFilter, RunId, Store, StoreError};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Attempt, PuzzleScore};
use crate::records::{RunKind, StoredEntrant, StoredRun, names::meant_by};

/// The players of one set under one protocol. These fields are a public contract: add, never rename.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "PuzzleBoard")]
#[non_exhaustive]
pub struct PuzzleLeaderboard {
    pub name: String,
    pub era: u32,
    /// All that have results.
    pub eras: Vec<u32>,
    /// With its themes.
    pub set: String,
    pub protocol: String,
    /// Whether its rows are in order of rating. If not, of solve rate.
    pub rated: bool,
    pub rows: Vec<PuzzleRow>,
    /// The runs whose attempts would be on it.
    pub excluded: Vec<Exclusion>,
}

/// One contestant, by its first result at each puzzle. Another try would be no new evidence.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PuzzleRow {
    pub rank: u32,
    pub name: String,
    pub contestant: String,
    pub revision: Option<String>,
    /// Whether it is the stand-in, and no real model.
    pub scripted: bool,
    /// Those that its attempts are from.
    pub runs: Vec<RunId>,
    #[serde(flatten)]
    pub score: PuzzleScore,
    #[serde(skip)]
    pub attempts: Vec<Attempt>,
}

impl PuzzleLeaderboard {
    /// Every one that has a result, by name and then era.
    pub async fn all(store: &Store) -> Result<Vec<PuzzleLeaderboard>, StoreError> {
        let labels = store.labels().await?;
        let mut all = BTreeMap::new();
        let mut seen = HashSet::new();
        for run in StoredRun::all(store).await? {
            let RunKind::Puzzles(rules) = run.kind() else { continue };
            let entrants = StoredEntrant::of_run(store, run.id()).await?;
            let mut games =
                store.stream_games(GameFilter { over: true, ..GameFilter::of_run(run.id()) });
            while let Some(game) = games.try_next().await? {
                let counts = game.unranked.as_deref() == Some(Attempt::WHY_UNRANKED);
                let Some(attempt) = Attempt::of(&game).filter(|_| counts) else { continue };
                let Some(solver) = entrants.iter().find(|one| one.id == attempt.solver) else {
                    continue;
                };
                let place = (game.board, game.era);
                let key = (place.clone(), solver.contestant.clone(), attempt.key());
                if attempt.is_solved().is_some() && !seen.insert(key) {
                    continue;
                }
                let leaderboard = all.entry(place).or_insert_with_key(|(name, era)| {
                    let set = rules.set_name();
                    let protocol = name.replacen(&PuzzleLeaderboard::name_of(&set, ""), "", 1);
                    PuzzleLeaderboard {
                        name: name.clone(),
                        era: *era,
                        set,
                        protocol,
                        rated: false,
                        rows: Vec::new(),
                        eras: Vec::new(),
                        excluded: Vec::new(),
                    }
                });
                leaderboard.add(attempt, solver, solver.title(&labels), run.id());
            }
        }
        let mut all: Vec<_> = all.into_values().collect();
        all.iter_mut().for_each(PuzzleLeaderboard::rank);
        all.retain(|leaderboard| !leaderboard.rows.is_empty());
        let exclusions = store.exclusions().await?;
        for eras in all.chunk_by_mut(|a, b| a.name == b.name) {
            let numbers: Vec<_> = eras.iter().map(|one| one.era).collect();
            for one in eras {
                one.eras = numbers.clone();
                one.excluded.extend(
                    exclusions.iter().filter(|run| run.leaderboards.contains(&one.name)).cloned(),
                );
            }
        }
        Ok(all)
    }

    /// Those of an era, or by default the latest era of each.
    pub fn of_era(
        all: &[PuzzleLeaderboard],
        era: Option<u32>,
    ) -> impl Iterator<Item = &PuzzleLeaderboard> {
        let by_name = all.chunk_by(|a, b| a.name == b.name);
        by_name
            .filter_map(move |eras| eras.iter().rfind(|one| era.is_none_or(|era| era == one.era)))
    }

    /// The rows that a name or a contestant means.
    pub fn find(&self, typed: &str) -> Vec<&PuzzleRow> {
        meant_by(typed, self.rows.iter().map(|row| (row, &row.name, &row.contestant)))
    }

    pub(crate) fn name_of(set: &str, protocol: &str) -> String {
        format!("puzzles-{set}-{protocol}")
    }

    fn add(&mut self, attempt: Attempt, solver: &StoredEntrant, name: String, run: RunId) {
        let known = self.rows.iter().position(|row| row.contestant == solver.contestant);
        let at = known.unwrap_or_else(|| {
            let model = solver.as_model().map(|config| &config.model);
            self.rows.push(PuzzleRow {
                rank: 0,
                name: String::new(),
                contestant: solver.contestant.clone(),
                revision: model.and_then(|model| model.options.revision.clone()),
                scripted: model.is_some_and(|model| model.provider == Provider::Scripted),
                runs: Vec::new(),
                score: PuzzleScore::of([]),
                attempts: Vec::new(),
            });
            self.rows.len() - 1
        });
        let row = &mut self.rows[at];
        row.name = name;
        row.runs.extend(Some(run).filter(|run| !row.runs.contains(run)));
        row.attempts.push(attempt);
    }

    fn rank(&mut self) {
        self.rows.iter_mut().for_each(|row| row.score = PuzzleScore::of(&row.attempts));
        self.rows.retain(|row| row.score.all.attempted > 0);
        self.rated = self.rows.iter().any(|row| row.score.rating.is_some());
        let merit = |PuzzleRow { score, .. }: &PuzzleRow| {
            let rating = score.estimate.map(|found| found.median);
            if self.rated { rating } else { score.all.solve_rate }.unwrap_or(f64::MIN)
        };
        self.rows.sort_by(|a, b| merit(b).total_cmp(&merit(a)).then_with(|| a.name.cmp(&b.name)));
        self.rows.iter_mut().zip(1..).for_each(|(row, rank)| row.rank = rank);
    }
}
