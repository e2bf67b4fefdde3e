//! Finding and replacing one value, with every other byte left as it is.

use std::ops::Range;

use super::{Token, quoted, tokens, without_bom};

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
    let mut children = Vec::new();
    let mut depth = 0usize;
    let mut key = None;
    let mut value = None::<Range<usize>>;
    for (token, span) in tokens(json) {
        match (token, depth) {
            (Token::Open(_), 0) => {}
            (_, 0) => break,
            (Token::Colon, 1) => key = value.take(),
            (Token::Comma | Token::Close(_), 1) => {
                if let Some(value) = value.take() {
                    children.push(Child { key: key.take(), value });
                }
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
    let object = &json[start..];
    let members = children(&json[start..]);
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
    if old.is_empty() || items.is_empty() {
        return [b"[", &items.join(&b',')[..], b"]"].concat();
    }
    let first = &old[0];
    let last = &old[old.len() - 1];
    let lead = &model[..first.value.start];
    let tail = &model[last.value.end..];
    let between =
        old.get(1).map_or([b",", &lead[1..]].concat(), |second| model[first.value.end..second.value.start].to_vec());
    [lead, &items.join(&between[..]), tail].concat()
}
