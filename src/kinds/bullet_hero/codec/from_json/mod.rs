//! Streams the game's JSON straight into a payload, guided by the schema.

mod quick;
pub mod reader;
mod records;
mod values;
mod whole;

use serde::de::DeserializeSeed;

pub use whole::Whole;

use super::{Document, Root};
use crate::base::text;
use crate::codec::{Fault, json};
use reader::Reader;
use records::Envelope;

pub fn read(bytes: &[u8], root: Root) -> Result<Document, Fault> {
    quick::read(json::without_bom(bytes), root).map_or_else(|| read_any_layout(bytes, root), Ok)
}

/// Holds the quick reader to the general one.
#[cfg(any(test, fuzzing))]
pub fn assert_readers_agree(bytes: &[u8], root: Root) -> bool {
    let Some(quick) = quick::read(bytes, root).filter(|quick| !quick.remarks.fresh_id) else { return false };
    assert_eq!(
        format!("{:?}", (&quick.payload, &quick.remarks)),
        read_any_layout(bytes, root)
            .map(|general| format!("{:?}", (general.payload, general.remarks)))
            .expect("both read it")
    );
    true
}

fn read_any_layout(bytes: &[u8], root: Root) -> Result<Document, Fault> {
    let text = json::without_bom(bytes);
    let mut reader = Reader { out: Vec::with_capacity(text.len() / 2), ..Reader::default() };
    let failure = match std::str::from_utf8(text).map(serde_json::Deserializer::from_str) {
        Ok(mut source) => {
            let record = Envelope { reader: &mut reader, domain: root.domain() }.deserialize(&mut source);
            match record.and_then(|record| source.end().map(|()| record)) {
                Ok(record) => return Ok(Document { record, payload: reader.out, remarks: reader.remarks }),
                Err(error) => error.to_string(),
            }
        }
        Err(error) => error.to_string(),
    };
    // Only now is it worth a second pass to tell damage from a document that is merely beyond us.
    json::well_formed(text)?;
    match reader.newer {
        Some(cause) => Err(Fault::Newer(format!("{cause} at {}", reader.place))),
        None if reader.place.0.is_empty() && ["g", "v"].iter().any(|key| json::member(text, key).is_none()) => {
            Err(Fault::Damaged(r#"the game's {"g": …, "v": {…}} envelope is missing at line 1, column 1"#.into()))
        }
        None => Err(match in_plain_words(&failure) {
            Some(words) => Fault::WrongValue(format!("{} {words}", reader.place)),
            None => Fault::NotUnderstood(format!("{}: {failure}", reader.place)),
        }),
    }
}

/// What is there and what should be. serde_json has that only as a sentence of its own.
fn in_plain_words(failure: &str) -> Option<String> {
    let (found, rest) = failure.strip_prefix("invalid ")?.rsplit_once(", expected ")?;
    let (expected, place) = rest.rsplit_once(" at line ")?;
    let found = match found.split_once(": ").map_or(found, |(_, found)| found) {
        "map" => "an object".to_owned(),
        "sequence" => "a list".to_owned(),
        "unit value" => "null".to_owned(),
        found if let Some(length) = found.strip_prefix("length ") => format!("a list of {length}"),
        found if let Some(text) = found.strip_prefix("string ") => text::clip(text, 40),
        found => found.split('`').nth(1).unwrap_or(found).to_owned(),
    };
    Some(format!("is {found}, and should be {expected}, at line {}", place.replace(" column", ", column")))
}
