//! `--dry-run`.

use plyground_arena::{Cast, Fixture, Outlook, Plan};
use plyground_game::BySide;
use serde_json::{Map, Value, json};

use super::{cost, count, line, plural, price_text, rough_time};
use crate::{app::App, error::Result};

pub(crate) async fn dry_run(app: &App, plan: &Plan, cast: &Cast, fixtures: &[Fixture]) -> Result {
    let players = cast.introduce().await?;
    let name = |at: usize| match plan.rating() {
        Some(rating) if at >= rating.contestants => "the ladder".to_owned(),
        _ => players[at].name(),
    };
    let names = |fixture: &Fixture| BySide::from_fn(|side| name(fixture.players[side]));
    let outlook = Outlook::of(app.store().await?, plan, cast, fixtures).await?;
    if app.json {
        let mut document = fields(json!({
            "dry_run": true,
            "games": [],
            "pairings": fixtures.iter().map(names).collect::<Vec<_>>(),
            "concurrency": plan.concurrency,
            "budgets": plan.caps(),
        }));
        document.extend(outlook_json(&outlook));
        return super::json(&document);
    }

    let mut pairings: Vec<(BySide<String>, usize)> = Vec::new();
    for pairing in fixtures.iter().map(names) {
        match pairings.iter_mut().find(|(known, _)| *known == pairing) {
            Some((_, games)) => *games += 1,
            None => pairings.push((pairing, 1)),
        }
    }
    line(format!(
        "Dry run: {}, {} at once. Nothing was played.\n",
        plural(fixtures.len(), "game"),
        plan.concurrency
    ))?;
    let rows = pairings
        .into_iter()
        .map(|(names, games)| vec![names.white, names.black, games.to_string()]);
    super::table(
        if plan.rating().is_some() {
            &["Player", "Opponent", ">Games, about"]
        } else {
            &["White", "Black", ">Games"]
        },
        rows,
    )?;
    line("")?;
    for config in players.iter().filter_map(|player| player.as_model()) {
        let model = &config.model;
        let tier = if model.options.is_flex() { ", flex tier" } else { "" };
        let price = price_text(model.expected_price());
        let pin =
            model.pin.as_ref().map(|pin| format!(", endpoint {}", pin.tag)).unwrap_or_default();
        line(format!(
            "{}: protocol {} {}, {} wire{pin}{tier}, {price}",
            config.name, config.protocol, config.version, model.wire
        ))?;
    }
    for (scope, cap) in plan.caps().iter() {
        line(format!("Budget for each {scope}: {cap}"))?;
    }
    outlook_lines(&outlook).into_iter().try_for_each(line)
}

pub(crate) fn outlook_json(outlook: &Outlook) -> Map<String, Value> {
    let Outlook { estimate, .. } = outlook;
    fields(json!({
        "planned_games": outlook.games,
        "estimated_calls": estimate.calls,
        "estimated_input_tokens": estimate.usage.input_tokens,
        "estimated_output_tokens": estimate.usage.output_tokens,
        "estimated_cost_usd": estimate.cost,
        "estimated_seconds": outlook.time.as_secs_f64().ceil(),
        "measured_calls": outlook.measured_calls,
        "flex_saving_usd": outlook.flex_saving,
        "games_within_budget": outlook.games_within_budget,
        "margin_within_budget": outlook.margin_within_budget,
    }))
}

pub(crate) fn outlook_lines(outlook: &Outlook) -> Vec<String> {
    let Outlook { estimate, .. } = outlook;
    let measured = plural(outlook.measured_calls, "measured call");
    let basis = match (outlook.measured_calls, outlook.is_assumed) {
        (0, _) => {
            "That is a guess, which `doctor --model` or a first game would improve".to_owned()
        }
        (_, true) => format!("That is from {measured}, and a guess for models that have none"),
        (_, false) => format!("That is from {measured} in this database"),
    };
    let lines = [
        Some(format!("Estimated cost: {}", cost(estimate.cost))),
        Some(format!("Estimated time: {}", rough_time(outlook.time))),
        (estimate.calls > 0).then(|| {
            format!(
                "{basis}: {} with {} tokens in and {} out.",
                plural(estimate.calls, "call"),
                count(estimate.usage.input_tokens),
                count(estimate.usage.output_tokens),
            )
        }),
        outlook
            .flex_saving
            .map(|saving| format!("--service-tier flex would save {saving}, and take longer.")),
        what_the_budget_buys(outlook).map(|bought| format!("What the budget buys. {bought}.")),
    ];
    lines.into_iter().flatten().collect()
}

pub(crate) fn warn_if_underfunded(outlook: &Outlook) {
    if let Some(bought) = what_the_budget_buys(outlook).filter(|_| outlook.is_underfunded()) {
        tracing::warn!(
            "the budget is under half of the estimated {} for {}. {bought}",
            cost(outlook.estimate.cost),
            plural(outlook.games, "game"),
        );
    }
}

/// `$50.00: about 12 games, ±190`
fn what_the_budget_buys(outlook: &Outlook) -> Option<String> {
    let (budget, games) = outlook.budget.zip(outlook.games_within_budget)?;
    let margin = outlook.margin_within_budget.map(|margin| format!(", ±{margin}"));
    Some(match games {
        0 => format!("{budget}: probably not one whole game"),
        games => format!("{budget}: about {}{}", plural(games, "game"), margin.unwrap_or_default()),
    })
}

fn fields(object: Value) -> Map<String, Value> {
    if let Value::Object(fields) = object { fields } else { Map::new() }
}
