//! Matches one written move against a position, and says why when it fits no legal move.

use shakmaty::{Bitboard, CastlingSide, Chess, File, Move, Position, Rank, Role, Square, attacks};

use crate::{InvalidCause, InvalidMove, Side, Variant};

/// What SAN, UCI or long algebraic says about a move. `None` is left unsaid.
#[derive(Clone, Copy, Debug)]
struct Pattern {
    role: Option<Role>,
    file: Option<File>,
    rank: Option<Rank>,
    to: Square,
    promotion: Option<Role>,
    /// A pawn's capture and its push are different moves, whereas a piece's `x` is only a remark.
    must_capture: bool,
}

/// Several notations are one answer only if they all mean the same move, as in `Nf3 (g1f3)`.
pub(super) fn resolve_all(notations: &[String], position: &Chess) -> Result<Move, InvalidMove> {
    let first = &notations[0];
    match rival(notations, position) {
        None => resolve(first, position),
        Some(other) => Err(InvalidMove::new(
            &format!("{first} {other}"),
            InvalidCause::Ambiguous,
            format!("The answer names more than one move ({first}, {other}); give exactly one."),
        )),
    }
}

/// The first of `notations` that does not mean what the ones before it do.
pub(super) fn rival<'a>(notations: &'a [String], position: &Chess) -> Option<&'a String> {
    let (first, others) = notations.split_first()?;
    let meant = resolve(first, position);
    others
        .iter()
        .find(|other| *other != first && (meant.is_err() || resolve(other, position) != meant))
}

pub(super) fn resolve(notation: &str, position: &Chess) -> Result<Move, InvalidMove> {
    let refuse = |cause, why: &str| {
        let verdict = if cause == InvalidCause::Ambiguous { "ambiguous" } else { "not legal" };
        InvalidMove::new(notation, cause, format!("{notation} is {verdict}: {why}."))
    };
    if let Some(side) = castling_side(notation) {
        let castle = position.castling_moves(side).first().copied();
        return castle
            .ok_or_else(|| refuse(InvalidCause::CannotCastle, why_not_castle(side, position)));
    }

    let readings = readings(notation, position);
    let Some(as_written) = readings.first() else {
        return Err(InvalidMove::unreadable(notation));
    };
    let fits: Vec<Move> = readings.iter().flat_map(|reading| reading.fits(position)).collect();
    match fits.as_slice() {
        [only] => Ok(*only),
        [] => {
            let (cause, why) = as_written.why_not(position);
            Err(refuse(cause, &why))
        }
        [first, rest @ ..] if rest.iter().all(|other| other.from() == first.from()) => {
            Err(refuse(InvalidCause::Ambiguous, "name the piece that the pawn becomes"))
        }
        _ => {
            Err(refuse(InvalidCause::Ambiguous, "it fits several pieces; name the one that moves"))
        }
    }
}

fn castling_side(notation: &str) -> Option<CastlingSide> {
    match notation.to_ascii_uppercase().replace('0', "O").replace('-', "").as_str() {
        "OO" => Some(CastlingSide::KingSide),
        "OOO" => Some(CastlingSide::QueenSide),
        _ => None,
    }
}

fn why_not_castle(side: CastlingSide, position: &Chess) -> &'static str {
    let castles = position.castles();
    if !castles.has(position.turn(), side) {
        "the right to castle on that side is gone"
    } else if (castles.path(position.turn(), side) & position.board().occupied()).any() {
        match Variant::of(position) {
            Variant::Standard => "a piece stands between the king and the rook",
            Variant::Chess960 => "a piece stands in the way of the king or the rook",
        }
    } else {
        "the king may not castle out of, through or into check"
    }
}

/// The ways to read a notation. Only a first `b` can have two, as a bishop and as a file. Which was
/// meant never depends on which is legal, or an illegal move would be played as another.
fn readings(notation: &str, position: &Chess) -> Vec<Pattern> {
    let lowercase = notation.to_ascii_lowercase();
    let as_piece = lowercase.split_at_checked(1).and_then(|(letter, rest)| {
        Pattern::parse(Some(Role::from_char(letter.chars().next()?)?), rest)
    });
    let as_file = Pattern::parse(None, &lowercase);
    let (Some(bishop), Some(file)) = (as_piece, as_file) else {
        return as_piece.or(as_file).into_iter().collect();
    };

    let is_capital = notation.starts_with('B');
    let is_pawn_capture = file.to.file().distance(File::B) == 1;
    let attacks_it = |from| attacks::pawn_attacks(position.turn(), from).contains(file.to);
    let has_such_a_pawn = file.origins(position).into_iter().any(attacks_it);
    if file.promotion.is_some() {
        vec![file]
    } else if is_capital && notation.contains(|c: char| c.is_ascii_lowercase() && c != 'x') {
        vec![bishop]
    } else if file.rank.is_some() {
        vec![file]
    } else if has_such_a_pawn {
        // In capitals throughout, BXC4 does not say.
        if is_capital { vec![bishop, file] } else { vec![file] }
    } else if is_pawn_capture && notation.starts_with("bx") && position.our(Role::Pawn).any() {
        vec![file]
    } else {
        vec![bishop]
    }
}

impl Pattern {
    /// Reads what follows the piece letter, in lower case.
    fn parse(role: Option<Role>, text: &str) -> Option<Pattern> {
        let mut signs: Vec<char> = text.chars().filter(|c| !"x-=".contains(*c)).collect();
        let promotion = match signs.pop_if(|last| last.is_ascii_alphabetic()) {
            Some(letter) => Some(Role::from_char(letter)?),
            None => None,
        };
        let to_rank = Rank::from_char(signs.pop()?)?;
        let to = Square::from_coords(File::from_char(signs.pop()?)?, to_rank);
        let (file, rank) = match signs[..] {
            [] => (None, None),
            [rank @ '1'..='8'] if role.is_some() => (None, Rank::from_char(rank)),
            [file] => (Some(File::from_char(file)?), None),
            [file, rank] => (Some(File::from_char(file)?), Some(Rank::from_char(rank)?)),
            _ => return None,
        };
        // With no letter, a whole origin square is UCI and may hold any piece; less means a pawn.
        let role = role.or(rank.is_none().then_some(Role::Pawn));
        let must_capture = role == Some(Role::Pawn) && text.contains('x');
        let is_push = role == Some(Role::Pawn) && file.is_none() && !must_capture;
        let file = if is_push { Some(to.file()) } else { file };
        Some(Pattern { role, file, rank, to, promotion, must_capture })
    }

    fn origins(&self, position: &Chess) -> Bitboard {
        self.role.map_or(position.us(), |role| position.our(role))
            & self.file.map_or(Bitboard::FULL, Bitboard::from_file)
            & self.rank.map_or(Bitboard::FULL, Bitboard::from_rank)
    }

    fn fits(&self, position: &Chess) -> Vec<Move> {
        let origins = self.origins(position);
        let fits = |candidate: &Move| {
            let arrives = match candidate.castling_side() {
                Some(side) => {
                    let targets = [side.king_to(position.turn()), candidate.to()];
                    let takes_its_rook = Variant::of(position) == Variant::Chess960
                        && self.role == Some(Role::King)
                        && self.to == candidate.to();
                    self.file.is_some() && self.rank.is_some() && targets.contains(&self.to)
                        || takes_its_rook
                }
                None => candidate.to() == self.to,
            };
            arrives
                && (candidate.is_capture() || !self.must_capture)
                && candidate.from().is_some_and(|from| origins.contains(from))
                && self.promotion.is_none_or(|role| candidate.promotion() == Some(role))
        };
        let mut moves: Vec<_> = position.legal_moves().into_iter().filter(fits).collect();
        // In Chess960 the king's step to c1 or g1 is only a step, even if castling would end there.
        if moves.iter().any(|fit| fit.to() == self.to) {
            moves.retain(|fit| fit.to() == self.to);
        }
        moves
    }

    fn why_not(&self, position: &Chess) -> (InvalidCause, String) {
        let side = Side::from(position.turn()).title();
        let piece = self.role.map_or("piece", role_name);
        let origins = self.origins(position);
        let to = self.to;
        let reaches =
            |occupied| origins.into_iter().any(|from| self.reaches(from, occupied, position));

        let place = match (self.file, self.rank) {
            (Some(file), Some(rank)) => format!(" on {file}{rank}"),
            (Some(file), None) => format!(" on the {file}-file"),
            (None, Some(rank)) => format!(" on rank {rank}"),
            (None, None) => String::new(),
        };
        if origins.is_empty() {
            (InvalidCause::NoSuchPiece, format!("{side} has no {piece}{place}"))
        } else if !(Pattern { promotion: None, ..*self }).fits(position).is_empty() {
            let why = "only a pawn on the last rank promotes, to a queen, rook, bishop or knight";
            (InvalidCause::BadPromotion, why.to_owned())
        } else if let Some(side) = self.castling_side(position) {
            (InvalidCause::CannotCastle, why_not_castle(side, position).to_owned())
        } else if !reaches(Bitboard::EMPTY) {
            (InvalidCause::Unreachable, format!("{side} has no {piece}{place} that can go to {to}"))
        } else if position.us().contains(to) {
            (InvalidCause::Blocked, format!("{side}'s own piece stands on {to}"))
        } else if !reaches(position.board().occupied()) {
            (InvalidCause::Blocked, format!("the way to {to} is blocked"))
        } else {
            (InvalidCause::KingInCheck, format!("it would leave {side}'s king in check"))
        }
    }

    /// Castling written as the king's move: `e1g1`, or in Chess960 to the square of its rook.
    fn castling_side(&self, position: &Chess) -> Option<CastlingSide> {
        let turn = position.turn();
        let mut sides = CastlingSide::ALL.into_iter();
        if Variant::of(position) == Variant::Chess960 {
            let is_king = self.origins(position) == position.our(Role::King);
            return sides
                .find(|side| is_king && position.castles().rook(turn, *side) == Some(self.to));
        }
        let home = Square::from_coords(self.file?, self.rank?);
        let is_home = home == Square::from_coords(File::E, turn.backrank());
        let king_at_home = is_home && position.our(Role::King).contains(home);
        sides.find(|side| king_at_home && side.king_to(turn) == self.to)
    }

    /// Whether the piece on `from` gets there past `occupied`, whatever that does to its king.
    fn reaches(&self, from: Square, occupied: Bitboard, position: &Chess) -> bool {
        let Some(piece) = position.board().piece_at(from) else { return false };
        let attacked = attacks::attacks(from, piece, occupied).contains(self.to);
        if piece.role != Role::Pawn {
            return attacked;
        }
        if attacked {
            return position.them().contains(self.to)
                || position.maybe_ep_square() == Some(self.to);
        }
        let ranks = [from, self.to].map(|square| piece.color.relative_rank(square.rank()).to_u32());
        let in_range = ranks[1] == ranks[0] + 1 || ranks == [1, 3];
        let path = attacks::between(from, self.to).with(self.to);
        !self.must_capture
            && from.file() == self.to.file()
            && in_range
            && (path & occupied).is_empty()
    }
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::Pawn => "pawn",
        Role::Knight => "knight",
        Role::Bishop => "bishop",
        Role::Rook => "rook",
        Role::Queen => "queen",
        Role::King => "king",
    }
}
