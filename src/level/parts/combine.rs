//! Merging two sides of a document, and grafting chosen parts of one onto the other. Either way, nothing that the
//! result refers to is left behind.

use foldhash::{HashMap, HashSet};

use super::super::difference::{Difference, How, Spots};
use super::Scheme;
use super::compare::between;
use super::conflict::{Choices, Conflict};
use super::edit::Edit;
use super::links::{Id, Link, Links, Tie};
use super::place::Place;
use super::renumber::{Novelty, Renumbering};
use super::three_way::{Goal, Mark, Marks, Sides, ThreeWay};
use super::value::{Parted, Value};
use crate::codec::json::Index;

pub struct Combined {
    mine: Parted,
    edit: Edit,
    pub result: Parted,
    pub conflicts: Vec<Conflict>,
    /// What is in the result only because something else there needs it.
    pub needed: Vec<String>,
    /// The texts in what a graft has brought. Any of them may name a file.
    pub words: Vec<String>,
}

impl Combined {
    pub fn changes_something(&self) -> bool {
        !self.edit.is_keep()
    }

    /// The result, made from the JSON that my side is `stored` as, with its layout and its unknown keys.
    pub fn spelled_like(&self, stored: &Index) -> Vec<u8> {
        self.edit.applied(self.mine.top(), Value { index: stored, id: Index::TOP })
    }
}

fn links_of<'a>(scheme: &dyn Scheme, document: &'a Parted) -> Links<'a> {
    Links::of(scheme.links(document.role, document.top()))
}

/// `ids` holds what an earlier merge called their things, and gains what this one does. `file` names it in a conflict.
pub fn merge(
    scheme: &dyn Scheme,
    file: &str,
    [mine, theirs]: [&Parted; 2],
    base: Option<&Parted>,
    ids: &mut Renumbering,
    choices: &Choices,
) -> Combined {
    let (my_links, (their_links, base_links)) = rayon::join(
        || links_of(scheme, mine),
        || (links_of(scheme, theirs), base.map(|base| links_of(scheme, base)).unwrap_or_default()),
    );
    let known = ids.clone();
    if base.is_some() {
        let in_base: HashSet<_> = base_links.declarations().map(|link| known.here(&link.id).owned()).collect();
        let in_base: &HashSet<Id> = &in_base;
        let novelty =
            Novelty { in_mine: &|id| !in_base.contains(&id.owned()), in_theirs: &|id| !base_links.declares(id) };
        ids.extend(&base_links, &my_links, &their_links, &novelty);
    } else {
        let differences = between(scheme, theirs, mine);
        separate(
            ids,
            &my_links,
            &their_links,
            differences.iter().filter(|row| row.is_another_thing() || row.change == How::Removed),
        );
    }
    let (theirs, base) =
        rayon::join(|| ids.applied_to(theirs, &their_links), || base.map(|base| known.applied_to(base, &base_links)));
    let sides = Sides { base: base.as_ref().map(Parted::top), mine: Some(mine.top()), theirs: Some(theirs.top()) };
    Work::new(scheme, Goal::Merge(choices), file, mine, sides, my_links).finish(links_of(scheme, &theirs))
}

/// Renumbers those things of theirs whose id is that of another thing of mine, as these `rows` show.
fn separate<'r>(ids: &mut Renumbering, mine: &Links, theirs: &Links, rows: impl Iterator<Item = &'r Difference>) {
    let owners: HashMap<_, _> = rows.filter_map(|row| Some((row.whole?.old?, row.change))).collect();
    let is_taken = |id: &Id| match theirs.declaration(id).and_then(|link| owners.get(&link.owner.id)) {
        // A placed prefab's copies have ids too, and those are in no row.
        Some(How::Removed) => mine.declares(id),
        change => change.is_some(),
    };
    let novelty = Novelty { in_mine: &|id| is_taken(id) || !theirs.declares(id), in_theirs: &is_taken };
    ids.extend(&Links::default(), mine, theirs, &novelty);
}

/// How a row of a diff is taken back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    No,
    /// Just as the row has it.
    AsShown,
    /// The old thing is wanted. If another has its id now, that one stays.
    Thing,
}

/// Takes back the wanted `rows` of the diff from `then` to `now`. `ids` gains those that had to change.
pub fn graft(
    scheme: &dyn Scheme,
    [then, now]: [&Parted; 2],
    rows: &[(&Difference, Wanted)],
    ids: &mut Renumbering,
) -> Combined {
    let (my_links, their_links) = rayon::join(|| links_of(scheme, now), || links_of(scheme, then));
    let is_taken = |(row, wanted): &(&Difference, Wanted)| row.is_another_thing() && *wanted != Wanted::AsShown;
    let may_be_taken = rows.iter().filter(|one| is_taken(one) || one.0.change == How::Removed);
    separate(ids, &my_links, &their_links, may_be_taken.map(|(row, _)| *row));
    let then = ids.applied_to(then, &their_links);
    let their_links = links_of(scheme, &then);
    let sides = Sides { base: Some(now.top()), mine: Some(now.top()), theirs: Some(then.top()) };
    let mut work = Work::new(scheme, Goal::Graft, "", now, sides, my_links);
    // A counter never goes back: today's things would keep ids above it.
    for one @ (row, _) in rows.iter().filter(|(row, wanted)| *wanted != Wanted::No && !row.is_bookkeeping) {
        let whole = row.whole.filter(|_| is_taken(one));
        for spots in if whole.is_some() { whole.as_slice() } else { &row.spots } {
            match *spots {
                Spots { old: Some(old), .. } => work.choose(then.value(old)),
                Spots { new: Some(new), .. } => _ = work.my_marks.add(new, Mark::Chosen),
                _ => {}
            }
        }
        if let Some(list) = row.order.and_then(|spots| spots.old) {
            work.their_marks.add(list, Mark::Order);
        }
    }
    // What comes may have an id that my counter is behind. A counter that is looked at can only rise.
    if !work.brought.is_empty() {
        for counter in their_links.all.iter().filter(|link| link.tie == Tie::Counts) {
            work.their_marks.add(counter.spot.id, Mark::Needed);
        }
    }
    work.finish(their_links)
}

struct Work<'w, 'a> {
    scheme: &'w dyn Scheme,
    goal: Goal<'w>,
    file: &'w str,
    mine: &'a Parted,
    sides: Sides<'a>,
    my_links: Links<'a>,
    my_marks: Marks,
    their_marks: Marks,
    /// What a graft takes of theirs.
    brought: Vec<Value<'a>>,
    needed: Vec<String>,
}

impl<'w, 'a> Work<'w, 'a> {
    fn new(
        scheme: &'w dyn Scheme,
        goal: Goal<'w>,
        file: &'w str,
        mine: &'a Parted,
        sides: Sides<'a>,
        my_links: Links<'a>,
    ) -> Self {
        Self {
            scheme,
            goal,
            file,
            mine,
            sides,
            my_links,
            my_marks: Marks::default(),
            their_marks: Marks::default(),
            brought: Vec::new(),
            needed: Vec::new(),
        }
    }

    fn choose(&mut self, theirs: Value<'a>) {
        self.their_marks.add(theirs.id, Mark::Chosen);
        self.brought.push(theirs);
    }

    fn finish(mut self, their_links: Links<'a>) -> Combined {
        loop {
            let mut three_way = ThreeWay::new(self.scheme, self.goal, self.file, &self.my_marks, &self.their_marks);
            let edit = three_way.edit(&Place::top(self.mine.role), self.sides);
            let conflicts = three_way.conflicts;
            let mut result = self.mine.clone();
            if !edit.is_keep() {
                result = Parted::of_json(result.role, edit.applied(self.mine.top(), self.mine.top()));
                let links = links_of(self.scheme, &result);
                if self.mark_needs(&links, &their_links) | self.mark_cycles(&links, &their_links) {
                    continue;
                }
            }
            let texts = self.brought.iter().flat_map(|value| value.descendants()).filter_map(Value::text);
            let words: HashSet<_> = texts.map(String::from).collect();
            let words = words.into_iter().collect();
            return Combined { mine: self.mine.clone(), edit, result, conflicts, needed: self.needed, words };
        }
    }

    /// Marks what the `result` refers to and lacks, and what that refers to in turn. Says whether there was any.
    fn mark_needs(&mut self, result: &Links, theirs: &Links<'a>) -> bool {
        let lacking = result.dangling();
        let is_known = |id: &&Id| self.my_links.declares(id) || theirs.declares(id);
        let mut wanted: Vec<_> = lacking.into_iter().filter(is_known).map(Id::owned).collect();
        if wanted.is_empty() {
            return false;
        }
        // A side that removed a thing and left references to it has had its way.
        let mut excused: HashSet<_> = self.my_links.dangling().into_iter().map(Id::owned).collect();
        match self.goal {
            Goal::Merge(_) => excused.extend(theirs.dangling().into_iter().map(Id::owned)),
            Goal::Graft => {
                for link in self.brought.iter().flat_map(|value| theirs.inside(*value)) {
                    excused.remove(&link.id.owned());
                }
            }
        }
        wanted.retain(|id| !excused.contains(id));
        wanted.sort_by(|a, b| b.name.cmp(&a.name));
        let count = self.needed.len();
        while let Some(id) = wanted.pop() {
            let (links, marks) = if self.my_links.declares(&id) {
                (&self.my_links, &mut self.my_marks)
            } else {
                (theirs, &mut self.their_marks)
            };
            let Some(Link { owner, .. }) = links.declaration(&id) else { continue };
            if !marks.add(owner.id, Mark::Needed) {
                continue;
            }
            let name = self.scheme.label(&Place::top(self.mine.role), self.scheme.body(*owner)).name;
            self.needed.push(if name.is_empty() {
                format!("{} {}", id.group, id.name)
            } else {
                format!("{} \"{name}\"", id.group)
            });
            let further = links.inside(*owner).iter().filter(|link| link.is_use() && !result.declares(&link.id));
            wanted.extend(further.map(|link| link.id.owned()));
            if !self.my_links.declares(&id) {
                self.brought.push(*owner);
            }
        }
        self.needed.len() > count
    }

    /// Marks the parents that go round in a circle in the `result` and on neither side. Says whether there were any.
    fn mark_cycles(&mut self, result: &Links, theirs: &Links<'a>) -> bool {
        let cycles = result.in_cycles();
        if cycles.is_empty() {
            return false;
        }
        let old: HashSet<_> = self.my_links.in_cycles().into_iter().chain(theirs.in_cycles()).map(Id::owned).collect();
        let mut is_new = false;
        for id in cycles.into_iter().filter(|id| !old.contains(&Id::owned(id))) {
            is_new |= match (self.goal, self.my_links.parent_of(id), theirs.parent_of(id)) {
                (Goal::Merge(_), Some(mine), _) => self.my_marks.add(mine.spot.id, Mark::Contested),
                (Goal::Graft, _, Some(theirs)) => self.their_marks.add(theirs.spot.id, Mark::Chosen),
                _ => false,
            };
        }
        is_new
    }
}
