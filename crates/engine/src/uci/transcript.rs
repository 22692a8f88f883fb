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
    pub(super) fn record(&mut self, direction: char, line: &str) {
        let line = format!("{direction} {line}");
        if self.first.len() < FIRST_LINES_KEPT {
            return self.first.push(line);
        }
        if self.last.len() == LAST_LINES_KEPT {
            self.last.pop_front();
            self.dropped += 1;
        }
        self.last.push_back(line);
    }

    pub(super) fn into_lines(mut self) -> Vec<String> {
        if self.dropped > 0 {
            self.first.push(format!("# {} lines not stored", self.dropped));
        }
        self.first.extend(self.last);
        self.first
    }
}
