//! A stored game as PGN, annotated if it has been analysed.

use plyground_game::{BySide, DERIVED_TAGS, Event, Game, Side};
use plyground_stats::accuracy::Judgement;
use plyground_store::GameRecord;

use super::{Analysis, timestamp};

pub fn pgn_of(record: &GameRecord, game: &Game, analysis: Option<&Analysis>) -> String {
    let started = timestamp(record.started_at.unwrap_or(record.created_at));
    let mut roster = [
        ("Event", format!("Plyground run {}", record.run)),
        ("Site", "Plyground".to_owned()),
        ("Date", started.strftime("%Y.%m.%d").to_string()),
        ("Round", record.round.unwrap_or(record.number).to_string()),
        ("White", record.seats[Side::White].name.clone()),
        ("Black", record.seats[Side::Black].name.clone()),
    ];
    let mut more = vec![
        ("UTCTime", started.strftime("%H:%M:%S").to_string()),
        ("GameId", record.id.to_string()),
        ("Leaderboard", record.board.clone()),
    ];
    let setup = &record.setup;
    let optional = [
        ("TimeControl", setup.time_control().map(String::from)),
        (
            "Opening",
            Some(setup.opening.join(" "))
                .filter(|line| !line.is_empty() && setup.puzzle().is_none()),
        ),
        ("OpeningSource", setup.opening_source.clone()),
        ("OpeningSkipped", setup.opening_skipped.clone()),
        ("PuzzleId", setup.puzzle().map(|puzzle| puzzle.id.clone())),
        ("Excluded", record.exclusion().map(str::to_owned)),
    ];
    more.extend(optional.into_iter().filter_map(|(name, value)| Some((name, value?))));

    let clocks = match game.events().first() {
        Some(Event::Source { tags, clocks }) => {
            for (name, value) in &mut roster {
                let unknown = if *name == "Date" { "????.??.??" } else { "?" };
                *value = tags
                    .iter()
                    .find(|tag| tag.0.eq_ignore_ascii_case(name))
                    .map_or(unknown, |tag| &tag.1)
                    .to_owned();
            }
            let is_written = |name: &str| {
                roster
                    .iter()
                    .map(|tag| &tag.0)
                    .chain(DERIVED_TAGS)
                    .any(|tag| tag.eq_ignore_ascii_case(name))
            };
            more = tags
                .iter()
                .filter(|tag| !is_written(&tag.0))
                .map(|(name, value)| (name.as_str(), value.clone()))
                .collect();
            clocks.clone()
        }
        _ if analysis.is_some() || game.clock_ms(Side::White).is_some() => clocks(game),
        _ => Vec::new(),
    };
    let notes: Vec<_> = (0..game.moves().len())
        .map(|ply| note(analysis, ply, clocks.get(ply).copied().flatten()))
        .collect();
    plyground_game::pgn(game, &roster, &more, &notes)
}

/// In a game with no clock to run down, each side's counts up.
fn clocks(game: &Game) -> Vec<Option<u64>> {
    let mut used = BySide::<u64>::default();
    let clock = |event: &Event| {
        let Event::Move { side, ms, clock_ms, .. } = event else { return None };
        used[*side] += ms;
        Some(clock_ms.or(Some(used[*side])))
    };
    game.events().iter().filter_map(clock).collect()
}

fn note(analysis: Option<&Analysis>, ply: usize, clock_ms: Option<u64>) -> String {
    let analysed = analysis.and_then(|analysis| analysis.moves.get(ply));
    let clock = |ms: u64| {
        let tenths =
            if ms % 1_000 >= 100 { format!(".{}", ms % 1_000 / 100) } else { String::new() };
        format!("[%clk {}:{:02}:{:02}{tenths}]", ms / 3_600_000, ms / 60_000 % 60, ms / 1_000 % 60)
    };
    let eval = analysed.and_then(|played| played.eval_text()).map(|eval| format!("[%eval {eval}]"));
    let comment: Vec<_> = [eval, clock_ms.map(clock), analysed.and_then(|played| played.remark())]
        .into_iter()
        .flatten()
        .collect();
    let glyph = match analysed.and_then(|played| played.judgement) {
        Some(Judgement::Inaccuracy) => "$6 ",
        Some(Judgement::Mistake) => "$2 ",
        Some(Judgement::Blunder) => "$4 ",
        None => "",
    };
    if comment.is_empty() { String::new() } else { format!("{glyph}{{ {} }}", comment.join(" ")) }
}
