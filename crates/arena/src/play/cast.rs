use std::{num::NonZero, thread::available_parallelism};

use plyground_forge::respond_as_scripted;
use plyground_game::{Setup, Variant};
use plyground_llm::{Network, Provider, Secret};
use plyground_players::{Entrant, Identities, ModelConfig, PlayerConfig};
use plyground_store::{Caps, NewEntrant};

use crate::{ArenaError, Error, catalogue::Equipped, problem::setting, records::Plan, words};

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
    /// A cast of players that are taken to be equipped. [`Cast::of`] makes sure.
    pub fn new(
        configs: Vec<PlayerConfig>,
        plan: &Plan,
        keys: KeyLookup<'_>,
    ) -> Result<Cast, ArenaError> {
        Cast::sharing(&Network::default(), configs, plan, keys)
    }

    /// A cast that can keep the plan's budgets.
    pub fn of(players: &[Equipped], plan: &Plan, keys: KeyLookup<'_>) -> Result<Cast, Error> {
        Cast::new(Equipped::configs(players), plan, keys)?.within(&plan.caps())
    }

    /// A cast that can be estimated, but makes no calls.
    pub fn without_keys(configs: Vec<PlayerConfig>, plan: &Plan) -> Result<Cast, ArenaError> {
        Cast::new(configs, plan, &|_| Ok(None))
    }

    /// A cast that shares its connections and rate limits with others of the same `network`.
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

    /// Refuses an engine that does not know a variant's rules.
    pub async fn check_variant(&self, variant: Variant) -> Result<(), Error> {
        for entrant in &self.entrants {
            let advice = || words!["leave it out, or drop ", setting("variant")];
            entrant
                .check_variant(variant)
                .await
                .map_err(|cause| Error::bad_input(cause, advice()))?;
        }
        Ok(())
    }

    /// [`Cast::within`], with its error as one text.
    pub fn check_caps(&self, caps: &Caps) -> Result<(), ArenaError> {
        Ok(self.clone().within(caps).map(drop)?)
    }

    /// The same cast, unless a cap could not be enforced, or not one call could be made under it.
    pub fn within(self, caps: &Caps) -> Result<Cast, Error> {
        let Some((scope, cap)) = caps.iter().min_by_key(|(_, cap)| *cap) else { return Ok(self) };
        for entrant in &self.entrants {
            let Some((client, request)) =
                entrant.client().zip(entrant.first_request(&Setup::default()))
            else {
                continue;
            };
            let name = entrant.config().name();
            if client.model().price.is_none() {
                return Err(Error::bad_input(
                    format!(
                        "the {scope} budget of {cap} cannot be kept, because the price of {name} is unknown"
                    ),
                    words![
                        "give it with ",
                        setting("price"),
                        " IN,OUT (dollars per million tokens)"
                    ],
                ));
            }
            if let Some(minimum) = client.cost_ceiling(&request).filter(|minimum| *minimum > cap) {
                let minimum = minimum.rounded_up();
                return Err(Error::bad_input(
                    format!(
                        "the {scope} budget of {cap} is too small for one call to {name}: the minimum is {minimum}"
                    ),
                    words!["raise the budget, or lower ", setting("max-tokens")],
                ));
            }
        }
        Ok(self)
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

/// How many cores this process may use.
pub fn cores() -> usize {
    available_parallelism().map_or(1, NonZero::get)
}
