//! How a match went, from its first player's side.

use plyground_app::{
    Result,
    text::{cost, count, or_dash, totals_line, unfinished_cost},
};
use plyground_arena::{
    kinds::{EntrantTally, MatchReport},
    problem::from_here,
    records::Tally,
};

use super::{line, table};

pub(super) fn print(report: &MatchReport) -> Result {
    let Some((first, opponents)) = report.entrants.split_first() else { return Ok(()) };
    let all = &first.own;
    if all.score.games() + all.unscored == 0 && all.totals.usage.input_tokens == 0 {
        return Ok(());
    }
    let protocol = first
        .entrant
        .as_model()
        .map(|model| format!(", protocol {} {}", model.chosen_protocol(), model.version));
    line(format!(
        "\n{} (run {}{})\n",
        first.entrant.name,
        report.run,
        protocol.unwrap_or_default()
    ))?;

    let each = opponents.iter().map(|opponent| row(&opponent.entrant.name, &opponent.of_the_first));
    let total = (opponents.len() > 1).then(|| row("All", all));
    let headings = [
        "Opponent",
        ">Won",
        ">Drawn",
        ">Lost",
        ">Score ± SE",
        ">Moves",
        ">Invalid",
        ">Tokens",
        ">Cost",
    ];
    table(&headings, each.chain(total))?;
    line("")?;
    notes(report, all).into_iter().try_for_each(line)
}

fn notes(report: &MatchReport, all: &Tally) -> Vec<String> {
    let games = &report.games;
    let mut notes = vec!["Moves and invalid moves are means a game.".to_owned()];
    if all.forfeits > 0 {
        notes.push(format!("Lost by forfeit: {} of {} losses.", all.forfeits, all.score.losses));
    }
    if all.unscored > 0 {
        let unscored =
            games.iter().filter_map(|game| game.ending).filter(|ending| !ending.is_scored());
        let mut causes: Vec<_> = unscored.map(|ending| ending.describe()).collect();
        causes.sort_unstable();
        causes.dedup();
        notes.push(format!(
            "Unscored, and left out of the score: {} ({}).",
            all.unscored,
            causes.join("; ")
        ));
    }
    if all.unfinished > 0 {
        notes.push(format!("Not finished: {}.", all.unfinished));
    }
    let unranked: Vec<_> = games.iter().filter_map(|game| game.unranked.as_ref()).collect();
    notes.extend(
        unranked.first().map(|reason| format!("Unranked: {}, because {reason}.", unranked.len())),
    );
    for (at, EntrantTally { entrant, own: tally, .. }) in report.entrants.iter().enumerate() {
        let totals = tally.totals;
        if totals.calls > 0 {
            let fix = match (totals.unpriced_answers > 0, totals.usage.output_tokens > 0) {
                (true, true) => " (--price IN,OUT sets a price)",
                (true, false) => " (the server reports no usage)",
                (false, _) => "",
            };
            let name = if at > 0 && entrant.name == report.entrants[0].entrant.name {
                "Its opponent"
            } else {
                &entrant.name
            };
            notes.push(format!("{name}: {}{fix}.", totals_line(&totals)));
            notes.extend(unfinished_cost(tally).map(|note| format!("{name}: {note}.")));
        }
    }
    notes.extend(
        report
            .pgn_dir
            .as_deref()
            .map(|folder| format!("PGN files are in {}/.", from_here(folder).display())),
    );
    notes
}

fn row(opponent: &str, tally: &Tally) -> Vec<String> {
    let score = tally.score.mean().map(|mean| match tally.score.standard_error() {
        Some(error) => format!("{mean:.2} ± {error:.2}"),
        None => format!("{mean:.2}"),
    });
    let mean = |value: Option<f64>| or_dash(value.map(|value| format!("{value:.1}")));
    vec![
        opponent.to_owned(),
        tally.score.wins.to_string(),
        tally.score.draws.to_string(),
        tally.score.losses.to_string(),
        or_dash(score),
        mean(tally.mean_moves()),
        mean(tally.mean_invalid_moves()),
        count(tally.totals.usage.input_tokens + tally.totals.usage.output_tokens),
        cost(tally.totals.cost()),
    ]
}
