use std::time::Duration;

use plyground_game::Setup;
use plyground_meter::Usd;
use plyground_players::ModelDefaults;
use serde::{Deserialize, Serialize};

/// The plan of a tournament, or of a challenge.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TournamentPlan {
    pub format: Format,
    /// The games of each pair, with both colours. A pool may have no limit.
    pub games_per_pair: Option<u32>,
    /// The rounds of a Swiss. `None` for enough to find a winner.
    pub rounds: Option<u32>,
    pub filter: Option<FieldFilter>,
    /// The settings of the models that the filter lets in.
    pub defaults: ModelDefaults,
    pub setup: Setup,
    /// A game whose provider has failed for this long is unscored.
    pub give_up_after: Duration,
}

/// How a tournament's games are drawn.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Format {
    RoundRobin,
    Swiss,
    /// The first player meets each of the others.
    Gauntlet,
    /// It takes in new players, and never ends.
    Pool,
}

/// Which of OpenRouter's models enter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FieldFilter {
    pub free: bool,
    /// Dollars per million tokens, in and out alike.
    pub max_price: Option<Usd>,
    /// Any of these, such as `openai`. Empty for all.
    pub vendors: Vec<String>,
    pub reasoning: bool,
    pub min_context: Option<u64>,
}
