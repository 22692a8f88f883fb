//! Games for a trainer, with no database: the other end of the Python package's `Env` and `reward`.
//!
//! Each line of input is a [`Request`], and gets one line of JSON in answer. The form is private to a
//! release, since the package and the binary come in one wheel.

mod episode;
mod rules;

use std::{
    collections::HashMap,
    io::{self, Write},
    rc::Rc,
};

use episode::{Episode, Start, Step, move_reward};
use plyground_game::{Game, Setup, StartPosition};
use rules::{Rules, Settings};
use serde::{Deserialize, Serialize};

use crate::{App, Error, Result, Work};

/// Settings are read once, and kept for so many kinds of environment.
const MOST_RULES: usize = 64;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    /// Checks some settings.
    Check(Settings),
    /// Begins an episode under a number of the caller's, and ends those that are `closed`.
    Reset {
        env: u64,
        settings: Settings,
        start: Start,
        closed: Vec<u64>,
    },
    Step {
        env: u64,
        reply: String,
        cut_off: bool,
    },
    Reward {
        settings: Settings,
        fen: String,
        reply: String,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Answer {
    Checked(()),
    Step(Box<Step>),
    Reward(f64),
    Error { message: String, is_bad_input: bool },
}

struct Environments<'a> {
    app: &'a App,
    rules: HashMap<Settings, Rc<Rules>>,
    episodes: HashMap<u64, Episode>,
}

impl App {
    /// Answers the Python package, on standard output, until standard input ends.
    #[doc(hidden)]
    pub fn serve_environments(&self) -> Work<'_, ()> {
        Box::pin(async move {
            let mut all =
                Environments { app: self, rules: HashMap::new(), episodes: HashMap::new() };
            let mut bytes = Vec::new();
            let mut output = io::stdout().lock();
            for line in io::stdin().lines() {
                let answer = match serde_json::from_str(&line?) {
                    Ok(request) => all.answer(request).await,
                    Err(error) => Err(Error::refused(error)),
                };
                let answer = answer.unwrap_or_else(|error| Answer::Error {
                    message: error.problem().worded(&rules::Keywords),
                    is_bad_input: error.is_bad_input(),
                });
                bytes.clear();
                serde_json::to_writer(&mut bytes, &answer).map_err(io::Error::from)?;
                bytes.push(b'\n');
                output.write_all(&bytes)?;
                output.flush()?;
                plyground_sandbox::is_readable_soon(io::stdin());
            }
            Ok(())
        })
    }
}

impl Environments<'_> {
    async fn answer(&mut self, request: Request) -> Result<Answer> {
        match request {
            Request::Check(settings) => self.rules(settings).await.map(|_| Answer::Checked(())),
            Request::Reset { env, settings, start, closed } => {
                closed.iter().for_each(|env| drop(self.episodes.remove(env)));
                let (episode, step) =
                    Episode::begin(self.rules(settings).await?, env, start).await?;
                self.episodes.insert(env, episode);
                Ok(Answer::Step(Box::new(step)))
            }
            Request::Step { env, reply, cut_off } => {
                let over = || Error::bad_input("the episode is over", "call reset()");
                let step =
                    self.episodes.get_mut(&env).ok_or_else(over)?.step(reply, cut_off).await?;
                if step.is_last() {
                    self.episodes.remove(&env);
                }
                Ok(Answer::Step(Box::new(step)))
            }
            Request::Reward { settings, fen, reply } => {
                let rules = self.rules(settings).await?;
                let start = StartPosition::read(&fen, rules.variant)
                    .map_err(|error| Error::in_setting("fen", error))?;
                let game = Game::new(Setup { fen: Some(start), ..Setup::default() });
                Ok(Answer::Reward(move_reward(
                    &game,
                    rules.prompter.read(&reply, game.position()).ok(),
                )))
            }
        }
    }

    async fn rules(&mut self, settings: Settings) -> Result<Rc<Rules>> {
        if let Some(known) = self.rules.get(&settings) {
            return Ok(known.clone());
        }
        let rules = Rc::new(Rules::new(self.app, &settings).await?);
        if self.rules.len() >= MOST_RULES {
            self.rules.clear();
        }
        self.rules.insert(settings, rules.clone());
        Ok(rules)
    }
}
