//! Streams the game's JSON straight into a payload, guided by the schema.

mod quick;
pub mod reader;
mod records;
mod values;
mod whole;

use serde::de::DeserializeSeed;

use super::place::Place;
use super::{Document, Root};
use crate::base::position::Position;
use crate::base::text;
use crate::codec::{Cause, Fault, json};
use reader::Reader;
use records::Envelope;

pub use whole::Whole;

pub fn read(bytes: &[u8], root: Root) -> Result<Document, Fault> {
    match quick::read(json::without_bom(bytes), root) {
        Some(document) => Ok(document),
        None => read_any_layout(bytes, root),
    }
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
    let mut source = serde_json::Deserializer::from_str(str::from_utf8(text).or_else(|_| json::well_formed(text))?);
    let record = Envelope { reader: &mut reader, domain: root.domain() }.deserialize(&mut source);
    let failure = match record.and_then(|record| source.end().map(|()| record)) {
        Ok(record) => return Ok(Document { record, payload: reader.out, remarks: reader.remarks }),
        Err(failure) => failure,
    };
    // Only now is it worth a second pass to tell damage from a document that is merely beyond us.
    json::well_formed(text)?;
    if let Some(cause) = reader.newer {
        return Err(Fault::Newer(Cause::in_place(cause, reader.place)));
    }
    if reader.place.0.is_empty() && ["g", "v"].iter().any(|key| json::member(text, key).is_none()) {
        return Err(Fault::Damaged(Cause::at(r#"the game's {"g": …, "v": {…}} envelope is missing"#, Position::START)));
    }
    Err(fault_at(&reader.place, &failure))
}

fn fault_at(place: &Place, failure: &serde_json::Error) -> Fault {
    let position = Position { line: failure.line(), column: failure.column() };
    let whole = failure.to_string();
    let message =
        whole.strip_suffix(&format!(" at line {} column {}", position.line, position.column)).unwrap_or(&whole);
    match found_and_expected(message) {
        Some((found, expected)) => {
            let cause = Cause::at(format!("{place} is {found}, and should be {expected},"), position);
            Fault::WrongValue(cause.in_short(format!("this value is {expected}")))
        }
        None => Fault::NotUnderstood(
            Cause::from(format!("{place}: {whole}")).in_short(message.to_owned()).pointing_to(position),
        ),
    }
}

/// What is there and what should be. serde_json has that only as a sentence of its own.
fn found_and_expected(message: &str) -> Option<(String, &str)> {
    let (found, expected) = message.strip_prefix("invalid ")?.rsplit_once(", expected ")?;
    let found = match found.split_once(": ").map_or(found, |(_, found)| found) {
        "map" => "an object".to_owned(),
        "sequence" => "a list".to_owned(),
        "unit value" => "null".to_owned(),
        found if let Some(length) = found.strip_prefix("length ") => format!("a list of {length}"),
        found if let Some(text) = found.strip_prefix("string ") => text::clip(text, 40),
        found => found.split('`').nth(1).unwrap_or(found).to_owned(),
    };
    Some((found, expected))
}
