//! What of a game may be shown to anybody. The log itself keeps everything.

use plyground_game::{Entry, Event, Outcome};
use plyground_store::{CallRecord, GameRecord};

use crate::problem::Problem;

/// Hides parts of one game as it is read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Veil {
    /// A person is playing, and must not learn what the opponent thinks.
    pub withholds_thoughts: bool,
    /// It is not for the operator, so reasons lose their addresses and their advice.
    hides_setup: bool,
}

impl Veil {
    pub fn of(game: &GameRecord) -> Veil {
        Veil {
            withholds_thoughts: game.person.is_some() && !game.status.is_over(),
            hides_setup: false,
        }
    }

    pub fn for_visitors(game: &GameRecord) -> Veil {
        Veil { hides_setup: true, ..Veil::of(game) }
    }

    /// A pause's or an ending's reason, as a visitor may read it: its cause, with no address.
    ///
    /// ```
    /// let reason = "http://10.0.0.5/v1 refused the API key (HTTP 401); set KEY or pass --api-key";
    /// assert_eq!(plyground_arena::Veil::plain(reason), "its server refused the API key (HTTP 401)");
    /// ```
    pub fn plain(reason: &str) -> String {
        let cause = Problem::read(reason).cause().to_string();
        let words =
            cause.split(' ').map(|word| if word.contains("://") { "its server" } else { word });
        words.collect::<Vec<_>>().join(" ")
    }

    pub fn over(self, entries: Vec<Entry>) -> Vec<Entry> {
        entries.into_iter().filter_map(|entry| self.over_one(entry)).collect()
    }

    pub fn over_one(self, mut entry: Entry) -> Option<Entry> {
        use Event::*;
        match &mut entry.event {
            HeldChat { text, .. } | BlockedChat { text, .. } => text.clear(),
            Paused { reason, .. } | End(Outcome { detail: Some(reason), .. })
                if self.hides_setup =>
            {
                *reason = Veil::plain(reason)
            }
            Move { .. }
            | DrawOffer { .. }
            | Chat { .. }
            | Paused { .. }
            | Resumed
            | Unranked { .. }
            | End(_) => {}
            _ if self.withholds_thoughts => return None,
            // A message is shown by its own event, once it has passed.
            Reply { reply, .. } => {
                for call in reply.tool_calls.iter_mut().filter(|call| call.name == "say") {
                    (call.arguments, reply.native) = ("{}".to_owned(), Default::default());
                }
            }
            _ => {}
        }
        Some(entry)
    }

    /// Why a call's bytes may not be shown, if they may not. `log` is its game's, unveiled.
    pub fn why_hidden(self, call: &CallRecord, log: &[Entry]) -> Option<&'static str> {
        let mut is_logged = false;
        let mut held = Vec::new();
        let mut blocked = false;
        for entry in log {
            match &entry.event {
                Event::Reply { reply, .. } => is_logged |= reply.call >= call.id.0,
                Event::End(_) => is_logged = true,
                Event::HeldChat { side, text } if Some(*side) == call.side => held.push(text),
                Event::Chat { text, .. } => held.retain(|held| *held != text),
                Event::BlockedChat { side, .. } => blocked |= Some(*side) == call.side,
                _ => {}
            }
        }
        let reasons = [
            (self.withholds_thoughts, "it is withheld until the person's game is over"),
            (
                blocked || !held.is_empty(),
                "its conversation holds a message that has not passed moderation",
            ),
            (
                !is_logged && call.state == plyground_store::CallState::Answered,
                "its reply is not in the game's log yet",
            ),
        ];
        reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
    }
}
