//! A level's versions, wherever they are filed, and what it takes to keep another.

use foldhash::HashSet;

use super::{Level, Library};
use crate::base::error::Result;
use crate::base::{names, text};
use crate::codec::delta::Effort;
use crate::history::versions::{Header, Keeping, RingCopy, Series, Source, file};
use crate::history::whose::Standing;
use crate::history::{self, Owner, Snapshot, Store};
use crate::level::{DocumentFile, Role};

impl Library {
    /// The series under its id, its name, and the ids that it had before, whoever's they are.
    fn series_filed_for(&self, owner: &Owner, store: &Store) -> Result<Vec<Series>> {
        let ids = self.ledger().former_ids(owner).map(Some).chain([None]);
        let mut keys = vec![owner.key()];
        for key in ids.map(|id| Owner { id, ..owner.clone() }.key()) {
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        let mut all = Vec::new();
        for key in keys {
            all.extend(store.series(&key)?);
        }
        Ok(all)
    }

    /// Those in one store that are surely the level's.
    pub fn own_series(&self, owner: &Owner, store: &Store) -> Result<Vec<Series>> {
        let mut all = self.series_filed_for(owner, store)?;
        if !all.is_empty() {
            let claimant = self.claimant(owner)?;
            all.retain(|series| claimant.of_series(series) == Standing::Own);
        }
        let mut former = self.former_versions(owner, store)?;
        former.retain(Snapshot::is_own);
        for series in former.iter().filter_map(|one| Some(&one.version.as_ref()?.series)) {
            if all.iter().all(|own| own.folder != series.folder) {
                all.push(Series::read(series.folder.clone(), series.started)?);
            }
        }
        Ok(all)
    }

    fn former_versions(&self, owner: &Owner, store: &Store) -> Result<Vec<Snapshot>> {
        self.in_former_places(owner, |former| {
            Ok(store.series(&former.owner.key())?.into_iter().flat_map(|series| former.versions_in(series)).collect())
        })
    }

    /// Those in one store, judged, newest first.
    pub fn versions_in(&self, owner: &Owner, store: &Store) -> Result<Vec<Snapshot>> {
        let all = self.series_filed_for(owner, store)?;
        let mut versions = self.former_versions(owner, store)?;
        if !all.is_empty() {
            let claimant = self.claimant(owner)?;
            versions.extend(all.into_iter().flat_map(|series| claimant.versions_in(series)));
        }
        history::newest_first(&mut versions);
        Ok(versions)
    }

    /// Every version that is read without `--from`: the root's, and those that only the usual disk still has.
    pub fn versions_of(&self, owner: &Owner) -> Result<Vec<Snapshot>> {
        let mut all = self.versions_in(owner, &self.store)?;
        if let Some(disk) = self.usual_disk() {
            add_new(&mut all, self.versions_in(owner, disk).unwrap_or_default());
        }
        Ok(all)
    }

    pub fn versions(&self, level: &Level, store: &Store) -> Result<Vec<Snapshot>> {
        let owner = self.owner_of(level);
        if store.is_same(&self.store) { self.versions_of(&owner) } else { self.versions_in(&owner, store) }
    }

    /// Its autosaves, backups and versions in one list, newest first.
    pub fn all_history_of(&self, owner: &Owner) -> Result<Vec<Snapshot>> {
        let mut all = self.history_of(owner)?;
        all.extend(self.versions_of(owner).unwrap_or_default());
        history::newest_first(&mut all);
        Ok(all)
    }

    /// `None` where no version is kept: in a read-only root, and of what is not surely one level.
    pub fn keeping(&self, level: &Level, effort: Effort) -> Result<Option<Keeping>> {
        const LONGEST_NAME: usize = 200;
        // Metadata that cannot be read just now may hold another id.
        if self.root.is_read_only() || level.nested.is_some() || level.reading.files().any(DocumentFile::is_unavailable)
        {
            return Ok(None);
        }
        let owner = self.owner_of(level);
        let claimant = self.claimant(&owner)?;
        let kind = level.kind();
        let mut others = self.store.series(&owner.key())?;
        others.retain(|series| claimant.of_series(series) != Standing::Own);
        let mut ring = claimant.sift(self.store.autosaves(&owner)?);
        // A protected level gains no clear copy.
        ring.retain(|copy| {
            copy.doubt.is_none() && DocumentFile::by_ending(&copy.path).is_encrypted == level.is_protected()
        });
        let is_lost = |role| level.reading.document(role).is_some_and(|document| document.is_lost());
        let is_too_large = level.reading.main_file().is_some_and(|file| file.fault().is_some() && file.hash.is_none());
        // A document that a project names may be still to come, and its absence must not cost the others their history.
        let is_project_fit = || !is_lost(Role::Metadata) && !level.reading.files().any(DocumentFile::is_damaged);
        let is_fit = !is_lost(Role::Level) && !is_too_large && (kind.layout.has(Role::Level) || is_project_fit());
        Ok(Some(Keeping {
            root: self.root.path.clone(),
            level: level.path.clone(),
            key: owner.key(),
            header: Header {
                version: file::VERSION,
                kind: owner.kind.map(|kind| kind.name.to_owned()),
                id: owner.id.as_ref().map(ToString::to_string),
                name: text::clip(&level.name(), LONGEST_NAME),
                folder: names::to_text(&owner.folder),
                root: names::to_text(self.root.path.as_os_str()),
                shared: claimant.has_twin,
                encrypted: level.is_protected(),
            },
            others: others.into_iter().map(|series| series.folder).collect(),
            source: if is_fit { Source::of(kind, &level.reading) } else { None },
            ring: ring.into_iter().rev().map(|copy| RingCopy { path: copy.path, time: copy.time, kind }).collect(),
            effort,
            clock: self.clock,
        }))
    }
}

/// A version that lies on two disks is listed once.
pub(super) fn add_new(all: &mut Vec<Snapshot>, mut others: Vec<Snapshot>) {
    let identity =
        |snapshot: &Snapshot| snapshot.version.as_ref().map(|version| (version.name().time, version.name().hash));
    let known: HashSet<_> = if others.is_empty() { HashSet::default() } else { all.iter().map(identity).collect() };
    others.retain(|other| !known.contains(&identity(other)));
    all.extend(others);
    history::newest_first(all);
}
