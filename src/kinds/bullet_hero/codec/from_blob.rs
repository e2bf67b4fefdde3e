//! Checks that the schema accounts for every byte of a blob.

use std::collections::HashSet;

use super::payload::{Remarks, record_at};
use super::place::{Place, Step};
use super::schema::{Int, Record, Type};
use super::{Document, MAGIC, Root, node, scalars};
use crate::codec::blob::BlobHeader;
use crate::codec::{Cause, Fault, json};

pub fn read(bytes: &[u8], root: Root) -> Result<Document, Fault> {
    let (header, payload) = BlobHeader::open(MAGIC, 1, bytes)?;
    let mut checker = Checker::new(payload, 0);
    let checked = checker.enveloped(root.domain()).and_then(|record| match payload.len() - checker.at {
        0 => Ok(record),
        extra => Err(Fault::NotUnderstood(format!("{extra} bytes follow the document").into())),
    });
    let located =
        |cause: &Cause| Cause::in_place(cause, format!("{} (byte {})", checker.place, BlobHeader::SIZE + checker.at));
    match checked {
        Ok(record) => Ok(Document { record, payload: payload.to_vec(), remarks: checker.remarks }),
        Err(Fault::Newer(cause)) => Err(Fault::Newer(located(&cause))),
        // Only a matching hash shows that these are the bytes that were meant.
        Err(fault) if header.is_hashed() => Err(Fault::NotUnderstood(located(fault.cause()))),
        Err(fault) => Err(Fault::Damaged(located(fault.cause()))),
    }
}

pub(super) struct Checker<'a> {
    bytes: &'a [u8],
    pub at: usize,
    place: Place,
    pub remarks: Remarks,
}

type Checked<T = ()> = Result<T, Fault>;

#[cold]
fn unexpected<T>(what: impl Into<Cause>) -> Checked<T> {
    Err(Fault::NotUnderstood(what.into()))
}

impl<'a> Checker<'a> {
    pub fn new(bytes: &'a [u8], at: usize) -> Self {
        Self { bytes, at, place: Place::default(), remarks: Remarks::default() }
    }

    fn take(&mut self, length: usize) -> Checked<&'a [u8]> {
        let Some(taken) = self.bytes.get(self.at..self.at + length) else {
            return unexpected("the data ends early");
        };
        self.at += length;
        Ok(taken)
    }

    fn int(&mut self) -> Checked<i64> {
        Ok(Int::I32.read(self.take(4)?))
    }

    /// A count of things that take at least a byte each. `None` is null.
    pub fn count(&mut self) -> Checked<Option<usize>> {
        match self.int()? {
            -1 => Ok(None),
            count if (0..=(self.bytes.len() - self.at) as i64).contains(&count) => Ok(Some(count as usize)),
            count => unexpected(format!("a count of {count} is past the limit of what the remaining bytes can hold")),
        }
    }

    fn text(&mut self) -> Checked<Option<&'a str>> {
        let Some(length) = self.count()? else { return Ok(None) };
        std::str::from_utf8(self.take(length)?).map(Some).or_else(|_| unexpected("a string is not UTF-8"))
    }

    fn flag(&mut self) -> Checked<bool> {
        match self.take(1)?[0] {
            flag @ (0 | 1) => Ok(flag == 1),
            other => unexpected(format!("{other} stands where 0 or 1 should")),
        }
    }

    #[cold]
    fn remark(&mut self, what: &str) {
        self.remarks.obstacle.get_or_insert_with(|| Cause::in_place(what, &self.place));
    }

    pub fn value(&mut self, ty: &'static Type) -> Checked {
        match ty {
            Type::Bool => _ = self.flag()?,
            Type::Text => _ = self.text()?,
            Type::Int(_) | Type::F32 | Type::Guid | Type::ModificationKey => _ = self.take(ty.width().unwrap_or(0))?,
            Type::DateTime => {
                if !scalars::TICKS.contains(&i64::from_le_bytes(node::array(self.take(8)?))) {
                    return unexpected("a date is out of range");
                }
            }
            Type::FrameSpan => {
                let start = self.int()?;
                let duration = self.int()?;
                let anchors = self.take(1)?[0];
                // JSON spends the sign on the anchor, so it has no negative part and no anchored zero.
                if anchors > 3 || start < i64::from(anchors & 1) || duration < i64::from(anchors >> 1) {
                    self.remark("a frame span is out of range");
                }
            }
            Type::Modification => {
                if self.flag()? {
                    self.take(12)?;
                    match self.text()? {
                        Some(value)
                            if value.starts_with('\u{feff}') || json::well_formed(value.as_bytes()).is_err() =>
                        {
                            return unexpected("a modification's value is not JSON");
                        }
                        _ => {}
                    }
                }
            }
            Type::Record(id) => {
                if self.flag()? {
                    self.content(id.get())?;
                }
            }
            Type::Union(id) => match (self.take(1)?[0], id) {
                (0xff, _) => {}
                (tag, id) => match id.variant(tag) {
                    Some(record) => self.content(record)?,
                    None => return unexpected(format!("the tag {tag} is unknown")),
                },
            },
            Type::List(_) | Type::Pairs { .. } | Type::Keyed { .. } => self.collection(ty)?,
        }
        Ok(())
    }

    fn collection(&mut self, ty: &'static Type) -> Checked {
        let mut keys = None::<HashSet<u128>>;
        for index in 0..self.count()?.unwrap_or(0) {
            self.place.0.push(Step::Index(index));
            let key = self.entry(ty)?;
            if !key.is_empty() && !keys.get_or_insert_default().insert(node::key_number(key)) {
                self.remark("an id is used twice");
            }
            self.place.0.pop();
        }
        Ok(())
    }

    /// One item of the collection `ty`. Returns its key, which is empty in a list.
    pub fn entry(&mut self, ty: &'static Type) -> Checked<&'a [u8]> {
        let (key_size, item) = ty.entries().expect("a collection");
        let key = self.take(key_size)?;
        let start = self.at;
        self.value(item)?;
        match ty {
            Type::Keyed { field, .. } if node::key_of(item, &self.bytes[start..], field, key_size) != Some(key) => {
                unexpected(format!("an item's {field} differs from its key"))
            }
            _ => Ok(key),
        }
    }

    fn content(&mut self, record: &'static Record) -> Checked {
        match record.domain {
            Some(domain) => self.enveloped(domain.name).map(drop),
            None => self.members(record),
        }
    }

    fn enveloped(&mut self, domain: &str) -> Checked<&'static Record> {
        if self.text()? != Some(domain) {
            return unexpected(format!("{domain} should begin"));
        }
        let record = record_at(domain, self.int()?)?;
        let (length, start) = (self.count()?, self.at);
        self.members(record)?;
        if length != Some(self.at - start) {
            return unexpected(format!("{domain} is not as long as it says"));
        }
        Ok(record)
    }

    fn members(&mut self, record: &'static Record) -> Checked {
        for field in &record.fields {
            self.place.0.push(Step::Key(field.key));
            self.value(&field.ty)?;
            self.place.0.pop();
        }
        Ok(())
    }
}
