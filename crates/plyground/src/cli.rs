use clap::{Parser, Subcommand, error::ErrorKind};

use crate::{
    commands::{
        analyse, backup, calibrate, cancel, compare, compete, doctor, eval, export, games,
        generate, halt, import, leaderboard, models, openings, play, rate, report, restore, resume,
        serve, tournament, worker,
    },
    error::{Error, Result},
    logging::{LogFormat, LogLevel},
};

/// How well does a language model play chess?
#[derive(Parser)]
#[command(name = "plyground", version, max_term_width = 100)]
#[command(after_help = "Example, with no key or network:\n  plyground rate --model scripted")]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,

    /// A SQLite file or a postgres:// URL [env: PLYGROUND_DB] [default: results/plyground.sqlite3]
    #[arg(
        long,
        alias = "results-db",
        global = true,
        value_name = "PATH|URL",
        help_heading = "Everywhere"
    )]
    pub(crate) db: Option<String>,

    /// Print one JSON document; progress and warnings go to standard error
    #[arg(long, global = true, help_heading = "Everywhere")]
    pub(crate) json: bool,

    /// How to write the log on standard error [default: json for a worker in a pipe, else text]
    #[arg(
        long,
        global = true,
        ignore_case = true,
        value_name = "FORMAT",
        help_heading = "Everywhere"
    )]
    pub(crate) log_format: Option<LogFormat>,

    /// How much to log [default: warning as text, info as JSON or in a log file]
    #[arg(
        long,
        global = true,
        ignore_case = true,
        value_name = "LEVEL",
        help_heading = "Everywhere"
    )]
    pub(crate) log_level: Option<LogLevel>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Find a player's Elo, with a 95% interval, in the fewest games
    Rate(rate::Args),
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
    /// Give up a run's unfinished games
    Cancel(cancel::Args),
    /// Stop all calls to models, in every process
    Halt(halt::Args),
    /// Rate everybody, over all ranked games
    Leaderboard(leaderboard::Args),
    /// The difference between two ratings, with its interval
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
    /// Store the games of PGN files or of a ChessBench database
    Import(import::Args),
    /// List or show stored games
    #[command(subcommand)]
    #[command(after_help = "Example:\n  plyground games list --limit 10")]
    Games(games::Command),
    /// Write stored games as PGN, JSON lines, CSV, Inspect logs or a static site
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
    /// Print a script that completes commands and flags
    #[command(after_help = "Example:\n  source <(plyground completions bash)")]
    Completions { shell: clap_complete::Shell },
}

pub(crate) fn parse() -> Result<Cli> {
    Cli::try_parse().map_err(|error| match error.kind() {
        ErrorKind::DisplayHelp
        | ErrorKind::DisplayVersion
        | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => error.exit(),
        _ => Error::BadInput(one_line(&error.to_string())),
    })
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
            missing.extend(Some(command.get_name()).filter(|name| !manual.contains(name)));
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
