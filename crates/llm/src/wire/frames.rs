//! Splits a response into JSON objects: Server-Sent Events, or one plain JSON body.

use serde_json::Value;

#[derive(Debug, PartialEq)]
pub(super) enum Frame {
    Event(Value),
    /// JSON outside any event: a reply that was not streamed, or Gemini's way to send an error.
    Whole(Value),
    /// `[DONE]`.
    End,
    Corrupt,
}

impl Frame {
    /// Whether it is only sent to keep the connection open.
    pub(super) fn is_keep_alive(&self) -> bool {
        let Frame::Event(event) = self else { return false };
        matches!(event["type"].as_str(), Some("ping" | "keepalive" | "keep_alive" | "heartbeat"))
    }
}

#[derive(Default)]
pub(super) struct Frames {
    /// A line whose end has not come. Only whole lines are decoded, so no character is split.
    line: Vec<u8>,
    /// The data lines of an event that is not yet whole JSON.
    data: Vec<u8>,
    bare: Vec<u8>,
}

impl Frames {
    pub(super) fn push(&mut self, bytes: &[u8]) -> Vec<Frame> {
        let mut frames = Vec::new();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                frames.extend(self.end_line());
            }
        }
        frames
    }

    pub(super) fn finish(mut self) -> Vec<Frame> {
        let mut frames = self.push(b"\n\n");
        match serde_json::from_slice(&self.bare) {
            _ if self.bare.is_empty() => {}
            // Gemini without `alt=sse` sends its events as one array.
            Ok(Value::Array(events)) => frames.extend(events.into_iter().map(Frame::Event)),
            Ok(whole) => frames.push(Frame::Whole(whole)),
            Err(_) => frames.push(Frame::Corrupt),
        }
        frames
    }

    fn end_line(&mut self) -> Option<Frame> {
        let line = std::mem::take(&mut self.line);
        let line = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&line).trim_ascii_end();
        if line.is_empty() {
            let data = std::mem::take(&mut self.data);
            let parsed = || serde_json::from_slice(&data).map_or(Frame::Corrupt, Frame::Event);
            return (!data.is_empty()).then(parsed);
        }
        if let Some(data) = line.strip_prefix(b"data:") {
            return self.data_line(data.trim_ascii_start());
        }
        let is_field =
            [&b":"[..], b"event:", b"id:", b"retry:"].iter().any(|f| line.starts_with(f));
        if !is_field {
            self.bare.extend_from_slice(line);
            self.bare.push(b'\n');
        }
        None
    }

    /// Some servers put no blank line between events, so a line that is whole JSON is an event.
    fn data_line(&mut self, data: &[u8]) -> Option<Frame> {
        if self.data.is_empty() {
            if data == b"[DONE]" {
                return Some(Frame::End);
            }
            if let Ok(event) = serde_json::from_slice(data) {
                return Some(Frame::Event(event));
            }
        }
        self.data.extend_from_slice(data);
        None
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn frames(body: &str, chunk_size: usize) -> Vec<Frame> {
        let mut splitter = Frames::default();
        let chunks = body.as_bytes().chunks(chunk_size);
        let mut frames: Vec<_> = chunks.flat_map(|chunk| splitter.push(chunk)).collect();
        frames.extend(splitter.finish());
        frames
    }

    #[test]
    fn chunk_boundaries_change_nothing() {
        let body = ": keep-alive\r\n\r\nevent: x\r\ndata: {\"a\":\"♘\"}\r\n\r\n\
                    data:{\"b\":\ndata: 1}\n\ndata: {}\ndata: [DONE]";
        let expected = [json!({"a": "♘"}), json!({"b": 1}), json!({})].map(Frame::Event);
        for chunk_size in 1..body.len() {
            let found = frames(body, chunk_size);
            assert_eq!((&found[..3], &found[3..]), (&expected[..], &[Frame::End][..]));
        }
    }

    #[test]
    fn bare_json_may_follow_events() {
        let found = frames("data: {}\n\n{\n  \"error\": {\n    \"code\": 503\n  }\n}\n", 7);
        assert_eq!(found, [Frame::Event(json!({})), Frame::Whole(json!({"error": {"code": 503}}))]);
    }

    #[test]
    fn damage_is_reported() {
        assert_eq!(frames("data: {\"a\n\ndata: [DONE]\n\n", 5), [Frame::Corrupt, Frame::End]);
        assert_eq!(frames("<html>Bad gateway</html>", 5), [Frame::Corrupt]);
    }
}
