use std::{path::PathBuf, time::Duration};

use plyground_app::{Error, Result, runs::CompeteOptions, settings::duration};
use plyground_game::{Adjudication, TimeControl, Timing};
use plyground_stats::Sprt;

use crate::{
    flags::{PlayFlags, up_to},
    shell::Shell,
};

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

    /// Run what models wrote with all your rights; only for a machine that you can throw away
    #[arg(long)]
    no_sandbox: bool,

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

    /// Where in the book each pair starts [default: --seed if it is given, else 0]
    #[arg(long, value_name = "N")]
    book_seed: Option<u64>,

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

pub(crate) async fn run(shell: &Shell, args: Args) -> Result {
    let RuleFlags { openings_file, no_openings, book_seed, adjudicate, win_cp, draw_cp } =
        args.rules;
    let mut compete = CompeteOptions::new(args.time.timings()?);
    compete.engines = args.engine;
    compete.generations_root = args.generations_root;
    compete.poll = args.poll_seconds;
    compete.forever = args.forever;
    compete.max_games = args.max_games;
    compete.sprt = args.sprt;
    compete.handshake_timeout = args.time.handshake_timeout_seconds;
    compete.openings_file = openings_file;
    compete.no_openings = no_openings;
    compete.book_seed = book_seed;
    compete.adjudication =
        adjudicate.then_some(Adjudication { win_cp: win_cp as i32, draw_cp: draw_cp.into() });
    compete.no_sandbox = args.no_sandbox;
    let options = args.play.options(None)?;
    let watcher = shell.watcher(args.play.run.no_tui)?;
    shell.conclude(shell.app.compete(&compete, &options, &watcher).await?).await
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
            (None, _) => return Err(Error::refused("--increment-ms needs --clock-ms")),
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

fn seconds(text: &str) -> Result<Duration, String> {
    Some(duration(text)?)
        .filter(|time| time.as_millis() > 0)
        .ok_or_else(|| "give a number of seconds above 0".to_owned())
}

fn sprt(text: &str) -> Result<Sprt, String> {
    let elo = |text: &str| text.trim().parse().ok().filter(|elo: &f64| elo.abs() <= 1_000.0);
    let bounds = text
        .split_once(',')
        .and_then(|(low, high)| Some(Sprt { elo0: elo(low)?, elo1: elo(high)? }));
    bounds
        .filter(|sprt| sprt.elo0 < sprt.elo1)
        .ok_or_else(|| "give two differences in Elo, the lower first, like 0,10".to_owned())
}
