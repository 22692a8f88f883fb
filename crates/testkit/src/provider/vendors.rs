//! Servers that refuse what their vendors refuse, and answer in their vendors' dialects.

use serde_json::{Value, json};

use super::{Act, Call, FakeProvider, Says, Wire, play_on};

/// A real model thinks for pages.
const THOUGHT: &str = "If I push the pawn, the knight comes to the outpost, so I look again. ";
const SMALL_WINDOW: u64 = 8_192;

/// A vendor, with the kind of account or model that is hardest to please.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Vendor {
    /// An organisation that is not verified.
    OpenAi,
    /// A reasoning model on Chat Completions.
    Azure,
    /// A key that spans workspaces.
    Anthropic,
    Gemini,
    /// An account that is low on credit.
    OpenRouter,
    /// Now and then it runs into its output limit.
    DeepSeek,
    Kimi,
    /// A thinking model, whose template drops earlier thinking.
    Ollama,
    Vllm,
    /// The free tier.
    Groq,
    LmStudio,
    Mistral,
    Together,
    XAi,
}

/// `Err` is a refusal's status and body.
type Check = Result<(), (u16, Value)>;

impl Vendor {
    pub const ALL: [Vendor; 14] = {
        use Vendor::*;
        [
            OpenAi, Azure, Anthropic, Gemini, OpenRouter, DeepSeek, Kimi, Ollama, Vllm, Groq,
            LmStudio, Mistral, Together, XAi,
        ]
    };

    /// The name of one of its models, and the provider that a user would give for it.
    pub fn model(self) -> (&'static str, &'static str) {
        match self {
            Vendor::OpenAi => ("gpt-5.5", "openai"),
            Vendor::Azure => ("gpt-5.5", "custom"),
            Vendor::Anthropic => ("claude-sonnet-5", "anthropic"),
            Vendor::Gemini => ("gemini-3.8-flash", "gemini"),
            Vendor::OpenRouter => ("anthropic/claude-opus-4.7", "openrouter"),
            Vendor::DeepSeek => ("deepseek-v4-pro", "deepseek"),
            Vendor::Kimi => ("kimi-k3", "kimi"),
            Vendor::Ollama => ("qwen3.5", "ollama"),
            Vendor::Vllm => ("qwen3-8b", "vllm"),
            Vendor::Groq => ("gpt-oss-120b", "custom"),
            Vendor::LmStudio => ("gemma-4", "custom"),
            Vendor::Mistral => ("magistral-medium", "custom"),
            Vendor::Together => ("glm-5", "custom"),
            Vendor::XAi => ("grok-5", "custom"),
        }
    }

    pub fn start(self) -> FakeProvider {
        FakeProvider::start(move |call| self.answer(call))
    }

    pub fn answer(self, call: &Call) -> Act {
        if !call.is_post {
            return Act::status(404, "");
        }
        let request = call.json();
        self.check(call, &request).map_or_else(
            |(status, body)| Act::status(status, body),
            |()| self.reply(call, &request),
        )
    }

    fn check(self, call: &Call, request: &Value) -> Check {
        let (prompt, limit) = (prompt_tokens(call), output_limit(request));
        let total = prompt + limit.unwrap_or(0);
        let has = |field: &str| request.get(field).is_some();
        let assistants =
            || items(&request["messages"]).filter(|message| message["role"] == "assistant");
        match self {
            Vendor::OpenAi => {
                let reasoning = &request["reasoning"];
                field_refused(
                    !reasoning["summary"].is_null(),
                    "reasoning.summary",
                    "Verify the organization to get summaries.",
                )?;
                field_refused(
                    reasoning["effort"] == "minimal",
                    "reasoning.effort",
                    "This model has no 'minimal'.",
                )?;
                field_refused(
                    has("temperature") && reasoning["effort"] != "none",
                    "temperature",
                    "Not with this model.",
                )
            }
            Vendor::Azure => {
                field_refused(
                    has("max_tokens"),
                    "max_tokens",
                    "Use 'max_completion_tokens' with this model.",
                )?;
                refused(
                    has("stream_options"),
                    400,
                    "Unrecognized request argument supplied: stream_options",
                )
            }
            Vendor::Anthropic => {
                let lacks_workspace = call.header("anthropic-workspace-id").is_none();
                refused(lacks_workspace, 400, "anthropic-workspace-id is required with this key")?;
                refused(limit.is_none(), 400, "max_tokens: Field required")?;
                refused(has("temperature"), 400, "`temperature` is deprecated for this model.")
            }
            Vendor::Gemini => {
                let mixes = |turn: &Value| {
                    let mut rest =
                        items(&turn["parts"]).skip_while(|part| part["functionResponse"].is_null());
                    rest.any(|part| part["text"].is_string())
                };
                refused(
                    items(&request["contents"]).any(mixes),
                    400,
                    "Requests ending with a model turn are not supported.",
                )?;
                let level = &request["generationConfig"]["thinkingConfig"]["thinkingLevel"];
                refused(
                    level == "MINIMAL",
                    400,
                    "Thinking level MINIMAL is not supported for this model.",
                )
            }
            Vendor::OpenRouter => {
                refused(
                    has("temperature"),
                    404,
                    "No endpoints found that can handle the requested parameters.",
                )?;
                // The real one ignores it in silence, which no test could see.
                refused(
                    !request["reasoning"]["max_tokens"].is_null(),
                    400,
                    "This model's effort is set by name.",
                )?;
                let asked = limit.unwrap_or(65_536);
                refused(
                    asked > 10_114,
                    402,
                    &format!("You requested up to {asked} tokens, but can only afford 10114."),
                )
            }
            Vendor::DeepSeek | Vendor::Kimi => {
                let lacks = |message: &Value| {
                    message["reasoning_content"].as_str().is_none_or(str::is_empty)
                };
                refused(
                    has("tools") && assistants().any(lacks),
                    400,
                    "Thinking mode needs its reasoning passed back.",
                )?;
                let is_fixed =
                    self == Vendor::Kimi && has("temperature") && request["temperature"] != 1.0;
                refused(is_fixed, 400, "invalid temperature: only 1 is allowed for this model")
            }
            Vendor::Vllm => {
                let asked = limit.unwrap_or(0);
                let words = format!(
                    "max_tokens={asked} cannot be greater than max_model_len=max_total_tokens={SMALL_WINDOW}."
                );
                field_refused(asked > SMALL_WINDOW, "max_tokens", &words)?;
                let words = format!(
                    "This model's maximum context length is {SMALL_WINDOW} tokens, and you ask for {total}."
                );
                field_refused(total > SMALL_WINDOW, "input_tokens", &words)
            }
            Vendor::Groq => {
                let message =
                    format!("Too large on tokens per minute (TPM): Limit 8000, Requested {total}");
                let error =
                    json!({"message": message, "type": "tokens", "code": "rate_limit_exceeded"});
                refusal(total > 8_000, 413, json!({"error": error}))
            }
            Vendor::LmStudio => {
                let error = format!("Cannot keep the prompt (n_keep: {prompt}>= n_ctx: 4096).");
                refusal(prompt >= 4_096, 400, json!({"error": error}))
            }
            Vendor::Mistral => {
                let in_history =
                    assistants().any(|message| message.get("reasoning_content").is_some());
                let extra = ["stream_options", "max_completion_tokens"]
                    .into_iter()
                    .find(|field| has(field));
                let extra = extra.or(in_history.then_some("reasoning_content"));
                let detail = json!([{"type": "extra_forbidden", "loc": ["body", extra]}]);
                refusal(
                    extra.is_some(),
                    422,
                    json!({"object": "error", "message": {"detail": detail}}),
                )
            }
            Vendor::Together => {
                let words = format!(
                    "`inputs` tokens + `max_new_tokens` must be <= {SMALL_WINDOW}. Given: {prompt} `inputs` tokens and {} `max_new_tokens`",
                    limit.unwrap_or(0)
                );
                refused(total > SMALL_WINDOW, 422, &words)
            }
            Vendor::Ollama | Vendor::XAi => Ok(()),
        }
    }

    fn reply(self, call: &Call, request: &Value) -> Act {
        let mut says =
            Says { reasoning: THOUGHT.repeat(20), output_tokens: Some(400), ..play_on(call) };
        match self {
            Vendor::DeepSeek | Vendor::Kimi if call.number % 9 == 2 => {
                says = Says { truncated: true, calls: Vec::new(), text: String::new(), ..says };
            }
            Vendor::Ollama => {
                says.input_tokens = Some(prompt_tokens(call) - dropped_thinking(request) / 4)
            }
            _ => {}
        }
        let restyle = |line: &str| match line.strip_prefix("data: ").map(serde_json::from_str) {
            Some(Ok(mut event)) => {
                self.restyle(&mut event, request, Wire::of(call));
                format!("data: {event}\n")
            }
            _ => format!("{line}\n"),
        };
        Act::status(200, says.render(call).lines().map(restyle).collect::<String>())
    }

    /// Rewrites one event of a stream in this vendor's dialect.
    fn restyle(self, event: &mut Value, request: &Value, wire: Wire) {
        let served = json!(format!("{}-2026-09-01", self.model().0));
        let tier = request.get("service_tier").cloned().unwrap_or(json!("default"));
        match wire {
            Wire::Chat | Wire::Completions => {
                (event["model"], event["service_tier"]) = (served, tier)
            }
            Wire::Responses if event["response"].is_object() => {
                (event["response"]["model"], event["response"]["service_tier"]) = (served, tier);
            }
            Wire::Anthropic if event["message"].is_object() => event["message"]["model"] = served,
            Wire::Gemini if event["usageMetadata"].is_object() => {
                event["modelVersion"] = served;
                event["usageMetadata"]["serviceTier"] =
                    request.get("serviceTier").cloned().unwrap_or(json!("standard"));
            }
            _ => {}
        }
        if self == Vendor::XAi && event["usage"].is_object() {
            let usage = &mut event["usage"];
            usage["total_tokens"] = json!(usage["prompt_tokens"].as_u64().unwrap() + 5_000);
            usage["completion_tokens"] = json!(5);
            usage["completion_tokens_details"] = json!({"reasoning_tokens": 4_995});
        }
        let Some(choice) = event.pointer_mut("/choices/0") else { return };
        let thought = choice["delta"]["reasoning_content"].clone();
        match self {
            Vendor::Together if choice["finish_reason"] == "stop" => {
                choice["finish_reason"] = json!("eos_token")
            }
            Vendor::Ollama if thought.is_string() => {
                choice["delta"] = json!({"reasoning": thought})
            }
            Vendor::Mistral if thought.is_string() => {
                let part =
                    json!({"type": "thinking", "thinking": [{"type": "text", "text": thought}]});
                choice["delta"] = json!({"content": [part]});
            }
            _ => {}
        }
    }
}

fn refusal(applies: bool, status: u16, body: Value) -> Check {
    if applies { Err((status, body)) } else { Ok(()) }
}

/// A refusal that only has words.
fn refused(applies: bool, status: u16, message: &str) -> Check {
    refusal(applies, status, json!({"error": {"message": message}}))
}

/// A refusal that names its field.
fn field_refused(applies: bool, field: &str, message: &str) -> Check {
    refusal(
        applies,
        400,
        json!({"error": {"message": message, "type": "invalid_request_error", "param": field}}),
    )
}

fn prompt_tokens(call: &Call) -> u64 {
    call.body.len() as u64 / 4
}

fn output_limit(request: &Value) -> Option<u64> {
    ["max_tokens", "max_completion_tokens"].into_iter().find_map(|field| request[field].as_u64())
}

/// The bytes of reasoning before the user's last message.
fn dropped_thinking(request: &Value) -> u64 {
    let earlier = items(&request["messages"]).rev().skip_while(|message| message["role"] != "user");
    earlier
        .filter_map(|message| message["reasoning"].as_str())
        .map(|thought| thought.len() as u64)
        .sum()
}

fn items(list: &Value) -> std::slice::Iter<'_, Value> {
    list.as_array().map_or(&[][..], Vec::as_slice).iter()
}
