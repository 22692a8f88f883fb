//! The players whose ratings are measured. None is a rung.

use std::sync::LazyLock;

use plyground_engine::{Bot, Limit, appraise, find_program, find_stockfish};
use plyground_game::{Game, Move, read_uci};
use rand_chacha::{ChaCha8Rng, rand_core::Rng};
use shakmaty::{Color, Position};

use crate::support::Uci;

pub(crate) struct Player {
    pub(crate) name: &'static str,
    /// `None` forfeits.
    pub(crate) choose: fn(&mut Turn<'_>) -> Option<Move>,
}

pub(crate) struct Turn<'a> {
    pub(crate) game: &'a Game,
    /// The same for the whole game.
    pub(crate) seed: u64,
    pub(crate) dice: &'a mut ChaCha8Rng,
}

/// The estimator's allowances and the pacer's rules are chosen with these.
pub(crate) const TUNED_ON: &[Player] = &[
    Player { name: "very-noisy", choose: |turn| turn.noisy(800.0) },
    Player { name: "noisy", choose: |turn| turn.noisy(150.0) },
    Player { name: "strong-or-random", choose: |turn| turn.mixed(3, 450) },
    Player { name: "worse-late", choose: |turn| turn.mixed(2, (8 * turn.game.plies()).min(700)) },
    Player { name: "shallow", choose: |turn| turn.mixed(1, 0) },
    Player {
        name: "forfeiting",
        choose: |turn| turn.mixed(2, 0).filter(|_| turn.uniform() > 0.002),
    },
    Player { name: "steady", choose: |turn| turn.mixed(3, 0) },
    Player { name: "stockfish-depth-1", choose: |turn| turn.ask(&STOCKFISH_DEPTH_1) },
    Player { name: "toga-depth-1", choose: |turn| turn.ask(&TOGA_DEPTH_1) },
    Player { name: "stockfish-depth-6", choose: |turn| turn.ask(&STOCKFISH_DEPTH_6) },
    Player {
        name: "cannot-finish",
        choose: |turn| {
            if turn.has_won_the_material() { turn.aimless() } else { turn.mixed(2, 150) }
        },
    },
    // As models are: booked up, and then one move in four is anything.
    Player {
        name: "good-opening-only",
        choose: |turn| {
            let is_lost = turn.game.plies() > 20 && turn.uniform() < 0.25;
            if is_lost { turn.mixed(1, 1_000) } else { turn.ask(&STOCKFISH_DEPTH_1) }
        },
    },
    // Its form changes from game to game.
    Player {
        name: "moody",
        choose: |turn| turn.mixed(2, [150, 350, 550][(turn.seed / 2 % 3) as usize]),
    },
];

/// Nothing is chosen with these. They are only for reporting.
pub(crate) const HELD_OUT: &[Player] = &[
    Player { name: "glaurung-depth-1", choose: |turn| turn.ask(&GLAURUNG_DEPTH_1) },
    Player { name: "stockfish-depth-3", choose: |turn| turn.ask(&STOCKFISH_DEPTH_3) },
    Player { name: "toga-depth-4", choose: |turn| turn.ask(&TOGA_DEPTH_4) },
    // It cannot finish a won game.
    Player {
        name: "random-once-ahead",
        choose: |turn| turn.mixed(2, if turn.has_won_the_material() { 1_000 } else { 250 }),
    },
    Player { name: "short-sighted", choose: |turn| turn.short_sighted() },
    // As weak models are: the longer the game, the likelier an illegal move.
    Player {
        name: "forfeits-late",
        choose: |turn| {
            let risk = 5e-5 * f64::from(turn.game.plies());
            turn.mixed(1, 400).filter(|_| turn.uniform() > risk)
        },
    },
];

static STOCKFISH_DEPTH_1: LazyLock<Uci> = LazyLock::new(|| stockfish(1));
static STOCKFISH_DEPTH_3: LazyLock<Uci> = LazyLock::new(|| stockfish(3));
static STOCKFISH_DEPTH_6: LazyLock<Uci> = LazyLock::new(|| stockfish(6));
static TOGA_DEPTH_1: LazyLock<Uci> = LazyLock::new(|| peer("TOGA", "toga2", 1));
static TOGA_DEPTH_4: LazyLock<Uci> = LazyLock::new(|| peer("TOGA", "toga2", 4));
static GLAURUNG_DEPTH_1: LazyLock<Uci> = LazyLock::new(|| peer("GLAURUNG", "glaurung", 1));

/// The engine at the path in `variable`, or under Debian's name for it.
fn peer(variable: &str, name: &str, depth: u64) -> Uci {
    let path = std::env::var(variable).unwrap_or(name.to_owned());
    Uci::new(find_program(path.as_ref()).expect("the engine is installed"), to_depth(depth))
}

fn stockfish(depth: u64) -> Uci {
    Uci::new(find_stockfish(None).expect("Stockfish is installed"), to_depth(depth))
}

fn to_depth(depth: u64) -> Limit {
    Limit { depth: Some(depth), ..Limit::default() }
}

impl Turn<'_> {
    fn uniform(&mut self) -> f64 {
        (f64::from(self.dice.next_u32()) + 0.5) / 2_f64.powi(32)
    }

    /// Judges each move one ply deep, with an error of about `spread` centipawns.
    fn noisy(&mut self, spread: f64) -> Option<Move> {
        let position = self.game.position();
        let judged = position.legal_moves().into_iter().map(|candidate| {
            let error = spread * ((0..12).map(|_| self.uniform()).sum::<f64>() - 6.0);
            (f64::from(appraise(position, candidate, 1).clamp(-2_000, 2_000)) + error, candidate)
        });
        judged.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, best)| best)
    }

    fn mixed(&mut self, depth: u8, random_per_mille: u32) -> Option<Move> {
        Some(Bot { depth, random_per_mille }.choose(self.game, self.dice.next_u64()))
    }

    fn ask(&self, engine: &Uci) -> Option<Move> {
        let best = engine.search(self.seed, self.game).best_move.expect("the engine moves");
        read_uci(&best, self.game.position()).ok()
    }

    /// Overlooks moves of more than two squares, unless it has no other.
    fn short_sighted(&mut self) -> Option<Move> {
        let position = self.game.position();
        let judged = position.legal_moves().into_iter().map(|candidate| {
            let is_seen = candidate.from().is_some_and(|from| from.distance(candidate.to()) <= 2);
            ((is_seen, appraise(position, candidate, 1), self.dice.next_u32()), candidate)
        });
        judged.max_by_key(|(value, _)| *value).map(|(_, best)| best)
    }

    /// Whether the other side is down to two pieces or fewer, and it has more.
    fn has_won_the_material(&self) -> bool {
        let (board, own) = (self.game.position().board(), self.game.position().turn());
        let pieces =
            |colour: Color| (board.by_color(colour) & !board.pawns() & !board.kings()).count();
        pieces(!own) <= 2 && pieces(own) > pieces(!own)
    }

    /// Any move that gives nothing away. It mates only by chance.
    fn aimless(&mut self) -> Option<Move> {
        let position = self.game.position();
        let value = |candidate: Move| appraise(position, candidate, 1).min(900);
        let mut safe = position.legal_moves();
        let best = safe.iter().copied().map(value).max()?;
        safe.retain(|candidate| value(*candidate) >= best - 80);
        Some(safe[self.dice.next_u32() as usize % safe.len()])
    }
}
