//! A place in a text.

use std::fmt;

/// A place in a text as an editor shows it: both count from 1, and columns are characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub const START: Self = Self { line: 1, column: 1 };

    pub fn of(text: &[u8], offset: usize) -> Self {
        Self::START.after(&text[..offset.min(text.len())])
    }

    /// Where this is in `text`, or else its end.
    pub fn offset_in(self, text: &[u8]) -> usize {
        const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
        let mark = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let mut starts = std::iter::once(mark).chain(memchr::memchr_iter(b'\n', text).map(|newline| newline + 1));
        let start = starts.nth(self.line.saturating_sub(1)).unwrap_or(text.len());
        (start..text.len())
            .filter(|&at| text[at] & 0xc0 != 0x80)
            .nth(self.column.saturating_sub(1))
            .unwrap_or(text.len())
    }

    /// The position reached by reading `text` from here.
    pub fn after(self, text: &[u8]) -> Self {
        let characters = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        match memchr::memrchr(b'\n', text) {
            Some(last) => Self {
                line: self.line + memchr::memchr_iter(b'\n', text).count(),
                column: 1 + characters(&text[last + 1..]),
            },
            None => Self { line: self.line, column: self.column + characters(text) },
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}
