//! A player's games against the rungs, played once and then drawn by many ratings.

use std::{fs, path::PathBuf, sync::OnceLock};

use plyground_engine::{Book, Bot};
use plyground_game::{Ending, EndingClass, Game, Setup, Side};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use serde::{Deserialize, Serialize};

use crate::players::{Player, Turn};

pub(crate) const GAMES_PER_RUNG: u64 = 400;
/// Above every seed that the ladder or the estimator was made with.
const FIRST_SEED: u64 = 1 << 50;

pub(crate) struct Stock<'a> {
    player: &'a Player,
    bots: &'a [Bot],
    games: Vec<OnceLock<Played>>,
}

/// A game from the player's side.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Played {
    pub(crate) half_points: u8,
    pub(crate) luck: f64,
    pub(crate) is_forfeit: bool,
    /// The player's moves: a model needs a call for each.
    pub(crate) calls: u32,
}

impl<'a> Stock<'a> {
    /// With the games that an earlier run left in the folder `STOCK`, if that is set.
    pub(crate) fn open(player: &'a Player, bots: &'a [Bot]) -> Stock<'a> {
        let games = vec![OnceLock::new(); bots.len() * GAMES_PER_RUNG as usize];
        let mut stock = Stock { player, bots, games };
        if let Some(kept) = stock.path().and_then(|path| fs::read(path).ok()) {
            let kept: Vec<(usize, Played)> =
                serde_json::from_slice(&kept).expect("a stock is JSON");
            kept.into_iter().for_each(|(at, played)| stock.games[at] = played.into());
        }
        stock
    }

    /// Keeps its games if `STOCK` is set, and says how many were played.
    pub(crate) fn close(self) -> usize {
        let played = self.games.iter().enumerate().filter_map(|(at, game)| Some((at, game.get()?)));
        let played: Vec<_> = played.collect();
        if let Some(path) = self.path() {
            fs::write(path, serde_json::json!(played).to_string()).expect("STOCK is a folder");
        }
        played.len()
    }

    /// The player has White if `number` is even.
    pub(crate) fn game(&self, rung: usize, number: u64) -> Played {
        let at = rung as u64 * GAMES_PER_RUNG + number;
        *self.games[at as usize].get_or_init(|| self.play(self.bots[rung], FIRST_SEED + at))
    }

    fn path(&self) -> Option<PathBuf> {
        Some(PathBuf::from(std::env::var_os("STOCK")?).join(self.player.name))
    }

    fn play(&self, bot: Bot, seed: u64) -> Played {
        let side = Side::BOTH[(seed % 2) as usize];
        let opening = Book::balanced(seed).next().unwrap_or_default();
        let mut game = Game::new(Setup { opening, ..Setup::default() });
        let mut dice = ChaCha8Rng::seed_from_u64(!seed);
        let (bots_seed, mut luck, mut calls) = (dice.next_u64(), 0.0, 0);
        loop {
            if let Some(outcome) = game.outcome() {
                let half_points =
                    outcome.result.winner().map_or(1, |winner| 2 * u8::from(winner == side));
                let is_forfeit = outcome.ending.class() == EndingClass::Forfeit;
                return Played { half_points, luck, is_forfeit, calls };
            } else if game.turn() != side {
                let choice = bot.choose_with_luck(&game, bots_seed);
                // What luck gave the rung is given back to the player.
                luck += choice.luck;
                game.play(choice.chosen, 0);
                continue;
            }
            calls += 1;
            match (self.player.choose)(&mut Turn { game: &game, seed, dice: &mut dice }) {
                Some(chosen) => game.play(chosen, 0),
                None => game.forfeit(Ending::IllegalMove, String::new()),
            }
        }
    }
}
