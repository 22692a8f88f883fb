//! What a run may cost, before any of it is played.

use std::time::UNIX_EPOCH;

use plyground_game::Setup;
use plyground_llm::{Effort, Wire};
use plyground_meter::{Usage, Usd};
use plyground_players::Entrant;

use crate::{Cast, Fixture};

/// The length of a game, in moves, unless its limit is lower.
pub const MOVES_ASSUMED: u32 = 40;
const TOKENS_PER_MOVE_OF_PGN: u64 = 8;
/// What stays in the history of each turn beyond the PGN: the prompt's words and the visible reply.
const TOKENS_KEPT_PER_TURN: u64 = 250;
const TOKENS_PER_PICTURE: u64 = 600;

/// A rough figure: it assumes a length of game and of reply, and no help from a cache.
#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    pub calls: u64,
    pub usage: Usage,
    /// `None` if a price is unknown.
    pub cost: Option<Usd>,
}

impl Estimate {
    pub fn of(cast: &Cast, fixtures: &[Fixture]) -> Estimate {
        let Some(first) = fixtures.first() else { return Estimate::default() };
        let mut total = Estimate { cost: Some(Usd::ZERO), ..Estimate::default() };
        for (index, entrant) in cast.entrants().iter().enumerate() {
            let seats =
                fixtures.iter().flat_map(|fixture| [fixture.players.white, fixture.players.black]);
            let games = seats.filter(|seated| *seated == index).count() as u64;
            let Estimate { calls, usage, cost } = Estimate::of_a_game(entrant, &first.setup);
            total.calls += games * calls;
            total.usage.input_tokens += games * usage.input_tokens;
            total.usage.output_tokens += games * usage.output_tokens;
            total.cost = total.cost.zip(cost).map(|(so_far, more)| so_far + more.scaled(games, 1));
        }
        total
    }

    /// Of one player's side of one game.
    pub fn of_a_game(entrant: &Entrant, setup: &Setup) -> Estimate {
        let calls = calls_of_a_game(entrant, setup);
        let price = entrant.client().and_then(|client| client.model().price.as_ref());
        let usage = Usage {
            input_tokens: calls.iter().map(|call| call.input_tokens).sum(),
            output_tokens: calls.iter().map(|call| call.output_tokens).sum(),
            ..Usage::default()
        };
        let cost = calls.iter().map(|call| Some(price?.cost(call, UNIX_EPOCH))).sum();
        Estimate { calls: calls.len() as u64, usage, cost }
    }
}

fn calls_of_a_game(entrant: &Entrant, setup: &Setup) -> Vec<Usage> {
    let Some((config, first)) = entrant.config().as_model().zip(entrant.first_request(setup))
    else {
        return Vec::new();
    };
    let (model, first) = (&config.model, first.estimated_tokens());
    let usual_reply = match model.effort {
        _ if model.wire == Wire::Completions => 16,
        Some(Effort::None | Effort::Minimal) => 200,
        None | Some(Effort::Low) => 1_000,
        Some(Effort::Medium) => 3_000,
        Some(Effort::High) => 8_000,
        Some(Effort::XHigh | Effort::Max) => 16_000,
    };
    let calls_per_move = if config.protocol.uses_tools() { 2 } else { 1 };
    let call = |turn: u64| {
        let pgn = TOKENS_PER_MOVE_OF_PGN * turn;
        let picture = if config.protocol.shows_pictures() { TOKENS_PER_PICTURE } else { 0 };
        let added = match (config.protocol.remembers(), config.protocol.uses_tools()) {
            (false, _) => pgn,
            (true, false) => turn * (TOKENS_KEPT_PER_TURN + pgn / 2 + picture),
            (true, true) => turn * TOKENS_KEPT_PER_TURN,
        };
        Usage {
            input_tokens: (first + added).min(model.window.unwrap_or(u64::MAX)),
            output_tokens: usual_reply.min(model.max_tokens.unwrap_or(u64::MAX)),
            ..Usage::default()
        }
    };
    let moves = u64::from(MOVES_ASSUMED.min(setup.max_plies.div_ceil(2)));
    (0..moves).flat_map(|turn| std::iter::repeat_n(call(turn), calls_per_move)).collect()
}
