use plyground_arena::{
    play::Cast,
    problem::setting,
    records::{PuzzlePlan, RunKind},
    words,
};
use plyground_game::Variant;
use plyground_llm::Effort;
use plyground_players::{PlayerConfig, Protocol, ProtocolChoice};

use super::{NewRun, Observer, Outcome, RunOptions, contestants::contestants};
use crate::{
    App, Error, Result, Work,
    puzzles::{Draw, fresh},
};

const USUAL_PROTOCOL: &str = "fen";
/// Puzzles are short and need not wait for each other, so hosted models get more at once than of games.
const HOSTED_CONCURRENCY: usize = 32;

/// The options of [`App::puzzles`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PuzzleOptions {
    /// The specs of the players, who share one budget and get the same puzzles.
    pub players: Vec<String>,
    /// Each model that names no effort plays at each of these.
    pub efforts: Vec<Effort>,
    /// `lichess`, or a file in the form of Lichess's. By default the puzzles are fresh.
    pub set: Option<String>,
    /// A fixed number of puzzles. A rated set needs none.
    pub count: Option<usize>,
    /// With a rated set, stop when the 95% interval is within this much either way.
    pub precision: Option<f64>,
    /// Only puzzles that have one of these.
    pub themes: Vec<String>,
    /// Also pose each with the colours swapped.
    pub mirror: bool,
}

impl PuzzleOptions {
    pub const USUAL_COUNT: usize = 50;
    pub const USUAL_PRECISION: f64 = 100.0;
    pub const MOST_PUZZLES: usize = 10_000;

    pub fn new(players: impl IntoIterator<Item = impl Into<String>>) -> PuzzleOptions {
        PuzzleOptions {
            players: players.into_iter().map(Into::into).collect(),
            efforts: Vec::new(),
            set: None,
            count: None,
            precision: None,
            themes: Vec::new(),
            mirror: false,
        }
    }

    fn file(&self) -> Option<&str> {
        self.set.as_deref().filter(|set| *set != PuzzlePlan::FRESH)
    }

    fn check(&self, options: &RunOptions) -> Result {
        let most = PuzzleOptions::MOST_PUZZLES;
        let refusals = [
            (
                options.variant() != Variant::Standard,
                words!["puzzles have no ", setting("variant")],
                words!["drop it"],
            ),
            (
                options.max_plies.is_some(),
                words!["puzzles have no ", setting("max-plies")],
                words!["drop it"],
            ),
            (
                self.count.is_some_and(|count| !(1..=most).contains(&count)),
                words![setting("count"), " is out of range"],
                words!["give one from 1 to {most}"],
            ),
            (
                self.precision.is_some() && self.count.is_some(),
                words![setting("count"), " and ", setting("precision"), " each say when to stop"],
                words!["give one of them"],
            ),
            (
                self.precision.is_some() && self.file().is_none(),
                words![
                    setting("precision"),
                    " is that of a rating, which fresh puzzles do not give"
                ],
                words!["give a ", setting("count"), ", or a rated ", setting("set")],
            ),
        ];
        let refusal = refusals.into_iter().find(|(applies, ..)| *applies);
        refusal.map_or(Ok(()), |(_, cause, advice)| Err(Error::bad_input(cause, advice)))
    }
}

impl App {
    /// Finds the share of puzzles that each player solves, and on a rated set its rating on puzzles.
    pub fn puzzles<'a>(
        &'a self,
        puzzles: &'a PuzzleOptions,
        options: &'a RunOptions,
        observer: &'a dyn Observer,
    ) -> Work<'a, Outcome> {
        Box::pin(async move {
            puzzles.check(options)?;
            let (seed, mut options) = options.seeded();
            let usual = ProtocolChoice::named(USUAL_PROTOCOL).map_err(Error::broke)?;
            let protocol = options.models.chosen_protocol().unwrap_or(usual);
            options.models.choose_protocol(protocol.clone());
            let resolver = self.resolver(&options, Protocol::Board)?;
            let mut players = contestants(&resolver, &puzzles.players, &puzzles.efforts).await?;
            // A missing key should not wait for a download.
            self.keys(&players, &options)?;
            options.concurrency = options.concurrency.or(hosted_concurrency(&players));

            let of_a_model =
                players.iter().find_map(|player| Some(player.as_model()?.leaderboard()));
            let mut rules = PuzzlePlan::new(
                players.len(),
                puzzles.count.unwrap_or(PuzzleOptions::USUAL_COUNT),
                of_a_model.unwrap_or(protocol.to_string()),
            );
            rules.mirror = puzzles.mirror;
            let mut drawn = Vec::new();
            match puzzles.file() {
                None => rules.themes = fresh(seed, &puzzles.themes)?.themes().to_vec(),
                Some(source) => {
                    let is_adaptive = puzzles.count.is_none();
                    let draw = Draw {
                        source,
                        themes: &puzzles.themes,
                        seed,
                        count: puzzles.count,
                        is_a_dry_run: options.dry_run,
                    };
                    let found = self.draw_puzzles(&draw, observer).await?;
                    if found.is_rated && is_adaptive {
                        rules.precision =
                            puzzles.precision.or(Some(PuzzleOptions::USUAL_PRECISION));
                        rules.count = found.most;
                    } else if puzzles.precision.is_some() {
                        let cause = format!(
                            "no puzzle in '{source}' has a rating that people's results bear out"
                        );
                        return Err(Error::bad_input(
                            cause,
                            words!["give a ", setting("count"), " instead"],
                        ));
                    } else {
                        rules.count = rules.count.min(found.most);
                    }
                    rules.themes = found.themes;
                    rules.set = Some(found.set);
                    drawn = found.puzzles;
                }
            }

            players.push(PuzzlePlan::opponent());
            let fixtures = rules.guess_at_games(0);
            let new = NewRun { kind: RunKind::Puzzles(&rules), players, fixtures, files: None };
            let launch = self.prepare(new, &options).await?;
            if let Some(set) = rules.set.as_ref().filter(|_| !options.dry_run) {
                self.store().await?.keep_book(&set.book, &drawn).await?;
            }
            self.launch(launch, &options, observer).await
        })
    }
}

/// `None` unless the run has models, and all are hosted.
fn hosted_concurrency(players: &[PlayerConfig]) -> Option<usize> {
    let has_a_model = players.iter().any(|player| player.as_model().is_some());
    (has_a_model && Cast::default_concurrency(players) > 1).then_some(HOSTED_CONCURRENCY)
}
