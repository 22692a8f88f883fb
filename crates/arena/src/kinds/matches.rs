//! Runs whose games are all stored with them, reported from their first player's side.

use std::path::PathBuf;

use async_trait::async_trait;
use plyground_meter::Totals;
use plyground_players::Strength;
use plyground_store::{GameFilter, GameRecord, RunId, RunSummary, Store, StoreError};
use serde::{Serialize, Serializer};

use super::{Kind, Outline, RunReport};
use crate::{
    play::Pause,
    records::{GameView, StoredEntrant, StoredRun, Tally, TotalsView},
};

#[derive(PartialEq)]
pub(super) enum Match {
    Play,
    /// Its JSON has its first player's results too.
    Eval,
}

/// How a match went, from its first player's side.
#[derive(Debug)]
#[non_exhaustive]
pub struct MatchReport {
    pub run: RunId,
    pub seed: u64,
    /// The first player, and then its opponents.
    pub entrants: Vec<EntrantTally>,
    pub games: Vec<GameRecord>,
    /// Where its PGN files are, if it has any.
    pub pgn_dir: Option<PathBuf>,
    is_eval: bool,
}

/// One entrant's results in a match.
#[derive(Debug)]
#[non_exhaustive]
pub struct EntrantTally {
    pub entrant: StoredEntrant,
    /// Its own results and calls.
    pub own: Tally,
    /// Those of the first player, in this one's games.
    pub of_the_first: Tally,
}

impl Outline {
    /// Of a run whose games are all stored with it.
    pub(super) fn of_a_match(summary: &RunSummary) -> Outline {
        let games = summary.games;
        let work = format!("{} of {games} games to play", games - summary.over());
        Outline { work, steps: Some(games as usize) }
    }
}

#[async_trait]
impl Kind for Match {
    fn outline(&self, summary: &RunSummary) -> Outline {
        Outline::of_a_match(summary)
    }

    async fn report(
        &self,
        store: &Store,
        run: &StoredRun,
        _: Option<&Pause>,
    ) -> Result<RunReport, StoreError> {
        let plan = run.require_plan()?;
        let games = store.games(&GameFilter::of_run(run.id())).await?;
        let entrants = StoredEntrant::of_run(store, run.id()).await?;
        let tally = |entrant: &StoredEntrant| {
            let own = || games.iter().filter(|game| game.side_of(entrant.id).is_some());
            EntrantTally {
                entrant: entrant.clone(),
                own: Tally::of(entrant.id, own()),
                of_the_first: Tally::of(entrants[0].id, own()),
            }
        };
        Ok(RunReport::Match(MatchReport {
            run: run.id(),
            seed: plan.seed,
            entrants: entrants.iter().map(tally).collect(),
            pgn_dir: plan.files.as_ref().map(|files| files.pgn_dir.clone()),
            is_eval: *self == Match::Eval,
            games,
        }))
    }
}

/// These fields are a public contract: add, never rename.
impl Serialize for MatchReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Document<'a> {
            run: RunId,
            #[serde(flatten)]
            eval: Option<Eval<'a>>,
            #[serde(flatten)]
            totals: Option<TotalsView>,
            games: Vec<GameView<'a>>,
        }
        let eval = self.entrants.split_first().filter(|_| self.is_eval);
        let totals = || self.games.iter().map(GameRecord::totals).sum::<Totals>().into();
        let document = Document {
            run: self.run,
            totals: eval.is_none().then(totals),
            eval: eval.map(|(first, opponents)| Eval::new(self.seed, first, opponents)),
            games: self.games.iter().map(GameView::from).collect(),
        };
        document.serialize(serializer)
    }
}

#[derive(Serialize)]
struct Eval<'a> {
    model: &'a str,
    seed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    opponent_elo: Option<i64>,
    #[serde(flatten)]
    tally: Tally,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    levels: Vec<Level>,
}

#[derive(Serialize)]
struct Level {
    level: i64,
    #[serde(flatten)]
    tally: Tally,
}

impl<'a> Eval<'a> {
    fn new(seed: u64, first: &'a EntrantTally, opponents: &[EntrantTally]) -> Eval<'a> {
        let level = |opponent: &EntrantTally| match opponent.entrant.strength()? {
            Strength::Skill(level) => Some(Level { level, tally: opponent.of_the_first }),
            _ => None,
        };
        let strength = opponents.first().and_then(|opponent| opponent.entrant.strength());
        Eval {
            model: &first.entrant.name,
            seed,
            opponent_elo: if let Some(Strength::Elo(elo)) = strength { Some(elo) } else { None },
            tally: first.own,
            levels: opponents.iter().filter_map(level).collect(),
        }
    }
}
