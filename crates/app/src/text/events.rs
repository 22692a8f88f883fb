use plyground_game::Event;

/// An event in words, if a spectator would notice it and it is no move.
pub fn remark(event: &Event) -> Option<String> {
    Some(match event {
        Event::InvalidMove { side, invalid } => {
            format!("{} tries \"{}\". {invalid}", side.title(), invalid.attempt)
        }
        Event::Chat { side, text } => format!("{} says: {text}", side.title()),
        Event::HeldChat { side, .. } => format!("A message of {side}'s waits for moderation."),
        Event::BlockedChat { side, reason, .. } => {
            format!("A message of {side}'s is blocked: {reason}.")
        }
        Event::DrawOffer { side } => format!("{} offers a draw.", side.title()),
        Event::Compaction { side, tokens, window } => {
            format!("{}'s conversation is compacted at {tokens} tokens of {window}.", side.title())
        }
        Event::Paused { reason, .. } => format!("Paused: {reason}"),
        Event::Resumed => "Resumed.".to_owned(),
        _ => return None,
    })
}
