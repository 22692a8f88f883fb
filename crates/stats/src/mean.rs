/// The mean of `(value, weight)` pairs, if there are any.
pub(crate) fn weighted_mean(pairs: impl Iterator<Item = (f64, f64)>) -> Option<f64> {
    let terms = pairs.map(|(value, weight)| (value * weight, weight));
    terms.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).map(|(sum, weights)| sum / weights)
}
