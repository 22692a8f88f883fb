//! A tournament's table. It is worked out from the games each time, and never stored.

use plyground_stats::{Fit, Outcome, Rating, Score};
use plyground_store::{EntrantId, Entry, Store, StoreError};
use serde::Serialize;

use super::{Tournament, TournamentEntrant, placed};
use crate::records::{Crosstable, Format, Pairing, as_margin, is_provisional, timestamp};

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Standings {
    pub era: u32,
    pub eras: Vec<u32>,
    #[serde(rename = "standings")]
    pub placings: Vec<Placing>,
    /// Each row's games against each column, both in the order of the placings.
    pub crosstable: Vec<Vec<Option<Encounter>>>,
}

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Placing {
    /// Those whom nothing separates share one.
    pub rank: usize,
    #[serde(skip)]
    pub entrant: EntrantId,
    pub name: String,
    pub contestant: String,
    pub points: f64,
    /// Scored ones.
    pub games: u32,
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    pub unscored: u32,
    pub byes: u32,
    pub buchholz: f64,
    pub sonneborn_berger: f64,
    pub elo: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// Half the interval's width, rounded as the command line prints it.
    #[serde(rename = "margin", serialize_with = "as_margin")]
    #[schemars(with = "Option<f64>")]
    pub rating: Option<Rating>,
    pub withdrawn: Option<String>,
    pub rests_until: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, schemars::JsonSchema)]
pub struct Encounter {
    pub points: f64,
    pub games: u32,
    pub unscored: u32,
}

impl Placing {
    pub fn is_provisional(&self) -> bool {
        let is_fixed = self.rating.is_some_and(|rating| rating.margin() == Some(0.0));
        !is_fixed && is_provisional(self.rating, self.games, self.unscored)
    }
}

impl Tournament {
    /// The standings of one era, by default the current one.
    pub async fn standings(
        &self,
        store: &Store,
        era: Option<u32>,
    ) -> Result<Standings, StoreError> {
        let results = Crosstable::load(store, self.run.id).await?;
        let byes = store.byes(self.run.id).await?;
        let era = era.unwrap_or(self.era());
        let everybody: Vec<_> = self.of_era(era).collect();
        let fit = ratings(&everybody, &results);
        let (scores, table) = tabulate(&everybody, &results);

        let byes = |at: usize| byes.iter().filter(|(_, id)| *id == everybody[at].id).count() as u32;
        let points = |at: usize| {
            scores[at].points() + f64::from(byes(at) * self.rules.games_per_pair.unwrap_or(1))
        };
        let points: Vec<_> = (0..everybody.len()).map(points).collect();
        let placing = |at: usize| {
            let weighted = |weight: fn(&Encounter) -> f64| {
                table[at].iter().zip(&points).map(|(met, theirs)| weight(met) * theirs).sum::<f64>()
                    + 0.0
            };
            let enrolment = &everybody[at].enrolment;
            let rating = fit.rating(at);
            Placing {
                rank: 0,
                entrant: everybody[at].id,
                name: enrolment.record.name.clone(),
                contestant: enrolment.record.contestant.clone(),
                points: points[at],
                games: scores[at].games(),
                wins: scores[at].wins,
                draws: scores[at].draws,
                losses: scores[at].losses,
                unscored: table[at].iter().map(|met| met.unscored).sum(),
                byes: byes(at),
                buchholz: weighted(|met| f64::from(met.games.min(1))),
                sonneborn_berger: weighted(|met| met.points),
                elo: rating.map(|rating| rating.elo.round()),
                low: rating.and_then(|rating| rating.low).map(f64::round),
                high: rating.and_then(|rating| rating.high).map(f64::round),
                rating,
                withdrawn: enrolment.withdrawn.clone(),
                rests_until: enrolment.rests_until.map(|ms| timestamp(ms).to_string()),
            }
        };
        let members =
            (0..everybody.len()).filter(|at| everybody[*at].enrolment.entry != Entry::Ladder);
        let placings: Vec<_> = members.map(|at| (at, placing(at))).collect();
        let (order, placings): (Vec<_>, _) =
            ranked(placings, &table, self.rules.format).into_iter().unzip();

        let cell = |row: usize, column: usize| {
            Some(table[row][column]).filter(|met| met.games + met.unscored > 0)
        };
        let crosstable =
            order.iter().map(|row| order.iter().map(|column| cell(*row, *column)).collect());
        let mut eras: Vec<_> = self.entrants.iter().map(|entrant| entrant.enrolment.era).collect();
        eras.dedup();
        Ok(Standings { era, eras, placings, crosstable: crosstable.collect() })
    }
}

/// Ratings from this tournament's games alone.
pub(super) fn ratings(entrants: &[&TournamentEntrant], results: &Crosstable) -> Fit {
    let games = placed(results, entrants).into_iter().flat_map(|(players, pairing)| {
        let Score { wins, draws, losses } = pairing.tallies.white.score;
        [losses, draws, wins].into_iter().zip(0..).flat_map(move |(games, half_points)| {
            std::iter::repeat_n(
                Outcome { players, half_points, luck: 0, is_forfeit: false },
                games as usize,
            )
        })
    });
    let anchors: Vec<_> = entrants.iter().map(|entrant| entrant.config.rung_elo()).collect();
    Fit::new(&games.collect(), &anchors)
}

/// Each entrant's score, and its games against each other.
fn tabulate(
    entrants: &[&TournamentEntrant],
    results: &Crosstable,
) -> (Vec<Score>, Vec<Vec<Encounter>>) {
    let mut scores = vec![Score::default(); entrants.len()];
    let mut table = vec![vec![Encounter::default(); entrants.len()]; entrants.len()];
    for ([white, black], Pairing { tallies, .. }) in placed(results, entrants) {
        for (own, other, tally) in [(white, black, tallies.white), (black, white, tallies.black)] {
            scores[own] = scores[own] + tally.score;
            let met = &mut table[own][other];
            met.points += tally.score.points();
            met.games += tally.score.games();
            met.unscored += tally.unscored;
        }
    }
    (scores, table)
}

fn ranked(
    placings: Vec<(usize, Placing)>,
    table: &[Vec<Encounter>],
    format: Format,
) -> Vec<(usize, Placing)> {
    let merit = |placing: &Placing| format.system().merit(placing);
    let key = |(at, placing): &(usize, Placing)| {
        let level = placings.iter().filter(|(_, other)| merit(other) == merit(placing));
        (
            merit(placing),
            level.map(|(other, _)| table[*at][*other].points).sum::<f64>(),
            placing.wins,
        )
    };
    let keys: Vec<_> = placings.iter().map(key).collect();
    let mut placings = placings;
    for ((_, placing), own) in placings.iter_mut().zip(&keys) {
        placing.rank = 1 + keys.iter().filter(|other| *other > own).count();
    }
    placings.sort_by_key(|(_, placing)| placing.rank);
    placings
}
