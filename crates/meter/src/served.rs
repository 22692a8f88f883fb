use serde::Serialize;

/// What a server said about the model that answered a call. It may differ from what was asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Served {
    /// The server's name for the model, often with a date.
    #[serde(rename = "served_model")]
    pub model: Option<String>,
    /// Changes when the server's weights or software do.
    pub fingerprint: Option<String>,
    /// Such as `flex` or `default`. It sets the price.
    #[serde(rename = "service_tier")]
    pub tier: Option<String>,
}
