//! What a person's page must know that the game's log does not say yet.

use plyground_arena::records::{StoredEntrant, StoredRun, Veil};
use plyground_game::Game;
use plyground_meter::Usd;
use plyground_store::{Action, GameRecord, GameStatus, Store};
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Result;

/// The caller's seat. What it has handed in waits until the opponent's call ends, or a worker takes the game.
#[derive(Default, Serialize, JsonSchema)]
pub(super) struct OwnSeat {
    /// In UCI.
    waiting_move: Option<String>,
    waiting_messages: Vec<String>,
    has_waiting_offer: bool,
    /// How many more may be sent in this turn.
    messages_left: u32,
    /// Whether the opponent can accept a draw.
    can_offer_draw: bool,
    /// The game ends, unscored, once the model's next call could take its cost past this.
    budget_usd: Option<Usd>,
}

impl OwnSeat {
    /// `None` once the game is over.
    pub(super) async fn of(
        store: &Store,
        record: &GameRecord,
        game: &Game,
    ) -> Result<Option<OwnSeat>> {
        let Some(side) = record.person.filter(|_| !record.status.is_over()) else {
            return Ok(None);
        };
        let mut seat = OwnSeat::default();
        for action in store.waiting_actions(record.id).await? {
            match action {
                Action::Move { ply, uci } => {
                    seat.waiting_move = (ply == game.plies()).then_some(uci)
                }
                Action::Say(text) => seat.waiting_messages.push(text),
                Action::Draw => seat.has_waiting_offer = true,
            }
        }
        seat.messages_left =
            game.messages_left(side).saturating_sub(seat.waiting_messages.len() as u32);
        let entrants = StoredEntrant::of_run(store, record.run).await?;
        seat.can_offer_draw =
            entrants.iter().filter_map(|one| one.config.as_ref()).any(|one| one.can_talk());
        let plan = StoredRun::load(store, record.run).await?.and_then(|run| run.plan);
        seat.budget_usd = plan
            .and_then(|plan| plan.caps().game)
            .filter(|_| entrants.iter().any(|one| one.as_model().is_some()));
        Ok(Some(seat))
    }
}

/// Why no worker takes a game that is queued, if its model is the cause.
pub(super) async fn why_it_waits(store: &Store, record: &GameRecord) -> Result<Option<String>> {
    if record.status != GameStatus::Queued {
        return Ok(None);
    }
    let entrants =
        store.entrants_by_id(&[record.seats.white.entrant, record.seats.black.entrant]).await?;
    let entrants =
        entrants.iter().map(StoredEntrant::decode).collect::<std::result::Result<Vec<_>, _>>()?;
    let endpoints: Vec<_> =
        entrants.iter().filter_map(|one| Some(one.as_model()?.model.endpoint())).collect();
    if !endpoints.is_empty() && store.halt().await?.is_some() {
        return Ok(Some(Veil::trouble("all calls are halted")));
    }
    let cooldown =
        store.cooldowns().await?.into_iter().find(|one| endpoints.contains(&one.endpoint));
    Ok(cooldown.map(|one| {
        format!(
            "{}, and is tried again in {} s",
            Veil::trouble(&one.reason),
            one.left.as_secs() + 1
        )
    }))
}
