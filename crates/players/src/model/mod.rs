//! A language model in a seat.

mod exchanges;
mod prompter;
mod tools;
mod transcript;

use std::sync::Arc;

use async_trait::async_trait;
pub use exchanges::{Exchange, each_exchange};
use plyground_game::{Event, Game, Picture, Reply, Side, ToolCall};
use plyground_llm::{Answer, AskError, Client, Conversation, Crowding, Failure, FailureKind, Gate};
pub use prompter::Prompter;
use tokio_util::sync::CancellationToken;

use crate::{
    ModelConfig, Moderator, Player, Protocol, Setback,
    protocol::{Answering, Facts, Part, ProtocolFile},
};
use transcript::{Next, Transcript};

/// Compacting again and again would have the model forget its own turn until it forfeits.
const COMPACTIONS_PER_TURN: u32 = 2;

pub(crate) struct ModelEntrant {
    pub(crate) config: ModelConfig,
    pub(crate) client: Client,
    file: Result<Arc<ProtocolFile>, String>,
}

impl ModelEntrant {
    pub(crate) fn new(config: ModelConfig, client: Client) -> ModelEntrant {
        ModelEntrant { file: config.chosen_protocol().compiled(), config, client }
    }

    fn file(&self) -> Result<&ProtocolFile, Setback> {
        self.file.as_deref().map_err(|problem| Setback::Setup(problem.clone()))
    }

    fn keeps_history(&self) -> bool {
        self.file.as_ref().is_ok_and(|file| file.keeps_history)
    }
}

pub(crate) struct ModelPlayer {
    entrant: Arc<ModelEntrant>,
    side: Side,
    transcript: Transcript,
    moderator: Moderator,
}

#[async_trait]
impl Player for ModelPlayer {
    async fn act(
        &mut self,
        game: &mut Game,
        gate: &mut dyn Gate,
        stop: &CancellationToken,
    ) -> Result<(), Setback> {
        let entrant = self.entrant.clone();
        self.catch_up(game);
        if self.may_compact(1) {
            let crowding =
                stop.run_until_cancelled(entrant.client.crowding(&self.transcript.conversation));
            if let Some(crowding) = crowding.await.ok_or(AskError::Interrupted)? {
                return self.compact(crowding, game);
            }
        }
        match entrant.client.ask(self.prompt(game)?, gate, stop).await {
            Ok(answer) => self.act_on(answer, game).await,
            Err(AskError::Failed {
                failure: Failure { kind: FailureKind::Overflow { .. }, .. },
                ..
            }) if self.may_compact(COMPACTIONS_PER_TURN) => {
                let tokens = self.transcript.conversation.estimated_tokens();
                self.compact(
                    Crowding { tokens, window: entrant.client.window().unwrap_or(tokens) },
                    game,
                )
            }
            Err(error) => Err(error.into()),
        }
    }
}

impl ModelPlayer {
    pub(crate) fn new(
        entrant: Arc<ModelEntrant>,
        side: Side,
        seed: u64,
        moderator: Moderator,
    ) -> ModelPlayer {
        let config = &entrant.config;
        let mut conversation = Conversation::default();
        conversation.continues = entrant.keeps_history();
        conversation.session = format!("game-{seed:016x}-{side}");
        if config.protocol.uses_tools() {
            conversation.tools = tools::schemas(config);
        }
        ModelPlayer { transcript: Transcript::new(side, conversation), entrant, side, moderator }
    }

    /// Records whatever the model must be told next, and returns the conversation to send.
    pub(crate) fn prompt(&mut self, game: &mut Game) -> Result<&Conversation, Setback> {
        if self.transcript.turn.next != Next::Nothing {
            let events = match self.follow_up(game)? {
                Some(text) => {
                    vec![Event::Prompt { side: self.side, text, picture: None, fresh: false }]
                }
                None => self.turn("", !self.entrant.keeps_history(), game)?,
            };
            events.into_iter().for_each(|event| game.note(event));
            self.catch_up(game);
        }
        Ok(&self.transcript.conversation)
    }

    /// What its protocol says to a reply that brought no move, if it says anything.
    fn follow_up(&self, game: &Game) -> Result<Option<String>, Setback> {
        match self.transcript.turn.next {
            Next::WasCutOff => self.render(Part::CutOff, game),
            Next::WasInvalid => self.render(Part::Invalid, game),
            Next::CalledNoTool if self.protocol().uses_tools() => {
                Ok(Some(self.facts(game).after_silence()))
            }
            _ => Ok(None),
        }
    }

    /// The prompt of a turn, after any instructions that are new.
    fn turn(&self, recap: &str, fresh: bool, game: &Game) -> Result<Vec<Event>, Setback> {
        let side = self.side;
        let Transcript { conversation, .. } = &self.transcript;
        // A user's file may put the position in its system prompt. Ours stay as the game began.
        let may_change = fresh && self.entrant.config.model.options.protocol_file.is_some();
        let mut events = Vec::new();
        if conversation.messages().is_empty() || may_change {
            let text = self.render(Part::System, game)?.filter(|text| *text != conversation.system);
            events.extend(text.map(|text| Event::Instructions { side, text }));
        }
        let text = recap.to_owned() + &self.render(Part::Turn, game)?.unwrap_or_default();
        let picture = self.entrant.file()?.shows_pictures.then(|| Picture::of(game));
        events.push(Event::Prompt { side, text, picture, fresh });
        Ok(events)
    }

    fn render(&self, part: Part, game: &Game) -> Result<Option<String>, Setback> {
        self.entrant.file()?.render(part, &self.facts(game)).map_err(|problem| {
            let protocol = self.entrant.config.chosen_protocol();
            Setback::Setup(format!("the protocol {protocol}, {problem}"))
        })
    }

    fn facts<'a>(&'a self, game: &'a Game) -> Facts<'a> {
        let Transcript { heard, last_remark, turn, .. } = &self.transcript;
        let plain = Facts::new(&self.entrant.config, self.side, game);
        Facts { refused: &turn.refused, heard, last_remark, ..plain }
    }

    fn may_compact(&self, times_per_turn: u32) -> bool {
        let Transcript { conversation, turn, .. } = &self.transcript;
        let starts_afresh = !self.entrant.keeps_history() && turn.next == Next::YourTurn;
        let has_history = conversation.messages().len() > 1 && !self.protocol().is_continuation();
        has_history && !starts_afresh && turn.compactions < times_per_turn
    }

    /// Starts the conversation again from a recap. The moves are a game's whole state, so no model
    /// is paid to summarise, and no signed reasoning is sent back out of its context.
    fn compact(
        &self,
        Crowding { tokens, window }: Crowding,
        game: &mut Game,
    ) -> Result<(), Setback> {
        let recap = self.render(Part::Recap, game)?.unwrap_or_default();
        let events = self.turn(&recap, true, game)?;
        game.note(Event::Compaction { side: self.side, tokens, window });
        events.into_iter().for_each(|event| game.note(event));
        Ok(())
    }

    async fn act_on(&mut self, answer: Answer, game: &mut Game) -> Result<(), Setback> {
        let config = &self.entrant.config;
        if let Some(reason) = answer.served_by.as_deref().and_then(|host| self.why_wrong_host(host))
            && !game.events().iter().any(|event| matches!(event, Event::Unranked { .. }))
        {
            game.note(Event::Unranked { reason });
        }

        let reply = self.reply(answer);
        let (text, calls, truncated) =
            (reply.text.clone(), reply.tool_calls.clone(), reply.truncated);
        game.hear(reply);
        match config.protocol.answering() {
            _ if truncated => {}
            Answering::Tools => {
                let called = self.transcript.turn.tools_called.clone();
                let round = tools::Round {
                    config,
                    side: self.side,
                    moderator: &self.moderator,
                    called,
                    has_tried_a_move: false,
                };
                round.run(&calls, game).await;
            }
            Answering::Continuation | Answering::Text => self.try_the_move_in(&text, game)?,
        }
        Ok(())
    }

    fn try_the_move_in(&self, text: &str, game: &mut Game) -> Result<(), Setback> {
        match self.entrant.file()?.read_answer(text, game.position()) {
            Ok(chosen) => game.play(chosen, game.turn_counts().ms),
            Err(invalid) => game.reject(invalid),
        }
        Ok(())
    }

    /// A seat that could pin no endpoint must at least keep to one host.
    fn why_wrong_host(&self, host: &str) -> Option<String> {
        let ModelConfig { name, model, .. } = &self.entrant.config;
        match (&model.pin, self.transcript.first_host.as_deref()) {
            (Some(pin), _) if !pin.is_served_by(host) => {
                Some(format!("{name} was served by {host}, not by the pinned {}", pin.tag))
            }
            (None, Some(first)) if first != host => {
                Some(format!("{name} was served by both {first} and {host}"))
            }
            _ => None,
        }
    }

    fn reply(&self, answer: Answer) -> Reply {
        // A base model always runs into its limit: it would go on with the opponent's move.
        let has_whole_word = answer.text.trim_start().contains(char::is_whitespace);
        let is_readable = self.protocol().is_continuation() && has_whole_word;
        // Calls to tools that were never offered could not be answered, so they are not sent back.
        let has_stray_calls = !self.protocol().uses_tools() && !answer.tool_calls.is_empty();
        let calls = answer.tool_calls.into_iter().filter(|_| !has_stray_calls);
        Reply {
            call: answer.call,
            text: answer.text,
            reasoning: answer.reasoning,
            tool_calls: calls
                .map(|c| ToolCall { id: c.id, name: c.name, arguments: c.arguments })
                .collect(),
            truncated: answer.truncated && !is_readable,
            input_tokens: answer.usage.map(|usage| usage.input_tokens),
            output_tokens: answer.usage.map(|usage| usage.output_tokens),
            ms: answer.latency.as_millis() as u64,
            native: if has_stray_calls { Default::default() } else { answer.native.into() },
            served_by: answer.served_by,
        }
    }

    fn catch_up(&mut self, game: &Game) {
        self.transcript.catch_up(game.events(), self.entrant.client.window());
    }

    fn protocol(&self) -> Protocol {
        self.entrant.config.protocol
    }
}
