use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use plyground_arena::{Arena, Cast, CompetitionPlan, Purpose, Until};
use plyground_engine::{Opening, OpeningsReader, find_generated};
use plyground_game::{Adjudication, Setup, TimeControl, Timing};
use plyground_players::{ModelDefaults, PlayerConfig};
use plyground_stats::Sprt;

use super::import::chessbench;
use crate::{
    app::App,
    error::{Error, Result},
    flags::{PlayFlags, SandboxFlag, duration, require_sandbox, up_to},
    interrupt, launch, naming, show, text,
};

const DEFAULT_ROOT: &str = "generations";
const USUAL_OPENINGS_FILE: &str = "competition/openings.txt";
const DEFAULT_MAX_PLIES: u32 = 240;
const DAY_MS: u32 = 86_400_000;

#[derive(clap::Args)]
#[command(
    after_help = "With neither --forever nor --max-games, each engine has White once against each other. An
engine whose spec sets nodes=, depth= or movetime= keeps that limit, and a bot has none.

Examples:
  plyground compete --engine stockfish --engine bot:1000
  plyground compete --forever --time-control 50 --time-control 10000+100
  plyground compete --engine uci:./new --engine uci:./old --sprt 0,10 --adjudicate"
)]
pub(crate) struct Args {
    /// Where to find generated engines [default: generations]
    #[arg(long, value_name = "DIR")]
    generations_root: Option<PathBuf>,

    /// Another engine or a bot; may be repeated
    #[arg(long, value_name = "SPEC")]
    engine: Vec<String>,

    /// Play until stopped, and wait for engines if there are too few
    #[arg(long)]
    forever: bool,

    /// Stop after this many new games
    #[arg(long, value_name = "N", value_parser = up_to::<1_000_000_000>)]
    max_games: Option<u32>,

    /// Play two engines until the first is shown to be ELO0 or ELO1 stronger than the second
    #[arg(long, value_name = "ELO0,ELO1", value_parser = sprt, allow_hyphen_values = true)]
    sprt: Option<Sprt>,

    /// How often to look for new engines
    #[arg(long, value_name = "N", default_value = "5", value_parser = seconds)]
    poll_seconds: Duration,

    #[command(flatten)]
    sandbox: SandboxFlag,

    #[command(flatten)]
    time: TimeFlags,

    #[command(flatten)]
    rules: RuleFlags,

    #[command(flatten)]
    play: PlayFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Time")]
struct TimeFlags {
    /// movetime:50, clock:60000+500 or nodes:1000; if repeated, they are taken in turn
    #[arg(long, value_name = "CONTROL")]
    time_control: Vec<TimeControl>,

    /// Time for each move, with no --time-control or --clock-ms
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = up_to::<DAY_MS>)]
    movetime_ms: u32,

    /// Time for each side's game, with no --time-control
    #[arg(long, value_name = "N", value_parser = up_to::<DAY_MS>)]
    clock_ms: Option<u32>,

    /// Added to that clock after each move
    #[arg(long, value_name = "N", default_value_t = 0)]
    increment_ms: u32,

    /// Engines are told that the clocks show this much less
    #[arg(long, value_name = "N", default_value_t = 20)]
    move_overhead_ms: u32,

    /// An engine loses once it has overrun its time by more than this
    #[arg(long, value_name = "N", default_value_t = 250)]
    time_margin_ms: u32,

    /// How long an engine may take to start, and to get ready for a game
    #[arg(long, value_name = "N", default_value = "5", value_parser = seconds)]
    handshake_timeout_seconds: Duration,

    /// How long a search by nodes or depth may take
    #[arg(long, value_name = "N", default_value = "10", value_parser = seconds)]
    move_timeout_seconds: Duration,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Openings and endings")]
struct RuleFlags {
    /// Lines of UCI moves, PGN or EPD [default: competition/openings.txt if it exists, else built in]
    #[arg(long, value_name = "FILE")]
    openings_file: Option<PathBuf>,

    /// Play every game from the start position
    #[arg(long)]
    no_openings: bool,

    /// End a game once both engines agree that it is won, or drawn
    #[arg(long)]
    adjudicate: bool,

    /// The lead that is a win, for 4 moves in a row
    #[arg(long, value_name = "CP", default_value_t = 1_000, requires = "adjudicate", value_parser = up_to::<30_000>)]
    win_cp: u32,

    /// The lead that is a draw, for 8 moves in a row from move 40 on
    #[arg(long, value_name = "CP", default_value_t = 10, requires = "adjudicate")]
    draw_cp: u16,
}

pub(crate) async fn run(app: &App, args: Args) -> Result {
    let named = named_engines(app, &args).await?;
    let competition = args.competition(app, named.len())?;
    let mut found = find_generated(&competition.root);
    found.retain(|engine| named.iter().all(|player| player.home() != Some(&engine.folder)));
    let ready =
        found.iter().filter(|engine| engine.program.is_ok()).map(|engine| engine.name.clone());
    let names: Vec<_> = named.iter().map(PlayerConfig::name).chain(ready).collect();
    if competition.sprt.is_some() && names.len() != 2
        || names.len() < 2 && !competition.is_endless()
    {
        for engine in &found {
            engine
                .program
                .as_ref()
                .inspect_err(|why| tracing::warn!("{} does not play: {why}", engine.name))
                .ok();
        }
        chessbench::mention_if_not_imported(app).await;
        chessbench::refuse_as_database(app).await?;
        return Err(wrong_number(&competition, &names));
    }
    if names.len() > named.len()
        || competition.is_endless() && (named.len() < 2 || competition.root.exists())
    {
        require_sandbox(&competition.sandbox).await?;
    }

    let plan =
        args.play.plan(&app.settings, &named, Purpose::Competition(Box::new(competition.clone())));
    let cast = Cast::new(named, &plan, &|_| Ok(None))?;
    if args.play.run.dry_run {
        return show::competition_dry_run(app, &plan, &competition, &names);
    }
    app.store().await?;
    chessbench::mention_if_not_imported(app).await;
    if names.len() < 2 {
        show::note(format!("Waiting for engines in {}", competition.root.display()));
    }
    let stop = interrupt::listen(app.command_line("resume"))?;
    let create = async |arena: &Arena| Ok(arena.create("compete", plan, cast, Vec::new()).await?);
    launch::carry_out(app, create, &args.play.run, &stop).await
}

impl Args {
    fn competition(&self, app: &App, named: usize) -> Result<CompetitionPlan> {
        let root = self.generations_root.as_deref();
        if let Some(root) = root.filter(|root| !root.is_dir() && !self.forever) {
            let problem =
                format!("there is no folder '{}'; correct --generations-root", root.display());
            if named < 2 {
                return Err(Error::BadInput(problem));
            }
            tracing::warn!("{problem}");
        }
        let RuleFlags { adjudicate, win_cp, draw_cp, .. } = self.rules;
        Ok(CompetitionPlan {
            root: std::path::absolute(root.unwrap_or(Path::new(DEFAULT_ROOT)))?,
            poll: self.poll_seconds,
            named,
            sandbox: self.sandbox.sandbox(app, self.play.stockfish.clone()),
            handshake_timeout: self.time.handshake_timeout_seconds,
            until: match self.max_games {
                Some(games) => Until::Games(games),
                None if self.forever || self.sprt.is_some() => Until::Stopped,
                None => Until::RoundRobin,
            },
            sprt: self.sprt,
            timings: self.time.timings()?,
            openings: self.rules.openings()?,
            book_seed: self.play.seed.unwrap_or(0).wrapping_mul(2),
            setup: Setup {
                max_plies: self.play.max_plies.unwrap_or(DEFAULT_MAX_PLIES),
                adjudication: adjudicate
                    .then_some(Adjudication { win_cp: win_cp as i32, draw_cp: draw_cp.into() }),
                ..Setup::default()
            },
        })
    }
}

impl TimeFlags {
    fn timings(&self) -> Result<Vec<Timing>> {
        let controls = match (self.clock_ms, self.increment_ms) {
            _ if !self.time_control.is_empty() => self.time_control.clone(),
            (Some(ms), increment) => {
                vec![TimeControl::Clock {
                    ms: ms.into(),
                    increment_ms: increment.min(DAY_MS).into(),
                }]
            }
            (None, 0) => vec![TimeControl::Movetime { ms: self.movetime_ms.into() }],
            (None, _) => return Err(Error::BadInput("--increment-ms needs --clock-ms".to_owned())),
        };
        let timing = |control| Timing {
            control,
            overhead_ms: self.move_overhead_ms.into(),
            margin_ms: self.time_margin_ms.into(),
            timeout_ms: self.move_timeout_seconds.as_millis() as u64,
        };
        Ok(controls.into_iter().map(timing).collect())
    }
}

impl RuleFlags {
    fn openings(&self) -> Result<Option<Vec<Opening>>> {
        let usual = Some(Path::new(USUAL_OPENINGS_FILE)).filter(|path| path.exists());
        match self.openings_file.as_deref().or(usual) {
            _ if self.no_openings => Ok(Some(Vec::new())),
            Some(path) => read_openings(path).map(Some).map_err(|problem| {
                Error::BadInput(format!(
                    "cannot use the openings in '{}': {problem}",
                    path.display()
                ))
            }),
            None => Ok(None),
        }
    }
}

fn read_openings(path: &Path) -> std::result::Result<Vec<Opening>, String> {
    let mut reader = OpeningsReader::new(&path.display().to_string());
    text::lines(path)
        .try_for_each(|line| reader.push_line(&line.map_err(|error| error.to_string())?))?;
    reader.finish()
}

async fn named_engines(app: &App, args: &Args) -> Result<Vec<PlayerConfig>> {
    let mut resolver =
        app.settings.resolver(ModelDefaults::default(), args.play.stockfish.clone())?;
    resolver.has_time_control = true;
    resolver.generations_root = args.generations_root.clone();
    resolver.sandbox = args.sandbox.sandbox(app, args.play.stockfish.clone());
    let mut engines: Vec<PlayerConfig> = Vec::new();
    for typed in &args.engine {
        let mut engine = resolver.resolve(&typed.parse()?)?;
        match &mut engine {
            PlayerConfig::Model(_) => {
                return Err(Error::BadInput(format!(
                    "--engine '{typed}' is no engine; give stockfish, uci:PATH or a bot like bot:600"
                )));
            }
            PlayerConfig::Engine(seat) => {
                seat.is_on_trial = true;
                seat.program.handshake_timeout = args.time.handshake_timeout_seconds;
            }
            _ => {}
        }
        if engines.contains(&engine) {
            return Err(Error::BadInput(format!(
                "--engine '{typed}' is given twice; drop one, or tell them apart with name="
            )));
        }
        engines.push(engine);
    }
    naming::name_engines_apart(&mut engines, &args.engine).await;
    Ok(engines)
}

fn wrong_number(competition: &CompetitionPlan, names: &[String]) -> Error {
    let found = match names {
        [] => "there are none".to_owned(),
        [only] => format!("there is only {only}"),
        _ => format!("there are {}: {}", names.len(), names.join(", ")),
    };
    let root = competition.root.display();
    Error::BadInput(match names.len() {
        0 | 1 => format!(
            "a competition needs two engines, and {found}; write one into '{root}' with `plyground generate`, or add --engine stockfish or --engine bot:600"
        ),
        _ => format!(
            "--sprt needs exactly two engines, and {found}; point --generations-root elsewhere, or drop an --engine"
        ),
    })
}

fn seconds(text: &str) -> std::result::Result<Duration, String> {
    duration(text)
        .ok()
        .filter(|time| time.as_millis() > 0)
        .ok_or_else(|| "give a number of seconds above 0".to_owned())
}

fn sprt(text: &str) -> std::result::Result<Sprt, String> {
    let elo = |text: &str| text.trim().parse().ok().filter(|elo: &f64| elo.abs() <= 1_000.0);
    let bounds = text
        .split_once(',')
        .and_then(|(low, high)| Some(Sprt { elo0: elo(low)?, elo1: elo(high)? }));
    bounds
        .filter(|sprt| sprt.elo0 < sprt.elo1)
        .ok_or_else(|| "give two differences in Elo, the lower first, like 0,10".to_owned())
}
