use plyground_app::{
    Result,
    models::{Endpoints, ModelEndpoints, Models, Synced},
    text::{count, or_dash},
};
use plyground_arena::{catalogue::ModelView, problem::Wording};
use plyground_llm::catalogue::Endpoint;
use plyground_store::SyncReport;

use super::{Output, line, table};

pub(crate) fn synced(Synced { models, prices, .. }: &Synced) -> Result {
    line(describe("OpenRouter", *models))?;
    prices.map_or(Ok(()), |prices| line(describe("Direct providers", prices)))
}

pub(crate) fn endpoints(Endpoints { models, .. }: &Endpoints) -> Result {
    let headings =
        ["Model", "Endpoint", "Quantization", ">Window", ">$/M in", ">$/M out", "Tools", ">Uptime"];
    let rows = models.iter().flat_map(|ModelEndpoints { id, endpoints, .. }| {
        endpoints.iter().flatten().map(move |endpoint| endpoint_row(id, endpoint))
    });
    table(&headings, rows)
}

pub(crate) fn models(output: &Output, Models { models, knows_any, .. }: &Models) -> Result {
    let headings =
        ["Model", ">$/M in", ">$/M out", ">Window", "Tool play", "Vision", "Reasoning", "Note"];
    match models.as_slice() {
        [] if *knows_any => line("No model passes those filters."),
        [] => {
            line(format!("No models are known. Fetch them with: {}", output.command("models sync")))
        }
        _ => table(&headings, models.iter().map(model_row)),
    }
}

fn describe(source: &str, report: SyncReport) -> String {
    match report {
        SyncReport { fetched: 0, .. } => {
            format!("{source}: the reply was empty, so nothing changed.")
        }
        SyncReport { fetched, added, updated, missing, disabled } => format!(
            "{source}: {fetched} listed, {added} new, {updated} changed, {missing} no longer listed, {disabled} disabled."
        ),
    }
}

fn endpoint_row(model: &str, endpoint: &Endpoint) -> Vec<String> {
    let rates = endpoint.price.as_ref().map(|price| price.rates);
    vec![
        model.to_owned(),
        endpoint.tag.clone(),
        or_dash(endpoint.quantization.as_ref()),
        or_dash(endpoint.window.map(count)),
        or_dash(rates.map(|rates| rates.input)),
        or_dash(rates.map(|rates| rates.output)),
        yes_or_no(Some(endpoint.tools)),
        or_dash(endpoint.uptime.map(|percent| format!("{percent:.0}%"))),
    ]
}

fn model_row(model: &ModelView) -> Vec<String> {
    vec![
        model.id.clone(),
        or_dash(model.input_price),
        or_dash(model.output_price),
        or_dash(model.window.map(count)),
        model
            .why_not_tool_play
            .map_or_else(|| yes_or_no(model.tools), |reason| format!("no: {reason}")),
        yes_or_no(model.vision),
        yes_or_no(model.reasoning),
        model.shutdown_notice.clone().unwrap_or_default(),
    ]
}

fn yes_or_no(known: Option<bool>) -> String {
    or_dash(known.map(|yes| if yes { "yes" } else { "no" }))
}
