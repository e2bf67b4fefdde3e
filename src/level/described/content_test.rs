//! Telling a kind's file by what it holds, where its name does not say.

use super::pointer::Pointer;
use crate::codec::json::loose::Dialect;
use crate::codec::json::{self, Index};
use crate::level::single::mentions;

/// With nothing in it, any file passes.
#[derive(Debug, Default)]
pub struct ContentTest {
    /// Values that must be there, some with just this text.
    pub holds: Vec<(Pointer, Option<String>)>,
    /// Keys that come early, and so are still in a file that was cut short.
    pub signs: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passes,
    Fails,
    /// It does not read, and nothing in it tells.
    Unknown,
}

impl ContentTest {
    pub fn is_empty(&self) -> bool {
        self.holds.is_empty()
    }

    /// The key of the first value that it lacks.
    pub fn lacking_in(&self, index: &Index) -> Option<&str> {
        let is_met = |pointer: &Pointer, wanted: &Option<String>| match wanted {
            Some(wanted) => pointer.texts(index).any(|text| text == *wanted),
            None => !pointer.find(index).is_empty(),
        };
        let (pointer, _) = self.holds.iter().find(|(pointer, wanted)| !is_met(pointer, wanted))?;
        Some(pointer.keys().next_back().unwrap_or_default())
    }

    /// Whether the start of a file has all the signs.
    pub fn has_signs(&self, start: &[u8]) -> bool {
        !self.signs.is_empty() && self.signs.iter().all(|key| mentions(start, key))
    }

    /// Whether these pieces of a file have every key that the test asks for.
    pub fn may_pass(&self, pieces: &[&[u8]]) -> bool {
        let is_in_one =
            |key| pieces.iter().any(|piece| memchr::memmem::find(piece, json::quoted(key).as_bytes()).is_some());
        self.holds.iter().flat_map(|(pointer, _)| pointer.keys()).all(is_in_one)
    }

    pub fn judge(&self, dialect: Dialect, bytes: Vec<u8>) -> Verdict {
        let has_signs = self.has_signs(&bytes);
        // A mere key such as "type" is in any JSON, so a text that is asked for has to be there too.
        let has_all = |(pointer, wanted): &(Pointer, Option<String>)| {
            pointer.keys().chain(wanted.as_deref()).all(|word| mentions(&bytes, word))
        };
        let looks_like_one = has_signs || self.holds.iter().all(has_all);
        match Index::checked_as(dialect, bytes) {
            Ok(index) if self.lacking_in(&index).is_none() => Verdict::Passes,
            Ok(_) => Verdict::Fails,
            Err(_) if looks_like_one => Verdict::Passes,
            Err(_) => Verdict::Unknown,
        }
    }
}
