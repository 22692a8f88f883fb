//! Do the ladder's steps hold on the book's lines, and how long do its bots think?
//!
//! Each rung plays the one that `calibrate` measures it against. Arguments: the games of each match,
//! and the ratings from which and up to which rungs play.

mod support;

use std::time::{Duration, Instant};

use plyground_engine::{Book, Ladder, Limit, Rung, RungPlayer, find_stockfish};
use plyground_game::{Game, Setup, Side, read_uci};
use plyground_stats::{Fit, Outcome};
use support::{Uci, in_parallel};

/// Not that of `ladder.json`, so that these games are new.
const SEED: u64 = 2;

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

    println!(
        "lower, upper, step | measured step | upper's ms a move: mean, 99.9th percentile, most"
    );
    for [lower, upper] in matches(&players) {
        let (outcomes, times): (Vec<_>, Vec<_>) = in_parallel(games, |n| {
            let seed = ((SEED * 100 + upper as u64) * 100 + lower as u64) << 20 | n;
            play(&players, [lower, upper], &lines[n as usize / 2], seed)
        })
        .into_iter()
        .unzip();
        let fit =
            Fit::without_prior(&outcomes.iter().copied().collect(), &vec![None; players.len()]);
        let step = fit.difference(upper, lower).expect("they played");
        let margin = step.high.map_or(f64::INFINITY, |high| high - step.elo);
        let mut ms: Vec<_> = times.concat().iter().map(|time| 1e3 * time.as_secs_f64()).collect();
        ms.sort_by(f64::total_cmp);
        let (from, to) = (players[lower].rung.elo, players[upper].rung.elo);
        println!(
            "{from:>5} {to:>5} {:>4} | {:>4.0} ±{margin:.1} | {:.1} {:.1} {:.1}",
            to - from,
            step.elo,
            ms.iter().sum::<f64>() / ms.len() as f64,
            ms[ms.len() * 999 / 1_000],
            ms[ms.len() - 1],
        );
    }
}

/// Each rung with the nearest below it that is no selective bot.
fn matches(players: &[Player<'_>]) -> Vec<[usize; 2]> {
    let is_footing = |player: &Player<'_>| !matches!(player.rung.player, RungPlayer::Bot(bot) if bot.positions().is_some());
    let pair = |upper: usize| Some([players[..upper].iter().rposition(is_footing)?, upper]);
    (0..players.len()).filter_map(pair).collect()
}

/// The game, and how long the upper rung took over each move. The lower has White if the seed is even.
fn play(
    players: &[Player<'_>],
    pair: [usize; 2],
    line: &[String],
    seed: u64,
) -> (Outcome, Vec<Duration>) {
    let lowers_side = Side::BOTH[(seed % 2) as usize];
    let mut game = Game::new(Setup { opening: line.to_vec(), ..Setup::default() });
    let mut times = Vec::new();
    loop {
        if let Some(outcome) = game.outcome() {
            let half_points =
                outcome.result.winner().map_or(1, |winner| 2 * u8::from(winner == lowers_side));
            return (Outcome { players: pair, half_points, luck: 0, is_forfeit: false }, times);
        }
        let (is_upper, started) = (game.turn() != lowers_side, Instant::now());
        players[pair[usize::from(is_upper)]].play(&mut game, seed);
        times.extend(is_upper.then(|| started.elapsed()));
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
