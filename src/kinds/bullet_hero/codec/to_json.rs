//! Writes a checked payload as the game's compact JSON.

use rayon::prelude::*;
use serde::Serialize;

use super::node::{self, Shape, array, count};
use super::schema::{Field, Int, Record, Type};
use super::{Node, scalars};
use crate::codec::json;

pub fn write(node: Node) -> Vec<u8> {
    write_with(node, None)
}

/// Some items of one list, of which only some members are written.
#[derive(Clone, Copy)]
pub struct Abridging<'a> {
    pub list: Node<'a>,
    /// For each item.
    pub is_abridged: &'a [bool],
    pub kept: &'static [&'static str],
    /// The key of a member that each gets, to show that it is not whole.
    pub mark: &'static str,
}

pub fn write_with(node: Node, abridging: Option<Abridging>) -> Vec<u8> {
    let mut writer = Writer { out: Vec::new(), abridging };
    match node.shape {
        Shape::Null => writer.raw("null"),
        Shape::Record(record) => _ = writer.record(record, node.bytes),
        Shape::Value(ty) => _ = writer.value(ty, node.bytes),
    }
    writer.out
}

/// Each method writes the value at the start of `bytes`, and returns how many bytes it took.
struct Writer<'a> {
    out: Vec<u8>,
    abridging: Option<Abridging<'a>>,
}

impl Writer<'_> {
    fn raw(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    fn scalar(&mut self, value: impl Serialize) {
        serde_json::to_writer(&mut self.out, &value).expect("a Vec takes any bytes");
    }

    /// Every member and item ends in a comma; the last one's gives way to the bracket.
    fn close(&mut self, bracket: u8) {
        self.out.pop_if(|last| *last == b',');
        self.out.push(bracket);
    }

    fn value(&mut self, ty: &'static Type, bytes: &[u8]) -> usize {
        match ty {
            Type::Bool => self.scalar(bytes[0] != 0),
            Type::Int(int) => self.scalar(int.read(bytes)),
            Type::F32 => match f32::from_le_bytes(array(bytes)) {
                f32::INFINITY => self.scalar("Infinity"),
                f32::NEG_INFINITY => self.scalar("-Infinity"),
                number if number.is_nan() => self.scalar("NaN"),
                number => self.scalar(number),
            },
            Type::Text => self.scalar(node::text(bytes)),
            Type::Guid => self.scalar(uuid::Uuid::from_bytes_le(array(bytes)).hyphenated().encode_lower(&mut [0; 36])),
            Type::DateTime => self.scalar(scalars::text_from_ticks(i64::from_le_bytes(array(bytes)))),
            Type::FrameSpan => {
                let part = |at: usize, bit: u8| Int::I32.read(&bytes[at..]) * if bytes[8] & bit == 0 { 1 } else { -1 };
                self.scalar([part(0, 1), part(4, 2)]);
            }
            Type::ModificationKey => self.modification_key(bytes),
            Type::Modification if bytes[0] == 0 => self.raw("null"),
            Type::Modification => {
                self.raw("{\"key\":");
                self.modification_key(&bytes[1..]);
                self.raw(",\"v\":");
                json::minify(node::text(&bytes[13..]).unwrap_or("null").as_bytes(), &mut self.out);
                self.raw("}");
            }
            Type::Record(_) | Type::Union(_) => match Node::new(ty, bytes).shape {
                Shape::Record(record) => return 1 + self.record(record, &bytes[1..]),
                _ => self.raw("null"),
            },
            _ if node::is_null_count(bytes) => self.raw("null"),
            Type::List(_) | Type::Pairs { .. } | Type::Keyed { .. } => return self.collection(ty, bytes),
        }
        node::size(ty, bytes)
    }

    fn modification_key(&mut self, bytes: &[u8]) {
        let [id, field, index] = [0, 4, 8].map(|at| Int::I32.read(&bytes[at..]));
        self.raw(&format!(r#"{{"id":{id},"f":{field},"i":{index}}}"#));
    }

    fn collection(&mut self, ty: &'static Type, bytes: &[u8]) -> usize {
        const WORTH_TWO_THREADS: usize = 2000;
        if let Some(abridging) = self.abridging.filter(|own| std::ptr::eq(own.list.bytes, bytes)) {
            return self.abridged(ty, abridging);
        }
        let count = count(bytes);
        let bytes = &bytes[4..];
        self.raw("[");
        let size = if count < WORTH_TWO_THREADS {
            self.entries(ty, bytes, count)
        } else {
            self.on_every_core(ty, bytes, count)
        };
        self.close(b']');
        4 + size
    }

    fn abridged(&mut self, ty: &'static Type, Abridging { list, is_abridged, kept, mark }: Abridging) -> usize {
        let (key_size, item_type) = ty.entries().expect("a collection");
        let mut at = 4;
        self.raw("[");
        for &is_abridged in is_abridged {
            let bytes = &list.bytes[at + key_size..];
            at += key_size
                + match Node::new(item_type, bytes) {
                    item @ Node { shape: Shape::Record(record), .. } if is_abridged => {
                        self.raw("[");
                        self.scalar(record.tag);
                        self.raw(",{");
                        let wanted = record.fields.iter().filter(|field| kept.contains(&field.key)).count();
                        let members =
                            record.fields.iter().zip(item.fields()).filter(|(field, _)| kept.contains(&field.key));
                        for (field, (_, member)) in members.take(wanted) {
                            self.members(std::slice::from_ref(field), member.bytes);
                        }
                        self.scalar(mark);
                        self.raw(":0}]");
                        node::size(item_type, bytes)
                    }
                    _ => self.value(item_type, bytes),
                };
            self.raw(",");
        }
        self.close(b']');
        at
    }

    /// A few pieces at a time, so that no large part of the text is ever held twice.
    fn on_every_core(&mut self, ty: &'static Type, bytes: &[u8], count: usize) -> usize {
        const PIECE: usize = 250;
        let (key_size, item) = ty.entries().expect("a collection");
        // JSON takes about three times the room, and what is not used of it costs nothing.
        self.out.reserve(4 * bytes.len());
        let mut at = 0;
        let mut pieces = (0..count).step_by(PIECE).map(|first| {
            let (start, length) = (at, PIECE.min(count - first));
            at = (0..length).fold(at, |at, _| at + key_size + node::size(item, &bytes[at + key_size..]));
            (start, length)
        });
        let written = |&(start, length): &(usize, usize)| {
            let mut piece = Writer { out: Vec::new(), abridging: None };
            piece.entries(ty, &bytes[start..], length);
            piece.out
        };
        let (mut texts, mut due): (Vec<Vec<u8>>, Vec<_>) = (Vec::new(), Vec::new());
        loop {
            let take_and_look_ahead = || {
                for text in &texts {
                    self.out.extend_from_slice(text);
                }
                pieces.by_ref().take(2 * rayon::current_num_threads()).collect()
            };
            (due, texts) = rayon::join(take_and_look_ahead, || due.par_iter().map(written).collect());
            if due.is_empty() && texts.is_empty() {
                break;
            }
        }
        at
    }

    fn entries(&mut self, ty: &'static Type, bytes: &[u8], count: usize) -> usize {
        let (key_size, item) = ty.entries().expect("a collection");
        let mut at = 0;
        for _ in 0..count {
            if let Type::Pairs { key, .. } = ty {
                self.raw("{\"k\":");
                self.value(key, &bytes[at..]);
                self.raw(",\"v\":");
            }
            at += key_size + self.value(item, &bytes[at + key_size..]);
            self.raw(if matches!(ty, Type::Pairs { .. }) { "}," } else { "," });
        }
        at
    }

    fn record(&mut self, record: &'static Record, bytes: &[u8]) -> usize {
        if let Some(tag) = record.tag {
            self.raw("[");
            self.scalar(tag);
            self.raw(",");
        }
        if let Some(domain) = record.domain {
            self.raw("{\"g\":");
            self.scalar(domain.generation);
            self.raw(",\"v\":");
        }
        self.raw("{");
        let (base, own) = record.fields.split_at(record.inherited);
        let base_start = node::envelope_size(record);
        let own_start = base.iter().fold(base_start, |at, field| at + node::size(&field.ty, &bytes[at..]));
        let end = own_start + self.members(own, &bytes[own_start..]);
        for (key, value) in &record.constants {
            self.raw(&format!("\"{key}\":{value},"));
        }
        self.members(base, &bytes[base_start..]);
        self.close(b'}');
        if record.domain.is_some() {
            self.out.push(b'}');
        }
        if record.tag.is_some() {
            self.out.push(b']');
        }
        end
    }

    fn members(&mut self, fields: &'static [Field], bytes: &[u8]) -> usize {
        let mut at = 0;
        for field in fields {
            // Where the default is not null, leaving a null out would turn it into that default.
            if field.default == "null" && matches!(Node::new(&field.ty, &bytes[at..]).shape, Shape::Null) {
                at += 1;
                continue;
            }
            self.out.push(b'"');
            self.raw(field.key);
            self.out.extend_from_slice(b"\":");
            at += self.value(&field.ty, &bytes[at..]);
            self.out.push(b',');
        }
        at
    }
}

impl<'a> Node<'a> {
    /// This value as compact JSON.
    pub fn json(self) -> Vec<u8> {
        write(self)
    }
}
