//! Text files as people save them: in UTF-8, UTF-16 or Latin-1, with any line ends.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    iter,
    path::Path,
};

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

const LARGEST_FILE: usize = 1 << 20;
/// A longer line is broken after a move number, so that a file with no line ends is still streamed.
const LONG_LINE: usize = 1 << 20;
const LONGEST_LINE: usize = 2 << 20;

/// Reads a small file. The error is a whole message.
pub fn read_text(path: &Path) -> Result<String, String> {
    let mut text = String::new();
    for line in read_lines(path) {
        text.extend([
            &line.map_err(|error| format!("cannot read '{}': {error}", path.display()))?,
            "\n",
        ]);
        if text.len() > LARGEST_FILE {
            return Err(format!(
                "'{}' is over the limit of 1 MiB; is it the right file?",
                path.display()
            ));
        }
    }
    Ok(text)
}

/// The lines of a file of any size. Stop at the first error.
pub(crate) fn read_lines(path: &Path) -> Box<dyn Iterator<Item = io::Result<String>>> {
    match File::open(path).and_then(decode_lines) {
        Ok(lines) => Box::new(lines),
        Err(error) => Box::new(iter::once(Err(error))),
    }
}

/// A stream with no byte order mark, and in UTF-8 if it was in UTF-16.
pub(crate) fn as_utf8(bytes: impl Read) -> io::Result<impl BufRead> {
    let mut bytes = BufReader::new(bytes);
    // A byte order mark overrides this guess.
    let utf16 = match bytes.fill_buf()? {
        [1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    };
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(utf16)
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes);
    Ok(BufReader::new(decoder))
}

/// The lines of a stream. Stop at the first error.
pub(crate) fn decode_lines(
    bytes: impl Read,
) -> io::Result<impl Iterator<Item = io::Result<String>>> {
    let mut bytes = as_utf8(bytes)?.bytes().peekable();
    Ok(iter::from_fn(move || {
        bytes.peek()?;
        Some(next_line(&mut bytes))
    }))
}

/// Each line is decoded by itself, since files that were joined may mix UTF-8 and Latin-1.
fn next_line(
    bytes: &mut iter::Peekable<impl Iterator<Item = io::Result<u8>>>,
) -> io::Result<String> {
    let mut line = Vec::new();
    while let Some(byte) = bytes.next() {
        match byte? {
            b'\n' => break,
            b'\r' => {
                bytes.next_if(|next| matches!(next, Ok(b'\n')));
                break;
            }
            b' ' if line.len() > LONG_LINE && line.last() == Some(&b'.') => break,
            0 => return Err(io::Error::other("it is not plain text; unpack or convert it first")),
            _ if line.len() > LONGEST_LINE => {
                return Err(io::Error::other(
                    "it has a line over the limit of 2 MiB; is it the right file?",
                ));
            }
            byte => line.push(byte),
        }
    }
    Ok(String::from_utf8(line)
        .unwrap_or_else(|error| WINDOWS_1252.decode(error.as_bytes()).0.into_owned()))
}

#[cfg(test)]
mod tests {
    use super::decode_lines;

    #[test]
    fn every_usual_encoding_gives_the_same_lines() {
        let utf16 =
            |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
        let saved: [Vec<u8>; 7] = [
            "café\nx".into(),
            "\u{feff}café\r\nx\r\n".into(),
            "café\rx".into(),
            b"caf\xe9\r\nx".into(),
            utf16("\u{feff}café\r\nx", u16::to_le_bytes),
            utf16("\u{feff}café\r\nx", u16::to_be_bytes),
            utf16("café\nx", u16::to_le_bytes),
        ];
        for bytes in saved {
            assert_eq!(
                decode_lines(&bytes[..]).unwrap().map(Result::unwrap).collect::<Vec<_>>(),
                ["café", "x"]
            );
        }
    }
}
