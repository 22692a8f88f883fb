//! Single games that a guest starts, on the site or over MCP.
//!
//! Each is the smallest tournament, a gauntlet of one game. So any worker plays it, under the same
//! budgets and cooldowns, and it outlives the process that took the request.

use std::time::Duration;

use plyground_game::{BySide, Setup, Side, StartPosition, TimeControl, Timing};
use plyground_meter::Usd;
use plyground_players::{ModelDefaults, Offer, PERSON, PlayerConfig, Protocol, Resolver, Spec};
use plyground_store::{Caps, GameId, NewChallenge, OverQuota, Quota, Store, StoreError, UserId};

use super::Recruiter;
use crate::{
    play::{Cast, Refusal, new_game, stored_form},
    records::{Format, Plan, Purpose, TournamentPlan},
};

/// When a failing game is given up. Nobody waits for as long as a tournament would.
const GIVE_UP_AFTER: Duration = Duration::from_secs(3_600);
const PATIENCE: Duration = Duration::from_secs(60);

/// Where guests start games.
pub struct Lobby {
    pub store: Store,
    pub recruiter: Recruiter,
    /// The models on offer, as the operator wrote them. A name that ends in `*` stands for the catalogue's that begin so.
    pub offered: Vec<Spec>,
    pub caps: Caps,
    pub idle_after: Duration,
}

/// A game that a guest asks for.
pub struct Challenge {
    /// A guest's specs. `human` is the challenger.
    pub players: BySide<String>,
    /// By default, on if a person meets a model that can talk.
    pub chat: Option<bool>,
    pub fen: Option<StartPosition>,
    /// The person's clock.
    pub clock: Option<TimeControl>,
}

/// Who asks for a game.
pub struct Challenger {
    pub name: String,
    pub user: Option<UserId>,
    /// `None` for the operator's own.
    pub quota: Option<Quota>,
}

impl Lobby {
    pub const COMMAND: &str = TournamentPlan::COMMAND_OF_A_CHALLENGE;

    pub async fn offer(&self) -> Result<Offer, StoreError> {
        let (patterns, mut specs): (Vec<_>, Vec<_>) =
            self.offered.iter().cloned().partition(|spec| spec.name().ends_with('*'));
        if !patterns.is_empty() {
            let fits = |id: &str| {
                patterns.iter().any(|pattern| id.starts_with(pattern.name().trim_end_matches('*')))
            };
            let entries = self.recruiter.catalogue.entries().await?;
            let fitting = entries.iter().filter(|entry| {
                entry.listed && entry.why_not_tool_play().is_none() && fits(&entry.listing.id)
            });
            specs.extend(fitting.filter_map(|entry| entry.listing.id.parse().ok()));
        }
        Ok(Offer(specs))
    }

    pub async fn open(
        &self,
        challenge: Challenge,
        challenger: Challenger,
    ) -> Result<GameId, Refusal> {
        let setup = challenge.setup()?;
        let rules = TournamentPlan {
            format: Format::Gauntlet,
            games_per_pair: Some(1),
            rounds: None,
            filter: None,
            defaults: ModelDefaults { protocol: Some(Protocol::Tools), ..ModelDefaults::default() },
            setup: setup.clone(),
            give_up_after: GIVE_UP_AFTER,
        };
        let players = self.seat(&challenge, &rules.defaults).await?;
        let mut plan = Plan {
            patience: PATIENCE,
            default_caps: self.caps,
            ..Plan::new(Purpose::Tournament(Box::new(rules)))
        };
        let cast = Cast::without_keys(players, &plan)?;
        let least = self.cost_of_a_call(&cast, &setup, challenger.quota.is_some())?;
        cast.check_caps(&self.caps)?;
        self.check_that_calls_can_be_made(&cast, least).await?;
        let players = cast.introduce().await?;

        let entrant = |at: usize| {
            let mut entrant = stored_form(&players[at]);
            if players[at].is_person() {
                entrant.name = challenger.name.clone();
            }
            entrant
        };
        let new = NewChallenge {
            name: format!("challenge#{:016x}", rand::random::<u64>()),
            command: Lobby::COMMAND,
            entrants: [0, 1].map(entrant),
            game: new_game(
                1,
                BySide { white: (0, &players[0]), black: (1, &players[1]) },
                setup,
                plan.seed_of(1),
            ),
            user: challenger.user,
            quota: challenger.quota,
            least,
            most: self.caps.game,
            plan: Box::new(move |budget| {
                plan.own_caps.game = budget;
                serde_json::json!(plan)
            }),
        };
        self.store.queue_challenge(new).await?.map_err(|over| {
            Refusal::TooMany(match over {
                OverQuota::Games(games) => format!("you have started your {games} games of today; come back after midnight UTC"),
                OverQuota::Dollars(usd) => format!("too little of your {usd} of today is left for this model; finish any other game, or play a bot"),
            })
        })
    }

    async fn seat(
        &self,
        challenge: &Challenge,
        defaults: &ModelDefaults,
    ) -> Result<Vec<PlayerConfig>, Refusal> {
        let offer = self.offer().await?;
        let resolver = Resolver { defaults: defaults.clone(), ..self.recruiter.resolver.clone() };
        let resolve = |side: Side| match challenge.players[side].trim() {
            PERSON => Ok(PlayerConfig::Person { idle_after: Some(self.idle_after) }),
            typed => offer
                .admit(typed)
                .and_then(|spec| resolver.resolve(&spec))
                .map_err(|error| Refusal::Invalid(error.to_string())),
        };
        let mut players = Side::BOTH.into_iter().map(resolve).collect::<Result<Vec<_>, _>>()?;
        let people = players.iter().filter(|player| player.is_person()).count();
        if people == 2 || people == 0 && challenge.clock.is_some() {
            return Err(Refusal::Invalid(
                "a game has at most one human, and only a human has a clock".to_owned(),
            ));
        }
        for player in &mut players {
            let chat = challenge.chat.unwrap_or(people == 1) && player.can_talk();
            if let PlayerConfig::Model(config) = player {
                config.chat = chat;
                self.recruiter.catalogue.equip(config).await?;
            }
        }
        Ok(players)
    }

    /// Refuses a game that could make no call now. It would wait, and hold its user's quota meanwhile.
    async fn check_that_calls_can_be_made(&self, cast: &Cast, cost: Usd) -> Result<(), Refusal> {
        let today = self.store.spent_today().await?;
        if cast.entrants().iter().any(|entrant| entrant.client().is_some())
            && self.store.halt().await?.is_some()
        {
            Err(Refusal::NotAllowed("all models are halted for now; play a bot".to_owned()))
        } else if cost > Usd::ZERO
            && self.caps.day.is_some_and(|cap| today.spent + today.assumed + cost > cap)
        {
            Err(Refusal::TooMany(
                "today's budget is spent; play a bot, or come back after midnight UTC".to_owned(),
            ))
        } else {
            Ok(())
        }
    }

    /// The most that a first call can cost. A guest may spend only what a budget can bound.
    fn cost_of_a_call(&self, cast: &Cast, setup: &Setup, is_guest: bool) -> Result<Usd, Refusal> {
        let models = cast
            .entrants()
            .iter()
            .filter_map(|entrant| entrant.client().zip(entrant.first_request(setup)));
        let ceilings: Option<Vec<_>> =
            models.map(|(client, request)| client.cost_ceiling(&request)).collect();
        match ceilings.map(|all| all.into_iter().max().unwrap_or_default()) {
            Some(Usd::ZERO) => Ok(Usd::ZERO),
            Some(cost) if !is_guest => Ok(cost),
            None if !is_guest && self.caps == Caps::default() => Ok(Usd::ZERO),
            Some(cost) if self.caps.day.is_some() => Ok(cost),
            Some(_) => Err(Refusal::NotAllowed(
                "this model costs money, and the operator has set no day budget".to_owned(),
            )),
            None => Err(Refusal::NotAllowed(
                "this model's price is unknown, so no budget could be kept; it needs one under [prices]".to_owned(),
            )),
        }
    }
}

impl Challenge {
    fn setup(&self) -> Result<Setup, Refusal> {
        if self.clock.is_some_and(|control| !matches!(control, TimeControl::Clock { .. })) {
            return Err(Refusal::Invalid(
                "write the clock like 300000+3000, in milliseconds".to_owned(),
            ));
        }
        let patience_ms = PATIENCE.as_millis() as u64;
        let timing = |control| Timing {
            control,
            overhead_ms: 0,
            margin_ms: patience_ms,
            timeout_ms: patience_ms,
        };
        Ok(Setup { fen: self.fen.clone(), timing: self.clock.map(timing), ..Setup::default() })
    }
}
