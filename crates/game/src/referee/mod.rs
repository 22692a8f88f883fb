mod chat;
mod puzzle;
mod rebuild;

use shakmaty::{
    Chess, EnPassantMode, Move, Position,
    san::{San, SanPlus, Suffix},
    uci::UciMove,
    zobrist::Zobrist64,
};

use crate::{
    BySide, Ending, EndingClass, Event, GameResult, InvalidMove, LuckWeight, Outcome, PauseCause,
    Reply, Setup, Side, TimeControl, read_uci, rules,
};
use chat::Chat;
pub use chat::Screening;
pub use rebuild::ReplayError;

/// A game and its referee.
///
/// The board changes only through these methods, each of which acts for the side to move, applies
/// the rules and appends to [`Game::events`]. Once the game is over they do nothing.
#[derive(Clone, Debug)]
pub struct Game {
    setup: Setup,
    position: Chess,
    moves: Vec<PlayedMove>,
    /// Positions since the last capture or pawn move, the current one last.
    recent: Vec<Zobrist64>,
    counts: TurnCounts,
    invalid_moves: BySide<u32>,
    chat: Chat,
    /// What each side has used of its clock, less its increments.
    clock_used_ms: BySide<i64>,
    draw_offer: Option<Side>,
    outcome: Option<Outcome>,
    events: Vec<Event>,
}

#[derive(Clone, Copy, Debug)]
pub struct PlayedMove {
    pub side: Side,
    pub uci: UciMove,
    pub san: SanPlus,
}

/// What the side to move has used up in this turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TurnCounts {
    pub invalid_moves: u32,
    /// Whole replies.
    pub rounds: u32,
    /// Whole replies that called no tool.
    pub silent_replies: u32,
    pub truncated_replies: u32,
    /// Time spent on replies of any kind.
    pub ms: u64,
}

impl Game {
    /// A game whose book line, if it has one, has been played.
    pub fn new(setup: Setup) -> Game {
        let mut game = Game::before_any_move(setup.clone());
        for uci in &setup.opening {
            let Ok(book_move) = read_uci(uci, &game.position) else { break };
            game.play(book_move, 0);
        }
        game
    }

    fn before_any_move(setup: Setup) -> Game {
        let position = setup.position();
        Game {
            recent: vec![position.zobrist_hash(EnPassantMode::Legal)],
            setup,
            position,
            moves: Vec::new(),
            counts: TurnCounts::default(),
            invalid_moves: BySide::default(),
            chat: Chat::default(),
            clock_used_ms: BySide::default(),
            draw_offer: None,
            outcome: None,
            events: Vec::new(),
        }
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn position(&self) -> &Chess {
        &self.position
    }

    pub fn turn(&self) -> Side {
        self.position.turn().into()
    }

    pub fn moves(&self) -> &[PlayedMove] {
        &self.moves
    }

    pub fn plies(&self) -> u32 {
        self.moves.len() as u32
    }

    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.as_ref()
    }

    pub fn turn_counts(&self) -> TurnCounts {
        self.counts
    }

    pub fn invalid_moves(&self) -> BySide<u32> {
        self.invalid_moves
    }

    /// What to add to White's score to take out a rung's luck, in millionths of a point.
    pub fn luck_correction(&self) -> i64 {
        let Some(LuckWeight { side, per_mille }) = self.setup.luck else { return 0 };
        let luck = self
            .events
            .iter()
            .map(|event| if let Event::Luck { millionths, .. } = event { *millionths } else { 0 });
        let weighted = luck.sum::<i64>() * i64::from(per_mille) / 1_000;
        if side == Side::White { -weighted } else { weighted }
    }

    /// What a side's clock shows, if the game has clocks. Within the margin it can be below zero.
    pub fn clock_ms(&self, side: Side) -> Option<i64> {
        let TimeControl::Clock { ms, .. } = self.setup.time_control()? else { return None };
        Some(ms as i64 - self.clock_used_ms[side])
    }

    /// The side whose draw offer stands.
    pub fn draw_offer(&self) -> Option<Side> {
        self.draw_offer
    }

    /// Why the game is waiting, if it is.
    pub fn pause(&self) -> Option<(PauseCause, &str)> {
        match self.events.last() {
            Some(Event::Paused { cause, reason }) => Some((*cause, reason)),
            _ => None,
        }
    }

    /// How many times the current position has occurred.
    pub fn repetitions(&self) -> u32 {
        self.recent.iter().filter(|hash| Some(*hash) == self.recent.last()).count() as u32
    }

    /// Whether a position has occurred since the last capture or pawn move.
    pub fn has_seen(&self, position: &Chess) -> bool {
        self.recent.contains(&position.zobrist_hash(EnPassantMode::Legal))
    }

    /// Plies since the last capture or pawn move.
    pub fn quiet_plies(&self) -> u32 {
        self.position.halfmoves()
    }

    /// Plays a move that took `ms` to find.
    ///
    /// # Panics
    ///
    /// If it is illegal. A [`Move`] comes from the legal list or from a reader, so that is a bug.
    pub fn play(&mut self, chosen: Move, ms: u64) {
        if self.outcome.is_some() {
            return;
        }
        assert!(self.position.is_legal(chosen), "only legal moves reach the referee");
        self.record(chosen, ms);
        if self.setup.puzzle().is_some() {
            self.mark_the_move();
        } else if let Some(ending) = self.ending_on_the_board() {
            self.end(self.result_of(ending), ending, None);
        } else if let Some((result, detail)) = self
            .setup
            .adjudication
            .and_then(|rule| rule.verdict(&self.events, self.plies_by_number()))
        {
            self.end(result, Ending::Adjudication, Some(detail));
        }
    }

    /// Counts an invalid move, and forfeits the game if it is one too many.
    pub fn reject(&mut self, invalid: InvalidMove) {
        self.note(Event::InvalidMove { side: self.turn(), invalid: invalid.clone() });
        if self.setup.puzzle().is_some() {
            self.mark_the_attempt(&invalid);
        } else if self.counts.invalid_moves > rules::INVALID_MOVES_TOLERATED {
            let detail = format!("{} invalid moves in one turn", self.counts.invalid_moves);
            self.forfeit(Ending::IllegalMove, detail);
        }
    }

    /// Records a model's reply, and stops the game, unscored, if too many were cut off.
    pub fn hear(&mut self, reply: Reply) {
        self.note(Event::Reply { side: self.turn(), reply });
        let cut_off = self.counts.truncated_replies;
        if cut_off > rules::TRUNCATION_RETRIES {
            let detail = format!("{cut_off} in one turn; raise --max-tokens");
            self.abandon(Ending::Truncated, detail);
        }
    }

    /// Forfeits a tool-using player who has run out of replies for this turn.
    pub fn close_tool_round(&mut self) {
        let TurnCounts { silent_replies, rounds, .. } = self.counts;
        if silent_replies >= rules::SILENT_REPLIES_TO_FORFEIT {
            self.forfeit(Ending::NoMove, format!("{silent_replies} replies with no tool call"));
        } else if rounds >= rules::ROUNDS_TO_FORFEIT {
            self.forfeit(Ending::NoMove, format!("{rounds} replies with no move"));
        }
    }

    /// A person may do so out of turn.
    pub fn resign(&mut self, side: Side) {
        self.end(GameResult::won_by(side.other()), Ending::Resignation, None);
    }

    /// Either side may offer, since an offer usually follows the offerer's move.
    pub fn offer_draw(&mut self, side: Side) {
        if self.draw_offer == Some(side.other()) {
            self.end(GameResult::Draw, Ending::Agreement, None);
        } else if self.draw_offer.is_none() {
            self.note(Event::DrawOffer { side });
        }
    }

    /// Ends the game in a draw, and returns true, if the other side's offer stands.
    pub fn accept_draw(&mut self) -> bool {
        let offered = self.draw_offer == Some(self.turn().other());
        if offered {
            self.end(GameResult::Draw, Ending::Agreement, None);
        }
        offered
    }

    /// The side to move loses by its own fault.
    pub fn forfeit(&mut self, ending: Ending, detail: String) {
        assert_eq!(ending.class(), EndingClass::Forfeit, "only a player's fault is a loss");
        self.end(GameResult::won_by(self.turn().other()), ending, Some(detail));
    }

    /// The game cannot go on, and nobody is to blame.
    pub fn abandon(&mut self, ending: Ending, detail: String) {
        assert_eq!(ending.class(), EndingClass::Harness, "an abandoned game is unscored");
        self.end(GameResult::Open, ending, Some(detail));
    }

    /// Ends a game that was played elsewhere as it ended there, unless it is already over.
    pub fn conclude(&mut self, outcome: Outcome) {
        self.end(outcome.result, outcome.ending, outcome.detail);
    }

    /// Records something that decides nothing: a prompt, a tool's result, a pause.
    pub fn note(&mut self, event: Event) {
        assert!(!matches!(event, Event::Move { .. } | Event::End(_)), "the referee writes these");
        if self.outcome.is_none() {
            self.push(event);
        }
    }

    fn end(&mut self, result: GameResult, ending: Ending, detail: Option<String>) {
        if self.outcome.is_none() {
            self.push(Event::End(Outcome { result, ending, detail }));
        }
    }

    /// How many plies the move number says have been played.
    fn plies_by_number(&self) -> u32 {
        let moves = self.position.fullmoves().get() - 1;
        moves.saturating_mul(2).saturating_add((self.turn() == Side::Black).into())
    }

    fn ending_on_the_board(&self) -> Option<Ending> {
        let cannot_move = self.position.legal_moves().is_empty();
        [
            (cannot_move && self.position.is_check(), Ending::Checkmate),
            (self.position.is_insufficient_material(), Ending::InsufficientMaterial),
            (cannot_move, Ending::Stalemate),
            (self.quiet_plies() >= 2 * rules::QUIET_MOVES_TO_DRAW, Ending::FiftyMoves),
            (self.repetitions() >= rules::REPETITIONS_TO_DRAW, Ending::Repetition),
            (self.plies() >= self.setup.max_plies, Ending::MoveLimit),
        ]
        .into_iter()
        .find_map(|(reached, ending)| reached.then_some(ending))
    }

    fn result_of(&self, ending_on_the_board: Ending) -> GameResult {
        match ending_on_the_board {
            Ending::Checkmate => GameResult::won_by(self.turn().other()),
            _ => GameResult::Draw,
        }
    }

    fn record(&mut self, chosen: Move, ms: u64) {
        let PlayedMove { side, uci, san } = self.advance(chosen);
        let clock_ms = self.clock_ms(side).map(|left| (left - self.charge(ms)).max(0) as u64);
        let mut written = [String::new(), String::new()];
        uci.append_to_string(&mut written[0]);
        san.append_to_string(&mut written[1]);
        let [uci, san] = written;
        self.push(Event::Move { side, uci, san, ms, clock_ms });
    }

    /// What the last move, which took `ms`, costs on the clock. The book's moves are free.
    fn charge(&self, ms: u64) -> i64 {
        match self.setup.time_control() {
            Some(TimeControl::Clock { increment_ms, .. })
                if self.moves.len() > self.setup.opening.len() =>
            {
                ms as i64 - increment_ms as i64
            }
            _ => 0,
        }
    }

    fn advance(&mut self, chosen: Move) -> PlayedMove {
        let side = self.turn();
        let update = |hash| self.position.update_zobrist_hash(hash, chosen, EnPassantMode::Legal);
        let hash = self.recent.last().copied().and_then(update);
        let san = San::from_move(&self.position, chosen);
        self.position.play_unchecked(chosen);
        // Finding the suffix lists all moves, so it is done only in check.
        let suffix = self.position.is_check().then(|| Suffix::from_position(&self.position));
        let san = SanPlus { san, suffix: suffix.flatten() };
        if chosen.is_zeroing() {
            self.recent.clear();
        }
        self.recent.push(hash.unwrap_or_else(|| self.position.zobrist_hash(EnPassantMode::Legal)));
        let played = PlayedMove { side, uci: self.setup.variant().uci(chosen), san };
        self.moves.push(played);
        played
    }

    /// Everything but the board is derived here, so a replayed game equals a live one.
    fn push(&mut self, event: Event) {
        match &event {
            Event::Move { side, ms, .. } => {
                self.clock_used_ms[*side] += self.charge(*ms);
                self.counts = TurnCounts::default();
                self.draw_offer = self.draw_offer.filter(|offerer| offerer == side);
            }
            Event::InvalidMove { side, .. } => {
                self.counts.invalid_moves += 1;
                self.invalid_moves[*side] += 1;
            }
            Event::Reply { reply, .. } => {
                self.counts.ms += reply.ms;
                if reply.truncated {
                    self.counts.truncated_replies += 1;
                } else {
                    self.counts.rounds += 1;
                    self.counts.silent_replies += u32::from(reply.tool_calls.is_empty());
                }
            }
            Event::DrawOffer { side } => self.draw_offer = Some(*side),
            Event::End(outcome) => self.outcome = Some(outcome.clone()),
            _ => {}
        }
        self.chat.follow(&event);
        self.events.push(event);
    }
}
