//! Which moves to try first.

use shakmaty::{Bitboard, Chess, Color, Move, MoveList, Position, Role, Square};

use super::MOST_PLIES;
use crate::bot::evaluation::value;

/// The ranks of a table's move, of captures that lose nothing and of a ply's last refutation.
/// Quiet moves rank by their history, and losing captures below them.
const FAVOURITE: i32 = 400_000;
const SOUND_CAPTURE: i32 = 200_000;
const KILLER: i32 = 100_000;
const MOST_HISTORY: i32 = 16_384;
const TIE_BITS: u32 = 16;

/// The quiet moves that have refuted something in this search.
pub(super) struct Memory {
    killers: [Option<Move>; MOST_PLIES + 1],
    /// By colour, role and destination.
    history: [[[i32; 64]; 6]; 2],
}

/// Moves with their ranks. The lowest bits of a rank are the move's squares, so that no two tie and a
/// new move generator cannot change what is played.
pub(super) struct Ranked(Vec<(i64, Move)>);

impl Default for Memory {
    fn default() -> Memory {
        Memory { killers: [None; MOST_PLIES + 1], history: [[[0; 64]; 6]; 2] }
    }
}

impl Memory {
    pub(super) fn ranked(
        &mut self,
        position: &Chess,
        moves: &MoveList,
        favourite: Option<Move>,
        ply: usize,
    ) -> Ranked {
        let mut rank = |candidate: Move| match candidate {
            _ if Some(candidate) == favourite => FAVOURITE,
            _ if !is_quiet(candidate) => match exchange_value(position, candidate) {
                loss @ ..0 => loss - MOST_HISTORY,
                _ => SOUND_CAPTURE + 8 * material_won(candidate) - candidate.role() as i32,
            },
            _ if Some(candidate) == self.killers[ply] => KILLER,
            _ => *self.history_of(position, candidate),
        };
        let with_rank = |&candidate: &Move| {
            let from = candidate.from().map_or(0, i64::from);
            let promotion = candidate.promotion().map_or(0, |role| role as i64);
            let squares = i64::from(candidate.to()) << 9 | from << 3 | promotion;
            (i64::from(rank(candidate)) << TIE_BITS | squares, candidate)
        };
        Ranked(moves.iter().map(with_rank).collect())
    }

    /// Notes whether a move refuted the one before it.
    pub(super) fn learn(
        &mut self,
        position: &Chess,
        tried: Move,
        depth: i32,
        ply: usize,
        refuted: bool,
    ) {
        if !is_quiet(tried) {
            return;
        }
        let change = (24 * depth * depth).min(1_500) * if refuted { 4 } else { -1 };
        let history = self.history_of(position, tried);
        *history += change - *history * change.abs() / MOST_HISTORY;
        if refuted {
            self.killers[ply] = Some(tried);
        }
    }

    fn history_of(&mut self, position: &Chess, of: Move) -> &mut i32 {
        &mut self.history[position.turn() as usize][of.role() as usize - 1][of.to() as usize]
    }
}

impl Ranked {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The best that is left, and whether something besides its history speaks for it.
    pub(super) fn pop_best(&mut self) -> Option<(Move, bool)> {
        let (at, _) = self.0.iter().enumerate().max_by_key(|(_, (rank, _))| *rank)?;
        let (rank, best) = self.0.swap_remove(at);
        Some((best, rank >> TIE_BITS >= i64::from(KILLER)))
    }
}

pub(super) fn is_quiet(candidate: Move) -> bool {
    !candidate.is_capture() && candidate.promotion() != Some(Role::Queen)
}

fn material_won(candidate: Move) -> i32 {
    candidate.capture().map_or(0, value)
        + candidate.promotion().map_or(0, |role| value(role) - value(Role::Pawn))
}

/// What a move wins once both sides have captured on its square for as long as that pays.
pub(super) fn exchange_value(position: &Chess, candidate: Move) -> i32 {
    let Some(from) = candidate.from().filter(|_| !candidate.is_castle()) else { return 0 };
    let standing = candidate.promotion().unwrap_or(candidate.role());
    let occupied = position.board().occupied().without(from);
    material_won(candidate)
        - recapture(position, candidate.to(), standing, !position.turn(), occupied)
}

/// What `side` gains by taking the `victim` on `square` with its least piece, if it should.
fn recapture(
    position: &Chess,
    square: Square,
    victim: Role,
    side: Color,
    occupied: Bitboard,
) -> i32 {
    let board = position.board();
    let attackers = board.attacks_to(square, side, occupied) & occupied;
    let least = Role::ALL
        .into_iter()
        .find_map(|role| Some((role, (attackers & board.by_role(role)).first()?)));
    match least {
        None => 0,
        Some(_) if victim == Role::King => 10 * value(Role::Queen),
        Some((role, from)) => (value(victim)
            - recapture(position, square, role, !side, occupied.without(from)))
        .max(0),
    }
}
