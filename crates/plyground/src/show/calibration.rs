use plyground_app::{Result, text::or_dash};
use plyground_engine::{Ladder, RungPlayer};

use super::{line, table};

pub(super) fn print(ladder: &Ladder) -> Result {
    if ladder.rungs.is_empty() {
        return Ok(());
    }
    let rows = ladder.rungs.iter().enumerate().map(|(at, rung)| {
        let player = match rung.player {
            RungPlayer::Bot(bot) => {
                format!("depth {}, {}% random", bot.depth, f64::from(bot.random_per_mille) / 10.0)
            }
            RungPlayer::StockfishNodes(nodes) => format!("Stockfish at {nodes} nodes"),
        };
        let step = at.checked_sub(1).map(|below| rung.elo - ladder.rungs[below].elo);
        vec![
            player,
            rung.elo.to_string(),
            or_dash(step),
            or_dash(rung.step_margin.map(|margin| format!("±{margin:.0}"))),
        ]
    });
    table(&["Rung", ">Elo", ">Step", ">95%"], rows)?;
    line("")?;
    for link in &ladder.links {
        line(format!(
            "{} games against the rung at {} put the reference at {} ± {}.",
            link.games, link.rung_elo, link.reference_elo, link.margin
        ))?;
    }
    line(format!(
        "{} games, with {}. The whole scale is uncertain by ±{}.",
        ladder.games,
        or_dash(ladder.stockfish.as_ref()),
        ladder.scale_margin
    ))
}
