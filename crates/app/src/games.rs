//! Reading stored games.

use plyground_arena::records::{Analysis, CallView, GameView, load_game, pgn_of};
use plyground_game::{Entry, Game};
use plyground_players::nearest;
use plyground_store::{CallRecord, GameFilter, GameId, GameRecord, Store};
use serde::{Serialize, Serializer};

use crate::{App, Result, Work};

/// Some games, oldest first.
#[derive(Debug)]
#[non_exhaustive]
pub struct Games {
    pub games: Vec<GameRecord>,
}

/// One game, whole. It is for the operator, so no veil hides anything.
#[non_exhaustive]
pub struct GameReport {
    pub record: GameRecord,
    pub events: Vec<Entry>,
    /// The game that its events replay to.
    pub game: Game,
    pub analysis: Option<Analysis>,
    /// Each call's exact request and response, if they were asked for.
    pub calls: Option<Vec<CallView>>,
}

impl App {
    pub fn games<'a>(&'a self, filter: GameFilter) -> Work<'a, Games> {
        Box::pin(async move {
            Ok(Games { games: self.store_to_search(&filter).await?.games(&filter).await? })
        })
    }

    pub async fn game(&self, id: GameId, with_calls: bool) -> Result<GameReport> {
        let store = self.store().await?;
        let record = self.find_game(id).await?;
        let (events, game) = load_game(store, &record).await?;
        let calls = if with_calls { Some(call_views(store, id).await?) } else { None };
        Ok(GameReport { record, events, game, analysis: store.analysis(id).await?, calls })
    }

    /// A game's calls, each unpacked only as it is reached.
    pub async fn calls(&self, id: GameId) -> Result<impl Iterator<Item = Result<CallRecord>>> {
        Ok(self.store().await?.calls(id).await?.map(|call| Ok(call?)))
    }

    /// The database, after a warning if the filter's player seems misspelt. Finding no game is no error.
    pub(crate) async fn store_to_search(&self, filter: &GameFilter) -> Result<&Store> {
        let store = self.store().await?;
        let Some(typed) = &filter.player else { return Ok(store) };
        let entrants = store.all_entrants().await?;
        let names: Vec<_> = entrants.iter().map(|entrant| entrant.name.as_str()).collect();
        let part = typed.to_lowercase();
        if !names.iter().any(|name| name.to_lowercase().contains(&part))
            && let Some(near) = nearest(typed, &names)
        {
            tracing::warn!("no player's name holds '{typed}'; did you mean '{near}'?");
        }
        Ok(store)
    }
}

pub(crate) async fn call_views(store: &Store, game: GameId) -> Result<Vec<CallView>> {
    let served = store.served(game).await?;
    store.calls(game).await?.map(|call| Ok(CallView::new(call?, &served))).collect()
}

impl Serialize for Games {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let games: Vec<_> = self.games.iter().map(GameView::from).collect();
        serializer.collect_map([("games", games)])
    }
}

impl Serialize for GameReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct View<'a> {
            #[serde(flatten)]
            game: GameView<'a>,
            pgn: String,
            events: &'a [Entry],
            analysis: &'a Option<Analysis>,
            #[serde(skip_serializing_if = "Option::is_none")]
            calls: &'a Option<Vec<CallView>>,
        }
        let GameReport { record, events, game, analysis, calls } = self;
        let pgn = pgn_of(record, game, analysis.as_ref());
        View { game: record.into(), pgn, events, analysis, calls }.serialize(serializer)
    }
}
