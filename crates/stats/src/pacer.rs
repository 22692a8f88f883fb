//! Rating one player against a ladder: whom to play next, and when to stop.

use crate::{Fit, Outcome, Rating, expected_score, mean::weighted_mean};

/// Most models are near here.
const FIRST_GUESS: f64 = 700.0;
/// Stopping on fewer games' scatter makes the interval a lie.
const LEAST_GAMES: usize = 20;
const LEAST_GAMES_FOR_A_BOUND: usize = 8;
const MOST_UNSCORED_IN_A_ROW: usize = 10;
/// For each game under way, the share by which the margin may come out narrower than foreseen. Within
/// that, waiting for them is cheaper than starting one that may not be needed.
const DOUBT_PER_UNSEEN_GAME: f64 = 0.005;
/// What ±100 usually takes, until the games say better.
const USUAL_GAMES_FOR_100: f64 = 60.0;
/// Opponents are this many times the precision above and below the rating, which shows how much the
/// score changes with them. A gap that did not shrink with the precision would outgrow it as a bias.
const PROBE_PER_PRECISION: f64 = 1.4;
const WIDEST_PROBE: f64 = 140.0;
const GAMES_BEFORE_PROBING: usize = 6;
/// A score that changes little from rung to rung pulls the rating towards the opponents met so far.
/// So the next is beyond the rating, by this many times its lead over them.
const OVERSHOOT: f64 = 2.0;
const MOST_OVERSHOOT: f64 = 150.0;

/// A game in the order in which they started.
#[derive(Clone, Copy, Debug)]
pub enum Slot {
    Playing,
    Unscored,
    Scored(Trial),
}

/// A scored game, from the rated player's side.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    pub rung: usize,
    pub half_points: u8,
    pub luck: i64,
    pub is_forfeit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Advice {
    Play {
        rung: usize,
        /// From 0 to 1. Luck says little about a game whose result is not in doubt.
        luck_weight: f64,
        /// What the margin should be once the games under way are in.
        margin: f64,
    },
    /// Ask again when a game has ended.
    Wait,
    Stop(Stop),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Precision,
    MaxGames,
    /// The player is clearly beyond an end of the ladder.
    Bound,
    Unscored,
}

/// Each decision uses a fixed number of the first games, whichever happen to have ended. So short
/// losses cannot sway it, and a seed gives the same run however the games overlap.
#[derive(Clone, Debug)]
pub struct Pacer {
    /// The rungs' ratings, ascending.
    pub ladder: Vec<f64>,
    pub precision: f64,
    pub max_games: usize,
    pub concurrency: usize,
}

impl Pacer {
    pub fn advise(&self, games: &[Slot]) -> Advice {
        let unseen = (Pacer::overlap(self.concurrency, games.len()) - 1).min(games.len());
        match self.advise_from(&games[..games.len() - unseen], unseen) {
            // What the games under way may settle is decided once they are in.
            Advice::Stop(_) => self.advise_from(games, 0),
            advice => advice,
        }
    }

    pub fn rating(&self, games: &[Slot]) -> Option<Rating> {
        let player = self.ladder.len();
        let outcome = |trial: Trial| Outcome {
            players: [player, trial.rung],
            half_points: trial.half_points,
            luck: trial.luck,
            is_forfeit: trial.is_forfeit,
        };
        let anchors: Vec<_> = self.ladder.iter().copied().map(Some).chain([None]).collect();
        Fit::new(&trials(games).map(outcome).collect(), &anchors).rating(player)
    }

    /// About how many games the rating will take in all.
    pub fn expected_games(&self, games: &[Slot]) -> usize {
        if let Advice::Stop(_) = self.advise(games) {
            return games.len();
        }
        let scored = trials(games).count();
        let measured = self
            .rating(games)
            .and_then(|rating| rating.margin())
            .filter(|_| scored >= LEAST_GAMES / 2);
        let for_100 =
            measured.map_or(USUAL_GAMES_FOR_100, |margin| scored as f64 * (margin / 100.0).powi(2));
        let needed = (for_100 * (100.0 / self.precision).powi(2)).ceil() as usize;
        needed.max(LEAST_GAMES).max(games.len()).min(self.max_games)
    }

    /// The games that a margin usually takes.
    pub fn usual_games(margin: f64) -> usize {
        (USUAL_GAMES_FOR_100 * (100.0 / margin).powi(2)).ceil() as usize
    }

    /// The margin that so many games usually give.
    pub fn usual_margin(games: usize) -> f64 {
        100.0 * (USUAL_GAMES_FOR_100 / games as f64).sqrt()
    }

    /// How many of one player's games may be under way once `started` have been.
    pub fn overlap(concurrency: usize, started: usize) -> usize {
        // Early games steer the most, so few of them overlap.
        concurrency.min(2 + started / 5)
    }

    /// Decides from `seen`, as if `unseen` more games were to go as those did.
    fn advise_from(&self, seen: &[Slot], unseen: usize) -> Advice {
        if seen.iter().any(|game| matches!(game, Slot::Playing)) {
            return Advice::Wait;
        }
        let (rating, scored) = (self.rating(seen), trials(seen).count());
        let shrinks_to = (scored as f64 / (scored + unseen) as f64).sqrt();
        let margin = rating
            .and_then(|rating| rating.margin())
            .map_or(f64::INFINITY, |margin| margin * shrinks_to);
        let near_enough = self.precision * (1.0 + DOUBT_PER_UNSEEN_GAME * unseen as f64);
        let unscored_in_a_row =
            seen.iter().rev().take_while(|game| matches!(game, Slot::Unscored)).count();

        let stops = [
            (
                unscored_in_a_row > 0 && unscored_in_a_row + unseen >= MOST_UNSCORED_IN_A_ROW,
                Stop::Unscored,
            ),
            (scored + unseen >= LEAST_GAMES && margin <= near_enough, Stop::Precision),
            (
                scored + unseen >= LEAST_GAMES_FOR_A_BOUND
                    && rating.is_some_and(|r| self.is_off_the_ladder(&r)),
                Stop::Bound,
            ),
            (seen.len() + unseen >= self.max_games, Stop::MaxGames),
        ];
        if let Some((_, stop)) = stops.into_iter().find(|(applies, _)| *applies) {
            return Advice::Stop(stop);
        }
        let elo = rating.map_or(FIRST_GUESS, |rating| rating.elo);
        let target = elo + self.overshoot(seen, elo) + self.probe(seen.len() + unseen);
        let distance = |rung: &usize| (self.ladder[*rung] - target).abs();
        let rung = (0..self.ladder.len())
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .expect("a ladder has rungs");
        let expected = expected_score(elo - self.ladder[rung]);
        Advice::Play { rung, luck_weight: 4.0 * expected * (1.0 - expected), margin }
    }

    /// What brings the mean of the opponents to the rating. Each counts by how much its game told.
    fn overshoot(&self, seen: &[Slot], elo: f64) -> f64 {
        let leads = trials(seen).map(|trial| {
            let lead = elo - self.ladder[trial.rung];
            (lead, expected_score(lead) * expected_score(-lead))
        });
        let mean_lead = weighted_mean(leads).unwrap_or(0.0);
        (OVERSHOOT * mean_lead).clamp(-MOST_OVERSHOOT, MOST_OVERSHOOT)
    }

    /// Up for two games and down for two, so that each way has both colours.
    fn probe(&self, started: usize) -> f64 {
        let gap = (PROBE_PER_PRECISION * self.precision).min(WIDEST_PROBE);
        match started {
            ..GAMES_BEFORE_PROBING => 0.0,
            _ if started % 4 < 2 => gap,
            _ => -gap,
        }
    }

    fn is_off_the_ladder(&self, rating: &Rating) -> bool {
        let (bottom, top) = (self.ladder[0], self.ladder[self.ladder.len() - 1]);
        rating.high.is_some_and(|high| high < bottom) || rating.low.is_some_and(|low| low > top)
    }
}

fn trials(games: &[Slot]) -> impl Iterator<Item = Trial> {
    games.iter().filter_map(|game| if let Slot::Scored(trial) = game { Some(*trial) } else { None })
}
