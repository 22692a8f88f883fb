//! Fills in the templates of `prompts/`.

use std::{collections::BTreeMap, sync::LazyLock};

use minijinja::{Environment, UndefinedBehavior, Value, context, syntax::SyntaxConfig};
use plyground_llm::Tool;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::sources::{FILE_KIB, FOLDER_KIB, MOST_FILES};

/// Raised with any change to what a model is told. A snapshot test sees to that.
pub const PROMPT_VERSION: &str = "1.0";

static TEMPLATES: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).build();
    environment.set_syntax(syntax.expect("the syntax is valid"));
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    for (name, source) in [
        ("system", include_str!("../prompts/system.txt")),
        ("start", include_str!("../prompts/start.txt")),
        ("cut_off", include_str!("../prompts/cut_off.txt")),
        ("recap", include_str!("../prompts/recap.txt")),
        ("turns_left", include_str!("../prompts/turns_left.txt")),
    ] {
        environment.add_template(name, source).expect("the built-in templates are valid");
    }
    environment
});

/// The terms on which an engine is written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Brief {
    pub max_turns: u32,
    pub build_seconds: u64,
    /// Replaces the system prompt.
    pub custom_prompt: Option<String>,
}

impl Default for Brief {
    fn default() -> Brief {
        Brief { max_turns: 20, build_seconds: 120, custom_prompt: None }
    }
}

#[derive(Deserialize)]
struct ToolText {
    description: String,
    #[serde(default)]
    arguments: BTreeMap<String, String>,
}

impl Brief {
    pub(crate) fn instructions(&self) -> String {
        let facts = context! {
            max_turns => self.max_turns,
            build_seconds => self.build_seconds,
            memory_mib => plyground_sandbox::MEMORY_MIB,
            processes => plyground_sandbox::PROCESSES / 2,
            most_files => MOST_FILES,
            file_kib => FILE_KIB,
            folder_kib => FOLDER_KIB,
        };
        self.custom_prompt.clone().unwrap_or_else(|| render("system", facts))
    }
}

pub(crate) fn render(name: &str, facts: Value) -> String {
    let rendered = TEMPLATES.get_template(name).and_then(|template| template.render(facts));
    rendered.expect("a built-in template gets all its facts").trim().to_owned()
}

pub(crate) fn tools() -> Vec<Tool> {
    let texts: BTreeMap<String, ToolText> =
        toml::from_str(include_str!("../prompts/tools.toml")).expect("tools.toml is valid");
    let tool = |(name, ToolText { description, arguments }): (String, ToolText)| {
        // The path comes first, so that a call that is cut off still shows what it was for.
        let required: Vec<_> = arguments.keys().rev().collect();
        let property = |name: &&String| {
            ((*name).clone(), json!({"type": "string", "description": arguments[*name]}))
        };
        let properties: serde_json::Map<_, _> = required.iter().map(property).collect();
        let parameters = json!({"type": "object", "properties": properties, "required": required});
        Tool { name, description, parameters }
    };
    texts.into_iter().map(tool).collect()
}
