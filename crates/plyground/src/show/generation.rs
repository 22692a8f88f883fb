//! How the writing of an engine goes, and went.

use plyground_arena::{GenerationPlan, Manifest, UsualGame};
use plyground_forge::Step;
use plyground_meter::Usage;
use plyground_players::ModelConfig;
use serde_json::json;

use super::{cost, count, line, plural};
use crate::{
    app::App,
    error::{Error, Result},
};

const LONGEST_REMARK: usize = 120;
/// What `--dry-run` takes a turn to add to the conversation.
const TOKENS_A_TURN: u64 = 4_000;

/// Fails if the work is over and made no engine.
pub(super) fn print(app: &App, plan: &GenerationPlan) -> Result {
    let Some(manifest) = Manifest::read(&plan.folder) else { return Ok(()) };
    let here = std::env::current_dir().unwrap_or_default();
    let folder = plan.folder.strip_prefix(&here).unwrap_or(&plan.folder).display();
    let (verdict, is_judged) = (&manifest.verdict, manifest.error.is_none());
    if app.json {
        super::json(&manifest)?;
    } else {
        let (input, output) = (count(manifest.input_tokens), count(manifest.output_tokens));
        let (status, turns) = (manifest.status.replace('_', " "), plural(manifest.turns, "turn"));
        line(format!("\n{folder}: {status}, after {turns}"))?;
        line(format!("{input} tokens in and {output} out, cost {}\n", cost(manifest.cost_usd)))?;
        let checks = [
            ("The final sources build", verdict.compile_ok),
            ("It answers uci", verdict.handshake_ok),
            ("It plays a legal move", verdict.legal_move_ok),
        ];
        for (check, passed) in checks.into_iter().filter(|_| is_judged) {
            line(format!("{:<5} {check}", if passed { "ok" } else { "FAIL" }))?;
        }
        verdict.problem.iter().try_for_each(|problem| line(format!("\n{problem}")))?;
        if verdict.legal_move_ok {
            line(format!("\nSee it play: {}", app.command_line("compete --engine bot:1000")))?;
        }
    }
    match is_judged && !verdict.compile_ok {
        true => Err(Error::Failed(format!("the final sources in {folder} built no engine"))),
        false => Ok(()),
    }
}

/// A line of progress, if the step is worth one.
pub(super) fn step_text(step: &Step) -> Option<String> {
    let gist = |text: &str| -> String {
        text.trim().lines().next().unwrap_or_default().chars().take(LONGEST_REMARK).collect()
    };
    match step {
        Step::Reply(reply) if reply.truncated => {
            Some("the reply was cut off by the output limit".to_owned())
        }
        Step::Reply(reply) => Some(gist(&reply.text)).filter(|said| !said.is_empty()),
        Step::ToolResult { name, is_error: false, .. }
            if name == "read_file" || name == "list_files" =>
        {
            Some(format!("  {name}"))
        }
        Step::ToolResult { name, text, .. } => Some(format!("  {}: {}", gist(name), gist(text))),
        Step::Prompt { fresh: true, .. } => Some("the conversation is compacted".to_owned()),
        _ => None,
    }
}

pub(crate) fn generation_dry_run(app: &App, plan: &GenerationPlan, author: &ModelConfig) -> Result {
    let turns = u64::from(plan.brief.max_turns);
    let usage = Usage {
        input_tokens: TOKENS_A_TURN * turns * (turns + 1) / 2,
        output_tokens: TOKENS_A_TURN * turns,
        ..Usage::default()
    };
    let estimate =
        author.model.expected_price().map(|price| price.cost(&usage, std::time::SystemTime::now()));
    let time = UsualGame::time_to_write(&author.model, TOKENS_A_TURN) * plan.brief.max_turns;
    if app.json {
        return super::json(&json!({
            "dry_run": true,
            "run_dir": plan.folder.to_string_lossy(),
            "max_turns": turns,
            "estimated_input_tokens": usage.input_tokens,
            "estimated_output_tokens": usage.output_tokens,
            "estimated_cost_usd": estimate,
            "estimated_seconds": time.as_secs_f64().ceil(),
        }));
    }
    line(format!(
        "Dry run: {} would write an engine in {}. Nothing was called.",
        author.name,
        plan.folder.display()
    ))?;
    line(format!(
        "Estimated cost: {}\nEstimated time: {}",
        cost(estimate),
        super::rough_time(time)
    ))?;
    line(format!(
        "That is a guess: all {turns} turns, each adding {} tokens, and no caching.",
        count(TOKENS_A_TURN)
    ))
}
