//! The numbers that decide games. The referee enforces them and the prompts quote them.

/// A game that reaches this many plies is drawn, unless its setup says otherwise.
pub const DEFAULT_MAX_PLIES: u32 = 300;
/// One more invalid move than this in a turn forfeits.
pub const INVALID_MOVES_TOLERATED: u32 = 5;
/// With tools, this many replies in a turn that call none forfeit.
pub const SILENT_REPLIES_TO_FORFEIT: u32 = 4;
/// With tools, this many replies in a turn without a move forfeit.
pub const ROUNDS_TO_FORFEIT: u32 = 20;
/// A reply cut off by the output limit is asked for again this many times in a turn.
pub const TRUNCATION_RETRIES: u32 = 3;
/// A position that occurs this many times draws.
pub const REPETITIONS_TO_DRAW: u32 = 3;
/// This many moves by each side with no capture or pawn move draw.
pub const QUIET_MOVES_TO_DRAW: u32 = 50;
/// A chat message is cut to this many characters.
pub const CHAT_MAX_CHARS: usize = 280;
/// A player may send this many chat messages for each of its moves.
pub const CHAT_MESSAGES_PER_TURN: u32 = 2;
