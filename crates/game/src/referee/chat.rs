//! What the players say to each other.

use std::collections::VecDeque;

use super::Game;
use crate::{BySide, Event, Side, rules};

/// What moderation made of a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Screening {
    Passed,
    Blocked(String),
    /// It could not be asked.
    Postponed,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Chat {
    sent_this_turn: BySide<u32>,
    held: VecDeque<(Side, String)>,
}

impl Chat {
    pub(super) fn follow(&mut self, event: &Event) {
        match event {
            Event::Move { side, .. } => self.sent_this_turn[side.other()] = 0,
            Event::HeldChat { side, text } => {
                self.sent_this_turn[*side] += 1;
                self.held.push_back((*side, text.clone()));
            }
            Event::Chat { side, text } | Event::BlockedChat { side, text, .. } => {
                let was_held = self.held.pop_front_if(|held| held.0 == *side && held.1 == *text);
                self.sent_this_turn[*side] += u32::from(was_held.is_none());
            }
            _ => {}
        }
    }
}

impl Game {
    pub fn may_say(&self, side: Side) -> bool {
        self.messages_left(side) > 0
    }

    /// How many more messages a side may send in this turn.
    pub fn messages_left(&self, side: Side) -> u32 {
        rules::CHAT_MESSAGES_PER_TURN.saturating_sub(self.chat.sent_this_turn[side])
    }

    /// Records a message, cut to length. Returns false if `side` has said enough this turn. One
    /// that is blocked is recorded even then, so that what holds it can be hidden.
    pub fn say(&mut self, side: Side, text: &str, screening: Screening) -> bool {
        let allowed = self.may_say(side);
        if allowed || matches!(screening, Screening::Blocked(_)) {
            let one_line = text.trim().replace(char::is_control, " ");
            self.note(chat_event(
                side,
                one_line.chars().take(rules::CHAT_MAX_CHARS).collect(),
                screening,
            ));
        }
        allowed
    }

    /// The oldest message that waits for moderation.
    pub fn held_chat(&self) -> Option<&str> {
        self.chat.held.front().map(|(_, text)| text.as_str()).filter(|_| self.outcome.is_none())
    }

    /// Delivers or blocks that message.
    pub fn release_chat(&mut self, screening: Screening) {
        if let Some((side, text)) = self.chat.held.front().cloned()
            && screening != Screening::Postponed
        {
            self.note(chat_event(side, text, screening));
        }
    }
}

fn chat_event(side: Side, text: String, screening: Screening) -> Event {
    match screening {
        Screening::Passed => Event::Chat { side, text },
        Screening::Blocked(reason) => Event::BlockedChat { side, text, reason },
        Screening::Postponed => Event::HeldChat { side, text },
    }
}
