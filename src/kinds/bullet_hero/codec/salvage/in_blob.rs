//! Finds the whole parts of a damaged blob.
//!
//! Almost any bytes are valid numbers, so damage shows only in the structure around them: a part
//! is kept if it reads, touches no zeroed stretch, and is followed by something that fits.

use std::collections::HashSet;
use std::ops::Range;

use memchr::memmem;

use super::section::{Part, Section, section_of};
use crate::codec::blob::BlobHeader;
use crate::codec::salvage::UNSEEN_DAMAGE;
use crate::kinds::bullet_hero::codec::from_blob::Checker;
use crate::kinds::bullet_hero::codec::payload::record_at;
use crate::kinds::bullet_hero::codec::schema::{Int, Record, Type};
use crate::kinds::bullet_hero::codec::{Node, Root, node};

/// No run of zeros in a sound document is this long, but for a list of zero numbers.
const ZEROED: usize = 72;

fn mark(domain: &str) -> Vec<u8> {
    [&(domain.len() as u32).to_le_bytes(), domain.as_bytes()].concat()
}

/// Whether bytes that have lost their header were a level's blob.
pub fn has_sections(bytes: &[u8]) -> bool {
    ["PlayerEvents", "LevelResources"].iter().any(|domain| memmem::find(bytes, &mark(domain)).is_some())
}

pub fn read(bytes: &[u8], root: Root, lost: &mut Vec<String>) -> Option<Section> {
    let is_cut = BlobHeader::parse(bytes).is_some_and(|(header, payload)| header.length > payload.len() as u64);
    let damaged = DamagedBlob { bytes, zeroed: zeroed_stretches(bytes) };
    if !is_cut && damaged.zeroed.is_empty() {
        lost.push(UNSEEN_DAMAGE.to_owned());
    }
    let everything = 0..bytes.len();
    match damaged.envelope(root.domain(), &everything) {
        Some((generation, members)) => {
            damaged.section(record_at(root.domain(), generation).ok()?, Some(members.start), everything)
        }
        None => damaged.section(record_at(root.domain(), 1).ok()?, None, everything),
    }
}

fn zeroed_stretches(bytes: &[u8]) -> Vec<Range<usize>> {
    let mut stretches = Vec::new();
    let mut at = 0;
    while let Some(offset) = memmem::find(&bytes[at..], &[0; ZEROED]) {
        let start = at + offset;
        at = start + bytes[start..].iter().take_while(|&&byte| byte == 0).count();
        stretches.push(start..at);
    }
    stretches
}

struct DamagedBlob<'a> {
    bytes: &'a [u8],
    zeroed: Vec<Range<usize>>,
}

impl DamagedBlob<'_> {
    /// The generation and the members of the first section of `domain` in `within`.
    fn envelope(&self, domain: &str, within: &Range<usize>) -> Option<(i64, Range<usize>)> {
        let mark = mark(domain);
        let at = within.start + memmem::find(self.bytes.get(within.clone())?, &mark)? + mark.len();
        let numbers = self.bytes.get(at..at + 8)?;
        let generation = Int::I32.read(numbers);
        let length = node::count(&numbers[4..]);
        // Damage can make any number; a real generation is small.
        (1..256).contains(&generation).then(|| (generation, at + 8..at + 8 + length))
    }

    fn is_zeroed(&self, span: &Range<usize>) -> bool {
        let next = self.zeroed.partition_point(|stretch| stretch.end <= span.start);
        self.zeroed.get(next).is_some_and(|stretch| stretch.start < span.end)
    }

    /// Where the thing that `check` reads at `at` ends, if it is whole.
    fn whole(&self, at: usize, check: impl FnOnce(&mut Checker) -> Result<(), crate::codec::Fault>) -> Option<usize> {
        let mut checker = Checker::new(self.bytes, at);
        check(&mut checker).ok()?;
        (!self.is_zeroed(&(at..checker.at)) && checker.remarks.obstacle.is_none()).then_some(checker.at)
    }

    /// Reads members from `at` for as long as their places are known. `None`: a newer generation is in it.
    fn section(&self, record: &'static Record, mut at: Option<usize>, mut within: Range<usize>) -> Option<Section> {
        let mut section = Section::empty(record);
        for (index, field) in record.fields.iter().enumerate() {
            let later = record.fields[index + 1..].iter().filter_map(|field| section_of(field)?.domain);
            let next_section =
                later.filter_map(|domain| self.envelope(domain.name, &within)).map(|(_, members)| members.start).next();
            let reach = within.start..next_section.unwrap_or(within.end);
            (section.parts[index], at) = match (section_of(field), &field.ty, at) {
                (Some(inner), ..) => self.inner_section(inner, reach)?,
                (_, Type::Keyed { .. }, _) => self.keyed(&field.ty, at, reach),
                (_, Type::List(_), Some(at)) => self.list(&field.ty, at),
                (_, ty, Some(at)) => match self.whole(at, |checker| checker.value(ty)) {
                    Some(end) => (Part::Whole(Node::new(ty, &self.bytes[at..]).json()), Some(end)),
                    None => (Part::Lost, None),
                },
                (_, _, None) => (Part::Lost, None),
            };
            within.start = at.unwrap_or(within.start).min(within.end);
        }
        Some(section)
    }

    fn inner_section(&self, record: &'static Record, reach: Range<usize>) -> Option<(Part, Option<usize>)> {
        let domain = record.domain?.name;
        let Some((generation, members)) = self.envelope(domain, &reach) else {
            let section = self.section(record, None, reach)?;
            let has_parts = section.parts.iter().any(|part| !matches!(part, Part::Lost));
            return Some((if has_parts { Part::Section(section) } else { Part::Lost }, None));
        };
        let within = members.start..members.end.min(reach.end);
        let section = self.section(record_at(domain, generation).ok()?, Some(members.start), within)?;
        Some((Part::Section(section), Some(members.end).filter(|&end| end <= reach.end)))
    }

    /// The count at `at`, which a cut may have left larger than the bytes that remain.
    fn count(&self, at: usize) -> Option<i64> {
        if self.is_zeroed(&(at..at + 4)) {
            return None;
        }
        Some(Int::I32.read(self.bytes.get(at..at + 4)?))
    }

    fn item(&self, list: &'static Type, at: usize) -> Option<(Vec<u8>, usize)> {
        let end = self.whole(at, |checker| checker.entry(list).map(drop))?;
        let (key_size, ty) = list.entries()?;
        Some((Node::new(ty, &self.bytes[at + key_size..]).json(), end))
    }

    fn list(&self, list: &'static Type, at: usize) -> (Part, Option<usize>) {
        let count = self.count(at);
        let mut at = at + 4;
        let mut items = Vec::new();
        match count {
            Some(-1) => return (Part::Whole(b"null".to_vec()), Some(at)),
            Some(0..) => {}
            _ => return (Part::Lost, None),
        }
        while Some(items.len() as i64) < count {
            let Some((item, end)) = self.item(list, at) else { return (Part::Items(items, false), None) };
            items.push(item);
            at = end;
        }
        (Part::Items(items, true), Some(at))
    }

    /// A keyed item repeats its key inside itself, which lets reading pick up again after damage.
    fn keyed(&self, list: &'static Type, start: Option<usize>, reach: Range<usize>) -> (Part, Option<usize>) {
        if let Some(whole @ (_, Some(_))) = start.map(|start| self.list(list, start)) {
            return whole;
        }
        let (key_size, _) = list.entries().expect("a collection");
        let mut items = Vec::new();
        let mut keys = HashSet::new();
        let mut at = start.map_or(reach.start, |start| start + 4);
        let mut last_end = None;
        while at + key_size < reach.end {
            let key = &self.bytes[at..at + key_size];
            // An id of 0 is unset, and would match in any zeroed stretch.
            let is_expected = last_end.map_or(start.is_some_and(|start| at == start + 4), |end| end == at);
            let could_begin = is_expected || (key.iter().any(|&byte| byte != 0) && self.repeats_key(list, at, key));
            let item = if could_begin { self.item(list, at) } else { None };
            match item.filter(|(_, end)| *end <= reach.end) {
                // A prefab's objects repeat the level's ids.
                Some(_) if !keys.insert(key) => break,
                Some((item, end)) => {
                    items.push(item);
                    at = end;
                    last_end = Some(end);
                }
                None => {
                    // Damage that shortens an item leaves one that reads, followed by nothing that fits.
                    let fits = self.repeats_key(list, at, key)
                        || self.is_zeroed(&(at..at + ZEROED))
                        || at + ZEROED > reach.end;
                    if last_end == Some(at) && !fits && key_size == 4 {
                        items.pop();
                    }
                    at += 1;
                }
            }
        }
        (if items.is_empty() { Part::Lost } else { Part::Items(items, false) }, None)
    }

    /// A quick test before reading an item: is its key there a second time, where the item holds it?
    fn repeats_key(&self, list: &'static Type, at: usize, key: &[u8]) -> bool {
        let Type::Keyed { value, field, .. } = list else { return false };
        let record = match &**value {
            Type::Union(id) => self.bytes.get(at + key.len()).and_then(|&tag| id.variant(tag)),
            Type::Record(id) if self.bytes.get(at + key.len()) == Some(&1) => Some(id.get()),
            _ => None,
        };
        record.is_some_and(|record| {
            let first = at + key.len() + 1 + node::envelope_size(record);
            record.fields[0].key != *field || self.bytes.get(first..first + key.len()) == Some(key)
        })
    }
}
