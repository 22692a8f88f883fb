//! What a rating found.

use plyground_engine::Ladder;
use plyground_meter::{Totals, Usd};
use plyground_stats::Stop;
use plyground_store::{GameRecord, Provenance, RunId};
use serde::{Serialize, Serializer};

use crate::records::{GameView, Standing, Tally, TotalsView, is_provisional};

/// With this share of its games forfeited, a player's rating is mostly a measure of that.
const MOSTLY_FORFEITS: f64 = 1.0 / 3.0;
const CHANGES_NAMED: usize = 4;

/// The ratings of one run.
#[derive(Debug)]
#[non_exhaustive]
pub struct RatingReport {
    pub run: RunId,
    pub seed: u64,
    /// In the order in which the players were given.
    pub ratings: Vec<ContestantRating>,
    pub games: Vec<GameRecord>,
}

/// One contestant's rating. These fields are a public contract: add, never rename.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ContestantRating {
    pub model: String,
    /// `None` with no scored game. A side of the 95% interval is `None` where it is open.
    pub elo: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// Why it stopped. `None` while the run waits for `resume` for another reason than its budget.
    pub stopped: Option<&'static str>,
    pub provisional: bool,
    pub elo_at_worst: Option<f64>,
    pub scale_margin: i32,
    pub forfeit_rate: Option<f64>,
    pub mostly_forfeits: bool,
    pub cost_to_finish_usd: Option<Usd>,
    /// How many of its games are of earlier runs. They are in its results, and not in `games`.
    pub reused: u32,
    #[serde(flatten)]
    pub provenance: Provenance,
    #[serde(flatten)]
    pub tally: Tally,
    /// All of this before it was rounded.
    #[serde(skip)]
    pub standing: Standing,
}

impl ContestantRating {
    /// It warns if the games may be of two players.
    pub(super) fn new(
        standing: Standing,
        provenance: Provenance,
        is_out_of_budget: bool,
    ) -> ContestantRating {
        let Standing { rating, tally, .. } = standing;
        changes(&provenance).for_each(|change| tracing::warn!("{}: {change}", standing.name));
        let stopped = standing.stop.map(|stop| match stop {
            Stop::Precision => "precision",
            Stop::MaxGames => "max_games",
            Stop::Bound => "bound",
            Stop::Unscored => "unscored",
        });
        ContestantRating {
            model: standing.name.clone(),
            elo: rating.map(|rating| rating.elo.round()),
            low: rating.and_then(|rating| rating.low.map(f64::round)),
            high: rating.and_then(|rating| rating.high.map(f64::round)),
            stopped: stopped.or(is_out_of_budget.then_some("budget")),
            provisional: is_provisional(rating, tally.score.games(), tally.unscored),
            elo_at_worst: standing.rating_at_worst.map(|rating| rating.elo.round()),
            scale_margin: Ladder::shipped().scale_margin,
            forfeit_rate: tally.forfeit_rate(),
            mostly_forfeits: tally.forfeit_rate().is_some_and(|rate| rate >= MOSTLY_FORFEITS),
            cost_to_finish_usd: standing.cost_to_finish,
            reused: tally.reused,
            provenance,
            tally,
            standing,
        }
    }
}

/// One contestant's fields stand at the top, and those of several under `ratings`.
impl Serialize for RatingReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut ratings: Vec<_> =
            self.ratings.iter().map(|rating| self.with_games(rating)).collect();
        let ratings = match ratings.len() {
            1 => Ratings::One(ratings.remove(0)),
            _ => Ratings::Several {
                ratings,
                unfinished_cost_usd: self
                    .ratings
                    .iter()
                    .map(|rating| rating.tally.unfinished_cost())
                    .sum(),
                totals: self.games.iter().map(GameRecord::totals).sum::<Totals>().into(),
                games: self.games.iter().map(GameView::from).collect(),
            },
        };
        Document { run: self.run, seed: self.seed, ratings }.serialize(serializer)
    }
}

impl RatingReport {
    fn with_games<'a>(&'a self, rating: &'a ContestantRating) -> WithGames<'a> {
        let own = self.games.iter().filter(|game| game.side_of(rating.standing.entrant).is_some());
        WithGames { rating, games: own.map(GameView::from).collect() }
    }
}

#[derive(Serialize)]
struct Document<'a> {
    run: RunId,
    seed: u64,
    #[serde(flatten)]
    ratings: Ratings<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Ratings<'a> {
    One(WithGames<'a>),
    Several {
        ratings: Vec<WithGames<'a>>,
        unfinished_cost_usd: Option<Usd>,
        #[serde(flatten)]
        totals: TotalsView,
        games: Vec<GameView<'a>>,
    },
}

#[derive(Serialize)]
struct WithGames<'a> {
    #[serde(flatten)]
    rating: &'a ContestantRating,
    games: Vec<GameView<'a>>,
}

/// What changed between the games of one rating, which may therefore be of two players.
fn changes(provenance: &Provenance) -> impl Iterator<Item = String> {
    let version = |version: &Option<String>| version.as_deref().unwrap_or("unrecorded").to_owned();
    let lists = [
        ("the model that the server reports", provenance.served_models.clone()),
        ("the server's fingerprint", provenance.fingerprints.clone()),
        ("Plyground's version", provenance.versions.iter().map(version).collect()),
    ];
    lists.into_iter().filter(|(_, values)| values.len() > 1).map(|(what, values)| {
        let more = values.len().checked_sub(CHANGES_NAMED).filter(|more| *more > 0);
        format!(
            "{what} changed within this rating: {}{}",
            values[..values.len().min(CHANGES_NAMED)].join(", then "),
            more.map(|more| format!(", and {more} more")).unwrap_or_default()
        )
    })
}
