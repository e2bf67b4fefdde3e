//! Which child of one list or object is which of another's. The time it takes grows with their length and no faster.

use std::hash::Hash;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::value::Value;
use super::{Identity, Scheme, Treat, usual};

/// For each of the `new` ones, its place among the `old`.
pub fn pair(scheme: &dyn Scheme, treat: Treat, old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let mut matcher = Matcher::new(scheme, old, new);
    match treat {
        Treat::Items(Identity::Id(key), _) => {
            matcher.by_member(key);
            matcher.by_content();
        }
        Treat::Items(Identity::Ids(keys), _) => {
            matcher.by(|item| Some(keys.iter().map(|key| item.get(key).map(Value::meaning)).collect::<Vec<_>>()));
        }
        Treat::Items(Identity::Slot(key), _) => {
            matcher.by_member(key);
            matcher.by_content();
            matcher.by_likeness();
        }
        Treat::Items(Identity::Likeness, _) => {
            matcher.by_content();
            matcher.by_likeness();
        }
        Treat::Items(Identity::Equality, _) => matcher.by_content(),
        Treat::Cells => return (0..new.len()).map(Some).collect(),
        _ => matcher.by(|member| Some(member.key())),
    }
    matcher.pairs
}

/// Like [`pair`], for what two sides have each added. Those that are only alike are two things.
pub fn pair_additions(scheme: &dyn Scheme, treat: Treat, old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let mut matcher = Matcher::new(scheme, old, new);
    match treat {
        Treat::Items(Identity::Slot(key), _) => matcher.by_member(key),
        Treat::Items(Identity::Likeness, _) => {
            matcher.by_content();
            matcher.by_name();
        }
        _ => return pair(scheme, treat, old, new),
    }
    matcher.pairs
}

/// Whether those that are paired come in another order.
pub fn is_reordered(pairs: &[Option<usize>]) -> bool {
    !pairs.iter().flatten().is_sorted()
}

/// Of two members with one key only the last counts, as for most readers.
pub fn children_of(value: Option<Value>) -> Vec<Value> {
    let mut children: Vec<_> = value.into_iter().flat_map(Value::children).collect();
    if value.is_some_and(Value::is_object) {
        let last: HashMap<_, _> = children.iter().map(|child| (child.key(), child.id)).collect();
        if last.len() < children.len() {
            children.retain(|child| last[&child.key()] == child.id);
        }
    }
    children
}

struct Matcher<'s, 'a> {
    scheme: &'s dyn Scheme,
    old: &'s [Value<'a>],
    new: &'s [Value<'a>],
    pairs: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'s, 'a> Matcher<'s, 'a> {
    fn new(scheme: &'s dyn Scheme, old: &'s [Value<'a>], new: &'s [Value<'a>]) -> Self {
        Self { scheme, old, new, pairs: vec![None; new.len()], is_taken: vec![false; old.len()] }
    }

    fn join(&mut self, old: usize, new: usize) {
        if !self.is_taken[old] && self.pairs[new].is_none() {
            self.pairs[new] = Some(old);
            self.is_taken[old] = true;
        }
    }

    /// Those that have no partner yet, old and new.
    fn left(&self) -> (Vec<usize>, Vec<usize>) {
        let old: Vec<_> = (0..self.old.len()).filter(|&at| !self.is_taken[at]).collect();
        let new: Vec<_> = (0..self.new.len()).filter(|&at| self.pairs[at].is_none()).collect();
        if old.is_empty() || new.is_empty() { Default::default() } else { (old, new) }
    }

    /// Those that share a key are paired in their order.
    fn by<K: Hash + Eq>(&mut self, key: impl Fn(Value<'a>) -> Option<K>) {
        let (old, new) = self.left();
        let mut first = HashMap::default();
        let mut following = vec![None; self.old.len()];
        for &at in old.iter().rev() {
            if let Some(key) = key(self.old[at]) {
                following[at] = first.insert(key, Some(at)).flatten();
            }
        }
        for at in new {
            if let Some(waiting) = key(self.new[at]).and_then(|key| first.get_mut(&key))
                && let Some(partner) = *waiting
            {
                *waiting = following[partner];
                self.join(partner, at);
            }
        }
    }

    fn by_member(&mut self, key: &str) {
        let scheme = self.scheme;
        self.by(|item| Some(scheme.body(item).get(key)?.meaning()));
    }

    fn by_content(&mut self) {
        // Equal ends go first, so that of several equal items the right one is found to be missing.
        let (old, new) = self.left();
        let is_equal = |(old, new): &(&usize, &usize)| self.old[**old].bytes() == self.new[**new].bytes();
        let from_start = old.iter().zip(&new).take_while(is_equal);
        let from_end = old.iter().rev().zip(new.iter().rev()).take_while(is_equal);
        for (&old, &new) in from_start.chain(from_end).collect::<Vec<_>>() {
            self.join(old, new);
        }
        self.by(|item| Some(item.meaning()));
    }

    /// Pairs two that share a key which no other has.
    fn by_unique(&mut self, keys: impl Fn(Value<'a>) -> Vec<u64>) {
        let (old, new) = self.left();
        let holders = |places: &[usize], items: &[Value<'a>]| {
            let mut holders = HashMap::<u64, Option<usize>>::default();
            for &at in places {
                for key in keys(items[at]) {
                    holders.entry(key).and_modify(|holder| *holder = None).or_insert(Some(at));
                }
            }
            holders
        };
        let in_old = holders(&old, self.old);
        let in_new = holders(&new, self.new);
        let mut found: Vec<_> = in_new.iter().filter_map(|(key, new)| Some(((*in_old.get(key)?)?, (*new)?))).collect();
        found.sort_unstable();
        for (old, new) in found {
            self.join(old, new);
        }
    }

    fn by_name(&mut self) {
        let scheme = self.scheme;
        self.by_unique(|item| {
            Vec::from_iter(usual::name_of(scheme.body(item)).map(|name| xxh3_64_with_seed(name.as_bytes(), 0)))
        });
    }

    fn by_likeness(&mut self) {
        const FEWEST_FIELDS: usize = 3;
        let scheme = self.scheme;
        let gaps = self.gaps();
        self.by_name();
        self.by_unique(|item| {
            let fields = fields_of(scheme.body(item));
            let all = fields.iter().fold(0u64, |sum, field| sum.wrapping_add(*field));
            let all_but_one = fields.iter().map(|field| all.wrapping_sub(*field));
            if fields.len() < FEWEST_FIELDS { Vec::new() } else { all_but_one.collect() }
        });
        for (old, new) in gaps {
            self.within_gap(&old, &new);
        }
    }

    /// Those with no partner that follow the same pair, old and new.
    fn gaps(&self) -> Vec<(Vec<usize>, Vec<usize>)> {
        let mut gaps = Vec::new();
        let mut at = 0;
        while at < self.new.len() {
            let new: Vec<_> = (at..self.new.len()).take_while(|&at| self.pairs[at].is_none()).collect();
            if !new.is_empty() {
                let start = at.checked_sub(1).and_then(|before| self.pairs[before]).map_or(0, |before| before + 1);
                gaps.push(((start..self.old.len()).take_while(|&at| !self.is_taken[at]).collect(), new.clone()));
            }
            at += new.len() + 1;
        }
        gaps
    }

    /// The most alike go first. Only those at about the same place are compared.
    fn within_gap(&mut self, old: &[usize], new: &[usize]) {
        const REACH: usize = 8;
        if old.is_empty() {
            return;
        }
        let fields = |item: Value| fields_of(self.scheme.body(item));
        let old_fields: Vec<_> = old.iter().map(|&at| fields(self.old[at])).collect();
        let mut alike = Vec::new();
        for (place, &at) in new.iter().enumerate() {
            let own = fields(self.new[at]);
            let middle = place * old.len() / new.len();
            for other in middle.saturating_sub(REACH)..old.len().min(middle + REACH + 1) {
                let most = own.len().max(old_fields[other].len());
                let shared = own.iter().filter(|field| old_fields[other].binary_search(field).is_ok()).count();
                // A plain value has no fields, and is known only by its place.
                let is_alike = if most == 0 { old.len() == new.len() && other == place } else { 2 * shared >= most };
                if is_alike {
                    alike.push((most - shared, middle.abs_diff(other), old[other], at));
                }
            }
        }
        alike.sort_unstable();
        for (_, _, old, new) in alike {
            self.join(old, new);
        }
    }
}

/// A hash of each child with its key, sorted.
fn fields_of(item: Value) -> Vec<u64> {
    let field = |child: Value| xxh3_64_with_seed(child.key().as_bytes(), child.meaning());
    let mut fields: Vec<_> = item.children().map(field).collect();
    fields.sort_unstable();
    fields
}
