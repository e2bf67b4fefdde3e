//! A described kind's parts: counting them, and how they are compared and merged.

use indexmap::IndexMap;

use super::table;
use crate::base::text;
use crate::codec::Content;
use crate::codec::json::{Index, ValueId};
use crate::level::described::Pointer;
use crate::level::parts::{Identity, Label, Link, Place, Scheme, Sort, Treat, Value, usual};
use crate::level::{Checks, Difference, Facts, Inspection, Parts, Reading, Role};

struct Part {
    lists: Pointer,
    id: Option<&'static str>,
    noun: &'static str,
    counter: Option<Pointer>,
}

impl Part {
    /// A document's own members are never parts, but a bare list's items are.
    fn takes(&self, list: Value) -> bool {
        list.is_array() || (list.is_object() && list.id != Index::TOP)
    }

    fn lists_in<'a>(&self, index: &'a Index) -> impl Iterator<Item = Value<'a>> {
        self.lists.find(index).into_iter().map(|id| Value { index, id }).filter(|list| self.takes(*list))
    }
}

pub struct DescribedParts {
    parts: Vec<Part>,
    /// What parts point into by position.
    tables: Vec<Pointer>,
}

impl DescribedParts {
    pub fn of(parts: Vec<table::Part>, tables: Vec<Pointer>) -> Self {
        let part = |part: table::Part| Part {
            lists: part.lists.0,
            id: part.id.map(|id| &*id.leak()),
            noun: part.noun.map_or(Difference::OBJECT, |noun| noun.leak()),
            counter: part.counter,
        };
        Self { parts: parts.into_iter().map(part).collect(), tables }
    }

    fn part_at(&self, place: &Place, list: Value) -> Option<&Part> {
        self.parts.iter().find(|part| part.takes(list) && part.lists.leads_to(place))
    }

    /// How many it has of each noun.
    fn counts(&self, index: &Index) -> IndexMap<&'static str, usize> {
        let mut counts = IndexMap::new();
        for part in &self.parts {
            for list in part.lists_in(index) {
                *counts.entry(part.noun).or_default() += list.children().count();
            }
        }
        counts.retain(|_, count| *count > 0);
        counts
    }
}

impl Parts for DescribedParts {
    fn facts(&self, level: &Content) -> Facts {
        Facts { objects: level.index().map_or(0, |index| self.counts(index).values().sum()), ..Facts::default() }
    }
}

impl Checks for DescribedParts {
    fn inspect(&self, level: &Reading) -> Inspection {
        const MOST_LINES: usize = 12;
        let mut summary = Vec::new();
        for document in &level.documents {
            let Some((file, index)) = document.file().zip(document.content().and_then(|own| own.index())) else {
                continue;
            };
            let counts: Vec<_> = self.counts(index).iter().map(|(noun, count)| text::count(*count, noun)).collect();
            if !counts.is_empty() && summary.len() < MOST_LINES {
                summary.push(match level.documents.len() {
                    1 => counts.join(", "),
                    _ => format!("{}: {}", document.name_of(file), counts.join(", ")),
                });
            }
        }
        Inspection { summary, ..Inspection::default() }
    }
}

impl Scheme for DescribedParts {
    fn treat(&self, place: &Place, sides: &[Value]) -> Treat {
        let are_lists = sides.iter().all(|side| side.is_array());
        match sides.first().and_then(|side| self.part_at(place, *side)) {
            Some(part) if are_lists => {
                let id = part.id.filter(|key| usual::tells_apart(sides, key));
                Treat::Items(id.map_or(Identity::Likeness, Identity::Id), usual::order_of(sides))
            }
            _ => usual::treat(place, sides),
        }
    }

    fn sort(&self, place: &Place, value: Value) -> Sort {
        match self.part_at(place, value) {
            Some(part) => Sort::Things(part.noun),
            None if value.is_object() => Sort::Section,
            None if value.children().next().is_some_and(Value::is_object) => Sort::Section,
            None => Sort::Setting("setting"),
        }
    }

    fn label(&self, place: &Place, thing: Value) -> Label {
        let mut label = usual::label(place, thing);
        if label.name.is_empty() {
            let name = ["identifier", "__identifier", "eventType"].iter().find_map(|key| thing.get(key)?.text());
            label.name = name.unwrap_or_default().into_owned();
        }
        let Some(list) = place.outer() else { return label };
        let key = self.parts.iter().find(|part| part.lists.leads_to(list)).and_then(|part| part.id);
        label.own_id = key.and_then(|key| thing.get(key)?.word()).map(String::from);
        label.id = label.own_id.as_ref().map_or_else(|| place.to_string(), |id| format!("{list}[id {id}]"));
        label
    }

    fn links<'a>(&self, _role: Role, top: Value<'a>) -> Vec<Link<'a>> {
        let mut lists = Vec::new();
        for (number, part) in self.parts.iter().enumerate() {
            let Some(key) = part.id else { continue };
            let counters: Vec<_> = match &part.counter {
                Some(pointer) => pointer.find(top.index).into_iter().map(|id| Value { id, ..top }).collect(),
                None => top.children().filter(|one| one.number().is_some() && usual::is_counter(&one.key())).collect(),
            };
            for list in part.lists_in(top.index).filter(|list| list.is_array()) {
                let mut list = usual::List::new(number.to_string(), list, key);
                list.counters = counters.clone();
                lists.push(list);
            }
        }
        usual::links_in(&lists)
    }

    /// That holds where each table has only grown at its end.
    fn keeps_positions(&self, old: Value, new: Value) -> bool {
        let has_only_grown = |(then, now): (&ValueId, &ValueId)| {
            let (then, now) = (Value { id: *then, ..old }, Value { id: *now, ..new });
            if let Some((then, now)) = then.text().zip(now.text()) {
                return now.starts_with(&*then);
            }
            let mut items = now.children();
            then.children().all(|item| items.next().is_some_and(|own| own.same_as(item)))
        };
        self.tables.iter().all(|pointer| {
            let (then, now) = (pointer.find(old.index), pointer.find(new.index));
            then.len() <= now.len() && then.iter().zip(&now).all(has_only_grown)
        })
    }
}
