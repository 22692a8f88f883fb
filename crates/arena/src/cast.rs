use std::{num::NonZero, thread::available_parallelism};

use plyground_forge::respond_as_scripted;
use plyground_game::Setup;
use plyground_llm::{Network, Provider, Secret};
use plyground_players::{Entrant, Identities, ModelConfig, PlayerConfig};
use plyground_store::{Caps, NewEntrant};

use crate::{ArenaError, Plan};

const HOSTED_CONCURRENCY: usize = 8;
/// Enough for each game of a usual run to keep its own process, and so its hash table.
const UNTIMED_PROCESSES: usize = 16;

/// Finds a model's key, or says how to give one.
pub type KeyLookup<'a> = &'a dyn Fn(&ModelConfig) -> Result<Option<Secret>, String>;

/// The players of a run, ready to be seated.
#[derive(Clone, Default)]
pub struct Cast {
    entrants: Vec<Entrant>,
}

impl Cast {
    pub fn new(
        configs: Vec<PlayerConfig>,
        plan: &Plan,
        keys: KeyLookup<'_>,
    ) -> Result<Cast, ArenaError> {
        Cast::sharing(&Network::default(), configs, plan, keys)
    }

    /// Casts with one `network` share their connections and rate limits.
    pub(crate) fn sharing(
        network: &Network,
        configs: Vec<PlayerConfig>,
        plan: &Plan,
        keys: KeyLookup<'_>,
    ) -> Result<Cast, ArenaError> {
        let identities = Identities::default();
        // Beside a model an engine is idle nearly all the time, so its games can share processes.
        let has_model = configs.iter().any(|config| config.as_model().is_some());
        let processes = |is_timed| match (has_model, is_timed) {
            (false, _) => plan.concurrency,
            (true, true) => plan.concurrency.min(cores()),
            (true, false) => plan.concurrency.min(cores().max(UNTIMED_PROCESSES)),
        };
        let entrant = |config| match config {
            PlayerConfig::Model(config) => {
                let key = keys(&config)?;
                Entrant::model(*config, key, network, plan.patience)
            }
            PlayerConfig::Engine(seat) => {
                let processes = processes(seat.limit.movetime_ms.is_some());
                Ok(Entrant::engine(seat, &identities, processes))
            }
            PlayerConfig::Bot { name, bot } => Ok(Entrant::bot(name, bot)),
            PlayerConfig::Person { idle_after } => Ok(Entrant::person(idle_after)),
        };
        let entrants = configs.into_iter().map(entrant).collect::<Result<_, _>>();
        Ok(Cast { entrants: entrants.map_err(ArenaError::Setup)? })
    }

    /// How many games to play at once when the user does not say.
    pub fn default_concurrency(configs: &[PlayerConfig]) -> usize {
        if configs.iter().any(PlayerConfig::is_person) {
            return 1;
        }
        let models = configs.iter().filter_map(PlayerConfig::as_model);
        let each =
            models.map(|config| if config.model.is_local() { 1 } else { HOSTED_CONCURRENCY });
        each.min().unwrap_or_else(cores)
    }

    /// The one model of a run in which it writes an engine.
    pub fn of_author(
        config: ModelConfig,
        plan: &Plan,
        keys: KeyLookup<'_>,
    ) -> Result<Cast, ArenaError> {
        match config.model.provider {
            Provider::Scripted => {
                Ok(Cast { entrants: vec![Entrant::stand_in(config, respond_as_scripted)] })
            }
            _ => Cast::new(vec![PlayerConfig::Model(Box::new(config))], plan, keys),
        }
    }

    pub fn entrants(&self) -> &[Entrant] {
        &self.entrants
    }

    /// Starts every engine and checks its settings. Returns each player as it turned out.
    pub async fn introduce(&self) -> Result<Vec<PlayerConfig>, ArenaError> {
        let mut configs = Vec::new();
        let mut warnings = Vec::new();
        for entrant in &self.entrants {
            let introduction = entrant.introduce().await.map_err(ArenaError::Setup)?;
            warnings.extend(introduction.warning);
            configs.push(introduction.config);
        }
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(configs)
    }

    /// Refuses a cap that could not be enforced, or under which not one call could be made.
    pub fn check_caps(&self, caps: &Caps) -> Result<(), ArenaError> {
        let Some((scope, cap)) = caps.iter().min_by_key(|(_, cap)| *cap) else { return Ok(()) };
        for entrant in &self.entrants {
            let Some((client, request)) =
                entrant.client().zip(entrant.first_request(&Setup::default()))
            else {
                continue;
            };
            let name = entrant.config().name();
            if client.model().price.is_none() {
                return Err(ArenaError::Setup(format!(
                    "the {scope} budget of {cap} cannot be kept, because the price of {name} is unknown; \
                     give it with --price IN,OUT (dollars per million tokens)"
                )));
            }
            if let Some(minimum) = client.cost_ceiling(&request).filter(|minimum| *minimum > cap) {
                return Err(ArenaError::Setup(format!(
                    "the {scope} budget of {cap} is too small for one call to {name}: the minimum is {}; \
                     raise the budget, or lower --max-tokens",
                    minimum.rounded_up()
                )));
            }
        }
        Ok(())
    }
}

pub(crate) fn stored_form(config: &PlayerConfig) -> NewEntrant {
    let json = serde_json::to_value(config).unwrap_or_default();
    NewEntrant {
        name: config.name(),
        contestant: config.contestant(),
        config: json,
        is_timed: config.is_timed(),
        endpoint: config.as_model().map(|config| config.model.endpoint()),
    }
}

pub(crate) fn cores() -> usize {
    available_parallelism().map_or(1, NonZero::get)
}
