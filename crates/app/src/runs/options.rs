use std::{path::PathBuf, time::Duration};

use plyground_arena::{
    play::{Cast, Starts},
    records::{Plan, Purpose, RunKind},
};
use plyground_game::{Setup, Variant, rules};
use plyground_players::{ModelDefaults, PlayerConfig, Protocol, Resolver};
use plyground_sandbox::Sandbox;
use plyground_store::Caps;

use crate::{App, Result, keys::Credentials, settings::Settings, tag::Tag};

/// How long to wait for the flex tier. It can be out of capacity for a long while, and those who ask
/// for it are in no hurry.
const FLEX_PATIENCE: Duration = Duration::from_secs(4 * 3600);

/// The options of any run. Each that is unset has the default of its command.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// What holds for every model, unless its spec says otherwise.
    pub models: ModelDefaults,
    pub credentials: Credentials,
    pub budgets: Caps,
    /// How long to wait for a failing provider.
    pub patience: Option<Duration>,
    /// Games at once.
    pub concurrency: Option<usize>,
    pub seed: Option<u64>,
    pub max_plies: Option<u32>,
    pub variant: Option<Variant>,
    pub stockfish: Option<PathBuf>,
    /// What to tag the run with.
    pub tags: Vec<Tag>,
    /// Only plan the run, and say what it should cost.
    pub dry_run: bool,
}

impl RunOptions {
    /// The models' defaults, under `protocol` unless another is named.
    pub(crate) fn defaults(&self, protocol: Protocol) -> ModelDefaults {
        ModelDefaults {
            protocol: self.models.protocol.or(Some(protocol)),
            key_variable: self.credentials.api_key_env.clone(),
            ..self.models.clone()
        }
    }

    pub(crate) fn setup(&self) -> Setup {
        let max_plies = self.max_plies.unwrap_or(rules::DEFAULT_MAX_PLIES);
        Starts::in_variant(self.variant(), Setup { max_plies, ..Setup::default() })
    }

    pub(crate) fn variant(&self) -> Variant {
        self.variant.unwrap_or_default()
    }

    /// The run's seed, and these options with it settled: for games that depend on it.
    pub(super) fn seeded(&self) -> (u64, RunOptions) {
        let seed = self.seed.unwrap_or_else(|| Plan::new(Purpose::Match).seed);
        (seed, RunOptions { seed: Some(seed), ..self.clone() })
    }

    pub(crate) fn plan(
        &self,
        settings: &Settings,
        players: &[PlayerConfig],
        kind: RunKind<'_>,
    ) -> Plan {
        let usual = Plan::new(kind.purpose());
        Plan {
            seed: self.seed.unwrap_or(usual.seed),
            concurrency: self.concurrency.unwrap_or_else(|| Cast::default_concurrency(players)),
            patience: self.patience_with(players, usual.patience),
            own_caps: self.budgets,
            default_caps: settings.caps(),
            ..usual
        }
    }

    /// The patience that is set, else `usual`, or longer if a player waits for the flex tier.
    pub(super) fn patience_with(&self, players: &[PlayerConfig], usual: Duration) -> Duration {
        let mut models = players.iter().filter_map(PlayerConfig::as_model);
        let is_flex = models.any(|config| config.model.options.is_flex());
        self.patience.unwrap_or(if is_flex { usual.max(FLEX_PATIENCE) } else { usual })
    }
}

impl App {
    /// Reads specs under a run's options, and under `protocol` unless they name another.
    pub(crate) fn resolver(&self, options: &RunOptions, protocol: Protocol) -> Result<Resolver> {
        self.settings.resolver(options.defaults(protocol), options.stockfish.clone())
    }

    /// The sandbox for what models wrote, unless the user wants it `unconfined`.
    pub(super) fn sandbox(&self, options: &RunOptions, unconfined: bool) -> Sandbox {
        if unconfined { Sandbox::Off } else { self.settings.sandbox(options.stockfish.clone()) }
    }
}
