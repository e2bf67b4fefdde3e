//! Reads JSON that is laid out just as the game writes it: no spacing, and every key in its turn.
//!
//! That is nearly every file, and knowing what comes next makes it several times quicker. Any value
//! that is rare or spelled otherwise goes to the general reader, which also names every fault.

use foldhash::HashSet;

use super::reader::{Reader, measure};
use crate::kinds::bullet_hero::codec::payload::record_at;
use crate::kinds::bullet_hero::codec::schema::{Field, Record, Type};
use crate::kinds::bullet_hero::codec::{Document, Root, node, scalars};

pub fn read(text: &[u8], root: Root) -> Option<Document> {
    if !text.starts_with(b"{\"g\":") || str::from_utf8(text).is_err() {
        return None;
    }
    let mut quick = Quick { rest: text, reader: Reader::default(), has_failed: false };
    quick.reader.out.reserve(text.len() / 2);
    let record = quick.envelope(root.domain())?;
    let is_whole = quick.rest.iter().all(|byte| b" \t\r\n".contains(byte));
    is_whole.then_some(Document { record, payload: quick.reader.out, remarks: quick.reader.remarks })
}

/// A method gives `None` where the text is not as expected.
struct Quick<'a> {
    rest: &'a [u8],
    reader: Reader,
    /// The general reader has something to say, and needs the whole document to give its place.
    has_failed: bool,
}

impl<'a> Quick<'a> {
    #[inline]
    fn eat<const N: usize>(&mut self, expected: &[u8; N]) -> Option<()> {
        self.rest = self.rest.split_first_chunk().filter(|(start, _)| *start == expected)?.1;
        Some(())
    }

    #[inline]
    fn key(&mut self, key: &str, is_first: bool) -> Option<()> {
        let rest = if is_first { self.rest.strip_prefix(b"\"") } else { self.rest.strip_prefix(b",\"") }?;
        let (own, rest) = rest.split_at_checked(key.len())?;
        // Keys are too short to be worth a call to memcmp.
        if !own.iter().zip(key.bytes()).all(|(a, b)| *a == b) {
            return None;
        }
        self.rest = rest.strip_prefix(b"\":")?;
        Some(())
    }

    /// Adds digits to `number`, and says how many there were.
    #[inline]
    fn digits(&mut self, number: &mut i64) -> usize {
        let before = self.rest.len();
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest {
            *number = number.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
            self.rest = rest;
        }
        before - self.rest.len()
    }

    /// The sign, the digits as a whole number, and how many of them follow the point.
    #[inline]
    fn number(&mut self) -> Option<(bool, i64, usize)> {
        let is_negative = self.eat(b"-").is_some();
        let mut number = 0;
        let starts_with_zero = self.rest.first() == Some(&b'0');
        let whole = self.digits(&mut number);
        let decimals = match self.eat(b".") {
            Some(()) => Some(self.digits(&mut number)).filter(|digits| *digits > 0)?,
            None => 0,
        };
        let is_plain = whole > 0
            && (whole == 1 || !starts_with_zero)
            && whole + decimals <= 15
            && !matches!(self.rest.first(), Some(b'e' | b'E'));
        is_plain.then_some((is_negative, number, decimals))
    }

    #[inline]
    fn int(&mut self) -> Option<i64> {
        match self.number()? {
            (false, number, 0) => Some(number),
            (true, number @ 1.., 0) => Some(-number),
            _ => None,
        }
    }

    #[inline]
    fn float(&mut self) -> Option<f32> {
        const POWERS: [f64; 15] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
        let (is_negative, digits, decimals) = self
            .number()
            .filter(|(_, digits, decimals)| *digits < if *decimals == 0 { 1 << 24 } else { 1_000_000_000 })?;
        // Both are exact, so their quotient is the nearest f64.
        let number = scalars::narrow(digits as f64 / POWERS[decimals]);
        Some(if is_negative { -number } else { number })
    }

    /// One with no escapes.
    fn string(&mut self) -> Option<&'a [u8]> {
        self.eat(b"\"")?;
        let (text, rest) = self.rest.split_at(self.rest.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))?);
        self.rest = rest;
        self.eat(b"\"").map(|()| text)
    }

    #[inline]
    fn value(&mut self, ty: &'static Type) -> Option<()> {
        let start = self.rest;
        let written = self.reader.out.len();
        let remarks = [self.reader.remarks.rounded, self.reader.remarks.defaulted];
        let read = match ty {
            Type::F32 => self.float().map(|number| self.reader.out.extend_from_slice(&number.to_le_bytes())),
            Type::Int(int) => self.int().filter(|number| int.range().contains(number)).map(|number| {
                self.reader.out.extend_from_slice(&number.to_le_bytes());
                self.reader.out.truncate(written + int.width);
            }),
            _ => self.other_value(ty),
        };
        read.or_else(|| self.hand_over(ty, start, written, remarks))
    }

    #[cold]
    fn hand_over(
        &mut self,
        ty: &'static Type,
        start: &'a [u8],
        written: usize,
        [rounded, defaulted]: [usize; 2],
    ) -> Option<()> {
        if self.has_failed {
            return None;
        }
        let read = measure(start, ty).filter(|(_, remarks, _)| remarks.obstacle.is_none());
        self.has_failed = read.is_none();
        let (length, theirs, bytes) = read?;
        let Reader { out, remarks, .. } = &mut self.reader;
        remarks.rounded = rounded + theirs.rounded;
        remarks.defaulted = defaulted + theirs.defaulted;
        remarks.fresh_id |= theirs.fresh_id;
        out.truncate(written);
        out.extend(bytes);
        self.rest = &start[length..];
        Some(())
    }

    fn other_value(&mut self, ty: &'static Type) -> Option<()> {
        match ty {
            Type::Bool => {
                let flag = self.eat(b"true").map(|()| 1).or_else(|| self.eat(b"false").map(|()| 0))?;
                self.reader.out.push(flag);
            }
            Type::Text => {
                let text = self.string()?;
                self.reader.put_count(text.len());
                self.reader.out.extend_from_slice(text);
            }
            Type::Guid => {
                let guid = uuid::Uuid::try_parse_ascii(self.string()?).ok()?;
                self.reader.out.extend_from_slice(&guid.to_bytes_le());
            }
            Type::FrameSpan => {
                let parts = [self.eat(b"[").and_then(|()| self.int())?, self.eat(b",").and_then(|()| self.int())?];
                for part in parts {
                    self.reader.out.extend_from_slice(&i32::try_from(part.abs()).ok()?.to_le_bytes());
                }
                self.reader.out.push(u8::from(parts[0] < 0) | u8::from(parts[1] < 0) << 1);
                self.eat(b"]")?;
            }
            Type::Record(id) => {
                self.reader.out.push(1);
                match id.get() {
                    Record { domain: Some(domain), .. } => _ = self.envelope(domain.name)?,
                    record @ Record { tag: Some(own), .. } => self.tagged(|_, tag| (tag == *own).then_some(record))?,
                    record => self.members(record)?,
                }
            }
            Type::Union(id) => self.tagged(|out, tag| id.variant(tag).inspect(|_| out.push(tag)))?,
            Type::List(_) | Type::Keyed { .. } => self.collection(ty)?,
            _ => return None,
        }
        Some(())
    }

    fn tagged(&mut self, record_of: impl FnOnce(&mut Vec<u8>, u8) -> Option<&'static Record>) -> Option<()> {
        let tag = self.eat(b"[").and_then(|()| self.int())?.try_into().ok()?;
        let record = record_of(&mut self.reader.out, tag)?;
        self.eat(b",")?;
        self.members(record)?;
        self.eat(b"]")
    }

    fn envelope(&mut self, domain: &str) -> Option<&'static Record> {
        let generation = self.eat(b"{\"g\":").and_then(|()| self.int())?;
        let record = self.eat(b",\"v\":").and_then(|()| record_at(domain, generation).ok())?;
        self.reader.put_text(domain);
        self.reader.put_count(generation as usize);
        let length_at = self.reader.reserve_count();
        self.members(record)?;
        self.reader.fill_count(length_at, self.reader.out.len() - length_at - 4);
        self.eat(b"}").map(|()| record)
    }

    fn members(&mut self, record: &'static Record) -> Option<()> {
        let (base, own) = record.fields.split_at(record.inherited);
        let start = self.reader.out.len();
        let mut is_first = true;
        self.eat(b"{")?;
        self.fields(own, &mut is_first)?;
        for (key, value) in &record.constants {
            self.key(key, std::mem::take(&mut is_first))?;
            self.rest = self.rest.strip_prefix(value.as_bytes())?;
        }
        if !base.is_empty() {
            let own_size = self.reader.out.len() - start;
            self.fields(base, &mut is_first)?;
            self.reader.out[start..].rotate_left(own_size);
        }
        self.eat(b"}")
    }

    #[inline]
    fn fields(&mut self, fields: &'static [Field], is_first: &mut bool) -> Option<()> {
        for field in fields {
            match self.key(field.key, *is_first) {
                Some(()) => {
                    *is_first = false;
                    self.value(&field.ty)?;
                }
                None if field.default == "null" => self.reader.put_default(field),
                None => return None,
            }
        }
        Some(())
    }

    fn collection(&mut self, ty: &'static Type) -> Option<()> {
        let (key_size, item) = ty.entries()?;
        let mut keys = None::<HashSet<u128>>;
        self.eat(b"[")?;
        let count_at = self.reader.reserve_count();
        let mut count = 0;
        while self.eat(b"]").is_none() {
            if count > 0 {
                self.eat(b",")?;
            }
            let start = self.reader.out.len();
            self.reader.out.resize(start + key_size, 0);
            self.value(item)?;
            if let Type::Keyed { field, .. } = ty {
                let (key, value) = self.reader.out[start..].split_at_mut(key_size);
                key.copy_from_slice(node::key_of(item, value, field, key_size)?);
                if !keys.get_or_insert_default().insert(node::key_number(key)) {
                    return None;
                }
            }
            count += 1;
        }
        self.reader.fill_count(count_at, count);
        Some(())
    }
}
