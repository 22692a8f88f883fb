//! Bytes stored as their difference from an earlier version.
//!
//! A delta is the length of the prefix shared with the base (4 bytes, little-endian), then the rest
//! as a zstd frame that may refer to the part of the base around the end of that prefix. So the
//! work and the size depend on what is new, not on the length of the conversation.

use std::io::Read;

use crate::{Result, StoreError, packing::Bounded};

const LEVEL: i32 = 6;
/// How much of the base, on each side of the prefix's end, the frame may refer to.
const CONTEXT_BYTES: usize = 16 << 10;

pub(crate) fn encode(base: &[u8], bytes: &[u8]) -> Vec<u8> {
    let shared = shared_prefix(base, bytes).min(u32::MAX as usize);
    let frame = zstd::bulk::Compressor::new(LEVEL)
        .and_then(|mut zstd| zstd.compress_with_prefix(&bytes[shared..], context(base, shared)))
        .expect("compressing in memory does not fail");
    [&(shared as u32).to_le_bytes()[..], &frame].concat()
}

pub(crate) fn decode(base: &[u8], delta: &[u8]) -> Result<Vec<u8>> {
    let unfit = || StoreError::damaged("a call does not fit the one before it");
    let (shared, frame) = delta.split_first_chunk().ok_or_else(unfit)?;
    let shared = u32::from_le_bytes(*shared) as usize;
    let mut bytes = base.get(..shared).ok_or_else(unfit)?.to_vec();
    zstd::Decoder::with_ref_prefix(frame, context(base, shared))
        .and_then(|zstd| Bounded::new(zstd, frame).read_to_end(&mut bytes))
        .map_err(StoreError::damaged)?;
    Ok(bytes)
}

/// All of a base that matters to a successor which differs from it near the start.
pub(crate) fn head(bytes: &[u8]) -> Vec<u8> {
    bytes[..bytes.len().min(CONTEXT_BYTES)].to_vec()
}

fn context(base: &[u8], shared: usize) -> &[u8] {
    &base[shared.saturating_sub(CONTEXT_BYTES)..base.len().min(shared + CONTEXT_BYTES)]
}

fn shared_prefix(a: &[u8], b: &[u8]) -> usize {
    const CHUNK: usize = 256;
    let chunks = a.chunks_exact(CHUNK).zip(b.chunks_exact(CHUNK)).take_while(|(a, b)| a == b);
    let start = chunks.count() * CHUNK;
    start + a[start..].iter().zip(&b[start..]).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn round_trips_and_stores_only_what_is_new(
            common in vec(any::<u8>(), 0..40_000),
            old in vec(any::<u8>(), 0..300),
            new in vec(any::<u8>(), 0..300),
        ) {
            let (base, bytes) = ([&common[..], &old].concat(), [&common[..], &new].concat());
            let delta = encode(&base, &bytes);
            prop_assert!(delta.len() <= new.len() + 20);
            prop_assert_eq!(decode(&base, &delta).unwrap(), bytes);
        }
    }
}
