//! Games for people: many in a table, or one at length.

use plyground_arena::{Analysis, Errors, Undecided};
use plyground_game::{Entry, Event, Game, Outcome, Side, diagram};
use plyground_store::GameRecord;

use super::{cost, line, plural, totals_line};
use crate::error::Result;

pub(crate) fn game_table(games: &[GameRecord]) -> Result {
    let row = |game: &GameRecord| {
        vec![
            game.id.to_string(),
            game.run.to_string(),
            game.seats.white.name.clone(),
            game.seats.black.name.clone(),
            game.result.to_string(),
            game.ending.map_or_else(|| format!("({})", game.status), |ending| ending.to_string()),
            game.plies.div_ceil(2).to_string(),
            cost(game.totals().cost()),
        ]
    };
    super::table(
        &[">Game", ">Run", "White", "Black", "Result", "Ending", ">Moves", ">Cost"],
        games.iter().map(row),
    )
}

/// How a game ended, or where it stands.
pub(super) fn verdict(game: &GameRecord) -> String {
    match (game.ending, &game.detail) {
        (Some(ending), detail) => {
            Outcome { result: game.result, ending, detail: detail.clone() }.describe()
        }
        (None, Some(reason)) => format!("The game is {}: {reason}", game.status),
        (None, None) => format!("The game is {}", game.status),
    }
}

/// `transcript` adds all that the models were told and said, and the engines' lines.
pub(crate) fn game_details(
    record: &GameRecord,
    entries: &[Entry],
    game: &Game,
    analysis: Option<&Analysis>,
    transcript: bool,
) -> Result {
    line(format!(
        "Game {} of run {}: {} {}",
        record.id,
        record.run,
        record.result,
        verdict(record)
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
    line(match &record.unranked {
        Some(reason) => format!("Unranked, because {reason}.\n"),
        None => format!("Played under the ranked rules of the '{}' leaderboard.\n", record.board),
    })?;

    let mut number = record.setup.first_move_number();
    let mut judged = analysis.iter().flat_map(|analysis| &analysis.moves);
    for Entry { event, .. } in entries {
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
pub(crate) fn errors_text(errors: &Errors) -> String {
    let text = |rate: f64| format!("{:.0}% ({} of {})", 100.0 * rate, errors.count(), errors.moves);
    super::or_dash(errors.errors_per_move.map(text))
}

/// What a spectator would notice.
pub(crate) fn remark(event: &Event) -> Option<String> {
    Some(match event {
        Event::InvalidMove { side, invalid } => {
            format!("{} tries \"{}\". {invalid}", side.title(), invalid.attempt)
        }
        Event::Chat { side, text } => format!("{} says: {text}", side.title()),
        Event::HeldChat { side, .. } => format!("A message of {side}'s waits for moderation."),
        Event::BlockedChat { side, reason, .. } => {
            format!("A message of {side}'s is blocked: {reason}.")
        }
        Event::DrawOffer { side } => format!("{} offers a draw.", side.title()),
        Event::Compaction { side, tokens, window } => {
            format!("{}'s conversation is compacted at {tokens} tokens of {window}.", side.title())
        }
        Event::Paused { reason, .. } => format!("Paused: {reason}"),
        Event::Resumed => "Resumed.".to_owned(),
        _ => return None,
    })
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
