//! One contestant's games against the rungs, as the pacer sees them.

use plyground_game::{EndingClass, Side};
use plyground_meter::Usd;
use plyground_stats::{Advice, Pacer, Rating, Slot, Trial};
use plyground_store::GameRecord;

use crate::records::{RatingPlan, Tally, half_points_of_white, is_an_escape};

/// A game from the contestant's side.
#[derive(Clone, Debug)]
pub(super) struct Bout {
    pub(super) game: GameRecord,
    pub(super) side: Side,
    /// `None` if the opponent turned out to be no rung.
    pub(super) rung_elo: Option<f64>,
}

pub(super) struct Ascent {
    pacer: Pacer,
    /// Those of earlier runs, and then the run's own in the order in which they started.
    pub(super) bouts: Vec<Bout>,
    reused: usize,
}

impl Ascent {
    /// `rungs` are the ratings of those that the run can play.
    pub(super) fn new(
        plan: &RatingPlan,
        concurrency: usize,
        rungs: impl Iterator<Item = f64>,
        reused: Vec<Bout>,
    ) -> Ascent {
        let mut ladder: Vec<_> =
            rungs.chain(reused.iter().filter_map(|bout| bout.rung_elo)).collect();
        ladder.sort_by(f64::total_cmp);
        ladder.dedup();
        // Games that cost nothing do not count against the limit.
        let max_games = plan.max_games + reused.len();
        let pacer = Pacer { ladder, precision: plan.precision, max_games, concurrency };
        Ascent { pacer, reused: reused.len(), bouts: reused }
    }

    pub(super) fn own(&self) -> &[Bout] {
        &self.bouts[self.reused..]
    }

    pub(super) fn advise(&self) -> Advice {
        self.pacer.advise(&self.slots(false))
    }

    /// The rating of a rung that [`Ascent::advise`] names.
    pub(super) fn elo_of(&self, rung: usize) -> f64 {
        self.pacer.ladder[rung]
    }

    pub(super) fn rating(&self) -> Option<Rating> {
        self.pacer.rating(&self.slots(false))
    }

    /// With its escapes lost. `None` if it has none.
    pub(super) fn rating_at_worst(&self) -> Option<Rating> {
        let has_escapes = self.bouts.iter().any(|bout| bout.game.ending.is_some_and(is_an_escape));
        has_escapes.then(|| self.pacer.rating(&self.slots(true)))?
    }

    /// About how many games have yet to start.
    pub(super) fn games_to_start(&self) -> usize {
        self.pacer.expected_games(&self.slots(false)).saturating_sub(self.bouts.len())
    }

    pub(super) fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        self.bouts[..self.reused].iter().for_each(|bout| tally.reuse(&bout.game, bout.side));
        self.own().iter().for_each(|bout| tally.add(&bout.game, bout.side));
        tally
    }

    pub(super) fn mean_cost(&self) -> Option<Usd> {
        let over = self.bouts.iter().filter(|bout| bout.game.status.is_over());
        let costs: Vec<_> = over.map(|bout| bout.game.seats[bout.side].totals.cost()).collect();
        let total = costs.iter().copied().sum::<Option<Usd>>()?;
        (!costs.is_empty()).then(|| total.scaled(1, costs.len() as u64))
    }

    fn slots(&self, escapes_are_lost: bool) -> Vec<Slot> {
        let slot = |Bout { game, side, rung_elo }: &Bout| {
            let Some(ending) = game.ending else { return Slot::Playing };
            let (half_points, luck) = match (half_points_of_white(game.result), side) {
                (Some(white), Side::White) => (white, game.luck),
                (Some(white), Side::Black) => (2 - white, -game.luck),
                (None, _) if escapes_are_lost && is_an_escape(ending) => (0, 0),
                (None, _) => return Slot::Unscored,
            };
            let is_forfeit = ending.class() == EndingClass::Forfeit;
            let rung = self.pacer.ladder.iter().position(|elo| Some(*elo) == *rung_elo);
            rung.map_or(Slot::Unscored, |rung| {
                Slot::Scored(Trial { rung, half_points, luck, is_forfeit })
            })
        };
        self.bouts.iter().map(slot).collect()
    }
}
