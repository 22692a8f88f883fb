//! A language model in a seat.

mod prompts;
mod tools;
mod transcript;

use std::sync::Arc;

use async_trait::async_trait;
use minijinja::context;
use plyground_game::{Event, Game, Picture, Reply, Side, ToolCall, read_continuation, read_move};
use plyground_llm::{Answer, AskError, Client, Conversation, Crowding, Failure, FailureKind, Gate};
use tokio_util::sync::CancellationToken;

use crate::{ModelConfig, Moderator, Player, Protocol, Setback, protocol::Answering};
use prompts::Prompts;
use transcript::{Next, Transcript};

/// Compacting again and again would have the model forget its own turn until it forfeits.
const COMPACTIONS_PER_TURN: u32 = 2;

pub(crate) struct ModelEntrant {
    pub(crate) config: ModelConfig,
    pub(crate) client: Client,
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
                self.compact(crowding, game);
                return Ok(());
            }
        }
        match entrant.client.ask(self.prompt(game), gate, stop).await {
            Ok(answer) => self.act_on(answer, game).await,
            Err(AskError::Failed {
                failure: Failure { kind: FailureKind::Overflow { .. }, .. },
                ..
            }) if self.may_compact(COMPACTIONS_PER_TURN) => {
                let tokens = self.transcript.conversation.estimated_tokens();
                self.compact(
                    Crowding { tokens, window: entrant.client.window().unwrap_or(tokens) },
                    game,
                );
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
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
        conversation.continues = config.protocol.remembers();
        conversation.session = format!("game-{seed:016x}-{side}");
        if config.protocol.uses_tools() {
            conversation.tools = tools::schemas(config);
        }
        ModelPlayer { transcript: Transcript::new(side, conversation), entrant, side, moderator }
    }

    /// Records whatever the model must be told next, and returns the conversation to send.
    pub(crate) fn prompt(&mut self, game: &mut Game) -> &Conversation {
        let (protocol, side) = (self.protocol(), self.side);
        let next = self.transcript.turn.next;
        if next != Next::Nothing {
            let prompts = Prompts::new(&self.entrant.config, side, game);
            if self.transcript.conversation.system.is_empty() {
                let text = prompts.render_untrimmed(protocol.system_template(), context! {});
                game.note(Event::Instructions { side, text });
            }
            let follow_up = |text| Event::Prompt { side, text, picture: None, fresh: false };
            game.note(match next {
                _ if protocol.is_continuation() => self.turn_prompt(&prompts, None, true, game),
                Next::WasCutOff => follow_up(prompts.render("truncated.txt")),
                Next::CalledNoTool => follow_up(prompts.render("silent.txt")),
                Next::WasInvalid => {
                    let reason = self.transcript.turn.refused.last().cloned();
                    follow_up(prompts.render_with("invalid.txt", context! { reason }))
                }
                Next::YourTurn | Next::Nothing => {
                    self.turn_prompt(&prompts, None, !protocol.remembers(), game)
                }
            });
            self.catch_up(game);
        }
        &self.transcript.conversation
    }

    fn turn_prompt(
        &self,
        prompts: &Prompts,
        recap: Option<String>,
        fresh: bool,
        game: &Game,
    ) -> Event {
        let Transcript { heard, turn, .. } = &self.transcript;
        let heard = if self.protocol().is_continuation() { Vec::new() } else { heard.clone() };
        let paragraphs = [
            recap.unwrap_or_default(),
            prompts.render_with("heard.txt", context! { heard }),
            prompts.render_with(
                self.protocol().turn_template().0,
                context! { refused => turn.refused.clone() },
            ),
        ];
        let text =
            paragraphs.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n");
        let picture = self.protocol().shows_pictures().then(|| Picture::of(game));
        Event::Prompt { side: self.side, text, picture, fresh }
    }

    fn may_compact(&self, times_per_turn: u32) -> bool {
        let Transcript { conversation, turn, .. } = &self.transcript;
        let starts_afresh = !self.protocol().remembers() && turn.next == Next::YourTurn;
        let has_history = conversation.messages().len() > 1 && !self.protocol().is_continuation();
        has_history && !starts_afresh && turn.compactions < times_per_turn
    }

    /// Starts the conversation again from a recap. The moves are a game's whole state, so no model
    /// is paid to summarise, and no signed reasoning is sent back out of its context.
    fn compact(&mut self, Crowding { tokens, window }: Crowding, game: &mut Game) {
        let prompts = Prompts::new(&self.entrant.config, self.side, game);
        let Transcript { last_remark, turn, .. } = &self.transcript;
        let facts =
            context! { last_remark => last_remark.clone(), refused => turn.refused.clone() };
        let recap = prompts.render_with("recap.txt", facts);
        game.note(Event::Compaction { side: self.side, tokens, window });
        game.note(self.turn_prompt(&prompts, Some(recap), true, game));
    }

    async fn act_on(&mut self, answer: Answer, game: &mut Game) {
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
        let read = match config.protocol.answering() {
            _ if truncated => return,
            Answering::Tools => {
                let called = self.transcript.turn.tools_called.clone();
                let round = tools::Round {
                    config,
                    side: self.side,
                    moderator: &self.moderator,
                    called,
                    has_tried_a_move: false,
                };
                return round.run(&calls, game).await;
            }
            Answering::Continuation => read_continuation(&text, game.position()),
            Answering::Text => read_move(&text, game.position()),
        };
        match read {
            Ok(chosen) => game.play(chosen, game.turn_counts().ms),
            Err(invalid) => game.reject(invalid),
        }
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
