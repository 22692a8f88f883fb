use std::collections::HashSet;

use plyground_stats::pairing::{Member, Opponent, Pool, Swiss, round_robin};

fn unordered([a, b]: [usize; 2]) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

/// How many more Whites than Blacks the most lopsided player has had, or the other way.
fn colour_imbalance(pairs: &[[usize; 2]], players: usize) -> usize {
    let seats = |player, seat: usize| pairs.iter().filter(|pair| pair[seat] == player).count();
    (0..players).map(|player| seats(player, 0).abs_diff(seats(player, 1))).max().unwrap()
}

#[test]
fn in_a_round_robin_all_meet_once_with_even_colours() {
    for players in 2..=21 {
        let rounds = round_robin(players);
        assert!(
            rounds.iter().all(|round| round.as_flattened().iter().collect::<HashSet<_>>().len()
                == players / 2 * 2)
        );
        let pairs = rounds.concat();
        let distinct: HashSet<_> = pairs.iter().copied().map(unordered).collect();
        assert_eq!([pairs.len(), distinct.len()], [players * (players - 1) / 2; 2]);
        assert_eq!(colour_imbalance(&pairs, players), 1 - players % 2);
    }
}

#[test]
fn a_swiss_of_any_length_repeats_no_pairing_or_bye_and_keeps_colours_even() {
    let mut dice = 1_usize;
    for players in 2..=18 {
        for rounds in 1..players + players % 2 {
            let mut swiss = Swiss { points: vec![0.0; players], rounds, ..Swiss::default() };
            for _ in 0..rounds {
                let round = swiss.next_round().unwrap();
                assert_eq!(2 * round.pairs.len() + round.bye.iter().len(), players);
                for [white, black] in &round.pairs {
                    dice = dice * 48_271 % 0x7fff_ffff;
                    swiss.points[*white] += (dice % 3) as f64 / 2.0;
                    swiss.points[*black] += 1.0 - (dice % 3) as f64 / 2.0;
                }
                round.bye.inspect(|bye| swiss.points[*bye] += 1.0);
                swiss.played.push(round);
            }
            let pairs: Vec<_> = swiss.played.iter().flat_map(|round| round.pairs.clone()).collect();
            assert_eq!(
                pairs.iter().copied().map(unordered).collect::<HashSet<_>>().len(),
                pairs.len()
            );
            let byes: HashSet<_> = swiss.played.iter().filter_map(|round| round.bye).collect();
            assert_eq!(byes.len(), rounds * (players % 2));
            // The last rounds of a round robin leave no choice of opponent.
            let allowed = if rounds + 2 < players { 2 } else { 3 };
            assert!(
                colour_imbalance(&pairs, players) <= allowed,
                "{players} players, {rounds} rounds"
            );
        }
    }
}

#[test]
fn a_swiss_pairs_equal_scores_and_gives_the_bye_to_the_lowest() {
    let swiss = Swiss {
        points: vec![1.0, 3.0, 0.0, 3.0, 1.0, 9.0],
        withdrawn: vec![5],
        rounds: 2,
        ..Swiss::default()
    };
    let round = swiss.next_round().unwrap();
    assert_eq!((round.pairs, round.bye), (vec![[1, 3], [0, 4]], Some(2)));
}

fn pool(size: usize, games_per_pair: Option<u32>) -> Pool {
    let (member, none) =
        (Member { is_in: true, is_ready: true, ..Member::default() }, vec![vec![0; size]; size]);
    Pool { members: vec![member; size], whites: none.clone(), unscored: none, games_per_pair }
}

fn play_one(pool: &mut Pool) -> Option<(usize, Opponent, bool)> {
    pool.members.iter_mut().for_each(|member| member.open_games = 0);
    pool.pair()
}

#[test]
fn a_pool_covers_every_pair_and_gives_a_quarter_of_each_members_games_to_the_ladder() {
    let mut pool = pool(10, Some(2));
    while play_one(&mut pool).is_some() {}
    assert!((0..10).all(|a| (0..10).all(|b| pool.whites[a][b] == u32::from(a != b))));
    assert!(pool.members.iter().all(|member| member.ladder_games == 7), "{:?}", pool.members);

    pool.unscored[3][4] = 1;
    assert!(matches!(play_one(&mut pool), Some((3, Opponent::Member(4), _))), "it is played again");
}

#[test]
fn a_newcomer_goes_first_but_takes_only_four_boards() {
    let mut pool = pool(9, None);
    pool.members[8].is_ready = false;
    assert!((0..200).all(|_| play_one(&mut pool).is_some()));
    pool.members[8].is_ready = true;
    let paired: Vec<_> = (0..5).map(|_| pool.pair().unwrap().0 == 8).collect();
    assert_eq!(paired, [true, true, true, true, false]);
}
