//! The kinds of run. Each is one module with one [`Kind`], and [`of`] is the only place that lists them.

mod calibration;
mod competition;
mod generation;
mod matches;
mod outlook;
mod puzzles;
mod rating;
mod recipe;
mod run;
mod tournament;

use async_trait::async_trait;
pub use calibration::Calibration;
pub use competition::{CompetitionReport, EngineResults};
pub use generation::{GenerationReport, Manifest, require_sandbox};
pub use matches::{EntrantTally, MatchReport};
pub use outlook::Outlook;
use plyground_engine::Ladder;
use plyground_players::PlayerConfig;
use plyground_store::{RunId, RunRecord, RunSummary, Store, StoreError};
pub use puzzles::{PuzzleReport, PuzzleStop, SolverResults, fresh_puzzles};
pub use rating::{ContestantRating, EarlierGames, Rater, RatingReport};
pub use recipe::Recipe;
pub use run::Run;
use run::Sitting;
use serde::Serialize;
pub use tournament::{TournamentOverview, TournamentReport};

use crate::{
    ArenaError, Error,
    catalogue::Equipped,
    play::{Cast, KeyLookup, Pause, RunEnd},
    problem::{Problem, setting},
    records::{Fixture, Plan, RunKind, StoredRun},
    words,
};

/// All that sets one kind of run apart. The defaults are those of a run whose games are stored with it.
/// Only this crate implements it.
#[async_trait]
pub trait Kind: Sync {
    /// What a run sets out to do, given what it has done.
    fn outline(&self, summary: &RunSummary) -> Outline;

    fn games(&self) -> GameSource {
        GameSource::Fixed
    }

    /// Who plays in a run, in a few words.
    fn lineup(&self, _run: &StoredRun, names: &[String]) -> String {
        versus(names)
    }

    /// Brings its players to life.
    fn cast(&self, players: &[Equipped], plan: &Plan, keys: KeyLookup<'_>) -> Result<Cast, Error> {
        Cast::of(players, plan, keys)
    }

    /// Does the work. [`Run::play`] calls it.
    async fn play(&self, sitting: Sitting) -> Result<RunEnd, ArenaError> {
        sitting.play_games(None).await
    }

    /// Whether a pause is one of the ways in which it is meant to stop.
    fn stops_at(&self, _pause: &Pause) -> bool {
        false
    }

    /// A stored run with the plan under which it goes on.
    fn resumed(&self, run: &StoredRun, extension: Extension) -> Result<StoredRun, Error> {
        extension.refuse_for(run)?;
        Ok(run.clone())
    }

    /// Refuses to resume what this release or this machine could not play.
    async fn check_resumable(&self, run: RunId, players: &[Equipped]) -> Result<(), Error> {
        let mut models = players.iter().filter_map(|player| player.as_model());
        let Some(old) = models.find(|model| model.version.major != model.protocol.version().major)
        else {
            return Ok(());
        };
        let version = old.version;
        let protocol = old.chosen_protocol();
        Err(Error::bad_input(
            format!(
                "run {run} began under version {version} of the {protocol} protocol, which this release cannot play"
            ),
            "finish it with the release that began it, or cancel it",
        ))
    }

    /// A guess at the games that a stored run has yet to choose.
    async fn games_to_choose(
        &self,
        _store: &Store,
        _run: RunId,
        _plan: &Plan,
    ) -> Result<Vec<Fixture>, StoreError> {
        Ok(Vec::new())
    }

    /// How to start the same run again, if a command can.
    async fn recipe(
        &self,
        store: &Store,
        run: &StoredRun,
        players: &[PlayerConfig],
    ) -> Result<Option<Recipe>, StoreError>;

    /// How a run has gone. `pause` is what has just stopped it, if anything has.
    async fn report(
        &self,
        store: &Store,
        run: &StoredRun,
        pause: Option<&Pause>,
    ) -> Result<RunReport, StoreError>;
}

/// The behaviour of a kind of run.
pub fn of(kind: RunKind<'_>) -> &dyn Kind {
    match kind {
        RunKind::Play | RunKind::Trial | RunKind::Import => &matches::Match::Play,
        RunKind::Eval => &matches::Match::Eval,
        RunKind::Calibration => &calibration::Calibrating,
        RunKind::Rating(plan) => plan,
        RunKind::Puzzles(plan) => plan,
        RunKind::Competition(plan) => plan,
        RunKind::Generation(plan) => plan,
        RunKind::Tournament(plan) | RunKind::Challenge(plan) => plan,
    }
}

/// How a run has gone. It serialises to what its command prints with `--json`.
#[derive(Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum RunReport {
    Match(MatchReport),
    Rating(RatingReport),
    Puzzles(PuzzleReport),
    Competition(CompetitionReport),
    Generation(Box<GenerationReport>),
    /// An empty ladder until the run has got far enough to say anything.
    Calibration(Ladder),
    Tournament(Box<TournamentReport>),
}

/// What a run sets out to do, for whoever shows its progress.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outline {
    /// In a few words.
    pub work: String,
    /// How many games or turns it has in all, if that is known.
    pub steps: Option<usize>,
    /// What one of its games is called.
    pub unit: &'static str,
}

impl Outline {
    fn new(work: String, steps: Option<usize>) -> Outline {
        Outline { work, steps, unit: "game" }
    }
}

/// Where a run's games come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GameSource {
    /// They are all stored when it begins.
    Fixed,
    /// It chooses them as it goes.
    Chosen,
    /// It has none.
    None,
}

/// Later stops for a run that goes on. Only a rating, by games or by puzzles, takes any.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Extension {
    pub precision: Option<f64>,
    pub max_games: Option<usize>,
}

impl RunReport {
    /// The run whose games its JSON should end with. They may be millions, so it does not hold them.
    pub fn lists_games_of(&self) -> Option<RunId> {
        match self {
            RunReport::Competition(report) => Some(report.run),
            RunReport::Tournament(report) => Some(report.overview.run),
            _ => None,
        }
    }

    /// What a finished run failed to do, if anything.
    pub fn failure(&self) -> Option<Problem> {
        if let RunReport::Generation(report) = self { report.failure() } else { None }
    }
}

impl Extension {
    pub fn is_empty(self) -> bool {
        self == Extension::default()
    }

    fn refuse_for(self, run: &StoredRun) -> Result<(), Error> {
        let RunRecord { id, command, .. } = &run.record;
        let cause = words![
            "run {id} is of `{command}`, and only a rating has ",
            setting("precision"),
            " and ",
            setting("max-games")
        ];
        if self.is_empty() { Ok(()) } else { Err(Error::bad_input(cause, "drop them")) }
    }
}

/// One player against the rest.
fn versus(names: &[String]) -> String {
    match names {
        [first, others @ ..] if !others.is_empty() => format!("{first} v {}", together(others)),
        _ => together(names),
    }
}

/// Players who each do the same work. Of many, only the first are named.
fn together(names: &[String]) -> String {
    match names {
        [a, b, others @ ..] if others.len() > 1 => format!("{a}, {b} and {} others", others.len()),
        [a, b, c] => format!("{a}, {b} and {c}"),
        _ => names.join(" and "),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_lineup_names_the_first_players() {
        let names = ["a", "b", "c", "d", "e"].map(String::from);
        assert_eq!(
            [1, 2, 3, 4, 5].map(|players| super::versus(&names[..players])),
            ["a", "a v b", "a v b and c", "a v b, c and d", "a v b, c and 2 others"]
        );
    }
}
