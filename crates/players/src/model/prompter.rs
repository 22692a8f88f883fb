//! A model's seat for a caller who makes the calls itself, as a trainer does.

use std::sync::Arc;

use plyground_game::{Chess, Game, InvalidMove, Move, Side};
use plyground_llm::{Answer, Client, Conversation};

use super::{ModelEntrant, ModelPlayer};
use crate::{ModelConfig, Moderator, ProtocolChoice, scripted};

/// Asks for moves and reads the replies with the very code that does so in a run.
///
/// ```
/// use plyground_game::{Game, Setup};
/// use plyground_players::{Prompter, ProtocolChoice};
///
/// let mut game = Game::new(Setup::default());
/// let mut prompter = Prompter::new(ProtocolChoice::named("fen")?)?;
/// assert!(prompter.prompt(&mut game)?.system.contains("White"));
/// prompter.hear("MOVE: e4".to_owned(), false, &mut game)?;
/// assert_eq!(game.plies(), 1);
/// # Ok::<(), String>(())
/// ```
pub struct Prompter(ModelPlayer);

impl Prompter {
    /// For White, under any protocol but `tools`.
    pub fn new(protocol: ProtocolChoice) -> Result<Prompter, String> {
        if protocol.base.uses_tools() {
            return Err(
                "the protocol tools has no text for a move; use board, fen, pgn or conversation"
                    .to_owned(),
            );
        }
        let mut config = ModelConfig { protocol: protocol.base, ..ModelConfig::of_the_stand_in() };
        config.model.options.protocol_file = protocol.file;
        let client = Client::in_process(config.model.clone(), scripted::respond);
        Ok(Prompter::seated(Arc::new(ModelEntrant::new(config, client)), Side::White))
    }

    /// One under the same protocol, for a new game.
    pub fn for_side(&self, side: Side) -> Prompter {
        Prompter::seated(self.0.entrant.clone(), side)
    }

    /// Whether the model continues a [document](Conversation::document), and is sent no messages.
    pub fn is_continuation(&self) -> bool {
        self.0.protocol().is_continuation()
    }

    /// What to send, once it is this side's turn. Once the game is over, what has been said.
    pub fn prompt(&mut self, game: &mut Game) -> Result<&Conversation, String> {
        self.0.catch_up(game);
        if game.outcome().is_some() {
            return Ok(&self.0.transcript.conversation);
        }
        self.0.prompt(game).map_err(|setback| setback.to_string())
    }

    /// Plays the move in a reply, or has the referee refuse it. One that `was_cut_off` is not read.
    pub fn hear(&mut self, text: String, was_cut_off: bool, game: &mut Game) -> Result<(), String> {
        let mut answer = Answer::default();
        answer.text = text;
        answer.truncated = was_cut_off;
        let reply = self.0.reply(answer);
        let text = (!reply.truncated).then(|| reply.text.clone());
        game.hear(reply);
        text.map_or(Ok(()), |text| self.0.try_the_move_in(&text, game))
            .map_err(|setback| setback.to_string())
    }

    /// The move in a reply, outside any game.
    pub fn read(&self, text: &str, position: &Chess) -> Result<Move, InvalidMove> {
        let file = self.0.entrant.file().map_err(|_| InvalidMove::unreadable(text))?;
        file.read_answer(text, position)
    }

    fn seated(entrant: Arc<ModelEntrant>, side: Side) -> Prompter {
        Prompter(ModelPlayer::new(entrant, side, 0, Moderator::default()))
    }
}
