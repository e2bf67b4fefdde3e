//! What salvage gives back, and salvage for documents that have no schema.

use super::json::{self, Bracket, Token};
use super::{BlobHeader, Format, plain};

#[derive(Debug, Default)]
pub struct Salvaged {
    /// A document that loads.
    pub json: Vec<u8>,
    pub kept: Vec<String>,
    /// Parts that were lost whole, and came from a snapshot.
    pub filled: Vec<String>,
    pub lost: Vec<String>,
}

/// Every whole part before the damage. With no schema, nothing says where a later part belongs.
pub fn plain(bytes: &[u8], snapshot: Option<&[u8]>) -> Option<Salvaged> {
    let decoded;
    let mut lost = Vec::new();
    let text = if Format::of(bytes) == Some(Format::Blob) {
        let (header, payload) = BlobHeader::parse(bytes)?;
        if header.length == payload.len() as u64 {
            lost.push(UNSEEN_DAMAGE.to_owned());
        }
        // Zeros decode as nulls that were never there. Three in a row are taken for damage.
        let intact = memchr::memmem::find(payload, &[0; 3]).unwrap_or(payload.len());
        decoded = plain::decode(&payload[..intact]).0;
        &decoded[..]
    } else {
        json::without_bom(bytes).trim_ascii_start()
    };
    let text = &text[..well_formed_prefix(text)];
    let mut json = whole_parts(text, 0)?;
    let names = |json: &[u8]| json::children(json).iter().filter_map(|child| child.name(json)).collect::<Vec<_>>();
    let (mut kept, mut filled) = (names(&json), Vec::new());
    for (snapshot, child) in
        snapshot.iter().flat_map(|snapshot| json::children(snapshot).into_iter().map(move |child| (snapshot, child)))
    {
        if let Some(name) = child.name(snapshot).filter(|name| !kept.contains(name))
            && let Some(fuller) = json::splice(&json, &[&name], &String::from_utf8_lossy(&snapshot[child.value]))
        {
            json = fuller;
            filled.push(name);
        }
    }
    if kept.is_empty() {
        kept.push(crate::base::text::count(json::children(&json).len(), "item"));
    }
    lost.push(match Format::of(bytes) {
        Some(Format::Blob) => "whatever followed the damage".to_owned(),
        _ => format!("the rest of the file from {}", json::Position::of(text, text.len())),
    });
    Some(Salvaged { json, kept, filled, lost })
}

pub(super) const UNSEEN_DAMAGE: &str = "perhaps a changed value: a blob's hash shows damage, but not where";

/// How much of `text` could be the start of a well-formed document.
pub fn well_formed_prefix(text: &[u8]) -> usize {
    let valid = text.utf8_chunks().next().map_or(0, |chunk| chunk.valid().len());
    match serde_json::from_slice::<serde::de::IgnoredAny>(&text[..valid]) {
        Err(error) if !error.is_eof() => json::offset_of(text, &error),
        _ => valid,
    }
}

/// The container that `text` starts with, closed after its last whole child. `None` if it has none.
///
/// A cut-off item of a list is half a thing, and goes. A cut-off member of an object stays if it is
/// a list or a table with whole things in it.
fn whole_parts(text: &[u8], depth: usize) -> Option<Vec<u8>> {
    let (Token::Open(bracket), _) = json::tokens(text).next().filter(|_| depth < json::DEPTH_LIMIT)? else {
        return None;
    };
    let children = json::children(text);
    let mut end = children.last().map_or(1, |child| child.value.end);
    let mut holds_things = children.iter().any(|child| matches!(text[child.value.start], b'{' | b'['));
    let after: Vec<_> = json::tokens(&text[end..]).skip_while(|(token, _)| *token == Token::Comma).take(3).collect();
    let unfinished = match (bracket, &after[..]) {
        (Bracket::Object, [(Token::Text, _), (Token::Colon, _), value]) | (Bracket::Array, [value, ..]) => Some(value),
        _ => None,
    };
    let mut last = Vec::new();
    if let Some((token, span)) = unfinished {
        let value = &text[end + span.start..];
        let mut whole = serde_json::Deserializer::from_slice(value).into_iter::<serde::de::IgnoredAny>();
        // A number that runs to the cut may have had more digits.
        if *token != Token::Word && whole.next().is_some_and(|parsed| parsed.is_ok()) {
            last = value[..whole.byte_offset()].to_vec();
        } else if bracket == Bracket::Object {
            last = whole_parts(value, depth + 1).unwrap_or_default();
        }
        if !last.is_empty() {
            end += span.start;
            holds_things |= matches!(token, Token::Open(_));
        }
    }
    let is_list_of_values = bracket == Bracket::Array && !holds_things;
    let worth_keeping = end > 1 || !last.is_empty();
    let closer = if bracket == Bracket::Object { b"}" } else { b"]" };
    // Below the top, plain values belong together, like the x and y of a point.
    (worth_keeping && (depth == 0 || holds_things || (is_list_of_values && children.len() > 4)))
        .then(|| [&text[..end], &last, closer].concat())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{any_json, seeded};

    fn salvaged(damaged: &str, snapshot: Option<&str>) -> Option<String> {
        plain(damaged.as_bytes(), snapshot.map(str::as_bytes)).map(|salvaged| String::from_utf8(salvaged.json).unwrap())
    }

    #[test]
    fn whole_things_stay_and_half_things_go() {
        for (damaged, whole) in [
            (r#"{"w":3,"foes":[{"x":1},{"x":2},{"x":3,"y"#, r#"{"w":3,"foes":[{"x":1},{"x":2}]}"#),
            (r#"{"w":3,"foes":[{"x":1}"#, r#"{"w":3,"foes":[{"x":1}]}"#),
            (r#"{"w":3,"h":12"#, r#"{"w":3}"#),
            (r#"{"w":3,"name":"ab""#, r#"{"w":3,"name":"ab"}"#),
            (r#"{"w":3,"start":{"x":1,"y":"#, r#"{"w":3}"#),
            ("[{\"x\":1},{\"x\":\0\0\0},{\"x\":3}]", r#"[{"x":1}]"#),
        ] {
            assert_eq!(salvaged(damaged, None).as_deref(), Some(whole), "{damaged}");
        }
        assert_eq!(salvaged(r#"{"w":3"#, None), None);
        assert_eq!(salvaged(r#"{"w":4,"mus"#, Some(r#"{"w":3,"music":"a"}"#)).unwrap(), r#"{"w":4,"music":"a"}"#);
    }

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn any_cut_gives_a_document_that_loads(json in any_json(), cut: prop::sample::Index) {
            if let Some(salvaged) = plain(&json.as_bytes()[..cut.index(json.len())], None) {
                prop_assert!(json::well_formed(&salvaged.json).is_ok(), "{}", salvaged.json.escape_ascii());
            }
        }
    }
}
