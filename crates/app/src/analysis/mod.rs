//! Has Stockfish judge every move of finished games.

mod background;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

pub(crate) use background::AnalysisLoop;
use futures_util::{StreamExt, TryStreamExt, stream};
use plyground_arena::{
    analyser::Analyser,
    play::cores,
    records::{Analysis, GameView, Undecided},
};
use plyground_game::{BySide, Side};
use plyground_store::{GameFilter, GameId, GameRecord, Seat};
use serde::{Serialize, Serializer};

use crate::{App, Error, Result, runs::Observer};

/// How games are analysed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AnalysisOptions {
    /// Stockfish's nodes for each position.
    pub nodes: u32,
    pub stockfish: Option<PathBuf>,
}

/// The games that were just analysed, and their players.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Analysed {
    pub games: Vec<AnalysedGame>,
    pub players: Vec<AnalysedPlayer>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct AnalysedGame {
    pub game: GameRecord,
    pub analysis: Analysis,
}

/// One player over all the games that were analysed.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct AnalysedPlayer {
    pub name: String,
    pub contestant: String,
    pub games: u32,
    pub undecided: Undecided,
}

impl AnalysisOptions {
    pub const USUAL_NODES: u32 = 50_000;
}

impl Default for AnalysisOptions {
    fn default() -> AnalysisOptions {
        AnalysisOptions { nodes: AnalysisOptions::USUAL_NODES, stockfish: None }
    }
}

impl App {
    /// Analyses these games, or with none every finished game that has no analysis.
    pub async fn analyse(
        &self,
        ids: &[GameId],
        options: &AnalysisOptions,
        observer: &dyn Observer,
    ) -> Result<Analysed> {
        let mut games = Vec::new();
        for id in ids.iter().collect::<BTreeSet<_>>() {
            games.push(self.find_game(*id).await?);
        }
        if let Some(GameRecord { id, status, .. }) =
            games.iter().find(|game| !game.status.is_over())
        {
            return Err(Error::bad_input(
                format!("game {id} is {status}"),
                "analyse it once it is over",
            ));
        }
        if games.is_empty() {
            games = self
                .store()
                .await?
                .games(&GameFilter { unanalysed: true, ..GameFilter::default() })
                .await?;
        }

        let analyser = self.analyser(options, cores()).await?;
        let planned = games.len();
        let analyse = async |(game, number): (GameRecord, usize)| {
            let analysis = analyser.analyse(&game).await.map_err(Error::broke)?;
            observer.note(format!("[{number}/{planned}] analysed game {}", game.id).into());
            Ok::<_, Error>(AnalysedGame { game, analysis })
        };
        let games: Vec<_> = stream::iter(games.into_iter().zip(1..))
            .map(&analyse)
            .buffered(cores())
            .try_collect()
            .await?;
        Ok(Analysed { players: players(&games), games })
    }

    pub(crate) async fn analyser(
        &self,
        options: &AnalysisOptions,
        processes: usize,
    ) -> Result<Analyser> {
        let stockfish = self.stockfish(options.stockfish.clone())?;
        Ok(Analyser::new(self.store().await?, &stockfish, options.nodes.into(), processes).await?)
    }
}

impl Serialize for AnalysedGame {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct View<'a> {
            #[serde(flatten)]
            game: GameView<'a>,
            analysis: &'a Analysis,
            undecided: BySide<Undecided>,
        }
        let AnalysedGame { game, analysis } = self;
        let undecided = BySide::from_fn(|side| Undecided::of(analysis, game, side));
        View { game: game.into(), analysis, undecided }.serialize(serializer)
    }
}

fn players(games: &[AnalysedGame]) -> Vec<AnalysedPlayer> {
    let mut players = BTreeMap::new();
    for AnalysedGame { game, analysis } in games {
        let chooses =
            |side: &Side| game.setup.puzzle().is_none_or(|puzzle| puzzle.solver() == *side);
        for side in Side::BOTH.into_iter().filter(chooses) {
            let Seat { name, contestant, .. } = &game.seats[side];
            let player = players.entry((name, contestant)).or_insert_with(|| AnalysedPlayer {
                name: name.clone(),
                contestant: contestant.clone(),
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
