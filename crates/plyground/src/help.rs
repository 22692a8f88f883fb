//! The first page of help, with the commands grouped by job.

use std::fmt::Write;

use clap::{Command, builder::StyledStr};

pub(crate) const JOBS: &[(&str, &[&str])] = &[
    ("Measure a model", &["doctor", "puzzles", "rate", "eval", "play", "protocols", "models"]),
    ("Read the results", &["leaderboard", "compare", "report", "games", "analyse", "export"]),
    ("Manage runs", &["status", "resume", "runs", "players", "cancel", "halt"]),
    ("Hold tournaments, and host the site", &["tournament", "serve", "worker", "mcp"]),
    ("Have models write engines", &["generate", "compete"]),
    ("Keep the data", &["import", "backup", "restore", "verify"]),
    ("Other", &["calibrate", "openings", "completions"]),
];

/// Clap has one list of commands, so ours is written into the template in its place.
pub(crate) fn grouped(command: Command) -> Command {
    let (heading, literal) =
        (command.get_styles().get_header(), command.get_styles().get_literal());
    let mut page = StyledStr::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (job, names) in JOBS {
        let _ = write!(page, "\n{heading}{job}:{heading:#}\n");
        for listed in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let about = listed.get_about().cloned().unwrap_or_default();
            let _ = writeln!(page, "  {literal}{:13}{literal:#}{about}", listed.get_name());
        }
    }
    let _ = write!(page, "\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    command.help_template(page)
}
