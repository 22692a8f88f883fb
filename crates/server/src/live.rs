//! Live games as Server-Sent Events.
//!
//! One task reads the news of all watched games from the database, and writes each frame once. A
//! viewer is only a place in its game's frames, so a slow one holds up nothing and costs no memory.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use bytes::Bytes;
use futures_util::{Stream, stream};
use plyground_app::Result;
use plyground_arena::records::Veil;
use plyground_game::{Entry, Event, Side};
use plyground_store::{Delta, GameId, GameRecord, Seen, Store, StoreError};
use schemars::JsonSchema;
use serde::Serialize;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::limits::StreamPermit;

const POLL_INTERVAL: Duration = Duration::from_millis(20);
const ANNOUNCE_INTERVAL: Duration = Duration::from_secs(5);
/// Proxies close a stream that is silent for long.
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(15);
/// With a large audience, words are sent in fewer and larger pieces. Events never wait.
const WORD_WRITES_PER_SECOND: u32 = 8_000;
const FRAMES_PER_CHUNK: usize = 64;

/// By the game, and whether its thoughts are withheld. Those who came before its end keep that view.
type Channels = HashMap<(GameId, bool), watch::Sender<Channel>>;

pub(crate) struct Hub {
    games: Mutex<Channels>,
    stop: CancellationToken,
}

/// More words of a call in flight. The `reply` with the same `call` replaces them all.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Delta")]
pub(crate) struct DeltaView<'a> {
    side: Side,
    call: i64,
    /// From 1. A new connection gets the call's parts again.
    part: u32,
    reasoning: &'a str,
    text: &'a str,
}

#[derive(Default)]
struct Channel {
    veil: Veil,
    /// The event numbered `n` is at `n - 1`, and is empty if it is withheld.
    events: Vec<Bytes>,
    /// Those of the latest call, until its reply.
    deltas: Vec<Bytes>,
    /// Since when it has had deltas that its viewers were not woken for.
    unannounced_since: Option<Instant>,
    seen: Seen,
    is_over: bool,
}

struct Viewer {
    channel: watch::Receiver<Channel>,
    events_sent: usize,
    /// The call, and how many of its deltas.
    deltas_sent: (i64, usize),
    stop: CancellationToken,
    _permit: StreamPermit,
}

impl Hub {
    pub(crate) fn new(stop: CancellationToken) -> Arc<Hub> {
        Arc::new(Hub { games: Mutex::default(), stop })
    }

    pub(crate) fn start(self: &Arc<Hub>, store: &Store) {
        tokio::spawn(
            self.stop.clone().run_until_cancelled_owned(self.clone().follow(store.clone())),
        );
    }

    /// A game's frames after the event numbered `after`, up to its end.
    pub(crate) fn watch(
        &self,
        game: &GameRecord,
        after: u32,
        permit: StreamPermit,
    ) -> impl Stream<Item = Bytes> + use<> {
        let veil = Veil::for_visitors(game);
        let fresh = || watch::Sender::new(Channel { veil, ..Channel::default() });
        let channel = self
            .games()
            .entry((game.id, veil.withholds_thoughts))
            .or_insert_with(fresh)
            .subscribe();
        let viewer = Viewer {
            channel,
            events_sent: after as usize,
            deltas_sent: (0, 0),
            stop: self.stop.clone(),
            _permit: permit,
        };
        stream::unfold(viewer, async |mut viewer| Some((viewer.next_chunk().await?, viewer)))
    }

    pub(crate) fn viewers(&self) -> usize {
        self.games().values().map(watch::Sender::receiver_count).sum()
    }

    async fn follow(self: Arc<Hub>, store: Store) {
        let (mut announced, mut is_failing) = (None::<Instant>, false);
        loop {
            if announced.is_none_or(|at| at.elapsed() > ANNOUNCE_INTERVAL) {
                announced = Some(Instant::now());
                let store = store.clone();
                tokio::spawn(async move { store.announce_audience(3 * ANNOUNCE_INTERVAL).await });
            }
            let passed = self.pass_on_news(&store).await;
            if let (Err(error), false) = (&passed, is_failing) {
                tracing::warn!("live games wait for the database: {error}");
            }
            is_failing = passed.is_err();
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    async fn pass_on_news(&self, store: &Store) -> Result<(), StoreError> {
        let open: Vec<_> = {
            let mut games = self.games();
            games.retain(|_, channel| channel.receiver_count() > 0);
            games
                .iter()
                .filter(|(_, channel)| !channel.borrow().is_over)
                .map(|(key, channel)| (*key, channel.clone()))
                .collect()
        };
        for withheld in [false, true] {
            let open: HashMap<_, _> = open
                .iter()
                .filter(|(key, _)| key.1 == withheld)
                .map(|(key, channel)| (key.0, channel))
                .collect();
            let seen: Vec<_> =
                open.iter().map(|(game, channel)| (*game, channel.borrow().seen)).collect();
            if seen.is_empty() {
                continue;
            }
            let (events, deltas) = store.news(&seen).await?;
            for delta in deltas {
                open[&delta.game].send_if_modified(|channel| {
                    channel.add_delta(&delta);
                    false
                });
            }
            for (game, entries) in events {
                open[&game].send_modify(|channel| {
                    entries.into_iter().for_each(|entry| channel.add_event(entry))
                });
            }
        }
        let words_wait = Duration::from_secs(self.viewers() as u64) / WORD_WRITES_PER_SECOND;
        for (_, channel) in open {
            channel.send_if_modified(|channel| {
                channel
                    .unannounced_since
                    .take_if(|since| since.elapsed() + POLL_INTERVAL >= words_wait)
                    .is_some()
            });
        }
        Ok(())
    }

    fn games(&self) -> MutexGuard<'_, Channels> {
        self.games.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Channel {
    fn add_event(&mut self, entry: Entry) {
        let is_settled = match &entry.event {
            Event::Reply { reply, .. } => reply.call >= self.seen.delta.0,
            event => matches!(event, Event::End(_)),
        };
        if is_settled {
            self.deltas.clear();
        }
        (self.seen.seq, self.is_over) = (entry.seq, matches!(entry.event, Event::End(_)));
        self.events.push(self.veil.over_one(entry).as_ref().map(event_frame).unwrap_or_default());
    }

    fn add_delta(&mut self, Delta { side, call, part, reasoning, text, .. }: &Delta) {
        if std::mem::replace(&mut self.seen.delta, (*call, *part)).0 != *call {
            self.deltas.clear();
        }
        if self.veil.withholds_thoughts {
            return;
        }
        self.unannounced_since.get_or_insert_with(Instant::now);
        let delta = DeltaView { side: *side, call: *call, part: *part, reasoning, text };
        self.deltas.push(format!("event: delta\ndata: {}\n\n", serde_json::json!(delta)).into());
    }
}

impl Viewer {
    async fn next_chunk(&mut self) -> Option<Bytes> {
        loop {
            let (chunk, is_over) = self.unsent();
            if !chunk.is_empty() || is_over {
                return Some(chunk).filter(|chunk| !chunk.is_empty());
            }
            let changed = tokio::time::timeout(KEEP_ALIVE_INTERVAL, self.channel.changed());
            match self.stop.run_until_cancelled(changed).await? {
                Ok(changed) => changed.ok()?,
                Err(_) => return Some(Bytes::from_static(b":\n\n")),
            }
        }
    }

    /// Deltas come only once it has all the events before them.
    fn unsent(&mut self) -> (Bytes, bool) {
        let channel = self.channel.borrow_and_update();
        let call = channel.seen.delta.0;
        let frames = match channel.events.get(self.events_sent..).unwrap_or_default() {
            [] => {
                let sent = if self.deltas_sent.0 == call { self.deltas_sent.1 } else { 0 };
                self.deltas_sent = (call, channel.deltas.len().max(sent));
                channel.deltas.get(sent..).unwrap_or_default()
            }
            events => {
                let withheld = events.iter().take_while(|frame| frame.is_empty()).count();
                let events = &events[..events.len().min(withheld + FRAMES_PER_CHUNK)];
                self.events_sent += events.len();
                events
            }
        };
        (if let [only] = frames { only.clone() } else { frames.concat().into() }, channel.is_over)
    }
}

/// JSON has no raw line break, so nothing that a model wrote can end the frame.
fn event_frame(entry: &Entry) -> Bytes {
    format!("id: {}\ndata: {}\n\n", entry.seq, serde_json::json!(entry)).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn delta(call: i64, text: &str) -> Delta {
        let (reasoning, text) = (String::new(), text.to_owned());
        Delta { game: GameId(1), side: Side::White, call, part: 1, reasoning, text }
    }

    #[test]
    fn a_models_line_breaks_stay_inside_one_frame_and_a_new_call_drops_the_last() {
        let mut channel = Channel::default();
        channel.add_delta(&delta(1, "stale"));
        channel.add_delta(&delta(2, "a\n\nevent: forged"));
        let [frame] = &channel.deltas[..] else { panic!("{:?}", channel.deltas) };
        assert_eq!(str::from_utf8(frame).unwrap().lines().count(), 3);
    }

    #[test]
    fn a_persons_opponent_thinks_unseen() {
        let mut channel = Channel::default();
        channel.veil.withholds_thoughts = true;
        channel.add_delta(&delta(1, "my plan"));
        assert_eq!((channel.deltas.len(), channel.seen.delta), (0, (1, 1)));
    }
}
