//! Records: their envelopes, and their members, which come in any order and may be absent.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, Visitor};

use super::Whole;
use super::reader::{Key, Reader, any_json};
use super::values::Value;
use crate::codec::Fault;
use crate::kinds::bullet_hero::codec::payload::record_at;
use crate::kinds::bullet_hero::codec::place::Step;
use crate::kinds::bullet_hero::codec::schema::Record;

/// `{"g": generation, "v": {members}}`.
pub struct Envelope<'r> {
    pub reader: &'r mut Reader,
    pub domain: &'static str,
}

impl<'de> DeserializeSeed<'de> for Envelope<'_> {
    type Value = &'static Record;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Self::Value, D::Error> {
        source.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Envelope<'_> {
    type Value = &'static Record;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the envelope of {}", self.domain)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let Self { reader, domain } = self;
        let mut record = None;
        let mut early_members = None;
        let mut has_members = false;
        reader.put_text(domain);
        let generation_at = reader.reserve_count();
        let length_at = reader.reserve_count();
        while let Some(Key(key)) = map.next_key()? {
            match (&*key, record) {
                ("g", None) => {
                    reader.place.0.push(Step::Key("g"));
                    let Whole(generation) = map.next_value()?;
                    reader.place.0.pop();
                    record = Some(record_at(domain, generation).map_err(|fault| {
                        if let Fault::Newer(cause) = &fault {
                            reader.newer = Some(cause.to_string());
                        }
                        A::Error::custom(fault)
                    })?);
                    reader.fill_count(generation_at, generation as usize);
                }
                ("v", Some(record)) if !has_members => map.next_value_seed(Members { reader, record })?,
                // The generation decides how the members are read, so they wait for it.
                ("v", None) if !has_members => early_members = Some(any_json(&mut map)?),
                ("g" | "v", _) => return Err(A::Error::custom(format!("the key \"{key}\" appears twice"))),
                _ => reader.skip_unknown(&key, &mut map)?,
            }
            has_members |= key == "v";
        }
        let (Some(record), true) = (record, has_members) else {
            return Err(A::Error::custom(r#"the {"g", "v"} envelope is missing"#));
        };
        if let Some(text) = early_members {
            let mut source = serde_json::Deserializer::from_str(text);
            Members { reader, record }.deserialize(&mut source).map_err(A::Error::custom)?;
        }
        reader.fill_count(length_at, reader.out.len() - length_at - 4);
        Ok(record)
    }
}

/// `{members}`.
pub struct Members<'r> {
    pub reader: &'r mut Reader,
    pub record: &'static Record,
}

impl<'de> DeserializeSeed<'de> for Members<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<(), D::Error> {
        source.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Members<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self { reader, record } = self;
        let fields = &record.fields[..];
        let (start, first_member) = (reader.out.len(), reader.members.len());
        let mut seen = 0u64;
        let mut expected = record.inherited;
        let mut unknown = false;
        while let Some(Key(key)) = map.next_key()? {
            expected = if expected < fields.len() { expected } else { 0 };
            let as_expected = fields.get(expected).is_some_and(|field| field.key == key);
            let found = if as_expected { Some(expected) } else { fields.iter().position(|field| field.key == key) };
            let Some(index) = found else {
                if record.constants.iter().any(|(constant, _)| *constant == key) {
                    map.next_value::<IgnoredAny>()?;
                } else {
                    unknown = true;
                    reader.skip_unknown(&key, &mut map)?;
                }
                continue;
            };
            if seen & 1 << index != 0 {
                reader.remark(format_args!("the key \"{key}\" appears twice"));
            }
            seen |= 1 << index;
            expected = index + 1;
            let from = reader.out.len();
            reader.place.0.push(Step::Key(fields[index].key));
            map.next_value_seed(Value { reader, ty: &fields[index].ty })?;
            reader.place.0.pop();
            reader.members.push((index, from..reader.out.len()));
        }
        if unknown && seen == 0 && reader.place.0.is_empty() {
            // Taking every default would pass some other document off as an empty one.
            return Err(A::Error::custom("none of its keys belongs in this document"));
        }
        reader.arrange(record, start, first_member);
        Ok(())
    }
}

impl Reader {
    /// Puts the members written since `start` into blob order, with defaults for those absent.
    fn arrange(&mut self, record: &'static Record, start: usize, first_member: usize) {
        let arrived = || self.members[first_member..].iter().map(|(index, _)| *index);
        let total = record.fields.len();
        let inherited = record.inherited;
        if arrived().eq(0..total) {
            // Already in order.
        } else if arrived().eq((inherited..total).chain(0..inherited)) {
            let base_start = self.members[first_member + total - inherited].1.start;
            self.out[start..].rotate_left(base_start - start);
        } else {
            let mut written = std::mem::take(&mut self.scratch);
            written.clear();
            written.extend(self.out.drain(start..));
            for (index, field) in record.fields.iter().enumerate() {
                match self.members[first_member..].iter().rfind(|(arrived, _)| *arrived == index) {
                    Some((_, span)) => self.out.extend_from_slice(&written[span.start - start..span.end - start]),
                    None => self.put_default(field),
                }
            }
            self.scratch = written;
        }
        self.members.truncate(first_member);
    }
}
