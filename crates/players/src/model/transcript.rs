//! A seat's conversation, rebuilt from the game's events and from nothing else.

use plyground_game::{Event, Picture, Reply, Side};
use plyground_llm::{Conversation, Message, ToolCall};

/// How much of a reply that was cut off stays in the history. All of it would fill the window, and a
/// small model would repeat any words that we put in its place.
const FRAGMENT_CHARS: usize = 200;
/// How much of a model's last remarks a compaction keeps.
const REMARK_CHARS: usize = 400;

pub(super) struct Transcript {
    side: Side,
    events_read: usize,
    pub(super) conversation: Conversation,
    pub(super) turn: Turn,
    /// What the opponent has said since this seat's last prompt.
    pub(super) heard: Vec<String>,
    pub(super) last_remark: String,
    pub(super) first_host: Option<String>,
}

/// What has passed in the seat's current turn.
#[derive(Default)]
pub(super) struct Turn {
    pub(super) next: Next,
    /// The reasons given for its invalid moves.
    pub(super) refused: Vec<String>,
    pub(super) tools_called: Vec<String>,
    pub(super) compactions: u32,
}

/// What the model must be told before it is asked again.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Next {
    #[default]
    YourTurn,
    /// A prompt or a tool's result is waiting for its reply.
    Nothing,
    WasCutOff,
    WasInvalid,
    CalledNoTool,
}

impl Transcript {
    pub(super) fn new(side: Side, conversation: Conversation) -> Transcript {
        let (heard, last_remark, first_host) = Default::default();
        Transcript {
            side,
            events_read: 0,
            conversation,
            turn: Turn::default(),
            heard,
            last_remark,
            first_host,
        }
    }

    /// `window` is the model's, if known: a count beyond it is a host's mistake.
    pub(super) fn catch_up(&mut self, events: &[Event], window: Option<u64>) {
        for event in &events[self.events_read..] {
            self.read(event, window);
        }
        self.events_read = events.len();
    }

    pub(super) fn read(&mut self, event: &Event, window: Option<u64>) {
        let own = self.side;
        match event {
            // The opponent's move, not our own: the results of our last calls come after ours.
            Event::Move { side, .. } if *side != own => self.turn = Turn::default(),
            Event::Chat { side, text } if *side != own => self.heard.push(text.clone()),
            Event::Instructions { side, text } if *side == own => {
                self.conversation.system = text.clone()
            }
            Event::Compaction { side, .. } if *side == own => self.turn.compactions += 1,
            Event::Prompt { side, text, picture, fresh } if *side == own => {
                if *fresh {
                    self.conversation.restart();
                    self.turn.tools_called.clear();
                }
                let png = picture.as_ref().map(Picture::png);
                self.conversation.push(Message::user(text.clone(), png.as_deref()));
                self.heard.clear();
                self.turn.next = Next::Nothing;
            }
            Event::Reply { side, reply } if *side == own => self.read_reply(reply, window),
            Event::InvalidMove { side, invalid } if *side == own => {
                self.turn.refused.push(invalid.reason.clone());
                self.turn.next = Next::WasInvalid;
            }
            Event::ToolResult { side, id, name, text, is_error } if *side == own => {
                let (id, name, text) = (id.clone(), name.clone(), text.clone());
                self.turn.tools_called.push(name.clone());
                self.conversation.push(Message::ToolResult { id, name, text, is_error: *is_error });
                self.turn.next = Next::Nothing;
            }
            _ => {}
        }
    }

    fn read_reply(&mut self, reply: &Reply, window: Option<u64>) {
        self.first_host = self.first_host.take().or(reply.served_by.clone());
        let (message, output_tokens) = if reply.truncated {
            self.turn.next = Next::WasCutOff;
            let text = reply
                .text
                .trim()
                .chars()
                .take(FRAGMENT_CHARS)
                .chain("…".chars())
                .collect::<String>();
            let tokens = text.len() as u64;
            (
                Message::Assistant { text, tool_calls: Vec::new(), native: Default::default() },
                Some(tokens),
            )
        } else {
            self.turn.next = Next::CalledNoTool;
            let remark = reply.text.trim();
            if !remark.is_empty() {
                let start = remark.char_indices().nth_back(REMARK_CHARS).map_or(0, |(at, _)| at);
                self.last_remark = remark[start..].to_owned();
            }
            let tool_calls = reply.tool_calls.iter().cloned();
            let tool_calls =
                tool_calls.map(|c| ToolCall { id: c.id, name: c.name, arguments: c.arguments });
            let (text, native) = (reply.text.clone(), reply.native.clone());
            (
                Message::Assistant { text, tool_calls: tool_calls.collect(), native },
                reply.output_tokens,
            )
        };
        self.conversation.push(message);
        let believable =
            |tokens: &u64| *tokens > 0 && window.is_none_or(|window| *tokens <= window);
        if let Some((input, output)) = reply.input_tokens.filter(believable).zip(output_tokens) {
            self.conversation.measure(input, output);
        }
    }
}
