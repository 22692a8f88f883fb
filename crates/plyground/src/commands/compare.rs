use plyground_arena::{Board, Row, near_matches};
use plyground_stats::Difference;
use serde_json::json;

use super::leaderboard::BoardChoice;
use crate::{
    app::App,
    board_files::BoardFiles,
    error::{Error, Result},
    show,
};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  plyground compare openai/gpt-5.5,effort=high openai/gpt-5.5,effort=low"
)]
pub(crate) struct Args {
    /// A player's name on the leaderboard
    a: String,
    /// Another
    b: String,

    #[command(flatten)]
    choice: BoardChoice,
}

pub(crate) async fn run(app: &App, args: Args) -> Result {
    let boards = args.choice.load(app).await?;
    let (of_a, of_b) = (places(&boards, &args.a)?, places(&boards, &args.b)?);
    let pairs: Vec<_> = of_a.iter().flat_map(|a| of_b.iter().map(move |b| (*a, *b))).collect();
    let shared: Vec<_> = pairs.iter().filter(|(a, b)| a.0 == b.0).copied().collect();
    let ((board_a, a), (board_b, b)) = match (shared.as_slice(), pairs.as_slice()) {
        ([only], _) | ([], [only]) => *only,
        _ => {
            return Err(Error::BadInput(
                "those names are on several boards; choose one with --board".to_owned(),
            ));
        }
    };

    let ranked = |at: usize| {
        let anchors = BoardFiles::anchors_on(&args.choice.output_dir, &boards[at])?;
        Ok::<_, Error>(boards[at].rank(&anchors))
    };
    let (ranked_a, ranked_b) = (ranked(board_a)?, ranked(board_b)?);
    let unconnected = || {
        Error::Failed(format!(
            "no scored games connect '{}' and '{}'; rate them both",
            args.a, args.b
        ))
    };
    let (row_a, row_b) = ranked_a.row(a).zip(ranked_b.row(b)).ok_or_else(unconnected)?;
    let anchored = |row: &Row| row.rating.filter(|rating| rating.is_anchored);
    let difference = match board_a == board_b {
        true => ranked_a.difference(a, b),
        false => anchored(&row_a).zip(anchored(&row_b)).map(|(a, b)| Difference::between(&a, &b)),
    };
    let Difference { elo, low, high } = difference.ok_or_else(unconnected)?;
    let is_clear = low.is_some_and(|low| low > 0.0) || high.is_some_and(|high| high < 0.0);

    if app.json {
        let (low, high) = (low.map(f64::round), high.map(f64::round));
        return show::json(
            &json!({"a": row_a, "b": row_b, "difference": elo.round(), "low": low, "high": high, "significant": is_clear}),
        );
    }
    for (row, board) in [(&row_a, board_a), (&row_b, board_b)] {
        let games = show::plural(row.games, "game");
        show::line(format!(
            "{}: {} ({games} on '{}')",
            show::row_name(row),
            show::row_rating(row),
            boards[board].name
        ))?;
    }
    show::line(match (low, high) {
        (Some(low), Some(high)) => {
            format!("Difference: {elo:+.0} Elo (95% interval {low:+.0} to {high:+.0})")
        }
        (Some(low), None) => format!("Difference: above {low:+.0} Elo (95%)"),
        (None, Some(high)) => format!("Difference: below {high:+.0} Elo (95%)"),
        (None, None) => "Difference: unknown, as both won or both lost every game".to_owned(),
    })?;
    show::line(match is_clear {
        true => format!("{} is stronger.", if elo > 0.0 { &row_a.name } else { &row_b.name }),
        false => "These games do not show which is stronger.".to_owned(),
    })
}

/// Each board that has a player of this name, with that player.
fn places(boards: &[Board], name: &str) -> Result<Vec<(usize, usize)>> {
    let mut places = Vec::new();
    for (at, board) in boards.iter().enumerate() {
        match board.find(name)[..] {
            [] => {}
            [player] => places.push((at, player)),
            _ => {
                return Err(Error::BadInput(format!(
                    "'{name}' fits several players; {}",
                    near_matches(name, [board])
                )));
            }
        }
    }
    let nobody = || {
        Error::BadInput(format!(
            "no ranked player is called '{name}'; {}",
            near_matches(name, boards)
        ))
    };
    if places.is_empty() { Err(nobody()) } else { Ok(places) }
}
