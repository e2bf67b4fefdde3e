//! Salvage for documents that have no schema.

mod read_on;
mod salvaged;

use super::blob::BlobHeader;
use super::{Format, json, plain};
pub use read_on::read_on;
pub use salvaged::{Salvaged, readable_size};

/// Every whole part, before the damage and after it.
pub fn plain(bytes: &[u8], snapshot: Option<&[u8]>) -> Option<Salvaged> {
    let decoded;
    let mut lost = Vec::new();
    let text = if Format::of(bytes) == Some(Format::Blob) {
        let (header, payload) = BlobHeader::parse(bytes)?;
        if header.version < 2 && header.length == payload.len() as u64 {
            lost.push(UNSEEN_DAMAGE.to_owned());
        }
        decoded = plain::before_damage(&header, payload);
        &decoded[..]
    } else {
        json::without_bom(bytes).trim_ascii_start()
    };
    let rescued = read_on(text)?;
    let is_blob = Format::of(bytes) == Some(Format::Blob);
    lost.extend(if is_blob { vec!["whatever followed the damage".to_owned()] } else { rescued.losses(text) });
    let kept_size = if is_blob { None } else { Some(readable_size(&rescued.json)) };
    let mut json = rescued.json;
    let names = |json: &[u8]| json::children(json).iter().filter_map(|child| child.name(json)).collect::<Vec<_>>();
    let mut kept = names(&json);
    let mut filled = Vec::new();
    let snapshot = snapshot.unwrap_or_default();
    for child in json::children(snapshot) {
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
    Some(Salvaged { json, kept, filled, lost, kept_size })
}

pub const UNSEEN_DAMAGE: &str = "perhaps a changed value: a blob's hash shows damage, but not where";

/// How much of `text` could be the start of a well-formed document.
pub fn well_formed_prefix(text: &[u8]) -> usize {
    let valid = text.utf8_chunks().next().map_or(0, |chunk| chunk.valid().len());
    match serde_json::from_slice::<serde::de::IgnoredAny>(&text[..valid]) {
        Err(error) if !error.is_eof() => json::offset_of(text, &error),
        _ => valid,
    }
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
            ("[{\"x\":1},{\"x\":\0\0\0},{\"x\":3}]", r#"[{"x":1},{"x":3}]"#),
            (r#"{"b":[{"hp":5},{"hp":inf},{"hp":7}],"w":NaN,"h":2}"#, r#"{"b":[{"hp":5},{"hp":7}],"h":2}"#),
            (r#"{"b":[{"hp":5},{"hp:6},{"hp":7}],"h":2}"#, r#"{"b":[{"hp":5},{"hp":7}],"h":2}"#),
            // What follows a hole goes only where it can be seen to belong.
            ("{\"a\":[{\"x\":1},{\"x\0\0\0\0:2},{\"y\":3}],\"h\":2}", r#"{"a":[{"x":1}],"h":2}"#),
            ("{\"a\":[{\"x\":1},\0\0\0],\"b\":[{\"x\":2},{\"x\":3}]}", r#"{"a":[{"x":1}],"b":[{"x":2},{"x":3}]}"#),
        ] {
            assert_eq!(salvaged(damaged, None).as_deref(), Some(whole), "{damaged}");
        }
        assert_eq!(salvaged(r#"{"w":3"#, None), None);
        assert_eq!(salvaged(r#"{"w":4,"mus"#, Some(r#"{"w":3,"music":"a"}"#)).unwrap(), r#"{"w":4,"music":"a"}"#);
    }

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn any_damage_gives_a_document_that_loads(json in any_json(), at: prop::sample::Index, junk in "[\0-~]{1,6}") {
            let mut bytes = json.into_bytes();
            let at = at.index(bytes.len());
            bytes.splice(at..=at, junk.bytes());
            if let Some(salvaged) = plain(&bytes, None) {
                prop_assert!(json::well_formed(&salvaged.json).is_ok(), "{}", salvaged.json.escape_ascii());
            }
        }

        #[test]
        fn any_cut_gives_a_document_that_loads(json in any_json(), cut: prop::sample::Index) {
            if let Some(salvaged) = plain(&json.as_bytes()[..cut.index(json.len())], None) {
                prop_assert!(json::well_formed(&salvaged.json).is_ok(), "{}", salvaged.json.escape_ascii());
            }
        }
    }
}
