//! Runs as a record: their tags, their exclusions and their methods.

use plyground_app::{
    Result,
    history::{RunDescription, Runs},
    status::RunState,
    text::{cost, count, or_dash},
};
use plyground_store::Location;

use super::{Output, line, table};

pub(crate) fn runs(location: &Location, Runs { runs, .. }: &Runs) -> Result {
    if runs.is_empty() { line(format!("No such runs in {location}.")) } else { run_table(runs) }
}

/// It has a column of tags if any run has one, and is followed by the reasons for exclusions.
pub(super) fn run_table(runs: &[RunState]) -> Result {
    let headings = [">Run", "Command", "Status", ">Games", "Players", ">Tokens", ">Cost", "Tags"];
    let has_tags = runs.iter().any(|state| !state.run.curation.tags.is_empty());
    let columns = headings.len() - usize::from(!has_tags);
    table(&headings[..columns], runs.iter().map(|state| row(state)[..columns].to_vec()))?;
    runs.iter()
        .filter(|state| state.run.curation.excluded.is_some())
        .try_for_each(|state| line(standing(state)))
}

pub(crate) fn run_description(output: &Output, run: &RunDescription) -> Result {
    line(&run.method)?;
    let tags = &run.state.run.curation.tags;
    if !tags.is_empty() {
        line(format!("\nTags: {}", tags.join(", ")))?;
    }
    run.repeat
        .iter()
        .try_for_each(|repeat| line(format!("\nTo repeat it:\n  {}", repeat.worded(output))))
}

pub(crate) fn curation(state: &RunState) -> Result {
    let tags = &state.run.curation.tags;
    let tags = if tags.is_empty() { "none".to_owned() } else { tags.join(", ") };
    line(format!("Tags of run {}: {tags}\n{}", state.run.id, standing(state)))
}

fn standing(RunState { run, .. }: &RunState) -> String {
    match &run.curation.excluded {
        Some(reason) => format!("Run {} is excluded: {reason}", run.id),
        None => format!("Run {} is included.", run.id),
    }
}

fn row(RunState { run, lineup, .. }: &RunState) -> Vec<String> {
    let summary = run.progress.summary;
    vec![
        run.id.to_string(),
        run.command.clone(),
        run.status.to_string(),
        or_dash((summary.games > 0).then(|| format!("{}/{}", summary.over(), summary.games))),
        lineup.clone(),
        count(summary.totals.usage.input_tokens + summary.totals.usage.output_tokens),
        cost(summary.totals.cost()),
        run.curation.tags.join(", "),
    ]
}
