//! `--dry-run`.

use std::time::Duration;

use plyground_app::{
    Result,
    runs::{CompetitionDryRun, DryRun, GamesDryRun, GenerationDryRun, OutlookView},
    text::{cost, count, plural, rough_time},
};
use plyground_arena::kinds::Outlook;
use plyground_game::BySide;
use plyground_meter::Price;

use super::{line, table};

pub(super) fn print(dry_run: &DryRun) -> Result {
    match dry_run {
        DryRun::Games(plan) => of_games(plan),
        DryRun::Competition(plan) => of_a_competition(plan),
        DryRun::Generation(plan) => of_a_generation(plan),
        other => super::json(other),
    }
}

fn of_games(plan: &GamesDryRun) -> Result {
    let mut pairings: Vec<(BySide<String>, usize)> = Vec::new();
    for pairing in plan.pairings.iter().cloned() {
        match pairings.iter_mut().find(|(known, _)| *known == pairing) {
            Some((_, games)) => *games += 1,
            None => pairings.push((pairing, 1)),
        }
    }
    line(format!(
        "Dry run: {}, {} at once. Nothing was played.\n",
        plural(plan.pairings.len(), plan.outlook.0.unit()),
        plan.concurrency
    ))?;
    let rows = pairings
        .into_iter()
        .map(|(names, games)| vec![names.white, names.black, games.to_string()]);
    table(
        if plan.outlook.0.is_of_puzzles {
            &["Player", "Opponent", ">Puzzles"]
        } else if plan.is_a_guess {
            &["Player", "Opponent", ">Likely games"]
        } else {
            &["White", "Black", ">Games"]
        },
        rows,
    )?;
    line("")?;
    for config in plan.players.iter().filter_map(|player| player.as_model()) {
        let model = &config.model;
        let tier = if model.options.is_flex() { ", flex tier" } else { "" };
        let price = price_text(model.expected_price());
        let pin =
            model.pin.as_ref().map(|pin| format!(", endpoint {}", pin.tag)).unwrap_or_default();
        line(format!(
            "{}: protocol {} {}, {} wire{pin}{tier}, {price}",
            config.name,
            config.chosen_protocol(),
            config.version,
            model.wire
        ))?;
    }
    for (scope, cap) in plan.budgets.iter() {
        line(format!("Budget for each {scope}: {cap}"))?;
    }
    outlook_lines(&plan.outlook).into_iter().try_for_each(line)
}

fn of_a_competition(plan: &CompetitionDryRun) -> Result {
    let games = plan
        .planned_games
        .map_or("no set number of games".to_owned(), |games| plural(games, "game"));
    line(format!("Dry run: {games}, {} at once. Nothing was played.", plan.concurrency))?;
    line(format!("Engines: {}", plan.engines.join(", ")))?;
    line(format!("Time control: {}\nEstimated cost: $0.00", plan.time_controls.join(", ")))?;
    plan.estimated_seconds.map_or(Ok(()), estimated_time)
}

fn of_a_generation(plan: &GenerationDryRun) -> Result {
    let GenerationDryRun { author, run_dir, max_turns, .. } = plan;
    line(format!("Dry run: {author} would write an engine in {run_dir}. Nothing was called."))?;
    line(format!("Estimated cost: {}", cost(plan.estimated_cost_usd)))?;
    estimated_time(plan.estimated_seconds)?;
    let tokens = count(plan.tokens_a_turn);
    line(format!(
        "That is a guess: all {max_turns} turns, each adding {tokens} tokens, and no caching."
    ))
}

fn estimated_time(seconds: f64) -> Result {
    line(format!("Estimated time: {}", rough_time(Duration::from_secs_f64(seconds))))
}

pub(super) fn outlook_lines(view: &OutlookView) -> Vec<String> {
    let outlook @ Outlook { estimate, .. } = &view.0;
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
        view.what_the_budget_buys().map(|bought| format!("What the budget buys. {bought}.")),
    ];
    lines.into_iter().flatten().collect()
}

/// `$5.00 in and $30.00 out per million tokens`
pub(super) fn price_text(price: Option<&Price>) -> String {
    price.map_or("price unknown (give --price IN,OUT)".to_owned(), |Price { rates, .. }| {
        format!("{} in and {} out per million tokens", rates.input, rates.output)
    })
}
