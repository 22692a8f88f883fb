use plyground_game::{Game, PgnGame, PgnReader, Setup, StartPosition, Variant, read_uci};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

use super::Opening;

/// Of a larger file, an even sample is kept.
const MOST_KEPT: usize = 20_000;

/// Reads lines of UCI moves, EPD or FEN, or PGN. The first line that says anything decides whether
/// it is PGN. Each error names its line.
///
/// ```
/// let mut reader = plyground_engine::OpeningsReader::new("mine.txt");
/// assert!(reader.push_line("e2e4 c7c5  # Sicilian").is_ok());
/// assert!(reader.push_line("e2e4 e2e4").is_err_and(|why| why.starts_with("line 2: ")));
/// assert!(reader.push_line("4k3/8/8/8/8/8/P7/4K3 w - - moves a2a5").is_err());
/// ```
pub struct OpeningsReader {
    name: String,
    variant: Variant,
    lines_read: usize,
    /// Fed every line until the file is known not to be PGN, so that it counts them alike.
    pgn: Option<PgnReader>,
    is_pgn: bool,
    found: usize,
    kept: Vec<Opening>,
    dice: ChaCha8Rng,
}

impl OpeningsReader {
    pub fn new(name: &str) -> OpeningsReader {
        OpeningsReader::of_variant(name, Variant::Standard)
    }

    /// One that reads its positions and moves as those of `variant`.
    pub fn of_variant(name: &str, variant: Variant) -> OpeningsReader {
        OpeningsReader {
            name: name.to_owned(),
            variant,
            lines_read: 0,
            pgn: Some(PgnReader::default()),
            is_pgn: false,
            found: 0,
            kept: Vec::new(),
            dice: ChaCha8Rng::seed_from_u64(0),
        }
    }

    pub fn push_line(&mut self, line: &str) -> Result<(), String> {
        self.lines_read += 1;
        let said = line.split('#').next().unwrap_or(line).trim_matches(is_padding);
        if !self.is_pgn && !said.is_empty() && self.pgn.is_some() {
            self.is_pgn = said.starts_with(['[', '{', '%', ';']) || said.starts_with("1.");
            self.pgn.take_if(|_| !self.is_pgn);
        }
        match &mut self.pgn {
            Some(pgn) => {
                let games = pgn.push_line(if self.is_pgn { line } else { "" });
                games.into_iter().try_for_each(|game| self.keep_game(game))
            }
            None if said.is_empty() => Ok(()),
            None if said.contains('/') => {
                let (position, moves) = said.split_once(" moves ").unwrap_or((said, ""));
                self.keep(self.lines_read, epd(position, self.variant), moves)
            }
            None => {
                let fen = StartPosition::classical(self.variant);
                self.keep(self.lines_read, Ok(Setup { fen, ..Setup::default() }), said)
            }
        }
    }

    pub fn finish(mut self) -> Result<Vec<Opening>, String> {
        let games = self.pgn.take().map(PgnReader::finish).unwrap_or_default();
        games.into_iter().try_for_each(|game| self.keep_game(game))?;
        if self.kept.is_empty() { Err("it holds no opening".to_owned()) } else { Ok(self.kept) }
    }

    fn keep_game(&mut self, PgnGame { line, game, .. }: PgnGame) -> Result<(), String> {
        let moves = game.iter().flat_map(Game::moves).map(|played| played.uci.to_string());
        let moves = moves.collect::<Vec<_>>().join(" ");
        self.keep(line, game.map(|game| game.setup().clone()), &moves)
    }

    fn keep(
        &mut self,
        line: usize,
        start: Result<Setup, String>,
        moves: &str,
    ) -> Result<(), String> {
        let game = start.and_then(|start| match start.variant() {
            own if own == self.variant => play(start, moves),
            own => Err(format!("its variant is {own}, and the run's is {}", self.variant)),
        });
        let game = game.map_err(|problem| format!("line {line}: {problem}"))?;
        let moves: Vec<_> = game.moves().iter().map(|played| played.uci.to_string()).collect();
        let source = format!("{}:{line}", self.name);
        let opening = Opening { fen: game.setup().fen.clone(), moves: moves.join(" "), source };
        self.found += 1;
        if self.kept.len() < MOST_KEPT {
            self.kept.push(opening);
        } else if let Some(place) = self.kept.get_mut(self.dice.next_u64() as usize % self.found) {
            *place = opening;
        }
        Ok(())
    }
}

/// A spreadsheet may have added quotes and empty cells.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}' | '"' | ',')
}

/// Four fields, then either the two counters of a FEN or operations, which are ignored.
fn epd(line: &str, variant: Variant) -> Result<Setup, String> {
    let words: Vec<_> = line.split([' ', '\t', ';']).filter(|word| !word.is_empty()).collect();
    let counters = words.iter().skip(4).take(2).take_while(|word| word.parse::<u32>().is_ok());
    let fields = words[..words.len().min(4) + counters.count()].join(" ");
    let start = StartPosition::read(&fields, variant).map_err(|error| error.to_string())?;
    Ok(Setup { fen: Some(start), ..Setup::default() })
}

fn play(start: Setup, moves: &str) -> Result<Game, String> {
    let mut game = Game::new(Setup { max_plies: u32::MAX, ..start });
    for (word, number) in moves.split(is_padding).filter(|word| !word.is_empty()).zip(1..) {
        let played = read_uci(word, game.position()).map_err(|_| {
            format!("its move {number}, '{word:.20}', is not a legal move in UCI, like e2e4")
        })?;
        game.play(played, 0);
        if let Some(outcome) = game.outcome() {
            return Err(format!("it ends the game, by {}", outcome.ending.describe()));
        }
    }
    Ok(game)
}
