use std::time::Duration;

use plyground_arena::{
    catalogue::Equipped,
    kinds::TournamentOverview,
    play::Cast,
    problem::{command, setting},
    queue::{Blueprint, Cron},
    records::{FieldFilter, Format, Plan, RunKind, TournamentPlan, timestamp},
    words,
};
use plyground_players::{PlayerConfig, Protocol};
use serde::Serialize;

use super::{Field, ScheduleView};
use crate::{
    App, Error, Result,
    keys::needs_key,
    runs::{RunOptions, name_engines_apart},
};

const LONGEST_NAME: usize = 80;

/// What a tournament is to be.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TournamentOptions {
    pub format: Format,
    /// The specs of the players who are named.
    pub players: Vec<String>,
    /// Which of OpenRouter's models enter besides.
    pub filter: Option<FieldFilter>,
    /// By default, as is usual in the format.
    pub games_per_pair: Option<u32>,
    /// The rounds of a Swiss. By default, enough to find a winner.
    pub rounds: Option<u32>,
    /// A game whose provider has failed for this long is unscored.
    pub give_up_after: Duration,
    /// Start it anew at these times, instead of now.
    pub schedule: Option<Cron>,
}

/// What came of creating a tournament.
#[derive(Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Created {
    Queued {
        #[serde(flatten)]
        overview: Box<TournamentOverview>,
        /// How many games it will have in all, unless it is an endless pool.
        #[serde(skip)]
        games: Option<usize>,
    },
    Scheduled(ScheduleView),
    /// It was a dry run.
    Planned(Field),
}

/// A tournament's blueprint and rules, with the field that it would have today.
struct Draft {
    blueprint: Blueprint,
    rules: TournamentPlan,
    field: Vec<PlayerConfig>,
}

impl TournamentOptions {
    pub fn new(format: Format) -> TournamentOptions {
        TournamentOptions {
            format,
            players: Vec::new(),
            filter: None,
            games_per_pair: None,
            rounds: None,
            give_up_after: Duration::from_secs(86_400),
            schedule: None,
        }
    }

    /// A tournament's name, trimmed, or how to write one.
    pub fn checked_name(text: &str) -> Result<String, String> {
        let is_plain = |c: char| c.is_alphanumeric() || "._- ".contains(c);
        let is_fit = (1..=LONGEST_NAME).contains(&text.trim().len()) && text.chars().all(is_plain);
        is_fit
            .then(|| text.trim().to_owned())
            .ok_or(format!("use up to {LONGEST_NAME} letters, digits, spaces, '.', '_' and '-'"))
    }

    fn rules(&self, options: &RunOptions) -> Result<TournamentPlan> {
        let format = self.format;
        if self.rounds.is_some() && format != Format::Swiss {
            let cause = words!["only a Swiss has ", setting("rounds")];
            return Err(Error::bad_input(cause, words!["use ", setting("games-per-pair")]));
        }
        if format == Format::Gauntlet && self.players.is_empty() {
            return Err(Error::bad_input(
                words!["a gauntlet is run by its first ", setting("player")],
                "name one",
            ));
        }
        Ok(TournamentPlan {
            format,
            games_per_pair: self.games_per_pair.or(format.usual_games_per_pair()),
            rounds: self.rounds,
            filter: self.filter.clone().or(self.players.is_empty().then(FieldFilter::default)),
            defaults: options.defaults(Protocol::Tools),
            setup: options.setup(),
            give_up_after: self.give_up_after,
        })
    }

    fn refuse_twins<T: PartialEq>(&self, players: &[T]) -> Result {
        match (0..players.len()).find(|at| players[..*at].contains(&players[*at])) {
            Some(at) => Err(Error::bad_input(
                words![
                    setting("player"),
                    format!(" '{}' is already in the field", self.players[at])
                ],
                "drop it, or tell the two apart with name=",
            )),
            None => Ok(()),
        }
    }
}

impl App {
    /// Who would enter a tournament, and what it would cost.
    pub async fn field(
        &self,
        tournament: &TournamentOptions,
        options: &RunOptions,
    ) -> Result<Field> {
        let Draft { blueprint, rules, field } = self.draft(tournament, options).await?;
        Field::of(self.store().await?, &blueprint.plan, &rules, field).await
    }

    /// Queues a tournament for any worker to play, or schedules it.
    pub async fn create_tournament(
        &self,
        name: &str,
        tournament: &TournamentOptions,
        options: &RunOptions,
    ) -> Result<Created> {
        let name = &TournamentOptions::checked_name(name).map_err(|fix| {
            Error::bad_input(format!("'{name}' is no name for a tournament"), fix)
        })?;
        if tournament.players.is_empty() && tournament.filter.is_none() {
            let advice =
                words!["add ", setting("player"), " SPEC, or a filter such as ", setting("free")];
            return Err(Error::bad_input("nobody would enter", advice));
        }
        if tournament.schedule.is_some() && tournament.format == Format::Pool {
            return Err(Error::bad_input(
                "a pool never ends, so it has no editions",
                words!["drop ", setting("schedule")],
            ));
        }
        if tournament.schedule.is_some() && !options.tags.is_empty() {
            let advice = words![
                "drop ",
                setting("tag"),
                ", and tag each edition with: ",
                command("runs tag")
            ];
            return Err(Error::bad_input("a schedule is no run, so it has no tags", advice));
        }
        let Draft { blueprint, rules, field } = self.draft(tournament, options).await?;
        if let Some(problem) = rules.misfit(field.len()) {
            return Err(Error::BadInput(problem.about(name.as_str())));
        }
        let store = self.store().await?;
        let plan = &blueprint.plan;
        if options.dry_run {
            return Field::of(store, plan, &rules, field).await.map(Created::Planned);
        }
        require_budget(plan, &rules, &field)?;
        Cast::without_keys(field.clone(), plan)?.within(&plan.caps())?;
        if options.credentials.api_key.is_some() {
            tracing::warn!("a key is never stored, so give it to whatever plays the games");
        }

        let taken = || {
            Error::bad_input(
                format!("there already is a tournament '{name}'"),
                "choose another name",
            )
        };
        if store.run_named(name).await?.is_some()
            || store.schedules().await?.iter().any(|other| other.name == *name)
        {
            return Err(taken());
        }
        if let Some(cron) = &tournament.schedule {
            let next_at =
                timestamp(blueprint.schedule(store, name, cron).await?.ok_or_else(taken)?)
                    .to_string();
            return Ok(Created::Scheduled(ScheduleView {
                name: name.clone(),
                cron: cron.to_string(),
                next_at,
            }));
        }
        let run = blueprint.queue(store, name, &field).await?.ok_or_else(taken)?;
        self.tag(run, options).await?;
        let overview = TournamentOverview::of(store, &self.find_tournament(name).await?).await?;
        Ok(Created::Queued { overview: Box::new(overview), games: rules.games_of(field.len()) })
    }

    async fn draft(&self, tournament: &TournamentOptions, options: &RunOptions) -> Result<Draft> {
        let rules = tournament.rules(options)?;
        let resolver = self.resolver(options, Protocol::Tools)?;
        let resolve = |spec: &String| Ok(resolver.resolve(&spec.parse()?)?);
        let mut players = tournament.players.iter().map(resolve).collect::<Result<Vec<_>>>()?;
        tournament.refuse_twins(&players)?;
        let recruiter = self.recruiter().await?;
        name_engines_apart(&mut players, &tournament.players).await;
        let players = self.equip(players).await?;
        tournament.refuse_twins(&players.iter().map(|player| player.name()).collect::<Vec<_>>())?;

        let plan_for = |players: &[PlayerConfig]| {
            options.plan(&self.settings, players, RunKind::Tournament(&rules))
        };
        let players = Equipped::configs(&players);
        let plan = plan_for(&players);
        let cast = Cast::without_keys(players, &plan)?;
        cast.check_variant(options.variant()).await?;
        let players = cast.introduce().await?;
        let mut blueprint = Blueprint { plan, players };
        let field = blueprint.field(&recruiter).await?;
        if rules.filter.is_some() && recruiter.catalogue.fetched_at().await?.is_none() {
            let advice = words!["fetch it with: ", command("models sync")];
            return Err(Error::failed("there is no catalogue to choose from", advice));
        }
        blueprint.plan.concurrency = plan_for(&field).concurrency;
        Ok(Draft { blueprint, rules, field })
    }
}

/// Refuses a paid field with no budget. Nobody watches a tournament, so nothing else would stop it.
fn require_budget(plan: &Plan, rules: &TournamentPlan, field: &[PlayerConfig]) -> Result {
    let mut models = field.iter().filter_map(PlayerConfig::as_model);
    let paid = models.find(|config| {
        config.model.price.as_ref().map_or(needs_key(config), |price| !price.is_free())
    });
    let filter = rules.filter.as_ref().filter(|filter| filter.may_cost());
    let who = paid
        .map(|config| config.name.as_str())
        .or(filter.map(|_| "a model that passes the filter"));
    match who.filter(|_| plan.caps().run.or(plan.caps().day).is_none()) {
        Some(who) => Err(Error::bad_input(
            format!("a paid field needs a budget, and {who} costs money"),
            words!["give ", setting("budget"), " or ", setting("day-budget")],
        )),
        None => Ok(()),
    }
}
