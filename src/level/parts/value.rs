//! A document as the engine sees it, and one value in it.

use std::borrow::Cow;
use std::sync::Arc;

use super::super::Role;
use crate::codec::Content;
use crate::codec::json::{Index, ValueId};

/// A document's JSON in the one form that its kind writes: a blob and its JSON give the same.
#[derive(Clone)]
pub struct Parted {
    pub role: Role,
    text: Text,
}

#[derive(Clone)]
enum Text {
    Made(Arc<Index>),
    /// It has an index already.
    Read(Arc<Content>),
}

impl Parted {
    /// The key that marks a thing which lacks most of its members. No text with it is ever written.
    pub const ABRIDGED: &str = "levelkeep: abridged";
    pub fn of_json(role: Role, json: Vec<u8>) -> Self {
        Self { role, text: Text::Made(Arc::new(Index::of(json))) }
    }

    pub fn of_content(role: Role, content: &Arc<Content>) -> Self {
        match content.index() {
            Some(_) => Self { role, text: Text::Read(content.clone()) },
            None => Self::of_json(role, content.json().into_owned()),
        }
    }

    pub fn index(&self) -> &Index {
        match &self.text {
            Text::Made(index) => index,
            Text::Read(content) => content.index().expect("it was taken for its index"),
        }
    }

    pub fn json(&self) -> &[u8] {
        self.index().text()
    }

    pub fn top(&self) -> Value<'_> {
        self.value(Index::TOP)
    }

    pub fn value(&self, id: ValueId) -> Value<'_> {
        Value { index: self.index(), id }
    }
}

#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub index: &'a Index,
    pub id: ValueId,
}

impl<'a> Value<'a> {
    fn other(self, id: ValueId) -> Self {
        Self { id, ..self }
    }

    pub fn bytes(self) -> &'a [u8] {
        self.index.value(self.id)
    }

    pub fn key(self) -> Cow<'a, str> {
        self.index.key(self.id).unwrap_or_default()
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.index.children(self.id).map(move |id| self.other(id))
    }

    pub fn get(self, key: &str) -> Option<Self> {
        Some(self.other(self.index.member(self.id, key)?))
    }

    pub fn at(self, keys: &[&str]) -> Option<Self> {
        keys.iter().try_fold(self, |value, key| value.get(key))
    }

    /// What lies at `keys`; nothing if that is absent.
    pub fn children_at(self, keys: &[&str]) -> impl Iterator<Item = Self> + use<'a> {
        self.at(keys).into_iter().flat_map(Self::children)
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        self.index.string(self.id)
    }

    /// A string's text or a number's digits, as an id may be either.
    pub fn word(self) -> Option<Cow<'a, str>> {
        if self.index.is_number(self.id) { Some(String::from_utf8_lossy(self.bytes())) } else { self.text() }
    }

    pub fn number(self) -> Option<f64> {
        self.index.number(self.id)
    }

    pub fn is_object(self) -> bool {
        self.index.is_object(self.id)
    }

    pub fn is_array(self) -> bool {
        self.index.is_array(self.id)
    }

    pub fn is_container(self) -> bool {
        self.index.is_container(self.id)
    }

    pub fn is_null(self) -> bool {
        self.bytes() == b"null"
    }

    pub fn holds(self, inner: ValueId) -> bool {
        self.index.holds(self.id, inner)
    }

    pub fn meaning(self) -> u64 {
        self.index.meaning(self.id)
    }

    /// Whatever their spacing, key order and escapes.
    pub fn same_as(self, other: Value) -> bool {
        self.bytes() == other.bytes() || self.meaning() == other.meaning()
    }

    /// Its start, on one line.
    pub fn shown(self) -> String {
        self.index.shown(self.id)
    }

    /// All of it, on one line.
    pub fn compact(self) -> String {
        let mut compact = Vec::with_capacity(self.bytes().len());
        crate::codec::json::minify(&self.index.strict_value(self.id), &mut compact);
        String::from_utf8_lossy(&compact).into_owned()
    }

    /// Itself and all that it holds.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.index.value_ids_in(self.id).map(move |id| self.other(id))
    }
}
