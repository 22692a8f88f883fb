//! The log of a run in which a model writes an engine. Only its author reads the steps.

use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Owner, Result, RunId, Store, StoreError,
    packing::{pack, unpack},
};

impl Store {
    /// Appends the step numbered `seq`, if `owner` still holds the run.
    pub async fn add_step(
        &self,
        owner: Owner,
        run: RunId,
        seq: usize,
        step: &impl Serialize,
    ) -> Result<()> {
        let packed = pack(&serde_json::to_vec(step)?);
        let insert = sqlx::query(
            "INSERT INTO steps SELECT id, $3, $4 FROM runs WHERE id = $1 AND owner_id = $2",
        );
        let insert = insert.bind(run.0).bind(owner.id).bind(seq as i64);
        match self.db.execute(insert.bind(packed)).await? {
            1 => Ok(()),
            _ => Err(StoreError::RunLost(run)),
        }
    }

    pub async fn steps<T: DeserializeOwned>(&self, run: RunId) -> Result<Vec<T>> {
        let select = sqlx::query_scalar("SELECT step FROM steps WHERE run_id = $1 ORDER BY seq");
        let steps: Vec<Vec<u8>> = select.bind(run.0).fetch_all(self.db.pool()).await?;
        steps.iter().map(|packed| Ok(serde_json::from_slice(&unpack(packed)?)?)).collect()
    }
}
