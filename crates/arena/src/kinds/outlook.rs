//! What a run should cost and take, and what its budget buys.

use std::time::Duration;

use plyground_meter::Usd;
use plyground_stats::Pacer;
use plyground_store::{Store, StoreError};

use crate::{
    play::{Cast, Estimate, UsualGame, seats},
    records::{Fixture, Plan, RatingPlan},
};

/// A run as it is expected to go.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outlook {
    pub games: usize,
    /// Whether those are attempts at puzzles.
    pub is_of_puzzles: bool,
    pub estimate: Estimate,
    /// How long it takes, with games side by side.
    pub time: Duration,
    /// The stored calls that the estimate is taken from.
    pub measured_calls: u64,
    /// Whether some model has no stored calls, so that its share is assumed.
    pub is_assumed: bool,
    /// What `--service-tier flex` would save, by the catalogue's prices.
    pub flex_saving: Option<Usd>,
    /// The lower of the run's and the day's budget.
    pub budget: Option<Usd>,
    pub games_within_budget: Option<usize>,
    /// The margin of a rating that ends with its budget.
    pub margin_within_budget: Option<f64>,
}

impl Outlook {
    /// The outlook of playing `fixtures`, which for a rating are a guess.
    pub async fn of(
        store: &Store,
        plan: &Plan,
        cast: &Cast,
        fixtures: &[Fixture],
    ) -> Result<Outlook, StoreError> {
        let setup = fixtures.first().map(|first| first.setup.clone()).unwrap_or_default();
        let mut usual = Vec::new();
        for entrant in cast.entrants() {
            usual.push(UsualGame::of(store, entrant, &setup).await?);
        }
        let games = fixtures.len();
        let estimate = Estimate::of_games(&usual, fixtures);
        let savings: Vec<_> = usual.iter().map(UsualGame::flex_saving).collect();
        let saving: Usd = seats(fixtures).map(|seat| savings[seat]).sum();
        let games_within_budget = Outlook::games_within(plan, games, estimate.cost);
        let margin = |(rating, games): (&RatingPlan, usize)| {
            let each = games / rating.contestants;
            (each > 0).then(|| Pacer::usual_margin(each).round())
        };
        let in_turn: Duration = seats(fixtures).map(|seat| usual[seat].time).sum();
        Ok(Outlook {
            time: in_turn.mul_f64(rounds(plan, games) / games.max(1) as f64),
            measured_calls: usual.iter().map(|usual| usual.measured_calls).sum(),
            is_assumed: usual
                .iter()
                .any(|usual| usual.measured_calls == 0 && usual.estimate().calls > 0),
            flex_saving: Some(saving).filter(|saving| *saving > Usd::ZERO),
            margin_within_budget: plan.rating().zip(games_within_budget).and_then(margin),
            games,
            is_of_puzzles: setup.puzzle().is_some(),
            estimate,
            budget: budget(plan),
            games_within_budget,
        })
    }

    /// How many of `games`, which together cost `cost`, the plan's budget pays for.
    pub fn games_within(plan: &Plan, games: usize, cost: Option<Usd>) -> Option<usize> {
        let (budget, cost) = budget(plan).zip(cost)?;
        Some(if cost > budget {
            (games as f64 * budget.as_f64() / cost.as_f64()) as usize
        } else {
            games
        })
    }

    /// What to call one of its games.
    pub fn unit(&self) -> &'static str {
        if self.is_of_puzzles { "puzzle" } else { "game" }
    }

    /// Whether the budget is under half the estimate.
    pub fn is_underfunded(&self) -> bool {
        self.budget.zip(self.estimate.cost).is_some_and(|(budget, cost)| budget + budget < cost)
    }
}

fn budget(plan: &Plan) -> Option<Usd> {
    plan.caps().run.into_iter().chain(plan.caps().day).min()
}

/// How many games' time it takes to play `games`, several at once.
fn rounds(plan: &Plan, games: usize) -> f64 {
    let Some(rating) = plan.rating() else { return games.div_ceil(plan.concurrency) as f64 };
    let at_once = |started: usize| {
        let each = Pacer::overlap(plan.concurrency, started / rating.contestants);
        (each * rating.contestants).min(plan.concurrency)
    };
    (0..games).map(|started| 1.0 / at_once(started) as f64).sum::<f64>().ceil()
}
