//! Runs whose games are all stored with them, reported from their first player's side.

use std::path::PathBuf;

use async_trait::async_trait;
use plyground_game::Side;
use plyground_meter::Totals;
use plyground_players::PlayerConfig;
use plyground_players::{EngineSeat, Strength};
use plyground_store::{GameFilter, GameRecord, RunId, RunSummary, Store, StoreError};
use serde::{Serialize, Serializer};

use super::{Kind, Outline, Recipe, RunReport};
use crate::{
    play::Pause,
    records::{GameView, RunKind, StoredEntrant, StoredRun, Tally, TotalsView},
};

#[derive(PartialEq)]
pub(super) enum Match {
    Play,
    /// Its JSON has its first player's results too.
    Eval,
}

/// How a match went, from its first player's side.
#[derive(Debug)]
#[non_exhaustive]
pub struct MatchReport {
    pub run: RunId,
    pub seed: u64,
    /// The first player, and then its opponents.
    pub entrants: Vec<EntrantTally>,
    pub games: Vec<GameRecord>,
    /// Where its PGN files are, if it has any.
    pub pgn_dir: Option<PathBuf>,
    is_eval: bool,
}

/// One entrant's results in a match.
#[derive(Debug)]
#[non_exhaustive]
pub struct EntrantTally {
    pub entrant: StoredEntrant,
    /// Its own results and calls.
    pub own: Tally,
    /// Those of the first player, in this one's games.
    pub of_the_first: Tally,
}

impl Outline {
    /// Of a run whose games are all stored with it.
    pub(super) fn of_a_match(summary: &RunSummary) -> Outline {
        let games = summary.games;
        let work = format!("{} of {games} games to play", games - summary.over());
        Outline::new(work, Some(games as usize))
    }
}

#[async_trait]
impl Kind for Match {
    fn outline(&self, summary: &RunSummary) -> Outline {
        Outline::of_a_match(summary)
    }

    async fn recipe(
        &self,
        store: &Store,
        run: &StoredRun,
        players: &[PlayerConfig],
    ) -> Result<Option<Recipe>, StoreError> {
        let filter = GameFilter { limit: Some(2), ..GameFilter::of_run(run.id()) };
        let first_games = store.games(&filter).await?;
        let (Some(plan), Some(first), [own, opponents @ ..]) =
            (&run.plan, first_games.first(), players)
        else {
            return Ok(None);
        };
        let games = store.run_summary(run.id()).await?.games;
        let recipe = match run.kind() {
            RunKind::Play => Recipe::new(&["play"])
                .set("white", own.spec())
                .each("black", opponents.iter().map(PlayerConfig::spec))
                .set("games", games)
                .each(
                    "fen",
                    first
                        .setup
                        .fen
                        .clone()
                        .filter(|_| first.setup.opening_source.is_none())
                        .map(String::from),
                )
                .switch(
                    "chat",
                    players.iter().any(|player| {
                        player.can_talk() && player.as_model().is_some_and(|config| config.chat)
                    }),
                ),
            RunKind::Eval => {
                let id = store.entrants(run.id()).await?.first().map(|entrant| entrant.id);
                let mut sides: Vec<_> =
                    first_games.iter().filter_map(|game| game.side_of(id?)).collect();
                sides.dedup();
                recipe_of_an_eval(own, opponents, &sides, games)
            }
            _ => return Ok(None),
        };
        Ok(Some(recipe.playing(plan, &first.setup).paying(plan, players)))
    }

    async fn report(
        &self,
        store: &Store,
        run: &StoredRun,
        _: Option<&Pause>,
    ) -> Result<RunReport, StoreError> {
        let plan = run.require_plan()?;
        let games = store.games(&GameFilter::of_run(run.id())).await?;
        let entrants = StoredEntrant::of_run(store, run.id()).await?;
        let tally = |entrant: &StoredEntrant| {
            let own = || games.iter().filter(|game| game.side_of(entrant.id).is_some());
            EntrantTally {
                entrant: entrant.clone(),
                own: Tally::of(entrant.id, own()),
                of_the_first: Tally::of(entrants[0].id, own()),
            }
        };
        Ok(RunReport::Match(MatchReport {
            run: run.id(),
            seed: plan.seed,
            entrants: entrants.iter().map(tally).collect(),
            pgn_dir: plan.files.as_ref().map(|files| files.pgn_dir.clone()),
            is_eval: *self == Match::Eval,
            games,
        }))
    }
}

fn recipe_of_an_eval(
    own: &PlayerConfig,
    opponents: &[PlayerConfig],
    sides: &[Side],
    games: u32,
) -> Recipe {
    let color = if let [side] = sides { side.to_string() } else { "both".to_owned() };
    let recipe = Recipe::new(&["eval"]).set("model", own.spec()).set("color", color);
    if let [opponent] = opponents {
        return recipe.set("opponent", opponent.spec()).set("games", games);
    }
    let level = |opponent: &PlayerConfig| match opponent {
        PlayerConfig::Engine(EngineSeat { strength: Strength::Skill(level), .. }) => {
            Some(level.to_string())
        }
        _ => None,
    };
    recipe
        .set("stockfish-levels", opponents.iter().filter_map(level).collect::<Vec<_>>().join(","))
        .set("epochs", games as usize / (opponents.len() * sides.len()).max(1))
}

/// These fields are a public contract: add, never rename.
impl Serialize for MatchReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Document<'a> {
            run: RunId,
            #[serde(flatten)]
            eval: Option<Eval<'a>>,
            #[serde(flatten)]
            totals: Option<TotalsView>,
            games: Vec<GameView<'a>>,
        }
        let eval = self.entrants.split_first().filter(|_| self.is_eval);
        let totals = || self.games.iter().map(GameRecord::totals).sum::<Totals>().into();
        let document = Document {
            run: self.run,
            totals: eval.is_none().then(totals),
            eval: eval.map(|(first, opponents)| Eval::new(self.seed, first, opponents)),
            games: self.games.iter().map(GameView::from).collect(),
        };
        document.serialize(serializer)
    }
}

#[derive(Serialize)]
struct Eval<'a> {
    model: &'a str,
    seed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    opponent_elo: Option<i64>,
    #[serde(flatten)]
    tally: Tally,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    levels: Vec<Level>,
}

#[derive(Serialize)]
struct Level {
    level: i64,
    #[serde(flatten)]
    tally: Tally,
}

impl<'a> Eval<'a> {
    fn new(seed: u64, first: &'a EntrantTally, opponents: &[EntrantTally]) -> Eval<'a> {
        let level = |opponent: &EntrantTally| match opponent.entrant.strength()? {
            Strength::Skill(level) => Some(Level { level, tally: opponent.of_the_first }),
            _ => None,
        };
        let strength = opponents.first().and_then(|opponent| opponent.entrant.strength());
        Eval {
            model: &first.entrant.name,
            seed,
            opponent_elo: if let Some(Strength::Elo(elo)) = strength { Some(elo) } else { None },
            tally: first.own,
            levels: opponents.iter().filter_map(level).collect(),
        }
    }
}
