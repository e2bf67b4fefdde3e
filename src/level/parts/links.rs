//! The ids in a document, and what refers to them.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::value::Value;
use crate::codec::json::ValueId;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Id<'a> {
    /// What sort of thing has it.
    pub group: Cow<'static, str>,
    /// Where ids of that group are handed out more than once, as in each prefab: which of those it is.
    pub scope: Cow<'a, str>,
    pub name: Cow<'a, str>,
}

impl<'a> Id<'a> {
    pub fn new(group: &'static str, name: Cow<'a, str>) -> Self {
        Self::within(group, "", name)
    }

    pub fn within(group: &'static str, scope: impl Into<Cow<'a, str>>, name: Cow<'a, str>) -> Self {
        Self { group: group.into(), scope: scope.into(), name }
    }

    pub fn owned(&self) -> Id<'static> {
        Id { group: self.group.clone(), scope: self.scope.to_string().into(), name: self.name.to_string().into() }
    }
}

/// How an editor hands out the ids of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbering {
    Up,
    Down,
    /// At random or by its meaning, so that the same id on two sides is the same thing.
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tie {
    Declares(Numbering),
    Uses,
    /// A use that must never lead back to its owner.
    Parent,
    /// It is the next id to be handed out. The id's name is empty.
    Counts,
}

pub struct Link<'a> {
    pub id: Id<'a>,
    /// The value that spells it; or, if that is an object, the value whose key does.
    pub spot: Value<'a>,
    /// The thing that it lies in.
    pub owner: Value<'a>,
    pub tie: Tie,
}

impl<'a> Link<'a> {
    pub fn new(id: Id<'a>, spot: Value<'a>, owner: Value<'a>, tie: Tie) -> Self {
        Self { id, spot, owner, tie }
    }

    pub fn is_use(&self) -> bool {
        matches!(self.tie, Tie::Uses | Tie::Parent)
    }

    pub fn is_declaration(&self) -> bool {
        matches!(self.tie, Tie::Declares(_))
    }

    /// The bytes that spell it, with their quotes.
    pub fn span(&self) -> std::ops::Range<usize> {
        let Value { index, id } = self.spot;
        if self.spot.is_object() { index.key_span(id) } else { index.span(id) }
    }
}

/// One document's.
#[derive(Default)]
pub struct Links<'a> {
    /// In the order of the text.
    pub all: Vec<Link<'a>>,
    declared: HashMap<Id<'a>, usize>,
}

impl<'a> Links<'a> {
    pub fn of(mut all: Vec<Link<'a>>) -> Self {
        all.sort_by_key(|link| link.spot.id);
        let declarations = all.iter().enumerate().rev().filter(|(_, link)| link.is_declaration());
        Self { declared: declarations.map(|(at, link)| (link.id.clone(), at)).collect(), all }
    }

    pub fn declaration(&self, id: &Id) -> Option<&Link<'a>> {
        let declared: &HashMap<Id, usize> = &self.declared;
        Some(&self.all[*declared.get(id)?])
    }

    pub fn declares(&self, id: &Id) -> bool {
        self.declaration(id).is_some()
    }

    pub fn declarations(&self) -> impl Iterator<Item = &Link<'a>> {
        self.all.iter().filter(|link| link.is_declaration())
    }

    pub fn inside(&self, value: Value) -> &[Link<'a>] {
        let rest = &self.all[self.all.partition_point(|link| link.spot.id < value.id)..];
        &rest[..rest.partition_point(|link| value.holds(link.spot.id))]
    }

    /// The ids that are used and not declared.
    pub fn dangling(&self) -> HashSet<&Id<'a>> {
        self.all.iter().filter(|link| link.is_use() && !self.declares(&link.id)).map(|link| &link.id).collect()
    }

    /// Where the thing with this id names its parent.
    pub fn parent_of(&self, id: &Id) -> Option<&Link<'a>> {
        let owner = self.declaration(id)?.owner;
        self.inside(owner).iter().find(|link| link.tie == Tie::Parent && link.owner.id == owner.id)
    }

    /// The things that are among their own parents.
    pub fn in_cycles(&self) -> HashSet<&Id<'a>> {
        let mut first_reached_from = HashMap::<ValueId, usize>::default();
        let mut found = HashSet::default();
        let onward = |link: &&Link<'a>| self.parent_of(&link.id);
        for (start, first) in self.all.iter().enumerate().filter(|(_, link)| link.tie == Tie::Parent) {
            for link in std::iter::successors(Some(first), onward) {
                match first_reached_from.get(&link.spot.id) {
                    None => _ = first_reached_from.insert(link.spot.id, start),
                    Some(&earlier) if earlier == start && found.insert(&link.id) => {}
                    Some(_) => break,
                }
            }
        }
        found
    }
}
