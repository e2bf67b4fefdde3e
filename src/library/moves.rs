//! A level with no id is filed under its place. One that is moved by hand to another folder still has that history.
//!
//! It is known by its name, by its old place being empty, and by what it holds. The next change records it in the ledger.

use std::ffi::OsString;
use std::path::Path;
use std::sync::PoisonError;

use foldhash::HashMap;

use super::memory::{FormerPlace, Link};
use super::{Level, Library};
use crate::base::error::Result;
use crate::base::names;
use crate::disk::{Remark, look};
use crate::history::doubt::Doubt;
use crate::history::ledger::Event;
use crate::history::versions::keys_in;
use crate::history::whose::Claimant;
use crate::history::{self, Owner, Snapshot, Store};
use crate::level::{Document, Kind, Role, pair};

fn last_name(folder: &OsString) -> String {
    names::canonical(Path::new(folder).file_name().unwrap_or_default())
}

impl Library {
    fn vacated_places(&self) -> HashMap<String, Vec<OsString>> {
        let is_here = |within: &Path| self.level_at(&self.root.levels.join(within)).is_some();
        let mut folders = self.store.backed_up_folders_but(&is_here).unwrap_or_default();
        folders
            .extend(self.usual_disk().and_then(|disk| disk.backed_up_folders_but(&is_here).ok()).unwrap_or_default());
        for home in [&self.store.rings, &self.store.versions] {
            folders.extend(keys_in(home).unwrap_or_default().iter().map(|key| names::unescape(key)));
        }
        folders.retain(|folder| !is_here(folder.as_ref()));
        folders.sort();
        folders.dedup();
        let mut by_name = HashMap::<_, Vec<_>>::default();
        for folder in folders {
            by_name.entry(last_name(&folder)).or_default().push(folder);
        }
        by_name
    }

    pub fn former_places(&self, owner: &Owner) -> Vec<FormerPlace> {
        let Some(level) = self.level_at(&self.root.levels.join(&owner.folder)).filter(|_| owner.id.is_none()) else {
            return Vec::new();
        };
        let found = || self.memory.moves.found.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = found().get(&owner.key()) {
            return known.clone();
        }
        let places = self.find_former_places(owner, level);
        found().entry(owner.key()).or_insert(places).clone()
    }

    fn find_former_places(&self, owner: &Owner, level: &Level) -> Vec<FormerPlace> {
        let place = |folder, link| FormerPlace { owner: Owner { folder, ..owner.clone() }, link };
        let recorded = |owner: &Owner| {
            let is_its = |time| self.lives_of(owner).is_ok_and(|lives| lives.is_present(time));
            let folders = self.ledger().former_folders(owner).filter(|(_, time)| is_its(*time));
            folders.map(|(folder, time)| place(folder, Link::Recorded(time))).collect::<Vec<_>>()
        };
        let mut places = recorded(owner);
        let vacated = self.memory.moves.vacated.get_or_init(|| self.vacated_places());
        for folder in vacated.get(&last_name(&owner.folder)).into_iter().flatten() {
            let former = Owner { folder: folder.clone(), ..owner.clone() };
            if matches!(look::is_taken(&self.root.levels.join(folder)), Ok(false))
                && let Some(link) = self.link_between(&former, owner, level)
            {
                if link == Link::Proven {
                    places.extend(recorded(&former));
                }
                places.push(FormerPlace { owner: former, link });
            }
        }
        let within = Path::new(&owner.folder);
        if level.kind().layout.has_ending()
            && within.file_name().is_some_and(|name| name.eq_ignore_ascii_case(pair::LEVEL_FILE))
            && let Some(folder) = within.parent().filter(|folder| !folder.as_os_str().is_empty())
        {
            let owner = Owner { folder: history::folder_of(folder), id: None, kind: None };
            places.push(FormerPlace { owner, link: Link::ItsFolder });
        }
        places
    }

    /// All that is surely the level's under one place, newest first.
    fn filed_at(&self, owner: &Owner) -> Vec<Snapshot> {
        let Ok(claimant) = self.claimant(owner) else { return Vec::new() };
        let mut all = Vec::new();
        for store in [Some(&self.store), self.usual_disk()].into_iter().flatten() {
            all.extend(claimant.sift(store.filed_under(owner).unwrap_or_default()));
            let series = store.series(&owner.key()).unwrap_or_default();
            all.extend(series.into_iter().flat_map(|series| claimant.versions_in(series)));
        }
        all.retain(Snapshot::is_own);
        history::newest_first(&mut all);
        all
    }

    fn link_between(&self, former: &Owner, owner: &Owner, level: &Level) -> Option<Link> {
        const NEWEST: usize = 4;
        let theirs = self.filed_at(former);
        let last = theirs.iter().map(Snapshot::filed_at).max()?;
        let own = self.filed_at(owner);
        // Two that had copies at the same time are two levels.
        if own.iter().any(|one| one.filed_at() < last) {
            return None;
        }
        let kind = level.kind();
        let documents = &level.reading.documents;
        let present = |document: &Document| document.file()?.bytes().ok();
        let first_here = |document: &Document| own.last()?.read(document.key(), kind)?.bytes().ok();
        let is_continued = |copy: &Snapshot| {
            continues(copy, kind, documents, &present)
                || (!own.is_empty() && continues(copy, kind, documents, &first_here))
        };
        Some(if theirs.iter().take(NEWEST).any(is_continued) { Link::Proven } else { Link::Possible })
    }

    fn former_claimant(&self, place: &FormerPlace) -> Result<Claimant<'_>> {
        let until = if let Link::Recorded(time) = place.link { Some(time) } else { None };
        Ok(Claimant { until, ..self.claimant(&place.owner)? })
    }

    /// What `read` finds for each of a level's former places, with the doubt that the place has.
    pub(super) fn in_former_places(
        &self,
        owner: &Owner,
        read: impl Fn(&Claimant) -> Result<Vec<Snapshot>>,
    ) -> Result<Vec<Snapshot>> {
        let mut all = Vec::new();
        for place in self.former_places(owner) {
            let mut found = read(&self.former_claimant(&place)?)?;
            found.retain(Snapshot::is_own);
            for snapshot in found.iter_mut().filter(|_| place.link == Link::Possible) {
                snapshot.doubt = Some(Doubt::MayHaveMoved);
            }
            all.extend(found);
        }
        Ok(all)
    }

    /// The paths of the snapshots in `store` that levels here have brought along from elsewhere.
    pub(super) fn brought_along(&self, store: &Store) -> foldhash::HashSet<std::path::PathBuf> {
        let mut paths = foldhash::HashSet::default();
        for owner in self.levels.iter().map(Level::owner).filter(|owner| !self.former_places(owner).is_empty()) {
            let all = match store.is_same(&self.store) {
                true => self.all_history_of(&owner),
                false => self.history_in(&owner, store),
            };
            let all = all.unwrap_or_default().into_iter().chain(self.versions_in(&owner, store).unwrap_or_default());
            paths.extend(all.filter(Snapshot::is_own).map(|one| one.path));
        }
        paths
    }

    /// Has the ledger record where the level at `path` has come from, if that is news.
    pub fn remark_on_move(&self, path: &Path) -> Option<Remark> {
        let owner = self.owner_of(self.level_at(path)?);
        let mut events = Vec::new();
        for place in self.former_places(&owner).iter().filter(|place| place.link == Link::Proven) {
            let from = names::to_text(&place.owner.folder);
            events.push(Event::Moved { level: owner.key(), from, time: self.clock.now() });
        }
        if events.is_empty() { None } else { Some(self.ledger().remark(move |_| events.clone())) }
    }
}

/// Whether most of the `documents` that `copy` has are the same in the level, or are what is left of them after a cut.
fn continues(
    copy: &Snapshot,
    kind: &'static Kind,
    documents: &[Document],
    bytes_now: &dyn Fn(&Document) -> Option<Vec<u8>>,
) -> bool {
    const FEW: usize = 16;
    // Metadata such as `{}` is the same in any two levels.
    let telling = documents.iter().filter(|document| document.role != Role::Metadata || !kind.layout.has(Role::Level));
    let mut compared = 0;
    let mut alike = 0;
    for document in telling.take(FEW) {
        let Some(then) = copy.read(document.key(), kind).and_then(|file| file.bytes().ok()) else { continue };
        compared += 1;
        if bytes_now(document).is_some_and(|now| then.starts_with(&now) && now.len() * 4 >= then.len()) {
            alike += 1;
        }
    }
    alike * 2 > compared
}
