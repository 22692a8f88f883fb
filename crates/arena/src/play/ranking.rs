//! Which leaderboard a game belongs on, and whether it counts there.

use plyground_game::{BySide, Puzzle, Setup, Side, rules};
use plyground_llm::Provider;
use plyground_players::{ModelConfig, PlayerConfig};
use plyground_store::{NewGame, leaderboard_in};

use super::Starts;
use crate::records::{Attempt, ENGINES_LEADERBOARD};

/// A game, on its leaderboard. Each seat is how the store names its player, and that player.
pub(crate) fn new_game<P: Copy>(
    number: u32,
    seats: BySide<(P, &PlayerConfig)>,
    setup: Setup,
    seed: u64,
) -> NewGame<P> {
    let models: Vec<&ModelConfig> =
        [seats.white.1, seats.black.1].into_iter().filter_map(PlayerConfig::as_model).collect();
    let person = Side::BOTH.into_iter().find(|side| seats[*side].1.is_person());
    NewGame {
        number,
        players: BySide::from_fn(|side| seats[side].0),
        board: leaderboard_of(
            models.iter().find(|model| model.is_a_program()).or(models.first()).copied(),
            &setup,
        ),
        era: models.first().map_or(1, |model| model.version.major),
        unranked: person
            .map(|_| "a person or an outside agent played")
            .or(why_unranked(&models, &setup))
            .map(str::to_owned),
        person,
        round: None,
        setup,
        seed,
    }
}

/// The name of a game's leaderboard. Each protocol has its own, and so do each variant and, where a
/// model plays, each book of a user's.
pub fn leaderboard_of(model: Option<&ModelConfig>, setup: &Setup) -> String {
    let Some(model) = model else {
        return leaderboard_in(ENGINES_LEADERBOARD, setup.variant());
    };
    let name = leaderboard_in(&model.leaderboard(), setup.variant());
    match Starts::file_of(setup) {
        Some((_, hash)) => format!("{name}-book-{hash}"),
        None => name,
    }
}

fn why_unranked(models: &[&ModelConfig], setup: &Setup) -> Option<&'static str> {
    let mixed = models
        .windows(2)
        .any(|pair| pair[0].chosen_protocol().to_string() != pair[1].chosen_protocol().to_string());
    let other_limit = !models.is_empty() && setup.max_plies != rules::DEFAULT_MAX_PLIES;
    let is_scripted = |model: &ModelConfig| model.model.provider == Provider::Scripted;
    let meets_stand_in = models.windows(2).any(|pair| is_scripted(pair[0]) != is_scripted(pair[1]));
    let is_set_up = setup.fen.is_some() && setup.opening_source.is_none();
    let of_a_puzzle = |puzzle: &Puzzle| {
        if puzzle.is_mirrored { "it is a mirrored puzzle" } else { Attempt::WHY_UNRANKED }
    };
    let reasons = [
        models.iter().find_map(|model| model.why_unranked()),
        setup.puzzle().map(of_a_puzzle),
        mixed.then_some("the players use different protocols"),
        meets_stand_in.then_some("a real model played the stand-in"),
        is_set_up.then_some("it began from a set-up position"),
        other_limit.then_some("the move limit was changed"),
    ];
    reasons.into_iter().flatten().next()
}
