//! The game's stored types, read once from `bullet-hero.schema`.
//!
//! The schema is part of the program, so a mistake in it is a panic that every test would meet.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use super::limits::{Bound, Limit, Rule};

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema::parse(include_str!("bullet-hero.schema")));

#[derive(Clone, Debug)]
pub enum Type {
    Bool,
    Int(Int),
    F32,
    Text,
    Guid,
    DateTime,
    FrameSpan,
    ModificationKey,
    Modification,
    Record(RecordId),
    Union(UnionId),
    List(Box<Type>),
    Pairs {
        key: Box<Type>,
        value: Box<Type>,
    },
    /// `field` of each value repeats its key.
    Keyed {
        key: Box<Type>,
        value: Box<Type>,
        field: &'static str,
    },
}

impl Type {
    /// The stored size of a type that always has the same.
    pub fn width(&self) -> Option<usize> {
        Some(match self {
            Self::Bool => 1,
            Self::Int(int) => int.width,
            Self::F32 => 4,
            Self::DateTime => 8,
            Self::FrameSpan => 9,
            Self::ModificationKey => 12,
            Self::Guid => 16,
            _ => return None,
        })
    }

    /// For a collection: the size of the key before each item, and the items' type.
    pub fn entries(&self) -> Option<(usize, &Type)> {
        match self {
            Self::List(item) => Some((0, item)),
            Self::Pairs { key, value } | Self::Keyed { key, value, .. } => Some((key.width()?, value)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Int {
    pub width: usize,
    pub signed: bool,
}

impl Int {
    pub const I32: Self = Self { width: 4, signed: true };

    pub fn range(self) -> std::ops::RangeInclusive<i64> {
        let values = 1i64 << (8 * self.width);
        if self.signed { -values / 2..=values / 2 - 1 } else { 0..=values - 1 }
    }

    pub fn read(self, bytes: &[u8]) -> i64 {
        let raw = bytes[..self.width].iter().rev().fold(0, |value, &byte| value << 8 | i64::from(byte));
        let unused = 64 - 8 * self.width;
        if self.signed { raw << unused >> unused } else { raw }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct RecordId(usize);

impl RecordId {
    #[inline]
    pub fn get(self) -> &'static Record {
        &SCHEMA.records[self.0]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct UnionId(usize);

impl UnionId {
    #[inline]
    pub fn variant(self, tag: u8) -> Option<&'static Record> {
        let schema = &*SCHEMA;
        schema.unions[self.0].get(usize::from(tag)).map(|id| &schema.records[id.0])
    }

    #[cfg(test)]
    pub fn variants(self) -> impl Iterator<Item = &'static Record> {
        SCHEMA.unions[self.0].iter().map(|id| id.get())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Domain {
    pub name: &'static str,
    pub generation: i64,
}

#[derive(Debug, Default)]
pub struct Record {
    pub name: &'static str,
    /// In blob order: the base's first.
    pub fields: Vec<Field>,
    /// How many of `fields` are the base's. JSON has those last.
    pub inherited: usize,
    /// Keys that JSON carries after the record's own, and a blob does not.
    pub constants: Vec<(&'static str, &'static str)>,
    pub domain: Option<Domain>,
    /// Its tag, if it belongs to a union.
    pub tag: Option<u8>,
    /// For stepping over it: each field whose size varies, after so many bytes of those whose size does not.
    pub varying: Vec<(usize, Type)>,
    pub fixed_tail: usize,
}

impl Record {
    /// The record of a domain at one generation, or else the newest generation known.
    pub fn of_domain(name: &str, generation: i64) -> Result<&'static Self, i64> {
        let known = || SCHEMA.domains.iter().filter(move |(domain, _)| domain.name == name);
        match known().find(|(domain, _)| domain.generation == generation) {
            Some((_, id)) => Ok(id.get()),
            None => Err(known().map(|(domain, _)| domain.generation).max().unwrap_or(0)),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Field {
    pub key: &'static str,
    pub ty: Type,
    /// As the schema spells it.
    pub default: &'static str,
    /// `default` in blob form, once it has been needed.
    pub encoded_default: OnceLock<Vec<u8>>,
    pub limit: Option<Limit>,
    /// It is a list of keyframes, of which a frame may have one.
    pub is_track: bool,
}

#[derive(Default)]
struct Schema {
    records: Vec<Record>,
    unions: Vec<Vec<RecordId>>,
    domains: Vec<(Domain, RecordId)>,
}

type Names = HashMap<&'static str, Type>;

impl Schema {
    fn parse(source: &'static str) -> Self {
        let lines = || source.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let mut schema = Self::default();
        let names = declared_names(lines());
        let enums: Enums = lines().filter_map(declared_enum).collect();
        let record_id = |name: &str| match names[name] {
            Type::Record(id) => id,
            _ => panic!("{name} is not a record"),
        };
        for line in lines() {
            let words: Vec<_> = line.split_ascii_whitespace().collect();
            match words[..] {
                _ if line.starts_with(' ') => {
                    schema.records.last_mut().expect("a record is open").add(&words, &names, &enums)
                }
                ["record", name, "extends", _] | ["record", name] => {
                    schema.records.push(Record { name, ..Record::default() })
                }
                ["record", record, "domain", name, "generation", generation] => {
                    let domain = Domain { name, generation: generation.parse().expect("a generation") };
                    schema.domains.push((domain, record_id(record)));
                    schema.records.push(Record { name: record, domain: Some(domain), ..Record::default() });
                }
                ["union", _, ":", ref variants @ ..] => {
                    let in_tag_order = variants.chunks(2).enumerate().all(|(tag, pair)| pair[0].parse() == Ok(tag));
                    assert!(in_tag_order, "tags count from 0: {line}");
                    schema
                        .unions
                        .push(variants.chunks(2).map(|pair| record_id(pair[1].trim_end_matches(','))).collect());
                }
                _ => {}
            }
        }
        for (tag, id) in schema.unions.iter().flat_map(|variants| (0..).zip(variants)) {
            schema.records[id.0].tag = Some(tag);
        }
        for (name, base) in lines().filter_map(|line| line.strip_prefix("record ")?.split_once(" extends ")) {
            let base = schema.records[record_id(base).0].fields.clone();
            schema.records[record_id(name).0].inherit(base);
        }
        for Record { fields, varying, fixed_tail, .. } in &mut schema.records {
            for Field { ty, .. } in fields {
                match ty.width() {
                    Some(width) => *fixed_tail += width,
                    None => varying.push((std::mem::take(fixed_tail), ty.clone())),
                }
            }
        }
        schema.set_limits();
        schema
    }

    fn set_limits(&mut self) {
        let is_keyframe = |record: &Record| {
            let has = |key| record.fields.iter().any(|field| field.key == key);
            has("f") && !has("name")
        };
        let keyframes: Vec<_> = self.records.iter().map(is_keyframe).collect();
        let rules = Rule::all();
        for Record { name, fields, .. } in &mut self.records {
            for field in fields {
                field.is_track = match field.ty.entries() {
                    Some((_, Type::Record(id))) => keyframes[id.0],
                    Some((_, Type::Union(id))) => keyframes[self.unions[id.0][0].0],
                    _ => false,
                };
                if let Some(rule) = rules.iter().rfind(|rule| rule.is_for(name, field.key, field.is_track)) {
                    field.limit = Some(rule.limit.clone());
                }
            }
        }
    }
}

type Enums = HashMap<&'static str, Limit>;

fn declared_enum(line: &'static str) -> Option<(&'static str, Limit)> {
    let (head, values) = line.strip_prefix("enum ")?.split_once(" : ")?;
    let (name, _) = head.split_once(' ')?;
    let choices = values.split(' ').filter_map(|word| word.parse().ok()).collect();
    Some((name, Limit { bound: Bound::Choices(choices), noun: name }))
}

fn declared_names(lines: impl Iterator<Item = &'static str>) -> Names {
    let int = |width, signed| Type::Int(Int { width, signed });
    let mut names = Names::from([
        ("bool", Type::Bool),
        ("u8", int(1, false)),
        ("i8", int(1, true)),
        ("i16", int(2, true)),
        ("i32", int(4, true)),
        ("u32", int(4, false)),
        ("f32", Type::F32),
        ("string", Type::Text),
        ("version", Type::Text),
        ("guid", Type::Guid),
        ("datetime", Type::DateTime),
        ("FrameSpan", Type::FrameSpan),
        ("ModificationKey", Type::ModificationKey),
        ("Modification", Type::Modification),
        // A stand-in until `Record::inherit` finds the base's field.
        ("inherited", Type::Bool),
    ]);
    let mut records = (0..).map(RecordId);
    let mut unions = (0..).map(UnionId);
    for line in lines.filter(|line| !line.starts_with(' ')) {
        let mut words = line.split(' ');
        let keyword = words.next();
        let name = words.next().expect("a declaration has a name");
        let ty = match keyword {
            Some("id" | "enum") => words.next().map(|width| names[width].clone()),
            Some("union") => unions.next().map(Type::Union),
            Some("record") => records.next().map(Type::Record),
            _ => None,
        };
        names.extend(ty.map(|ty| (name, ty)));
    }
    names
}

impl Record {
    fn add(&mut self, words: &[&'static str], names: &Names, enums: &Enums) {
        let limit = words.get(1).and_then(|ty| enums.get(ty)).cloned();
        let [key, ty, "=", default] = *words else { panic!("not a field: {words:?}") };
        if ty == "const" {
            return self.constants.push((key, default));
        }
        let named = |name: &str| Box::new(names[name].clone());
        let ty = match ty.split(['<', ',', '>']).collect::<Vec<_>>()[..] {
            ["list" | "array", item, ""] => Type::List(named(item)),
            ["pairs", key, value, ""] => Type::Pairs { key: named(key), value: named(value) },
            ["keyed", key, value, field, ""] => Type::Keyed { key: named(key), value: named(value), field },
            _ => names[ty].clone(),
        };
        self.fields.push(Field { key, ty, default, encoded_default: OnceLock::new(), limit, is_track: false });
    }

    fn inherit(&mut self, base: Vec<Field>) {
        self.inherited = base.len();
        for own in std::mem::replace(&mut self.fields, base) {
            match self.fields.iter_mut().find(|field| field.key == own.key) {
                Some(field) => field.default = own.default,
                None => self.fields.push(own),
            }
        }
    }
}
