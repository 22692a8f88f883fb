use std::time::Duration;

use plyground_arena::{
    Blueprint, Cast, Cron, FieldFilter, Format, Outlook, Plan, Purpose, TournamentPlan, UsualGame,
    timestamp,
};
use plyground_meter::Usd;
use plyground_players::{PlayerConfig, Protocol, did_you_mean};
use serde_json::json;
use strum::VariantArray;

use crate::{
    app::App,
    error::{Error, Result},
    flags::{ModelFlags, PlayFlags, all_of, duration, up_to},
    keys::needs_key,
    launch, naming, show,
};

const LONGEST_NAME: usize = 80;

#[derive(clap::Args)]
#[command(mut_arg("format", |format| format.required(true)))]
pub(crate) struct Args {
    /// What to call it
    #[arg(value_parser = name)]
    name: String,

    /// Start it anew at these times (UTC), while a worker runs, instead of now
    #[arg(long, value_name = "CRON")]
    schedule: Option<Cron>,

    #[command(flatten)]
    description: Description,
}

#[derive(clap::Args)]
pub(crate) struct Description {
    #[arg(long, value_parser = format, help = format!("One of {}", all_of::<Format>()))]
    format: Option<Format>,

    /// Any kind of player; may be repeated
    #[arg(long, value_name = "SPEC")]
    player: Vec<String>,

    /// Games for each pair, in all [default: 2; in a Swiss 1; in a pool no limit]
    #[arg(long, value_name = "N", value_parser = up_to::<100_000>)]
    games_per_pair: Option<u32>,

    /// Of a Swiss [default: enough to find a winner]
    #[arg(long, value_name = "N", value_parser = up_to::<1_000>)]
    rounds: Option<u32>,

    /// Leave a game unscored once its provider has failed for this long
    #[arg(long, value_name = "DURATION", default_value = "24h", value_parser = duration)]
    give_up_after: Duration,

    #[command(flatten)]
    filter: FilterFlags,

    #[command(flatten)]
    play: PlayFlags,

    #[command(flatten)]
    models: ModelFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Models from OpenRouter's catalogue")]
struct FilterFlags {
    /// Those that cost nothing
    #[arg(long)]
    free: bool,

    /// At most this many dollars per million tokens, in and out alike
    #[arg(long, value_name = "USD")]
    max_price: Option<Usd>,

    /// By these makers, such as openai; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    vendor: Vec<String>,

    /// Those that reason
    #[arg(long)]
    reasoning: bool,

    /// With a window of at least this many tokens [default: 64000 in a pool]
    #[arg(long, value_name = "N")]
    min_context: Option<u64>,
}

pub(super) async fn run(app: &App, Args { name, schedule, description }: Args) -> Result {
    if description.player.is_empty() && description.filter.read().is_none() {
        return Err(Error::BadInput(
            "nobody would enter; add --player SPEC, or a filter such as --free".to_owned(),
        ));
    }
    if schedule.is_some() && description.format == Some(Format::Pool) {
        return Err(Error::BadInput(
            "a pool never ends, so it has no editions; drop --schedule".to_owned(),
        ));
    }
    let (blueprint, rules, field) = description.read(app).await?;
    rules
        .check_size(field.len())
        .map_err(|problem| Error::BadInput(format!("{name}: {problem}")))?;
    if description.play.run.dry_run {
        return show_field(app, &blueprint.plan, &rules, field).await;
    }
    require_budget(&blueprint.plan, &rules, &field)?;
    Cast::new(field.clone(), &blueprint.plan, &|_| Ok(None))?.check_caps(&blueprint.plan.caps())?;
    if description.models.api_key.is_some() {
        tracing::warn!("a key is never stored, so give it to whatever plays the games");
    }

    let store = app.store().await?;
    let taken =
        || Error::BadInput(format!("there already is a tournament '{name}'; choose another name"));
    if store.run_named(&name).await?.is_some()
        || store.schedules().await?.iter().any(|other| other.name == name)
    {
        return Err(taken());
    }
    let worker = app.command_line("worker");
    let (document, message) = match schedule {
        Some(cron) => {
            let next_at =
                timestamp(blueprint.schedule(store, &name, &cron).await?.ok_or_else(taken)?);
            let document =
                json!({"name": name, "cron": cron.to_string(), "next_at": next_at.to_string()});
            (
                document,
                format!(
                    "Scheduled {name}. It first starts at {next_at}, if this is running: {worker}"
                ),
            )
        }
        None => {
            let run = blueprint.queue(store, &name, &field).await?.ok_or_else(taken)?;
            let summary = store.run_summary(run).await?;
            let players = show::plural(field.len(), "player");
            let games = rules
                .games_of(field.len())
                .map(|games| format!(" and {}", show::plural(games, "game")));
            let message = format!(
                "Queued {name} as run {run}: {}, with {players}{}.\nPlay it with: {}\nor leave it to: {worker}",
                rules.format,
                games.unwrap_or_default(),
                app.command_line(&format!("tournament run {name}"))
            );
            (show::tournament::overview(&super::find(app, &name).await?, summary), message)
        }
    };
    if app.json { show::json(&document) } else { show::line(message) }
}

pub(super) async fn preview(app: &App, description: &Description) -> Result {
    let (blueprint, rules, field) = description.read(app).await?;
    show_field(app, &blueprint.plan, &rules, field).await
}

impl FilterFlags {
    fn read(&self) -> Option<FieldFilter> {
        let FilterFlags { free, max_price, reasoning, min_context, .. } = *self;
        let filter =
            FieldFilter { free, max_price, vendors: self.vendor.clone(), reasoning, min_context };
        Some(filter).filter(|filter| *filter != FieldFilter::default())
    }
}

impl Description {
    async fn read(&self, app: &App) -> Result<(Blueprint, TournamentPlan, Vec<PlayerConfig>)> {
        let rules = self.rules()?;
        let resolver =
            app.settings.resolver(rules.defaults.clone(), self.play.stockfish.clone())?;
        let resolve = |spec: &String| Ok(resolver.resolve(&spec.parse()?)?);
        let mut players = self.player.iter().map(resolve).collect::<Result<Vec<_>>>()?;
        self.refuse_twins(&players)?;
        let recruiter = app.recruiter().await?;
        launch::equip(app, &mut players).await?;
        naming::name_engines_apart(&mut players, &self.player).await;
        let names: Vec<_> = players.iter().map(PlayerConfig::name).collect();
        self.refuse_twins(&names)?;

        let mut plan =
            self.play.plan(&app.settings, &players, Purpose::Tournament(Box::new(rules.clone())));
        let players = Cast::new(players, &plan, &|_| Ok(None))?.introduce().await?;
        let mut blueprint = Blueprint { plan: plan.clone(), players };
        let field = blueprint.field(&recruiter).await?;
        if rules.filter.is_some() && recruiter.catalogue.fetched_at().await?.is_none() {
            let sync = app.command_line("models sync");
            return Err(Error::Failed(format!(
                "there is no catalogue to choose from; fetch it with: {sync}"
            )));
        }
        plan.concurrency = self.play.plan(&app.settings, &field, Purpose::Match).concurrency;
        blueprint.plan = plan;
        Ok((blueprint, rules, field))
    }

    fn refuse_twins<T: PartialEq>(&self, players: &[T]) -> Result {
        match (0..players.len()).find(|at| players[..*at].contains(&players[*at])) {
            Some(at) => Err(Error::BadInput(format!(
                "--player '{}' is already in the field; drop it, or tell the two apart with name=",
                self.player[at]
            ))),
            None => Ok(()),
        }
    }

    fn rules(&self) -> Result<TournamentPlan> {
        let format = self.format.unwrap_or(Format::RoundRobin);
        if self.rounds.is_some() && format != Format::Swiss {
            return Err(Error::BadInput(
                "only a Swiss has --rounds; use --games-per-pair".to_owned(),
            ));
        }
        if format == Format::Gauntlet && self.player.is_empty() {
            return Err(Error::BadInput(
                "a gauntlet is run by its first --player; name one".to_owned(),
            ));
        }
        let mut defaults = self.models.defaults()?;
        defaults.protocol.get_or_insert(Protocol::Tools);
        Ok(TournamentPlan {
            format,
            games_per_pair: self.games_per_pair.or(format.usual_games_per_pair()),
            rounds: self.rounds,
            filter: self.filter.read().or(self.player.is_empty().then(FieldFilter::default)),
            defaults,
            setup: self.play.setup(None),
            give_up_after: self.give_up_after,
        })
    }
}

/// Nobody watches a tournament, so nothing else would stop it.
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
        Some(who) => Err(Error::BadInput(format!(
            "a paid field needs a budget, and {who} costs money; give --budget or --day-budget"
        ))),
        None => Ok(()),
    }
}

async fn show_field(
    app: &App,
    plan: &Plan,
    rules: &TournamentPlan,
    field: Vec<PlayerConfig>,
) -> Result {
    // An endless pool is priced by the round.
    let priced =
        TournamentPlan { games_per_pair: rules.games_per_pair.or(Some(2)), ..rules.clone() };
    let games = priced.games_of(field.len()).unwrap_or_default();
    let (cast, size) = (Cast::new(field.clone(), plan, &|_| Ok(None))?, field.len() as u64);
    let mut usual = Vec::new();
    for entrant in cast.entrants() {
        usual.push(UsualGame::of(app.store().await?, entrant, &rules.setup).await?);
    }
    let costs: Vec<_> = usual.iter().map(|usual| usual.estimate().cost).collect();
    // The games of the player at this place in the field, as a fraction.
    let games_of = |at: usize| match (rules.format, at) {
        (Format::Gauntlet, 0) => (games as u64, 1),
        (Format::Gauntlet, _) => (games as u64, size - 1),
        _ => (2 * games as u64, size),
    };
    let share =
        |(at, cost): (usize, &Option<Usd>)| Some((*cost)?.scaled(games_of(at).0, games_of(at).1));
    let total: Option<Usd> = costs.iter().enumerate().map(share).sum();
    let time_of = |(at, usual): (usize, &UsualGame)| {
        usual.time.mul_f64(games_of(at).0 as f64 / games_of(at).1 as f64)
    };
    let time = usual.iter().enumerate().map(time_of).sum::<Duration>()
        / plan.concurrency.min(games).max(1) as u32;
    let within_budget = Outlook::games_within(plan, games, total);

    let facts = |player: &PlayerConfig| {
        let model = player.as_model().map(|config| &config.model);
        let rates = model.and_then(|model| model.price.as_ref()).map(|price| price.rates);
        (
            rates.map(|rates| rates.input),
            rates.map(|rates| rates.output),
            model.and_then(|model| model.window),
        )
    };
    if app.json {
        let view = |(player, cost): (&PlayerConfig, _)| {
            let (input, output, window) = facts(player);
            json!({"name": player.name(), "input_price": input, "output_price": output, "window": window, "estimated_cost_per_game_usd": cost})
        };
        let players: Vec<_> = field.iter().zip(&costs).map(view).collect();
        return show::json(
            &json!({"dry_run": true, "players": players, "games": [], "planned_games": games, "estimated_cost_usd": total, "estimated_seconds": time.as_secs_f64().ceil(), "games_within_budget": within_budget}),
        );
    }
    if field.is_empty() {
        return show::line("Nobody would enter.");
    }
    let row = |(player, cost): (&PlayerConfig, &Option<Usd>)| {
        let (input, output, window) = facts(player);
        vec![
            player.name(),
            show::or_dash(input),
            show::or_dash(output),
            show::or_dash(window.map(show::count)),
            show::cost(*cost),
        ]
    };
    show::table(
        &["Player", ">In, a million", ">Out", ">Window", ">Its side of a game"],
        field.iter().zip(&costs).map(row),
    )?;
    let what = if rules.games_per_pair.is_none() {
        "each double round of the pool".to_owned()
    } else {
        format!("the {}", rules.format)
    };
    show::line(format!(
        "\n{}, and {} in {what}. Estimated cost: {}, in {} on one worker",
        show::plural(field.len(), "player"),
        show::plural(games, "game"),
        show::cost(total),
        show::rough_time(time),
    ))
}

fn format(text: &str) -> std::result::Result<Format, String> {
    let known: Vec<_> = Format::VARIANTS.iter().map(Format::to_string).collect();
    text.replace('_', "-").parse().map_err(|_| did_you_mean(text, &known))
}

fn name(text: &str) -> std::result::Result<String, String> {
    let is_plain = |c: char| c.is_alphanumeric() || "._- ".contains(c);
    let is_fit = (1..=LONGEST_NAME).contains(&text.trim().len()) && text.chars().all(is_plain);
    is_fit
        .then(|| text.trim().to_owned())
        .ok_or(format!("use up to {LONGEST_NAME} letters, digits, spaces, '.', '_' and '-'"))
}
