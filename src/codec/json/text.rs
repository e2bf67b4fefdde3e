//! JSON as text: its mark, its spacing and its quoting.

use super::{Token, tokens};

pub const DEPTH_LIMIT: usize = 128;

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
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
    for (_, span) in tokens(json) {
        out.extend_from_slice(&json[span]);
    }
}

/// Well-formed JSON, indented by two spaces, with every value spelled as it was.
pub fn indented(json: &[u8]) -> Vec<u8> {
    let (json, mut out) = (without_bom(json), Vec::with_capacity(json.len() * 2));
    let mut depth = 0usize;
    let mut previous = None;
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

/// JSON in which every character that a terminal would act on is escaped. Its values stay the same.
pub fn defused(json: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    let mut out = Vec::new();
    let mut copied = 0;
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

pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The bare verdict, for the code that works out why some text is not.
pub fn is_well_formed(bytes: &[u8]) -> bool {
    let bytes = without_bom(bytes);
    too_deep(bytes).is_none()
        && str::from_utf8(bytes).is_ok_and(|text| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok())
}
