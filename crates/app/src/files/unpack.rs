//! Files as people download them: plain, compressed, or many in a zip archive.

use std::{
    cell::Cell,
    fs::File,
    io::{self, Read},
    path::Path,
    rc::Rc,
};

/// The endings of the compressed files that [`stream`] reads.
pub(crate) const COMPRESSED: &[&str] = &["zst", "gz", "bz2"];
/// The largest window that `zstd --long` writes.
const ZSTD_WINDOW_LOG: u32 = 31;
/// A file may unpack to this much, and beyond it to so many times its size. PGN and CSV shrink to about a tenth.
const ALWAYS_ALLOWED: u64 = 32 << 20;
const MOST_GROWTH: u64 = 250;

/// A reader, and a function that is told how many bytes each read brought.
struct Counted<R, F>(R, F);

impl<R: Read, F: FnMut(u64) -> io::Result<()>> Read for Counted<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Counted(bytes, count) = self;
        let length = bytes.read(buffer)?;
        count(length as u64).map(|()| length)
    }
}

/// The bytes, decompressed if they need it. Their start decides, since a pipe has no name.
pub(crate) fn stream<'a>(mut bytes: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut start = Vec::new();
    bytes.by_ref().take(4).read_to_end(&mut start)?;
    let packed = Rc::new(Cell::new(0));
    let taken = packed.clone();
    let whole = Counted(io::Cursor::new(start.clone()).chain(bytes), move |more| {
        taken.update(|taken| taken + more);
        Ok(())
    });
    let bytes: Box<dyn Read> = match start[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(whole)),
        [b'B', b'Z', b'h', b'1'..=b'9'] => Box::new(bzip2::read::MultiBzDecoder::new(whole)),
        // The second is a skippable frame, with which `pzstd` and so Lichess's files start.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            let mut decoder = zstd::Decoder::new(whole)?;
            decoder.window_log_max(ZSTD_WINDOW_LOG)?;
            Box::new(decoder)
        }
        [0xfd, b'7', b'z', b'X'] => {
            return Err(io::Error::other("it is packed with xz; unpack it first"));
        }
        [b'P', b'K', 3, 4] => {
            return Err(io::Error::other(
                "it is a zip archive; give it as a file that ends in .zip",
            ));
        }
        _ => Box::new(whole),
    };
    let mut unpacked = 0;
    Ok(Box::new(Counted(bytes, move |more| {
        unpacked += more;
        check_growth(packed.get(), unpacked)
    })))
}

pub(crate) fn zip(path: &Path) -> io::Result<zip::ZipArchive<File>> {
    let mut archive = zip::ZipArchive::new(File::open(path)?)?;
    let mut unpacked = 0_u64;
    for index in 0..archive.len() {
        unpacked = unpacked.saturating_add(archive.by_index_raw(index)?.size());
    }
    check_growth(path.metadata()?.len(), unpacked).map(|()| archive)
}

/// One file of an archive, which may not be larger than it says.
pub(crate) fn member(archive: &mut zip::ZipArchive<File>, index: usize) -> io::Result<impl Read> {
    let file = archive.by_index(index)?;
    let mut left = file.size();
    Ok(Counted(file, move |more| {
        let too_large = || io::Error::other("it is larger than its archive says");
        left = left.checked_sub(more).ok_or_else(too_large)?;
        Ok(())
    }))
}

fn check_growth(packed: u64, unpacked: u64) -> io::Result<()> {
    match unpacked <= ALWAYS_ALLOWED.max(MOST_GROWTH * packed) {
        true => Ok(()),
        false => Err(io::Error::other(format!(
            "it unpacks to over {MOST_GROWTH} times its size; if that is right, unpack it first"
        ))),
    }
}

/// Whether a name ends in a dot and one of `endings`, in any letter case.
pub(crate) fn ends_in(path: &Path, endings: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}
