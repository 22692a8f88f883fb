use std::io::{self, IsTerminal};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, error::ErrorKind};
use plyground_app::{App, Error, Result, settings::Settings};
use plyground_store::Location;

use crate::{
    commands::{
        analyse, backup, calibrate, cancel, compare, compete, doctor, eval, export, games,
        generate, halt, import, leaderboard, models, openings, play, players, protocols, puzzles,
        rate, report, restore, resume, runs, serve, status, tournament, verify, worker,
    },
    help, interrupt,
    logging::{self, LogFormat, LogLevel},
    mcp,
    shell::Shell,
    show,
    show::Output,
};

const DEFAULT_DB: &str = "results/plyground.sqlite3";

/// How well does a language model play chess?
#[derive(Parser)]
#[command(name = "plyground", version, max_term_width = 100)]
#[command(after_help = "Example, with no key or network:\n  plyground rate --model scripted")]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,

    /// A SQLite file or a postgres:// URL [env: PLYGROUND_DB] [default: results/plyground.sqlite3]
    #[arg(
        long,
        alias = "results-db",
        global = true,
        value_name = "PATH|URL",
        help_heading = "Everywhere"
    )]
    db: Option<String>,

    /// Print one JSON document; progress and warnings go to standard error
    #[arg(long, global = true, help_heading = "Everywhere")]
    json: bool,

    /// How to write the log on standard error [default: json for a worker in a pipe, else text]
    #[arg(
        long,
        global = true,
        ignore_case = true,
        value_name = "FORMAT",
        help_heading = "Everywhere"
    )]
    log_format: Option<LogFormat>,

    /// How much to log [default: warning as text, info as JSON or in a log file]
    #[arg(
        long,
        global = true,
        ignore_case = true,
        value_name = "LEVEL",
        help_heading = "Everywhere"
    )]
    log_level: Option<LogLevel>,

    /// Stop, as at Ctrl-C, when standard input ends. The Python package sets it, so that no run outlives its caller
    #[arg(long, global = true, hide = true)]
    stop_with_stdin: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Find a player's Elo, with a 95% interval, in the fewest games
    Rate(rate::Args),
    /// Find the share of puzzles that a player solves, for a tenth of the money
    Puzzles(puzzles::Args),
    /// Play a model against Stockfish, at one Elo or across skill levels
    Eval(eval::Args),
    /// Play any two players against each other
    Play(play::Args),
    /// Have a model write a chess engine in C++
    Generate(generate::Args),
    /// Play the generated engines, and any others, against each other
    Compete(compete::Args),
    /// Create, play and read tournaments and pools
    #[command(subcommand)]
    #[command(
        after_help = "Example:\n  plyground tournament create demo --format swiss --player scripted --player bot:600"
    )]
    Tournament(tournament::Command),
    /// Continue every unfinished run, or one
    Resume(resume::Args),
    /// List runs, pauses and today's spend
    #[command(after_help = "Example:\n  plyground status --json")]
    Status,
    /// List, describe, tag and exclude runs
    #[command(subcommand)]
    #[command(after_help = "Example:\n  plyground runs show 3")]
    Runs(runs::Command),
    /// Rename a player
    #[command(subcommand)]
    #[command(after_help = "Example:\n  plyground players rename ckpt 'Ours (SFT)'")]
    Players(players::Command),
    /// List the ways of asking a model for a move, or print one to start from
    #[command(subcommand)]
    #[command(after_help = "Example:\n  plyground protocols show board > mine.toml")]
    Protocols(protocols::Command),
    /// Give up a run's unfinished games
    Cancel(cancel::Args),
    /// Stop all calls to models, in every process
    Halt(halt::Args),
    /// Rate everybody, over all ranked games
    Leaderboard(leaderboard::Args),
    /// The difference between two players, with its interval
    Compare(compare::Args),
    /// Results and cost by model and opponent, over all runs
    Report(report::Args),
    /// Have Stockfish judge every move of finished games
    #[command(visible_alias = "analyze")]
    Analyse(analyse::Args),
    /// Play queued tournaments, and analyse games, beside any number of other workers
    Worker(worker::Args),
    /// Watch, replay and play games in a browser
    Serve(serve::Args),
    /// Store the games of PGN files, or of another Plyground or ChessBench database
    Import(import::Args),
    /// List or show stored games
    #[command(subcommand)]
    #[command(after_help = "Example:\n  plyground games list --limit 10")]
    Games(games::Command),
    /// Write stored games as PGN, tables, conversations, Inspect logs or a static site
    Export(export::Args),
    /// Fetch and list models, their prices and their endpoints
    #[command(subcommand)]
    #[command(after_help = "Example:\n  plyground models list --free")]
    Models(models::Command),
    /// Measure the ladder's ratings by playing it
    Calibrate(calibrate::Args),
    /// Make a book of balanced openings with Stockfish
    Openings(openings::Args),
    /// Copy the database to a file, while games go on
    Backup(backup::Args),
    /// Fill an empty database, of either kind, from a backup
    Restore(restore::Args),
    /// Replay every stored game, and check its result and totals
    #[command(
        after_help = "It changes nothing, and games may go on meanwhile.\n\nExample:\n  plyground verify"
    )]
    Verify,
    /// Check the database, Stockfish, the sandbox and keys, or try a model
    Doctor(doctor::Args),
    /// Serve chess tools to an outside agent, by the Model Context Protocol on stdio
    #[command(
        after_help = "Example:\n  claude mcp add chess -- plyground mcp --db ~/chess.sqlite3"
    )]
    Mcp,
    /// Referee the games of the Python package's Env
    #[command(hide = true, after_help = "Example:\n  plyground env < requests.jsonl")]
    Env,
    /// Print a script that completes commands and flags
    #[command(after_help = "Example:\n  source <(plyground completions bash)")]
    Completions { shell: clap_complete::Shell },
}

pub(crate) fn parse() -> Result<Cli> {
    let matches = help::grouped(Cli::command()).try_get_matches();
    matches.and_then(|matches| Cli::from_arg_matches(&matches)).map_err(|error| {
        match error.kind() {
            ErrorKind::DisplayHelp
            | ErrorKind::DisplayVersion
            | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => error.exit(),
            _ => Error::refused(one_line(&error.to_string())),
        }
    })
}

/// Runs the command. `output` is set for it, so that its error can be worded in the same way.
pub(crate) async fn run(cli: Cli, output: &mut Output) -> Result {
    let is_a_service = matches!(cli.command, Command::Worker(_)) && !io::stderr().is_terminal();
    let usual_format = if is_a_service { LogFormat::Json } else { LogFormat::Text };
    let log_file = logging::init(cli.log_level, cli.log_format.unwrap_or(usual_format));
    if cli.stop_with_stdin {
        interrupt::raise_when_input_ends();
    }
    let settings = Settings::load()?;
    let is_demo = matches!(&cli.command, Command::Serve(args) if args.demo);
    let demo_folder = is_demo.then(tempfile::tempdir).transpose()?;
    let db = match &demo_folder {
        Some(folder) => Some(folder.path().join("demo.sqlite3").display().to_string()),
        None => cli.db.clone().or_else(|| settings.variable("PLYGROUND_DB")),
    };
    let location = db.as_deref().unwrap_or(DEFAULT_DB).parse::<Location>();
    let location = location.map_err(|problem| Error::in_setting("db", problem))?;
    *output = Output { json: cli.json, db: cli.db.map(|_| location.to_string()) };

    let shell = Shell { app: App::new(settings, location), output: output.clone(), log_file };
    let outcome = dispatch(&shell, cli.command).await;
    shell.app.close().await;
    outcome
}

async fn dispatch(shell: &Shell, command: Command) -> Result {
    match command {
        Command::Rate(args) => rate::run(shell, args).await,
        Command::Puzzles(args) => puzzles::run(shell, args).await,
        Command::Eval(args) => eval::run(shell, args).await,
        Command::Play(args) => play::run(shell, args).await,
        Command::Generate(args) => generate::run(shell, args).await,
        Command::Compete(args) => compete::run(shell, args).await,
        Command::Tournament(args) => tournament::run(shell, args).await,
        Command::Resume(args) => resume::run(shell, args).await,
        Command::Runs(args) => runs::run(shell, args).await,
        Command::Players(args) => players::run(shell, args).await,
        Command::Protocols(args) => protocols::run(shell, args).await,
        Command::Cancel(args) => cancel::run(shell, args).await,
        Command::Halt(args) => halt::run(shell, args).await,
        Command::Leaderboard(args) => leaderboard::run(shell, args).await,
        Command::Compare(args) => compare::run(shell, args).await,
        Command::Report(args) => report::run(shell, args).await,
        Command::Analyse(args) => analyse::run(shell, args).await,
        Command::Worker(args) => worker::run(shell, args).await,
        Command::Serve(args) => serve::run(shell, args).await,
        Command::Import(args) => import::run(shell, args).await,
        Command::Games(args) => games::run(shell, args).await,
        Command::Export(args) => export::run(shell, args).await,
        Command::Models(args) => models::run(shell, args).await,
        Command::Calibrate(args) => calibrate::run(shell, args).await,
        Command::Openings(args) => openings::run(shell, args).await,
        Command::Backup(args) => backup::run(shell, args).await,
        Command::Restore(args) => restore::run(shell, args).await,
        Command::Doctor(args) => doctor::run(shell, args).await,
        Command::Status => status::run(shell).await,
        Command::Verify => verify::run(shell).await,
        Command::Env => shell.app.serve_environments().await,
        Command::Mcp => mcp::serve(&shell.app).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "plyground", &mut script);
            show::line(String::from_utf8_lossy(&script))
        }
    }
}

/// Keeps the message and any tip, and drops the usage that follows.
fn one_line(message: &str) -> String {
    let paragraphs = message.trim_start_matches("error: ").split("\n\n");
    let told =
        paragraphs.take_while(|text| !text.starts_with("Usage:") && !text.starts_with("For more"));
    told.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect::<Vec<_>>()
        .join("; ")
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use clap::CommandFactory;

    #[test]
    fn the_definition_is_consistent() {
        super::Cli::command().debug_assert();
    }

    #[test]
    fn each_command_is_under_one_job_in_the_help() {
        let command = super::Cli::command();
        let shown = command.get_subcommands().filter(|command| !command.is_hide_set());
        let mut shown: Vec<_> = shown.map(clap::Command::get_name).collect();
        let mut grouped: Vec<_> =
            crate::help::JOBS.iter().flat_map(|(_, names)| *names).copied().collect();
        shown.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, shown);
    }

    /// Each command, with the words that call it.
    fn commands() -> Vec<(String, clap::Command)> {
        let mut all = vec![("plyground".to_owned(), super::Cli::command())];
        for at in 0.. {
            let Some((words, command)) = all.get(at).cloned() else { break };
            all.extend(
                command
                    .get_subcommands()
                    .map(|sub| (format!("{words} {}", sub.get_name()), sub.clone())),
            );
        }
        all
    }

    #[test]
    fn every_help_has_an_example_of_its_command() {
        let lacks_one = |(words, command): &(String, clap::Command)| {
            !command.get_after_help().is_some_and(|help| help.to_string().contains(words))
        };
        assert_eq!(
            commands().into_iter().filter(lacks_one).map(|(words, _)| words).collect::<Vec<_>>(),
            [""; 0]
        );
    }

    #[test]
    fn the_manual_has_every_command_and_flag_and_no_other() {
        let manual = include_str!("../../../docs/commands.md");
        let flags_in = |text: &'static str| {
            text.split(|c: char| !c.is_alphanumeric() && c != '-')
                .filter_map(|word| word.strip_prefix("--"))
        };
        let documented: BTreeSet<_> =
            flags_in(manual).filter(|flag| flag.starts_with(char::is_alphabetic)).collect();
        let (all, mut known, mut missing) =
            (commands(), BTreeSet::from(["help", "version"]), BTreeSet::new());
        for (_, command) in &all {
            missing.extend(
                Some(command.get_name())
                    .filter(|name| !command.is_hide_set() && !manual.contains(name)),
            );
            for flag in command.get_arguments() {
                known.extend(
                    flag.get_long().into_iter().chain(flag.get_all_aliases().unwrap_or_default()),
                );
                missing.extend(
                    flag.get_long()
                        .filter(|long| !flag.is_hide_set() && !documented.contains(long)),
                );
            }
        }
        assert_eq!((missing, &documented - &known), Default::default());
    }
}
