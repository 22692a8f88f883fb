mod create;
mod play;

use plyground_arena::{Blueprint, Tournament, timestamp};
use plyground_players::did_you_mean;
use plyground_store::{RunStatus, Schedule};
use serde_json::json;

use crate::{
    app::App,
    error::{Error, Result},
    show,
};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show who would enter, and what it would cost
    #[command(after_help = "Example:\n  plyground tournament field --max-price 1 --reasoning")]
    Field(Box<create::Description>),
    /// Queue a tournament, for any worker to play
    #[command(after_help = "Examples:
  plyground tournament create demo --format round-robin --player scripted --player bot:600
  plyground tournament create free-pool --format pool --free
  plyground tournament create weekly --format swiss --max-price 2 --budget 20 --schedule '0 6 * * MON'")]
    Create(Box<create::Args>),
    /// Work on one in the foreground, beside any workers
    Run(Box<play::Args>),
    /// Show its table and crosstable
    #[command(after_help = "Example:\n  plyground tournament standings demo")]
    Standings {
        name: String,
        /// An earlier era of a pool [default: the current one]
        #[arg(long, value_name = "N")]
        era: Option<u32>,
    },
    /// List tournaments and schedules
    #[command(after_help = "Example:\n  plyground tournament list")]
    List,
    /// End one, or a schedule; unfinished games are cancelled
    #[command(after_help = "Example:\n  plyground tournament stop demo")]
    Stop { name: String },
    /// Take a player out; its results stand, and its unfinished games are cancelled
    #[command(after_help = "Example:\n  plyground tournament withdraw demo bot:600")]
    Withdraw {
        name: String,
        /// As the standings name it
        #[arg(required_unless_present = "player_flag")]
        player: Option<String>,
        #[arg(long = "player", hide = true, conflicts_with = "player")]
        player_flag: Option<String>,
    },
}

pub(crate) async fn run(app: &App, command: Command) -> Result {
    match command {
        Command::Field(description) => create::preview(app, &description).await,
        Command::Create(args) => create::run(app, *args).await,
        Command::Run(args) => play::run(app, *args).await,
        Command::Standings { name, era } => {
            standings(app, &find(app, &name).await?, era, false).await
        }
        Command::List => list(app).await,
        Command::Stop { name } => stop(app, &name).await,
        Command::Withdraw { name, player, player_flag } => {
            withdraw(app, &name, &player.or(player_flag).unwrap_or_default()).await
        }
    }
}

/// A schedule's name means its latest edition.
async fn find(app: &App, name: &str) -> Result<Tournament> {
    let store = app.store().await?;
    let mut runs = store.runs().await?;
    runs.retain(|run| run.command == Blueprint::COMMAND);
    let is_meant =
        |own: &str| own == name || own.split_once('@').is_some_and(|(series, _)| series == name);
    if let Some(run) = runs.iter().rfind(|run| run.name.as_deref().is_some_and(is_meant))
        && let Some(tournament) = Tournament::load(store, run.clone()).await?
    {
        return Ok(tournament);
    }
    let names: Vec<_> = runs.iter().filter_map(|run| run.name.as_ref()).collect();
    Err(Error::BadInput(
        match store.schedules().await?.iter().find(|schedule| schedule.name == name) {
            Some(schedule) => format!(
                "'{name}' first starts at {}, if a worker is running",
                timestamp(schedule.next_at)
            ),
            None if names.is_empty() => {
                format!("there is no tournament '{name}' in {}; create it first", app.location)
            }
            None => format!("there is no tournament '{name}'; {}", did_you_mean(name, &names)),
        },
    ))
}

async fn standings(
    app: &App,
    tournament: &Tournament,
    era: Option<u32>,
    with_games: bool,
) -> Result {
    let (store, run) = (app.store().await?, tournament.run.id);
    let (standings, summary) =
        (tournament.standings(store, era).await?, store.run_summary(run).await?);
    if let Some(era) = era.filter(|era| !standings.eras.contains(era)) {
        return Err(Error::BadInput(format!(
            "it has no era {era}; choose from {:?}",
            standings.eras
        )));
    }
    let document = || show::tournament::document(tournament, summary, &standings);
    match (app.json, with_games) {
        (true, true) => show::json_with_games(store, run, document()).await,
        (true, false) => show::json(&document()),
        (false, _) => show::tournament::print(tournament, summary, &standings),
    }
}

async fn list(app: &App) -> Result {
    let (store, mut tournaments) = (app.store().await?, Vec::new());
    for run in store.runs().await?.into_iter().filter(|run| run.command == Blueprint::COMMAND) {
        let summary = store.run_summary(run.id).await?;
        tournaments
            .extend(Tournament::load(store, run).await?.map(|tournament| (tournament, summary)));
    }
    let schedules = store.schedules().await?;
    if app.json {
        let overview =
            |(tournament, summary): &(_, _)| show::tournament::overview(tournament, *summary);
        let schedule = |Schedule { name, cron, next_at, .. }: &_| json!({"name": name, "cron": cron, "next_at": timestamp(*next_at).to_string()});
        let tournaments: Vec<_> = tournaments.iter().map(overview).collect();
        return show::json(
            &json!({"tournaments": tournaments, "schedules": schedules.iter().map(schedule).collect::<Vec<_>>()}),
        );
    }
    let rows = tournaments.iter().map(|(tournament, summary)| {
        vec![
            tournament.run.name.clone().unwrap_or_default(),
            tournament.run.id.to_string(),
            tournament.rules.format.to_string(),
            tournament.run.status.to_string(),
            tournament.players().count().to_string(),
            format!("{}/{}", summary.finished + summary.abandoned, summary.games),
            show::cost(summary.totals.cost()),
        ]
    });
    match tournaments.is_empty() {
        true => show::line(format!(
            "No tournament has started. See: {}",
            app.command_line("tournament create --help")
        ))?,
        false => {
            show::table(&["Name", ">Run", "Format", "Status", ">Players", ">Games", ">Cost"], rows)?
        }
    }
    schedules.iter().try_for_each(|Schedule { name, cron, next_at, .. }| {
        show::line(format!("{name} starts on '{cron}', next at {}", timestamp(*next_at)))
    })
}

async fn stop(app: &App, name: &str) -> Result {
    let store = app.store().await?;
    let was_scheduled = store.remove_schedule(name).await?;
    let cancelled = match find(app, name).await {
        Err(Error::BadInput(_)) if was_scheduled => 0,
        found => {
            let (run, arena) = (found?.run.id, app.arena().await?);
            let cancelled = arena.stop_tournament(run).await;
            arena.leave().await.and(cancelled)?
        }
    };
    match app.json {
        true => show::json(&json!({"name": name, "cancelled": cancelled})),
        false => show::line(format!(
            "Stopped {name}, and cancelled {}.",
            show::plural(cancelled, "unfinished game")
        )),
    }
}

async fn withdraw(app: &App, name: &str, typed: &str) -> Result {
    let tournament = find(app, name).await?;
    if tournament.run.status == RunStatus::Finished {
        return Err(Error::BadInput(format!("{name} is over, so nobody can be withdrawn")));
    }
    // A bot goes by its own rating, not by the one that was asked for.
    let resolver = app.settings.resolver(Default::default(), None)?;
    let bot = Some(typed).filter(|typed| typed.starts_with("bot:"));
    let bot =
        bot.and_then(|typed| resolver.resolve(&typed.parse().ok()?).ok()).map(|bot| bot.name());
    let is_meant = |own: &str| own.eq_ignore_ascii_case(typed) || Some(own) == bot.as_deref();
    let Some((id, player, _)) = tournament.players().find(|(_, own, _)| is_meant(own)) else {
        let names: Vec<_> = tournament.players().map(|(_, name, _)| name).collect();
        return Err(Error::BadInput(format!(
            "{name} has no player '{typed}'; {}",
            did_you_mean(typed, &names)
        )));
    };
    let arena = app.arena().await?;
    let cancelled = arena.withdraw(tournament.run.id, id).await;
    let cancelled = arena.leave().await.and(cancelled)?;
    match app.json {
        true => show::json(&json!({"name": name, "withdrawn": player, "cancelled": cancelled})),
        false => show::line(format!(
            "Withdrew {player}, and cancelled {}.",
            show::plural(cancelled, "unfinished game")
        )),
    }
}
