//! What the games of a run may yet cost, judged by what its players have cost so far.

use std::{collections::HashMap, ops::Range};

use plyground_game::Side;
use plyground_meter::Usd;
use plyground_players::PlayerConfig;
use plyground_store::{Charges, EntrantId};

/// Until a model's first answer, nothing shows that its server keeps to the output limit.
const LONGEST_REPLY_TOKENS: u64 = 128_000;
/// After this many games, none is expected to be over three times as long as the longest so far.
const GAMES_THAT_SHOW_LENGTHS: u64 = 4;
/// A budget for fewer games than this is spent to the end, since one game is much of it.
const FEW_GAMES: u64 = 8;
/// Of a larger budget, one part in this many may be risked on a game that could outlast it.
const PARTS_AT_RISK: u64 = 10;

#[derive(Default)]
pub(crate) struct Forecast {
    /// `None` is the model of a run with no games.
    players: HashMap<Option<EntrantId>, Pace>,
    finished_games: u64,
    finished_plies: u64,
    longest_game: u32,
}

/// What one player has cost.
#[derive(Clone, Copy, Default)]
struct Pace {
    spent: Usd,
    moves: u64,
    /// Its dearest call that cost more than was reserved for it.
    overrun: Usd,
    /// Its latest reservation.
    reservation: Usd,
    trend: Trend,
}

/// The sums that fit a line to the cost of a call against its ply. A conversation grows dearer as it
/// grows longer, and so does thought about a harder position.
#[derive(Clone, Copy, Default)]
struct Trend {
    calls: f64,
    plies: f64,
    squared_plies: f64,
    cost: f64,
    cost_times_plies: f64,
}

/// A settled call.
#[derive(Clone, Copy)]
pub(crate) struct Charge {
    pub(crate) reserved: Usd,
    pub(crate) cost: Usd,
    pub(crate) ply: u32,
    /// It is the first to be answered at its ply.
    pub(crate) is_a_move: bool,
}

/// A game that has yet to be paid for in full.
#[derive(Clone, Debug)]
pub(crate) struct Tab {
    /// Each seat that costs money, and the price of its longest possible reply.
    payers: Vec<(EntrantId, Usd)>,
    pub(crate) plies: u32,
    max_plies: u32,
}

impl Tab {
    pub(crate) fn new<'a>(
        seat: impl Fn(Side) -> (EntrantId, &'a PlayerConfig),
        plies: u32,
        max_plies: u32,
    ) -> Tab {
        let payer = |(id, config): (_, &PlayerConfig)| {
            let price = config.as_model()?.model.price.as_ref().filter(|price| !price.is_free())?;
            Some((id, price.ceiling(0, LONGEST_REPLY_TOKENS)))
        };
        Tab {
            payers: Side::BOTH.map(seat).into_iter().filter_map(payer).collect(),
            plies,
            max_plies,
        }
    }
}

impl Forecast {
    /// From what a run has stored.
    pub(crate) fn recalled(
        charges: HashMap<Option<EntrantId>, Charges>,
        charges_by_ply: Vec<(EntrantId, u32, u64, Usd)>,
        (finished_games, finished_plies, longest_game): (u64, u64, u32),
    ) -> Forecast {
        let pace = |Charges { total, moves, overrun, .. }| Pace {
            spent: total,
            moves,
            overrun,
            ..Pace::default()
        };
        let mut players: HashMap<_, _> =
            charges.into_iter().map(|(player, charges)| (player, pace(charges))).collect();
        for (player, ply, calls, cost) in charges_by_ply {
            players.entry(Some(player)).or_default().trend.add(ply, calls, cost);
        }
        Forecast { players, finished_games, finished_plies, longest_game }
    }

    /// What to reserve for a call that should cost at most `ceiling`.
    pub(crate) fn reservation(&mut self, player: Option<EntrantId>, ceiling: Usd) -> Usd {
        let pace = self.players.entry(player).or_default();
        // The next may well be a little dearer than the dearest so far.
        pace.reservation = ceiling.max(pace.overrun.scaled(5, 4));
        pace.reservation
    }

    /// Notes a settled call. Returns true if it is the player's first to pass its reservation.
    pub(crate) fn charge(
        &mut self,
        player: Option<EntrantId>,
        Charge { reserved, cost, ply, is_a_move }: Charge,
    ) -> bool {
        let pace = self.players.entry(player).or_default();
        let is_first = cost > reserved && pace.overrun == Usd::ZERO;
        pace.spent = pace.spent + cost;
        pace.moves += u64::from(is_a_move);
        pace.trend.add(ply, u64::from(cost > Usd::ZERO), cost);
        if cost > reserved {
            pace.overrun = pace.overrun.max(cost);
        }
        is_first
    }

    pub(crate) fn finish_game(&mut self, plies: u32) {
        self.finished_games += 1;
        self.finished_plies += u64::from(plies);
        self.longest_game = self.longest_game.max(plies);
    }

    /// What the rest of a game costs if it goes on as long as it may.
    pub(crate) fn worst(&self, tab: &Tab) -> Usd {
        let horizon = match self.finished_games >= GAMES_THAT_SHOW_LENGTHS {
            true => tab.max_plies.min(3 * self.longest_game.max(tab.plies)),
            false => tab.max_plies,
        };
        let of_seat = |(player, longest_reply): &(EntrantId, Usd)| match self.pace(*player) {
            Some(pace) => pace.cost_of(tab.plies..horizon).max(pace.reservation),
            None => *longest_reply,
        };
        tab.payers.iter().map(of_seat).sum()
    }

    /// Whether to begin a game with `left` of a budget of `cap`, beside those that are `open`. Half a
    /// game is money for nothing.
    pub(crate) fn allows(&self, new: &Tab, open: &[Tab], left: Usd, cap: Usd) -> bool {
        let paces: Option<Vec<_>> =
            new.payers.iter().map(|(player, _)| self.pace(*player)).collect();
        let Some(paces) = paces else { return true };
        // The last call needs room for its whole reservation.
        let unusable =
            paces.iter().map(|pace| pace.reservation - pace.spent.scaled(1, pace.moves)).max();
        let usable = left - unusable.unwrap_or_default().max(Usd::ZERO);
        if open.iter().chain([new]).map(|tab| self.worst(tab)).sum::<Usd>() <= usable {
            return true;
        }
        let usual_plies = self.finished_plies.checked_div(self.finished_games).unwrap_or(0);
        let usual: Usd = paces.iter().map(|pace| pace.cost_of(new.plies..usual_plies as u32)).sum();
        let may_be_risked = self.finished_games == 0
            || cap < usual.scaled(FEW_GAMES, 1)
            || left <= cap.scaled(1, PARTS_AT_RISK);
        open.is_empty() && usual <= usable && may_be_risked
    }

    fn pace(&self, player: EntrantId) -> Option<Pace> {
        self.players.get(&Some(player)).copied().filter(|pace| pace.moves > 0)
    }
}

impl Pace {
    /// Of its own moves among these plies.
    fn cost_of(&self, plies: Range<u32>) -> Usd {
        let at_its_mean = self.spent.scaled(plies.len().div_ceil(2) as u64, self.moves);
        let factor = self.trend.factor_at(f64::from(plies.start.midpoint(plies.end)));
        at_its_mean.scaled((1_000.0 * factor).round() as u64, 1_000)
    }
}

impl Trend {
    /// `cost` is that of all the `calls`.
    fn add(&mut self, ply: u32, calls: u64, cost: Usd) {
        let (ply, calls) = (f64::from(ply), calls as f64);
        self.calls += calls;
        self.plies += calls * ply;
        self.squared_plies += calls * ply * ply;
        self.cost += cost.as_f64();
        self.cost_times_plies += cost.as_f64() * ply;
    }

    /// The cost at `ply` as a multiple of the mean. A few calls could suggest any slope, so costs are
    /// taken never to fall, and never to rise faster than the game grows.
    fn factor_at(&self, ply: f64) -> f64 {
        let mean_ply = self.plies / self.calls;
        let variance = self.squared_plies / self.calls - mean_ply * mean_ply;
        let slope = (self.cost_times_plies / self.cost - mean_ply) / variance;
        if variance > 0.0 && slope > 0.0 {
            1.0 + slope.min(1.0 / mean_ply) * (ply - mean_ply)
        } else {
            1.0
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAYER: EntrantId = EntrantId(1);

    fn usd(text: &str) -> Usd {
        text.parse().unwrap()
    }

    fn tab(plies: u32) -> Tab {
        Tab { payers: vec![(PLAYER, usd("5"))], plies, max_plies: 300 }
    }

    fn charge(reserved: &str, cost: &str, ply: u32) -> Charge {
        Charge { reserved: usd(reserved), cost: usd(cost), ply, is_a_move: true }
    }

    /// A player whose moves cost ten cents, after games of these lengths.
    fn after(games: &[u32]) -> Forecast {
        let mut forecast = Forecast::default();
        forecast.charge(Some(PLAYER), charge("0.1", "0.1", 0));
        games.iter().for_each(|plies| forecast.finish_game(*plies));
        forecast
    }

    #[test]
    fn a_game_may_run_to_its_limit_until_others_show_how_long_they_are() {
        assert_eq!(Forecast::default().worst(&tab(0)), usd("5"));
        assert_eq!(after(&[40]).worst(&tab(100)), usd("10"));
        assert_eq!(after(&[40; 4]).worst(&tab(0)), usd("6"));
        assert_eq!(after(&[40; 4]).worst(&tab(80)), usd("8"));
    }

    #[test]
    fn moves_that_grow_dearer_are_expected_to_go_on_so() {
        let rest_after = |first, second| {
            let mut forecast = Forecast::default();
            forecast.charge(Some(PLAYER), charge("1", first, 10));
            forecast.charge(Some(PLAYER), charge("1", second, 30));
            forecast.worst(&tab(100))
        };
        assert_eq!(rest_after("0.09", "0.11"), usd("28"));
        assert_eq!(rest_after("0.11", "0.09"), usd("10"), "costs never fall");
        assert_eq!(rest_after("0.01", "0.19"), usd("100"), "nor outgrow the game");
    }

    #[test]
    fn only_a_tenth_of_a_large_budget_is_risked_on_a_game_that_could_outlast_it() {
        let forecast = after(&[60, 60, 60, 140]);
        let allows = |left, cap| forecast.allows(&tab(0), &[], usd(left), usd(cap));
        let by_left = ["15", "14", "5", "3"].map(|left| allows(left, "50"));
        assert_eq!(by_left, [true, false, true, false]);
        assert!(allows("13", "30"), "a small budget is spent to the end");
        assert!(!forecast.allows(&tab(0), &[tab(100)], usd("20"), usd("50")));
    }

    #[test]
    fn a_call_that_passes_its_reservation_raises_the_next() {
        let mut forecast = Forecast::default();
        assert!(forecast.charge(None, charge("0.01", "0.4", 0)));
        assert_eq!(forecast.reservation(None, usd("0.01")), usd("0.5"));
        assert!(!forecast.charge(None, charge("0.5", "0.8", 0)), "it is said once");
        assert_eq!(forecast.reservation(None, usd("0.01")), usd("1"));
    }
}
