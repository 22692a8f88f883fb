use std::collections::HashSet;

use plyground_arena::{Arena, Cast, Fixture, Lobby, Plan, Purpose, Rater, Until};
use plyground_game::BySide;
use plyground_llm::Provider;
use plyground_meter::Usd;
use plyground_players::{ModelConfig, ModelDefaults, PlayerConfig};
use plyground_store::{GameFilter, Import, RunId, RunRecord, RunStatus};
use tokio_util::sync::CancellationToken;

use super::{find_run, generate, held_by_another, rate};
use crate::{
    app::App,
    error::{Error, Result},
    flags::{MOST_GAMES, ModelFlags, PlayFlags, RunFlags, up_to},
    interrupt,
    keys::Keys,
    launch::{self, Played},
    show,
};

#[derive(clap::Args)]
#[command(
    after_help = "A run goes on as it was planned. Keys, addresses, prices, the tier, timeouts, budgets, concurrency
and patience may change, and so may where a rating stops. A flag that would change the players or
the rules is refused.

Examples:
  plyground resume
  plyground resume 3 --budget 10     # 10 dollars for the whole run, not 10 more
  plyground resume 3 --precision 70  # a rating goes on, even if it had finished"
)]
pub(crate) struct Args {
    /// The run's number [default: every unfinished run]
    run: Option<RunId>,

    /// Go on with a rating until its 95% interval is within this many Elo either way
    #[arg(long, value_name = "ELO", requires = "run", value_parser = rate::precision)]
    precision: Option<f64>,

    /// Go on with a rating up to this many games in all, for each player
    #[arg(long, value_name = "N", requires = "run", value_parser = up_to::<MOST_GAMES>)]
    max_games: Option<u32>,

    #[command(flatten)]
    play: PlayFlags,

    #[command(flatten)]
    models: ModelFlags,
}

/// A stored run, with the changes that the flags ask for.
struct Resumption {
    id: RunId,
    plan: Plan,
    players: Vec<PlayerConfig>,
    unfinished: Vec<Fixture>,
    has_finished: bool,
}

pub(crate) async fn run(app: &App, args: Args) -> Result {
    let store = app.store().await?;
    let runs = match args.run {
        Some(id) => vec![find_run(app, id).await?],
        None => store.runs().await?,
    };
    let mut resumptions = Vec::new();
    let mut has_queued = false;
    let extends = args.precision.is_some() || args.max_games.is_some();
    let is_open =
        |run: &&RunRecord| run.status != RunStatus::Finished && run.command != Lobby::COMMAND;
    for run in runs.iter().filter(|run| extends || is_open(run)) {
        if extends {
            resumptions.push(Resumption::extend(app, run, &args).await?);
            continue;
        }
        let Some(name) = &run.name else {
            resumptions.push(Resumption::load(app, run).await?);
            continue;
        };
        let command = app.command_line(&format!("tournament run {name}"));
        let advice =
            format!("run {} is a tournament; play it with a worker, or: {command}", run.id);
        if args.run.is_some() {
            return Err(Error::BadInput(advice));
        }
        show::note(format!("Passed over: {advice}"));
        has_queued = true;
    }
    if resumptions.is_empty() {
        if !has_queued {
            show::note("Nothing to resume: every game is over.");
        }
        let named = runs.iter().filter(|run| args.run.is_some() && run.command != Import::COMMAND);
        let finished =
            named.map(|run| Played { id: run.id, problem: None, is_out_of_budget: false });
        return show::results(app, &finished.collect::<Vec<_>>()).await;
    }
    amend(app, &args.play, &args.models, &mut resumptions)?;
    let keys =
        Keys::new(&app.settings, &args.models, resumptions.iter().flat_map(|run| &run.players))?;
    if args.play.run.dry_run {
        return dry_run(app, resumptions).await;
    }

    let stop = interrupt::listen(app.command_line("resume"))?;
    let arena = app.arena().await?;
    let (mut played, mut problems) = (Vec::new(), Vec::new());
    for resumption in resumptions.into_iter().take_while(|_| !stop.is_cancelled()) {
        match resumption.play(app, &arena, &keys, &args.play.run, &stop).await {
            Ok(mut run) => {
                problems.extend(run.problem.take());
                played.push(run);
            }
            Err(problem) => problems.push(problem),
        }
    }
    problems.extend(arena.leave().await.err().map(Error::from));
    interrupt::work_is_saved();
    show::results(app, &played).await?;
    let last = problems.pop();
    problems.iter().for_each(|problem| show::note(format!("error: {problem}")));
    last.map_or(Ok(()), Err)
}

impl Resumption {
    async fn load(app: &App, run: &RunRecord) -> Result<Resumption> {
        let store = app.store().await?;
        let (mut plan, players) = Arena::recall(store, run).await?;
        // It would never get to the next run.
        if let Purpose::Competition(competition) = &mut plan.purpose
            && competition.is_endless()
        {
            competition.until = Until::Games(0);
        }
        let entrants = store.entrants(run.id).await?;
        let place = |id| entrants.iter().position(|entrant| entrant.id == id).unwrap_or_default();
        let games = store.games(&GameFilter::unfinished_in(run.id)).await?.into_iter();
        let unfinished = games.map(|game| Fixture {
            players: BySide::from_fn(|side| place(game.seats[side].entrant)),
            setup: game.setup,
        });
        let has_finished = run.status == RunStatus::Finished;
        Ok(Resumption { id: run.id, plan, players, unfinished: unfinished.collect(), has_finished })
    }

    /// A rating, with the stops that the flags ask for.
    async fn extend(app: &App, run: &RunRecord, args: &Args) -> Result<Resumption> {
        let no_rating = || {
            Error::BadInput(format!(
                "run {} is of `{}`, and only a rating has --precision and --max-games; drop them",
                run.id, run.command
            ))
        };
        if run.command == Import::COMMAND {
            return Err(no_rating());
        }
        let mut resumption = Resumption::load(app, run).await?;
        let Purpose::Rating(rules) = &mut resumption.plan.purpose else { return Err(no_rating()) };
        rules.precision = args.precision.unwrap_or(rules.precision);
        rules.max_games = args.max_games.map_or(rules.max_games, |games| games as usize);
        Ok(resumption)
    }

    async fn play(
        self,
        app: &App,
        arena: &Arena,
        keys: &Keys<'_>,
        flags: &RunFlags,
        stop: &CancellationToken,
    ) -> Result<Played> {
        let mut models = self.players.iter().filter_map(PlayerConfig::as_model);
        let cast = match (&self.plan.purpose, models.clone().next()) {
            (Purpose::Generation(generation), Some(author)) => {
                generate::check_tools(generation).await?;
                Cast::of_author(author.clone(), &self.plan, &|config| keys.find(config))?
            }
            _ => {
                if let Some(old) = models.find(|m| m.version.major != m.protocol.version().major) {
                    return Err(Error::BadInput(format!(
                        "run {} began under version {} of the {} protocol, which this release cannot play; finish it with the release that began it, or cancel it",
                        self.id, old.version, old.protocol
                    )));
                }
                Cast::new(self.players, &self.plan, &|config| keys.find(config))?
            }
        };
        cast.check_caps(&self.plan.caps())?;
        if self.has_finished {
            app.store().await?.unfinish_run(self.id).await?;
        }
        let run = arena
            .reopen(self.id, self.plan, cast)
            .await?
            .ok_or_else(|| held_by_another(self.id))?;
        launch::play(app, arena, run, flags, stop).await
    }
}

/// Shows all that is left as one plan.
async fn dry_run(app: &App, resumptions: Vec<Resumption>) -> Result {
    let mut plan = resumptions[0].plan.clone();
    let store = app.store().await?;
    let spent = store.spent_by(resumptions[0].id).await?;
    plan.own_caps.run =
        plan.caps().run.map(|cap| (cap - spent.spent - spent.assumed).max(Usd::ZERO));
    let (mut players, mut fixtures) = (Vec::new(), Vec::new());
    for run in resumptions {
        let rater = Rater::load(store, run.id, &run.plan).await?;
        let left = run.unfinished.into_iter().chain(rater.iter().flat_map(Rater::games_needed));
        fixtures.extend(left.map(|fixture| Fixture {
            players: BySide::from_fn(|side| players.len() + fixture.players[side]),
            ..fixture
        }));
        players.extend(run.players);
    }
    show::dry_run(app, &plan, &Cast::new(players, &plan, &|_| Ok(None))?, &fixtures).await
}

/// A stored run's plan and players, with the changes that the flags ask for.
pub(super) async fn amended(
    app: &App,
    run: &RunRecord,
    flags: &PlayFlags,
    models: &ModelFlags,
) -> Result<(Plan, Vec<PlayerConfig>)> {
    let mut runs = [Resumption::load(app, run).await?];
    amend(app, flags, models, &mut runs)?;
    let [Resumption { plan, players, .. }] = runs;
    Ok((plan, players))
}

fn amend(
    app: &App,
    flags: &PlayFlags,
    model_flags: &ModelFlags,
    runs: &mut [Resumption],
) -> Result {
    let given = model_flags.defaults()?;
    let models = runs.iter().flat_map(|run| &run.players).filter_map(PlayerConfig::as_model);
    let servers: HashSet<_> = models
        .filter(|m| m.model.provider != Provider::Scripted)
        .map(|m| &m.model.base_url)
        .collect();
    if given.base_url.is_some() && servers.len() > 1 {
        return Err(Error::BadInput(
            "--base-url would move models of several servers; name one run".to_owned(),
        ));
    }

    for Resumption { id, plan, players, unfinished, .. } in runs {
        let setup =
            plan.rating().map(|rules| &rules.setup).or(unfinished.first().map(|next| &next.setup));
        let mut changed = [
            ("--seed", flags.seed.is_some_and(|seed| seed != plan.seed)),
            (
                "--max-plies",
                flags.max_plies.zip(setup).is_some_and(|(plies, setup)| plies != setup.max_plies),
            ),
        ]
        .into_iter()
        .chain(
            players
                .iter()
                .filter_map(PlayerConfig::as_model)
                .flat_map(|model| contradictions(&given, model)),
        );
        if let Some((flag, _)) = changed.find(|(_, differs)| *differs) {
            return Err(Error::BadInput(format!(
                "{flag} differs from what run {id} began with; drop it, or start a new run"
            )));
        }
        drop(changed);

        plan.concurrency = flags.concurrency.map_or(plan.concurrency, |games| games as usize);
        plan.own_caps = flags.run.caps().or(plan.own_caps);
        plan.default_caps = app.settings.caps().or(plan.default_caps);
        for player in &mut *players {
            match player {
                PlayerConfig::Model(config) if config.model.provider != Provider::Scripted => {
                    amend_model(&given, config);
                    config.key_variable.take_if(|_| model_flags.api_key.is_some());
                }
                PlayerConfig::Engine(seat)
                    if seat.is_stockfish
                        && (flags.stockfish.is_some() || !seat.program.path.exists()) =>
                {
                    seat.program.path = app.stockfish(flags.stockfish.clone())?;
                }
                _ => {}
            }
        }
        let newly_flex = if given.options.is_flex() { players.as_slice() } else { &[] };
        plan.patience = flags.run.patience_with(newly_flex, plan.patience);
    }
    Ok(())
}

/// The flags that define a contestant, and whether each was given another value than it has.
fn contradictions(given: &ModelDefaults, config: &ModelConfig) -> [(&'static str, bool); 7] {
    fn differs<T: PartialEq>(given: &Option<T>, stored: &Option<T>) -> bool {
        given.is_some() && given != stored
    }
    // Compared as the model would get them, which is how they were stored.
    let mut asked = config.model.clone();
    (asked.effort, asked.temperature) = (given.effort, given.temperature);
    asked.apply_quirks();
    let stored_params: Vec<_> = config.model.options.params.iter().collect();
    [
        (
            "--provider",
            config.model.provider != Provider::Scripted
                && differs(&given.provider, &Some(config.model.provider)),
        ),
        ("--protocol", differs(&given.protocol, &Some(config.protocol))),
        ("--reasoning-effort", differs(&asked.effort, &config.model.effort)),
        ("--temperature", differs(&asked.temperature, &config.model.temperature)),
        ("--max-tokens", differs(&given.max_tokens, &config.model.max_tokens)),
        ("--param", given.options.params.iter().any(|param| !stored_params.contains(&param))),
        ("--prompt-file", differs(&given.custom_prompt, &config.custom_prompt)),
    ]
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
    config.key_variable = given.key_variable.clone().or(config.key_variable.take());
}
