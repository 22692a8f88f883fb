//! Text files as people save them.

use std::{fs::File, io::Read, path::Path};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

const LARGEST_FILE: u64 = 1 << 20;

/// Reads a small file in UTF-8, UTF-16 or Latin-1, with any line ends. The error is a whole message.
pub(crate) fn read(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
    match read.map_err(|error| format!("cannot read '{}': {error}", path.display()))? as u64 {
        0..=LARGEST_FILE => Ok(decode(&bytes)),
        _ => Err(format!("'{}' is over the limit of 1 MiB; is it the right file?", path.display())),
    }
}

fn decode(bytes: &[u8]) -> String {
    let without_mark: &Encoding = match bytes {
        [1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    // A byte order mark overrides the guess.
    without_mark.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let utf16 =
            |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
        let saved: [Vec<u8>; 7] = [
            "café\nx".into(),
            "\u{feff}café\r\nx".into(),
            "café\rx".into(),
            b"caf\xe9\r\nx".into(),
            utf16("\u{feff}café\r\nx", u16::to_le_bytes),
            utf16("\u{feff}café\r\nx", u16::to_be_bytes),
            utf16("café\nx", u16::to_le_bytes),
        ];
        for bytes in saved {
            assert_eq!(decode(&bytes), "café\nx");
        }
    }
}
