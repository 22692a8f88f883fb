use async_trait::async_trait;
use plyground_stats::pairing::round_robin;
use plyground_store::StoreError;

use super::{Draw, System};

pub(super) struct RoundRobin;

#[async_trait]
impl System for RoundRobin {
    async fn draw(&self, draw: &mut Draw<'_>) -> Result<(), StoreError> {
        draw.all_at_once(&round_robin(draw.members.len()));
        Ok(())
    }
}
