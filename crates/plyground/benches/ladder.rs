//! Do the ladder's steps hold on the book's lines, and how long do its bots think?
//!
//! Each rung plays the one that `calibrate` measures it against. Arguments: the games of each match,
//! and the ratings from which and up to which rungs play.

mod support;

use std::time::Instant;

use plyground_engine::{Book, Bot, Ladder, Limit, Rung, RungPlayer, find_stockfish};
use plyground_game::{Game, Setup, Side, read_uci};
use plyground_stats::{Fit, Outcome};
use support::{Uci, in_parallel};

/// Not that of `ladder.json`, so that these games are new.
const SEED: u64 = 2;
const TIMED_GAMES: usize = 8;

struct Player<'a> {
    rung: &'a Rung,
    engine: Option<Uci>,
}

fn main() {
    let numbers: Vec<i32> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    let number = |at: usize, default| numbers.get(at).copied().unwrap_or(default);
    let (games, range) = (number(0, 1_500) as u64, number(1, i32::MIN)..=number(2, i32::MAX));
    let rungs = Ladder::shipped().rungs.iter().filter(|rung| range.contains(&rung.elo));
    let players: Vec<_> = rungs.map(Player::new).collect();
    let lines: Vec<_> = Book::balanced(SEED).take(games.div_ceil(2) as usize).collect();

    println!("lower, upper, step | measured step");
    for [lower, upper] in matches(&players) {
        let outcomes = in_parallel(games, |n| {
            let seed = ((SEED * 100 + upper as u64) * 100 + lower as u64) << 20 | n;
            play(&players, [lower, upper], &lines[n as usize / 2], seed)
        });
        let fit = Fit::without_prior(&outcomes.into_iter().collect(), &vec![None; players.len()]);
        let step = fit.difference(upper, lower).expect("they played");
        let margin = step.high.map_or(f64::INFINITY, |high| high - step.elo);
        let (from, to) = (players[lower].rung.elo, players[upper].rung.elo);
        println!("{from:>5} {to:>5} {:>4} | {:>4.0} ±{margin:.1}", to - from, step.elo);
    }

    println!("bot, moves | ms a move: mean, most");
    for Player { rung, .. } in &players {
        let RungPlayer::Bot(bot) = rung.player else { continue };
        let times = thinking_times(bot);
        let mean = times.iter().sum::<f64>() / times.len() as f64;
        let most = times.iter().copied().fold(0.0, f64::max);
        println!("{:>5} {:>5} | {mean:.1} {most:.1}", rung.elo, times.len());
    }
}

/// The milliseconds of each move in a bot's games against itself. Each is the least of three tries,
/// because a shared host stops a process for longer than a move takes.
fn thinking_times(bot: Bot) -> Vec<f64> {
    let mut times = Vec::new();
    for opening in Book::balanced(SEED).take(TIMED_GAMES) {
        let mut game = Game::new(Setup { opening, ..Setup::default() });
        while game.outcome().is_none() {
            let tries = (0..3).map(|_| {
                let started = Instant::now();
                (bot.choose(&game, SEED), started.elapsed())
            });
            let (chosen, time) = tries.min_by_key(|(_, time)| *time).expect("it tried");
            times.push(1e3 * time.as_secs_f64());
            game.play(chosen, 0);
        }
    }
    times
}

/// Each rung with the nearest below it that is no selective bot.
fn matches(players: &[Player<'_>]) -> Vec<[usize; 2]> {
    let is_footing = |player: &Player<'_>| !matches!(player.rung.player, RungPlayer::Bot(bot) if bot.positions().is_some());
    let pair = |upper: usize| Some([players[..upper].iter().rposition(is_footing)?, upper]);
    (0..players.len()).filter_map(pair).collect()
}

/// The lower rung has White if the seed is even.
fn play(players: &[Player<'_>], pair: [usize; 2], line: &[String], seed: u64) -> Outcome {
    let lowers_side = Side::BOTH[(seed % 2) as usize];
    let mut game = Game::new(Setup { opening: line.to_vec(), ..Setup::default() });
    loop {
        if let Some(outcome) = game.outcome() {
            let half_points =
                outcome.result.winner().map_or(1, |winner| 2 * u8::from(winner == lowers_side));
            return Outcome { players: pair, half_points, luck: 0, is_forfeit: false };
        }
        players[pair[usize::from(game.turn() != lowers_side)]].play(&mut game, seed);
    }
}

impl Player<'_> {
    fn new(rung: &Rung) -> Player<'_> {
        let RungPlayer::StockfishNodes(nodes) = rung.player else {
            return Player { rung, engine: None };
        };
        let stockfish = find_stockfish(None).expect("Stockfish is installed");
        Player {
            rung,
            engine: Some(Uci::new(stockfish, Limit { nodes: Some(nodes), ..Limit::default() })),
        }
    }

    fn play(&self, game: &mut Game, seed: u64) {
        let chosen = match (self.rung.player, &self.engine) {
            (RungPlayer::Bot(bot), _) => bot.choose(game, seed),
            (_, engine) => {
                let search = engine.as_ref().expect("it has an engine").search(seed, game);
                read_uci(&search.best_move.expect("Stockfish moves"), game.position())
                    .expect("its move is legal")
            }
        };
        game.play(chosen, 0);
    }
}
