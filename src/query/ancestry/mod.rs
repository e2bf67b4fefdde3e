//! Finding the state that two copies of a level both started from.
//!
//! A base that is too early costs a needless conflict, or a part that comes twice. One that is too late makes my work
//! look like something that they removed. So wherever there is doubt, the earlier one is taken.

mod evidence;
mod line;

use std::collections::BTreeMap;
use std::path::Path;

use super::edition::{Edition, File, Reach, held_document};
use crate::disk::look::Hash;
use crate::history::ledger::{Event, Way};
use crate::history::versions::merges::{self, Merged};
use crate::level::pair;
use crate::level::parts::Renumbering;
use crate::library::{Level, Library};
use evidence::Traces;
use line::Line;

pub struct Base {
    pub edition: Edition,
    /// Finishes "The base is …".
    pub described: String,
    /// What an earlier merge called their things.
    pub ids: Renumbering,
}

/// What is known of how their copy came about.
#[derive(Clone, Copy)]
pub enum Lineage<'a> {
    /// It left this level at some point.
    Sent,
    /// Likewise, or this one left that: it is a level of the root.
    Copied(&'a Level),
    /// Both were this level's file, so its history may hold saves of either.
    Shared,
}

/// A state of which someone else is known to have had a copy.
struct Handover<'a> {
    at: usize,
    how: &'static str,
    /// Their very copy is known to have been in this state.
    was_theirs: bool,
    media: Option<&'a BTreeMap<String, Hash>>,
}

pub fn find(library: &Library, level: &Level, [mine, theirs]: [&Edition; 2], lineage: Lineage) -> Option<Base> {
    let mut line = Line::of(library, level, [mine, theirs], matches!(lineage, Lineage::Shared));
    let handovers = handovers(library, level, &mut line, lineage);
    let closest = line.closest();
    let handover =
        handovers.iter().filter(|one| line.distance(one.at).is_some()).min_by_key(|one| line.distance(one.at));
    let handover = handover.filter(|one| {
        closest.is_none_or(|closest| (one.was_theirs && closest < one.at) || !line.overrules(closest, one.at))
    });
    let at = handover.map(|one| one.at).or(closest).filter(|&at| handover.is_some() || line.can_be_trusted(at));
    let at = at.filter(|&at| line.is_related(at, handover.is_some()));
    if !matches!(lineage, Lineage::Shared)
        && let Some(earlier) = earlier_merge(library, level, &line, at)
    {
        return Some(earlier);
    }
    let at = at?;
    let mut edition = line.edition(at, Reach::Everything)?;
    if let Some(media) = handover.and_then(|one| one.media).filter(|_| edition.reach == Reach::Texts) {
        edition.know_media(media);
    }
    let how = handover.map_or("the closest to theirs in the history", |one| one.how);
    Some(Base { described: format!("{}, {how}", line.describe(at)), edition, ids: Renumbering::default() })
}

fn handovers<'a>(library: &'a Library, level: &Level, line: &mut Line, lineage: Lineage) -> Vec<Handover<'a>> {
    const LATEST: usize = 8;
    let mut all = Vec::new();
    match lineage {
        Lineage::Shared => return all,
        Lineage::Copied(other) => {
            all.extend(line.meeting_with(other).map(|at| Handover {
                at,
                how: "which both levels have been",
                was_theirs: true,
                media: None,
            }));
        }
        Lineage::Sent => {}
    }
    for event in library.ledger().about(&library.owner_of(level)).iter().rev() {
        if let Event::HandedOver { snapshot, way, media, .. } = event
            && all.len() < LATEST
            && let Some(at) = line.position_of(snapshot)
        {
            let how = if *way == Way::Exported { "which was exported" } else { "which was imported" };
            all.push(Handover { at, how, was_theirs: false, media: Some(media) });
        }
    }
    all.sort_by_key(|one| one.at);
    all
}

/// An earlier copy of theirs that was merged here, if this one is nearer to it than to the state `at`.
fn earlier_merge(library: &Library, level: &Level, line: &Line, at: Option<usize>) -> Option<Base> {
    let series = library.own_series(&library.owner_of(level), &library.store).ok()?;
    let usual = at.and_then(|at| line.traces(at)).unwrap_or_default();
    let mut best: Option<(usize, Base)> = None;
    for path in series.iter().flat_map(|series| merges::all_in(&series.folder)).rev() {
        let Some((about, documents)) = merges::read(&path) else { continue };
        if !line.mine.still_shows(&about.brought, &about.removed) {
            continue;
        }
        let edition = edition_of(level, &about, documents);
        let traces = Traces::of(edition.prints(line.their_edition));
        let distance = traces.distance_with_looks(&line.theirs);
        let is_nearer = distance == 0 || distance < usual.distance_with_looks(&line.theirs);
        if is_nearer && !line.theirs.takes_back(&usual, &traces) && best.as_ref().is_none_or(|(own, _)| distance < *own)
        {
            let when = library.clock.date_and_time(about.time);
            let described = format!("{} as it was merged on {when}", about.name);
            best = Some((distance, Base { edition, described, ids: Renumbering::from_pairs(about.ids) }));
        }
    }
    Some(best?.1)
}

fn edition_of(level: &Level, about: &Merged, documents: merges::Documents) -> Edition {
    let kind = level.kind();
    let mut edition = Edition::empty(&about.name, kind, Reach::Texts);
    for (path, bytes) in documents {
        match pair::role_of(&path).filter(|role| edition.roles().contains(role)) {
            Some(role) => _ = edition.documents.insert(role, held_document(kind, role, Path::new(&path), bytes)),
            None => _ = edition.files.insert(path, File::held(bytes)),
        }
    }
    if let Some(media) = &about.media {
        edition.know_media(media);
    }
    edition
}

/// Prints of a few of the parts that came between these two states, and of a few that went.
pub fn step_between(before: &Edition, after: &Edition) -> (Vec<u64>, Vec<u64>) {
    const FEW: usize = 64;
    let traces = |edition: &Edition| Traces::of(edition.prints(after));
    let (before, after) = rayon::join(|| traces(before), || traces(after));
    (after.only_here(&before).take(FEW).collect(), before.only_here(&after).take(FEW).collect())
}
