//! Who plays whom in a tournament. Players are numbered from 0, and a pair has White first.

mod pool;
mod swiss;

pub use pool::{Member, Opponent, Pool};
pub use swiss::{Swiss, SwissRound};

/// The rounds in which everybody meets everybody once, by the circle method. Each player has White
/// as often as Black, give or take one. With an odd number, one sits out each round.
///
/// ```
/// let rounds = plyground_stats::pairing::round_robin(3);
/// assert_eq!(rounds, [[[1, 2]], [[2, 0]], [[0, 1]]]);
/// ```
pub fn round_robin(players: usize) -> Vec<Vec<[usize; 2]>> {
    // One player, or the empty chair, stands still while the rest go round.
    let circle = (players + players % 2).saturating_sub(1);
    let round = |round: usize| {
        let with_the_still =
            if round.is_multiple_of(2) { [round, circle] } else { [circle, round] };
        let across = (1..=circle / 2).map(|step| {
            let (ahead, behind) = ((round + step) % circle, (round + circle - step) % circle);
            if step % 2 == 1 { [ahead, behind] } else { [behind, ahead] }
        });
        across.chain([with_the_still]).filter(|pair| !pair.contains(&players)).collect()
    };
    (0..circle).map(round).collect()
}
