use plyground_app::{Result, analysis::Analysed, text::or_dash};
use plyground_arena::records::Analysis;
use plyground_game::Side;
use plyground_stats::accuracy::Judgement;
use plyground_store::GameRecord;

use super::{game::errors_text, line, table};

pub(crate) fn analysed(Analysed { games, players, .. }: &Analysed) -> Result {
    if games.is_empty() {
        return line("Every finished game has been analysed.");
    }
    let headings =
        [">Game", "Player", ">Accuracy", ">Opening", ">Middle", ">End", ">?!", ">?", ">??"];
    table(
        &headings,
        games.iter().flat_map(|one| Side::BOTH.map(|side| row(&one.game, &one.analysis, side))),
    )?;
    line("\nAccuracy is high in any lost position. Errors (?!, ? and ??) in undecided ones:\n")?;
    let rows = players.iter().map(|player| {
        let errors = player.undecided.phases().map(|errors| errors_text(&errors));
        [player.name.clone(), player.games.to_string()].into_iter().chain(errors).collect()
    });
    table(&["Player", ">Games", ">Opening", ">Middlegame", ">Endgame"], rows)
}

fn row(game: &GameRecord, analysis: &Analysis, side: Side) -> Vec<String> {
    let phases = analysis.accuracy_by_phase[side];
    let accuracies = [analysis.accuracy[side], phases.opening, phases.middlegame, phases.endgame];
    let judged = |kind| {
        analysis
            .moves
            .iter()
            .filter(|played| played.side == side && played.judgement == Some(kind))
            .count()
    };
    [game.id.to_string(), game.seats[side].name.clone()]
        .into_iter()
        .chain(accuracies.map(|percent| or_dash(percent.map(|percent| format!("{percent:.1}%")))))
        .chain(
            [Judgement::Inaccuracy, Judgement::Mistake, Judgement::Blunder]
                .map(|kind| judged(kind).to_string()),
        )
        .collect()
}
