//! Events on the disk: zstd over JSON lines of `[milliseconds since the line before, event]`.

use plyground_game::{Entry, Event};

use crate::{Result, StoreError};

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
    let lines = zstd::decode_all(block).map_err(StoreError::damaged)?;
    let mut at = 0;
    for line in serde_json::Deserializer::from_slice(&lines).into_iter::<(i64, Event)>() {
        let (elapsed, event) = line?;
        at += elapsed;
        entries.push(Entry { seq: entries.len() as u32 + 1, at, event });
    }
    Ok(())
}
