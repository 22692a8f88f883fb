use std::time::Duration;

use plyground_arena::{
    kinds::Outlook,
    play::{Cast, UsualGame},
    records::{Format, Plan, TournamentPlan},
};
use plyground_meter::Usd;
use plyground_players::PlayerConfig;
use plyground_store::Store;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::{Result, runs::Marked};

/// Who would enter a tournament, and what it would cost. An endless pool is priced by the round.
#[derive(Debug)]
#[non_exhaustive]
pub struct Field {
    pub players: Vec<FieldEntry>,
    pub format: Format,
    pub is_endless: bool,
    pub planned_games: usize,
    /// `None` if a price is unknown.
    pub cost: Option<Usd>,
    /// On one worker.
    pub time: Duration,
    pub games_within_budget: Option<usize>,
}

/// One player of a field. Its prices are for a million tokens.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct FieldEntry {
    pub name: String,
    pub input_price: Option<Usd>,
    pub output_price: Option<Usd>,
    pub window: Option<u64>,
    /// Its own side of one game.
    pub estimated_cost_per_game_usd: Option<Usd>,
}

impl Field {
    pub(super) async fn of(
        store: &Store,
        plan: &Plan,
        rules: &TournamentPlan,
        field: Vec<PlayerConfig>,
    ) -> Result<Field> {
        let priced =
            TournamentPlan { games_per_pair: rules.games_per_pair.or(Some(2)), ..rules.clone() };
        let games = priced.games_of(field.len()).unwrap_or_default();
        let size = field.len() as u64;
        let mut players = Vec::new();
        let mut total = Some(Usd::ZERO);
        let mut time = Duration::ZERO;
        for (at, entrant) in Cast::without_keys(field, plan)?.entrants().iter().enumerate() {
            // Its own games, as a fraction.
            let (times, over) = match (rules.format, at) {
                (Format::Gauntlet, 0) => (games as u64, 1),
                (Format::Gauntlet, _) => (games as u64, size - 1),
                _ => (2 * games as u64, size),
            };
            let usual = UsualGame::of(store, entrant, &rules.setup).await?;
            let cost = usual.estimate().cost;
            total = total.zip(cost).map(|(total, cost)| total + cost.scaled(times, over));
            time += usual.time.mul_f64(times as f64 / over as f64);
            players.push(FieldEntry::new(entrant.config(), cost));
        }
        Ok(Field {
            players,
            format: rules.format,
            is_endless: rules.games_per_pair.is_none(),
            planned_games: games,
            cost: total,
            time: time / plan.concurrency.min(games).max(1) as u32,
            games_within_budget: Outlook::games_within(plan, games, total),
        })
    }
}

impl FieldEntry {
    fn new(player: &PlayerConfig, cost: Option<Usd>) -> FieldEntry {
        let model = player.as_model().map(|config| &config.model);
        let rates = model.and_then(|model| model.price.as_ref()).map(|price| price.rates);
        FieldEntry {
            name: player.name(),
            input_price: rates.map(|rates| rates.input),
            output_price: rates.map(|rates| rates.output),
            window: model.and_then(|model| model.window),
            estimated_cost_per_game_usd: cost,
        }
    }
}

/// These fields are a public contract: add, never rename.
impl Serialize for Field {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = json!({
            "players": self.players,
            "planned_games": self.planned_games,
            "estimated_cost_usd": self.cost,
            "estimated_seconds": self.time.as_secs_f64().ceil(),
            "games_within_budget": self.games_within_budget,
        });
        Marked::new(&fields).serialize(serializer)
    }
}
