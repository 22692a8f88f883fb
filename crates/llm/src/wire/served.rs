//! What a response says about the model that served it. Every wire has its own place for that.

use plyground_meter::Served;
use serde_json::Value;

const LONGEST_NAME: usize = 200;

/// Later events win: an early one may only repeat what was asked for.
pub(super) fn note(event: &Value, served: &mut Served) {
    let reply = ["response", "message"].into_iter().find_map(|field| event.get(field));
    let reply = reply.filter(|reply| reply.is_object()).unwrap_or(event);
    let usage = reply.get("usageMetadata").unwrap_or(&reply["usage"]);
    update(&mut served.model, [&reply["model"], &reply["modelVersion"]]);
    update(&mut served.fingerprint, [&reply["system_fingerprint"]]);
    let tiers = [
        &reply["service_tier"],
        &usage["service_tier"],
        &usage["serviceTier"],
        &usage["trafficType"],
    ];
    if update(&mut served.tier, tiers) {
        // Google's enums read `ON_DEMAND_FLEX` or `SERVICE_TIER_FLEX`.
        let plain = |tier: &str| tier.replace("on_demand_", "").replace("service_tier_", "");
        served.tier = served.tier.as_ref().map(|tier| plain(&tier.to_lowercase()));
    }
}

/// Takes the first of `places` that holds a name, and says whether that changed anything.
fn update<const N: usize>(known: &mut Option<String>, places: [&Value; N]) -> bool {
    let found = places.into_iter().filter_map(Value::as_str).find(|name| !name.is_empty());
    let Some(name) = found.filter(|_| found != known.as_deref()) else { return false };
    *known = Some(name.chars().take(LONGEST_NAME).collect());
    true
}
