use async_trait::async_trait;
use plyground_store::StoreError;

use super::{Draw, System, TournamentPlan};

pub(super) struct Gauntlet;

#[async_trait]
impl System for Gauntlet {
    fn pairs(&self, _: &TournamentPlan, players: usize) -> usize {
        players.saturating_sub(1)
    }

    async fn draw(&self, draw: &mut Draw<'_>) -> Result<(), StoreError> {
        let round = |other: usize| vec![if other % 2 == 1 { [0, other] } else { [other, 0] }];
        draw.all_at_once(&(1..draw.members.len()).map(round).collect::<Vec<_>>());
        Ok(())
    }
}
