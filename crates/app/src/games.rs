//! Reading stored games.

use std::{cell::RefCell, io::Write};

use plyground_arena::records::{Analysis, CallView, GameView, bare_game, load_game, pgn_of};
use plyground_game::{Entry, Game};
use plyground_players::nearest;
use plyground_store::{CallRecord, GameFilter, GameId, GameRecord, PackedLog, Store};
use serde::{
    Serialize, Serializer,
    ser::{Error as _, SerializeSeq},
};

use crate::{App, Error, Result, Work, text::write_pretty};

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
}

/// One game as JSON. Its events and calls are unpacked one at a time as it is written, which can be done once.
#[derive(Serialize)]
struct GameDocument<'a, C: Iterator<Item = Result<CallView>>> {
    #[serde(flatten)]
    game: GameView<'a>,
    pgn: String,
    #[serde(serialize_with = "each_event")]
    events: &'a PackedLog,
    analysis: Option<Analysis>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "each_call", bound = "")]
    calls: Option<RefCell<C>>,
}

impl App {
    pub fn games<'a>(&'a self, filter: GameFilter) -> Work<'a, Games> {
        Box::pin(async move {
            Ok(Games { games: self.store_to_search(&filter).await?.games(&filter).await? })
        })
    }

    pub async fn game(&self, id: GameId) -> Result<GameReport> {
        let store = self.store().await?;
        let record = self.find_game(id).await?;
        let (events, game) = load_game(store, &record).await?;
        Ok(GameReport { record, events, game, analysis: store.analysis(id).await? })
    }

    /// Writes a game as JSON, with each call's exact request and response if they are asked for.
    pub fn write_game<'a>(
        &'a self,
        id: GameId,
        with_calls: bool,
        out: &'a mut dyn Write,
    ) -> Work<'a, ()> {
        Box::pin(async move {
            let store = self.store().await?;
            let record = self.find_game(id).await?;
            let events = &store.packed_log(id).await?;
            let analysis = store.analysis(id).await?;
            let pgn = pgn_of(&record, &bare_game(&record, events)?, analysis.as_ref());
            let calls = if with_calls { Some(call_views(store, id).await?.into()) } else { None };
            write_pretty(
                &GameDocument { game: (&record).into(), pgn, events, analysis, calls },
                out,
            )
        })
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

pub(crate) async fn call_views(
    store: &Store,
    game: GameId,
) -> Result<impl Iterator<Item = Result<CallView>>> {
    let served = store.served(game).await?;
    Ok(store.calls(game).await?.map(move |call| Ok(CallView::new(call?, &served))))
}

impl Serialize for Games {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let games: Vec<_> = self.games.iter().map(GameView::from).collect();
        serializer.collect_map([("games", games)])
    }
}

fn each_event<S: Serializer>(log: &&PackedLog, serializer: S) -> Result<S::Ok, S::Error> {
    let mut events = serializer.serialize_seq(None)?;
    let mut unwritten = None;
    let read = log.each(|entry| {
        events.serialize_element(&entry).map_err(|error| Error::broke(unwritten.insert(error)))
    });
    read.map_err(|error| unwritten.unwrap_or_else(|| S::Error::custom(error)))?;
    events.end()
}

fn each_call<S: Serializer>(
    calls: &Option<RefCell<impl Iterator<Item = Result<CallView>>>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut list = serializer.serialize_seq(None)?;
    for call in calls.iter().flat_map(|calls| std::iter::from_fn(|| calls.borrow_mut().next())) {
        list.serialize_element(&call.map_err(S::Error::custom)?)?;
    }
    list.end()
}
