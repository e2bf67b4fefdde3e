//! Finds where every value lies and checks the grammar, in one pass. `well_formed` has the last word on
//! what is JSON: tests and a fuzz target hold this to it.

use super::{DEPTH_LIMIT, without_bom};

/// Offsets fit in 32 bits, since a document is at most 512 MiB and its JSON a few times that.
pub struct Extent {
    /// Where its key starts; in an array, where it does itself.
    pub lead: u32,
    pub start: u32,
    pub end: u32,
    /// The number of the first value that is not inside it.
    pub after: u32,
}

/// In the order of the text. `None` for what is not well formed, or is too deep. The encoding is not checked.
pub fn find(text: &[u8]) -> Option<Vec<Extent>> {
    scan::<false>(text)
}

/// In a loose string. Any other control character is damage, as NUL bytes are.
pub(super) fn is_raw_spacing(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r' | b'\t')
}

/// Like [`find`], for [loose](super::loose) JSON.
pub fn find_loosely(text: &[u8]) -> Option<Vec<Extent>> {
    scan::<true>(text)
}

fn scan<const IS_LOOSE: bool>(text: &[u8]) -> Option<Vec<Extent>> {
    let extents = Vec::with_capacity(text.len().min(1 << 16) / 12);
    let mut scan = Scan::<IS_LOOSE> { text, extents };
    let start = scan.after_spaces(text.len() - without_bom(text).len());
    let end = scan.value(start, start, 0)?;
    (scan.after_spaces(end) == text.len()).then_some(scan.extents)
}

/// Each method takes the offset at which something starts, and returns the one after it.
struct Scan<'a, const IS_LOOSE: bool> {
    text: &'a [u8],
    extents: Vec<Extent>,
}

const EACH_BYTE: u64 = u64::from_le_bytes([1; 8]);

impl<const IS_LOOSE: bool> Scan<'_, IS_LOOSE> {
    #[inline(always)]
    fn value(&mut self, lead: usize, start: usize, depth: usize) -> Option<usize> {
        let end = match *self.text.get(start)? {
            b'"' => self.string(start)?,
            b'{' | b'[' => return self.container(lead, start, depth),
            b'-' | b'0'..=b'9' => self.number(start)?,
            _ => {
                let word =
                    ["true", "false", "null"].iter().find(|word| self.text[start..].starts_with(word.as_bytes()))?;
                start + word.len()
            }
        };
        self.add(lead, start, end);
        Some(end)
    }

    #[inline(always)]
    fn add(&mut self, lead: usize, start: usize, end: usize) {
        let after = self.extents.len() as u32 + 1;
        self.extents.push(Extent { lead: lead as u32, start: start as u32, end: end as u32, after });
    }

    fn container(&mut self, lead: usize, start: usize, depth: usize) -> Option<usize> {
        if depth == DEPTH_LIMIT {
            return None;
        }
        let own = self.extents.len();
        let closer = if self.text[start] == b'{' { b'}' } else { b']' };
        self.add(lead, start, start);
        let mut at = self.after_spaces(start + 1);
        if IS_LOOSE {
            at = self.loose_children(at, closer, depth)?;
        } else if *self.text.get(at)? != closer {
            loop {
                let value = if closer == b'}' { self.key(at)? } else { at };
                let end = self.value(at, value, depth + 1)?;
                at = self.after_spaces(end);
                match *self.text.get(at)? {
                    b',' => at = self.after_spaces(at + 1),
                    byte if byte == closer => break,
                    _ => return None,
                }
            }
        }
        self.extents[own].end = at as u32 + 1;
        self.extents[own].after = self.extents.len() as u32;
        Some(at + 1)
    }

    /// Gives the offset of the closer.
    fn loose_children(&mut self, mut at: usize, closer: u8, depth: usize) -> Option<usize> {
        loop {
            while *self.text.get(at)? == b',' {
                at = self.after_spaces(at + 1);
            }
            if self.text[at] == closer {
                return Some(at);
            }
            let value = if closer == b'}' { self.key(at)? } else { at };
            let end = self.value(at, value, depth + 1)?;
            at = self.after_spaces(end);
            // `1-2` is a broken number, not two with a comma missing.
            let is_in_a_word = |byte: &u8| !b",\"{}[]".contains(byte);
            if at == end && is_in_a_word(&self.text[end - 1]) && is_in_a_word(self.text.get(end)?) {
                return None;
            }
        }
    }

    /// With its colon, and the spaces after that.
    #[inline(always)]
    fn key(&self, start: usize) -> Option<usize> {
        let colon = self.after_spaces(self.string(start)?);
        (self.text[start] == b'"' && *self.text.get(colon)? == b':').then(|| self.after_spaces(colon + 1))
    }

    #[inline(always)]
    fn eight_bytes(&self, at: usize) -> Option<u64> {
        Some(u64::from_le_bytes(*self.text.get(at..)?.first_chunk()?))
    }

    #[inline(always)]
    fn after_spaces(&self, mut at: usize) -> usize {
        while let Some(b' ' | b'\n' | b'\r' | b'\t') = self.text.get(at) {
            let indent = self.eight_bytes(at + 1).map_or(0, |bytes| (bytes ^ (EACH_BYTE * 0x20)).trailing_zeros() / 8);
            at += 1 + indent as usize;
        }
        at
    }

    #[inline(always)]
    fn string(&self, start: usize) -> Option<usize> {
        let mut at = start + 1;
        loop {
            while let Some(bytes) = self.eight_bytes(at) {
                // The lowest bit that is set marks the first quote, backslash or control character.
                let below = |bytes: u64, limit: u64| bytes.wrapping_sub(EACH_BYTE * limit) & !bytes & (EACH_BYTE << 7);
                let equal = |byte: u8| below(bytes ^ (EACH_BYTE * u64::from(byte)), 1);
                let special = equal(b'"') | equal(b'\\') | below(bytes, 0x20);
                if special != 0 {
                    at += special.trailing_zeros() as usize / 8;
                    break;
                }
                at += 8;
            }
            at += match self.text.get(at..)? {
                [b'"', ..] => return Some(at + 1),
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                [b'\\', b'u', rest @ ..] if rest.get(..4)?.iter().all(u8::is_ascii_hexdigit) => 6,
                [byte, ..] if IS_LOOSE && is_raw_spacing(*byte) => 1,
                [] | [b'\\' | ..0x20, ..] => return None,
                _ => 1,
            };
        }
    }

    #[inline(always)]
    fn number(&self, start: usize) -> Option<usize> {
        let is = |at: usize, bytes: &[u8]| self.text.get(at).is_some_and(|byte| bytes.contains(byte));
        let digits = |at: usize| {
            let count = self.text.get(at..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
            (count > 0).then_some(at + count)
        };
        let mut at = start + usize::from(is(start, b"-"));
        at = if !IS_LOOSE && is(at, b"0") { at + 1 } else { digits(at)? };
        if is(at, b".") {
            at = digits(at + 1)?;
        }
        if is(at, b"eE") {
            at = digits(at + 1 + usize::from(is(at + 1, b"+-")))?;
        }
        Some(at)
    }
}

#[cfg(any(test, fuzzing))]
pub fn assert_scan_agrees(text: &[u8]) {
    let is_accepted = str::from_utf8(text).is_ok() && find(text).is_some();
    assert_eq!(is_accepted, super::well_formed(text).is_ok(), "{}", text.escape_ascii());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_any_byte_changed_added_or_cut_the_verdict_is_that_of_well_formed() {
        let sound = "\u{feff} {\"a long key\" :\t[0,-1.5e+3,10E2,true,false,null,{},[ ]],\r\n          \"é\\u00e9\\n\\\\\":\"12345678\\\"\"} ";
        let sound = sound.as_bytes();
        assert_eq!(find(sound).unwrap().len(), 11);
        for at in 0..sound.len() {
            assert_scan_agrees(&sound[..at]);
            assert_scan_agrees(&[&sound[..at], &sound[at + 1..]].concat());
            for (byte, replaced) in (0..=255).flat_map(|byte| [(byte, 0), (byte, 1)]) {
                assert_scan_agrees(&[&sound[..at], &[byte], &sound[at + replaced..]].concat());
            }
        }
    }

    #[test]
    fn nesting_is_taken_up_to_the_limit() {
        let nested = |depth| find(("[".repeat(depth) + &"]".repeat(depth)).as_bytes());
        assert!(nested(DEPTH_LIMIT).is_some() && nested(DEPTH_LIMIT + 1).is_none());
    }
}
