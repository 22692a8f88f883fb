//! One queued run as one worker sees it: which of its players this machine can seat.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use plyground_llm::Network;
use plyground_players::{Entrant, PlayerConfig};
use plyground_store::EntrantId;
use tokio_util::sync::CancellationToken;

use super::{WorkerOptions, trouble::Unattended};
use crate::{
    ArenaError,
    play::{Arena, Cast, Context},
    queue::{Tournament, TournamentEntrant},
    records::Plan,
};

/// How long a player that fails here is left to others. The operator may have mended a key or a server by then.
const AVOIDED_FOR: Duration = Duration::from_secs(300);

pub(super) struct Host {
    pub(super) context: Arc<Context>,
    pub(super) tournament: Tournament,
    /// For each player that was looked at: nothing if it is seated, else why not and since when.
    obstacles: HashMap<EntrantId, Option<(String, Instant)>>,
}

impl Host {
    pub(super) fn new(
        arena: &Arena,
        tournament: Tournament,
        options: &WorkerOptions<'_>,
        drain: &CancellationToken,
    ) -> Host {
        let mut plan = Plan {
            concurrency: options.concurrency.unwrap_or(tournament.plan.concurrency),
            default_caps: options.caps.or(tournament.plan.default_caps),
            ..tournament.plan.clone()
        };
        plan.own_caps.day = plan.caps().day.into_iter().chain(options.day_cap).min();
        let policy = Unattended { give_up_after: tournament.rules.give_up_after };
        let context =
            Context::new(arena, tournament.run.id, plan, drain.clone()).with_policy(policy);
        Host { context: Arc::new(context), tournament, obstacles: HashMap::new() }
    }

    pub(super) fn has_a_person(&self) -> bool {
        self.tournament.entrants.iter().any(|entrant| entrant.config.is_person())
    }

    /// Whether its plan and seated players are still those of `now`.
    pub(super) fn still_fits(&self, now: &Tournament) -> bool {
        let mut pairs = self.tournament.entrants.iter().zip(&now.entrants);
        self.tournament.run.plan == now.run.plan && pairs.all(|(old, new)| old.config == new.config)
    }

    /// Tries to seat each player that is new, or has been avoided for a while.
    pub(super) async fn seat_players(&mut self, network: &Network, options: &WorkerOptions<'_>) {
        for entrant in &self.tournament.entrants {
            let known = self.obstacles.get(&entrant.id);
            let is_due =
                |(_, since): &(_, Instant)| since.elapsed() > AVOIDED_FOR && !options.until_idle;
            if known.is_some_and(|obstacle| !obstacle.as_ref().is_some_and(is_due)) {
                continue;
            }
            let obstacle = match self.start(entrant, network, options).await {
                Ok(started) => {
                    self.context.seat(entrant.id, started);
                    None
                }
                Err(why) => {
                    if known.is_none() && entrant.enrolment.era == self.tournament.era() {
                        tracing::warn!(
                            run = self.context.id.0,
                            "this worker leaves {}'s games to others: {why}",
                            entrant.config.name()
                        );
                    }
                    Some((why.to_string(), Instant::now()))
                }
            };
            self.obstacles.insert(entrant.id, obstacle);
        }
    }

    /// Leaves a player to other workers. Its key or address fails here, though it may work on another machine.
    pub(super) fn avoid(&mut self, player: EntrantId, why: String) {
        // A single game backs off by itself, and an admin can have it tried at once.
        if !self.tournament.kind().is_challenge() {
            self.obstacles.insert(player, Some((why, Instant::now())));
        }
    }

    pub(super) fn avoided(&self) -> Vec<EntrantId> {
        self.obstacles
            .iter()
            .filter(|(_, obstacle)| obstacle.is_some())
            .map(|(id, _)| *id)
            .collect()
    }

    /// Why one of its current players cannot be seated, if any cannot.
    pub(super) fn first_obstacle(&self) -> Option<&str> {
        let mut current = self
            .tournament
            .of_era(self.tournament.era())
            .filter(|entrant| entrant.enrolment.withdrawn.is_none());
        current.find_map(|entrant| Some(self.obstacles.get(&entrant.id)?.as_ref()?.0.as_str()))
    }

    async fn start(
        &self,
        entrant: &TournamentEntrant,
        network: &Network,
        options: &WorkerOptions<'_>,
    ) -> Result<Entrant, ArenaError> {
        let mut config = entrant.config.clone();
        let era = entrant.enrolment.era;
        match &mut config {
            PlayerConfig::Model(model) if model.version.major != model.protocol.version().major => {
                return Err(ArenaError::Setup(format!(
                    "this release cannot play era {era} of the {} protocol",
                    model.chosen_protocol()
                )));
            }
            PlayerConfig::Engine(seat) if seat.is_stockfish && !seat.program.path.exists() => {
                seat.program.path = options.stockfish.clone().unwrap_or(seat.program.path.clone());
            }
            _ => {}
        }
        let cast = Cast::sharing(network, vec![config], &self.context.plan, options.keys)?;
        cast.check_caps(&self.context.plan.caps())?;
        let started = cast.entrants()[0].clone();
        match started.introduce().await.map_err(ArenaError::Setup)?.was_replaced {
            true => Err(ArenaError::Setup(format!(
                "the program of {} is not the build that entered; put that back, or withdraw the player",
                entrant.config.name()
            ))),
            false => Ok(started),
        }
    }
}
