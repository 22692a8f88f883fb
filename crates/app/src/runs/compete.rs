use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use plyground_arena::{
    catalogue::Equipped,
    kinds::require_sandbox,
    play::{Arena, Cast},
    problem::{command, setting},
    records::{CompetitionPlan, RunKind, Until},
    words,
};
use plyground_engine::{Generated, Opening, find_generated};
use plyground_game::{Adjudication, Setup, Timing, Variant};
use plyground_players::{ModelDefaults, PlayerConfig, Resolver};
use plyground_sandbox::Sandbox;
use plyground_stats::Sprt;

use super::{DryRun, Observer, Outcome, RunOptions, book::read_openings, name_engines_apart};
use crate::{App, Error, Result, import::chessbench};

const USUAL_ROOT: &str = "generations";
const USUAL_OPENINGS_FILE: &str = "competition/openings.txt";
const USUAL_MAX_PLIES: u32 = 240;

/// The options of [`App::compete`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompeteOptions {
    /// The specs of engines and bots, besides the generated engines that are found.
    pub engines: Vec<String>,
    /// Where generated engines are looked for. By default, `generations`.
    pub generations_root: Option<PathBuf>,
    /// How often they are looked for.
    pub poll: Duration,
    /// Play until stopped, and wait for engines if there are too few.
    pub forever: bool,
    pub max_games: Option<u32>,
    pub sprt: Option<Sprt>,
    /// The time controls, which are taken in turn.
    pub timings: Vec<Timing>,
    pub handshake_timeout: Duration,
    /// By default `competition/openings.txt` if it exists, else the built-in book.
    pub openings_file: Option<PathBuf>,
    pub no_openings: bool,
    /// Where in the book each pair starts. By default the run's seed if one is given, else 0.
    pub book_seed: Option<u64>,
    pub adjudication: Option<Adjudication>,
    /// Run what models wrote with all the user's rights.
    pub no_sandbox: bool,
}

impl CompeteOptions {
    pub fn new(timings: Vec<Timing>) -> CompeteOptions {
        CompeteOptions {
            engines: Vec::new(),
            generations_root: None,
            poll: Duration::from_secs(5),
            forever: false,
            max_games: None,
            sprt: None,
            timings,
            handshake_timeout: Duration::from_secs(5),
            openings_file: None,
            no_openings: false,
            book_seed: None,
            adjudication: None,
            no_sandbox: false,
        }
    }

    fn plan(
        &self,
        named: usize,
        sandbox: Sandbox,
        options: &RunOptions,
    ) -> Result<CompetitionPlan> {
        if self.timings.is_empty() {
            return Err(Error::bad_input(
                "engines need a time control",
                words!["give a ", setting("time-control")],
            ));
        }
        let root = self.generations_root.as_deref();
        if let Some(root) = root.filter(|root| !root.is_dir() && !self.forever) {
            let missing = Error::bad_input(
                format!("there is no folder '{}'", root.display()),
                words!["correct ", setting("generations-root")],
            );
            if named < 2 {
                return Err(missing);
            }
            tracing::warn!("{missing}");
        }
        Ok(CompetitionPlan {
            root: std::path::absolute(root.unwrap_or(Path::new(USUAL_ROOT)))?,
            poll: self.poll,
            named,
            sandbox,
            handshake_timeout: self.handshake_timeout,
            until: match self.max_games {
                Some(games) => Until::Games(games),
                None if self.forever || self.sprt.is_some() => Until::Stopped,
                None => Until::RoundRobin,
            },
            sprt: self.sprt,
            timings: self.timings.clone(),
            openings: self.openings(options.variant())?,
            book_seed: self.book_seed.or(options.seed).unwrap_or(0).wrapping_mul(2),
            setup: Setup {
                max_plies: options.max_plies.unwrap_or(USUAL_MAX_PLIES),
                adjudication: self.adjudication,
                ..options.setup()
            },
        })
    }

    fn openings(&self, variant: Variant) -> Result<Option<Vec<Opening>>> {
        let is_standard = variant == Variant::Standard;
        let usual =
            Some(Path::new(USUAL_OPENINGS_FILE)).filter(|path| is_standard && path.exists());
        match self.no_openings {
            true if is_standard => Ok(Some(Vec::new())),
            true => Err(Error::bad_input(
                format!("{variant} has no one start position"),
                words!["drop ", setting("no-openings")],
            )),
            false => self
                .openings_file
                .as_deref()
                .or(usual)
                .map(|path| read_openings(path, variant))
                .transpose(),
        }
    }
}

impl App {
    /// Plays the generated engines, and any others, against each other.
    pub async fn compete(
        &self,
        compete: &CompeteOptions,
        options: &RunOptions,
        observer: &dyn Observer,
    ) -> Result<Outcome> {
        let sandbox = self.sandbox(options, compete.no_sandbox);
        let named = self.named_engines(compete, options, &sandbox).await?;
        let competition = compete.plan(named.len(), sandbox, options)?;
        let mut found = find_generated(&competition.root);
        found.retain(|engine| named.iter().all(|player| player.home() != Some(&engine.folder)));
        let ready =
            found.iter().filter(|engine| engine.program.is_ok()).map(|engine| engine.name.clone());
        let names: Vec<_> = named.iter().map(PlayerConfig::name).chain(ready).collect();
        if competition.sprt.is_some() && names.len() != 2
            || names.len() < 2 && !competition.is_endless()
        {
            for Generated { name, program, .. } in &found {
                if let Err(why) = program {
                    tracing::warn!("{name} does not play: {why}");
                }
            }
            chessbench::hint(self).await.into_iter().for_each(|hint| observer.note(hint));
            chessbench::refuse_as_database(self).await?;
            return Err(wrong_number(&competition, &names));
        }
        let may_find_more =
            competition.is_endless() && (named.len() < 2 || competition.root.exists());
        if names.len() > named.len() || may_find_more {
            require_sandbox(&competition.sandbox).await?;
        }

        let kind = RunKind::Competition(&competition);
        let plan = options.plan(&self.settings, &named, kind);
        let named: Vec<_> = named.into_iter().filter_map(Equipped::unless_a_model).collect();
        let cast = Cast::without_keys(Equipped::configs(&named), &plan)?;
        if options.dry_run {
            return Ok(DryRun::of_a_competition(&competition, names, plan.concurrency).into());
        }
        cast.check_variant(options.variant()).await?;
        self.store().await?;
        chessbench::hint(self).await.into_iter().for_each(|hint| observer.note(hint));
        if names.len() < 2 {
            observer.note(format!("Waiting for engines in {}", competition.root.display()).into());
        }
        let create =
            async |arena: &Arena| Ok(arena.create(kind.command(), plan, cast, Vec::new()).await?);
        self.carry_out(create, options, observer).await
    }

    async fn named_engines(
        &self,
        compete: &CompeteOptions,
        options: &RunOptions,
        sandbox: &Sandbox,
    ) -> Result<Vec<PlayerConfig>> {
        let resolver = Resolver {
            has_time_control: true,
            generations_root: compete.generations_root.clone(),
            sandbox: sandbox.clone(),
            ..self.settings.resolver(ModelDefaults::default(), options.stockfish.clone())?
        };
        let mut engines: Vec<PlayerConfig> = Vec::new();
        for typed in &compete.engines {
            let refuse = |what, advice| {
                Error::bad_input(words![setting("engine"), " '{typed}' {what}"], advice)
            };
            let mut engine = resolver.resolve(&typed.parse()?)?;
            match &mut engine {
                PlayerConfig::Model(_) => {
                    return Err(refuse(
                        "is no engine",
                        "give stockfish, uci:PATH or a bot like bot:600",
                    ));
                }
                PlayerConfig::Engine(seat) => {
                    seat.is_on_trial = true;
                    seat.program.handshake_timeout = compete.handshake_timeout;
                }
                _ => {}
            }
            if engines.contains(&engine) {
                return Err(refuse("is given twice", "drop one, or tell them apart with name="));
            }
            engines.push(engine);
        }
        name_engines_apart(&mut engines, &compete.engines).await;
        Ok(engines)
    }
}

fn wrong_number(competition: &CompetitionPlan, names: &[String]) -> Error {
    let found = match names {
        [] => "there are none".to_owned(),
        [only] => format!("there is only {only}"),
        _ => format!("there are {}: {}", names.len(), names.join(", ")),
    };
    let root = competition.root.display();
    let engine = || setting("engine");
    match names.len() {
        0 | 1 => Error::bad_input(
            format!("a competition needs two engines, and {found}"),
            words![
                "write one into '{root}' with `",
                command("generate"),
                "`, or add ",
                engine(),
                " stockfish or ",
                engine(),
                " bot:600"
            ],
        ),
        _ => Error::bad_input(
            words![setting("sprt"), " needs exactly two engines, and {found}"],
            words!["point ", setting("generations-root"), " elsewhere, or drop an ", engine()],
        ),
    }
}
