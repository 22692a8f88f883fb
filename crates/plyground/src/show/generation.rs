//! How the writing of an engine goes, and went.

use plyground_app::{
    Result,
    text::{cost, count, plural},
};
use plyground_arena::{
    kinds::{GenerationReport, Manifest},
    problem::{Wording, from_here},
};
use plyground_forge::Step;

use super::{Output, line};

const LONGEST_REMARK: usize = 120;

pub(super) fn print(output: &Output, report: &GenerationReport) -> Result {
    let Some(manifest @ Manifest { verdict, .. }) = &report.manifest else { return Ok(()) };
    let status = manifest.status.replace('_', " ");
    let folder = from_here(&report.folder).display();
    line(format!("\n{folder}: {status}, after {}", plural(manifest.turns, "turn")))?;
    let [tokens_in, tokens_out] = [manifest.input_tokens, manifest.output_tokens].map(count);
    line(format!(
        "{tokens_in} tokens in and {tokens_out} out, cost {}\n",
        cost(manifest.cost_usd)
    ))?;
    let checks = [
        ("The final sources build", verdict.compile_ok),
        ("It answers uci", verdict.handshake_ok),
        ("It plays a legal move", verdict.legal_move_ok),
    ];
    for (check, passed) in checks.into_iter().filter(|_| manifest.error.is_none()) {
        line(format!("{:<5} {check}", if passed { "ok" } else { "FAIL" }))?;
    }
    verdict.problem.iter().try_for_each(|problem| line(format!("\n{problem}")))?;
    if verdict.legal_move_ok {
        line(format!("\nSee it play: {}", output.command("compete --engine bot:600")))?;
    }
    Ok(())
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
