//! What one player's games may cost and how long they may take, before any is played.

use std::time::{Duration, UNIX_EPOCH};

use plyground_game::Setup;
use plyground_llm::{Effort, Model, Provider, Wire};
use plyground_meter::{Price, Usage, Usd};
use plyground_players::{Entrant, ModelConfig, PlayerConfig};
use plyground_store::{Measured, Store, StoreError};

use super::Cast;
use crate::records::Fixture;

/// The length of a game, in moves, unless its limit is lower.
pub const MOVES_ASSUMED: u32 = 40;
/// With this many stored games, their length takes the place of that.
const GAMES_THAT_SHOW_LENGTH: u64 = 5;
const TOKENS_PER_MOVE_OF_PGN: u64 = 8;
/// What stays in the history of each turn beyond the PGN: the prompt's words and the visible reply.
const TOKENS_KEPT_PER_TURN: u64 = 250;
const TOKENS_PER_PICTURE: u64 = 600;
const TIME_PER_TOKEN: Duration = Duration::from_millis(20);
const TIME_TO_FIRST_TOKEN: Duration = Duration::from_secs(1);
const BOTS_MOVE: Duration = Duration::from_millis(2);
const ENGINES_MOVE_MS: u64 = 100;

/// A rough figure for some games.
#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    pub calls: u64,
    pub usage: Usage,
    /// `None` if a price is unknown.
    pub cost: Option<Usd>,
}

/// One player's side of a usual game.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct UsualGame {
    pub time: Duration,
    /// The stored calls that this is taken from. With none, it rests on assumptions.
    pub measured_calls: u64,
    calls: Vec<Usage>,
    price: Option<Price>,
    /// The flex price, if there is one and it is not asked for.
    cheaper_price: Option<Price>,
}

impl Estimate {
    /// From assumptions alone. [`Outlook`](crate::kinds::Outlook) also uses what is stored.
    pub fn of(cast: &Cast, fixtures: &[Fixture]) -> Estimate {
        let Some(first) = fixtures.first() else { return Estimate::default() };
        let usual = |entrant| UsualGame::new(entrant, &first.setup, &Measured::default());
        Estimate::of_games(&cast.entrants().iter().map(usual).collect::<Vec<_>>(), fixtures)
    }

    /// Of one player's side of one game, from assumptions alone.
    pub fn of_a_game(entrant: &Entrant, setup: &Setup) -> Estimate {
        UsualGame::new(entrant, setup, &Measured::default()).estimate()
    }

    /// `usual` is in the order of the cast.
    pub(crate) fn of_games(usual: &[UsualGame], fixtures: &[Fixture]) -> Estimate {
        let each: Vec<_> = usual.iter().map(UsualGame::estimate).collect();
        let add = |total: Estimate, seat: usize| Estimate {
            calls: total.calls + each[seat].calls,
            usage: total.usage + each[seat].usage,
            cost: total.cost.zip(each[seat].cost).map(|(so_far, more)| so_far + more),
        };
        seats(fixtures).fold(Estimate { cost: Some(Usd::ZERO), ..Estimate::default() }, add)
    }
}

/// The player of each seat of each game.
pub(crate) fn seats(fixtures: &[Fixture]) -> impl Iterator<Item = usize> {
    fixtures.iter().flat_map(|fixture| [fixture.players.white, fixture.players.black])
}

impl UsualGame {
    /// From the player's stored calls, if it has any.
    pub async fn of(
        store: &Store,
        entrant: &Entrant,
        setup: &Setup,
    ) -> Result<UsualGame, StoreError> {
        let measured = match entrant.config().as_model() {
            Some(config) => measured(store, entrant.config(), config).await?,
            None => Measured::default(),
        };
        Ok(UsualGame::new(entrant, setup, &measured))
    }

    fn new(entrant: &Entrant, setup: &Setup, measured: &Measured) -> UsualGame {
        let moves = match measured.whole_games {
            games @ GAMES_THAT_SHOW_LENGTH.. => {
                measured.moves_of_whole_games.div_ceil(games) as u32
            }
            _ => MOVES_ASSUMED,
        };
        let moves = moves.min(setup.most_plies().div_ceil(2));
        let Some((config, first)) = entrant.config().as_model().zip(entrant.first_request(setup))
        else {
            return UsualGame {
                time: time_for_a_move(entrant.config()) * moves,
                ..UsualGame::default()
            };
        };
        let model = &config.model;
        let calls = calls_of_a_game(config, first.estimated_tokens(), moves.into(), measured);
        let time_of = |call: &Usage| match measured.latency_ms.checked_div(measured.calls) {
            Some(ms) => Duration::from_millis(ms),
            None => UsualGame::time_to_write(model, call.output_tokens),
        };
        UsualGame {
            time: calls.iter().map(time_of).sum(),
            measured_calls: measured.calls,
            price: model.expected_price().cloned(),
            cheaper_price: model.options.flex_price().filter(|_| !model.options.is_flex()).cloned(),
            calls,
        }
    }

    /// How long a reply is assumed to take.
    pub fn time_to_write(model: &Model, tokens: u64) -> Duration {
        match model.provider {
            Provider::Scripted => BOTS_MOVE + Duration::from_millis(30 * model.pace_ms),
            _ => TIME_TO_FIRST_TOKEN + TIME_PER_TOKEN.mul_f64(tokens as f64),
        }
    }

    pub fn estimate(&self) -> Estimate {
        Estimate {
            calls: self.calls.len() as u64,
            usage: self.calls.iter().fold(Usage::default(), |sum, call| sum + *call),
            cost: self.cost_at(self.price.as_ref()),
        }
    }

    /// How much less it would cost in the flex tier.
    pub fn flex_saving(&self) -> Usd {
        let costs =
            self.cost_at(self.price.as_ref()).zip(self.cost_at(self.cheaper_price.as_ref()));
        costs.map_or(Usd::ZERO, |(usual, flex)| (usual - flex).max(Usd::ZERO))
    }

    fn cost_at(&self, price: Option<&Price>) -> Option<Usd> {
        self.calls.iter().map(|call| Some(price?.cost(call, UNIX_EPOCH))).sum()
    }
}

/// The contestant's own calls. Failing those, the replies of the same model at the same effort.
async fn measured(
    store: &Store,
    player: &PlayerConfig,
    config: &ModelConfig,
) -> Result<Measured, StoreError> {
    let own = store.measured(&player.contestant()).await?;
    if own.calls > 0 {
        return Ok(own);
    }
    let effort_of = |contestant: &str| {
        contestant.split(',').find_map(|setting| setting.strip_prefix("effort=")?.parse().ok())
    };
    for relative in store.contestants_starting(&format!("{},protocol=", config.id())).await? {
        if effort_of(&relative) == config.model.effort
            && let mut theirs = store.measured(&relative).await?
            && theirs.calls > 0
        {
            // Its prompts and games were of another kind.
            (theirs.moves, theirs.whole_games, theirs.usage.input_tokens) = (0, 0, 0);
            return Ok(theirs);
        }
    }
    Ok(own)
}

fn calls_of_a_game(
    config: &ModelConfig,
    first_prompt: u64,
    moves: u64,
    measured: &Measured,
) -> Vec<Usage> {
    let model = &config.model;
    let protocol = config.protocol;
    let mean = |sum: u64| sum.checked_div(measured.calls);
    let reply = mean(measured.usage.output_tokens).unwrap_or_else(|| assumed_reply(model));
    let calls = match measured.moves {
        0 if protocol.uses_tools() => 2 * moves,
        0 => moves,
        measured_moves => (moves * measured.calls).div_ceil(measured_moves),
    };
    let call = |number: u64| {
        let turn = number * moves / calls;
        let pgn = TOKENS_PER_MOVE_OF_PGN * turn;
        let picture = if protocol.shows_pictures() { TOKENS_PER_PICTURE } else { 0 };
        let added = match (protocol.remembers(), protocol.uses_tools()) {
            (false, _) => pgn,
            (true, false) => turn * (TOKENS_KEPT_PER_TURN + pgn / 2 + picture),
            (true, true) => turn * TOKENS_KEPT_PER_TURN,
        };
        let assumed = (first_prompt + added).min(model.window.unwrap_or(u64::MAX));
        let output_tokens = reply.min(model.max_tokens.unwrap_or(u64::MAX));
        let mean = |sum| mean(sum).unwrap_or(0);
        match measured.whole_games {
            // Prompts grow, so those of a game's start say little.
            0 => Usage {
                input_tokens: assumed.max(mean(measured.usage.input_tokens)),
                output_tokens,
                ..Usage::default()
            },
            _ => Usage {
                input_tokens: mean(measured.usage.input_tokens),
                cache_read_tokens: mean(measured.usage.cache_read_tokens),
                cache_write_tokens: mean(measured.usage.cache_write_tokens),
                output_tokens,
                ..Usage::default()
            },
        }
    };
    (0..calls).map(call).collect()
}

/// In tokens, from the games of public runs at low, medium and high effort.
fn assumed_reply(model: &Model) -> u64 {
    let thinks_unasked = model.options.default_effort.filter(|effort| *effort != Effort::None);
    match model.effort.or(thinks_unasked) {
        _ if model.wire == Wire::Completions => 16,
        Some(Effort::None | Effort::Minimal) => 200,
        None => 1_000,
        Some(Effort::Low) => 1_400,
        Some(Effort::Medium) => 5_400,
        Some(Effort::High) => 13_000,
        Some(Effort::XHigh | Effort::Max) => 24_000,
    }
}

fn time_for_a_move(player: &PlayerConfig) -> Duration {
    match player {
        PlayerConfig::Engine(seat) => {
            Duration::from_millis(seat.limit.movetime_ms.unwrap_or(ENGINES_MOVE_MS))
        }
        _ => BOTS_MOVE,
    }
}
