//! What `rate` found.

use plyground_app::{
    Result,
    text::{cost, or_dash, plural, programs_note, rating_text, totals_line, unfinished_cost},
};
use plyground_arena::{
    kinds::{ContestantRating, RatingReport},
    problem::Wording,
    records::Standing,
};
use plyground_engine::Ladder;
use plyground_meter::Usd;
use plyground_stats::Stop;
use plyground_store::GameRecord;

use super::{Output, line, table};

pub(super) fn print(
    output: &Output,
    RatingReport { run, ratings, games, .. }: &RatingReport,
) -> Result {
    let has_nothing = |ContestantRating { tally, .. }: &ContestantRating| {
        tally.score.games() + tally.unscored == 0 && tally.totals.known_cost == Usd::ZERO
    };
    if ratings.iter().all(has_nothing) {
        return Ok(());
    }

    let rows = ratings.iter().map(|rating| {
        let score = rating.tally.score;
        vec![
            rating.model.clone(),
            rating_text(rating.standing.rating) + if rating.provisional { "?" } else { "" },
            score.games().to_string(),
            score.wins.to_string(),
            score.draws.to_string(),
            score.losses.to_string(),
            or_dash(rating.forfeit_rate.map(|rate| format!("{:.0}%", 100.0 * rate))),
            cost(rating.tally.totals.cost()),
            or_dash(rating.stopped),
        ]
    });
    line("")?;
    table(
        &[
            "Player",
            ">Elo (95%)",
            ">Games",
            ">Won",
            ">Drawn",
            ">Lost",
            ">Forfeits",
            ">Cost",
            "Stopped by",
        ],
        rows,
    )?;
    line("")?;
    ratings.iter().flat_map(notes).try_for_each(line)?;
    if ratings.iter().any(|rating| rating.standing.stop == Some(Stop::MaxGames)) {
        let resume = output.command(&format!("resume {run} --max-games N"));
        line(format!("To play more games: {resume}"))?;
    }
    programs_note(
        games.iter().flat_map(|game| [&game.seats.white.contestant, &game.seats.black.contestant]),
    )
    .into_iter()
    .try_for_each(line)?;
    unranked_note(games).into_iter().try_for_each(line)?;
    let margin = Ladder::shipped().scale_margin;
    line(format!(
        "The whole scale is tied to Stockfish's UCI_Elo within ±{margin}. It is not a FIDE rating."
    ))
}

fn notes(rating: &ContestantRating) -> Vec<String> {
    let standing = &rating.standing;
    let Standing { name, tally, .. } = standing;
    let to_finish =
        standing.cost_to_finish.map(|amount| format!(" and {amount}")).unwrap_or_default();
    let notes = [
        (tally.reused > 0)
            .then(|| format!("{} of earlier runs counted", plural(tally.reused, "game"))),
        (tally.totals.calls > 0).then(|| totals_line(&tally.totals)),
        unfinished_cost(tally),
        rating.mostly_forfeits.then(|| {
            format!(
                "it lost {} of {} games by forfeit, so this rating mostly measures that",
                tally.forfeits,
                tally.score.games()
            )
        }),
        (standing.stop == Some(Stop::Bound))
            .then(|| "it is clearly beyond an end of the ladder".to_owned()),
        (tally.unscored > 0)
            .then(|| format!("{} left out, unscored", plural(tally.unscored, "game"))),
        standing.rating_at_worst.map(|worst| {
            format!("with truncated and context games lost it rates {}", rating_text(Some(worst)))
        }),
        rating.provisional.then(|| {
            "the rating is provisional (?): few games, a wide interval or over 5% unscored"
                .to_owned()
        }),
        standing.stop.is_none().then(|| {
            format!(
                "finishing would take about {}{to_finish}",
                plural(standing.games_left, "more game")
            )
        }),
    ];
    notes.into_iter().flatten().map(|note| format!("{name}: {note}.")).collect()
}

fn unranked_note(games: &[GameRecord]) -> Option<String> {
    let (first, reason) = games.iter().find_map(|game| Some((game.id, game.unranked.as_ref()?)))?;
    if games.iter().all(|game| game.unranked.as_ref() == Some(reason)) {
        return Some(format!("Games are left off the leaderboard, because {reason}."));
    }
    Some(format!(
        "Left off the leaderboard: {} of {}. The first is game {first}, because {reason}.",
        games.iter().filter(|game| game.unranked.is_some()).count(),
        plural(games.len(), "game")
    ))
}
