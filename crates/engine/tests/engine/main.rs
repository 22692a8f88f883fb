//! The ladder is a measuring stick: if a bot's moves change, every stored rating is wrong.
#![cfg(test)]

use std::collections::HashSet;

use plyground_engine::{Book, Bot, Ladder, RungPlayer};
use plyground_game::{Game, Setup, movetext};
use sha2::{Digest, Sha256};
use shakmaty::Position;

fn bots() -> impl Iterator<Item = (Bot, i32)> {
    Ladder::shipped().rungs.iter().filter_map(|rung| match rung.player {
        RungPlayer::Bot(bot) => Some((bot, rung.elo)),
        RungPlayer::StockfishNodes(_) => None,
    })
}

/// Of a game that each bot plays against itself, from a line of the book.
fn digest(bots: impl Iterator<Item = Bot>, book: Book) -> String {
    let mut moves = Sha256::new();
    for (bot, opening) in bots.zip(book) {
        let mut game = Game::new(Setup { opening, max_plies: 160, ..Setup::default() });
        while game.outcome().is_none() {
            game.play(bot.choose(&game, 1), 0);
        }
        moves.update(movetext(&game));
    }
    moves.finalize().iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn the_bots_and_the_books_are_frozen() {
    let (selective, exact): (Vec<_>, _) =
        bots().map(|(bot, _)| bot).partition(|bot| bot.positions().is_some());
    assert_eq!(
        [digest(exact.into_iter(), Book::new(1)), digest(selective.into_iter(), Book::balanced(1))],
        ["8fed339660e08f6c", "1d2048c140131bb7"],
        "other moves need a new calibration, and a new era of every board"
    );
}

#[test]
fn a_thousand_lines_of_the_book_are_legal_and_end_in_different_positions() {
    let reached = Book::balanced(2_039_983_997).take(1_000).map(|opening| {
        let game = Game::new(Setup { opening, ..Setup::default() });
        assert_eq!(game.plies(), 4, "{}", movetext(&game));
        game.position().board().to_string()
    });
    assert_eq!(reached.collect::<HashSet<_>>().len(), 1_000);
}

#[test]
fn the_shipped_steps_are_short_and_well_measured() {
    let elos: Vec<_> = bots().map(|(_, elo)| elo).collect();
    let long_steps = elos.windows(2).filter(|step| !(1..=150).contains(&(step[1] - step[0])));
    assert_eq!(long_steps.collect::<Vec<_>>(), [[1_885, 2_043]]);
    assert!(elos.last() >= Some(&2_300));
    assert_eq!(bots().next().map(|(bot, _)| bot), Some(Bot::RANDOM));
    let rungs = &Ladder::shipped().rungs;
    assert!(rungs.is_sorted_by_key(|rung| rung.elo));
    assert!(rungs[1..].iter().all(|rung| rung.step_margin.is_some_and(|margin| margin < 20.5)));
}

#[test]
fn luck_averages_to_zero_and_changes_no_move() {
    let bot = Bot { depth: 2, random_per_mille: 300 };
    let fen = "r1bqkb1r/pppp1ppp/2n2n2/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR w KQkq - 4 4".parse().ok();
    let game = Game::new(Setup { fen, ..Setup::default() });
    let luck: Vec<_> = (0..3_000).map(|seed| bot.choose_with_luck(&game, seed).luck).collect();
    let mean = luck.iter().sum::<f64>() / 3_000.0;
    let error = (luck.iter().map(|luck| luck * luck).sum::<f64>()).sqrt() / 3_000.0;
    assert!(error > 0.002 && mean.abs() < 3.0 * error, "{mean} ± {error}");
    assert!(
        (0..50).all(|seed| bot.choose_with_luck(&game, seed).chosen == bot.choose(&game, seed))
    );
}
