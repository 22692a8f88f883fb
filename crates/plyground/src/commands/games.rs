use std::{
    io::{self, IsTerminal, Write},
    time::Duration,
};

use plyground_arena::{Analysis, CallView, GameView, load_game, pgn_of};
use plyground_game::Entry;
use plyground_store::{CallRecord, GameId};
use serde::Serialize;

use crate::{
    app::App,
    error::{Error, Result},
    flags::FilterFlags,
    interrupt, show,
    tui::{self, Screen},
};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List games, oldest first
    #[command(
        after_help = "Example:\n  plyground games list --player gpt --ending illegal_move --since 7d"
    )]
    List(FilterFlags),
    /// Show one game, move by move
    #[command(
        after_help = "Examples:\n  plyground games show 12 --step\n  plyground games show 12 --calls --json"
    )]
    Show {
        /// The game's number
        id: GameId,
        /// Add each call's exact request and response
        #[arg(long)]
        calls: bool,
        /// Add the prompts, reasoning, replies and engine lines (JSON always has them)
        #[arg(long)]
        transcript: bool,
        /// Step through it on a board, with the arrow keys
        #[arg(long, conflicts_with_all = ["calls", "transcript"])]
        step: bool,
    },
}

#[derive(Serialize)]
struct Listing<'a> {
    games: Vec<GameView<'a>>,
}

#[derive(Serialize)]
struct Details<'a> {
    #[serde(flatten)]
    game: GameView<'a>,
    pgn: String,
    events: Vec<Entry>,
    analysis: Option<Analysis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    calls: Option<Vec<CallView>>,
}

pub(crate) async fn run(app: &App, command: Command) -> Result {
    match command {
        Command::List(filter) => list(app, filter).await,
        Command::Show { id, step: true, .. } => step(app, id).await,
        Command::Show { id, calls, transcript, .. } => show_one(app, id, calls, transcript).await,
    }
}

async fn list(app: &App, filter: FilterFlags) -> Result {
    let store = app.store().await?;
    match store.games(&filter.checked(store).await?).await? {
        games if app.json => {
            show::json(&Listing { games: games.iter().map(GameView::from).collect() })
        }
        games if games.is_empty() => show::line(format!("No such games in {}.", app.location)),
        games => show::game_table(&games),
    }
}

async fn step(app: &App, id: GameId) -> Result {
    let (store, record) = (app.store().await?, super::find_game(app, id).await?);
    let ((_, game), analysis) = (load_game(store, &record).await?, store.analysis(id).await?);
    let [stop, _] = interrupt::listen_with_grace(Duration::ZERO)?;
    let screen = Screen::take()
        .ok_or_else(|| Error::BadInput("--step needs a terminal; drop it".to_owned()))?;
    tui::step_through(screen, &record, &game, analysis.as_ref(), &stop).await;
    Ok(())
}

async fn show_one(app: &App, id: GameId, with_calls: bool, transcript: bool) -> Result {
    let store = app.store().await?;
    let record = super::find_game(app, id).await?;
    let analysis: Option<Analysis> = store.analysis(id).await?;
    let (events, game) = load_game(store, &record).await?;
    let calls = if with_calls { Some(store.calls(id).await?) } else { None };
    if app.json {
        let served = store.served(id).await?;
        let calls = calls
            .map(|calls| calls.map(|call| Ok(CallView::new(call?, &served))).collect::<Result<_>>())
            .transpose()?;
        return show::json(&Details {
            game: (&record).into(),
            pgn: pgn_of(&record, &game, analysis.as_ref()),
            events,
            analysis,
            calls,
        });
    }
    show::game_details(&record, &events, &game, analysis.as_ref(), transcript)?;
    calls.into_iter().flatten().try_for_each(|call| print_call(&call?))
}

fn print_call(call: &CallRecord) -> Result {
    let facts = [
        call.side.map(|side| format!("{} at ply {}", side.title(), call.ply + 1)),
        Some(call.state.to_string()),
        call.error.clone(),
        call.served_by.as_ref().map(|host| format!("served by {host}")),
        call.usage.map(|usage| {
            let cached = 100.0 * usage.cache_hit_rate().unwrap_or(0.0);
            format!(
                "{} tokens in ({cached:.0}% cached) and {} out",
                usage.input_tokens, usage.output_tokens
            )
        }),
        Some(format!("{} ms, cost {}", call.latency_ms, show::cost(call.cost))),
    ];
    show::line(format!(
        "\nCall {}: {}",
        call.id,
        facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    ))?;
    for (label, bytes) in [("Request:", &call.request), ("Response:", &call.response)] {
        show::line(label)?;
        // A file or pipe gets the exact bytes. A terminal would obey them.
        if io::stdout().is_terminal() {
            show::line(String::from_utf8_lossy(bytes))?;
        } else {
            io::stdout().write_all(bytes)?;
            show::line("")?;
        }
    }
    Ok(())
}
