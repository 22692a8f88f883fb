use plyground_stats::{Hypothesis, Score, Sprt, expected_score};

const SPRT: Sprt = Sprt { elo0: 0.0, elo1: 60.0 };

#[test]
fn with_no_draws_the_ratio_is_that_of_two_coins() {
    let won = expected_score(60.0);
    let by_hand = 30.0 * (won / 0.5).ln() + 20.0 * ((1.0 - won) / 0.5).ln();
    let ratio = SPRT.log_likelihood_ratio(Score { wins: 30, draws: 0, losses: 20 });
    assert!((ratio - by_hand).abs() < 1e-6, "{ratio}");
    assert_eq!(SPRT.accepted(Score::default()), None);
    assert_eq!(SPRT.accepted(Score { wins: 0, draws: 40, losses: 0 }), Some(Hypothesis::H0));
}

#[test]
fn each_hypothesis_is_wrongly_rejected_about_one_time_in_twenty() {
    let mut state = 1_u64;
    let mut uniform = || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / 2_f64.powi(53)
    };
    for (elo, truth) in [(SPRT.elo0, Hypothesis::H0), (SPRT.elo1, Hypothesis::H1)] {
        let mut test = || {
            let mut score = Score::default();
            loop {
                match uniform() - expected_score(elo) {
                    ..-0.15 => score.wins += 1,
                    0.15.. => score.losses += 1,
                    _ => score.draws += 1,
                }
                if let Some(accepted) = SPRT.accepted(score) {
                    return accepted;
                }
            }
        };
        let wrong = (0..500).filter(|_| test() != truth).count();
        assert!((10..=35).contains(&wrong), "{wrong} of 500");
    }
}
