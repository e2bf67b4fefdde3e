//! One value of any type: scalars, unions, collections and the three special structures.

use std::collections::HashSet;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Unexpected, Visitor};

use super::Whole;
use super::reader::{Key, Reader, any_json};
use super::records::{Envelope, Members};
use crate::codec::json;
use crate::kinds::bullet_hero::codec::place::Step;
use crate::kinds::bullet_hero::codec::schema::{Int, Record, Type};
use crate::kinds::bullet_hero::codec::{node, scalars};

pub struct Value<'r> {
    pub reader: &'r mut Reader,
    pub ty: &'static Type,
}

impl<'de> DeserializeSeed<'de> for Value<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<(), D::Error> {
        source.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Value<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.ty {
            Type::Int(int) => write!(f, "a whole number from {} to {}", int.range().start(), int.range().end()),
            Type::Bool => f.write_str("true or false"),
            Type::F32 => f.write_str("a number in the range of a 32-bit float"),
            Type::Text => f.write_str("a string"),
            Type::Guid => f.write_str("a guid"),
            Type::DateTime => f.write_str("an ISO 8601 time, to 100 ns at most"),
            Type::FrameSpan => f.write_str("[start, duration]"),
            Type::Record(id) if id.get().tag.is_none() => f.write_str("an object"),
            Type::ModificationKey | Type::Modification => f.write_str("an object"),
            Type::Record(_) | Type::Union(_) => f.write_str("[tag, {…}]"),
            Type::List(_) | Type::Pairs { .. } | Type::Keyed { .. } => f.write_str("a list"),
        }
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        match self.ty {
            Type::Record(_) | Type::Modification => self.reader.out.push(0),
            Type::Union(_) => self.reader.out.push(0xff),
            ty if ty.width().is_none() => self.reader.out.extend((-1i32).to_le_bytes()),
            _ => return Err(E::invalid_type(Unexpected::Unit, &self)),
        }
        Ok(())
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        let Type::Bool = self.ty else { return Err(E::invalid_type(Unexpected::Bool(value), &self)) };
        self.reader.out.push(value.into());
        Ok(())
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        match i64::try_from(value) {
            Ok(value) => self.visit_i64(value),
            Err(_) => self.visit_f64(value as f64),
        }
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        match self.ty {
            Type::Int(int) if int.range().contains(&value) => {
                let end = self.reader.out.len() + int.width;
                self.reader.out.extend_from_slice(&value.to_le_bytes());
                self.reader.out.truncate(end);
            }
            Type::F32 => {
                self.reader.remarks.rounded += usize::from(value as f32 as i64 != value);
                self.reader.out.extend_from_slice(&(value as f32).to_le_bytes());
            }
            _ => return Err(E::invalid_value(Unexpected::Signed(value), &self)),
        }
        Ok(())
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        let narrowed = scalars::narrow(value);
        match self.ty {
            Type::F32 if narrowed.is_finite() && (narrowed != 0.0 || value == 0.0) => {
                self.reader.remarks.rounded += usize::from(scalars::loses_digits(value, narrowed));
                self.reader.out.extend_from_slice(&narrowed.to_le_bytes());
                Ok(())
            }
            Type::Int(_) if value as i64 as f64 == value => self.visit_i64(value as i64),
            _ => Err(E::invalid_value(Unexpected::Float(value), &self)),
        }
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        let out = &mut self.reader.out;
        let written = match (self.ty, text) {
            (Type::Text, _) => {
                self.reader.put_text(text);
                return Ok(());
            }
            (Type::F32, "NaN" | "Infinity" | "-Infinity") => {
                text.parse::<f32>().ok().map(|number| out.extend(number.to_le_bytes()))
            }
            (Type::Guid, _) => uuid::Uuid::try_parse(text).ok().map(|guid| out.extend(guid.to_bytes_le())),
            (Type::DateTime, _) => scalars::ticks_from_text(text).map(|ticks| out.extend(ticks.to_le_bytes())),
            _ => None,
        };
        written.ok_or_else(|| E::invalid_value(Unexpected::Str(&text[..text.floor_char_boundary(60)]), &self))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let too_short = || A::Error::custom("a pair has fewer than two items");
        match self.ty {
            Type::List(_) | Type::Pairs { .. } | Type::Keyed { .. } => self.reader.collection(self.ty, items),
            Type::FrameSpan => {
                let mut anchors = 0;
                for bit in [1, 2] {
                    let Whole(part) = items.next_element()?.ok_or_else(too_short)?;
                    let frames =
                        i32::try_from(part.unsigned_abs()).map_err(|_| A::Error::custom("a frame is out of range"))?;
                    self.reader.out.extend(frames.to_le_bytes());
                    anchors |= if part < 0 { bit } else { 0 };
                }
                self.reader.out.push(anchors);
                Ok(())
            }
            Type::Union(_) | Type::Record(_) => {
                let Whole(tag) = items.next_element()?.ok_or_else(too_short)?;
                let unknown = || A::Error::custom(format!("the tag {tag} is unknown"));
                let tag = u8::try_from(tag).map_err(|_| unknown())?;
                let (lead, record) = match self.ty {
                    Type::Union(id) => (tag, id.variant(tag)),
                    Type::Record(id) => (1, Some(id.get()).filter(|record| record.tag == Some(tag))),
                    _ => (0, None),
                };
                let record = record.ok_or_else(unknown)?;
                self.reader.out.push(lead);
                items.next_element_seed(Members { reader: self.reader, record })?.ok_or_else(too_short)
            }
            _ => Err(A::Error::invalid_type(Unexpected::Seq, &self)),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        const INT: &Type = &Type::Int(Int::I32);
        match self.ty {
            Type::Record(id) if id.get().tag.is_none() => {
                self.reader.out.push(1);
                match id.get() {
                    Record { domain: Some(domain), .. } => {
                        Envelope { reader: self.reader, domain: domain.name }.visit_map(map).map(drop)
                    }
                    record => Members { reader: self.reader, record }.visit_map(map),
                }
            }
            Type::ModificationKey => {
                self.reader.structure([("id", Some(INT)), ("f", Some(INT)), ("i", Some(INT))], map)
            }
            Type::Modification => {
                self.reader.out.push(1);
                self.reader.structure([("key", Some(&Type::ModificationKey)), ("v", None)], map)
            }
            _ => Err(A::Error::invalid_type(Unexpected::Map, &self)),
        }
    }
}

impl Reader {
    fn collection<'de, A: SeqAccess<'de>>(&mut self, ty: &'static Type, mut items: A) -> Result<(), A::Error> {
        let (key_size, item) = ty.entries().expect("a collection");
        let count_at = self.reserve_count();
        let mut keys = None::<HashSet<u128>>;
        for index in 0.. {
            let start = self.out.len();
            self.place.0.push(Step::Index(index));
            let read = if let Type::Pairs { key, value } = ty {
                items.next_element_seed(Pair { reader: self, key, value })?
            } else {
                self.out.resize(start + key_size, 0);
                items.next_element_seed(Value { reader: self, ty: item })?
            };
            if read.is_none() {
                self.out.truncate(start);
                self.place.0.pop();
                self.fill_count(count_at, index);
                break;
            }
            let (key, value) = self.out[start..].split_at_mut(key_size);
            if let Type::Keyed { field, .. } = ty {
                let held = node::key_of(item, value, field, key_size);
                key.copy_from_slice(held.ok_or_else(|| A::Error::custom(format!("a null item has no {field}")))?);
            }
            if key_size > 0 && !keys.get_or_insert_default().insert(node::key_number(key)) {
                self.remark("an id is used twice");
            }
            self.place.0.pop();
        }
        Ok(())
    }

    /// An object that is no record. A member with no type is any JSON, stored as a string.
    fn structure<'de, A: MapAccess<'de>, const N: usize>(
        &mut self,
        members: [(&'static str, Option<&'static Type>); N],
        mut map: A,
    ) -> Result<(), A::Error> {
        let mut parts = [const { None::<Vec<u8>> }; N];
        while let Some(Key(key)) = map.next_key()? {
            // Older files spell a pair's keys `K` and `V`.
            let Some(index) = members.iter().position(|(name, _)| name.eq_ignore_ascii_case(&key)) else {
                self.skip_unknown(&key, &mut map)?;
                continue;
            };
            let start = self.out.len();
            self.place.0.push(Step::Key(members[index].0));
            match members[index].1 {
                Some(ty) => map.next_value_seed(Value { reader: self, ty })?,
                None => {
                    let length_at = self.reserve_count();
                    json::minify(any_json(&mut map)?.as_bytes(), &mut self.out);
                    self.fill_count(length_at, self.out.len() - length_at - 4);
                }
            }
            self.place.0.pop();
            if parts[index].replace(self.out.split_off(start)).is_some() {
                self.remark(format_args!("the key \"{key}\" appears twice"));
            }
        }
        for (part, (_, ty)) in parts.into_iter().zip(members) {
            match (part, ty.and_then(Type::width)) {
                (Some(bytes), _) => self.out.extend(bytes),
                (None, Some(width)) => self.out.resize(self.out.len() + width, 0),
                (None, None) => self.put_text("null"),
            }
        }
        Ok(())
    }
}

/// `{"k": key, "v": value}`.
struct Pair<'r> {
    reader: &'r mut Reader,
    key: &'static Type,
    value: &'static Type,
}

impl<'de> DeserializeSeed<'de> for Pair<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<(), D::Error> {
        source.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Pair<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#"{"k": …, "v": …}"#)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        self.reader.structure([("k", Some(self.key)), ("v", Some(self.value))], map)
    }
}
