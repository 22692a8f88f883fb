use std::ops::{Deref, DerefMut};

use plyground_players::PlayerConfig;
use plyground_store::{RunId, Store, StoreError};

use super::Catalogue;
use crate::{Error, records::StoredEntrant};

/// A player that is ready to play: if it is a model, its price, window and endpoint are filled in.
/// Without them no budget could be kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Equipped(PlayerConfig);

impl Catalogue {
    /// Completes a player with what is known of its model, and refuses one that could not play.
    pub async fn equipped(&self, mut player: PlayerConfig) -> Result<Equipped, Error> {
        if let PlayerConfig::Model(config) = &mut player {
            self.complete(config).await?;
        }
        Ok(Equipped(player))
    }
}

impl Equipped {
    /// Any player but a model, which needs the catalogue.
    pub fn unless_a_model(player: PlayerConfig) -> Option<Equipped> {
        player.as_model().is_none().then_some(Equipped(player))
    }

    /// A player of a stored run, which was equipped when that began.
    pub fn of_entrant(entrant: &StoredEntrant) -> Result<Equipped, StoreError> {
        entrant.require_config().map(Equipped)
    }

    pub async fn of_run(store: &Store, run: RunId) -> Result<Vec<Equipped>, StoreError> {
        StoredEntrant::of_run(store, run).await?.iter().map(Equipped::of_entrant).collect()
    }

    pub fn configs(players: &[Equipped]) -> Vec<PlayerConfig> {
        players.iter().map(|player| player.0.clone()).collect()
    }
}

impl Deref for Equipped {
    type Target = PlayerConfig;

    fn deref(&self) -> &PlayerConfig {
        &self.0
    }
}

/// For what may change afterwards, such as a name or an address.
impl DerefMut for Equipped {
    fn deref_mut(&mut self) -> &mut PlayerConfig {
        &mut self.0
    }
}
