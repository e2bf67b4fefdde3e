//! A place in a checked payload, for reading values without building a tree.

use super::schema::{Int, Record, Type};

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Null,
    /// A record's content, after its presence byte or tag.
    Record(&'static Record),
    Value(&'static Type),
}

/// Asking for something that is not there gives a null node, so lookups chain.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(super) shape: Shape,
    /// From this value's start to the payload's end.
    pub(super) bytes: &'a [u8],
}

impl<'a> Node<'a> {
    const NULL: Self = Self { shape: Shape::Null, bytes: &[] };

    pub(super) fn record(record: &'static Record, bytes: &'a [u8]) -> Self {
        Self { shape: Shape::Record(record), bytes }
    }

    pub(super) fn new(ty: &'static Type, bytes: &'a [u8]) -> Self {
        let record = match ty {
            Type::Record(_) if bytes[0] == 0 => None,
            Type::Record(id) => Some(id.get()),
            Type::Union(id) => id.variant(bytes[0]),
            _ => return Self { shape: Shape::Value(ty), bytes },
        };
        record.map_or(Self::NULL, |record| Self::record(record, &bytes[1..]))
    }

    pub fn fields(self) -> impl Iterator<Item = (&'static str, Node<'a>)> {
        let (fields, mut rest) = match self.shape {
            Shape::Record(record) => (&record.fields[..], &self.bytes[envelope_size(record)..]),
            _ => (&[][..], self.bytes),
        };
        // A value is stepped over only when the next one is asked for.
        let mut previous = None;
        fields.iter().map(move |field| {
            if let Some(previous) = previous {
                rest = &rest[size(previous, rest)..];
            }
            previous = Some(&field.ty);
            (field.key, Self::new(&field.ty, rest))
        })
    }

    pub fn get(self, key: &str) -> Self {
        self.fields().find(|(name, _)| *name == key).map_or(Self::NULL, |(_, node)| node)
    }

    fn entries(self) -> Option<(usize, &'static Type)> {
        if let Shape::Value(ty) = self.shape { ty.entries() } else { None }
    }

    pub fn len(self) -> usize {
        self.entries().map_or(0, |_| count(self.bytes))
    }

    pub fn items(self) -> impl Iterator<Item = Node<'a>> {
        self.entries().into_iter().flat_map(move |(key_size, ty)| {
            let mut rest = &self.bytes[4..];
            (0..self.len()).map(move |_| {
                let item = &rest[key_size..];
                rest = &item[size(ty, item)..];
                Self::new(ty, item)
            })
        })
    }

    pub fn int(self) -> Option<i64> {
        if let Shape::Value(Type::Int(int)) = self.shape { Some(int.read(self.bytes)) } else { None }
    }

    pub fn float(self) -> Option<f32> {
        let Shape::Value(Type::F32) = self.shape else { return None };
        Some(f32::from_le_bytes(array(self.bytes)))
    }

    pub fn text(self) -> Option<&'a str> {
        let Shape::Value(Type::Text) = self.shape else { return None };
        text(self.bytes)
    }

    pub fn guid(self) -> Option<uuid::Uuid> {
        let Shape::Value(Type::Guid) = self.shape else { return None };
        Some(uuid::Uuid::from_bytes_le(array(self.bytes)))
    }

    /// A `FrameSpan`'s start and duration.
    pub fn span(self) -> Option<(i64, i64)> {
        let Shape::Value(Type::FrameSpan) = self.shape else { return None };
        Some((Int::I32.read(self.bytes), Int::I32.read(&self.bytes[4..])))
    }

    /// The values of a list of pairs, or the items of any other list, as numbers.
    pub fn ints(self) -> impl Iterator<Item = i64> {
        self.items().filter_map(Self::int)
    }

    /// The object ids that the entries of a placement's `ids` or `mod` are for.
    pub fn keyed_ids(self) -> Vec<i64> {
        let Some((key_size, ty)) = self.entries() else { return Vec::new() };
        let mut ids = Vec::with_capacity(self.len());
        let mut at = 4;
        for _ in 0..self.len() {
            ids.push(Int::I32.read(&self.bytes[at..]));
            at += key_size + size(ty, &self.bytes[at + key_size..]);
        }
        ids
    }

    pub fn boolean(self) -> Option<bool> {
        if let Shape::Value(Type::Bool) = self.shape { Some(self.bytes[0] != 0) } else { None }
    }

    /// As the schema calls it; empty for anything but a record.
    pub fn record_name(self) -> &'static str {
        if let Shape::Record(record) = self.shape { record.name } else { "" }
    }

    /// In seconds since 1970. The game's "never" is the first moment of the year 1, and gives none.
    pub fn time(self) -> Option<i64> {
        let Shape::Value(Type::DateTime) = self.shape else { return None };
        let ticks = i64::from_le_bytes(array(self.bytes));
        if ticks == 0 { None } else { Some(super::scalars::timestamp(ticks)) }
    }

    /// Whether this is a record with an envelope of its own, such as the settings or the events.
    pub fn is_section(self) -> bool {
        matches!(self.shape, Shape::Record(record) if record.domain.is_some())
    }

    /// For a list of things with ids, the field that holds the id.
    pub fn key_field(self) -> Option<&'static str> {
        if let Shape::Value(Type::Keyed { field, .. }) = self.shape { Some(field) } else { None }
    }

    pub fn is_list(self) -> bool {
        self.entries().is_some()
    }

    /// A hash that equal values share.
    pub fn fingerprint(self) -> u64 {
        let (length, tag) = match self.shape {
            Shape::Null => (0, None),
            Shape::Record(record) => (content_size(record, self.bytes), record.tag),
            Shape::Value(ty) => (size(ty, self.bytes), None),
        };
        xxhash_rust::xxh3::xxh3_64_with_seed(&self.bytes[..length], tag.map_or(0, u64::from))
    }
}

pub(super) fn array<const N: usize>(bytes: &[u8]) -> [u8; N] {
    *bytes.first_chunk().expect("the payload was checked")
}

/// A length or a count. Null counts as none.
pub(super) fn count(bytes: &[u8]) -> usize {
    usize::try_from(i32::from_le_bytes(array(bytes))).unwrap_or(0)
}

pub(super) fn is_null_count(bytes: &[u8]) -> bool {
    Int::I32.read(bytes) < 0
}

pub(super) fn text(bytes: &[u8]) -> Option<&str> {
    if is_null_count(bytes) {
        return None;
    }
    std::str::from_utf8(&bytes[4..4 + count(bytes)]).ok()
}

/// The bytes before a record's members: its domain, generation and length.
pub(super) fn envelope_size(record: &Record) -> usize {
    record.domain.map_or(0, |domain| 12 + domain.name.len())
}

/// How many bytes the value at the start of `bytes` takes.
pub(super) fn size(ty: &'static Type, bytes: &[u8]) -> usize {
    match ty {
        Type::Text => 4 + count(bytes),
        Type::Modification if bytes[0] != 0 => 17 + count(&bytes[13..]),
        Type::Record(id) if bytes[0] != 0 => 1 + content_size(id.get(), &bytes[1..]),
        Type::Union(id) => 1 + id.variant(bytes[0]).map_or(0, |record| content_size(record, &bytes[1..])),
        _ => match ty.entries() {
            Some((key_size, item)) => {
                (0..count(bytes)).fold(4, |at, _| at + key_size + size(item, &bytes[at + key_size..]))
            }
            None => ty.width().unwrap_or(1),
        },
    }
}

#[inline]
pub(super) fn content_size(record: &'static Record, bytes: &[u8]) -> usize {
    match envelope_size(record) {
        0 => {
            record.varying.iter().fold(0, |at, (fixed, ty)| at + fixed + size(ty, &bytes[at + fixed..]))
                + record.fixed_tail
        }
        envelope => envelope + count(&bytes[envelope - 4..]),
    }
}

/// The key that an item of a keyed list holds in its `field`. `None` for a null item.
pub(super) fn key_of<'a>(ty: &'static Type, item: &'a [u8], field: &str, key_size: usize) -> Option<&'a [u8]> {
    match ty {
        Type::Modification if item[0] == 0 => None,
        Type::Modification => item.get(1..=key_size),
        _ => Node::new(ty, item).get(field).bytes.get(..key_size),
    }
}

/// A key of any width as one number, for finding repeats.
pub(super) fn key_number(key: &[u8]) -> u128 {
    key.iter().fold(0, |number, &byte| number << 8 | u128::from(byte))
}
