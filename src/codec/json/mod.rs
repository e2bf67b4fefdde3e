//! JSON as text: checking it, naming its faults, and changing its layout without touching a value.

mod diagnose;
mod extents;
mod indents;
mod index;
pub mod mend;
mod tokens;

use std::ops::Range;

use serde::de::IgnoredAny;

pub use diagnose::{Position, offset_of};
#[cfg(any(test, fuzzing))]
pub use extents::assert_scan_agrees;
pub use index::{Index, Spot};
pub use tokens::{Bracket, Token, tokens};

use super::Fault;

pub const DEPTH_LIMIT: usize = 128;

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}

/// `bytes` as text, if they are one well-formed JSON value within the nesting limit.
pub fn well_formed(bytes: &[u8]) -> Result<&str, Fault> {
    let bytes = without_bom(bytes);
    if let Some(offset) = too_deep(bytes) {
        let position = Position::of(bytes, offset);
        return Err(Fault::NotUnderstood(format!("it nests deeper than the limit of {DEPTH_LIMIT} at {position}")));
    }
    let text = std::str::from_utf8(bytes).map_err(|error| diagnose::bad_encoding(bytes, error))?;
    serde_json::from_str::<IgnoredAny>(text).map_err(|error| diagnose::bad_syntax(text, &error))?;
    Ok(text)
}

/// Where the nesting passes the limit.
pub fn too_deep(bytes: &[u8]) -> Option<usize> {
    // Damage can swallow closing brackets, so only a run that is well formed so far counts.
    let mut open = Vec::new();
    for (token, span) in tokens(bytes) {
        match token {
            Token::Open(_) if open.len() == DEPTH_LIMIT => return Some(span.start),
            Token::Open(bracket) => open.push(bracket),
            Token::Close(bracket) if open.pop() != Some(bracket) => return None,
            _ => {}
        }
    }
    None
}

/// Well-formed JSON without its spacing.
pub fn minify(json: &[u8], out: &mut Vec<u8>) {
    tokens(json).for_each(|(_, span)| out.extend_from_slice(&json[span]));
}

/// Well-formed JSON, indented by two spaces, with every value spelled as it was.
pub fn indented(json: &[u8]) -> Vec<u8> {
    let (json, mut out) = (without_bom(json), Vec::with_capacity(json.len() * 2));
    let (mut depth, mut previous) = (0usize, None);
    for (token, span) in tokens(json) {
        let closes = matches!(token, Token::Close(_));
        depth = depth.saturating_sub(closes.into());
        let starts_line = match previous {
            Some(Token::Open(_)) => !closes,
            Some(Token::Comma) => true,
            _ => closes,
        };
        if starts_line {
            out.push(b'\n');
            out.resize(out.len() + 2 * depth, b' ');
        }
        out.extend_from_slice(if token == Token::Colon { b": " } else { &json[span] });
        depth += usize::from(matches!(token, Token::Open(_)));
        previous = Some(token);
    }
    out.push(b'\n');
    out
}

/// One member of an object, or one item of an array, as places in the text.
pub struct Child {
    /// The key with its quotes; `None` in an array.
    pub key: Option<Range<usize>>,
    pub value: Range<usize>,
}

impl Child {
    pub fn name(&self, json: &[u8]) -> Option<String> {
        serde_json::from_slice(&json[self.key.clone()?]).ok()
    }
}

/// The whole children of the object or array that `json` starts with.
pub fn children(json: &[u8]) -> Vec<Child> {
    let (mut children, mut depth) = (Vec::new(), 0usize);
    let (mut key, mut value) = (None, None::<Range<usize>>);
    for (token, span) in tokens(json) {
        match (token, depth) {
            (Token::Open(_), 0) => {}
            (_, 0) => break,
            (Token::Colon, 1) => key = value.take(),
            (Token::Comma | Token::Close(_), 1) => {
                children.extend(value.take().map(|value| Child { key: key.take(), value }));
            }
            _ => value = Some(value.map_or(span.start, |value| value.start)..span.end),
        }
        match token {
            Token::Open(_) => depth += 1,
            Token::Close(_) if depth == 1 => break,
            Token::Close(_) => depth -= 1,
            _ => {}
        }
    }
    children
}

/// Where the value under `key` lies in the object `json`. Of two equal keys, the last counts.
pub fn member(json: &[u8], key: &str) -> Option<Range<usize>> {
    children(json).into_iter().rfind(|child| child.name(json).as_deref() == Some(key)).map(|child| child.value)
}

/// Where the value at `path` lies in a whole document. In an array, a step is an index.
pub fn find(json: &[u8], path: &[&str]) -> Option<Range<usize>> {
    let whole = json.len() - without_bom(json).trim_ascii_start().len()..json.trim_ascii_end().len();
    path.iter().try_fold(whole, |parent, step| {
        let text = json.get(parent.clone())?;
        let child = match text.first()? {
            b'[' => children(text).into_iter().nth(step.parse().ok()?)?.value,
            _ => member(text, step)?,
        };
        Some(parent.start + child.start..parent.start + child.end)
    })
}

/// `json` with `value` at `path`, and every other byte as it was.
/// The last key is added if it is absent; `None` if there is no object to hold it.
pub fn splice(json: &[u8], path: &[&str], value: &str) -> Option<Vec<u8>> {
    let replace = |span: Range<usize>, text: &[u8]| [&json[..span.start], text, &json[span.end..]].concat();
    if let Some(span) = find(json, path) {
        return Some(replace(span, value.as_bytes()));
    }
    let (key, parents) = path.split_last()?;
    let start = find(json, parents).filter(|parent| json[parent.start] == b'{')?.start;
    let object = &json[start..];
    let (at, lead, colon) = match children(object).last() {
        // The new member is laid out like the last one.
        Some(Child { key: Some(key), value }) => {
            let indent = &object[object[..key.start].trim_ascii_end().len()..key.start];
            (start + value.end, [b",", indent].concat(), &object[key.end..value.start])
        }
        _ => (start + 1, Vec::new(), &b":"[..]),
    };
    Some(replace(at..at, &[&lead, quoted(key).as_bytes(), colon, value.as_bytes()].concat()))
}

/// The object `json` without its members called `key`, and with every other line as it was.
pub fn without(json: &[u8], key: &str) -> Vec<u8> {
    let start = json.len() - without_bom(json).trim_ascii_start().len();
    let (object, members) = (&json[start..], children(&json[start..]));
    let Some(at) = members.iter().position(|member| member.name(object).as_deref() == Some(key)) else {
        return json.to_vec();
    };
    let lead = |member: &Child| member.key.as_ref().map_or(member.value.start, |key| key.start);
    let span = match (at.checked_sub(1), members.get(at + 1)) {
        (_, Some(next)) => lead(&members[at])..lead(next),
        (Some(before), None) => members[before].value.end..members[at].value.end,
        (None, None) => 1..members[at].value.end,
    };
    without(&[&json[..start + span.start], &object[span.end..]].concat(), key)
}

/// An array of `items`, spaced like the array `model`.
pub fn list_like(model: &[u8], items: &[Vec<u8>]) -> Vec<u8> {
    let old = children(model);
    let (Some(first), Some(last), false) = (old.first(), old.last(), items.is_empty()) else {
        return [b"[", &items.join(&b',')[..], b"]"].concat();
    };
    let (lead, tail) = (&model[..first.value.start], &model[last.value.end..]);
    let between =
        old.get(1).map_or([b",", &lead[1..]].concat(), |second| model[first.value.end..second.value.start].to_vec());
    [lead, &items.join(&between[..]), tail].concat()
}

/// JSON in which every character that a terminal would act on is escaped. Its values stay the same.
pub fn defused(json: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    let (mut out, mut copied) = (Vec::new(), 0);
    // JSON escapes the C0 controls already. The others start with one of these bytes.
    for at in memchr::memchr3_iter(0x7f, 0xc2, 0xe2, json) {
        let first =
            json[at..json.len().min(at + 3)].utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
        if let Some(active) = first.filter(|&c| crate::base::text::is_active(c)) {
            out.extend_from_slice(&json[copied..at]);
            out.extend_from_slice(format!("\\u{:04x}", u32::from(active)).as_bytes());
            copied = at + active.len_utf8();
        }
    }
    if copied == 0 { json.into() } else { [&out, &json[copied..]].concat().into() }
}

/// Where a merge has left its markers in any text.
pub fn conflict_markers_at(bytes: &[u8]) -> Option<Position> {
    let start = diagnose::conflict_marker(bytes)?;
    memchr::memmem::find(&bytes[start..], b"\n>>>>>>>").map(|_| Position::of(bytes, start))
}

pub fn has_conflict_markers(bytes: &[u8]) -> bool {
    diagnose::conflict_marker(bytes).is_some()
}

pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cause(bytes: &[u8]) -> String {
        well_formed(bytes).unwrap_err().to_string()
    }

    #[test]
    fn each_fault_is_named_with_its_line_and_column() {
        assert_eq!(cause(b"{\"a\": 1\n \"b\": 2}"), "a comma is missing at line 2, column 2");
        assert_eq!(cause("{\"é\": [1,]}".as_bytes()), "a comma has nothing after it at line 1, column 10");
        assert_eq!(cause(b"{\"a\": 1 // x\n}"), "a comment is not JSON at line 1, column 9");
        assert_eq!(cause(b"{\"a\": [1"), "the file is cut off at line 1, column 9");
        assert_eq!(cause(b"{\"a\": \"caf\xe9\"}"), "the text is not UTF-8 at line 1, column 11");
        assert_eq!(cause(b"{\"x\":1,5}"), "a number has a decimal comma at line 1, column 8");
        assert_eq!(cause(b"{}\0\0"), "NUL bytes begin at line 1, column 3");
        assert_eq!(cause(b"{\"a\": \"b\nc\"}"), "a string holds a raw line break at line 1, column 9");
        assert_eq!(cause(b"{, \"a\": 1}"), "there is a stray comma at line 1, column 2");
        for word in ["inf", "NaN", "-Infinity", "nan", "True"] {
            let quoted = format!("there is text that is not JSON, \"{word}\", at line 1, column 8");
            assert_eq!(cause(format!("{{\"hp\": {word}}}").as_bytes()), quoted);
        }
        assert!(cause(b"\xff\xfe{\0}\0").contains("UTF-16"));
        assert!(cause(b"{\n<<<<<<< HEAD\n\"a\":1\n=======\n").contains("merge-conflict markers at line 2"));
    }

    #[test]
    fn nesting_is_refused_only_past_the_limit() {
        let nested = |depth| ["[".repeat(depth), "]".repeat(depth)].concat();
        assert!(well_formed(nested(128).as_bytes()).is_ok());
        assert!(matches!(well_formed(nested(129).as_bytes()), Err(Fault::NotUnderstood(_))));
    }

    #[test]
    fn indenting_keeps_every_spelling() {
        let out = indented(br#"{"a":[1.0,{},"x\"]"],"b":1E400}"#);
        let expected = "{\n  \"a\": [\n    1.0,\n    {},\n    \"x\\\"]\"\n  ],\n  \"b\": 1E400\n}\n";
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }

    #[test]
    fn a_splice_changes_only_its_value() {
        let json = b"\xef\xbb\xbf{ \"v\": {\r\n \"id\" : 1 , \"x\": [1.50] } }";
        assert_eq!(
            splice(json, &["v", "id"], "22").unwrap(),
            b"\xef\xbb\xbf{ \"v\": {\r\n \"id\" : 22 , \"x\": [1.50] } }"
        );
        assert_eq!(splice(b"{\"a\":1}", &["b"], "2").unwrap(), b"{\"a\":1,\"b\":2}");
        assert_eq!(splice(b"{\r\n\t\"a\": 1\r\n}", &["b"], "2").unwrap(), b"{\r\n\t\"a\": 1,\r\n\t\"b\": 2\r\n}");
        assert_eq!(splice(b"[0, [1, 2]]", &["1", "0"], "9").unwrap(), b"[0, [9, 2]]");
        assert_eq!(splice(b"[]", &["b"], "2"), None);
    }
}
