use std::collections::VecDeque;

const FIRST_LINES_KEPT: usize = 16;
const LAST_LINES_KEPT: usize = 48;

/// The lines of one search. Of a flood it keeps both ends, and says how much lay between.
#[derive(Default)]
pub(super) struct Transcript {
    first: Vec<String>,
    last: VecDeque<String>,
    dropped: u64,
}

impl Transcript {
    pub(super) fn record(&mut self, direction: char, line: &[u8]) {
        let mut text = match self.last.len() {
            LAST_LINES_KEPT => {
                self.dropped += 1;
                self.last.pop_front().unwrap_or_default()
            }
            _ => String::with_capacity(2 + line.len()),
        };
        text.clear();
        text.extend([direction, ' ']);
        match str::from_utf8(line) {
            Ok(line) => text += line,
            Err(_) => text += &String::from_utf8_lossy(line),
        }
        if self.first.len() < FIRST_LINES_KEPT {
            self.first.push(text);
        } else {
            self.last.push_back(text);
        }
    }

    pub(super) fn into_lines(mut self) -> Vec<String> {
        if self.dropped > 0 {
            self.first.push(format!("# {} lines not stored", self.dropped));
        }
        self.first.extend(self.last);
        self.first
    }
}
