//! Says in plain words why some text is not JSON, and where.

use memchr::memmem;

use super::mend::syntax;
use crate::base::position::Position;
use crate::codec::fault::blank_cause;
use crate::codec::{Cause, Fault};

fn saved_as_utf_16() -> Cause {
    Cause::from(format!("it is saved as UTF-16, not UTF-8, from {}", Position::START)).pointing_to(Position::START)
}

/// Which UTF-16 `bytes` are in, by their byte order mark or their first bracket.
pub(super) fn utf_16(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    match bytes {
        [0xff, 0xfe, ..] | [b'{' | b'[', 0, 1..=0xff, 0, ..] => Some(encoding_rs::UTF_16LE),
        [0xfe, 0xff, ..] | [0, b'{' | b'[', 0, 1..=0xff, ..] => Some(encoding_rs::UTF_16BE),
        _ => None,
    }
}

pub(super) fn bad_encoding(bytes: &[u8], error: std::str::Utf8Error) -> Fault {
    let position = Position::of(bytes, error.valid_up_to());
    Fault::Damaged(match bytes {
        _ if utf_16(bytes).is_some() => saved_as_utf_16(),
        _ if error.error_len().is_none() => Cause::at("the file is cut off", position),
        _ => Cause::at("the text is not UTF-8", position),
    })
}

pub(super) fn bad_syntax(text: &str, error: &serde_json::Error) -> Fault {
    let bytes = text.as_bytes();
    if let Some(cause) = blank_cause(bytes) {
        return Fault::Damaged(cause);
    }
    if let Some(offset) = conflict_marker(bytes) {
        let position = Position::of(bytes, offset);
        let clause = format!("it holds merge-conflict markers at {position}; only you can choose a side");
        return Fault::Damaged(Cause::from(clause).pointing_to(position));
    }
    if utf_16(bytes).is_some() {
        return Fault::Damaged(saved_as_utf_16());
    }
    if let Some(missing) = super::indents::missing_bracket(bytes) {
        let closer = char::from(missing.closer);
        let opened = Position::of(bytes, missing.opener).line;
        let position = Position::of(bytes, missing.at);
        return Fault::Damaged(Cause::at(
            format!("by the indents, what opens in line {opened} lacks its {closer}"),
            position,
        ));
    }
    if lacks_outer_braces(bytes) {
        return Fault::Damaged(Cause::at("the outer braces are missing", Position::START));
    }
    let message = error.to_string();
    let mut offset = if error.is_eof() { bytes.len() } else { offset_of(bytes, error) };
    if message.starts_with("control character") && bytes.get(offset).is_some_and(|&byte| byte >= b' ') {
        // serde_json stops just short of it when it skips a string.
        offset += 1;
    }
    let offset = text.floor_char_boundary(offset);
    let (before, after) = text.split_at(offset);
    if let Some(cause) = cause(&message, before, after) {
        return Fault::Damaged(Cause::at(cause, Position::of(bytes, offset)));
    }
    // serde_json may have read some of the word, taking it for null, true, false or a number.
    let is_in_word = |c: char| !c.is_whitespace() && !"{}[],:\"".contains(c);
    let start = before.trim_end_matches(is_in_word).len();
    let word: String = text[start..].chars().take_while(|c| is_in_word(*c)).take(24).collect();
    let word = if word.is_empty() { after.chars().take(1).collect() } else { word };
    let is_numeric = word.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit() || c == '.');
    let what = if is_numeric { "a number is malformed" } else { "there is text that is not JSON" };
    Fault::Damaged(Cause::at(format!("{what}, {},", super::quoted(&word)), Position::of(bytes, start)))
}

/// `None` where only the text itself can say.
pub fn cause(message: &str, before: &str, after: &str) -> Option<&'static str> {
    let after_digit_and_comma =
        before.strip_suffix(',').is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
    Some(match after.chars().next() {
        None => "the file is cut off",
        Some('\0') => "NUL bytes begin",
        _ if message.starts_with("trailing characters") && !after.starts_with("```") => {
            "the document ends, but more text follows"
        }
        Some('\n' | '\r') => "a string holds a raw line break",
        _ if message.starts_with("control character") => "a string holds a raw control character",
        _ if after.starts_with("//") || after.starts_with("/*") => "a comment is not JSON",
        _ if after.starts_with("```") => "a Markdown fence (```) is not JSON",
        Some(',') if before.trim_end().ends_with([',', '{', '[']) => "there is a stray comma",
        Some('“' | '”' | '‘' | '’') => "a curly quote stands for a straight one",
        Some('}' | ']') if before.trim_end().ends_with(',') => "a comma has nothing after it",
        Some('}' | ']') if message.starts_with("expected `,`") => "the brackets do not match",
        Some('0'..='9') if after_digit_and_comma => "a number has a decimal comma",
        Some('"' | '{' | '[' | '-' | '0'..='9') if message.starts_with("expected `,`") => "a comma is missing",
        _ if message.starts_with("expected `:`") => "a colon is missing",
        _ if message.starts_with("key must be") => "a key is not in double quotes",
        _ if message.contains("escape") => "a string has a bad escape",
        _ => return None,
    })
}

/// serde_json counts columns in bytes, and points at the last byte that it read.
pub fn offset_of(bytes: &[u8], error: &serde_json::Error) -> usize {
    let line_start = match error.line() {
        0 | 1 => 0,
        line => memchr::memchr_iter(b'\n', bytes).nth(line - 2).map_or(0, |newline| newline + 1),
    };
    (line_start + error.column()).saturating_sub(1)
}

pub(super) fn conflict_marker(bytes: &[u8]) -> Option<usize> {
    memmem::find_iter(bytes, b"<<<<<<<").find(|&at| at == 0 || bytes[at - 1] == b'\n')
}

/// Whether `text` is an object's members and nothing else, as in a snippet that was pasted into a file.
pub fn lacks_outer_braces(text: &[u8]) -> bool {
    text.trim_ascii_start().starts_with(b"\"") && syntax::is_one_document(&[b"{", text, b"\n}"].concat())
}
