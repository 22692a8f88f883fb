//! Which leaderboard a game belongs on, and whether it counts there.

use plyground_game::{BySide, Setup, rules};
use plyground_llm::Provider;
use plyground_players::{ModelConfig, PlayerConfig};

pub const ENGINES_BOARD: &str = "engines";

pub(crate) struct Ranking {
    pub(crate) board: String,
    pub(crate) era: u32,
    pub(crate) unranked: Option<String>,
}

impl Ranking {
    pub(crate) fn of(players: BySide<&PlayerConfig>, setup: &Setup) -> Ranking {
        let models: Vec<&ModelConfig> =
            [players.white, players.black].into_iter().filter_map(PlayerConfig::as_model).collect();
        let mixed = models.windows(2).any(|pair| pair[0].protocol != pair[1].protocol);
        let other_limit = !models.is_empty() && setup.max_plies != rules::DEFAULT_MAX_PLIES;
        let is_scripted = |model: &ModelConfig| model.model.provider == Provider::Scripted;
        let meets_stand_in =
            models.windows(2).any(|pair| is_scripted(pair[0]) != is_scripted(pair[1]));
        let unranked = [
            models.iter().find_map(|model| model.why_unranked()),
            mixed.then_some("the players use different protocols"),
            meets_stand_in.then_some("a real model played the stand-in"),
            setup.fen.as_ref().map(|_| "it began from a set-up position"),
            other_limit.then_some("the move limit was changed"),
        ];
        Ranking {
            board: models
                .first()
                .map_or(ENGINES_BOARD.to_owned(), |model| model.protocol.to_string()),
            era: models.first().map_or(1, |model| model.version.major),
            unranked: unranked.into_iter().flatten().next().map(str::to_owned),
        }
    }
}
