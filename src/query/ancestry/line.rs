//! A level's states from the oldest to the present, of which as few as possible are read.

use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;

use super::super::edition::{Edition, Reach};
use super::evidence::Traces;
use crate::history::versions::Scope;
use crate::history::{Snapshot, SnapshotType};
use crate::level::Role;
use crate::library::{Level, Library};

pub struct Line<'a> {
    library: &'a Library,
    my_edition: &'a Edition,
    pub their_edition: &'a Edition,
    pub mine: Arc<Traces>,
    pub theirs: Traces,
    /// The history may hold their saves too.
    is_shared: bool,
    /// Oldest first. The place after the last stands for the level as it is now.
    snapshots: Vec<Snapshot>,
    read: Vec<OnceLock<Option<Arc<Traces>>>>,
    /// The nearest that has been read, after its distance and its place. It is likely to be the base.
    nearest_read: Mutex<Option<(usize, usize, Edition)>>,
}

impl<'a> Line<'a> {
    pub fn of(library: &'a Library, level: &Level, [mine, theirs]: [&'a Edition; 2], is_shared: bool) -> Self {
        let mut snapshots = library.all_history_of(&library.owner_of(level)).unwrap_or_default();
        snapshots.retain(|one| one.doubt.is_none() && one.snapshot_type != SnapshotType::ConflictCopy);
        snapshots.reverse();
        // Whatever else is from the time of the versions is among them.
        let times = || snapshots.iter().filter(|one| one.version.is_some()).map(|one| one.time);
        if let Some((first, last)) = times().next().zip(times().next_back()) {
            snapshots.retain(|one| one.version.is_some() || one.time < first || one.time > last);
        }
        // The last version often has the level file as it is, which is at hand.
        let is_now = |last: &Snapshot| {
            let name = last.version.as_ref().map(|version| version.name());
            let own = mine.documents.get(&Role::Level).and_then(|file| file.hash);
            name.is_some_and(|name| Some(name.autosaved_hash) == own) && theirs.content(Role::Metadata).is_none()
        };
        let last_is_now = snapshots.last().is_some_and(is_now);
        let traces = |edition: &Edition| Traces::of(edition.prints(theirs));
        let (my_traces, their_traces) = rayon::join(|| traces(mine), || traces(theirs));
        let mut line = Self {
            library,
            my_edition: mine,
            their_edition: theirs,
            mine: Arc::new(my_traces),
            theirs: their_traces,
            is_shared,
            snapshots,
            read: Vec::new(),
            nearest_read: Mutex::new(None),
        };
        line.read.resize_with(line.snapshots.len(), OnceLock::new);
        if let Some(last) = line.read.last().filter(|_| last_is_now) {
            last.get_or_init(|| Some(line.mine.clone()));
        }
        line
    }

    fn now(&self) -> usize {
        self.snapshots.len()
    }

    pub fn position_of(&self, id: &str) -> Option<usize> {
        self.snapshots.iter().rposition(|one| one.version.is_some() && one.id() == id)
    }

    /// The last state that the `other` level has been in too, or else the one that it was copied with.
    pub fn meeting_with(&mut self, other: &Level) -> Option<usize> {
        let mut versions = self.library.versions_of(&self.library.owner_of(other)).unwrap_or_default();
        let hash = |one: &Snapshot| Some(one.version.as_ref()?.name().autosaved_hash);
        let theirs: foldhash::HashSet<_> = versions.iter().filter_map(hash).collect();
        if let Some(at) = self.snapshots.iter().rposition(|one| hash(one).is_some_and(|own| theirs.contains(&own))) {
            return Some(at);
        }
        let mut log = super::super::log::log(self.library, Some(&other.path)).ok()?.flatten();
        if !log.any(|logged| logged.record.verb == crate::disk::Verb::Copy) {
            return None;
        }
        let first = versions.pop()?;
        let at = self.snapshots.partition_point(|one| one.time < first.time);
        self.snapshots.insert(at, first);
        self.read.insert(at, OnceLock::new());
        Some(at)
    }

    pub fn describe(&self, at: usize) -> String {
        match self.snapshots.get(at) {
            Some(snapshot) => format!("{} ({})", snapshot.describe(self.library.clock), snapshot.id()),
            None => "the level as it is now".into(),
        }
    }

    /// One that lacks the metadata has that of the nearest which has it.
    pub fn edition(&self, at: usize, reach: Reach) -> Option<Edition> {
        let kind = self.my_edition.kind;
        let Some(snapshot) = self.snapshots.get(at) else { return Some(self.my_edition.clone()) };
        if let Ok(nearest) = self.nearest_read.lock()
            && let Some((_, _, edition)) = nearest.as_ref().filter(|(_, place, _)| *place == at)
            && snapshot.version.as_ref().is_some_and(|version| version.name().scope == Scope::Whole)
        {
            return Some(edition.clone());
        }
        let mut edition = Edition::of_snapshot(self.library, snapshot, kind, reach).ok()?;
        if edition.roles().contains(&Role::Metadata) && edition.content(Role::Metadata).is_none() {
            let has_it = |one: &&Snapshot| {
                one.only.is_none() && one.version.as_ref().is_none_or(|own| own.holds(Role::Metadata, kind))
            };
            let (earlier, later) = self.snapshots.split_at(at);
            let nearest = earlier.iter().rfind(has_it);
            // A later one's may hold changes of mine, so it only serves for comparing.
            let nearest = nearest.or(later.iter().find(has_it).filter(|_| reach < Reach::Everything));
            let file = nearest.and_then(|one| one.read(Role::Metadata, kind)).filter(|file| file.content.is_some());
            edition.documents.extend(file.map(|file| (Role::Metadata, file)));
        }
        Some(edition)
    }

    /// `None` for one that does not read.
    pub fn traces(&self, at: usize) -> Option<Arc<Traces>> {
        let Some(known) = self.read.get(at) else { return Some(self.mine.clone()) };
        if let Some(traces) = known.get() {
            return traces.clone();
        }
        // Reading may use every core, so it must not be waited for from one of them.
        let traces = self.read_traces(at).map(Arc::new);
        known.get_or_init(|| traces).clone()
    }

    fn read_traces(&self, at: usize) -> Option<Traces> {
        let edition = self.edition(at, Reach::Texts)?;
        let traces = Traces::of(edition.prints(self.their_edition));
        let distance = traces.distance(&self.theirs);
        if let Ok(mut nearest) = self.nearest_read.lock()
            && nearest.as_ref().is_none_or(|(own, place, _)| (distance, at) < (*own, *place))
        {
            *nearest = Some((distance, at, edition));
        }
        Some(traces)
    }

    pub fn distance(&self, at: usize) -> Option<usize> {
        let traces = self.traces(at)?;
        Some(traces.distance(&self.theirs) + if self.is_shared { traces.distance(&self.mine) } else { 0 })
    }

    /// The distance falls towards where the copies parted and rises after, so each round can narrow the search.
    fn nearest(&self) -> Option<usize> {
        const STRETCHES: usize = 4;
        let (mut first, mut last) = (0, self.now());
        loop {
            let mut samples: Vec<_> = (0..=STRETCHES).map(|step| first + (last - first) * step / STRETCHES).collect();
            samples.dedup();
            let (_, best) =
                samples.par_iter().enumerate().filter_map(|(place, &at)| Some((self.distance(at)?, place))).min()?;
            if last - first <= STRETCHES {
                return Some(samples[best]);
            }
            (first, last) = (samples[best.saturating_sub(1)], samples[(best + 1).min(STRETCHES)]);
        }
    }

    fn both_follow(&self, before: &Traces, after: &Traces) -> bool {
        self.theirs.follows(before, after, &self.mine)
            && (!self.is_shared || self.mine.follows(before, after, &self.theirs))
    }

    /// The nearest, or an earlier one if their copy lacks some of what led up to that.
    pub fn closest(&self) -> Option<usize> {
        const MOST_STEPS: usize = 16;
        const UNSURE_STEPS: usize = 3;
        let mut closest = self.nearest()?;
        let mut after = self.traces(closest)?;
        let mut unsure = 0;
        for at in (0..closest).rev().take(MOST_STEPS) {
            let Some(before) = self.traces(at) else { continue };
            if !self.both_follow(&before, &after) {
                (closest, unsure) = (at, 0);
            } else if self.theirs.surely_follows(&before, &after) && !self.is_shared || unsure == UNSURE_STEPS {
                break;
            } else if before.distance(&after) > 0 {
                unsure += 1;
            }
            after = before;
        }
        Some(closest)
    }

    /// Whether the `closest` is plainly a better base than one that was handed over.
    pub fn overrules(&self, closest: usize, handed: usize) -> bool {
        let Some(handed_over) = self.traces(handed) else { return false };
        if closest > handed {
            let follows = self.traces(closest).is_some_and(|later| self.both_follow(&handed_over, &later));
            return follows && self.distance(closest) < self.distance(handed);
        }
        // Their copy may have left by hand, before an export that went to someone else.
        let nearest = self.nearest().filter(|&nearest| nearest < handed).and_then(|nearest| self.traces(nearest));
        nearest.is_some_and(|earlier| self.theirs.predates(&earlier, &handed_over))
    }

    /// With nothing different before it, a state that equals one side may be from long after the two parted.
    pub fn can_be_trusted(&self, at: usize) -> bool {
        let (Some(traces), Some(first)) = (self.traces(at), self.traces(0)) else { return at > 0 };
        let equals_a_side = traces.distance(&self.mine) == 0 || (self.is_shared && traces.distance(&self.theirs) == 0);
        !equals_a_side || traces.distance(&first) > 0
    }

    /// Another level's copy would otherwise seem to have removed everything.
    pub fn is_related(&self, at: usize, was_handed_over: bool) -> bool {
        let Some((shared, all)) = self.traces(at).map(|traces| traces.share_in(&self.theirs)) else { return false };
        let id = |edition: &Edition| edition.kind.card(edition.content(Role::Metadata)?).id;
        let is_same_level =
            self.is_shared || (id(self.my_edition).is_some() && id(self.my_edition) == id(self.their_edition));
        match (was_handed_over, is_same_level) {
            (true, true) => true,
            (false, false) => shared * 2 >= all,
            _ => shared * 10 >= all,
        }
    }
}
