//! Finds the whole parts of damaged JSON.

use std::cell::Cell;
use std::collections::HashSet;

use memchr::memmem;
use serde::de::IgnoredAny;

use super::section::{Part, Section, section_of};
use crate::codec::json;
use crate::kinds::bullet_hero::codec::from_json::Whole;
use crate::kinds::bullet_hero::codec::from_json::reader::measure;
use crate::kinds::bullet_hero::codec::payload::record_at;
use crate::kinds::bullet_hero::codec::schema::{Field, Record, Type};
use crate::kinds::bullet_hero::codec::{Root, node};

pub fn read(bytes: &[u8], root: Root) -> Option<Section> {
    let damaged = DamagedJson { text: json::without_bom(bytes), reached: Cell::new(0) };
    let (record, start) = match damaged.envelope(0) {
        Some((generation, start)) => (record_at(root.domain(), generation).ok()?, Some(start)),
        // The generations of metadata share their first members, and 1 opens in every build.
        None => (record_at(root.domain(), 1).ok()?, None),
    };
    damaged.section(record, start, 0, damaged.text.len()).map(|(section, _)| section)
}

/// Each method reads at an offset, and gives the offset after what it read.
struct DamagedJson<'a> {
    text: &'a [u8],
    /// The end of the last run of things with ids. No later list is looked for among them.
    reached: Cell<usize>,
}

/// Whole items as they are spelled, with their ids if they have any.
#[derive(Default)]
struct Run {
    items: Vec<Vec<u8>>,
    ids: Vec<u128>,
}

impl DamagedJson<'_> {
    fn skip_space(&self, at: usize) -> usize {
        self.text.len() - self.text[at..].trim_ascii_start().len()
    }

    fn expect(&self, at: usize, pieces: &[&str]) -> Option<usize> {
        pieces.iter().try_fold(at, |at, piece| {
            let at = self.skip_space(at);
            self.text[at..].starts_with(piece.as_bytes()).then_some(at + piece.len())
        })
    }

    fn parse<T: serde::de::DeserializeOwned>(&self, at: usize) -> Option<(T, usize)> {
        let mut stream = serde_json::Deserializer::from_slice(&self.text[at..]).into_iter();
        Some((stream.next()?.ok()?, at + stream.byte_offset()))
    }

    /// `{"g":N,"v":{`.
    fn envelope(&self, at: usize) -> Option<(i64, usize)> {
        let (Whole(generation), at) = self.parse(self.expect(at, &["{", "\"g\"", ":"])?)?;
        Some((generation, self.expect(at, &[",", "\"v\"", ":", "{"])?))
    }

    /// Where the value begins, for each `"key":` from `from` to `until`.
    fn values_of(&self, key: &str, from: usize, until: usize) -> Vec<usize> {
        let quoted = json::quoted(key);
        let found = memmem::find_iter(self.text.get(from..until).unwrap_or_default(), &quoted);
        found.filter_map(|offset| self.expect(from + offset + quoted.len(), &[":"])).collect()
    }

    /// A number counts only if something shows that it had no more digits.
    fn ends_cleanly(&self, end: usize) -> bool {
        !self.text[end - 1].is_ascii_digit() || matches!(self.text.get(self.skip_space(end)), Some(b',' | b'}' | b']'))
    }

    /// Reads a section whose members begin at `start`, if its beginning survives, and picks up again
    /// between `from` and `until`. Gives its end too, if it has one. `None`: a newer generation is in it.
    fn section(
        &self,
        record: &'static Record,
        start: Option<usize>,
        from: usize,
        until: usize,
    ) -> Option<(Section, Option<usize>)> {
        let mut section = Section::empty(record);
        let mut stop = match start {
            Some(start) => self.members(&mut section, start, until, Care::Lenient)?,
            None => Stop::Damage(from),
        };
        section.is_whole = start.is_some() && matches!(stop, Stop::End(_)) && section.parts.iter().all(is_sound);
        for (index, field) in record.fields.iter().enumerate() {
            if let (Stop::Damage(from), Part::Lost) = (stop, &section.parts[index]) {
                stop = self.resume(&mut section, index, field, from, until)?;
            }
        }
        Some((section, if let Stop::End(end) = stop { Some(end) } else { None }))
    }

    /// Looks past the damage for one lost member, and reads on from it.
    fn resume(
        &self,
        section: &mut Section,
        index: usize,
        field: &'static Field,
        from: usize,
        until: usize,
    ) -> Option<Stop> {
        let from = from.max(self.reached.get());
        let until = self.next_section(&section.record.fields[index + 1..], from, until);
        if let Some(record) = section_of(field) {
            let start = self.values_of(field.key, from, until).into_iter().find_map(|at| self.envelope(at));
            let is_known =
                |(generation, _): &(i64, usize)| record.domain.is_some_and(|domain| domain.generation == *generation);
            if start.as_ref().is_some_and(|start| !is_known(start)) {
                return None;
            }
            let (inner, end) =
                self.section(record, start.map(|(_, at)| at), start.map_or(from, |(_, at)| at), until)?;
            if inner.parts.iter().any(|part| !matches!(part, Part::Lost)) {
                section.parts[index] = Part::Section(inner);
            }
            return Some(Stop::Damage(end.unwrap_or(from)));
        }
        if let Type::Keyed { .. } = field.ty {
            // Things with ids are told by their own shape, even when the list's beginning is gone.
            let (items, end) = self.more_items(&field.ty, Run::default(), from, until);
            if !items.is_empty() {
                let began = self.values_of(field.key, from, until).into_iter().filter_map(|at| self.expect(at, &["["]));
                let is_all = began.take(1).any(
                    |at| matches!(self.run(&field.ty, at, Care::Strict), (run, Stop::End(_)) if run.items.len() == items.len()),
                );
                section.parts[index] = Part::Items(items, is_all);
                return Some(Stop::Damage(end.unwrap_or(from)));
            }
        }
        // A key such as "name" occurs in many records. It is ours if the section's end follows from it.
        for at in self.values_of(field.key, from, until).into_iter().take(64) {
            let mut trial = Section::empty(section.record);
            let key_start = memmem::rfind(&self.text[..at], json::quoted(field.key).as_bytes())?;
            if let Some(end @ Stop::End(_)) = self.members(&mut trial, key_start, until, Care::Strict)
                && trial
                    .parts
                    .iter()
                    .skip(index)
                    .zip(&section.record.fields[index..])
                    .all(|(part, field)| is_present(part, field))
            {
                for (part, found) in section.parts.iter_mut().zip(trial.parts).skip(index) {
                    *part = found;
                }
                return Some(end);
            }
        }
        Some(Stop::Damage(from))
    }

    /// Where the first of these later sections begins. Nothing past it belongs to an earlier one.
    fn next_section(&self, later: &'static [Field], from: usize, until: usize) -> usize {
        let starts = later
            .iter()
            .filter(|field| section_of(field).is_some())
            .flat_map(|field| self.values_of(field.key, from, until));
        starts.filter(|&at| self.envelope(at).is_some()).min().unwrap_or(until)
    }

    /// Reads members in a row.
    fn members(&self, section: &mut Section, mut at: usize, until: usize, care: Care) -> Option<Stop> {
        loop {
            if let Some(end) = self.expect(at, &["}", "}"]) {
                return Some(Stop::End(end));
            }
            let key_start = self.expect(at, &[","]).unwrap_or(at);
            let key = self.parse::<String>(key_start).and_then(|(key, end)| Some((key, self.expect(end, &[":"])?)));
            let Some((key, value)) = key else { return Some(Stop::Damage(at)) };
            let fields = &section.record.fields;
            let Some(index) = fields.iter().position(|field| field.key == key) else {
                let whole =
                    self.parse::<IgnoredAny>(value).filter(|(_, end)| care == Care::Lenient && self.ends_cleanly(*end));
                let member =
                    whole.map(|(_, end)| &self.text[key_start..end]).filter(|member| str::from_utf8(member).is_ok());
                let Some(member) = member else { return Some(Stop::Damage(at)) };
                section.unknown.push(member.to_vec());
                at = key_start + member.len();
                continue;
            };
            let until = || self.next_section(&fields[index + 1..], value, until);
            let (part, end) = self.member(&fields[index], value, until, care)?;
            section.parts[index] = part;
            match end {
                Some(end) => at = end,
                None => return Some(Stop::Damage(value)),
            }
        }
    }

    fn member(
        &self,
        field: &'static Field,
        at: usize,
        until: impl Fn() -> usize,
        care: Care,
    ) -> Option<(Part, Option<usize>)> {
        if let (Some(record), Some((generation, start))) = (section_of(field), self.envelope(at)) {
            let record = record_at(record.domain?.name, generation).ok()?;
            return self
                .section(record, Some(start), start, until())
                .map(|(section, end)| (Part::Section(section), end));
        }
        if let (Type::List(_) | Type::Keyed { .. }, Some(start)) = (&field.ty, self.expect(at, &["["])) {
            return Some(match self.run(&field.ty, start, care) {
                (run, Stop::End(end)) => (Part::Items(run.items, true), Some(end)),
                (run, Stop::Damage(at)) if care == Care::Lenient && matches!(field.ty, Type::Keyed { .. }) => {
                    let (items, end) = self.more_items(&field.ty, run, at, until());
                    (Part::Items(items, false), end)
                }
                (run, Stop::Damage(_)) => (Part::Items(run.items, false), None),
            });
        }
        Some(
            match measure(&self.text[at..], &field.ty)
                .map(|(length, ..)| at + length)
                .filter(|&end| self.ends_cleanly(end))
            {
                Some(end) => (Part::Whole(self.text[at..end].to_vec()), Some(end)),
                None => (Part::Lost, None),
            },
        )
    }

    /// Reads items in a row.
    fn run(&self, list: &'static Type, mut at: usize, care: Care) -> (Run, Stop) {
        let (key_size, ty) = list.entries().expect("a collection");
        let mut run = Run::default();
        loop {
            if let Some(end) = self.expect(at, &["]"]) {
                return (run, Stop::End(end));
            }
            let start = self.skip_space(self.expect(at, &[","]).unwrap_or(at));
            match measure(&self.text[start..], ty) {
                Some((length, noticed, payload))
                    if self.ends_cleanly(start + length) && !(care == Care::Strict && noticed.is_incomplete()) =>
                {
                    at = start + length;
                    run.items.push(self.text[start..at].to_vec());
                    if let Type::Keyed { field, .. } = list {
                        run.ids.extend(node::key_of(ty, &payload, field, key_size).map(node::key_number));
                    }
                }
                _ => return (run, Stop::Damage(at)),
            }
        }
    }

    /// Adds the whole items of a keyed list that lie past the damage. Gives the list's end, if it is found.
    fn more_items(
        &self,
        list: &'static Type,
        before: Run,
        mut at: usize,
        until: usize,
    ) -> (Vec<Vec<u8>>, Option<usize>) {
        let mut items = before.items;
        let mut ids = HashSet::<_>::from_iter(before.ids);
        let Type::Keyed { value, .. } = list else { return (items, None) };
        let opener = if matches!(**value, Type::Union(_)) { b'[' } else { b'{' };
        if !items.is_empty() {
            self.reached.set(at);
        }
        while let Some(start) =
            self.text.get(at..until).and_then(|rest| memchr::memchr(opener, rest)).map(|offset| at + offset)
        {
            let could_begin_item = could_begin(value, self.text[start + 1..].trim_ascii_start());
            let (run, stop) = if could_begin_item {
                self.run(list, start, Care::Strict)
            } else {
                (Run::default(), Stop::Damage(start))
            };
            let (Stop::End(end) | Stop::Damage(end)) = stop;
            at = end.max(start + 1);
            if run.items.is_empty() {
                continue;
            }
            // A prefab holds objects too: they are followed by its own members, or repeat the level's ids.
            let in_prefab = ["\"idctr\"", "\"objs\""].iter().any(|key| self.expect(end, &[",", key]).is_some());
            if in_prefab || !run.ids.into_iter().all(|id| ids.insert(id)) {
                break;
            }
            items.extend(run.items);
            self.reached.set(end);
            if let Stop::End(end) = stop {
                return (items, Some(end));
            }
        }
        (items, None)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Care {
    Lenient,
    /// It may be in the wrong record, so it stops at any doubt, and an item has every member of its type and no other.
    Strict,
}

#[derive(Clone, Copy)]
enum Stop {
    /// After the closing bracket.
    End(usize),
    /// After the last thing that read whole.
    Damage(usize),
}

/// A quick look at what follows an opening bracket, since a large level has a million of them.
fn could_begin(ty: &Type, text: &[u8]) -> bool {
    let is_key = |key: &str| text.get(1..).and_then(|text| text.strip_prefix(key.as_bytes())?.first()) == Some(&b'"');
    match ty {
        Type::Record(id) if id.get().domain.is_some() => is_key("g") || is_key("v"),
        Type::Record(id) => id.get().fields.iter().any(|field| is_key(field.key)) || is_key("type"),
        _ => text.first().is_some_and(|&byte| byte == b'"' || byte.is_ascii_digit()),
    }
}

fn is_sound(part: &Part) -> bool {
    !matches!(part, Part::Items(_, false))
}

fn is_present(part: &Part, field: &Field) -> bool {
    !matches!(part, Part::Lost) || field.default == "null"
}
