//! The players of a run that measures each by itself.

use plyground_arena::{problem::setting, words};
use plyground_llm::Effort;
use plyground_players::{PlayerConfig, Resolver, Spec};

use super::name_engines_apart;
use crate::{Error, Result};

/// Each model at each effort, and each contestant once.
pub(super) async fn contestants(
    resolver: &Resolver,
    specs: &[String],
    efforts: &[Effort],
) -> Result<Vec<PlayerConfig>> {
    if specs.is_empty() {
        return Err(Error::bad_input(
            "there is nobody to rate",
            words!["name a ", setting("model")],
        ));
    }
    let mut players: Vec<(PlayerConfig, String)> = Vec::new();
    let mut typed_specs = Vec::new();
    for typed in specs {
        let spec: Spec = typed.parse()?;
        let takes_efforts =
            resolver.resolve(&spec)?.as_model().is_some_and(|config| config.model.effort.is_none());
        let specs = match takes_efforts && !efforts.is_empty() {
            true => efforts.iter().map(|effort| spec.clone().or("effort", effort)).collect(),
            false => vec![spec],
        };
        for spec in specs {
            let mut player = resolver.resolve(&spec)?;
            let asked = player.title();
            if let PlayerConfig::Model(config) = &mut player {
                config.model.apply_quirks().iter().for_each(|warning| tracing::warn!("{warning}"));
            }
            let is_twin = |known: &PlayerConfig| {
                *known == player
                    || known.as_model().is_some() && known.contestant() == player.contestant()
            };
            match players.iter().find(|(known, _)| is_twin(known)) {
                Some((known, twin)) => {
                    let [own, its] = [&player, known]
                        .map(|of| of.as_model().map(|m| (m.label(), &m.model.base_url)));
                    let fix =
                        if own == its { "" } else { "; revision=NAME tells checkpoints apart" };
                    tracing::warn!(
                        "{asked} is the same contestant as {twin}, so it is rated once{fix}"
                    )
                }
                None => {
                    players.push((player, asked));
                    typed_specs.push(typed.clone());
                }
            }
        }
    }
    let mut players: Vec<_> = players.into_iter().map(|(player, _)| player).collect();
    name_engines_apart(&mut players, &typed_specs).await;
    Ok(players)
}
