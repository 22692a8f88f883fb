//! Which forms of `position` an engine understands. Many that models write get one of them wrong.

use plyground_game::{Game, Setup, fen, read_uci};
use tokio::sync::OnceCell;

use super::{EngineConfig, EngineError, go::Go, session::Session};

/// No move that is legal at the end of a probe is legal at its start, or in the usual start.
const PROBE_MOVES: &[&str] = &["g1f3", "g8f6", "b1c3"];
const PROBE_FEN: &str = "8/8/3k4/2p5/2r5/4RPK1/8/8 b - - 0 40";
const PROBE_FEN_MOVES: &[&str] = &["d6d5"];
const PROBE_MOVETIME_MS: u64 = 50;

/// Each form is probed once, when a game first needs it, in a process of its own.
#[derive(Default)]
pub(super) struct Dialect {
    moves: OnceCell<Probed>,
    fen: OnceCell<Probed>,
    fen_and_moves: OnceCell<Probed>,
}

type Probed = Result<(), Misread>;

struct Misread {
    what_it_did: String,
    /// An engine that hangs does so whatever the form, so another is not worth the wait.
    hung: bool,
}

/// The `position` command of one game, which grows by a move at a time.
#[derive(Default)]
pub(super) struct History {
    command: String,
    plies: usize,
}

impl Dialect {
    /// Whether to send only the current position, though it then cannot see repetitions.
    pub(super) async fn needs_fen(&self, config: &EngineConfig, setup: &Setup) -> bool {
        match self.history(config, setup).await {
            Err(Misread { hung: false, .. }) => self.fen(config).await.is_ok(),
            _ => false,
        }
    }

    /// Why it cannot be given a game that starts as `setup` does, if it cannot.
    pub(super) async fn why_not(&self, config: &EngineConfig, setup: &Setup) -> Option<String> {
        let Misread { what_it_did, .. } = self.history(config, setup).await.as_ref().err()?;
        (!self.needs_fen(config, setup).await).then(|| what_it_did.clone())
    }

    async fn history(&self, config: &EngineConfig, setup: &Setup) -> &Probed {
        match setup.fen {
            None => self.moves.get_or_init(|| probe(config, None, PROBE_MOVES)).await,
            Some(_) => {
                let probe = || probe(config, Some(PROBE_FEN), PROBE_FEN_MOVES);
                self.fen_and_moves.get_or_init(probe).await
            }
        }
    }

    async fn fen(&self, config: &EngineConfig) -> &Probed {
        self.fen.get_or_init(|| probe(config, Some(PROBE_FEN), &[])).await
    }
}

async fn probe(config: &EngineConfig, start: Option<&str>, moves: &[&str]) -> Probed {
    if config.is_fluent {
        return Ok(());
    }
    let game = Game::new(Setup {
        fen: start.map(|fen| fen.parse().expect("the probe's position is legal")),
        opening: moves.iter().map(|uci| (*uci).to_owned()).collect(),
        ..Setup::default()
    });
    let go = Go {
        arguments: format!("movetime {PROBE_MOVETIME_MS}"),
        allowed: config.program.handshake_timeout,
    };
    let mut history = History::default();
    let position = history.command(&game);
    // Its future is large, and would weigh on every search.
    let search = Box::pin(async {
        match Session::start(config).await {
            Ok(mut session) => session.search(&config.preamble(true), position, &go, &game).await,
            Err(failed) => failed,
        }
    });
    match search.await.best_move {
        Ok(answer) if read_uci(&answer, game.position()).is_ok() => Ok(()),
        Ok(answer) => Err(Misread {
            what_it_did: format!("answered '{position}' with the illegal move '{answer:.20}'"),
            hung: false,
        }),
        Err(error) => Err(Misread {
            what_it_did: format!("{error} when it was probed"),
            hung: matches!(error, EngineError::TimedOut { .. }),
        }),
    }
}

impl History {
    pub(super) fn command(&mut self, game: &Game) -> &str {
        if self.command.is_empty() || self.plies > game.moves().len() {
            self.plies = 0;
            self.command = match game.setup().fen {
                Some(_) => format!("position fen {}", fen(&game.setup().position())),
                None => "position startpos".to_owned(),
            };
        }
        for played in &game.moves()[self.plies..] {
            self.command += if self.plies == 0 { " moves " } else { " " };
            played.uci.append_to_string(&mut self.command);
            self.plies += 1;
        }
        &self.command
    }
}
