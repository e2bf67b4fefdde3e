//! Streams the game's JSON straight into a payload, guided by the schema.

mod quick;
mod records;
mod values;
mod whole;

use std::fmt::Display;

use serde::de::{self, DeserializeSeed};

use super::place::Place;
use super::schema::{Field, Record, Type};
use super::{Document, Remarks, Root};
use crate::base::text;
use crate::codec::{Fault, json};
use records::Envelope;
use values::Value;
pub(super) use whole::Whole;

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

/// The length of the value of type `ty` that `text` starts with, what was noticed in it, and its blob form.
pub(super) fn measure(text: &[u8], ty: &'static Type) -> Option<(usize, Remarks, Vec<u8>)> {
    // A stream is the one way to learn where serde_json stopped.
    let mut stream = serde_json::Deserializer::from_slice(text).into_iter::<de::IgnoredAny>();
    stream.next()?.ok()?;
    let (length, mut reader) = (stream.byte_offset(), Reader::default());
    reader.out.reserve(length);
    let value = std::str::from_utf8(&text[..length]).ok()?;
    Value { reader: &mut reader, ty }.deserialize(&mut serde_json::Deserializer::from_str(value)).ok()?;
    Some((length, reader.remarks, reader.out))
}

#[derive(Default)]
struct Reader {
    out: Vec<u8>,
    place: Place,
    remarks: Remarks,
    newer: Option<String>,
    /// Where in `out` each member of the records being read lies, in the order that they came.
    members: Vec<(usize, std::ops::Range<usize>)>,
    scratch: Vec<u8>,
}

impl Reader {
    #[cold]
    fn remark(&mut self, what: impl Display) {
        self.remarks.obstacle.get_or_insert_with(|| format!("{what} at {}", self.place));
    }

    fn put_count(&mut self, count: usize) {
        self.out.extend_from_slice(&(count as u32).to_le_bytes());
    }

    fn put_text(&mut self, text: &str) {
        self.put_count(text.len());
        self.out.extend_from_slice(text.as_bytes());
    }

    /// Leaves room for a count that `fill_count` writes once it is known.
    fn reserve_count(&mut self) -> usize {
        self.put_count(0);
        self.out.len() - 4
    }

    fn fill_count(&mut self, at: usize, count: usize) {
        self.out[at..at + 4].copy_from_slice(&(count as u32).to_le_bytes());
    }

    fn put_default(&mut self, field: &'static Field) {
        self.remarks.defaulted += usize::from(field.default != "null");
        if field.default == "fresh" {
            self.remarks.fresh_id = true;
            return self.out.extend(uuid::Uuid::new_v4().to_bytes_le());
        }
        self.out.extend(field.encoded_default.get_or_init(|| {
            let text = match field.default.strip_suffix("*new").map(str::parse) {
                Some(Ok(count)) => format!("[{}]", vec![new_value(&field.ty); count].join(",")),
                _ if field.default == "new" => new_value(&field.ty),
                _ => field.default.to_owned(),
            };
            let mut reader = Self::default();
            let value = Value { reader: &mut reader, ty: &field.ty };
            value
                .deserialize(&mut serde_json::Deserializer::from_str(&text))
                .expect("the schema's defaults fit their types");
            reader.out
        }));
    }

    /// Steps over the value of a key that the schema does not have.
    #[cold]
    fn skip_unknown<'de, A: de::MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<(), A::Error> {
        self.remark(format_args!("the key {} is not in the game's format", json::quoted(key)));
        any_json(map).map(drop)
    }
}

/// The next value as it is spelled. serde_json does not limit the depth of such a value.
fn any_json<'de, A: de::MapAccess<'de>>(map: &mut A) -> Result<&'de str, A::Error> {
    let text = map.next_value::<&serde_json::value::RawValue>()?.get();
    match json::too_deep(text.as_bytes()) {
        Some(_) => Err(de::Error::custom("nested too deep")),
        None => Ok(text),
    }
}

/// JSON for a record, or a list's record, in which every member takes its default.
fn new_value(ty: &Type) -> String {
    match ty {
        Type::List(item) => new_value(item),
        Type::Record(id) => match id.get() {
            Record { domain: Some(domain), .. } => format!(r#"{{"g":{},"v":{{}}}}"#, domain.generation),
            Record { tag: Some(tag), .. } => format!("[{tag},{{}}]"),
            _ => "{}".into(),
        },
        _ => panic!("only a record can be new"),
    }
}

/// An object's key, borrowed unless it has escapes.
#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] std::borrow::Cow<'a, str>);
