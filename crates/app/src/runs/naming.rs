//! Keeping players apart: in the tables of one run, and from the players of earlier ones.

use plyground_arena::{catalogue::Equipped, records::StoredEntrant};
use plyground_players::{Identities, ModelConfig, PlayerConfig};
use plyground_store::Store;

use crate::Result;

/// Gives models of one name as much of their settings as it takes to tell them apart.
pub(super) fn name_models_apart(players: &mut [Equipped]) {
    type Part = fn(&PlayerConfig, &ModelConfig) -> String;
    let parts: [Part; 3] = [
        |player, config| player.title().split_off(config.name.len()),
        |_, config| format!(",protocol={}", config.chosen_protocol()),
        |_, config| format!(",model={}", config.id()),
    ];
    let mut names: Vec<_> = players.iter().map(|player| player.name()).collect();
    for part in parts {
        let of = |player: &Equipped| player.as_model().map(|config| part(player, config));
        let known: Vec<_> = names.iter().cloned().zip(players.iter().map(of)).collect();
        for (name, (_, own)) in names.iter_mut().zip(&known) {
            if known.iter().any(|(other, its)| other == name && its != own) {
                name.extend(own.as_deref());
            }
        }
    }
    for (player, name) in players.iter_mut().zip(names) {
        if let PlayerConfig::Model(config) = &mut **player {
            config.name = name;
        }
    }
}

/// Names engines by their specs if they would share a name, as two builds of one would.
pub(crate) async fn name_engines_apart(players: &mut [PlayerConfig], specs: &[String]) {
    if players.iter().filter(|player| matches!(player, PlayerConfig::Engine(_))).count() < 2 {
        return;
    }
    let identities = Identities::default();
    for player in &mut *players {
        if let PlayerConfig::Engine(seat) = player
            && seat.label.is_none()
            && !seat.is_stockfish
        {
            seat.id_name =
                identities.of(&seat.program).await.ok().and_then(|identity| identity.name);
        }
    }
    let names: Vec<_> = players.iter().map(PlayerConfig::name).collect();
    for ((player, name), spec) in players.iter_mut().zip(&names).zip(specs) {
        if let PlayerConfig::Engine(seat) = player
            && names.iter().filter(|other| *other == name).count() > 1
        {
            seat.label = Some(spec.clone());
        }
    }
}

/// Warns of each model that would share a rating with what may be another checkpoint.
pub(super) async fn warn_of_namesakes(store: &Store, players: &[Equipped]) -> Result {
    for (at, player) in players.iter().enumerate() {
        let Some(new) = player.as_model().filter(|new| new.why_unranked().is_none()) else {
            continue;
        };
        let contestant = player.contestant();
        let beside = players[..at].iter().rfind(|other| other.contestant() == contestant);
        let known = match beside {
            Some(other) => Some(("this run".to_owned(), PlayerConfig::clone(other))),
            None => match store.latest_entrant(&contestant).await? {
                Some((run, entrant)) => StoredEntrant::decode(&entrant)?
                    .config
                    .map(|config| (format!("run {run}"), config)),
                None => None,
            },
        };
        if let Some((place, PlayerConfig::Model(known))) = known
            && let Some(difference) = difference(&known, new)
        {
            tracing::warn!(
                "{} will share one rating with the player that {place} {difference}; \
                 if it is another checkpoint, add revision=NAME to its spec",
                new.name
            );
        }
    }
    Ok(())
}

/// What suggests that two configurations of one contestant are two models.
fn difference(known: &ModelConfig, new: &ModelConfig) -> Option<String> {
    let is_own_name = |config: &ModelConfig| {
        [&config.id(), &config.model.name]
            .iter()
            .any(|own| own.eq_ignore_ascii_case(config.label()))
    };
    if known.label() != new.label() && !(is_own_name(known) && is_own_name(new)) {
        return Some(format!("calls '{}'", known.label()));
    }
    (known.model.base_url != new.model.base_url).then(|| format!("has at {}", known.model.base_url))
}
