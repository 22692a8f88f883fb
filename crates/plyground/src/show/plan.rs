//! `--dry-run`.

use plyground_arena::{Cast, Estimate, Fixture, MOVES_ASSUMED, Plan};
use plyground_game::BySide;
use serde_json::json;

use super::{cost, count, line};
use crate::{app::App, error::Result};

pub(crate) async fn dry_run(app: &App, plan: &Plan, cast: &Cast, fixtures: &[Fixture]) -> Result {
    let players = cast.introduce().await?;
    let name = |at: usize| match plan.rating() {
        Some(rating) if at >= rating.contestants => "the ladder".to_owned(),
        _ => players[at].name(),
    };
    let names = |fixture: &Fixture| BySide::from_fn(|side| name(fixture.players[side]));
    let estimate = Estimate::of(cast, fixtures);
    if app.json {
        return super::json(&json!({
            "dry_run": true,
            "games": [],
            "planned_games": fixtures.len(),
            "pairings": fixtures.iter().map(names).collect::<Vec<_>>(),
            "concurrency": plan.concurrency,
            "budgets": plan.caps(),
            "estimated_calls": estimate.calls,
            "estimated_input_tokens": estimate.usage.input_tokens,
            "estimated_output_tokens": estimate.usage.output_tokens,
            "estimated_cost_usd": estimate.cost,
        }));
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
        super::plural(fixtures.len(), "game"),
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
        let price = model.price.as_ref().map(|price| {
            format!("{} in and {} out per million tokens", price.rates.input, price.rates.output)
        });
        let price = price.unwrap_or_else(|| "price unknown (give --price IN,OUT)".to_owned());
        let pin =
            model.pin.as_ref().map(|pin| format!(", endpoint {}", pin.tag)).unwrap_or_default();
        line(format!(
            "{}: protocol {} {}, {} wire{pin}, {price}",
            config.name, config.protocol, config.version, model.wire
        ))?;
    }
    for (scope, cap) in plan.caps().iter() {
        line(format!("Budget for each {scope}: {cap}"))?;
    }
    line(format!("Estimated cost: {}", cost(estimate.cost)))?;
    if estimate.calls > 0 {
        line(format!(
            "That is a guess: {} calls with {} tokens in and {} out, for games of up to {MOVES_ASSUMED} moves and no caching.",
            count(estimate.calls),
            count(estimate.usage.input_tokens),
            count(estimate.usage.output_tokens),
        ))?;
    }
    Ok(())
}
