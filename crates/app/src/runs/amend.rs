//! What may change when a run is taken up again, and what may not.

use std::collections::HashSet;

use plyground_arena::{
    catalogue::Equipped,
    kinds,
    kinds::Extension,
    problem::setting,
    records::{Fixture, Plan, StoredEntrant, StoredRun},
    words,
};
use plyground_game::BySide;
use plyground_llm::Provider;
use plyground_players::{ModelConfig, ModelDefaults, PlayerConfig};
use plyground_store::{GameFilter, GameRecord, Store};

use super::RunOptions;
use crate::{
    App, Error, Result,
    keys::{Credentials, is_served},
};

/// A stored run, as it is to go on.
pub(crate) struct Resumption {
    pub(crate) run: StoredRun,
    pub(crate) plan: Plan,
    pub(crate) players: Vec<Equipped>,
    pub(super) unfinished: Vec<Fixture>,
}

impl Resumption {
    pub(crate) async fn load(
        store: &Store,
        run: StoredRun,
        extension: Extension,
    ) -> Result<Resumption> {
        let id = run.id();
        let run = kinds::of(run.kind()).resumed(&run, extension)?;
        let plan = run.require_plan()?.clone();
        let entrants = StoredEntrant::of_run(store, id).await?;
        let players = entrants.iter().map(Equipped::of_entrant).collect::<Result<_, _>>()?;
        let place = |id| entrants.iter().position(|entrant| entrant.id == id).unwrap_or_default();
        let fixture = |game: GameRecord| Fixture {
            players: BySide::from_fn(|side| place(game.seats[side].entrant)),
            setup: game.setup,
        };
        let games = store.games(&GameFilter::unfinished_in(id)).await?;
        Ok(Resumption { run, plan, players, unfinished: games.into_iter().map(fixture).collect() })
    }

    pub(crate) fn configs(&self) -> impl Iterator<Item = &PlayerConfig> {
        self.players.iter().map(|player| &**player)
    }

    /// The first option that would change its players or its rules.
    fn contradicted_by(&self, options: &RunOptions) -> Option<&'static str> {
        let next = self.unfinished.first().map(|next| &next.setup);
        let setup = self.plan.rating().map(|rules| &rules.setup).or(next);
        let of_the_run = [
            ("seed", differs(&options.seed, &Some(self.plan.seed))),
            (
                "max-plies",
                setup.is_some_and(|own| differs(&options.max_plies, &Some(own.max_plies))),
            ),
            ("variant", setup.is_some_and(|own| differs(&options.variant, &Some(own.variant())))),
        ];
        let models = self.configs().filter_map(PlayerConfig::as_model);
        let of_models = models.flat_map(|model| contradictions(&options.models, model));
        of_the_run.into_iter().chain(of_models).find_map(|(name, differs)| differs.then_some(name))
    }
}

impl App {
    /// Makes the changes that `options` ask for, or refuses them.
    pub(crate) fn amend(&self, runs: &mut [Resumption], options: &RunOptions) -> Result {
        let models = runs.iter().flat_map(Resumption::configs).filter_map(PlayerConfig::as_model);
        let real = models.filter(|config| is_served(config));
        let servers: HashSet<_> = real.map(|config| &config.model.base_url).collect();
        if options.models.base_url.is_some() && servers.len() > 1 {
            let cause = words![setting("base-url"), " would move models of several servers"];
            return Err(Error::bad_input(cause, "name one run"));
        }
        runs.iter_mut().try_for_each(|run| self.amend_one(run, options))
    }

    fn amend_one(&self, resumption: &mut Resumption, options: &RunOptions) -> Result {
        if let Some(name) = resumption.contradicted_by(options) {
            let id = resumption.run.id();
            let cause = words![setting(name), " differs from what run {id} began with"];
            return Err(Error::bad_input(cause, "drop it, or start a new run"));
        }
        let Resumption { plan, players, .. } = resumption;
        let Credentials { api_key, api_key_env, .. } = &options.credentials;
        for player in &mut *players {
            match &mut **player {
                PlayerConfig::Model(config) if config.model.provider != Provider::Scripted => {
                    amend_model(&options.models, config);
                    let variable = api_key_env.clone().or(config.key_variable.take());
                    config.key_variable = variable.filter(|_| api_key.is_none());
                }
                PlayerConfig::Engine(seat)
                    if seat.is_stockfish
                        && (options.stockfish.is_some() || !seat.program.path.exists()) =>
                {
                    seat.program.path = self.stockfish(options.stockfish.clone())?;
                }
                _ => {}
            }
        }
        let is_newly_flex = options.models.options.is_flex();
        let newly_flex = if is_newly_flex { Equipped::configs(players) } else { Vec::new() };
        plan.patience = options.patience_with(&newly_flex, plan.patience);
        plan.concurrency = options.concurrency.unwrap_or(plan.concurrency);
        plan.own_caps = options.budgets.or(plan.own_caps);
        plan.default_caps = self.settings.caps().or(plan.default_caps);
        Ok(())
    }
}

/// The settings that define a contestant, and whether each was given another value than it has.
fn contradictions(given: &ModelDefaults, config: &ModelConfig) -> [(&'static str, bool); 7] {
    // Compared as the model would get them, which is how they were stored.
    let mut asked = config.model.clone();
    asked.effort = given.effort;
    asked.temperature = given.temperature;
    asked.apply_quirks();
    let stored_params: Vec<_> = config.model.options.params.iter().collect();
    [
        (
            "provider",
            config.model.provider != Provider::Scripted
                && differs(&given.provider, &Some(config.model.provider)),
        ),
        (
            "protocol",
            differs(
                &given.chosen_protocol().map(|given| given.to_string()),
                &Some(config.chosen_protocol().to_string()),
            ),
        ),
        ("reasoning-effort", differs(&asked.effort, &config.model.effort)),
        ("temperature", differs(&asked.temperature, &config.model.temperature)),
        ("max-tokens", differs(&given.max_tokens, &config.model.max_tokens)),
        ("param", given.options.params.iter().any(|param| !stored_params.contains(&param))),
        ("prompt-file", differs(&given.custom_prompt, &config.custom_prompt)),
    ]
}

fn differs<T: PartialEq>(given: &Option<T>, stored: &Option<T>) -> bool {
    given.is_some() && given != stored
}

fn amend_model(given: &ModelDefaults, config: &mut ModelConfig) {
    let model = &mut config.model;
    model.base_url = given.base_url.clone().unwrap_or(model.base_url.clone());
    if given.price.is_some() {
        model.price = given.price.clone();
        model.options.tier_prices.clear();
    }
    let tier = given.options.tier.filter(|_| model.provider.may_have_flex());
    model.options.tier = tier.or(model.options.tier);
    model.options.idle_timeout = given.options.idle_timeout.or(model.options.idle_timeout);
    model.window = given.context_window.or(model.window);
    model.timeout_seconds = given.timeout_seconds.unwrap_or(model.timeout_seconds);
    model.stream &= !given.no_stream;
}
