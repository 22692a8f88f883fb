//! A moderation endpoint in OpenAI's format.

use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use crate::{Failure, Network, Secret, network};

/// A game waits for the answer.
const TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone, Debug)]
pub struct ModerationEndpoint {
    pub base_url: Url,
    pub model: Option<String>,
    pub key: Option<Secret>,
}

impl ModerationEndpoint {
    /// The categories for which `text` is flagged, or `None` if it is not.
    pub async fn ask(&self, network: &Network, text: &str) -> Result<Option<Vec<String>>, Failure> {
        let late = || Failure::transient(format!("no answer in {TIMEOUT:?}"));
        let answer = tokio::time::timeout(TIMEOUT, self.fetch(network, text))
            .await
            .map_err(|_| late())??;
        let result = &answer["results"][0];
        let categories = result["categories"].as_object().into_iter().flatten();
        let categories =
            categories.filter(|(_, applies)| **applies == true).map(|(name, _)| name.clone());
        let flagged = result["flagged"]
            .as_bool()
            .ok_or_else(|| Failure::transient("its answer has no verdict"))?;
        Ok(flagged.then(|| categories.collect()))
    }

    async fn fetch(&self, network: &Network, text: &str) -> Result<Value, Failure> {
        let mut request = json!({"input": text});
        self.model.iter().for_each(|model| request["model"] = json!(model));
        let url = network::join(&self.base_url, "moderations");
        let server = network.server(&url)?;
        let key = self.key.as_ref();
        let response = server.post(&url, network::bearer(key), key, request.to_string().into());
        network::read_json(response.await?, key).await
    }
}
