//! A position's worth to the top rungs, in centipawns: material, activity, pawns and the king's safety.
//!
//! The weights are near a least-squares fit to Stockfish's values of quiet positions from the bots' games.

use std::ops::{AddAssign, Mul};

use shakmaty::{Bitboard, Board, Chess, Color, Position, Role, Square, attacks};

use crate::bot::evaluation::{centrality, king_hunt, pieces};

/// The material, in the units of [`phase`], with which a game begins.
const OPENING_PHASE: i32 = 24;
const TEMPO: i32 = 25;
/// From the edge to the centre.
const PAWN_BY_FILE: [Worth; 4] = [Worth(65, 84), Worth(77, 85), Worth(70, 96), Worth(59, 105)];
/// By the ranks that a passed pawn has advanced.
const PASSED_PAWN: [Worth; 6] =
    [Worth(1, 15), Worth(-12, 20), Worth(-8, 40), Worth(5, 81), Worth(49, 151), Worth(118, 241)];

/// By the squares that a piece can reach: the first few matter the most.
const USEFUL_REACH: [i32; 15] = [0, 4, 7, 9, 11, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22];

/// A value in the middlegame, and in the endgame.
#[derive(Clone, Copy, Default)]
struct Worth(i32, i32);

/// One side, and what it is up against.
struct Camp<'a> {
    board: &'a Board,
    color: Color,
    pawns: Bitboard,
    enemy_pawns: Bitboard,
    king: Square,
    enemy_king: Square,
}

/// From the view of the side to move. `salt` moves it by a few centipawns.
pub(super) fn judge(position: &Chess, salt: u64) -> i32 {
    let (board, us) = (position.board(), position.turn());
    let [Some(ours), Some(theirs)] = [us, !us].map(|color| Camp::of(board, color)) else {
        return 0;
    };
    let mut worth = ours.worth();
    worth += theirs.worth() * -1;
    let phase = phase(board);
    let mut value = (worth.0 * phase + worth.1 * (OPENING_PHASE - phase)) / OPENING_PHASE;

    if phase <= OPENING_PHASE / 2 {
        let (leader, sign) = if value > 0 { (us, 1) } else { (!us, -1) };
        let (own, other) = (pieces(board, leader), pieces(board, !leader));
        value += sign * king_hunt(board, leader, own - other, other);
        // With no pawn, a lead of less than a rook seldom wins.
        if (board.pawns() & board.by_color(leader)).is_empty() && own - other < 400 {
            value /= 8;
        }
    }
    let stirred = (u64::from(board.occupied()) ^ salt).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 61;
    // A lead that goes nowhere fades towards the fifty-move draw.
    value * (200 - position.halfmoves().min(100) as i32) / 200 + TEMPO + stirred as i32 - 4
}

fn phase(board: &Board) -> i32 {
    let minors = board.knights() | board.bishops();
    ((minors.count() + 2 * board.rooks().count() + 4 * board.queens().count()) as i32)
        .min(OPENING_PHASE)
}

impl Camp<'_> {
    fn of(board: &Board, color: Color) -> Option<Camp<'_>> {
        Some(Camp {
            board,
            color,
            pawns: board.pawns() & board.by_color(color),
            enemy_pawns: board.pawns() & board.by_color(!color),
            king: board.king_of(color)?,
            enemy_king: board.king_of(!color)?,
        })
    }

    fn worth(&self) -> Worth {
        let mut worth = self.pieces();
        worth += self.king();
        self.pawns.into_iter().for_each(|square| worth += self.pawn(square));
        worth
    }

    fn pieces(&self) -> Worth {
        let Camp { board, color, .. } = *self;
        let (own, enemy) = (board.by_color(color), board.by_color(!color));
        let guarded = pawn_attacks(self.enemy_pawns, !color);
        let supported = pawn_attacks(self.pawns, color);
        let around_king = attacks::king_attacks(self.enemy_king);
        let (mut worth, mut attackers, mut pressure) = (Worth::default(), 0, 0);
        let occupied = board.occupied();
        let mut add = |role: Role, square: Square, attacked: Bitboard| {
            // Its material, what each square of reach and each step to the centre adds, and its menace.
            let (material, reach_worth, centre_worth, menace) = match role {
                Role::Knight => (Worth(295, 229), Worth(4, 3), Worth(7, 12), 5),
                Role::Bishop => (Worth(351, 270), Worth(4, 4), Worth(0, 5), 7),
                Role::Rook => (Worth(424, 475), Worth(2, 5), Worth(1, 3), 9),
                _ => (Worth(911, 822), Worth(1, 9), Worth(5, 2), 7),
            };
            worth += material;
            worth += reach_worth * USEFUL_REACH[(attacked & !own & !guarded).count().min(14)];
            worth += centre_worth * centrality(square);
            worth += self.post(role, square, supported);
            let dearer = if role < Role::Rook { board.rooks_and_queens() } else { board.queens() };
            if role != Role::Queen && (attacked & enemy & dearer).any() {
                worth += Worth(53, 28) * count(attacked & enemy & dearer);
            }
            if (attacked & around_king).any() {
                attackers += 1;
                pressure += menace * count(attacked & around_king);
            }
        };
        for square in own & board.knights() {
            add(Role::Knight, square, attacks::knight_attacks(square));
        }
        for square in own & board.bishops() {
            add(Role::Bishop, square, attacks::bishop_attacks(square, occupied));
        }
        for square in own & board.rooks() {
            add(Role::Rook, square, attacks::rook_attacks(square, occupied));
        }
        for square in own & board.queens() {
            add(Role::Queen, square, attacks::queen_attacks(square, occupied));
        }
        for shade in [Bitboard::LIGHT_SQUARES, Bitboard::DARK_SQUARES] {
            let pawns_in_its_way = count(own & board.bishops() & shade) * count(self.pawns & shade);
            worth += Worth(-9, -5) * pawns_in_its_way;
        }
        worth += Worth(70, 28) * count(supported & enemy & !self.enemy_pawns);
        worth += Worth(40, 67) * i32::from((own & board.bishops()).more_than_one());
        let has_queen = (own & board.queens()).any();
        worth.0 += (pressure * attackers.min(4) * if has_queen { 4 } else { 1 } / 3).min(450);
        worth
    }

    /// What a piece's square is worth beyond its reach.
    fn post(&self, role: Role, square: Square, supported: Bitboard) -> Worth {
        let (file, rank) = (Bitboard::from_file(square.file()), self.rank_of(square));
        let is_outpost = || {
            let can_be_chased = (self.enemy_pawns & beside(file) & self.ahead_of(square)).any();
            rank >= 3 && supported.contains(square) && !can_be_chased
        };
        match role {
            Role::Knight | Role::Bishop if rank == 0 => Worth(-8, -12),
            Role::Knight | Role::Bishop if is_outpost() => Worth(57, 10),
            Role::Queen if rank >= 2 => Worth(-16, 57),
            Role::Rook if (file & self.board.pawns()).is_empty() => Worth(52, -2),
            Role::Rook if rank == 6 => Worth(45, 31),
            Role::Rook if (file & self.pawns).is_empty() => Worth(19, 18),
            _ => Worth(0, 0),
        }
    }

    fn pawn(&self, square: Square) -> Worth {
        let (file, ahead) = (Bitboard::from_file(square.file()), self.ahead_of(square));
        let advance = self.rank_of(square) - 1;
        let from_edge = square.file().to_u32().min(7 - square.file().to_u32()) as i32;
        let mut worth = PAWN_BY_FILE[from_edge as usize];
        worth += Worth(4, 0) * advance;
        worth += Worth(6, -6) * (i32::from(from_edge >= 2) * from_edge * advance.min(2));
        let neighbours = self.pawns & beside(file);
        if neighbours.is_empty() {
            worth += Worth(-9, -11);
        } else if (neighbours & attacks::king_attacks(square) & !ahead).any() {
            worth += Worth(10, 8 * advance);
        }
        if (self.pawns & file & ahead).any() {
            worth += Worth(-14, -10);
        } else if (self.enemy_pawns & (file | beside(file)) & ahead).is_empty()
            && let Some(next) = square.offset(self.color.fold_wb(8, -8))
        {
            let passed = PASSED_PAWN[advance as usize];
            let escort =
                12 * self.enemy_king.distance(next) as i32 - 7 * self.king.distance(next) as i32;
            let is_blocked = self.board.occupied().contains(next);
            worth += if is_blocked { Worth(passed.0 * 2 / 3, passed.1 / 2) } else { passed };
            worth.1 += escort * (advance - 1).max(0);
        }
        worth
    }

    /// In the middlegame it wants a corner and pawns before it, and in the endgame the centre.
    fn king(&self) -> Worth {
        const BY_FILE: [i32; 8] = [9, 39, 34, -19, 1, -4, 44, 34];
        let front = attacks::king_attacks(self.king) & self.ahead_of(self.king);
        let shelter = 23 * count(self.pawns & front);
        let is_open = (self.pawns & Bitboard::from_file(self.king.file())).is_empty();
        let exposure = 9 * self.rank_of(self.king).min(4) + 23 * i32::from(is_open);
        Worth(BY_FILE[self.king.file() as usize] + shelter - exposure, 13 * centrality(self.king))
    }

    /// From 0, on its own back rank.
    fn rank_of(&self, square: Square) -> i32 {
        self.color.relative_rank(square.rank()).to_u32() as i32
    }

    /// The ranks beyond a square's.
    fn ahead_of(&self, square: Square) -> Bitboard {
        let rank = 8 * square.rank().to_u32();
        Bitboard(self.color.fold_wb(!0xff << rank, (1 << rank) - 1))
    }
}

fn pawn_attacks(pawns: Bitboard, color: Color) -> Bitboard {
    beside(pawns).shift(color.fold_wb(8, -8))
}

/// The squares to the left and right.
fn beside(squares: Bitboard) -> Bitboard {
    const A_FILE: u64 = 0x0101_0101_0101_0101;
    Bitboard((squares.0 & !A_FILE) >> 1 | (squares.0 << 1) & !A_FILE)
}

fn count(squares: Bitboard) -> i32 {
    squares.count() as i32
}

impl AddAssign for Worth {
    fn add_assign(&mut self, other: Worth) {
        *self = Worth(self.0 + other.0, self.1 + other.1);
    }
}

impl Mul<i32> for Worth {
    type Output = Worth;

    fn mul(self, times: i32) -> Worth {
        Worth(self.0 * times, self.1 * times)
    }
}
