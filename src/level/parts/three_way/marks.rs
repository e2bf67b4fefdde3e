//! The values of one side that are not to be treated as usual.

use std::collections::BTreeSet;

use super::super::value::Value;
use crate::codec::json::{self, ValueId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// On their side it is taken, and on mine it is removed.
    Chosen,
    /// Something in the result refers to it, so it has to be there.
    Needed,
    /// Only one side has changed it, but that cannot go with the other's changes.
    Contested,
    /// A list whose order is taken.
    Order,
}

#[derive(Default)]
pub struct Marks(BTreeSet<(ValueId, Mark)>);

impl Marks {
    /// Whether it is new.
    pub fn add(&mut self, value: ValueId, mark: Mark) -> bool {
        self.0.insert((value, mark))
    }

    pub fn is(&self, value: Value, mark: Mark) -> bool {
        self.0.contains(&(value.id, mark))
    }

    fn inside(&self, value: Value) -> impl Iterator<Item = Mark> {
        self.0.range((value.id, Mark::Chosen)..).take_while(move |(id, _)| value.holds(*id)).map(|(_, mark)| *mark)
    }

    /// On the value itself, or on anything in it.
    pub fn any_in(&self, value: Value) -> bool {
        self.inside(value).next().is_some()
    }

    pub fn has_in(&self, value: Value, mark: Mark) -> bool {
        self.inside(value).any(|own| own == mark)
    }

    /// Whether it is chosen, or all that it holds is.
    pub fn covers(&self, value: Value) -> bool {
        self.is(value, Mark::Chosen)
            || (self.any_in(value) && value.children().all(|child| self.is(child, Mark::Chosen)))
    }

    /// The value with only what is marked in it, and what that cannot do without.
    pub fn marked_part(&self, value: Value) -> Vec<u8> {
        if self.is(value, Mark::Chosen) || self.is(value, Mark::Needed) || !value.is_container() {
            return value.bytes().into();
        }
        let mut children = Vec::new();
        for child in value.children().filter(|child| self.any_in(*child) || !child.is_container()) {
            let key = if value.is_object() { json::quoted(&child.key()) + ":" } else { String::new() };
            children.push([key.as_bytes(), &self.marked_part(child)].concat());
        }
        let bytes = value.bytes();
        [&bytes[..1], &children.join(&b','), &bytes[bytes.len() - 1..]].concat()
    }
}
