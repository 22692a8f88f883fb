//! How to start a run again.

use plyground_game::{Setup, Variant};
use plyground_llm::Provider;
use plyground_players::PlayerConfig;

use crate::{play::Starts, records::Plan};

/// The command and the settings that would start the same run again.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recipe {
    /// The command, and any name that follows it.
    pub command: Vec<String>,
    /// Each setting's name, and its value unless it is a switch.
    pub settings: Vec<(&'static str, Option<String>)>,
}

impl Recipe {
    pub(super) fn new(command: &[&str]) -> Recipe {
        Recipe {
            command: command.iter().map(|word| (*word).to_owned()).collect(),
            settings: Vec::new(),
        }
    }

    pub(super) fn set(self, name: &'static str, value: impl ToString) -> Recipe {
        self.each(name, [value])
    }

    /// The setting once for each value, so not at all for `None`.
    pub(super) fn each(
        mut self,
        name: &'static str,
        values: impl IntoIterator<Item = impl ToString>,
    ) -> Recipe {
        self.settings.extend(values.into_iter().map(|value| (name, Some(value.to_string()))));
        self
    }

    pub(super) fn switch(mut self, name: &'static str, is_on: bool) -> Recipe {
        self.settings.extend(is_on.then_some((name, None)));
        self
    }

    /// Adds what all runs with games share. `setup` is that of the plan, or of any game.
    pub(super) fn playing(self, plan: &Plan, setup: &Setup) -> Recipe {
        self.each("variant", Some(setup.variant()).filter(|variant| *variant != Variant::Standard))
            .each("openings-file", Starts::file_of(setup).map(|(file, _)| file))
            .set("max-plies", setup.max_plies)
            .set("seed", plan.seed)
            .set("concurrency", plan.concurrency)
    }

    /// Adds the budgets, and what holds for models but has no place in a spec.
    pub(super) fn paying(self, plan: &Plan, players: &[PlayerConfig]) -> Recipe {
        let models = || players.iter().filter_map(PlayerConfig::as_model);
        // No catalogue has the prices of a user's own server.
        let mut own = models().filter(|config| config.model.provider == Provider::Custom);
        let price = own.find_map(|config| config.model.price.as_ref()).map(|price| {
            let rates = price.rates;
            let amounts =
                [Some(rates.input), Some(rates.output), rates.cache_read, rates.cache_write];
            let amounts =
                amounts.into_iter().map_while(|amount| Some(amount?.as_f64().to_string()));
            amounts.collect::<Vec<_>>().join(",")
        });
        let caps = plan.own_caps;
        let budgets = [
            ("budget", caps.run),
            ("game-budget", caps.game),
            ("call-budget", caps.call),
            ("day-budget", caps.day),
        ];
        let budgeted = budgets
            .into_iter()
            .fold(self, |recipe, (name, cap)| recipe.each(name, cap.map(|cap| cap.as_f64())));
        budgeted
            .each("price", price)
            .each(
                "prompt-file",
                models().any(|config| config.custom_prompt.is_some()).then_some("prompt.txt"),
            )
            .switch("no-stream", models().any(|config| !config.model.stream))
    }
}
