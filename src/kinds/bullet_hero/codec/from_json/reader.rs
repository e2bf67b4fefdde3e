//! The payload that is being written, and what has been noticed on the way.

use std::fmt::Display;

use serde::de::{self, DeserializeSeed};

use super::values::Value;
use crate::codec::{Cause, json};
use crate::kinds::bullet_hero::codec::payload::Remarks;
use crate::kinds::bullet_hero::codec::place::Place;
use crate::kinds::bullet_hero::codec::schema::{Field, Record, Type};

/// The length of the value of type `ty` that `text` starts with, what was noticed in it, and its blob form.
pub fn measure(text: &[u8], ty: &'static Type) -> Option<(usize, Remarks, Vec<u8>)> {
    // A stream is the one way to learn where serde_json stopped.
    let mut stream = serde_json::Deserializer::from_slice(text).into_iter::<de::IgnoredAny>();
    stream.next()?.ok()?;
    let length = stream.byte_offset();
    let mut reader = Reader::default();
    reader.out.reserve(length);
    let value = std::str::from_utf8(&text[..length]).ok()?;
    Value { reader: &mut reader, ty }.deserialize(&mut serde_json::Deserializer::from_str(value)).ok()?;
    Some((length, reader.remarks, reader.out))
}

#[derive(Default)]
pub struct Reader {
    pub out: Vec<u8>,
    pub place: Place,
    pub remarks: Remarks,
    pub newer: Option<String>,
    /// Where in `out` each member of the records being read lies, in the order that they came.
    pub members: Vec<(usize, std::ops::Range<usize>)>,
    pub scratch: Vec<u8>,
}

impl Reader {
    #[cold]
    pub fn remark(&mut self, what: impl Display) {
        self.remarks.obstacle.get_or_insert_with(|| Cause::in_place(what, &self.place));
    }

    pub fn put_count(&mut self, count: usize) {
        self.out.extend_from_slice(&(count as u32).to_le_bytes());
    }

    pub fn put_text(&mut self, text: &str) {
        self.put_count(text.len());
        self.out.extend_from_slice(text.as_bytes());
    }

    /// Leaves room for a count that `fill_count` writes once it is known.
    pub fn reserve_count(&mut self) -> usize {
        self.put_count(0);
        self.out.len() - 4
    }

    pub fn fill_count(&mut self, at: usize, count: usize) {
        self.out[at..at + 4].copy_from_slice(&(count as u32).to_le_bytes());
    }

    pub fn put_default(&mut self, field: &'static Field) {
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
    pub fn skip_unknown<'de, A: de::MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<(), A::Error> {
        self.remark(format_args!("the key {} is not in the game's format", json::quoted(key)));
        any_json(map).map(drop)
    }
}

/// The next value as it is spelled. serde_json does not limit the depth of such a value.
pub fn any_json<'de, A: de::MapAccess<'de>>(map: &mut A) -> Result<&'de str, A::Error> {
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
pub struct Key<'a>(#[serde(borrow)] pub std::borrow::Cow<'a, str>);
