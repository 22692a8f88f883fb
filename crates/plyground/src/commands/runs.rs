use plyground_app::{Result, tag::Tag};
use plyground_store::RunId;

use crate::{flags::SelectionFlags, shell::Shell, show};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List runs with their tags, oldest first
    #[command(after_help = "Example:\n  plyground runs list --tag ablation")]
    List(SelectionFlags),
    /// State a run's method, and the command that repeats it
    #[command(after_help = "Example:\n  plyground runs show 3")]
    Show { run: RunId },
    /// Mark a run, to pick it out later with --tag
    #[command(after_help = "Example:\n  plyground runs tag 3 ablation paper")]
    Tag {
        run: RunId,
        #[arg(required = true, value_name = "TAG", value_delimiter = ',')]
        tags: Vec<Tag>,
        /// Take the tags away instead
        #[arg(long)]
        remove: bool,
    },
    /// Take a run's games off the leaderboards and the report; nothing is deleted
    #[command(
        after_help = "Example:\n  plyground runs exclude 3 --reason 'the server had the wrong checkpoint'"
    )]
    Exclude {
        run: RunId,
        /// Why; it is shown wherever the games are, on the site too
        #[arg(long, value_name = "TEXT")]
        reason: String,
    },
    /// Put an excluded run's games back
    #[command(after_help = "Example:\n  plyground runs include 3")]
    Include { run: RunId },
}

pub(crate) async fn run(Shell { app, output, .. }: &Shell, command: Command) -> Result {
    let changed = match command {
        Command::List(selection) => {
            let runs = selection.narrow(app).await?.runs().await?;
            return output.show(&runs, |runs| show::runs(app.location(), runs));
        }
        Command::Show { run } => {
            return output
                .show(&app.describe_run(run).await?, |run| show::run_description(output, run));
        }
        Command::Tag { run, tags, remove } => app.tag_run(run, &tags, remove).await?,
        Command::Exclude { run, reason } => app.exclude_run(run, Some(&reason)).await?,
        Command::Include { run } => app.exclude_run(run, None).await?,
    };
    output.show(&changed, show::curation)
}
