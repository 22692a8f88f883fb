//! What a solution shows, by the names of Lichess's themes.

use plyground_game::{Game, read_uci};
use shakmaty::{Chess, Move, Position, Role};

use crate::bot::evaluation::value;

pub(super) const NAMES: &[&str] = &[
    "mate",
    "mateIn1",
    "mateIn2",
    "mateIn3",
    "hangingPiece",
    "fork",
    "discoveredCheck",
    "sacrifice",
    "quietMove",
    "oneMove",
    "short",
    "long",
    "veryLong",
];
/// The least that the solver must be down, in centipawns, for a sacrifice.
const SACRIFICE: i32 = 200;

/// One of the solver's moves.
struct Step {
    before: Chess,
    played: Move,
    after: Chess,
}

/// `solved` has the opponent's move and then the whole solution.
pub(super) fn of(solved: &Game) -> Vec<String> {
    let steps = steps_of(solved);
    let [first, ..] = &steps[..] else { return Vec::new() };
    let moves = steps.len();
    let early = &steps[..moves - 1];
    let is_mate = solved.position().is_checkmate();
    let shown = [
        is_mate,
        is_mate && moves == 1,
        is_mate && moves == 2,
        is_mate && moves == 3,
        !is_mate && first.takes_a_free_piece(),
        !is_mate && early.iter().any(Step::forks),
        steps
            .iter()
            .any(|step| step.after.checkers().into_iter().any(|from| from != step.played.to())),
        steps.iter().any(|step| lead(&step.before) <= lead(&first.before) - SACRIFICE),
        early.iter().any(Step::is_quiet),
        moves == 1,
        moves == 2,
        moves == 3,
        moves > 3,
    ];
    NAMES
        .iter()
        .zip(shown)
        .filter(|(_, is_shown)| *is_shown)
        .map(|(name, _)| (*name).to_owned())
        .collect()
}

fn steps_of(solved: &Game) -> Vec<Step> {
    let mut position = solved.setup().position();
    let all = solved.moves().iter().map_while(|recorded| {
        let before = position.clone();
        let played = read_uci(&recorded.uci.to_string(), &before).ok()?;
        position.play_unchecked(played);
        Some(Step { before, played, after: position.clone() })
    });
    all.skip(1).step_by(2).collect()
}

/// In material, for the side to move.
pub(super) fn lead(position: &Chess) -> i32 {
    let worth = |(_, piece): (_, shakmaty::Piece)| {
        if piece.color == position.turn() { value(piece.role) } else { -value(piece.role) }
    };
    position.board().iter().map(worth).sum()
}

impl Step {
    fn takes_a_free_piece(&self) -> bool {
        let can_take_back =
            self.after.legal_moves().iter().any(|reply| reply.to() == self.played.to());
        self.played.capture().is_some_and(|taken| taken != Role::Pawn) && !can_take_back
    }

    /// Whether it attacks two pieces that are the king, worth more than itself or undefended.
    fn forks(&self) -> bool {
        let board = self.after.board();
        let targets = board.attacks_from(self.played.to()) & self.after.us() & !board.pawns();
        let is_at_risk = |square: &shakmaty::Square| {
            let role = board.role_at(*square).unwrap_or(Role::King);
            role == Role::King
                || value(role) > value(self.played.role()) + SACRIFICE / 2
                || board.attacks_to(*square, self.after.turn(), board.occupied()).is_empty()
        };
        self.played.role() != Role::King && targets.into_iter().filter(is_at_risk).count() > 1
    }

    fn is_quiet(&self) -> bool {
        let is_forcing =
            self.played.is_capture() || self.played.is_promotion() || self.after.is_check();
        !is_forcing && !self.before.is_check()
    }
}
