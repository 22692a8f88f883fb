//! How a run was played, as a paragraph for a paper.

use std::collections::{BTreeMap, HashMap};

use futures_util::TryStreamExt;
use plyground_arena::{
    kinds::{self, PuzzleReport, RunReport},
    play::Starts,
    records::{RunKind, RunView, StoredEntrant, StoredRun, timestamp},
};
use plyground_engine::Ladder;
use plyground_game::{Setup, Side, Variant};
use plyground_players::PlayerConfig;
use plyground_store::{EntrantId, GameFilter, GameId, RunSummary, Store};

use crate::{
    Result,
    protocols::ProtocolView,
    text::{
        count, paired_text, plural, puzzle_rating_text, rating_text, solve_rate_text, totals_line,
    },
};

/// Of more players or values than this, only so many are named.
const MOST_NAMED: usize = 12;

/// What is learnt by going through a run's games.
#[derive(Default)]
struct Survey {
    /// That of the first game.
    setup: Option<Setup>,
    has_book_lines: bool,
    seats: HashMap<EntrantId, Vec<(GameId, Side)>>,
    unranked: BTreeMap<String, u32>,
}

pub(super) async fn of(
    store: &Store,
    run: &StoredRun,
    view: &RunView,
    entrants: &[StoredEntrant],
    protocols: &[ProtocolView],
) -> Result<String> {
    let summary = view.progress.summary;
    let survey = if run.plan.is_some() {
        Survey::of(store, run, entrants).await?
    } else {
        Survey::default()
    };
    let mut sentences = vec![origin(store, run, view).await?];
    let puzzles = match run.kind() {
        RunKind::Puzzles(rules) => Some(PuzzleReport::load(store, run, rules, None).await?),
        _ => None,
    };
    let entrants =
        &entrants[..puzzles.as_ref().map_or(entrants.len(), |report| report.solvers.len())];
    let (rungs, players): (Vec<_>, Vec<_>) = entrants.iter().enumerate().partition(|(at, _)| {
        run.plan
            .as_ref()
            .and_then(|plan| plan.rating())
            .is_some_and(|rules| *at >= rules.contestants)
    });
    for (_, entrant) in players.iter().take(MOST_NAMED) {
        sentences.extend(player(store, entrant, &survey, protocols).await?);
    }
    if players.len() > MOST_NAMED {
        sentences.push(format!("It had {} in all.", plural(players.len(), "player")));
    }
    sentences.extend(ladder(rungs.iter().filter_map(|(_, rung)| rung.config.as_ref()?.rung_elo())));
    match &puzzles {
        Some(report) => sentences.extend(of_puzzles(report)),
        None => sentences.extend(survey.conditions(run).into_iter().chain(games(summary, &survey))),
    }
    if !rungs.is_empty()
        && let RunReport::Rating(report) = kinds::of(run.kind()).report(store, run, None).await?
    {
        sentences.extend(report.ratings.iter().map(|rating| {
            let reused = if rating.reused > 0 {
                format!(", {} of them from earlier runs", rating.reused)
            } else {
                String::new()
            };
            let games = plural(rating.tally.score.games(), "scored game");
            format!(
                "{} is rated {} (95%) on {games}{reused}.",
                rating.model,
                rating_text(rating.standing.rating)
            )
        }));
    }
    sentences.push(match &view.curation.excluded {
        Some(reason) => {
            format!("The run is excluded from the leaderboards: {}.", reason.trim_end_matches('.'))
        }
        None => "The run is not excluded.".to_owned(),
    });
    sentences.push(match summary.totals.calls {
        0 => "No model was called, so it cost nothing.".to_owned(),
        _ => format!("It took {}.", totals_line(&summary.totals)),
    });
    Ok(sentences.join(" "))
}

async fn origin(store: &Store, run: &StoredRun, view: &RunView) -> Result<String> {
    let versions = match store.versions_of(run.id()).await? {
        (None, _) => "a release of Plyground that did not record its version".to_owned(),
        (Some(began), Some(last)) if began != last => {
            format!("Plyground {began}, and went on under {last}")
        }
        (Some(began), _) => format!("Plyground {began}"),
    };
    let date = timestamp(run.record.created_at).strftime("%Y-%m-%d");
    let place = if view.curation.merged { " in another database" } else { "" };
    Ok(format!("Run {} (`{}`) began on {date}{place} under {versions}.", run.id(), view.command))
}

async fn player(
    store: &Store,
    entrant: &StoredEntrant,
    survey: &Survey,
    protocols: &[ProtocolView],
) -> Result<Option<String>> {
    let name = &entrant.name;
    let config = match &entrant.config {
        Some(PlayerConfig::Model(config)) => config,
        Some(PlayerConfig::Engine(seat)) => {
            let engine = seat.id_name.as_deref().unwrap_or("an engine");
            return Ok(Some(format!("{name} was {engine} ({}).", entrant.contestant)));
        }
        Some(PlayerConfig::Bot { .. }) => return Ok(Some(format!("{name} is a built-in bot."))),
        _ => return Ok(None),
    };
    let protocol = config.chosen_protocol().to_string();
    let hash =
        protocols.iter().find(|view| view.name == protocol).and_then(|view| view.hash.as_ref());
    let hash = hash.map(|hash| format!(", hash {hash}")).unwrap_or_default();
    let seen = store.provenance(survey.seats.get(&entrant.id).map_or(&[], Vec::as_slice)).await?;
    let listed = |values: &[String]| values[..values.len().min(MOST_NAMED)].join(", then ");
    let served = match (&seen.served_models[..], &seen.fingerprints[..]) {
        ([], _) => "its server named no model".to_owned(),
        (models, []) => format!("its server reported the model {}", listed(models)),
        (models, prints) => format!(
            "its server reported the model {} (fingerprint {})",
            listed(models),
            listed(prints)
        ),
    };
    let contestant = &entrant.contestant;
    let who = if name == contestant { name.clone() } else { format!("{name} ({contestant})") };
    Ok(Some(format!(
        "{who} played under the protocol {protocol} (version {}{hash}), and {served}.",
        config.version
    )))
}

fn ladder(elos: impl Iterator<Item = f64>) -> Option<String> {
    let elos: Vec<_> = elos.collect();
    let Ladder { stockfish, games, scale_margin, .. } = Ladder::shipped();
    Some(format!(
        "The opponents were drawn from a ladder of {} rated {} to {}, which was measured in {} of standard chess \
         and tied to {} (the whole scale could move by {scale_margin}).",
        plural(elos.len(), "bot"),
        elos.first()?,
        elos.last()?,
        plural(*games, "game"),
        stockfish.as_deref().unwrap_or("Stockfish"),
    ))
}

fn of_puzzles(PuzzleReport { rules, seed, solvers, .. }: &PuzzleReport) -> Vec<String> {
    let set =
        rules.set.as_ref().map_or("fresh ones from games of the built-in bots".to_owned(), |set| {
            format!("from the set {}", set.name)
        });
    let themes = Some(rules.themes.join(" or ")).filter(|themes| !themes.is_empty());
    let themes = themes.map(|themes| format!(", with the theme {themes}")).unwrap_or_default();
    let chosen = rules
        .precision
        .map(|precision| format!(", chosen by the results until ±{precision}"))
        .unwrap_or_default();
    let mut sentences = vec![format!(
        "The puzzles were {set}{themes}{chosen}, with the seed {seed}. Each was posed as a game, and a wrong or illegal move failed it."
    )];
    for solver in solvers.iter().take(MOST_NAMED) {
        let score = &solver.score;
        let rating = score.estimate.map(|found| {
            format!(", for a puzzle rating of {} on Lichess's scale", puzzle_rating_text(found))
        });
        sentences.push(format!(
            "{} solved {} of {}, or {} with a 95% interval{}; {} had an illegal move, and {} more had no result.",
            solver.model,
            score.all.solved,
            score.all.attempted,
            solve_rate_text(&score.all),
            rating.unwrap_or_default(),
            score.illegal,
            score.unscored + score.unfinished,
        ));
        sentences.extend(
            score
                .mirror
                .map(|paired| format!("Mirroring changed that by {}.", paired_text(&paired))),
        );
    }
    sentences
}

fn games(summary: RunSummary, survey: &Survey) -> Option<String> {
    let unranked = survey.unranked.iter().map(|(why, games)| {
        format!(
            " {} unranked, because {why}.",
            match games {
                1 => "1 is".to_owned(),
                many => format!("{many} are"),
            }
        )
    });
    let [scored, unscored, unfinished] =
        [summary.finished, summary.abandoned, summary.games - summary.over()]
            .map(|games| count(games.into()));
    (summary.games > 0).then(|| {
        format!(
            "It has {}: {scored} scored, {unscored} unscored and {unfinished} unfinished.{}",
            plural(summary.games, "game"),
            unranked.take(MOST_NAMED).collect::<String>()
        )
    })
}

impl Survey {
    async fn of(store: &Store, run: &StoredRun, entrants: &[StoredEntrant]) -> Result<Survey> {
        let models = entrants.iter().filter(|entrant| entrant.as_model().is_some());
        let mut survey = Survey {
            seats: models.map(|model| (model.id, Vec::new())).collect(),
            ..Survey::default()
        };
        let mut games = store.stream_games(GameFilter::of_run(run.id()));
        while let Some(game) = games.try_next().await? {
            for side in Side::BOTH {
                survey
                    .seats
                    .entry(game.seats[side].entrant)
                    .and_modify(|seats| seats.push((game.id, side)));
            }
            if let Some(reason) = game.unranked.as_ref().filter(|_| game.exclusion().is_none()) {
                // Each replay names the game that it repeats.
                let gist = match reason.rsplit_once(" of game ") {
                    Some((same, _)) => format!("{same} of another game"),
                    None => reason.clone(),
                };
                *survey.unranked.entry(gist).or_default() += 1;
            }
            survey.has_book_lines |= !game.setup.opening.is_empty();
            survey.setup.get_or_insert(game.setup);
        }
        Ok(survey)
    }

    fn conditions(&self, run: &StoredRun) -> Option<String> {
        let setup = self.setup.as_ref()?;
        let chess =
            if setup.variant() == Variant::Chess960 { "Chess960" } else { "standard chess" };
        let start = match (Starts::file_of(setup), &setup.opening_source, &setup.fen) {
            (Some((file, hash)), ..) => format!("the openings in {file} (hash {hash})"),
            (_, Some(source), _) => {
                match source.rsplit_once(':').map_or(source.as_str(), |(book, _)| book) {
                    "chess960" => "seeded start positions".to_owned(),
                    book => format!("the book {book}"),
                }
            }
            (_, _, Some(fen)) => format!("the position {}", String::from(fen.clone())),
            _ if self.has_book_lines => "the built-in book".to_owned(),
            _ => "the start position".to_owned(),
        };
        let control =
            setup.time_control().map(|control| format!(", at {control}")).unwrap_or_default();
        Some(format!(
            "The games were {chess} from {start}{control}, drawn at {} plies, with the seed {}.",
            setup.max_plies,
            run.plan.as_ref()?.seed
        ))
    }
}
