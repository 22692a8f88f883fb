//! A position as text. None of it analyses the position for the reader.

use shakmaty::{
    Chess, EnPassantMode, File, Move, Position, Rank, Square,
    fen::Fen,
    san::{San, SanPlus},
    uci::UciMove,
};

pub fn fen(position: &Chess) -> String {
    Fen::from_position(position, EnPassantMode::Legal).to_string()
}

/// The board from White's side, with White's pieces in capitals.
///
/// ```
/// let board = plyground_game::diagram(&Default::default());
/// assert!(board.starts_with("8 r n b q k b n r\n"));
/// assert!(board.ends_with("\n  a b c d e f g h"));
/// ```
pub fn diagram(position: &Chess) -> String {
    let mut text = String::new();
    for rank in Rank::ALL.into_iter().rev() {
        text.push(rank.char());
        for file in File::ALL {
            let piece = position.board().piece_at(Square::from_coords(file, rank));
            text.extend([' ', piece.map_or('.', |piece| piece.char())]);
        }
        text.push('\n');
    }
    text + "  a b c d e f g h"
}

/// Every legal move in SAN, sorted, without the `+` or `#` that would give away a mate.
pub fn legal_moves(position: &Chess) -> Vec<String> {
    let moves = position.legal_moves();
    let name_of = |legal: &Move| {
        let mut name = String::new();
        San::disambiguate(*legal, &moves).append_to_string(&mut name);
        name
    };
    let mut names: Vec<_> = moves.iter().map(name_of).collect();
    names.sort_unstable();
    names
}

/// A legal move in SAN, with its `+` or `#`.
pub fn san(position: &Chess, legal: Move) -> String {
    SanPlus::from_move(position.clone(), legal).to_string()
}

/// A legal move of standard chess in UCI. [`Variant::uci`](crate::Variant::uci) is for any game.
pub fn uci(legal: Move) -> String {
    UciMove::from_standard(legal).to_string()
}
