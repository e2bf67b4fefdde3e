//! What differs between two JSON documents, field by field.

use std::collections::HashMap;

use crate::base::text;
use crate::codec::json::{Index, ValueId};
use crate::level::Difference;
use crate::level::difference::How;

pub fn between(old: &Index, new: &Index) -> Vec<Difference> {
    let mut comparison = Comparison { old, new, found: Vec::new() };
    comparison.compare("", Some(Index::TOP), Some(Index::TOP));
    comparison.found
}

struct Comparison<'a> {
    old: &'a Index,
    new: &'a Index,
    found: Vec<Difference>,
}

impl Comparison<'_> {
    fn compare(&mut self, place: &str, before: Option<ValueId>, after: Option<ValueId>) {
        let (old, new) = (self.old, self.new);
        let shown = |index: &Index, value_id| text::clip(&index.shown(value_id), 60);
        let (change, detail) = match (before, after) {
            (None, None) => return,
            (None, Some(after)) => (How::Added, shown(new, after)),
            (Some(before), None) => (How::Removed, shown(old, before)),
            (Some(before), Some(after)) if old.meaning(before) == new.meaning(after) => return,
            (Some(before), Some(after)) if old.is_object(before) && new.is_object(after) => {
                return self.members(place, before, after);
            }
            (Some(before), Some(after)) if old.is_array(before) && new.is_array(after) && !is_tuple(old, before) => {
                return self.items(place, before, after);
            }
            (Some(before), Some(after)) => (How::Changed, format!("{} → {}", shown(old, before), shown(new, after))),
        };
        let id = place.trim_start_matches('.').to_owned();
        self.found.push(Difference { change, group: "field", id, name: String::new(), detail, count: 1 });
    }

    fn members(&mut self, place: &str, before: ValueId, after: ValueId) {
        let mut unmatched: HashMap<_, _> = self.old.members(before).collect();
        for (key, value) in self.new.members(after) {
            self.compare(&format!("{place}.{key}"), unmatched.remove(&key), Some(value));
        }
        for (key, value) in self.old.members(before).filter(|(key, _)| unmatched.contains_key(key)) {
            self.compare(&format!("{place}.{key}"), Some(value), None);
        }
    }

    /// An equal end is set aside first, so that one item put in the middle is one difference.
    fn items(&mut self, place: &str, before: ValueId, after: ValueId) {
        let (mut old, mut new): (Vec<_>, Vec<_>) =
            (self.old.children(before).collect(), self.new.children(after).collect());
        while old.last().zip(new.last()).is_some_and(|(a, b)| self.old.meaning(*a) == self.new.meaning(*b)) {
            old.pop();
            new.pop();
        }
        for at in 0..old.len().max(new.len()) {
            self.compare(&format!("{place}[{at}]"), old.get(at).copied(), new.get(at).copied());
        }
    }
}

/// A point or a colour reads best whole.
fn is_tuple(index: &Index, list: ValueId) -> bool {
    (1..=4).contains(&index.children(list).count()) && index.children(list).all(|item| index.number(item).is_some())
}
