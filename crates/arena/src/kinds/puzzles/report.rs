//! What a run of puzzles found.

use plyground_meter::Totals;
use plyground_store::{GameFilter, GameRecord, Provenance, RunId, Store, StoreError};
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::setter::keeps_going_unscored;
use crate::{
    play::Pause,
    records::{Attempt, GameView, PuzzlePlan, PuzzleScore, StoredEntrant, StoredRun, TotalsView},
};

/// The results of one run of puzzles.
#[derive(Debug)]
#[non_exhaustive]
pub struct PuzzleReport {
    pub run: RunId,
    pub seed: u64,
    pub rules: PuzzlePlan,
    /// In the order in which the players were given.
    pub solvers: Vec<SolverResults>,
    pub games: Vec<GameRecord>,
}

/// One player's results in a run. These fields are a public contract: add, never rename.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct SolverResults {
    pub model: String,
    pub contestant: String,
    /// `None` while the run waits for `resume` for another reason than its budget.
    pub stopped: Option<PuzzleStop>,
    #[serde(flatten)]
    pub score: PuzzleScore,
    #[serde(flatten)]
    #[schemars(skip)]
    pub provenance: Provenance,
    #[serde(skip)]
    pub attempts: Vec<Attempt>,
}

/// Why a player got no more puzzles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum PuzzleStop {
    /// It has had as many as were asked for, or as there are.
    Count,
    Precision,
    /// It is clearly above or below all the puzzles of the set.
    Bound,
    Budget,
    /// Too many in a row were unscored.
    Unscored,
    /// The user gave the run up.
    Cancelled,
}

impl PuzzleReport {
    /// `pause` is what has just stopped the run, if anything has.
    pub async fn load(
        store: &Store,
        run: &StoredRun,
        rules: &PuzzlePlan,
        pause: Option<&Pause>,
    ) -> Result<PuzzleReport, StoreError> {
        let games = store.games(&GameFilter::of_run(run.id())).await?;
        let mut solvers = Vec::new();
        for entrant in StoredEntrant::of_run(store, run.id()).await?.into_iter().take(rules.solvers)
        {
            let own = games.iter().filter_map(Attempt::of).filter(|one| one.solver == entrant.id);
            let attempts: Vec<_> = own.collect();
            let seats: Vec<_> =
                attempts.iter().map(|one| (one.game, one.puzzle.solver())).collect();
            let score = PuzzleScore::of(&attempts);
            solvers.push(SolverResults {
                model: entrant.name,
                contestant: entrant.contestant,
                stopped: match run.is_finished() {
                    true => Some(why_it_ended(rules, &score, &attempts)),
                    false => {
                        pause.filter(|pause| pause.is_out_of_budget()).map(|_| PuzzleStop::Budget)
                    }
                },
                provenance: store.provenance(&seats).await?,
                score,
                attempts,
            });
        }
        let seed = run.require_plan()?.seed;
        Ok(PuzzleReport { run: run.id(), seed, rules: rules.clone(), solvers, games })
    }

    fn with_games<'a>(&'a self, results: &'a SolverResults) -> WithGames<'a> {
        let solver = results.attempts.first().map(|attempt| attempt.solver);
        let own = self.games.iter().filter(|game| solver.and_then(|id| game.side_of(id)).is_some());
        WithGames { results, games: own.map(GameView::from).collect() }
    }
}

fn why_it_ended(rules: &PuzzlePlan, score: &PuzzleScore, attempts: &[Attempt]) -> PuzzleStop {
    let posed = attempts.iter().filter(|attempt| !attempt.puzzle.is_mirrored).count();
    let margin = score.estimate.and_then(|found| found.margin());
    let ratings = rules.set.as_ref().and_then(|set| set.ratings);
    let is_outside = |(least, most): (u32, u32)| {
        score.rating.is_some_and(|rating| rating <= least.into() || rating >= most.into())
    };
    match rules.precision {
        _ if keeps_going_unscored(attempts.iter()) => PuzzleStop::Unscored,
        // The ends of the interval are rounded.
        Some(precision) if margin.is_some_and(|margin| margin <= precision + 0.5) => {
            PuzzleStop::Precision
        }
        Some(_) if ratings.is_some_and(is_outside) => PuzzleStop::Bound,
        _ if posed >= rules.count => PuzzleStop::Count,
        _ => PuzzleStop::Cancelled,
    }
}

/// One player's fields stand at the top, and those of several under `ratings`.
impl Serialize for PuzzleReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let solvers = match &self.solvers[..] {
            [only] => Solvers::One(self.with_games(only)),
            several => Solvers::Several {
                ratings: several.iter().map(|one| self.with_games(one)).collect(),
                totals: self.games.iter().map(GameRecord::totals).sum::<Totals>().into(),
                games: self.games.iter().map(GameView::from).collect(),
            },
        };
        Document { run: self.run, seed: self.seed, set: self.rules.set_name(), solvers }
            .serialize(serializer)
    }
}

#[derive(Serialize)]
struct Document<'a> {
    run: RunId,
    seed: u64,
    set: String,
    #[serde(flatten)]
    solvers: Solvers<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Solvers<'a> {
    One(WithGames<'a>),
    Several {
        ratings: Vec<WithGames<'a>>,
        #[serde(flatten)]
        totals: TotalsView,
        games: Vec<GameView<'a>>,
    },
}

#[derive(Serialize)]
struct WithGames<'a> {
    #[serde(flatten)]
    results: &'a SolverResults,
    games: Vec<GameView<'a>>,
}
