//! One Jinja template, with limits on what it may do.

use std::{collections::BTreeSet, io, sync::LazyLock};

use minijinja::{
    AutoEscape, Environment, ErrorKind, UndefinedBehavior, Value, syntax::SyntaxConfig,
};
use regex_lite::Regex;

use super::facts::{Fact, Facts, fact_named, fact_names};
use crate::did_you_mean;

pub(super) const KEEP_BACKSLASHES: &str = "put a text with backslashes in single quotes";
const NAME: &str = "template";
/// Enough to go through every legal move some hundred times.
const MOST_STEPS: u64 = 500_000;
const MOST_NESTING: usize = 50;
const LONGEST_PROMPT: usize = 1 << 20;

/// A template. It has no loader, so it can read no file.
pub(super) struct Template {
    environment: Environment<'static>,
    /// Those that it uses. No others are worked out.
    facts: Vec<Fact>,
    /// In its file, for errors.
    first_line: usize,
    last_line: usize,
}

/// A prompt as it is written, which refuses to grow past the limit.
struct Prompt(Vec<u8>);

impl Template {
    /// `lines` are the first and the last that it takes up in its file. An error starts with one.
    pub(super) fn new(source: &str, lines: [usize; 2]) -> Result<Template, String> {
        let [first_line, last_line] = lines;
        let mut template =
            Template { environment: environment(), facts: Vec::new(), first_line, last_line };
        if let Some((offset, problem)) = slip_in(source) {
            return Err(template.at(Some(line_of(source, offset)), &problem));
        }
        let added = template.environment.add_template_owned(NAME, source.to_owned());
        let compiled = added.and_then(|()| template.environment.get_template(NAME));
        let used = compiled.map_err(|error| template.describe(&error))?.undeclared_variables(false);
        let is_known = |name: &String| {
            fact_names().contains(&name.as_str())
                || template.environment.globals().any(|(global, _)| global == name)
        };
        if let Some(name) = used.iter().filter(|name| !is_known(name)).min() {
            let place = words_in_tags(source).find(|(_, word)| word == name);
            let line = place.map(|(offset, _)| line_of(source, offset));
            let fix = did_you_mean(name, &fact_names());
            return Err(template.at(line, &format!("there is no variable '{name}'; {fix}")));
        }
        // The library's list leaves out a variable that is sliced, so it serves only for errors.
        let named: BTreeSet<_> = words_in_tags(source).map(|(_, word)| word).collect();
        template.facts = named.into_iter().filter_map(fact_named).collect();
        Ok(template)
    }

    pub(super) fn uses(&self, fact: &str) -> bool {
        self.facts.iter().any(|(name, _)| *name == fact)
    }

    pub(super) fn render(&self, facts: &Facts<'_>) -> Result<String, String> {
        let values: Value =
            Value::from_pairs(self.facts.iter().map(|(name, value)| (*name, value(facts))));
        let mut prompt = Prompt(Vec::new());
        let template = self.environment.get_template(NAME);
        let rendered = template
            .and_then(|template| template.render_captured_to(values, &mut prompt).map(drop));
        rendered.map_err(|error| self.describe(&error))?;
        Ok(String::from_utf8_lossy(&prompt.0).into_owned())
    }

    /// A problem, after the line of the file that a line of the template is on. By default, its first.
    pub(super) fn at(&self, line: Option<usize>, problem: &str) -> String {
        let line = (self.first_line + line.unwrap_or(1) - 1).min(self.last_line);
        format!("line {line}: {problem}")
    }

    fn describe(&self, error: &minijinja::Error) -> String {
        let problem = match (error.kind(), error.detail()) {
            (ErrorKind::OutOfFuel, _) => {
                format!("it takes over {MOST_STEPS} steps; shorten its loops")
            }
            (ErrorKind::WriteFailure, _) => "its text is over the limit of 1 MiB".to_owned(),
            (ErrorKind::TemplateNotFound, _) => {
                "a template cannot read a file; paste it in".to_owned()
            }
            (kind, Some(detail)) => format!("{kind} ({detail})"),
            (kind, None) => kind.to_string(),
        };
        self.at(error.line(), &problem)
    }
}

fn line_of(source: &str, offset: usize) -> usize {
    source[..offset].matches('\n').count() + 1
}

/// Text that is valid, but surely not what its writer meant to send, with its offset.
fn slip_in(source: &str) -> Option<(usize, String)> {
    static IN_ONE_BRACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:^|[^{\w])(\{ *(\w+) *\})").expect("it is valid"));
    if let Some(offset) = source.find(['\u{8}', '\u{c}']) {
        return Some((
            offset,
            format!("TOML reads \\b and \\f as control signs; {KEEP_BACKSLASHES}"),
        ));
    }
    let groups =
        IN_ONE_BRACE.captures_iter(source).find(|groups| fact_named(&groups[2]).is_some())?;
    let problem =
        format!("{} would be sent as it stands; write {{{{ {} }}}}", &groups[1], &groups[2]);
    Some((groups.get(1)?.start(), problem))
}

/// Each word within `{{ }}` or `{% %}`, with its offset.
fn words_in_tags(source: &str) -> impl Iterator<Item = (usize, &str)> {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s)\{\{.*?\}\}|\{%.*?%\}").expect("it is valid"));
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+").expect("it is valid"));
    TAG.find_iter(source).flat_map(|tag| {
        WORD.find_iter(tag.as_str()).map(move |word| (tag.start() + word.start(), word.as_str()))
    })
}

fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build();
    environment.set_syntax(syntax.expect("the syntax is valid"));
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    environment.set_fuel(Some(MOST_STEPS));
    environment.set_recursion_limit(MOST_NESTING);
    // With it, a loop could double a text until memory runs out.
    environment.remove_global("namespace");
    environment
}

impl io::Write for Prompt {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > LONGEST_PROMPT {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
