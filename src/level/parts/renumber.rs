//! Two editors hand out the same next ids. Their new things get other ones, wherever those are written.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::links::{Id, Link, Links, Numbering, Tie};
use super::value::{Parted, Value};

use crate::codec::json::{self, Index, ValueId};

/// What their ids are called here.
#[derive(Clone, Debug, Default)]
pub struct Renumbering {
    names: HashMap<Id<'static>, String>,
    /// Those that were handed out just now.
    fresh: Vec<Id<'static>>,
}

/// Which things each side has made since they parted.
pub struct Novelty<'n> {
    pub in_mine: &'n dyn Fn(&Id) -> bool,
    pub in_theirs: &'n dyn Fn(&Id) -> bool,
}

impl Renumbering {
    pub fn from_pairs(pairs: impl IntoIterator<Item = (Id<'static>, String)>) -> Self {
        Self { names: pairs.into_iter().collect(), fresh: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub fn pairs(&self) -> Vec<(Id<'static>, String)> {
        self.names.iter().map(|(id, name)| (id.clone(), name.clone())).collect()
    }

    /// Each id that was handed out just now, and its new name.
    pub fn fresh(&self) -> impl Iterator<Item = (&Id<'static>, &str)> {
        self.fresh.iter().map(|id| (id, self.names[id].as_str()))
    }

    fn name_of<'s>(&'s self, id: &Id<'s>) -> Option<&'s str> {
        let names: &HashMap<Id, String> = &self.names;
        names.get(id).map(String::as_str)
    }

    pub(super) fn here<'s>(&'s self, id: &Id<'s>) -> Id<'s> {
        Id { name: self.name_of(id).map_or(id.name.clone(), Cow::Borrowed), ..id.clone() }
    }

    /// Adds their new things: under the id of an equal one of mine, or under a fresh one where theirs is taken.
    pub(super) fn extend(&mut self, base: &Links, mine: &Links, theirs: &Links, new: &Novelty) {
        let their_new = new_things(theirs, new.in_theirs);
        if their_new.is_empty() {
            return;
        }
        let given: HashSet<_> = self.names.keys().map(|id| self.here(id).owned()).collect();
        let twins = self.twins(&new_things(mine, new.in_mine), &their_new, [mine, theirs], new);
        let mut free = FreeIds::beyond([base, mine, theirs], &given);
        // They keep the order in which they were handed out.
        let mut declared: Vec<_> = their_new.iter().flat_map(|thing| &thing.declared).collect();
        declared.sort_by_key(|link| link.id.name.parse::<i64>().map_or(0, i64::unsigned_abs));
        for link in declared {
            let is_taken = || mine.declares(&link.id) || given.contains(&link.id.owned());
            match twins.get(&link.id) {
                Some(twin) if twin.name == link.id.name => {}
                Some(twin) => _ = self.names.insert(link.id.owned(), twin.name.to_string()),
                None if is_taken() && self.name_of(&link.id).is_none() => {
                    self.names.insert(link.id.owned(), free.take(link));
                    self.fresh.push(link.id.owned());
                }
                None => {}
            }
        }
    }

    /// For each id of a new thing of theirs that is equal to a new one of mine, in what it refers to as well, my id.
    fn twins<'a>(
        &self,
        my_new: &[Thing<'_, 'a>],
        their_new: &[Thing<'_, 'a>],
        [mine, theirs]: [&Links<'a>; 2],
        new: &Novelty,
    ) -> HashMap<Id<'a>, Id<'a>> {
        let is_blank_in_mine = |link: &Link| (new.in_mine)(&link.id) && mine.declares(&link.id);
        let is_blank_in_theirs = |link: &Link| (new.in_theirs)(&link.id) && theirs.declares(&link.id);
        let mut by_content = HashMap::<u64, BTreeMap<&str, &Thing>>::default();
        for thing in my_new {
            let spelling = |link: &Link| is_blank_in_mine(link).then(String::new);
            by_content.entry(signature(thing.value, mine, spelling)).or_default().insert(thing.name(), thing);
        }
        let mut pairs = Vec::new();
        for thing in their_new.iter().filter(|_| !my_new.is_empty()) {
            let spelling = |link: &Link| {
                if is_blank_in_theirs(link) { Some(String::new()) } else { self.name_of(&link.id).map(Into::into) }
            };
            if let Some(equal) = by_content.get_mut(&signature(thing.value, theirs, spelling))
                && let Some(twin) = equal.remove(thing.name()).or_else(|| Some(equal.pop_first()?.1))
            {
                pairs.push((theirs.inside(thing.value), mine.inside(twin.value)));
            }
        }
        // Two equal children of different parents are two children.
        loop {
            let both = || pairs.iter().flat_map(|(theirs, mine)| theirs.iter().zip(*mine));
            let declared = both().filter(|(theirs, _)| theirs.is_declaration());
            let twins: HashMap<_, _> = declared.map(|(theirs, mine)| (theirs.id.clone(), mine.id.clone())).collect();
            let agrees = |(theirs, mine): (&Link, &Link)| {
                !is_blank_in_theirs(theirs) || twins.get(&theirs.id).is_some_and(|twin| twin.name == mine.id.name)
            };
            let count = pairs.len();
            pairs.retain(|(theirs, mine)| theirs.iter().zip(*mine).all(agrees));
            if pairs.len() == count {
                return twins;
            }
        }
    }

    /// The document with every id by its name here, and its counters above those. Each value keeps its number.
    pub(super) fn applied_to(&self, document: &Parted, links: &Links) -> Parted {
        let mut highest = HashMap::<(&str, &str), i64>::default();
        for (id, number) in self.names.iter().filter_map(|(id, name)| Some((id, name.parse::<i64>().ok()?))) {
            highest.entry((&id.group, &id.scope)).and_modify(|own| *own = number.max(*own)).or_insert(number);
        }
        let mut spellings = BTreeMap::<ValueId, (&Link, String)>::new();
        let mut counters = HashMap::<ValueId, i64>::default();
        for link in &links.all {
            if link.tie != Tie::Counts {
                spellings.extend(self.name_of(&link.id).map(|name| (link.spot.id, (link, name.to_owned()))));
            } else if let Some(&used) = highest.get(&(&*link.id.group, &*link.id.scope)) {
                let next = counters.entry(link.spot.id).or_insert(link.spot.number().unwrap_or_default() as i64);
                *next = (*next).max(used.saturating_add(1));
                spellings.insert(link.spot.id, (link, next.to_string()));
            }
        }
        if spellings.is_empty() {
            return document.clone();
        }
        let text = document.json();
        Parted::of_json(document.role, respelled(text, 0..text.len(), spellings.into_values()))
    }
}

/// The `range` of the text with these links, which come in its order, under other names.
fn respelled<'l, 'a: 'l>(
    text: &[u8],
    range: std::ops::Range<usize>,
    names: impl Iterator<Item = (&'l Link<'a>, String)>,
) -> Vec<u8> {
    let mut out = Vec::with_capacity(range.len() + 64);
    let mut copied = range.start;
    for (link, name) in names {
        let span = link.span();
        // A thing's key lies before it.
        let Some(before) = text.get(copied..span.start) else { continue };
        out.extend_from_slice(before);
        let is_number = text[span.start] != b'"' && name.parse::<i64>().is_ok();
        out.extend_from_slice(if is_number { name } else { json::quoted(&name) }.as_bytes());
        copied = span.end;
    }
    out.extend_from_slice(&text[copied..range.end]);
    out
}

/// The same for two things that are equal once their ids are spelled so.
fn signature(thing: Value, links: &Links, spelling: impl Fn(&Link) -> Option<String>) -> u64 {
    let names = links.inside(thing).iter().filter_map(|link| Some((link, spelling(link)?)));
    Index::of(respelled(thing.index.text(), thing.index.span(thing.id), names)).meaning(Index::TOP)
}

/// A thing with the new ids that it declares.
struct Thing<'l, 'a> {
    value: Value<'a>,
    declared: Vec<&'l Link<'a>>,
}

impl<'l> Thing<'l, '_> {
    fn name(&self) -> &'l str {
        &self.declared[0].id.name
    }
}

fn new_things<'l, 'a>(links: &'l Links<'a>, is_new: &dyn Fn(&Id) -> bool) -> Vec<Thing<'l, 'a>> {
    let mut things = BTreeMap::new();
    for link in links.declarations().filter(|link| link.tie != Tie::Declares(Numbering::Never) && is_new(&link.id)) {
        things.entry(link.owner.id).or_insert(Thing { value: link.owner, declared: Vec::new() }).declared.push(link);
    }
    things.into_values().collect()
}

/// Hands out ids that no side has had.
struct FreeIds {
    /// The lowest and the highest number of each group.
    ranges: HashMap<String, (i64, i64)>,
    words: HashSet<String>,
}

impl FreeIds {
    fn beyond(sides: [&Links; 3], given: &HashSet<Id>) -> Self {
        let mut free = Self { ranges: HashMap::default(), words: HashSet::default() };
        for link in sides.iter().flat_map(|side| &side.all) {
            match link.tie {
                Tie::Counts => free.note_number(&link.id.group, link.spot.number().unwrap_or_default() as i64 - 1),
                Tie::Declares(Numbering::Never) => {}
                _ => free.note(&link.id),
            }
        }
        for id in given {
            free.note(id);
        }
        free
    }

    fn note(&mut self, id: &Id) {
        match id.name.parse() {
            Ok(number) => self.note_number(&id.group, number),
            Err(_) if self.words.contains(&*id.name) => {}
            Err(_) => _ = self.words.insert(id.name.to_string()),
        }
    }

    fn note_number(&mut self, group: &str, number: i64) {
        match self.ranges.get_mut(group) {
            Some((lowest, highest)) => (*lowest, *highest) = (number.min(*lowest), number.max(*highest)),
            None => _ = self.ranges.insert(group.to_owned(), (number.min(0), number.max(0))),
        }
    }

    fn take(&mut self, link: &Link) -> String {
        let (lowest, highest) = self.ranges.get(&*link.id.group).copied().unwrap_or_default();
        let number =
            if link.tie == Tie::Declares(Numbering::Down) { lowest.checked_sub(1) } else { highest.checked_add(1) };
        if let Some(number) = number.filter(|_| link.id.name.parse::<i64>().is_ok()) {
            self.note_number(&link.id.group, number);
            return number.to_string();
        }
        let mut numbered = (2..).map(|number| format!("{}-{number}", link.id.name));
        numbered.find(|name| self.words.insert(name.clone())).expect("the numbers never run out")
    }
}
