use plyground_stats::{Advice, Pacer, Slot, Stop, Trial, expected_score};

fn pacer(concurrency: usize) -> Pacer {
    Pacer {
        ladder: (-4..=18).map(|step| 100.0 * f64::from(step)).collect(),
        precision: 100.0,
        max_games: 200,
        concurrency,
    }
}

/// Runs to the end. Games end oldest first, or with `newest_first` the other way.
fn rate(
    pacer: &Pacer,
    newest_first: bool,
    result: impl Fn(usize, f64) -> Option<u8>,
) -> (Stop, Vec<usize>, Vec<Slot>) {
    let (mut games, mut rungs) = (Vec::new(), Vec::<usize>::new());
    loop {
        match pacer.advise(&games) {
            Advice::Stop(stop) => return (stop, rungs, games),
            Advice::Play { rung, .. } => {
                games.push(Slot::Playing);
                rungs.push(rung);
            }
            Advice::Wait => {
                let mut playing = (0..games.len()).filter(|at| matches!(games[*at], Slot::Playing));
                assert!(playing.clone().count() <= pacer.concurrency);
                let at = if newest_first { playing.next_back() } else { playing.next() }.unwrap();
                let trial = |half_points| {
                    Slot::Scored(Trial { rung: rungs[at], half_points, luck: 0, is_forfeit: false })
                };
                games[at] = result(at, pacer.ladder[rungs[at]]).map_or(Slot::Unscored, trial);
            }
        }
    }
}

/// Beats all below 1200, loses to all above 1400, and splits the rest.
fn club_player(game: usize, rung: f64) -> Option<u8> {
    Some(2 * u8::from(rung < [1_200.0, 1_400.0][game % 2] + 1.0))
}

#[test]
fn it_finds_the_level_whichever_games_end_first() {
    let pacer = pacer(8);
    let (stop, rungs, games) = rate(&pacer, false, club_player);
    let rating = pacer.rating(&games).unwrap();
    assert_eq!(stop, Stop::Precision);
    assert!(
        rating.margin().unwrap() <= 100.0 && (1_250.0..1_450.0).contains(&rating.elo),
        "{rating:?}"
    );
    assert_eq!(rate(&pacer, true, club_player).1, rungs);
}

#[test]
fn each_way_to_stop() {
    let stop = |pacer: Pacer, result: fn(usize, f64) -> Option<u8>| {
        let (stop, rungs, _) = rate(&pacer, false, result);
        (stop, rungs.len())
    };
    assert_eq!(stop(pacer(1), |_, _| Some(0)), (Stop::Bound, 8));
    assert_eq!(stop(pacer(1), |_, _| Some(2)), (Stop::Bound, 8));
    assert_eq!(stop(pacer(8), |_, _| None), (Stop::Unscored, 10));
    assert_eq!(stop(Pacer { max_games: 7, ..pacer(8) }, club_player), (Stop::MaxGames, 7));
    assert_eq!(stop(Pacer { precision: 900.0, ..pacer(8) }, club_player), (Stop::Precision, 20));
}

#[test]
fn a_player_whose_score_changes_little_needs_more_games() {
    let games_at = |slope: f64| {
        // Multiples of the golden ratio stand for dice, without their streaks.
        let result = move |game: usize, rung: f64| {
            let chance = expected_score(slope * (1_000.0 - rung));
            Some(2 * u8::from((game as f64 * 0.618_034).fract() < chance))
        };
        let (stop, _, games) = rate(&pacer(8), false, result);
        let rating = pacer(8).rating(&games).unwrap();
        assert!(stop == Stop::Precision && (rating.elo - 1_000.0).abs() < 100.0, "{rating:?}");
        games.len()
    };
    let (steep, flat) = (games_at(1.0), games_at(0.6));
    assert!(4 * flat > 5 * steep, "{steep} and {flat} games");
}
