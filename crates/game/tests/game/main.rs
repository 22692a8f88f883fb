#![cfg(test)]

mod chess960;
mod reader;
mod referee;

use plyground_game::{Game, Setup, read_move};

fn game_from(fen: &str) -> Game {
    Game::new(Setup { fen: Some(fen.parse().unwrap()), ..Setup::default() })
}

fn play(mut game: Game, moves: &str) -> Game {
    for text in moves.split_whitespace() {
        game.play(read_move(text, game.position()).unwrap(), 0);
    }
    game
}

fn opening(moves: &str) -> Game {
    play(Game::new(Setup::default()), moves)
}
