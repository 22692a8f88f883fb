use std::iter;

use plyground_arena::{
    play::Starts,
    problem::setting,
    records::{Fixture, RunKind},
    words,
};
use plyground_game::{BySide, Setup, Side, StartPosition, Variant};
use plyground_players::{PERSON, PlayerConfig, Protocol};

use super::{NewRun, Observer, Outcome, RunOptions};
use crate::{App, Error, Result};

/// The options of [`App::play`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlayOptions {
    /// The specs of the first game's players. `human` is a person.
    pub players: BySide<String>,
    /// Games in all. Colours alternate.
    pub games: usize,
    pub fen: Option<StartPosition>,
    /// Whether models talk to each other.
    pub chat: Chat,
}

/// Whether the models of a game talk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Chat {
    Off,
    /// It is an error if nobody can.
    On,
    /// On, if the protocol allows it.
    IfPossible,
}

impl PlayOptions {
    pub fn new(white: impl Into<String>, black: impl Into<String>) -> PlayOptions {
        let players = BySide { white: white.into(), black: black.into() };
        PlayOptions { players, games: 1, fen: None, chat: Chat::Off }
    }
}

impl App {
    /// Plays any two players against each other.
    pub async fn play(
        &self,
        play: &PlayOptions,
        options: &RunOptions,
        observer: &dyn Observer,
    ) -> Result<Outcome> {
        let mut resolver = self.resolver(options, Protocol::Tools)?;
        let has_tools = resolver.defaults.protocol.is_some_and(Protocol::uses_tools);
        resolver.defaults.chat =
            play.chat == Chat::On || play.chat == Chat::IfPossible && has_tools;
        let resolve = |side: Side| match play.players[side].as_str() {
            typed if typed.trim().eq_ignore_ascii_case(PERSON) => {
                Ok(PlayerConfig::Person { idle_after: None })
            }
            typed => Ok(resolver.resolve(&typed.parse()?)?),
        };
        let players = Side::BOTH.into_iter().map(resolve).collect::<Result<Vec<_>>>()?;
        if players.iter().all(PlayerConfig::is_person) {
            return Err(Error::bad_input(
                "a game has at most one human",
                "seat a model, a bot or an engine",
            ));
        }
        if play.chat == Chat::On && !players.iter().any(PlayerConfig::can_talk) {
            return Err(Error::bad_input(
                words![setting("chat"), " needs a model under the tools protocol"],
                words!["seat one, or drop ", setting("chat")],
            ));
        }

        let (seed, options) = &options.seeded();
        let setup = options.setup();
        let starts = Starts::of_variant(options.variant());
        let setups: Box<dyn Iterator<Item = Setup>> = match &play.fen {
            Some(fen) => Box::new(iter::repeat(Setup {
                fen: Some(fen.clone()),
                opening_source: None,
                ..setup.clone()
            })),
            None if options.variant() == Variant::Standard => Box::new(iter::repeat(setup.clone())),
            None => starts.setups(*seed, &setup),
        };
        let both_colours = |setup: Setup| {
            [0, 1].map(|white| Fixture {
                players: BySide { white, black: 1 - white },
                setup: setup.clone(),
            })
        };
        let fixtures = setups.flat_map(both_colours).take(play.games).collect();
        self.start(
            NewRun { kind: RunKind::Play, players, fixtures, files: None },
            options,
            observer,
        )
        .await
    }
}
