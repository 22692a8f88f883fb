use plyground_app::{
    Result,
    doctor::{Check, Checkup, Trial},
    runs::RateOptions,
    text::totals_line,
};
use plyground_meter::Served;

use super::{
    dry_run::{outlook_lines, price_text},
    line,
};

pub(crate) fn checkup(Checkup { checks, model, .. }: &Checkup) -> Result {
    for Check { name, ok, detail, .. } in checks {
        line(format!("{:<5} {name:<10} {detail}", if *ok { "ok" } else { "FAIL" }))?;
    }
    model.iter().flat_map(trial_lines).try_for_each(line)
}

fn trial_lines(trial: &Trial) -> Vec<String> {
    if trial.problem.is_some() && trial.rating.0.measured_calls == 0 {
        return Vec::new();
    }
    let Served { model, fingerprint, tier, .. } = &trial.served;
    let details = [("fingerprint", fingerprint), ("tier", tier)];
    let details = details
        .into_iter()
        .filter_map(|(name, value)| Some(format!(", {name} {}", value.as_ref()?)));
    let head = [
        format!(
            "\nServed: {}{}",
            model.as_deref().unwrap_or("not stated"),
            details.collect::<String>()
        ),
        format!("Price:  {}", price_text(trial.price.as_ref())),
        format!("Usage:  {}", totals_line(&trial.totals)),
        format!(
            "\nA rating to ±{} takes about {} games.",
            RateOptions::USUAL_PRECISION,
            trial.rating.0.games
        ),
    ];
    let caveat = "A model that reasons thinks longer later in a game than over its first moves.";
    let caveat = (trial.totals.usage.reasoning_tokens > 0).then(|| caveat.to_owned());
    head.into_iter().chain(outlook_lines(&trial.rating)).chain(caveat).collect()
}
