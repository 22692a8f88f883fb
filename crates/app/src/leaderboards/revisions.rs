//! The order of a model's revisions, from their names.

use std::cmp::Ordering;

/// Names for where training began.
const FIRST: [&str; 4] = ["base", "init", "start", "sft"];

/// What all the revisions of one model on a leaderboard have in common. They all have its protocol.
pub(super) fn model_of(contestant: &str, revision: &str) -> String {
    let own = format!("revision={revision}");
    let rest = contestant.split(',').filter(|part| *part != own && !part.starts_with("protocol="));
    rest.collect::<Vec<_>>().join(",")
}

/// `base`, then those with a number by its value, then any others.
pub(super) fn in_order(a: &str, b: &str) -> Ordering {
    let key = |revision: &str| {
        let stage = match revision.contains(|c: char| c.is_ascii_digit()) {
            true => 1,
            false if FIRST.contains(&revision.to_lowercase().as_str()) => 0,
            false => 2,
        };
        (stage, in_thousandths(revision).unwrap_or_else(|| revision.to_owned()))
    };
    let ((stage_of_a, of_a), (stage_of_b, of_b)) = (key(a), key(b));
    let by_number = || alphanumeric_sort::compare_str(of_a, of_b);
    stage_of_a.cmp(&stage_of_b).then_with(by_number).then_with(|| a.cmp(b))
}

/// `step-1.5k` as `step-1500000`. `None` unless it ends in its only number, and for a version like `v1.10`.
fn in_thousandths(revision: &str) -> Option<String> {
    let (stem, number) = revision.split_at(revision.find(|c: char| c.is_ascii_digit())?);
    let number = number.to_lowercase().replace('k', "e3").replace('m', "e6").replace('b', "e9");
    let value: f64 = number.parse().ok().filter(|_| stem != "v")?;
    Some(format!("{stem}{:.0}", 1_000.0 * value))
}

#[cfg(test)]
mod tests {
    #[test]
    fn revisions_go_by_the_value_of_their_numbers() {
        let orders: [&[&str]; 4] = [
            &["base", "step-500", "step-1k", "step-1.5k", "step-2M", "final"],
            &["0.25", "0.5", "0.75", "1"],
            &["v1.9", "v1.10", "v2"],
            &["2026-9-30", "2026-10-01"],
        ];
        for order in orders {
            let mut sorted: Vec<_> = order.iter().rev().copied().collect();
            sorted.sort_by(|a, b| super::in_order(a, b));
            assert_eq!(sorted, order);
        }
    }
}
