//! What `rate` found.

use plyground_arena::{GameView, Standing, Tally, TotalsView, is_provisional};
use plyground_engine::Ladder;
use plyground_meter::{Totals, Usd};
use plyground_stats::{Rating, Stop};
use plyground_store::{GameRecord, Provenance, RunId};
use serde::Serialize;

use super::{cost, format::unfinished_cost, line, or_dash, plural, totals_line};
use crate::{app::App, error::Result, launch::Played};

/// With this share of its games forfeited, a player's rating is mostly a measure of that.
const MOSTLY_FORFEITS: f64 = 1.0 / 3.0;
const CHANGES_NAMED: usize = 4;

/// Where the contestants of a run stand, and who played for each.
pub(super) struct Rated {
    pub(super) standings: Vec<Standing>,
    pub(super) provenances: Vec<Provenance>,
}

#[derive(Serialize)]
struct RatingView<'a> {
    model: &'a str,
    elo: Option<f64>,
    low: Option<f64>,
    high: Option<f64>,
    /// `None` while the run waits for `resume` for another reason than its budget.
    stopped: Option<String>,
    provisional: bool,
    elo_at_worst: Option<f64>,
    scale_margin: i32,
    forfeit_rate: Option<f64>,
    mostly_forfeits: bool,
    cost_to_finish_usd: Option<Usd>,
    /// How many of its games are of earlier runs. They are in its results, and not in `games`.
    reused: u32,
    #[serde(flatten)]
    provenance: &'a Provenance,
    #[serde(flatten)]
    tally: Tally,
    games: Vec<GameView<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Ratings<'a> {
    One(Box<RatingView<'a>>),
    Several {
        ratings: Vec<RatingView<'a>>,
        unfinished_cost_usd: Option<Usd>,
        #[serde(flatten)]
        totals: TotalsView,
        games: Vec<GameView<'a>>,
    },
}

#[derive(Serialize)]
struct Document<'a> {
    run: RunId,
    seed: u64,
    #[serde(flatten)]
    ratings: Ratings<'a>,
}

/// `812 ± 98`, `below -410`, `above 2300`.
pub(crate) fn rating_text(rating: Option<Rating>) -> String {
    match rating {
        Some(Rating { elo, low: Some(low), high: Some(high), .. }) => {
            format!("{elo:.0} ± {:.0}", (high - low) / 2.0)
        }
        Some(Rating { low: Some(low), .. }) => format!("above {low:.0}"),
        Some(Rating { high: Some(high), .. }) => format!("below {high:.0}"),
        _ => "unrated".to_owned(),
    }
}

pub(super) fn print(
    app: &App,
    played: &Played,
    games: &[GameRecord],
    seed: u64,
    Rated { standings, provenances }: &Rated,
) -> Result {
    let both = standings.iter().zip(provenances);
    let mut views: Vec<_> =
        both.map(|(standing, provenance)| view(standing, provenance, played, games)).collect();
    for view in &views {
        changes(view.provenance).for_each(|change| tracing::warn!("{}: {change}", view.model));
    }
    if app.json {
        let totals = games.iter().map(GameRecord::totals).sum::<Totals>().into();
        let ratings = match views.len() {
            1 => Ratings::One(Box::new(views.remove(0))),
            _ => Ratings::Several {
                ratings: views,
                unfinished_cost_usd: standings
                    .iter()
                    .map(|standing| standing.tally.unfinished_cost())
                    .sum(),
                totals,
                games: games.iter().map(GameView::from).collect(),
            },
        };
        return super::json(&Document { run: played.id, seed, ratings });
    }
    let has_nothing = |Standing { tally, .. }: &Standing| {
        tally.score.games() + tally.unscored == 0 && tally.totals.known_cost == Usd::ZERO
    };
    if standings.iter().all(has_nothing) {
        return Ok(());
    }

    let rows = standings.iter().zip(&views).map(|(standing, view)| {
        let score = standing.tally.score;
        vec![
            standing.name.clone(),
            rating_text(standing.rating) + if view.provisional { "?" } else { "" },
            score.games().to_string(),
            score.wins.to_string(),
            score.draws.to_string(),
            score.losses.to_string(),
            or_dash(view.forfeit_rate.map(|rate| format!("{:.0}%", 100.0 * rate))),
            cost(standing.tally.totals.cost()),
            or_dash(view.stopped.as_ref()),
        ]
    });
    line("")?;
    super::table(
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
    standings
        .iter()
        .zip(&views)
        .flat_map(|(standing, view)| notes(standing, view))
        .try_for_each(line)?;
    if standings.iter().any(|standing| standing.stop == Some(Stop::MaxGames)) {
        let resume = app.command_line(&format!("resume {} --max-games N", played.id));
        line(format!("To play more games: {resume}"))?;
    }
    unranked_note(games).into_iter().try_for_each(line)?;
    let margin = Ladder::shipped().scale_margin;
    line(format!(
        "The whole scale is tied to Stockfish's UCI_Elo within ±{margin}. It is not a FIDE rating."
    ))
}

fn view<'a>(
    standing: &'a Standing,
    provenance: &'a Provenance,
    played: &Played,
    games: &'a [GameRecord],
) -> RatingView<'a> {
    let Standing { rating, tally, .. } = standing;
    let forfeit_rate = (tally.score.games() > 0)
        .then(|| f64::from(tally.forfeits) / f64::from(tally.score.games()));
    let stopped = standing.stop.map(|stop| match stop {
        Stop::Precision => "precision",
        Stop::MaxGames => "max_games",
        Stop::Bound => "bound",
        Stop::Unscored => "unscored",
    });
    RatingView {
        model: &standing.name,
        elo: rating.map(|rating| rating.elo.round()),
        low: rating.and_then(|rating| rating.low.map(f64::round)),
        high: rating.and_then(|rating| rating.high.map(f64::round)),
        stopped: stopped.or(played.is_out_of_budget.then_some("budget")).map(str::to_owned),
        provisional: is_provisional(*rating, tally.score.games(), tally.unscored),
        elo_at_worst: standing.rating_at_worst.map(|rating| rating.elo.round()),
        scale_margin: Ladder::shipped().scale_margin,
        forfeit_rate,
        mostly_forfeits: forfeit_rate.is_some_and(|rate| rate >= MOSTLY_FORFEITS),
        cost_to_finish_usd: standing.cost_to_finish,
        reused: tally.reused,
        provenance,
        tally: *tally,
        games: games
            .iter()
            .filter(|game| game.side_of(standing.entrant).is_some())
            .map(GameView::from)
            .collect(),
    }
}

fn notes(standing: &Standing, view: &RatingView<'_>) -> Vec<String> {
    let Standing { name, tally, .. } = standing;
    let to_finish =
        standing.cost_to_finish.map(|amount| format!(" and {amount}")).unwrap_or_default();
    let notes = [
        (tally.reused > 0)
            .then(|| format!("{} of earlier runs counted", plural(tally.reused, "game"))),
        (tally.totals.calls > 0).then(|| totals_line(&tally.totals)),
        unfinished_cost(tally),
        view.mostly_forfeits.then(|| {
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
        view.provisional.then(|| {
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

/// What changed between the games of one rating, which may therefore be of two players.
fn changes(provenance: &Provenance) -> impl Iterator<Item = String> {
    let version = |version: &Option<String>| version.as_deref().unwrap_or("unrecorded").to_owned();
    let lists = [
        ("the model that the server reports", provenance.served_models.clone()),
        ("the server's fingerprint", provenance.fingerprints.clone()),
        ("Plyground's version", provenance.versions.iter().map(version).collect()),
    ];
    lists.into_iter().filter(|(_, values)| values.len() > 1).map(|(what, values)| {
        let more = values.len().checked_sub(CHANGES_NAMED).filter(|more| *more > 0);
        format!(
            "{what} changed within this rating: {}{}",
            values[..values.len().min(CHANGES_NAMED)].join(", then "),
            more.map(|more| format!(", and {more} more")).unwrap_or_default()
        )
    })
}
