//! The agent's one game: on a board of its own, or recorded and against an opponent.

use std::{sync::Arc, time::Duration};

use plyground_app::text::is_active;
use plyground_arena::{
    play::{Arena, Refusal},
    queue::{Challenge, Challenger, Lobby},
    records::{load_game, timestamp},
};
use plyground_game::{BySide, Game, Setup, Side, fen, san, uci};
use plyground_players::PERSON;
use plyground_store::{GameId, GameRecord, GameStatus, RunId, StoreError, now_ms};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::board;

/// Clients commonly give up on a call after a minute.
const LONGEST_WAIT: Duration = Duration::from_secs(45);

const LONGEST_NAME: usize = 40;

type Result<T> = std::result::Result<T, Refusal>;

pub(super) struct Agent {
    arena: Arc<Arena>,
    lobby: Lobby,
    /// Asks for a worker at a run.
    wanted: mpsc::UnboundedSender<RunId>,
    own_board: Game,
    recorded: Option<GameId>,
}

impl Agent {
    pub(super) fn new(
        arena: Arc<Arena>,
        lobby: Lobby,
        wanted: mpsc::UnboundedSender<RunId>,
    ) -> Agent {
        Agent { arena, lobby, wanted, own_board: endless_game(), recorded: None }
    }

    pub(super) async fn game(&self) -> Result<Game> {
        match self.record().await? {
            Some(record) => Ok(load_game(&self.lobby.store, &record).await?.1),
            None => Ok(self.own_board.clone()),
        }
    }

    pub(super) async fn state(&self) -> Result<Value> {
        self.state_after(0).await
    }

    pub(super) async fn start(
        &mut self,
        opponent: String,
        side: Side,
        name: Option<String>,
    ) -> Result<Value> {
        let name: String = name
            .unwrap_or_default()
            .chars()
            .filter(|c| !is_active(*c) && !c.is_control())
            .take(LONGEST_NAME)
            .collect();
        let name =
            Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("MCP agent").to_owned();
        let players =
            BySide::from_fn(|seat| if seat == side { PERSON.to_owned() } else { opponent.clone() });
        let challenge = Challenge { players, chat: Some(false), fen: None, clock: None };
        let game = self.lobby.open(challenge, Challenger { name, user: None, quota: None }).await?;
        self.leave_game().await?;
        self.recorded = Some(game);
        Ok(board::joined(json!({"success": true, "color": side}), self.state().await?))
    }

    pub(super) async fn reset(&mut self) -> Result<Value> {
        self.leave_game().await?;
        self.own_board = endless_game();
        Ok(
            json!({"success": true, "message": "The board is reset.", "fen": fen(self.own_board.position())}),
        )
    }

    pub(super) async fn leave_game(&mut self) -> std::result::Result<(), StoreError> {
        match self.recorded.take() {
            Some(game) => self.arena.cancel_game(game, "the agent left").await.map(drop),
            None => Ok(()),
        }
    }

    pub(super) async fn make_move(&mut self, text: &str) -> Result<Value> {
        let (game, record) = (self.game().await?, self.record().await?);
        if record
            .as_ref()
            .is_some_and(|record| !record.status.is_over() && record.person != Some(game.turn()))
        {
            return Ok(
                json!({"success": false, "error": "It is not your turn; get_board_state waits for the opponent, or says what holds it up."}),
            );
        }
        let chosen = match board::read(&game, text) {
            Ok(chosen) => chosen,
            Err(why) => return Ok(board::refusal(&game, &why)),
        };
        match record {
            None => self.own_board.play(chosen, 0),
            Some(record) => {
                match self.arena.move_for_person(&record, text, Some(game.plies())).await {
                    Err(Refusal::TooLate(why)) => return Ok(board::refusal(&game, &why)),
                    handed_in => handed_in?,
                }
            }
        }
        let applied = json!({"success": true, "applied_move_uci": uci(chosen), "applied_move_san": san(game.position(), chosen)});
        Ok(board::joined(applied, self.state_after(game.plies() + 1).await?))
    }

    pub(super) async fn pgn(&self, given: impl Fn(&str) -> Option<String>) -> Result<String> {
        let record = self.record().await?;
        let player = |side: Side| {
            given(&format!("{side}_name"))
                .or(record.as_ref().map(|record| record.seats[side].name.clone()))
        };
        let roster = [
            ("Event", given("event")),
            ("Site", given("site")),
            ("Date", Some(timestamp(now_ms()).strftime("%Y.%m.%d").to_string())),
            ("Round", given("round")),
            ("White", player(Side::White)),
            ("Black", player(Side::Black)),
        ];
        let roster = roster.map(|(tag, value)| (tag, value.unwrap_or("?".to_owned())));
        Ok(plyground_game::pgn(&self.game().await?, &roster, &[], &[]))
    }

    /// Once at least `plies` are played and it is the agent's turn, or else with what it waits for.
    async fn state_after(&self, plies: u32) -> Result<Value> {
        let Some(before) = self.record().await? else { return Ok(board::state(&self.own_board)) };
        if matches!(before.status, GameStatus::Queued | GameStatus::Paused) {
            let _ = self.wanted.send(before.run);
        }
        let is_ready = |now: &GameRecord| {
            now.awaits_its_person() && now.plies >= plies
                || now.status == GameStatus::Paused && before.status != now.status
        };
        let record = self.arena.await_game(before.id, LONGEST_WAIT, is_ready).await?;
        let game = load_game(&self.lobby.store, &record).await?.1;
        let answer = game.moves().last().filter(|last| Some(last.side) != record.person);
        let waiting = (!record.awaits_its_person() && !record.status.is_over()).then(|| {
            let why = record.detail.as_deref().unwrap_or(if record.status == GameStatus::Queued {
                "no worker could seat the opponent; is its key set?"
            } else {
                "the opponent is thinking"
            });
            format!("{why}; get_board_state tries again")
        });
        let own = json!({
            "game_id": record.id,
            "opponent_move_uci": answer.map(|played| played.uci.to_string()),
            "opponent_move_san": answer.map(|played| played.san.to_string()),
            "waiting": waiting,
        });
        Ok(board::joined(own, board::state(&game)))
    }

    async fn record(&self) -> Result<Option<GameRecord>> {
        match self.recorded {
            Some(game) => Ok(self.lobby.store.game(game).await?),
            None => Ok(None),
        }
    }
}

fn endless_game() -> Game {
    Game::new(Setup { max_plies: u32::MAX, ..Setup::default() })
}
