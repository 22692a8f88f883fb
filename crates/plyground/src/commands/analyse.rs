use std::{collections::BTreeMap, num::NonZero, path::PathBuf, thread::available_parallelism};

use futures_util::{StreamExt, TryStreamExt, stream};
use plyground_arena::{Analyser, Analysis, GameView, Undecided};
use plyground_game::{BySide, Side};
use plyground_stats::accuracy::Judgement;
use plyground_store::{GameFilter, GameId, GameRecord, Seat};
use serde::Serialize;
use serde_json::json;

use super::find_game;
use crate::{
    app::App,
    error::{Error, Result},
    flags::up_to,
    show,
};

#[derive(clap::Args)]
#[command(
    after_help = "Afterwards `games show` marks the errors, `export --format pgn` is annotated, and the
leaderboard shows accuracy.

Examples:
  plyground analyse
  plyground analyse 12 13 --nodes 1000000"
)]
pub(crate) struct Args {
    /// The games' numbers [default: every finished game that has no analysis]
    games: Vec<GameId>,

    #[command(flatten)]
    engine: AnalysisFlags,
}

#[derive(clap::Args)]
pub(crate) struct AnalysisFlags {
    /// Stockfish's nodes for each position
    #[arg(long, value_name = "N", default_value_t = 50_000, value_parser = up_to::<1_000_000_000>)]
    nodes: u32,

    /// Stockfish's program [env: STOCKFISH_PATH]
    #[arg(long, value_name = "PATH")]
    pub(super) stockfish: Option<PathBuf>,
}

#[derive(Serialize)]
struct Analysed<'a> {
    #[serde(flatten)]
    game: GameView<'a>,
    analysis: &'a Analysis,
    undecided: BySide<Undecided>,
}

/// One player over all the games that were analysed.
#[derive(Serialize)]
struct Player<'a> {
    name: String,
    contestant: &'a str,
    games: u32,
    undecided: Undecided,
}

impl AnalysisFlags {
    pub(crate) async fn analyser(&self, app: &App, processes: usize) -> Result<Analyser> {
        let stockfish = app.stockfish(self.stockfish.clone())?;
        Ok(Analyser::new(app.store().await?, &stockfish, self.nodes.into(), processes).await?)
    }
}

pub(crate) async fn run(app: &App, args: Args) -> Result {
    let mut games = Vec::new();
    for id in args.games.iter().copied().collect::<std::collections::BTreeSet<_>>() {
        games.push(find_game(app, id).await?);
    }
    if let Some(open) = games.iter().find(|game| !game.status.is_over()) {
        return Err(Error::BadInput(format!(
            "game {} is {}; analyse it once it is over",
            open.id, open.status
        )));
    }
    if games.is_empty() {
        games = app
            .store()
            .await?
            .games(&GameFilter { unanalysed: true, ..GameFilter::default() })
            .await?;
    }

    let cores = available_parallelism().map_or(1, NonZero::get);
    let (analyser, planned) = (&args.engine.analyser(app, cores).await?, games.len());
    let one = |(index, game): (usize, &'_ GameRecord)| {
        let game = game.clone();
        async move {
            let analysis =
                analyser.analyse(&game).await.map_err(|error| Error::Failed(error.to_string()))?;
            show::note(format!("[{}/{planned}] analysed game {}", index + 1, game.id));
            Ok::<_, Error>(analysis)
        }
    };
    let analyses: Vec<_> =
        stream::iter(games.iter().enumerate()).map(one).buffered(cores).try_collect().await?;

    let both = games.iter().zip(&analyses);
    let players = players(both.clone());
    if app.json {
        let analysed = |(game, analysis): (&'_ GameRecord, &'_ Analysis)| {
            let undecided = BySide::from_fn(|side| Undecided::of(analysis, game, side));
            json!(Analysed { game: game.into(), analysis, undecided })
        };
        return show::json(
            &json!({"games": both.map(analysed).collect::<Vec<_>>(), "players": players}),
        );
    } else if games.is_empty() {
        return show::line("Every finished game has been analysed.");
    }
    let headings =
        [">Game", "Player", ">Accuracy", ">Opening", ">Middle", ">End", ">?!", ">?", ">??"];
    show::table(
        &headings,
        both.flat_map(|(game, analysis)| Side::BOTH.map(|side| row(game, analysis, side))),
    )?;
    show::line(
        "\nAccuracy is high in any lost position. Errors (?!, ? and ??) in undecided ones:\n",
    )?;
    let rows = players.iter().map(|player| {
        let errors = player.undecided.phases().map(|errors| show::errors_text(&errors));
        [player.name.clone(), player.games.to_string()].into_iter().chain(errors).collect()
    });
    show::table(&["Player", ">Games", ">Opening", ">Middlegame", ">Endgame"], rows)
}

fn players<'a>(games: impl Iterator<Item = (&'a GameRecord, &'a Analysis)>) -> Vec<Player<'a>> {
    let mut players = BTreeMap::new();
    for (game, analysis) in games {
        for side in Side::BOTH {
            let Seat { name, contestant, .. } = &game.seats[side];
            let player = players.entry((name, contestant)).or_insert_with(|| Player {
                name: name.clone(),
                contestant,
                games: 0,
                undecided: Undecided::default(),
            });
            player.games += 1;
            player.undecided.add(analysis, game, side);
        }
    }
    let names: Vec<_> = players.keys().map(|(name, _)| *name).collect();
    let named_apart = players.into_values().map(|mut player| {
        if names.iter().filter(|name| ***name == player.name).count() > 1 {
            player.name = format!("{} ({})", player.name, player.contestant);
        }
        player
    });
    named_apart.collect()
}

fn row(game: &GameRecord, analysis: &Analysis, side: Side) -> Vec<String> {
    let phases = analysis.accuracy_by_phase[side];
    let accuracies = [analysis.accuracy[side], phases.opening, phases.middlegame, phases.endgame];
    let judged = |kind| {
        analysis
            .moves
            .iter()
            .filter(|played| played.side == side && played.judgement == Some(kind))
            .count()
    };
    [game.id.to_string(), game.seats[side].name.clone()]
        .into_iter()
        .chain(
            accuracies
                .map(|percent| show::or_dash(percent.map(|percent| format!("{percent:.1}%")))),
        )
        .chain(
            [Judgement::Inaccuracy, Judgement::Mistake, Judgement::Blunder]
                .map(|kind| judged(kind).to_string()),
        )
        .collect()
}
