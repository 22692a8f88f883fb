use std::time::Duration;

use plyground_app::{Result, runs::RunOptions, settings::duration, tournaments::TournamentOptions};
use plyground_arena::{
    queue::Cron,
    records::{FieldFilter, Format},
};
use plyground_meter::Usd;
use plyground_players::did_you_mean;
use strum::VariantArray;

use crate::{
    flags::{ModelFlags, PlayFlags, all_of, up_to},
    interrupt,
    shell::Shell,
    show,
};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show who would enter, and what it would cost
    #[command(after_help = "Example:\n  plyground tournament field --max-price 1 --reasoning")]
    Field(Box<Description>),
    /// Queue a tournament, for any worker to play
    #[command(after_help = "Examples:
  plyground tournament create demo --format round-robin --player scripted --player bot:600
  plyground tournament create free-pool --format pool --free
  plyground tournament create weekly --format swiss --max-price 2 --budget 20 --schedule '0 6 * * MON'")]
    Create(Box<CreateArgs>),
    /// Work on one in the foreground, beside any workers
    Run(Box<RunArgs>),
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

#[derive(clap::Args)]
#[command(mut_arg("format", |format| format.required(true)))]
pub(crate) struct CreateArgs {
    /// What to call it
    #[arg(value_parser = TournamentOptions::checked_name)]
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

#[derive(clap::Args)]
#[command(
    after_help = "It takes the flags of `resume`, and what they change holds for workers too.

Examples:
  plyground tournament run demo
  plyground tournament run weekly --budget 40     # 40 dollars in all, not 40 more"
)]
pub(crate) struct RunArgs {
    name: String,

    #[command(flatten)]
    play: PlayFlags,

    #[command(flatten)]
    models: ModelFlags,
}

pub(crate) async fn run(shell: &Shell, command: Command) -> Result {
    let Shell { app, output, .. } = shell;
    match command {
        Command::Field(description) => {
            let (tournament, options) = description.read()?;
            output.show(&app.field(&tournament, &options).await?, show::field)
        }
        Command::Create(args) => {
            let (mut tournament, options) = args.description.read()?;
            tournament.schedule = args.schedule;
            let created = app.create_tournament(&args.name, &tournament, &options).await?;
            output.show(&created, |created| show::created(output, created))
        }
        Command::Run(args) => {
            let options = args.play.options(Some(&args.models))?;
            let shutdown = interrupt::listen_with_grace(Duration::ZERO)?;
            let watcher = shell.watcher_until(shutdown.stop, args.play.run.no_tui);
            shell.conclude(app.play_tournament(&args.name, &options, &watcher).await?).await
        }
        Command::Standings { name, era } => {
            output.show(&app.standings(&name, era).await?, show::standings)
        }
        Command::List => {
            output.show(&app.tournaments().await?, |all| show::tournaments(output, all))
        }
        Command::Stop { name } => output.show(&app.stop_tournament(&name).await?, show::curtailed),
        Command::Withdraw { name, player, player_flag } => {
            let player = player.or(player_flag).unwrap_or_default();
            output.show(&app.withdraw(&name, &player).await?, show::curtailed)
        }
    }
}

impl Description {
    fn read(self) -> Result<(TournamentOptions, RunOptions)> {
        let FilterFlags { free, max_price, vendor, reasoning, min_context } = self.filter;
        let filter = FieldFilter { free, max_price, vendors: vendor, reasoning, min_context };
        let mut tournament = TournamentOptions::new(self.format.unwrap_or(Format::RoundRobin));
        tournament.players = self.player;
        tournament.filter = Some(filter).filter(|filter| *filter != FieldFilter::default());
        tournament.games_per_pair = self.games_per_pair;
        tournament.rounds = self.rounds;
        tournament.give_up_after = self.give_up_after;
        Ok((tournament, self.play.options(Some(&self.models))?))
    }
}

fn format(text: &str) -> Result<Format, String> {
    let known: Vec<_> = Format::VARIANTS.iter().map(Format::to_string).collect();
    text.replace('_', "-").parse().map_err(|_| did_you_mean(text, &known))
}
