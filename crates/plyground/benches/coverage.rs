//! Does `rate`'s interval hold the true rating, and how many games does it take?
//!
//! Players that are not rungs play real games under the pacer that `rate` uses, with the ladder's
//! luck subtracted and without. Arguments choose players by name. Everything is seeded.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicU64, Ordering},
    thread,
};

use plyground_engine::{Book, Bot, Ladder, RungPlayer, appraise};
use plyground_game::{Ending, EndingClass, Game, Move, Setup, Side};
use plyground_stats::{Advice, Pacer, Slot, Trial};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use shakmaty::Position;

const TRUTH_ROUNDS: u64 = 5;
const GAMES_PER_TRUTH_ROUND: u64 = 500;

struct Player {
    name: &'static str,
    runs: u64,
    /// `None` forfeits.
    choose: fn(&Game, &mut ChaCha8Rng) -> Option<Move>,
}

const PLAYERS: [Player; 7] = [
    Player { name: "very-noisy", runs: 200, choose: |game, dice| noisy(game, 800.0, dice) },
    Player { name: "noisy", runs: 200, choose: |game, dice| noisy(game, 150.0, dice) },
    Player { name: "strong-or-random", runs: 60, choose: |game, dice| mixed(game, 3, 450, dice) },
    Player {
        name: "worse-late",
        runs: 200,
        choose: |game, dice| mixed(game, 2, (8 * game.plies()).min(700), dice),
    },
    Player { name: "shallow", runs: 200, choose: |game, dice| mixed(game, 1, 0, dice) },
    Player {
        name: "forfeiting",
        runs: 200,
        choose: |game, dice| mixed(game, 2, 0, dice).filter(|_| uniform(dice) > 0.002),
    },
    Player { name: "steady", runs: 30, choose: |game, dice| mixed(game, 3, 0, dice) },
];

fn uniform(dice: &mut ChaCha8Rng) -> f64 {
    (f64::from(dice.next_u32()) + 0.5) / 2_f64.powi(32)
}

/// Judges each move one ply deep, with an error of about `spread` centipawns.
fn noisy(game: &Game, spread: f64, dice: &mut ChaCha8Rng) -> Option<Move> {
    let judged = game.position().legal_moves().into_iter().map(|candidate| {
        let error = spread * ((0..12).map(|_| uniform(dice)).sum::<f64>() - 6.0);
        (f64::from(appraise(game.position(), candidate, 1).clamp(-2_000, 2_000)) + error, candidate)
    });
    judged.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, best)| best)
}

fn mixed(game: &Game, depth: u8, random_per_mille: u32, dice: &mut ChaCha8Rng) -> Option<Move> {
    Some(Bot { depth, random_per_mille }.choose(game, dice.next_u64()))
}

struct Simulation {
    bots: Vec<Bot>,
    pacer: Pacer,
}

#[derive(Default)]
struct Figures {
    runs: f64,
    covered: f64,
    games: f64,
    error: f64,
}

fn main() {
    let bot = |rung: &plyground_engine::Rung| match rung.player {
        RungPlayer::Bot(bot) => Some((bot, f64::from(rung.elo))),
        RungPlayer::StockfishNodes(_) => None,
    };
    let (bots, ladder) = Ladder::shipped().rungs.iter().filter_map(bot).unzip();
    let simulation = Simulation {
        bots,
        pacer: Pacer { ladder, precision: 100.0, max_games: 200, concurrency: 8 },
    };
    let named: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();

    println!(
        "player, true rating, runs | luck subtracted: coverage, games, bias | results alone: the same"
    );
    let mut all = [Figures::default(), Figures::default()];
    for player in PLAYERS
        .iter()
        .filter(|player| named.is_empty() || named.iter().any(|name| name == player.name))
    {
        let truth = simulation.truth(player);
        let mut own = [Figures::default(), Figures::default()];
        for both in in_parallel(player.runs, |run| simulation.rate_both_ways(player, run)) {
            for (way, games) in both.iter().enumerate() {
                let rating = simulation.pacer.rating(games).expect("games were played");
                let covers = rating.low.is_none_or(|low| low <= truth)
                    && rating.high.is_none_or(|high| truth <= high);
                for figures in [&mut own[way], &mut all[way]] {
                    figures.runs += 1.0;
                    figures.covered += f64::from(u8::from(covers));
                    figures.games += games.len() as f64;
                    figures.error += rating.elo - truth;
                }
            }
        }
        println!("{:<17} {truth:>5.0} {:>5} | {} | {}", player.name, player.runs, own[0], own[1]);
    }
    println!("{:<23} {:>5} | {} | {}", "all", all[0].runs, all[0], all[1]);
}

impl Simulation {
    /// Where the player scores 50%, from separate games against the rungs on either side of it.
    fn truth(&self, player: &Player) -> f64 {
        let ladder = &self.pacer.ladder;
        let mut elo = self
            .pacer
            .rating(&self.rate_both_ways(player, u64::MAX)[1])
            .map_or(0.0, |rating| rating.elo);
        let mut trials = Vec::new();
        for round in 0..TRUTH_ROUNDS {
            let above = ladder.partition_point(|rung| *rung < elo).clamp(1, ladder.len() - 1);
            let seed = |game| (1 << 40) + round * GAMES_PER_TRUTH_ROUND + game;
            trials.extend(in_parallel(GAMES_PER_TRUTH_ROUND, |game| {
                self.play(player, above - (game / 2 % 2) as usize, seed(game))
            }));
            let near = trials.iter().filter(|trial| trial.rung + 1 == above || trial.rung == above);
            let near: Vec<_> =
                near.map(|trial| Slot::Scored(Trial { luck: 0, ..*trial })).collect();
            elo = self.pacer.rating(&near).map_or(elo, |rating| rating.elo);
        }
        elo
    }

    /// With luck subtracted, and without. Where both meet the same rung, they share the games.
    fn rate_both_ways(&self, player: &Player, run: u64) -> [Vec<Slot>; 2] {
        let mut played: HashMap<(usize, u64), Trial> = HashMap::new();
        [1.0, 0.0].map(|subtracts| {
            let (mut games, mut under_way) = (Vec::new(), std::collections::VecDeque::new());
            let mut met: HashMap<(usize, u64), u64> = HashMap::new();
            loop {
                match self.pacer.advise(&games) {
                    Advice::Stop(_) => return games,
                    Advice::Wait => {
                        let (number, trial) =
                            under_way.pop_front().expect("the pacer waits for a game");
                        games[number] = Slot::Scored(trial);
                    }
                    Advice::Play { rung, luck_weight, .. } => {
                        let colour = games.len() as u64 % 2;
                        let times =
                            met.entry((rung, colour)).and_modify(|times| *times += 1).or_default();
                        let key = 2 * *times + colour;
                        let seed =
                            run.wrapping_mul(1 << 20).wrapping_add(1_000 * rung as u64 + key);
                        let trial = *played
                            .entry((rung, key))
                            .or_insert_with(|| self.play(player, rung, seed));
                        let luck = (subtracts * luck_weight * trial.luck as f64) as i64;
                        under_way.push_back((games.len(), Trial { luck, ..trial }));
                        games.push(Slot::Playing);
                    }
                }
            }
        })
    }

    /// The player has White if the seed is even.
    fn play(&self, player: &Player, rung: usize, seed: u64) -> Trial {
        let side = Side::BOTH[(seed % 2) as usize];
        let mut game = Game::new(Setup {
            opening: Book::new(seed).next().unwrap_or_default(),
            ..Setup::default()
        });
        let mut dice = ChaCha8Rng::seed_from_u64(!seed);
        let (rungs_seed, mut luck) = (dice.next_u64(), 0.0);
        loop {
            if let Some(outcome) = game.outcome() {
                let half_points =
                    outcome.result.winner().map_or(1, |winner| 2 * u8::from(winner == side));
                let is_forfeit = outcome.ending.class() == EndingClass::Forfeit;
                return Trial { rung, half_points, luck: (luck * 1e6) as i64, is_forfeit };
            } else if game.turn() != side {
                let choice = self.bots[rung].choose_with_luck(&game, rungs_seed);
                // What luck gave the rung is given back to the player.
                luck += choice.luck;
                game.play(choice.chosen, 0);
            } else if let Some(chosen) = (player.choose)(&game, &mut dice) {
                game.play(chosen, 0);
            } else {
                game.forfeit(Ending::IllegalMove, String::new());
            }
        }
    }
}

impl std::fmt::Display for Figures {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Figures { runs, covered, games, error } = self;
        write!(f, "{:>5.1}% {:>5.1} {:>+4.0}", 100.0 * covered / runs, games / runs, error / runs)
    }
}

/// The results of jobs `0..jobs`, in no order.
fn in_parallel<T: Send>(jobs: u64, job: impl Fn(u64) -> T + Sync) -> Vec<T> {
    let next = AtomicU64::new(0);
    let work = || -> Vec<T> {
        std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|n| *n < jobs)
            .map(&job)
            .collect()
    };
    thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("no job panics")).collect()
    })
}
