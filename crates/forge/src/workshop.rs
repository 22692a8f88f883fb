//! The state of the work, and what comes next.

use std::collections::VecDeque;

use minijinja::context;
use plyground_game::{Reply, ToolCall};
use plyground_llm::{Answer, Conversation, Message};
use plyground_sandbox::{File, SandboxError};
use serde_json::{Map, Value};

use crate::{
    Brief, Compiler, Step, Verdict,
    prompts::{self, render},
    sources::{Sources, Write},
};

const COMPILE: &str = "compile_engine";
/// The model is told how many turns are left once they are this few.
const FEW_TURNS: u32 = 5;

pub struct Workshop {
    brief: Brief,
    conversation: Conversation,
    sources: Sources,
    turns: u32,
    /// The last reply's calls that have no result yet.
    unanswered: VecDeque<ToolCall>,
    last_reply: Option<Reply>,
    /// Something has been said to the model since its last reply.
    is_prompted: bool,
    last_build: Option<String>,
    verdict: Option<Verdict>,
}

pub enum Next {
    /// This is to be recorded.
    Say(Step),
    /// The model is to be sent [`Workshop::conversation`].
    Ask,
    /// [`Workshop::use_tool`] gives the next step.
    UseTool,
    /// The model has finished, or has no turn left.
    Judge,
    Done,
}

impl Workshop {
    /// `session` lets providers keep one cache for all the calls.
    pub fn new(brief: Brief, session: String) -> Workshop {
        let mut conversation = Conversation::default();
        (conversation.tools, conversation.continues) = (prompts::tools(), true);
        conversation.session = session;
        let (sources, turns, unanswered, last_reply, is_prompted, last_build, verdict) =
            Default::default();
        Workshop {
            brief,
            conversation,
            sources,
            turns,
            unanswered,
            last_reply,
            is_prompted,
            last_build,
            verdict,
        }
    }

    pub fn conversation(&self) -> &Conversation {
        &self.conversation
    }

    pub fn turns(&self) -> u32 {
        self.turns
    }

    pub fn files(&self) -> Vec<File> {
        self.sources.files()
    }

    pub fn last_reply(&self) -> Option<&Reply> {
        self.last_reply.as_ref()
    }

    pub fn verdict(&self) -> Option<&Verdict> {
        self.verdict.as_ref()
    }

    /// Whether the model itself ended the work.
    pub fn is_complete(&self) -> bool {
        self.last_reply
            .as_ref()
            .is_some_and(|reply| reply.tool_calls.is_empty() && !reply.truncated)
    }

    pub fn next(&self) -> Next {
        let prompt = |text| Next::Say(Step::Prompt { text, fresh: false });
        if self.verdict.is_some() {
            Next::Done
        } else if self.conversation.system.is_empty() {
            Next::Say(Step::Instructions { text: self.brief.instructions() })
        } else if !self.unanswered.is_empty() {
            Next::UseTool
        } else if self.is_complete() || self.turns >= self.brief.max_turns {
            Next::Judge
        } else if self.is_prompted {
            Next::Ask
        } else if self.last_reply.is_none() {
            prompt(render("start", context! {}))
        } else {
            prompt(render("cut_off", context! { call => false }))
        }
    }

    /// Takes in a step that has been recorded. Returns the file that it changed.
    pub fn apply(&mut self, step: &Step) -> Option<File> {
        match step {
            Step::Instructions { text } => self.conversation.system = text.clone(),
            Step::Prompt { text, fresh } => {
                if *fresh {
                    self.conversation.restart();
                }
                self.conversation.push(Message::user(text.clone(), None));
                self.is_prompted = true;
            }
            Step::Reply(reply) => self.hear(reply),
            Step::ToolResult { id, name, text, is_error } => {
                let (id, name, text, is_error) =
                    (id.clone(), name.clone(), text.clone(), *is_error);
                if name == COMPILE {
                    self.last_build = Some(text.clone());
                }
                self.conversation.push(Message::ToolResult { id, name, text, is_error });
                self.is_prompted = true;
                let call = self.unanswered.pop_front().filter(|_| !is_error)?;
                let write = self.write_of(&call)?.ok()?;
                return Some(self.sources.apply(write));
            }
            Step::End(verdict) => self.verdict = Some(verdict.clone()),
        }
        None
    }

    /// Answers the next call. It changes nothing until the step is applied.
    pub async fn use_tool(&self, compiler: &Compiler) -> Result<Step, SandboxError> {
        let call = self.unanswered.front().expect("a call is waiting");
        let is_last = self.unanswered.len() == 1;
        let was_cut = is_last && self.last_reply.as_ref().is_some_and(|reply| reply.truncated);
        let result = match (call.name.as_str(), self.write_of(call)) {
            _ if was_cut => Err(render("cut_off", context! { call => true })),
            (_, Some(write)) => write.map(|Write { path, content }| {
                format!(
                    "'{path}' now has {} lines, {} bytes.",
                    content.lines().count(),
                    content.len()
                )
            }),
            ("read_file", _) => argument(call, "path").and_then(|path| self.sources.read(&path)),
            ("list_files", _) => Ok(self.sources.listing()),
            (COMPILE, _) => match compiler.build(&self.sources.files()).await? {
                build if build.engine.is_some() => Ok(build.report),
                build => Err(build.report),
            },
            (name, _) => Err(format!("There is no tool '{name:.60}'.")),
        };
        let is_error = result.is_err();
        let mut text = result.unwrap_or_else(|problem| problem);
        if text.is_empty() {
            text += "The file is empty.";
        }
        let (max_turns, turns_left) = (self.brief.max_turns, self.turns_left());
        // A file's text is given back exactly.
        if is_last && turns_left <= FEW_TURNS && call.name != "read_file" {
            text += &format!("\n{}", render("turns_left", context! { turns_left, max_turns }));
        }
        Ok(Step::ToolResult { id: call.id.clone(), name: call.name.clone(), text, is_error })
    }

    /// The prompt that starts the conversation again, if that would make it shorter. The files are
    /// the work's whole state, so no model is paid to summarise.
    pub fn recap(&self) -> Option<Step> {
        let facts = context! {
            files => self.sources.listing(),
            last_build => self.last_build.clone(),
            turns_left => self.turns_left(),
        };
        let is_long = self.conversation.messages().len() > 1;
        is_long.then(|| Step::Prompt { text: render("recap", facts), fresh: true })
    }

    fn turns_left(&self) -> u32 {
        self.brief.max_turns.saturating_sub(self.turns)
    }

    /// `None` if the call is no write.
    fn write_of(&self, call: &ToolCall) -> Option<Result<Write, String>> {
        let appends = call.name == "append_file";
        (appends || call.name == "write_file").then(|| {
            self.sources.check_write(&argument(call, "path")?, &argument(call, "content")?, appends)
        })
    }

    fn hear(&mut self, reply: &Reply) {
        let calls = reply.tool_calls.iter().cloned();
        let tool_calls = calls.map(|ToolCall { id, name, arguments }| plyground_llm::ToolCall {
            id,
            name,
            arguments,
        });
        // A long fragment that did nothing is not worth sending again.
        let is_dropped = reply.truncated && reply.tool_calls.is_empty();
        self.conversation.push(Message::Assistant {
            text: if is_dropped { "[cut off]".to_owned() } else { reply.text.clone() },
            native: if is_dropped { Default::default() } else { reply.native.clone() },
            tool_calls: tool_calls.collect(),
        });
        if let Some((input @ 1.., output)) = reply.input_tokens.zip(reply.output_tokens) {
            self.conversation.measure(input, if is_dropped { 0 } else { output });
        }
        self.unanswered = reply.tool_calls.iter().cloned().collect();
        (self.turns, self.is_prompted) = (self.turns + 1, false);
        self.last_reply = Some(reply.clone());
    }
}

impl From<Answer> for Step {
    fn from(answer: Answer) -> Step {
        let calls = answer.tool_calls.into_iter();
        Step::Reply(Reply {
            call: answer.call,
            text: answer.text,
            reasoning: answer.reasoning,
            tool_calls: calls
                .map(|c| ToolCall { id: c.id, name: c.name, arguments: c.arguments })
                .collect(),
            truncated: answer.truncated,
            input_tokens: answer.usage.map(|usage| usage.input_tokens),
            output_tokens: answer.usage.map(|usage| usage.output_tokens),
            ms: answer.latency.as_millis() as u64,
            native: answer.native.into(),
            served_by: answer.served_by,
        })
    }
}

fn argument(call: &ToolCall, name: &str) -> Result<String, String> {
    // Some servers do not say when they have cut a reply off.
    let mut arguments: Map<String, Value> = serde_json::from_str(&call.arguments)
        .map_err(|_| render("cut_off", context! { call => true }))?;
    match arguments.remove(name) {
        Some(Value::String(text)) => Ok(text),
        _ => Err(format!("{} needs the argument '{name}', which is a string.", call.name)),
    }
}
