//! The conversation with one running engine.

use std::time::Duration;

use plyground_game::{Game, Variant, read_uci};
use plyground_sandbox::Group;

use super::{
    EngineConfig, EngineError, Identity, Launch, Program,
    exchange::{Ended, Exchange},
    go::Go,
    identity::CHESS960_OPTION,
    process::Process,
};

/// An answer is awaited on the runtime's own thread for this long, and then on another.
const BRIEF_WAIT: Duration = Duration::from_millis(1);
const MATE_CP: i32 = 30_000;
/// `isready` costs a fast engine a third of its time, so it is dropped once a process has made this many
/// searches and never sent a `bestmove` too many.
const SEARCHES_TO_TRUST: u32 = 32;

/// One search, whether or not it brought a move.
#[derive(Debug)]
pub struct Search {
    /// The word after `bestmove`, unchecked.
    pub best_move: Result<String, EngineError>,
    pub elapsed: Duration,
    pub lines: Vec<String>,
}

/// After an error it is of no more use. Dropping it kills the engine, and so ends any wait.
pub(super) struct Session {
    _group: Group,
    /// Away while another thread waits on it, and gone once the engine has exited.
    exchange: Option<Exchange>,
    /// All that was said to an engine that has exited.
    last_lines: Vec<String>,
    handshake_timeout: Duration,
    last_move: String,
    searches: u32,
    /// What it was last told to play.
    variant: Variant,
}

/// Starts the program just to learn what it is.
pub async fn identify(program: &Program) -> Result<Identity, EngineError> {
    identify_with(program, &Launch::default()).await
}

/// [`identify`], for a program that needs arguments or a folder.
pub async fn identify_with(program: &Program, launch: &Launch) -> Result<Identity, EngineError> {
    let mut session = Session::spawn(program, launch)?;
    session.ask("uci\n", &["uciok"], program.handshake_timeout).await?;
    Ok(session.exchange.map(|exchange| exchange.identity).unwrap_or_default())
}

impl Search {
    pub(super) fn failed(error: EngineError) -> Search {
        Search { best_move: Err(error), elapsed: Duration::ZERO, lines: Vec::new() }
    }

    /// The kind (`cp` or `mate`) and number of the last exact score, from the mover's side.
    pub fn score(&self) -> Option<(&str, i32)> {
        let mut lines =
            self.lines.iter().rev().filter_map(|line| score_in(line.strip_prefix("< info")?));
        lines
            .clone()
            .find(|(_, is_exact)| *is_exact)
            .or_else(|| lines.next())
            .map(|(score, _)| score)
    }

    pub fn score_cp(&self) -> Option<i32> {
        self.score().map(|score| match score {
            ("mate", 1..) => MATE_CP,
            ("mate", _) => -MATE_CP,
            (_, cp) => cp.clamp(-MATE_CP, MATE_CP),
        })
    }
}

/// That of the best line, and whether it is exact. All that follows `string` is only text.
fn score_in(info: &str) -> Option<((&str, i32), bool)> {
    let words = || info.split_ascii_whitespace().take_while(|word| *word != "string");
    let after = |key| words().skip_while(move |word| *word != key).skip(1);
    let mut score = after("score");
    let (kind, number) = (score.next()?, score.next()?.parse().ok()?);
    let is_exact = !score.next().is_some_and(|word| word.ends_with("bound"));
    after("multipv").next().is_none_or(|line| line == "1").then_some(((kind, number), is_exact))
}

impl Session {
    /// If it fails, the search that it failed to make.
    pub(super) async fn start(config: &EngineConfig) -> Result<Session, Search> {
        let launch = Launch::among(&config.options);
        let mut session = Session::spawn(&config.program, &launch).map_err(Search::failed)?;
        if let Err(error) = session.ask("uci\n", &["uciok"], session.handshake_timeout).await {
            return Err(session.close_search(Err(error)));
        }
        // The list of options is long, and the same every time.
        session.close_search(Ok(String::new()));
        Ok(session)
    }

    fn spawn(program: &Program, launch: &Launch) -> Result<Session, EngineError> {
        let (group, process) = Process::spawn(program, launch).map_err(|error| {
            let is_its_fault = program.home.is_some()
                && error.raw_os_error() == Some(rustix::io::Errno::NOEXEC.raw_os_error());
            match is_its_fault {
                true => EngineError::Exited { expected: "uciok", how: error.to_string() },
                false => EngineError::Spawn(error.to_string()),
            }
        })?;
        Ok(Session {
            _group: group,
            exchange: Some(Exchange::new(process)),
            last_lines: Vec::new(),
            last_move: String::new(),
            searches: 0,
            variant: Variant::Standard,
            handshake_timeout: program.handshake_timeout,
        })
    }

    /// `preamble` is sent first, if there is one, and the time that it takes is not charged.
    pub(super) async fn search(
        &mut self,
        preamble: &str,
        position: &str,
        go: &Go,
        game: &Game,
    ) -> Search {
        let best_move = async {
            if !preamble.is_empty() {
                let commands = [&self.switch_to(game.setup().variant()), preamble, "isready\n"];
                self.ask(&commands.concat(), &["readyok"], self.handshake_timeout).await?;
            }
            self.searches = self.searches.saturating_add(1);
            let is_trusted = self.searches > SEARCHES_TO_TRUST
                && self.exchange.as_ref().is_some_and(Exchange::is_in_step);
            // Whatever comes before `readyok`, such as a second `bestmove`, is of the last search.
            let (first, awaited): (_, &[_]) = match is_trusted {
                true => ("", &["bestmove"]),
                false => ("isready\n", &["readyok", "bestmove"]),
            };
            let commands = [first, position, "\ngo ", &go.arguments, "\n"].concat();
            let answer = self.ask(&commands, awaited, go.allowed).await?;
            let may_be_stale = is_trusted || answer == self.last_move;
            if !may_be_stale || read_uci(&answer, game.position()).is_ok() {
                return Ok(answer);
            }
            // It was of the last search, unless no other follows.
            match self.wait(Exchange::await_another_move).await {
                Err(EngineError::TimedOut { .. }) => Ok(answer),
                later => later,
            }
        };
        let best_move = best_move.await.inspect(|answer| self.last_move.clone_from(answer));
        self.close_search(best_move)
    }

    /// What to tell it before a game of `variant`. One process may serve games of several.
    fn switch_to(&mut self, variant: Variant) -> String {
        if std::mem::replace(&mut self.variant, variant) == variant {
            return String::new();
        }
        format!("setoption name {CHESS960_OPTION} value {}\n", variant == Variant::Chess960)
    }

    fn close_search(&mut self, best_move: Result<String, EngineError>) -> Search {
        let (elapsed, lines) = match &mut self.exchange {
            Some(exchange) => {
                (exchange.charged, std::mem::take(&mut exchange.transcript).into_lines())
            }
            None => (Duration::ZERO, std::mem::take(&mut self.last_lines)),
        };
        Search { best_move, elapsed, lines }
    }

    async fn ask(
        &mut self,
        commands: &str,
        awaited: &'static [&'static str],
        allowed: Duration,
    ) -> Result<String, EngineError> {
        self.wait(|exchange| exchange.begin(commands, awaited, allowed)).await
    }

    async fn wait(&mut self, begin: impl FnOnce(&mut Exchange)) -> Result<String, EngineError> {
        let mut exchange = self.exchange.take().expect("a session that failed is not asked again");
        begin(&mut exchange);
        let mut ended = exchange.advance(BRIEF_WAIT);
        if ended.is_none() {
            let wait = move || (exchange.advance(Duration::MAX), exchange);
            let waited = tokio::task::spawn_blocking(wait).await;
            (ended, exchange) = waited.map_err(|error| EngineError::Spawn(error.to_string()))?;
        }
        let expected = exchange.expected();
        let answer = match ended {
            Some(Ended::Answered(answer)) => Ok(answer),
            Some(Ended::Late) | None => {
                Err(EngineError::TimedOut { expected, after: exchange.allowed })
            }
            Some(Ended::Exited) => {
                self.last_lines = exchange.transcript.into_lines();
                return Err(exchange.process.post_mortem(expected).await);
            }
        };
        self.exchange = Some(exchange);
        answer
    }
}

impl EngineConfig {
    /// What a process is told before its first search of a game.
    pub(super) fn preamble(&self, is_new_process: bool) -> String {
        let options = Launch::apart_from(&self.options).filter(|_| is_new_process);
        let options = options.map(|(name, value)| match value.as_str() {
            "" => format!("setoption name {name}\n"),
            value => format!("setoption name {name} value {value}\n"),
        });
        options.chain(["ucinewgame\n".to_owned()]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::OptionKind;

    #[test]
    fn lines_are_read_as_the_protocol_has_them() {
        let lines = [
            "< info multipv 1 score cp 50",
            "< info multipv 2 score cp -700",
            "< info string score cp 999",
        ];
        let search = Search {
            lines: lines.map(String::from).into(),
            ..Search::failed(EngineError::Spawn(String::new()))
        };
        assert_eq!(search.score_cp(), Some(50));
        let mut identity = Identity::default();
        identity.read("option  name Clear\tHash  type button");
        assert_eq!(identity.option("clear hash"), Some(&OptionKind::Button));
    }

    #[test]
    fn no_mutant_of_an_engines_lines_breaks_their_readers() {
        let samples = [
            "id name Stockfish 15.1",
            "option name Hash type spin default 16 min 1 max 33554432",
            "info depth 9 score cp -2147483648 lowerbound pv e2e4",
            "info depth 30 score mate -3 nodes 100",
        ];
        for mutant in plyground_testkit::mutants(&samples) {
            let (line, mut identity) = (String::from_utf8_lossy(&mutant), Identity::default());
            identity.read(&line);
            assert!(!identity.name.unwrap_or_default().contains(char::is_control), "{line:?}");
            assert!(
                identity
                    .options
                    .iter()
                    .all(|(_, kind)| !matches!(kind, OptionKind::Spin(range) if range.is_empty()))
            );
            let search = Search {
                best_move: Ok(String::new()),
                elapsed: Duration::ZERO,
                lines: vec![format!("< {line}")],
            };
            assert!(search.score_cp().is_none_or(|cp| cp.abs() <= MATE_CP), "{line:?}");
        }
    }
}
