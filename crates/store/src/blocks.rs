//! Events on the disk: zstd over JSON lines of `[milliseconds since the line before, event]`.

use std::io::{BufRead, BufReader};

use plyground_game::{Entry, Event};

use crate::{Result, StoreError, packing};

/// The text around the fields of a move with no clock. Most events are such, and they are read and
/// written without serde, which takes four times as long over them.
const BEFORE_SIDE: &str = r#",{"type":"move","side":""#;
const BEFORE_UCI: &str = r#"","uci":""#;
const BEFORE_SAN: &str = r#"","san":""#;
const BEFORE_MS: &str = r#"","ms":"#;
const AFTER_MS: &str = "}]";

pub(crate) fn pack(events: &[Event], times: &[i64]) -> Vec<u8> {
    let mut lines = Vec::with_capacity(80 * events.len());
    let mut previous = 0;
    for (event, &at) in events.iter().zip(times) {
        encode(at - previous, event, &mut lines).expect("events serialize");
        lines.push(b'\n');
        previous = at;
    }
    packing::pack(&lines)
}

/// Appends a block's events to those before it.
pub(crate) fn unpack(block: &[u8], entries: &mut Vec<Entry>) -> Result<()> {
    let mut next_seq = entries.len() as u32 + 1;
    each_entry(block, &mut next_seq, |entry| {
        entries.push(entry);
        Ok(())
    })
}

/// Unpacks a block an event at a time, until `visit` fails.
pub(crate) fn each_entry<E: From<StoreError>>(
    block: &[u8],
    next_seq: &mut u32,
    mut visit: impl FnMut(Entry) -> std::result::Result<(), E>,
) -> std::result::Result<(), E> {
    packing::read(block, |bytes| {
        let mut lines = BufReader::new(bytes);
        let mut line = String::new();
        let mut at = 0_i64;
        while lines.read_line(&mut line).map_err(StoreError::damaged)? > 0 {
            let decoded = decode_a_move(&line).map_or_else(|| serde_json::from_str(&line), Ok);
            let (elapsed, event) = decoded.map_err(StoreError::damaged)?;
            at = at.saturating_add(elapsed);
            visit(Entry { seq: *next_seq, at, event })?;
            *next_seq += 1;
            line.clear();
        }
        Ok(())
    })
}

/// The referee's notations need no escaping.
fn encode(elapsed: i64, event: &Event, line: &mut Vec<u8>) -> serde_json::Result<()> {
    let Event::Move { side, uci, san, ms, clock_ms: None } = event else {
        return serde_json::to_writer(line, &(elapsed, event));
    };
    line.push(b'[');
    serde_json::to_writer(&mut *line, &elapsed)?;
    for piece in [BEFORE_SIDE, side.into(), BEFORE_UCI, uci, BEFORE_SAN, san, BEFORE_MS] {
        line.extend_from_slice(piece.as_bytes());
    }
    serde_json::to_writer(&mut *line, ms)?;
    line.extend_from_slice(AFTER_MS.as_bytes());
    Ok(())
}

/// `None` for any other line.
fn decode_a_move(line: &str) -> Option<(i64, Event)> {
    /// The field that `text` starts with, and what follows the `next` text.
    fn field<'a>(text: &'a str, next: &str) -> Option<(&'a str, &'a str)> {
        let first = next.as_bytes()[0];
        let (field, rest) = text.split_at(text.bytes().position(|byte| byte == first)?);
        Some((field, rest.strip_prefix(next)?))
    }
    let (elapsed, rest) = field(line.strip_prefix('[')?, BEFORE_SIDE)?;
    let (side, rest) = field(rest, BEFORE_UCI)?;
    let (uci, rest) = field(rest, BEFORE_SAN)?;
    let (san, rest) = field(rest, BEFORE_MS)?;
    let (ms, _) = field(rest, AFTER_MS)?;
    let (side, ms) = (side.parse().ok()?, ms.parse().ok()?);
    let event = Event::Move { side, uci: uci.to_owned(), san: san.to_owned(), ms, clock_ms: None };
    Some((elapsed.parse().ok()?, event))
}

#[cfg(test)]
mod tests {
    use plyground_game::Side;

    use super::*;

    #[test]
    fn a_move_is_written_and_read_as_serde_does() {
        for (side, clock_ms) in [(Side::White, None), (Side::Black, None), (Side::White, Some(9))] {
            let event =
                Event::Move { side, uci: "b7a8q".into(), san: "bxa8=Q#".into(), ms: 12, clock_ms };
            let mut line = Vec::new();
            encode(-3, &event, &mut line).unwrap();
            let line = String::from_utf8(line).unwrap();
            assert_eq!(line, serde_json::to_string(&(-3, &event)).unwrap());
            assert_eq!(decode_a_move(&line), clock_ms.is_none().then_some((-3, event)));
        }
    }
}
