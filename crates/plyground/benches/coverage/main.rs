//! Does `rate`'s interval hold the true rating, and how many games and calls does it take?
//!
//! Players that are not rungs are rated under the pacer that `rate` uses, on real games. Arguments
//! choose players by name, or `tuned-on` for that whole set. Everything is seeded.

mod players;
mod stock;
#[path = "../support/mod.rs"]
mod support;

use std::{collections::VecDeque, fmt};

use plyground_engine::{Ladder, Rung, RungPlayer};
use plyground_stats::{Advice, Pacer, Slot, Trial};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

use players::{HELD_OUT, Player, TUNED_ON};
use stock::{GAMES_PER_RUNG, Played, Stock};
use support::in_parallel;

const RUNS: u64 = 1_000;

#[derive(Default)]
struct Figures {
    runs: f64,
    covered: f64,
    games: f64,
    calls: f64,
    error: f64,
}

fn main() {
    let bot = |rung: &Rung| match rung.player {
        RungPlayer::Bot(bot) => Some((bot, f64::from(rung.elo))),
        RungPlayer::StockfishNodes(_) => None,
    };
    let (bots, ladder): (Vec<_>, _) = Ladder::shipped().rungs.iter().filter_map(bot).unzip();
    let pacer = Pacer { ladder, precision: 100.0, max_games: 200, concurrency: 8 };

    println!("player, true rating, games in stock | runs, coverage, games, calls, bias");
    let mut all = Figures::default();
    for player in chosen_players() {
        let stock = Stock::open(player, &bots);
        let runs = in_parallel(RUNS, |run| rate(&pacer, &stock, run));
        let truth = truth(&pacer, &stock, &runs[0].0);
        let mut own = Figures::default();
        for (games, calls) in runs {
            let rating = pacer.rating(&games).expect("games were played");
            let covers = rating.low.is_none_or(|low| low <= truth)
                && rating.high.is_none_or(|high| truth <= high);
            for figures in [&mut own, &mut all] {
                figures.runs += 1.0;
                figures.covered += f64::from(u8::from(covers));
                figures.games += games.len() as f64;
                figures.calls += f64::from(calls);
                figures.error += rating.elo - truth;
            }
        }
        println!("{:<18} {truth:>5.0} {:>5} | {own}", player.name, stock.close());
    }
    println!("{:<30} | {all}", "all");
}

fn chosen_players() -> Vec<&'static Player> {
    let named: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    match &named[..] {
        [] => HELD_OUT.iter().collect(),
        [set] if set == "tuned-on" => TUNED_ON.iter().collect(),
        _ => TUNED_ON
            .iter()
            .chain(HELD_OUT)
            .filter(|player| named.iter().any(|name| name == player.name))
            .collect(),
    }
}

/// One rating, each game of which is drawn from the stock at random, and the calls that it took.
fn rate(pacer: &Pacer, stock: &Stock<'_>, run: u64) -> (Vec<Slot>, u32) {
    let mut dice = ChaCha8Rng::seed_from_u64(run);
    let (mut games, mut under_way, mut calls) = (Vec::new(), VecDeque::new(), 0);
    loop {
        match pacer.advise(&games) {
            Advice::Stop(_) => return (games, calls),
            Advice::Wait => {
                let (number, slot) = under_way.pop_front().expect("the pacer waits for a game");
                games[number] = slot;
            }
            Advice::Play { rung, luck_weight, .. } => {
                let colour = games.len() as u64 % 2;
                let played = stock.game(rung, dice.next_u64() % (GAMES_PER_RUNG / 2) * 2 + colour);
                calls += played.calls;
                under_way.push_back((games.len(), slot(rung, played, luck_weight)));
                games.push(Slot::Playing);
            }
        }
    }
}

/// Where the player scores 50%, by its whole stock against the two rungs on either side of that.
/// It is by results alone, so that a bias from luck would show.
fn truth(pacer: &Pacer, stock: &Stock<'_>, first_run: &[Slot]) -> f64 {
    let score = |rung: usize| {
        let points = in_parallel(GAMES_PER_RUNG, |n| f64::from(stock.game(rung, n).half_points));
        points.iter().sum::<f64>() / (2 * GAMES_PER_RUNG) as f64
    };
    let guess = pacer.rating(first_run).expect("games were played").elo;
    let top = pacer.ladder.len() - 1;
    let mut above = pacer.ladder.partition_point(|rung| *rung < guess).clamp(1, top);
    while score(above) >= 0.5 {
        above += 1;
    }
    while score(above - 1) < 0.5 {
        above -= 1;
    }
    let share_of_step = (score(above - 1) - 0.5) / (score(above - 1) - score(above));
    pacer.ladder[above - 1] + share_of_step * (pacer.ladder[above] - pacer.ladder[above - 1])
}

fn slot(
    rung: usize,
    Played { half_points, luck, is_forfeit, .. }: Played,
    luck_weight: f64,
) -> Slot {
    Slot::Scored(Trial { rung, half_points, luck: (1e6 * luck_weight * luck) as i64, is_forfeit })
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Figures { runs, covered, games, calls, error } = self;
        let (coverage, bias) = (100.0 * covered / runs, error / runs);
        write!(
            f,
            "{runs:>5} {coverage:>5.1}% {:>5.1} {:>5.0} {bias:>+4.0}",
            games / runs,
            calls / runs
        )
    }
}
