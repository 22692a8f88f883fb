use std::{sync::Arc, time::Duration};

use plyground_engine::Bot;
use plyground_game::{Game, Setup, Side, Variant};
use plyground_llm::{Client, Conversation, Network, Provider, Responder, Secret};

use crate::{
    EngineSeat, Identities, ModelConfig, Moderator, Player, PlayerConfig,
    bot::BotPlayer,
    command::Command,
    engine::{EngineEntrant, EnginePlayer},
    model::{ModelEntrant, ModelPlayer},
    scripted,
};

/// A player in a run: its configuration, and what its games share, such as processes or a client.
#[derive(Clone)]
pub struct Entrant {
    config: Arc<PlayerConfig>,
    kind: Kind,
}

#[derive(Clone)]
enum Kind {
    Model(Arc<ModelEntrant>),
    Engine(Arc<EngineEntrant>),
    Bot(Bot),
    Person,
}

/// What a player turned out to be once it was started.
pub struct Introduction {
    pub config: PlayerConfig,
    pub warning: Option<String>,
    /// An engine's file is not the one that its run began with.
    pub was_replaced: bool,
}

impl Entrant {
    pub fn model(
        config: ModelConfig,
        key: Option<Secret>,
        network: &Network,
        patience: Duration,
    ) -> Result<Entrant, String> {
        if config.model.provider == Provider::Scripted {
            return Ok(Entrant::stand_in(config, scripted::respond));
        }
        if let Some(line) = config.model.options.command.clone() {
            let client = Client::through(config.model.clone(), Box::new(Command(line)), patience);
            return Ok(Entrant::with_client(config, client));
        }
        let client = Client::new(config.model.clone(), key, network, patience);
        Ok(Entrant::with_client(config, client.map_err(|failure| failure.message)?))
    }

    /// A model whose calls go to a function.
    pub fn stand_in(config: ModelConfig, responder: Responder) -> Entrant {
        let client = Client::in_process(config.model.clone(), responder);
        Entrant::with_client(config, client)
    }

    fn with_client(config: ModelConfig, client: Client) -> Entrant {
        Entrant {
            config: Arc::new(PlayerConfig::Model(Box::new(config.clone()))),
            kind: Kind::Model(Arc::new(ModelEntrant::new(config, client))),
        }
    }

    /// At most `processes` copies of it run at once.
    pub fn engine(seat: EngineSeat, identities: &Identities, processes: usize) -> Entrant {
        Entrant {
            config: Arc::new(PlayerConfig::Engine(seat.clone())),
            kind: Kind::Engine(Arc::new(EngineEntrant::new(seat, identities.clone(), processes))),
        }
    }

    pub fn bot(name: String, bot: Bot) -> Entrant {
        Entrant { config: Arc::new(PlayerConfig::Bot { name, bot }), kind: Kind::Bot(bot) }
    }

    pub fn person(idle_after: Option<Duration>) -> Entrant {
        Entrant { config: Arc::new(PlayerConfig::Person { idle_after }), kind: Kind::Person }
    }

    /// As it was given. An engine's is complete only after [`Entrant::introduce`].
    pub fn config(&self) -> &PlayerConfig {
        &self.config
    }

    pub fn client(&self) -> Option<&Client> {
        match &self.kind {
            Kind::Model(model) => Some(&model.client),
            _ => None,
        }
    }

    /// Starts an engine, once, and checks its settings against what it accepts.
    pub async fn introduce(&self) -> Result<Introduction, String> {
        let Kind::Engine(engine) = &self.kind else {
            return Ok(Introduction {
                config: self.config().clone(),
                warning: None,
                was_replaced: false,
            });
        };
        let started = engine.start().await?;
        Ok(Introduction {
            config: PlayerConfig::Engine(started.seat.clone()),
            warning: started.warning.clone(),
            was_replaced: started.was_replaced,
        })
    }

    /// What an engine did when probed, if it cannot be given a game that starts as `setup` does.
    pub async fn why_it_cannot_start_from(&self, setup: &Setup) -> Option<String> {
        let Kind::Engine(engine) = &self.kind else { return None };
        let started = engine.start().await.ok()?;
        let misread = started.pool.why_it_cannot_start_from(setup).await?;
        Some(format!("{} {misread}", started.seat.name()))
    }

    /// Refuses an engine that does not know a variant's rules. It is started to find that out.
    pub async fn check_variant(&self, variant: Variant) -> Result<(), String> {
        let Kind::Engine(engine) = &self.kind else { return Ok(()) };
        if variant == Variant::Standard || engine.start().await?.identity.plays(variant) {
            return Ok(());
        }
        Err(format!(
            "{} has no UCI_Chess960 option, so it cannot play {variant}",
            self.config.name()
        ))
    }

    /// `None` for a person, who is not asked but waited for.
    pub fn seat(
        &self,
        game_id: i64,
        side: Side,
        seed: u64,
        moderator: &Moderator,
    ) -> Option<Box<dyn Player>> {
        Some(match &self.kind {
            Kind::Model(model) => {
                Box::new(ModelPlayer::new(model.clone(), side, seed, moderator.clone()))
            }
            Kind::Engine(engine) => Box::new(EnginePlayer::new(engine.clone(), game_id)),
            Kind::Bot(bot) => Box::new(BotPlayer { bot: *bot, seed }),
            Kind::Person => return None,
        })
    }

    /// What a model is sent first in a game that it opens.
    pub fn first_request(&self, setup: &Setup) -> Option<Conversation> {
        let Kind::Model(model) = &self.kind else { return None };
        let mut game = Game::new(setup.clone());
        let mut player = ModelPlayer::new(model.clone(), game.turn(), 0, Moderator::default());
        player.prompt(&mut game).ok().cloned()
    }
}
