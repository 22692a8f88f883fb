//! A position's worth in centipawns: material, and a little geometry.

use shakmaty::{Board, Chess, Color, Position, Role, Square};

/// With no more than this in pieces against it, a king is safe to come out.
const ENDGAME_MATERIAL: i32 = 1_300;
const WINNING_LEAD: i32 = 400;

pub(crate) fn value(role: Role) -> i32 {
    match role {
        Role::Pawn => 100,
        Role::Knight => 310,
        Role::Bishop => 330,
        Role::Rook => 500,
        Role::Queen => 900,
        Role::King => 0,
    }
}

/// From the view of the side to move.
pub(super) fn evaluate(position: &Chess) -> i32 {
    let (board, us) = (position.board(), position.turn());
    let (ours, theirs) = (pieces(board, us), pieces(board, !us));
    let lead = ours - theirs;
    let placed = placement(board, us, theirs) - placement(board, !us, ours);
    lead + placed + king_hunt(board, us, lead, theirs) - king_hunt(board, !us, -lead, ours)
}

pub(super) fn pieces(board: &Board, color: Color) -> i32 {
    let worth = |role| value(role) * (board.by_role(role) & board.by_color(color)).count() as i32;
    [Role::Knight, Role::Bishop, Role::Rook, Role::Queen].into_iter().map(worth).sum()
}

fn placement(board: &Board, color: Color, enemy_pieces: i32) -> i32 {
    let own = board.by_color(color);
    let is_endgame = enemy_pieces <= ENDGAME_MATERIAL;
    let pawn = |square: Square| {
        let advance = color.relative_rank(square.rank()).to_u32() as i32 - 1;
        let placed =
            if is_endgame { 4 * advance * advance } else { 2 * advance + 3 * centrality(square) };
        value(Role::Pawn) + placed
    };
    let sum =
        |squares: shakmaty::Bitboard| (squares & own).into_iter().map(centrality).sum::<i32>();
    (board.pawns() & own).into_iter().map(pawn).sum::<i32>()
        + 8 * sum(board.knights())
        + 5 * sum(board.bishops())
        + sum(board.rooks_and_queens())
        + if is_endgame { 6 } else { -10 } * sum(board.kings())
}

/// Drives a beaten king to the edge, or a shallow search would never find the mate.
pub(super) fn king_hunt(board: &Board, hunter: Color, lead: i32, enemy_pieces: i32) -> i32 {
    match (board.king_of(hunter), board.king_of(!hunter)) {
        (Some(ours), Some(theirs)) if lead >= WINNING_LEAD && enemy_pieces <= value(Role::Rook) => {
            let apart = ours.file().distance(theirs.file()) + ours.rank().distance(theirs.rank());
            12 * (6 - centrality(theirs)) + 10 * (14 - apart as i32)
        }
        _ => 0,
    }
}

/// 0 in a corner, 6 in the centre.
pub(super) fn centrality(square: Square) -> i32 {
    let from_edge = |line: u32| line.min(7 - line) as i32;
    from_edge(square.file().to_u32()) + from_edge(square.rank().to_u32())
}
