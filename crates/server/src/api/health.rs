use axum::{Json, extract::State};
use plyground_store::GameFilter;

use super::Done;
use crate::error::Result;

pub(super) async fn alive() -> Json<Done> {
    Done::json()
}

pub(super) async fn ready(State(site): super::State) -> Result<Json<Done>> {
    site.store.now().await?;
    Ok(alive().await)
}

pub(super) async fn metrics(State(site): super::State) -> Result<String> {
    let store = &site.store;
    let live = store.games(&GameFilter { live: true, ..GameFilter::default() }).await?;
    let gauges = [
        ("live_games", "Games in play, in any process", live.len() as f64),
        ("viewers", "Open event streams", site.hub.viewers() as f64),
        ("spent_today_usd", "Spent since midnight UTC", store.spent_today().await?.spent.as_f64()),
        ("cooldowns", "Endpoints that are cooling down", store.cooldowns().await?.len() as f64),
        ("halted", "1 while all calls are halted", store.halt().await?.map_or(0.0, |_| 1.0)),
    ];
    let lines = |(name, help, value)| {
        format!(
            "# HELP plyground_{name} {help}\n# TYPE plyground_{name} gauge\nplyground_{name} {value}\n"
        )
    };
    Ok(gauges.map(lines).concat())
}
