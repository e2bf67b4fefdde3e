//! One pass over a payload that holds every value to its limit.

use super::limits::{Bound, Limit};
use super::node::{self, Node, Shape};
use super::payload::Document;
use super::schema::{Field, Record, Type};

/// All the values that break one limit, told by the first.
pub struct Breach<'a> {
    pub offence: Offence,
    pub count: usize,
    /// The list items that it lies in, the innermost first, each with its list's key.
    pub within: Vec<(&'static str, Node<'a>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Offence {
    /// With the number, the count or the length.
    Beyond(&'static Limit, f64),
    NotFinite,
    /// With the frame.
    TwoKeys(i64),
}

impl Offence {
    fn is_like(self, other: Self) -> bool {
        match (self, other) {
            (Self::Beyond(one, _), Self::Beyond(other, _)) => one == other,
            (Self::NotFinite, Self::NotFinite) | (Self::TwoKeys(_), Self::TwoKeys(_)) => true,
            _ => false,
        }
    }
}

pub fn breaches(document: &Document) -> Vec<Breach<'_>> {
    let mut sweep = Sweep::default();
    sweep.record(document.record, &document.payload, None);
    sweep.breaches
}

#[derive(Default)]
struct Sweep<'a> {
    breaches: Vec<Breach<'a>>,
}

/// Each method gives the size of what it has walked.
impl<'a> Sweep<'a> {
    #[cold]
    fn note(&mut self, offence: Offence) {
        match self.breaches.iter_mut().find(|known| known.offence.is_like(offence)) {
            Some(known) => known.count += 1,
            None => self.breaches.push(Breach { offence, count: 1, within: Vec::new() }),
        }
    }

    /// A field with no limit of its own is held to `outer`.
    fn record(&mut self, record: &'static Record, bytes: &'a [u8], outer: Option<&'static Limit>) -> usize {
        let mut at = node::envelope_size(record);
        for field in &record.fields {
            at += self.value(field, &field.ty, &bytes[at..], field.limit.as_ref().or(outer));
        }
        at
    }

    #[inline(always)]
    fn value(
        &mut self,
        field: &'static Field,
        ty: &'static Type,
        bytes: &'a [u8],
        limit: Option<&'static Limit>,
    ) -> usize {
        match ty {
            Type::F32 => {
                let number = f32::from_le_bytes(node::array(bytes));
                if !number.is_finite() {
                    self.note(Offence::NotFinite);
                } else if let Some(limit) = limit {
                    self.number(limit, number.into());
                }
                4
            }
            Type::Int(int) => {
                if let Some(limit) = limit {
                    self.number(limit, int.read(bytes) as f64);
                }
                int.width
            }
            Type::Text => {
                let size = node::count(bytes);
                // No text has more UTF-16 units than bytes.
                if let Some(limit @ Limit { bound: Bound::Length(most), .. }) = limit
                    && size > *most
                    && let length = node::text(bytes).unwrap_or_default().encode_utf16().count()
                    && length > *most
                {
                    self.note(Offence::Beyond(limit, length as f64));
                }
                4 + size
            }
            Type::Record(_) | Type::Union(_) => match Node::new(ty, bytes).shape {
                Shape::Record(record) => 1 + self.record(record, &bytes[1..], limit),
                _ => 1,
            },
            Type::List(_) | Type::Keyed { .. } if node::count(bytes) == 0 => 4,
            Type::List(_) | Type::Keyed { .. } => self.list(field, bytes, limit),
            _ => node::size(ty, bytes),
        }
    }

    #[inline(always)]
    fn number(&mut self, limit: &'static Limit, number: f64) {
        let fits = match &limit.bound {
            Bound::Range(low, high) => (*low..=*high).contains(&number),
            Bound::Choices(choices) => choices.contains(&(number as i64)),
            Bound::Count(_) | Bound::Length(_) => true,
        };
        if !fits {
            self.note(Offence::Beyond(limit, number));
        }
    }

    fn list(&mut self, field: &'static Field, bytes: &'a [u8], mut limit: Option<&'static Limit>) -> usize {
        let (key_size, ty) = field.ty.entries().expect("a list has entries");
        let count = node::count(bytes);
        if let Some(own @ Limit { bound: Bound::Count(most), .. }) = limit {
            limit = None;
            if count > *most {
                self.note(Offence::Beyond(own, count as f64));
            }
        }
        let is_track = field.is_track && count > 1;
        let mut last_frame = None;
        let mut is_rising = true;
        let mut at = 4;
        for _ in 0..count {
            let item = &bytes[at + key_size..];
            let known = self.breaches.len();
            at += key_size + self.value(field, ty, item, limit);
            for new in &mut self.breaches[known..] {
                new.within.push((field.key, Node::new(ty, item)));
            }
            if is_track {
                let frame = Node::new(ty, item).get("f").int();
                is_rising &= frame > last_frame;
                last_frame = frame;
            }
        }
        if !is_rising {
            self.shared_frames(Node::new(&field.ty, bytes));
        }
        at
    }

    fn shared_frames(&mut self, track: Node) {
        let mut frames: Vec<_> = track.items().filter_map(|key| key.get("f").int()).collect();
        frames.sort_unstable();
        for equal in frames.chunk_by(PartialEq::eq).filter(|equal| equal.len() > 1) {
            self.note(Offence::TwoKeys(equal[0]));
        }
    }
}
