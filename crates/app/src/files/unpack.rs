//! Files as people download them: plain, compressed, or many in a zip archive.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

/// The endings of the compressed files that [`stream`] reads.
pub(crate) const COMPRESSED: &[&str] = &["zst", "gz", "bz2"];
/// The largest window that `zstd --long` writes.
const ZSTD_WINDOW_LOG: u32 = 31;

/// The bytes, decompressed if they need it. Their start decides, since a pipe has no name.
pub(crate) fn stream<'a>(mut bytes: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut start = Vec::new();
    bytes.by_ref().take(4).read_to_end(&mut start)?;
    let whole = io::Cursor::new(start.clone()).chain(bytes);
    Ok(match start[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(whole)),
        [b'B', b'Z', b'h', b'1'..=b'9'] => Box::new(bzip2::read::MultiBzDecoder::new(whole)),
        // The second is a skippable frame, with which `pzstd` and so Lichess's files start.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            let mut decoder = zstd::Decoder::new(whole)?;
            decoder.window_log_max(ZSTD_WINDOW_LOG)?;
            Box::new(decoder)
        }
        [b'P', b'K', 3, 4] => {
            return Err(io::Error::other(
                "it is a zip archive; give it as a file that ends in .zip",
            ));
        }
        _ => Box::new(whole),
    })
}

pub(crate) fn zip(path: &Path) -> io::Result<zip::ZipArchive<File>> {
    Ok(zip::ZipArchive::new(File::open(path)?)?)
}

/// Whether a name ends in a dot and one of `endings`, in any letter case.
pub(crate) fn ends_in(path: &Path, endings: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}
