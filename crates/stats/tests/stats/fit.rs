use plyground_stats::{Fit, Outcome, Rating, Results};

/// `[losses, draws, wins]` of `a` against `b`.
fn games(a: usize, b: usize, counts: [usize; 3]) -> Vec<Outcome> {
    let game = |half_points| Outcome { players: [a, b], half_points, luck: 0, is_forfeit: false };
    (0..3)
        .flat_map(|half_points| vec![game(half_points); counts[usize::from(half_points)]])
        .collect()
}

fn against_1000(games: Vec<Outcome>) -> Rating {
    Fit::new(&games.into_iter().collect(), &[None, Some(1_000.0)]).rating(0).unwrap()
}

fn margin(games: Vec<Outcome>) -> f64 {
    against_1000(games).margin().unwrap().round()
}

#[test]
fn wins_and_losses_alone_give_681_over_the_root_of_the_games() {
    assert_eq!(margin(games(0, 1, [50, 0, 50])), 68.0);
}

#[test]
fn many_draws_narrow_an_interval_against_no_anchor_but_the_lowest() {
    let half_drawn = games(0, 1, [25, 50, 25]);
    let free = Fit::new(&half_drawn.iter().copied().collect(), &[None, None]);
    assert_eq!(free.difference(0, 1).unwrap().high.map(f64::round), Some(49.0));
    let low = Fit::new(&half_drawn.iter().copied().collect(), &[None, Some(0.0)]);
    assert_eq!(low.rating(0).unwrap().margin().map(f64::round), Some(56.0));
    let by_draws = [[45, 10, 45], [33, 34, 33], [25, 50, 25]].map(|of| margin(games(0, 1, of)));
    assert_eq!(by_draws, [66.0, 68.0, 76.0]);
}

#[test]
fn a_perfect_score_gets_a_one_sided_bound() {
    // Ten losses have a chance of 5% at an expected score of 25.9%, which is 183 Elo down.
    let lost = against_1000(games(0, 1, [10, 0, 0]));
    assert_eq!((lost.low, lost.high.map(f64::round)), (None, Some(817.0)));
    let won = against_1000(games(0, 1, [0, 0, 10]));
    assert_eq!((won.low.map(f64::round), won.high), (Some(1_183.0), None));
    assert!(won.elo < 2_000.0);
}

#[test]
fn luck_that_explains_the_results_narrows_the_interval_and_forfeits_widen_it() {
    let even = games(0, 1, [50, 0, 50]);
    let with =
        |change: fn(Outcome) -> Outcome| even.iter().copied().map(change).collect::<Vec<_>>();
    let explained =
        with(|game| Outcome { luck: 250_000 * (1 - i64::from(game.half_points)), ..game });
    assert_eq!((against_1000(explained.clone()).elo.round(), margin(explained)), (1_000.0, 36.0));
    assert_eq!(against_1000(with(|game| Outcome { luck: -250_000, ..game })).elo.round(), 809.0);
    assert_eq!(margin(with(|game| Outcome { is_forfeit: true, ..game })), 136.0);
}

#[test]
fn groups_without_an_anchor_centre_on_1500_and_do_not_compare() {
    let results: Results =
        [games(0, 1, [100, 0, 300]), games(2, 3, [1, 1, 1]), games(4, 5, [5, 0, 5])]
            .concat()
            .into_iter()
            .collect();
    let fit = Fit::new(&results, &[None, None, None, None, None, Some(0.0), None]);
    let rating = |player| fit.rating(player).map(|rating| (rating.elo.round(), rating.is_anchored));
    assert_eq!(
        [0, 1, 2, 4, 6].map(rating),
        [
            Some((1_595.0, false)),
            Some((1_405.0, false)),
            Some((1_500.0, false)),
            Some((0.0, true)),
            None
        ]
    );
    assert_eq!([fit.difference(0, 2), fit.difference(0, 4)], [None, None]);

    let difference = fit.difference(0, 1).unwrap();
    assert_eq!([difference.elo, difference.low.unwrap()].map(f64::round), [191.0, 152.0]);
    assert_eq!(
        fit.rating(0).unwrap().margin().map(f64::round),
        Some(20.0),
        "each is half the difference"
    );
}

#[test]
fn neither_the_order_of_games_nor_their_colours_change_a_bit() {
    let all = [
        games(0, 1, [3, 2, 9]),
        games(1, 2, [4, 0, 7]),
        games(2, 0, [8, 3, 1]),
        games(3, 2, [2, 2, 2]),
    ]
    .concat();
    let all: Vec<_> = all
        .into_iter()
        .zip(0..)
        .map(|(game, n)| Outcome { luck: n * 7_919 % 200_000 - 100_000, ..game })
        .collect();
    let swap = |game: &Outcome| Outcome {
        players: [game.players[1], game.players[0]],
        half_points: 2 - game.half_points,
        luck: -game.luck,
        ..*game
    };
    let ratings = |results: Results| {
        let fit = Fit::new(&results, &[None, None, None, Some(900.0)]);
        [0, 1, 2].map(|player| fit.rating(player))
    };
    assert_eq!(
        ratings(all.iter().copied().collect()),
        ratings(all.iter().rev().map(swap).collect())
    );
}

#[test]
fn a_score_that_changes_little_from_anchor_to_anchor_widens_the_interval() {
    let margin_with = |wins_below: usize| {
        let losses_below = 1_000 - wins_below;
        let both = [
            games(0, 1, [losses_below, 0, wins_below]),
            games(0, 2, [wins_below, 0, losses_below]),
        ];
        let fit =
            Fit::new(&both.concat().into_iter().collect(), &[None, Some(860.0), Some(1_140.0)]);
        fit.rating(0).unwrap().margin().unwrap().round()
    };
    // A lead of 140 foretells 69.1%. At half the slope it gives 59.9%, and at twice 83.4%.
    assert_eq!([691, 599, 834].map(margin_with), [17.0, 37.0, 14.0]);
}
