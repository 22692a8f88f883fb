//! What of a game may be shown to anybody. The log itself keeps everything.

use plyground_game::{Ending, Entry, Event, Outcome};
use plyground_store::{CallRecord, CallState, GameRecord};

use crate::problem::Problem;

/// Our words for trouble, each after a sign of it in a stored reason. The first that fits counts.
const TROUBLES: &[(&str, &str)] = &[
    ("its process stopped", "its process stopped"),
    ("all calls are halted", "all calls to models are halted"),
    ("the day budget", "today's budget is spent"),
    ("the game budget", "the money that was set aside for this game is spent"),
    ("the call budget", "the next call could cost more than is allowed"),
    ("the run budget", "its run's budget is spent"),
    ("out of credit or quota", "the model's account is out of credit or quota"),
    ("refused the API key", "the model's provider refused our key"),
    ("the request was refused", "the model's provider refused the request"),
    ("HTTP 429", "the model's provider asks us to slow down"),
    ("rate limited", "the model's provider asks us to slow down"),
    ("the reply was blocked", "the model's provider blocked its reply"),
    ("nothing answers at", "the model's server does not answer"),
    ("interrupted", "it was interrupted"),
];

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

    /// Why a game waits or a call failed, as a visitor may read it. None of it is the provider's text, which
    /// may hold part of a key or the id of an account.
    ///
    /// ```
    /// let reason = "m: out of credit or quota (HTTP 429: org-123 has used sk-abc…); add credit";
    /// assert_eq!(plyground_arena::Veil::trouble(reason), "the model's account is out of credit or quota");
    /// ```
    pub fn trouble(reason: &str) -> String {
        let known =
            TROUBLES.iter().find(|(sign, _)| reason.contains(sign)).map(|(_, words)| *words);
        let status =
            reason.split("HTTP ").nth(1).and_then(|rest| rest.get(..3)?.parse::<u16>().ok());
        match (known, status) {
            (Some(words), _) => words.to_owned(),
            (None, Some(status)) => format!("the model's provider is failing (HTTP {status})"),
            (None, None) => "a player could not be reached".to_owned(),
        }
    }

    /// The detail of an ending, or with `None` of a pause, as a visitor may read it.
    pub fn detail(ending: Option<Ending>, detail: &str) -> String {
        match ending {
            None | Some(Ending::ProviderError | Ending::Budget | Ending::Refused) => {
                Veil::trouble(detail)
            }
            Some(Ending::Context) => "the conversation outgrew the model's window".to_owned(),
            Some(Ending::Internal) => "a fault of Plyground's".to_owned(),
            Some(_) => Veil::plain(detail),
        }
    }

    /// A call as a visitor may see it. One that failed keeps nothing that its provider said.
    pub fn over_call(mut call: CallRecord) -> CallRecord {
        if call.state != CallState::Answered {
            call.error = call.error.as_deref().map(Veil::trouble);
            call.response.clear();
        }
        call
    }

    /// A reason in our own words, without its advice and its addresses.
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
            Paused { reason, .. } if self.hides_setup => *reason = Veil::trouble(reason),
            End(Outcome { ending, detail: Some(detail), .. }) if self.hides_setup => {
                *detail = Veil::detail(Some(*ending), detail)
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
                !is_logged && call.state == CallState::Answered,
                "its reply is not in the game's log yet",
            ),
        ];
        reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
    }
}
