//! Games for people: many in a table, or one at length.

use std::{
    collections::BTreeMap,
    io::{self, IsTerminal, Write},
};

use plyground_app::{
    Result,
    games::GameReport,
    text::{attempt_text, cost, or_dash, plural, remark, totals_line},
};
use plyground_arena::records::{Attempt, Errors, Undecided};
use plyground_game::{Entry, Event, Outcome, Side, Variant, diagram, fen};
use plyground_store::{CallRecord, GameRecord};

use super::{line, table};

pub(crate) fn game_table(games: &[GameRecord]) -> Result {
    let row = |game: &GameRecord| {
        vec![
            game.id.to_string(),
            game.run.to_string(),
            game.seats.white.name.clone(),
            game.seats.black.name.clone(),
            game.result.to_string(),
            match (game.ending, Attempt::of(game)) {
                (None, _) => format!("({})", game.status),
                (Some(_), Some(attempt)) => attempt.mark.to_string(),
                (Some(ending), None) => ending.to_string(),
            },
            game.plies.div_ceil(2).to_string(),
            cost(game.totals().cost()),
        ]
    };
    table(
        &[">Game", ">Run", "White", "Black", "Result", "Ending", ">Moves", ">Cost"],
        games.iter().map(row),
    )?;
    let excluded: BTreeMap<_, _> =
        games.iter().filter_map(|game| Some((game.run, game.exclusion()?))).collect();
    excluded
        .into_iter()
        .try_for_each(|(run, reason)| line(format!("Run {run} is excluded: {reason}")))
}

/// How a game ended, or where it stands.
pub(super) fn state_of(game: &GameRecord) -> String {
    if let Some(text) = attempt_text(game).filter(|_| game.status.is_over()) {
        return text;
    }
    match (game.ending, &game.detail) {
        (Some(ending), detail) => {
            Outcome { result: game.result, ending, detail: detail.clone() }.describe()
        }
        (None, Some(reason)) => format!("The game is {}: {reason}", game.status),
        (None, None) => format!("The game is {}", game.status),
    }
}

/// One game, move by move. `transcript` adds all that the models were told and said, and the
/// engines' lines.
pub(crate) fn game_details(report: &GameReport, transcript: bool) -> Result {
    let GameReport { record, events, game, analysis, .. } = report;
    let analysis = analysis.as_ref();
    line(format!(
        "Game {} of run {}: {} {}",
        record.id,
        record.run,
        record.result,
        state_of(record)
    ))?;
    for side in Side::BOTH {
        let seat = &record.seats[side];
        let calls = if seat.totals.calls > 0 {
            format!(", {}", totals_line(&seat.totals))
        } else {
            String::new()
        };
        let accuracy = analysis
            .and_then(|analysis| analysis.accuracy[side])
            .map(|percent| format!(", accuracy {percent:.1}%"))
            .unwrap_or_default();
        line(format!(
            "{}: {} ({}{accuracy}{calls})",
            side.title(),
            seat.name,
            plural(seat.invalid_moves, "invalid move")
        ))?;
        if let Some(analysis) = analysis {
            let [opening, middlegame, endgame] =
                Undecided::of(analysis, record, side).phases().map(|errors| errors_text(&errors));
            line(format!(
                "  Errors while undecided: opening {opening}, middlegame {middlegame}, endgame {endgame}"
            ))?;
        }
    }
    if record.setup.variant() == Variant::Chess960 {
        line(format!("Chess960, from {}", fen(&record.setup.position())))?;
    }
    line(match &record.unranked {
        Some(reason) => format!("Unranked, because {reason}.\n"),
        None => format!("Played under the ranked rules of the '{}' leaderboard.\n", record.board),
    })?;

    let mut number = record.setup.first_move_number();
    let mut judged = analysis.iter().flat_map(|analysis| &analysis.moves);
    for Entry { event, .. } in events {
        if let Event::Move { side, san, .. } = event {
            let label = format!("{number}{}", if *side == Side::White { ".  " } else { "..." });
            let judged = judged
                .next()
                .map(|played| [played.eval_text(), played.remark()].map(Option::unwrap_or_default));
            let [eval, remark] = judged.unwrap_or_default();
            line(format!("{label:>6} {san:<8}{eval:>7}  {remark}").trim_end())?;
            number += u64::from(*side == Side::Black);
        } else if let Some(text) = remark(event).or_else(|| transcript.then(|| exchange(event))?) {
            text.lines().try_for_each(|text| line(format!("       | {text}")))?;
        }
    }
    line(format!("\n{}", diagram(game.position())))
}

/// `25% (3 of 12)`
pub(super) fn errors_text(errors: &Errors) -> String {
    let text = |rate: f64| format!("{:.0}% ({} of {})", 100.0 * rate, errors.count(), errors.moves);
    or_dash(errors.errors_per_move.map(text))
}

fn exchange(event: &Event) -> Option<String> {
    Some(match event {
        Event::Instructions { side, text } => format!("{}'s instructions: {text}", side.title()),
        Event::Prompt { side, text, .. } => format!("{} is told: {text}", side.title()),
        Event::ToolResult { name, text, .. } => format!("{name} returns: {text}"),
        Event::EngineLog { lines, .. } => lines.join("\n"),
        Event::Reply { side, reply } => {
            let said = [("thinks", &reply.reasoning), ("replies", &reply.text)].into_iter();
            let said = said
                .filter(|(_, text)| !text.is_empty())
                .map(|(verb, text)| format!("{verb}: {text}"));
            let called = reply
                .tool_calls
                .iter()
                .map(|call| format!("calls {}({})", call.name, call.arguments));
            said.chain(called).map(|text| format!("{} {text}\n", side.title())).collect()
        }
        _ => return None,
    })
}

/// One call, with its exact request and response.
pub(crate) fn call(call: &CallRecord) -> Result {
    let facts = [
        call.side.map(|side| format!("{} at ply {}", side.title(), call.ply + 1)),
        Some(call.state.to_string()),
        call.error.clone(),
        call.served_by.as_ref().map(|host| format!("served by {host}")),
        call.usage.map(|usage| {
            let cached = 100.0 * usage.cache_hit_rate().unwrap_or(0.0);
            format!(
                "{} tokens in ({cached:.0}% cached) and {} out",
                usage.input_tokens, usage.output_tokens
            )
        }),
        Some(format!("{} ms, cost {}", call.latency_ms, cost(call.cost))),
    ];
    line(format!(
        "\nCall {}: {}",
        call.id,
        facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    ))?;
    for (label, bytes) in [("Request:", &call.request), ("Response:", &call.response)] {
        line(label)?;
        // A file or pipe gets the exact bytes. A terminal would obey them.
        if io::stdout().is_terminal() {
            line(String::from_utf8_lossy(bytes))?;
        } else {
            io::stdout().write_all(bytes)?;
            line("")?;
        }
    }
    Ok(())
}
