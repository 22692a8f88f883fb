//! Compressing what is stored, and unpacking it within a bound: a database may come from anybody.

use std::{
    cell::{Cell, RefCell},
    io::{self, Read},
};

use zstd::{
    Decoder,
    bulk::Compressor,
    zstd_safe::{DCtx, ResetDirective},
};

use crate::{Result, StoreError};

/// What a piece may unpack to, whatever its size. A model that is stuck in a loop packs very well.
const ALWAYS_ALLOWED: u64 = 160 << 20;
/// Beyond that, it may unpack to so many times its size.
const MOST_GROWTH: u64 = 100;
/// A context keeps the memory of its largest piece, so only those of small ones are used again.
const SMALL: usize = 64 << 10;
/// The fastest, which packs a game within 5% of the usual one.
const LEVEL_IF_SMALL: i32 = 1;

// In a virtual machine, making a context takes longer than packing a game.
thread_local! {
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::new(Compressor::new(LEVEL_IF_SMALL).unwrap_or_default());
    static DECOMPRESSOR: Cell<Option<DCtx<'static>>> = const { Cell::new(None) };
}

/// The bytes of a zstd frame, which fail once they are more than any real one holds.
pub(crate) struct Bounded<R> {
    bytes: R,
    left: u64,
}

impl<R> Bounded<R> {
    pub(crate) fn new(bytes: R, frame: &[u8]) -> Bounded<R> {
        Bounded { bytes, left: ALWAYS_ALLOWED.max(MOST_GROWTH * frame.len() as u64) }
    }
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        let too_much = || io::Error::other("a record unpacks to more than the limit of 160 MiB");
        self.left = self.left.checked_sub(length as u64).ok_or_else(too_much)?;
        Ok(length)
    }
}

pub(crate) fn pack(bytes: &[u8]) -> Vec<u8> {
    let packed = match bytes.len() <= SMALL {
        true => COMPRESSOR.with_borrow_mut(|compressor| compressor.compress(bytes)),
        false => zstd::bulk::compress(bytes, 0),
    };
    packed.expect("compressing in memory does not fail")
}

pub(crate) fn unpack(frame: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    read(frame, |unpacked| unpacked.read_to_end(&mut bytes)).map_err(StoreError::damaged)?;
    Ok(bytes)
}

/// Has `take` read a frame as it is unpacked.
pub(crate) fn read<T>(frame: &[u8], take: impl FnOnce(&mut dyn Read) -> T) -> T {
    let mut context = DECOMPRESSOR.take().unwrap_or_default();
    let taken = take(&mut Bounded::new(Decoder::with_context(frame, &mut context), frame));
    if context.sizeof() <= 4 * SMALL && context.reset(ResetDirective::SessionOnly).is_ok() {
        DECOMPRESSOR.set(Some(context));
    }
    taken
}
