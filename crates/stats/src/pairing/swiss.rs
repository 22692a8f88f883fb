use std::cmp::Reverse;

use petgraph::{algo::maximum_matching, graph::UnGraph};

use super::round_robin;

/// A Swiss tournament so far.
#[derive(Clone, Debug, Default)]
pub struct Swiss {
    pub points: Vec<f64>,
    pub withdrawn: Vec<usize>,
    pub played: Vec<SwissRound>,
    /// How many rounds are planned in all.
    pub rounds: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SwissRound {
    pub pairs: Vec<[usize; 2]>,
    pub bye: Option<usize>,
}

/// A player, or `None` for the empty chair that stands for the bye.
type Chair = Option<usize>;

impl Swiss {
    /// Nobody meets an opponent or has the bye twice. `None` if that is no longer possible.
    pub fn next_round(&self) -> Option<SwissRound> {
        let mut ranking: Vec<_> =
            (0..self.points.len()).filter(|p| !self.withdrawn.contains(p)).collect();
        ranking.sort_by(|a, b| self.points[*b].total_cmp(&self.points[*a]));
        // Past half of a round robin, pairing freely can leave players with nobody new to meet.
        let may_run_out = self.rounds > self.points.len().div_ceil(2) && self.withdrawn.is_empty();
        let (pairs, bye) = match ranking.len() {
            0 | 1 => return None,
            _ if may_run_out => self.closest_round_of_a_round_robin()?,
            _ => self.by_score(&ranking, true).or_else(|| self.by_score(&ranking, false))?,
        };
        Some(SwissRound { pairs: pairs.into_iter().map(|pair| self.coloured(pair)).collect(), bye })
    }

    /// Each gets the nearest opponent who leaves the rest able to pair. The bye goes as low as it can.
    fn by_score(&self, ranking: &[usize], minds_colours: bool) -> Option<(Vec<[usize; 2]>, Chair)> {
        let players = 0..self.points.len();
        let owed: Vec<_> =
            players.map(|player| self.owed_colour(player).filter(|_| minds_colours)).collect();
        let mut met = vec![vec![false; owed.len()]; owed.len()];
        for [a, b] in self.played.iter().flat_map(|round| &round.pairs) {
            (met[*a][*b], met[*b][*a]) = (true, true);
        }
        let may_meet = |a: Chair, b: Chair| match (a, b) {
            (Some(a), Some(b)) => !met[a][b] && (owed[a].is_none() || owed[a] != owed[b]),
            _ => self.played.iter().all(|round| round.bye != a.or(b)),
        };
        let mut left: Vec<Chair> = ranking.iter().copied().map(Some).collect();
        left.splice(..0, (left.len() % 2 == 1).then_some(None));
        let (mut pairs, mut bye) = (Vec::new(), None);
        while !left.is_empty() {
            let first = left.remove(0);
            let mut choices: Vec<_> =
                (0..left.len()).filter(|at| may_meet(first, left[*at])).collect();
            if first.is_none() {
                choices.reverse();
            }
            let without = |at: usize| [&left[..at], &left[at + 1..]].concat();
            let chosen = choices.into_iter().find(|at| can_all_pair(&without(*at), may_meet))?;
            match (first, left.remove(chosen)) {
                (Some(a), Some(b)) => pairs.push([a, b]),
                (_, unpaired) => bye = unpaired,
            }
        }
        Some((pairs, bye))
    }

    fn closest_round_of_a_round_robin(&self) -> Option<(Vec<[usize; 2]>, Chair)> {
        let cost = |pairs: &Vec<[usize; 2]>| {
            let clashes = pairs.iter().filter(|[a, b]| {
                self.owed_colour(*a).is_some_and(|owed| Some(owed) == self.owed_colour(*b))
            });
            let gaps = pairs.iter().map(|[a, b]| (self.points[*a] - self.points[*b]).powi(2));
            (clashes.count(), (4.0 * gaps.sum::<f64>()) as u64)
        };
        let rounds = round_robin(self.points.len()).into_iter();
        let pairs =
            rounds.filter(|pairs| !self.have_met(pairs[0][0], pairs[0][1])).min_by_key(cost)?;
        let bye = (0..self.points.len()).find(|player| !pairs.as_flattened().contains(player));
        Some((pairs, bye))
    }

    fn have_met(&self, a: usize, b: usize) -> bool {
        self.played
            .iter()
            .any(|round| round.pairs.iter().any(|pair| *pair == [a, b] || *pair == [b, a]))
    }

    /// 1 for each White and −1 for each Black, the latest first.
    fn colours(&self, player: usize) -> Vec<i32> {
        let pairs = self.played.iter().rev().flat_map(|round| &round.pairs);
        pairs
            .filter_map(|pair| Some(1 - 2 * pair.iter().position(|p| *p == player)? as i32))
            .collect()
    }

    /// The colour that it must get, or be three games ahead with the other or have it thrice running.
    fn owed_colour(&self, player: usize) -> Option<i32> {
        let colours = self.colours(player);
        let leads = [colours.iter().sum::<i32>(), colours.iter().take(2).sum()];
        leads.into_iter().find(|lead| lead.abs() >= 2).map(|lead| -lead.signum())
    }

    fn coloured(&self, mut pair: [usize; 2]) -> [usize; 2] {
        pair.sort_by_cached_key(|player| {
            let colours = self.colours(*player);
            (Reverse(self.owed_colour(*player).unwrap_or(0)), colours.iter().sum::<i32>(), colours)
        });
        pair
    }
}

fn can_all_pair(chairs: &[Chair], may_meet: impl Fn(Chair, Chair) -> bool) -> bool {
    let mut graph = UnGraph::<(), ()>::default();
    let nodes: Vec<_> = chairs.iter().map(|_| graph.add_node(())).collect();
    for a in 0..chairs.len() {
        for b in (0..a).filter(|b| may_meet(chairs[a], chairs[*b])) {
            graph.add_edge(nodes[a], nodes[b], ());
        }
    }
    maximum_matching(&graph).is_perfect()
}
