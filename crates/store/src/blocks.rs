//! Events on the disk: zstd over JSON lines of `[milliseconds since the line before, event]`.

use std::io::{BufRead, BufReader};

use plyground_game::{Entry, Event, Side};
use serde::Deserialize;

use crate::{Result, StoreError, packing::Unpacked};

const LEVEL: i32 = 3;

pub(crate) fn pack(events: &[Event], times: &[i64]) -> Vec<u8> {
    let mut lines = Vec::new();
    let mut previous = 0;
    for (event, &at) in events.iter().zip(times) {
        serde_json::to_writer(&mut lines, &(at - previous, event)).expect("events serialize");
        lines.push(b'\n');
        previous = at;
    }
    zstd::bulk::compress(&lines, LEVEL).expect("compressing in memory does not fail")
}

/// Appends a block's events to those before it.
pub(crate) fn unpack(block: &[u8], entries: &mut Vec<Entry>) -> Result<()> {
    entries_in(block, entries.len() as u32 + 1)?
        .try_for_each(|entry| entry.map(|entry| entries.push(entry)))
}

/// A block's events, each unpacked as it is reached. Stop at the first error.
pub(crate) fn entries_in(
    block: &[u8],
    first_seq: u32,
) -> Result<impl Iterator<Item = Result<Entry>>> {
    let mut lines = BufReader::new(Unpacked::new(block, &[]).map_err(StoreError::damaged)?);
    let mut line = Vec::new();
    let mut at = 0_i64;
    let mut read = move |seq| {
        line.clear();
        if lines.read_until(b'\n', &mut line).map_err(StoreError::damaged)? == 0 {
            return Ok(None);
        }
        let (elapsed, event) = decode(&line)?;
        at = at.saturating_add(elapsed);
        Ok(Some(Entry { seq, at, event }))
    };
    Ok((first_seq..).map_while(move |seq| read(seq).transpose()))
}

/// Most events are moves, and serde reads a struct three times as fast as a tagged enum.
fn decode(line: &[u8]) -> serde_json::Result<(i64, Event)> {
    #[derive(Deserialize)]
    struct Move {
        side: Side,
        uci: String,
        san: String,
        ms: u64,
        clock_ms: Option<u64>,
    }
    let event = line.splitn(2, |byte| *byte == b',').last().unwrap_or_default();
    if !event.starts_with(br#"{"type":"move","#) {
        return serde_json::from_slice(line);
    }
    let (elapsed, Move { side, uci, san, ms, clock_ms }) = serde_json::from_slice(line)?;
    Ok((elapsed, Event::Move { side, uci, san, ms, clock_ms }))
}
