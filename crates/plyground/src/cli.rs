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
    Games(games::Command),
    /// Write stored games as PGN, JSON lines or CSV
    Export(export::Args),
    /// Fetch and list models, their prices and their endpoints
    #[command(subcommand)]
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
    /// Check the database, Stockfish, the sandbox, keys and folders
    Doctor(doctor::Args),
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
    use clap::CommandFactory;

    #[test]
    fn the_definition_is_consistent() {
        super::Cli::command().debug_assert();
    }
}
