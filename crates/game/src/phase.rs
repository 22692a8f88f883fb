use serde::{Deserialize, Serialize};
use shakmaty::{Bitboard, Chess, Color, Position};

/// The stage of a game, by the pieces that are left and how many have come out.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Opening,
    Middlegame,
    Endgame,
}

impl Phase {
    pub fn of(position: &Chess) -> Phase {
        let board = position.board();
        let at_home =
            |color: Color| (board.by_color(color) & Bitboard::from_rank(color.backrank())).count();
        match (board.occupied() & !board.pawns() & !board.kings()).count() {
            ..=6 => Phase::Endgame,
            7..=10 => Phase::Middlegame,
            _ if Color::ALL.into_iter().any(|color| at_home(color) < 4) => Phase::Middlegame,
            _ => Phase::Opening,
        }
    }
}
