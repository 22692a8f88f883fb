//! Ratings with intervals. This one estimator serves `rate`, the leaderboards and the calibration.

use std::f64::consts::LN_10;

use crate::{
    Results,
    mean::weighted_mean,
    results::Sums,
    solve::{Covariance, Meeting, Opponent, Problem, logistic},
};

const ELO_PER_LOGIT: f64 = 400.0 / LN_10;
const Z_95: f64 = 1.959_964;
const MEAN_WITHOUT_ANCHOR: f64 = 1_500.0;
/// Wide enough to matter only when a score is nearly perfect.
const PRIOR_DEVIATION: f64 = 1_000.0;
/// A player's own scatter is averaged with this much information at the scatter of wins and losses
/// alone, as from four even games. Trusting a few games' scatter makes intervals too narrow.
const PRIOR_INFORMATION: f64 = 1.0;
/// Players who cannot finish a won game draw against weak and strong alike, so their draws say less
/// than they seem to. At this share of draws, one against an anchor scatters like a decisive game.
const SUSPECT_SHARE_OF_DRAWS: f64 = 1.0 / 3.0;
/// Rungs below this rating are such players themselves, and their ratings allow for most of that.
const DRAWISH_BELOW: f64 = 100.0;
const SCATTER_OF_A_DRAW_THERE: f64 = 1.0 / 3.0;
/// Forfeits come more in long games than against weak opponents, so a few flatten nothing.
const FORFEIT_ALLOWANCE: f64 = 0.9;
const MOST_FORFEIT_WIDENING: f64 = 2.0;
/// How far a player's slope may be from 1 before its games say so. Those measured are from 0.3 to 1.
const SLOPE_DEVIATION: f64 = 0.35;
const LEAST_SLOPE: f64 = 0.4;

pub fn expected_score(elo_lead: f64) -> f64 {
    logistic(elo_lead / ELO_PER_LOGIT)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    pub elo: f64,
    /// A 95% interval. A player who won or lost every game has one side, at 95% by itself.
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// Games connect it to an anchor. Otherwise its group's mean is set to 1500.
    pub is_anchored: bool,
    /// Without an anchor, ratings compare only within a group.
    pub group: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    pub elo: f64,
    /// A side is open where either rating's interval leaves it open.
    pub low: Option<f64>,
    pub high: Option<f64>,
}

/// Bradley-Terry ratings on the Elo scale, a draw being half a win.
///
/// ```
/// use plyground_stats::{Fit, Outcome};
///
/// // Player 1 scores 75% against an anchor at 1000.
/// let game = |half_points| Outcome { players: [1, 0], half_points, luck: 0, is_forfeit: false };
/// let results = [2, 2, 2, 0].repeat(100).into_iter().map(game).collect();
/// let rating = Fit::new(&results, &[Some(1000.0), None]).rating(1).expect("it has games");
/// assert_eq!((rating.elo.round(), rating.margin().map(f64::round)), (1191.0, Some(39.0)));
/// ```
pub struct Fit {
    players: Vec<Option<Fitted>>,
    covariances: Vec<Covariance>,
}

#[derive(Clone, Copy)]
struct Fitted {
    rating: Rating,
    /// Its place in its group's covariance, and what turns that into its own error in Elo. An
    /// anchor has none.
    error: Option<(usize, f64)>,
}

/// A player's games against each opponent.
type Record = Vec<(usize, Sums)>;

impl Rating {
    /// Half the interval, if it has both sides.
    pub fn margin(&self) -> Option<f64> {
        Some((self.high? - self.low?) / 2.0)
    }
}

impl Fit {
    /// `anchors` has an entry for every player: its rating if that is fixed.
    pub fn new(results: &Results, anchors: &[Option<f64>]) -> Fit {
        Fit::with_prior(results, anchors, PRIOR_DEVIATION)
    }

    /// For a long chain of matches, which even a weak prior would pull together.
    pub fn without_prior(results: &Results, anchors: &[Option<f64>]) -> Fit {
        Fit::with_prior(results, anchors, 100.0 * PRIOR_DEVIATION)
    }

    /// `None` for a player with no games who is no anchor.
    pub fn rating(&self, player: usize) -> Option<Rating> {
        Some(self.players.get(player).copied()??.rating)
    }

    /// How much stronger `a` is than `b`. `None` if nothing connects them.
    pub fn difference(&self, a: usize, b: usize) -> Option<Difference> {
        let (a, b) = (self.players.get(a).copied()??, self.players.get(b).copied()??);
        if a.rating.group != b.rating.group && !(a.rating.is_anchored && b.rating.is_anchored) {
            return None;
        }
        let covariance = |x: Fitted, y: Fitted| match x.error.zip(y.error) {
            Some(((i, scale_i), (j, scale_j))) if x.rating.group == y.rating.group => {
                self.covariances[x.rating.group].of(i, j) * scale_i * scale_j
            }
            _ => 0.0,
        };
        let variance = covariance(a, a) + covariance(b, b) - 2.0 * covariance(a, b);
        let both_closed = a.rating.margin().is_some() && b.rating.margin().is_some();
        let mut difference = Difference::between(&a.rating, &b.rating);
        if both_closed {
            let margin = Z_95 * variance.max(0.0).sqrt();
            (difference.low, difference.high) =
                (Some(difference.elo - margin), Some(difference.elo + margin));
        }
        Some(difference)
    }

    fn with_prior(results: &Results, anchors: &[Option<f64>], prior_deviation: f64) -> Fit {
        let mut records = vec![Record::new(); anchors.len()];
        for (&[a, b], sums) in &results.pairs {
            records[a].push((b, *sums));
            records[b].push((a, sums.reversed()));
        }
        records
            .iter_mut()
            .for_each(|record| record.sort_unstable_by_key(|(opponent, _)| *opponent));

        let fixed = |elo| {
            let rating = Rating {
                elo,
                low: Some(elo),
                high: Some(elo),
                is_anchored: true,
                group: usize::MAX,
            };
            Fitted { rating, error: None }
        };
        let mut fit = Fit {
            players: anchors.iter().map(|anchor| anchor.map(fixed)).collect(),
            covariances: Vec::new(),
        };
        for first in 0..anchors.len() {
            if fit.players[first].is_none() && !records[first].is_empty() {
                fit.add_group(&Group::around(first, &records, anchors), prior_deviation);
            }
        }
        fit
    }

    fn add_group(&mut self, group: &Group<'_>, prior_deviation: f64) {
        let centre = group.mean_of_anchors_met();
        let problem = Problem {
            meetings: group
                .members
                .iter()
                .map(|player| group.meetings(*player).collect())
                .collect(),
            points: group.members.iter().map(|player| group.points(*player).corrected()).collect(),
            prior_mean: centre.unwrap_or(MEAN_WITHOUT_ANCHOR) / ELO_PER_LOGIT,
            prior_precision: (ELO_PER_LOGIT / prior_deviation).powi(2),
        };
        let (logits, covariance) = problem.solve(centre.is_some());
        for (place, &player) in group.members.iter().enumerate() {
            let scale = ELO_PER_LOGIT * group.widening(player, logits[place], &logits);
            let (elo, margin) = (
                ELO_PER_LOGIT * logits[place],
                Z_95 * scale * covariance.of(place, place).max(0.0).sqrt(),
            );
            let points = group.points(player);
            let bound =
                |sign| Some(ELO_PER_LOGIT * exact_bound(&problem.meetings[place], &logits, sign));
            let (low, high) = match points.scored {
                0.0 => (None, bound(-1.0).map(|high| high.max(elo))),
                scored if scored == points.games => (bound(1.0).map(|low| low.min(elo)), None),
                _ => (Some(elo - margin), Some(elo + margin)),
            };
            let rating = Rating {
                elo,
                low,
                high,
                is_anchored: centre.is_some(),
                group: self.covariances.len(),
            };
            self.players[player] = Some(Fitted { rating, error: Some((place, scale)) });
        }
        self.covariances.push(covariance);
    }
}

impl Difference {
    /// Of two ratings whose errors are independent.
    pub fn between(a: &Rating, b: &Rating) -> Difference {
        let elo = a.elo - b.elo;
        // From the interval's ends, not from `elo`: beside an open side that is only a guess.
        let end = |of_a: Option<f64>, of_b: Option<f64>, sign: f64| match (a.margin(), b.margin()) {
            (Some(margin_a), Some(margin_b)) => Some(elo + sign * margin_a.hypot(margin_b)),
            _ => Some(of_a? - of_b?),
        };
        Difference { elo, low: end(a.low, b.high, -1.0), high: end(a.high, b.low, 1.0) }
    }
}

/// Players who are connected by games. Anchors connect nobody, being constants: so a model that
/// met only rungs gets the same rating whoever else is on the board.
struct Group<'a> {
    /// In ascending order.
    members: Vec<usize>,
    records: &'a [Record],
    anchors: &'a [Option<f64>],
}

struct Points {
    games: f64,
    scored: f64,
    draws: f64,
    luck: f64,
}

impl<'a> Group<'a> {
    fn around(first: usize, records: &'a [Record], anchors: &'a [Option<f64>]) -> Group<'a> {
        let (mut found, mut unvisited) = (std::collections::BTreeSet::from([first]), vec![first]);
        while let Some(player) = unvisited.pop() {
            let opponents = records[player].iter().map(|(opponent, _)| *opponent);
            unvisited.extend(
                opponents
                    .filter(|opponent| anchors[*opponent].is_none() && found.insert(*opponent)),
            );
        }
        Group { members: found.into_iter().collect(), records, anchors }
    }

    fn meetings(&self, player: usize) -> impl Iterator<Item = Meeting> {
        self.records[player].iter().map(|(opponent, sums)| {
            let place = || Opponent::Free(self.members.partition_point(|member| member < opponent));
            let opponent = self.anchors[*opponent]
                .map_or_else(place, |elo| Opponent::Fixed(elo / ELO_PER_LOGIT));
            Meeting { opponent, games: sums.count() }
        })
    }

    fn mean_of_anchors_met(&self) -> Option<f64> {
        let met = self.members.iter().flat_map(|player| &self.records[*player]);
        weighted_mean(
            met.filter_map(|(opponent, sums)| Some((self.anchors[*opponent]?, sums.count()))),
        )
    }

    fn points(&self, player: usize) -> Points {
        let sum =
            |of: fn(&Sums) -> f64| self.records[player].iter().map(|(_, sums)| of(sums)).sum();
        Points {
            games: sum(Sums::count),
            scored: sum(Sums::points),
            draws: sum(|sums| sums.games[1].into()),
            luck: sum(|sums| sums.luck as f64 / 1e6),
        }
    }

    /// How much wider this player's interval is than wins and losses alone would make it.
    ///
    /// Draws and subtracted luck make results scatter less, which narrows it. A score that moves
    /// little with the opponent's rating widens it. Forfeits foretell that: they come whoever plays.
    fn widening(&self, player: usize, logit: f64, logits: &[f64]) -> f64 {
        let points = self.points(player);
        let (mut scatter, mut information, mut forfeits) =
            (PRIOR_INFORMATION, PRIOR_INFORMATION, 0);
        for ((_, sums), meeting) in self.records[player].iter().zip(self.meetings(player)) {
            let expected = logistic(logit - meeting.opponent.rating(logits));
            scatter += sums.squared_residuals(expected, points.share_of_luck());
            information += meeting.games * expected * (1.0 - expected);
            if let Opponent::Fixed(anchor) = meeting.opponent {
                let share = if anchor * ELO_PER_LOGIT < DRAWISH_BELOW {
                    SCATTER_OF_A_DRAW_THERE
                } else {
                    points.draws / points.games / SUSPECT_SHARE_OF_DRAWS
                };
                scatter += share * f64::from(sums.games[1]) * expected * (1.0 - expected);
            }
            forfeits += sums.forfeits[0];
        }
        let forfeited = f64::from(forfeits) / points.games;
        let flattening = (1.0 - forfeited).max(0.5) / (1.0 - 2.0 * forfeited).max(f64::EPSILON);
        let for_forfeits = (FORFEIT_ALLOWANCE * flattening).clamp(1.0, MOST_FORFEIT_WIDENING);
        let for_slope = 1.0 / self.slope(player, logit, points.share_of_luck()).max(LEAST_SLOPE);
        (scatter / information).sqrt() * for_forfeits.max(for_slope)
    }

    /// How much the player's score changes from anchor to anchor, as a share of what their ratings
    /// foretell. It is one step of Newton's method from 1, which is also its prior.
    fn slope(&self, player: usize, logit: f64, share_of_luck: f64) -> f64 {
        let against_anchors = self.records[player].iter().filter_map(|(opponent, sums)| {
            let lead = logit - self.anchors[*opponent]? / ELO_PER_LOGIT;
            let expected = sums.count() * logistic(lead);
            let surplus = sums.points() + share_of_luck * sums.luck as f64 / 1e6 - expected;
            Some((lead, surplus, expected * logistic(-lead)))
        });
        let leads = against_anchors.clone().map(|(lead, _, weight)| (lead, weight));
        let Some(mean_lead) = weighted_mean(leads) else { return 1.0 };
        let (mut gradient, mut information) = (0.0, SLOPE_DEVIATION.powi(-2));
        for (lead, surplus, weight) in against_anchors {
            let off_centre = lead - mean_lead;
            gradient += surplus * off_centre;
            information += weight * off_centre.powi(2);
        }
        1.0 + gradient / information
    }
}

impl Points {
    /// Luck may take back at most half of the points won or lost. It binds only in the first few
    /// games, where it keeps the score possible.
    fn corrected(&self) -> f64 {
        self.scored + self.luck.clamp(-self.scored / 2.0, (self.games - self.scored) / 2.0)
    }

    fn share_of_luck(&self) -> f64 {
        if self.luck == 0.0 { 1.0 } else { (self.corrected() - self.scored) / self.luck }
    }
}

/// The rating at which winning (`sign` 1) or losing (−1) all these games has a chance of 5%.
fn exact_bound(meetings: &[Meeting], logits: &[f64], sign: f64) -> f64 {
    let log_chance = |logit: f64| {
        meetings
            .iter()
            .map(|m| m.games * logistic(sign * (logit - m.opponent.rating(logits))).ln())
            .sum::<f64>()
    };
    let (mut likely, mut unlikely) = (sign * 100.0, sign * -100.0);
    for _ in 0..60 {
        let middle = f64::midpoint(likely, unlikely);
        *(if log_chance(middle) > 0.05_f64.ln() { &mut likely } else { &mut unlikely }) = middle;
    }
    likely
}
