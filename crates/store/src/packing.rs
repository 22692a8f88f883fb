//! Unpacking what is stored compressed, within a bound: a database may come from anybody.

use std::io::{self, Read};

use crate::{Result, StoreError};

/// What a piece may unpack to, whatever its size. A model that is stuck in a loop packs very well.
const ALWAYS_ALLOWED: u64 = 160 << 20;
/// Beyond that, it may unpack to so many times its size.
const MOST_GROWTH: u64 = 100;

/// The bytes of a zstd frame, which fail once they are more than any real one holds.
pub(crate) struct Unpacked<'a> {
    bytes: zstd::Decoder<'a, &'a [u8]>,
    left: u64,
}

impl<'a> Unpacked<'a> {
    /// The frame may refer to `prefix`.
    pub(crate) fn new(frame: &'a [u8], prefix: &'a [u8]) -> io::Result<Unpacked<'a>> {
        let left = ALWAYS_ALLOWED.max(MOST_GROWTH * frame.len() as u64);
        Ok(Unpacked { bytes: zstd::Decoder::with_ref_prefix(frame, prefix)?, left })
    }
}

impl Read for Unpacked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        let too_much = || io::Error::other("a record unpacks to more than the limit of 160 MiB");
        self.left = self.left.checked_sub(length as u64).ok_or_else(too_much)?;
        Ok(length)
    }
}

pub(crate) fn unpack(frame: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = Unpacked::new(frame, &[]).and_then(|mut unpacked| unpacked.read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(StoreError::damaged)
}
