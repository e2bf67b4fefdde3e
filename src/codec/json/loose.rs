//! The loose JSON that some games write: commas that trail, repeat or are missing, raw line breaks in strings,
//! and numbers with leading zeros.
//!
//! [`super::Index`] reads it in place, so that an edit keeps every other byte. This gives it to what needs real JSON.

use std::borrow::Cow;

use super::extents::is_raw_spacing;
use super::{Token, tokens, well_formed, without_bom};
use crate::base::position::Position;
use crate::codec::{Cause, Fault};

/// How strictly a kind's documents are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    #[default]
    Strict,
    Loose,
}

/// One difference between a loose text and its strict form.
struct Change {
    /// In the loose text.
    at: usize,
    removed: usize,
    inserted: Cow<'static, str>,
}

/// In the order of the text, which may be cut off or only a part of a document.
fn changes(text: &[u8]) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut end_of_value = None;
    let mut commas = Vec::new();
    let removal = |at| Change { at, removed: 1, inserted: "".into() };
    let start = text.len() - without_bom(text).len();
    let mut depth = 0usize;
    for (token, span) in tokens(&text[start..]) {
        let span = start + span.start..start + span.end;
        match token {
            Token::Comma if depth > 0 => {
                commas.push(span.start);
                continue;
            }
            Token::Open(_) | Token::Text | Token::Word if depth > 0 => match end_of_value {
                Some(at) if commas.is_empty() => changes.push(Change { at, removed: 0, inserted: ",".into() }),
                Some(_) => changes.extend(commas.drain(..).skip(1).map(removal)),
                None => changes.extend(commas.drain(..).map(removal)),
            },
            Token::Close(_) => changes.extend(commas.drain(..).map(removal)),
            _ => commas.clear(),
        }
        // The last word of a text that is cut off may be a string with no end.
        if text[span.start] == b'"' {
            for at in span.clone().filter(|&at| is_raw_spacing(text[at])) {
                changes.push(Change { at, removed: 1, inserted: escaped(text[at]).into() });
            }
        }
        if token == Token::Word {
            let digits = span.start + usize::from(text[span.start] == b'-');
            let zeros =
                text[digits..span.end].windows(2).take_while(|pair| pair[0] == b'0' && pair[1].is_ascii_digit());
            changes.extend((digits..digits + zeros.count()).map(removal));
        }
        match token {
            Token::Open(_) => depth += 1,
            Token::Close(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
        end_of_value = if matches!(token, Token::Close(_) | Token::Text | Token::Word) { Some(span.end) } else { None };
    }
    changes
}

fn escaped(byte: u8) -> &'static str {
    match byte {
        b'\n' => "\\n",
        b'\r' => "\\r",
        _ => "\\t",
    }
}

/// The same values with one comma between any two, and escapes in strings. All else stays, damage included.
pub fn strict(text: &[u8]) -> Cow<'_, [u8]> {
    applied(text, &changes(text))
}

fn applied<'a>(text: &'a [u8], changes: &[Change]) -> Cow<'a, [u8]> {
    if changes.is_empty() {
        return text.into();
    }
    let mut strict = Vec::with_capacity(text.len() + changes.len());
    let mut copied = 0;
    for change in changes {
        strict.extend_from_slice(&text[copied..change.at]);
        strict.extend_from_slice(change.inserted.as_bytes());
        copied = change.at + change.removed;
    }
    strict.extend_from_slice(&text[copied..]);
    strict.into()
}

/// Why a text is not even loose JSON. What the dialect allows is never named as the cause.
pub(super) fn fault(text: &[u8]) -> Fault {
    let text = without_bom(text);
    if super::has_conflict_markers(text) || super::diagnose::utf_16(text).is_some() {
        return well_formed(text).err().unwrap_or_else(not_json);
    }
    let changes = changes(text);
    let strict = applied(text, &changes);
    let Err(fault) = well_formed(&strict) else { return not_json() };
    let (Fault::Damaged(cause), Some(position)) = (&fault, fault.cause().position) else { return fault };
    let mut offset = position.offset_in(&strict);
    for change in &changes {
        if change.at < offset {
            offset = (offset + change.removed).saturating_sub(change.inserted.len()).max(change.at);
        }
    }
    Fault::Damaged(Cause::at(cause.without_place(), Position::of(text, offset.min(text.len()))))
}

fn not_json() -> Fault {
    Fault::Damaged(Cause::at("it is not JSON", Position::START))
}

#[cfg(test)]
mod tests {
    use super::super::{Index, assert_agrees_with_strict};
    use super::*;

    const LOOSE: &str = "\u{feff}{\r\n\t\"a\": [00, -02,, 3, ],\r\n\t\"b\": {, \"c\": \"one\r\ntwo\\\"\" \"d\": null, }\r\n\t\"e\": [[] {}],\r\n}";

    #[test]
    fn each_liberty_reads_as_the_value_that_it_means() {
        let index = Index::checked_as(Dialect::Loose, LOOSE.into()).unwrap();
        let b = index.member(Index::TOP, "b").unwrap();
        assert_eq!(index.string_at(b, "c").unwrap(), "one\r\ntwo\"");
        assert_eq!(index.text(), LOOSE.as_bytes());
        let value: serde_json::Value = serde_json::from_slice(without_bom(&strict(LOOSE.as_bytes()))).unwrap();
        assert_eq!(value, serde_json::json!({"a": [0, -2, 3], "b": {"c": "one\r\ntwo\"", "d": null}, "e": [[], {}]}));
    }

    #[test]
    fn damage_is_named_at_its_own_place() {
        let cause = |text: &str| Index::checked_as(Dialect::Loose, text.into()).unwrap_err().to_string();
        assert_eq!(cause("{\"a\": \"x\ny\",,\n\"b\": [1 2"), "the file is cut off at line 3, column 10");
        assert_eq!(cause("{\"a\": [1,],\n\"b\": \"x\0\0\"}"), "NUL bytes begin at line 2, column 8");
        assert_eq!(cause("{\"a\" 1,}"), "a colon is missing at line 1, column 5");
        assert_eq!(cause("[1-2]"), "a comma is missing at line 1, column 3");
    }

    #[test]
    fn with_any_byte_changed_added_or_cut_both_readings_agree() {
        let sound = LOOSE.as_bytes();
        for at in 0..sound.len() {
            assert!(Index::checked_as(Dialect::Loose, sound[..at].to_vec()).is_err());
            assert_agrees_with_strict(&[&sound[..at], &sound[at + 1..]].concat());
            for (byte, replaced) in (0..=127).flat_map(|byte| [(byte, 0), (byte, 1)]) {
                assert_agrees_with_strict(&[&sound[..at], &[byte], &sound[at + replaced..]].concat());
            }
        }
    }
}
