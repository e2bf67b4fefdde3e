//! Whose a snapshot is. Everything that lists, restores, moves or removes snapshots asks here.

use std::sync::Arc;

use super::doubt::Doubt;
use super::ledger::{Event, Ledger};
use super::lives::Lives;
use super::provenance::Provenance;
use super::{Owner, Snapshot, SnapshotType, Store, times};
use crate::base::clock::Time;
use crate::base::names;
use crate::history::versions::Series;
use crate::kinds;
use crate::level::document::Key;
use crate::level::{Holds, LevelId, pair};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Own,
    /// It is listed, and restored only when the user picks it.
    Doubtful(Doubt),
    Foreign,
}

/// A level, with all that it takes to judge a snapshot for it.
pub struct Claimant<'a> {
    pub owner: Owner,
    /// Another level has the same id, and so the same ring.
    pub has_twin: bool,
    pub lives: Lives,
    /// For a place that the level has left, up to when it lay there.
    pub until: Option<Time>,
    /// The root's own.
    pub store: &'a Store,
    pub ledger: &'a Ledger,
}

impl Claimant<'_> {
    pub fn whose(&self, snapshot: &Snapshot) -> Standing {
        let standing = match snapshot.snapshot_type {
            SnapshotType::ConflictCopy | SnapshotType::GameCopy => return Standing::Own,
            _ if !self.was_here_at(snapshot.filed_at()) => Standing::Foreign,
            SnapshotType::Autosave => self.of_autosave(snapshot),
            SnapshotType::Version => {
                snapshot.version.as_ref().map_or(Standing::Foreign, |one| self.of_series(&one.series))
            }
            SnapshotType::Backup => self.of_backup(snapshot, &snapshot.provenance()),
        };
        match standing {
            Standing::Own if times::is_future(snapshot.time, self.store.clock) => {
                Standing::Doubtful(Doubt::InTheFuture)
            }
            Standing::Own if self.was_undone(snapshot) => Standing::Doubtful(Doubt::Undone),
            standing => standing,
        }
    }

    /// A level with no id that is moved takes along what is filed under its place.
    fn was_here_at(&self, time: Time) -> bool {
        self.owner.id.is_some()
            || (self.until.is_none_or(|until| time <= until)
                && Some(time) > self.ledger.move_away(&self.owner, self.until))
    }

    /// Those of `snapshots` that are not foreign, each with its doubt.
    pub fn sift(&self, mut snapshots: Vec<Snapshot>) -> Vec<Snapshot> {
        if self.owner.kind.is_some_and(|kind| kind.layout.project().is_some() && kinds::is_called_like_a_pair(kind)) {
            // From when the folder was taken for a pair.
            for autosave in snapshots.iter_mut().filter(|one| one.only.is_some()) {
                autosave.only = Some(Key::data(pair::LEVEL_FILE));
            }
        }
        let judged = |snapshot: Snapshot| match self.whose(&snapshot) {
            Standing::Own => Some(snapshot),
            Standing::Doubtful(doubt) => Some(Snapshot { doubt: Some(doubt), ..snapshot }),
            Standing::Foreign => None,
        };
        snapshots.into_iter().filter_map(judged).collect()
    }

    /// The versions of a series that is not foreign, newest first, each with its doubt.
    pub fn versions_in(&self, series: Series) -> Vec<Snapshot> {
        let doubt = match self.of_series(&series) {
            Standing::Own => None,
            Standing::Doubtful(doubt) => Some(doubt),
            Standing::Foreign => return Vec::new(),
        };
        let has_undone = self.ledger.about(&self.owner).iter().any(|event| matches!(event, Event::Undone { .. }));
        let horizon = times::horizon(self.store.clock);
        let mut versions = Snapshot::all_in(&Arc::new(series));
        for version in &mut versions {
            version.doubt = match doubt {
                None if version.time > horizon => Some(Doubt::InTheFuture),
                None if has_undone && self.was_undone(version) => Some(Doubt::Undone),
                doubt => doubt,
            };
        }
        versions
    }

    pub fn of_series(&self, series: &Series) -> Standing {
        let Some(header) = series.header() else {
            // No file of it reads, which its level's owner should hear of.
            return if series.key() == self.owner.key() { Standing::Own } else { Standing::Foreign };
        };
        if self.owner.kind.zip(header.kind.as_deref()).is_some_and(|(own, kind)| !kinds::takes_over_from(own, kind))
            || !self.was_here_at(series.started)
        {
            return Standing::Foreign;
        }
        let has_its_name = names::unescape(&header.folder) == self.owner.folder;
        match (&self.owner.id, header.id.as_deref().and_then(LevelId::new)) {
            (Some(own), Some(id)) if *own == id && !has_its_name && (header.shared || self.has_twin) => {
                Standing::Doubtful(Doubt::SharedId)
            }
            (Some(own), Some(id)) if *own == id => Standing::Own,
            (Some(_), Some(id)) if has_its_name && self.ledger.had_id(&self.owner, &id) => Standing::Own,
            (None, Some(_)) if has_its_name => Standing::Doubtful(Doubt::HasAnId),
            (_, Some(_)) => Standing::Foreign,
            (_, None)
                if !self.store.has(series) && !Provenance::of_series(series).names_root(self.store, self.ledger) =>
            {
                Standing::Doubtful(Doubt::OtherRoot)
            }
            // Its date would put it after the end of any level that had this name.
            (_, None) if times::is_future(series.started, self.store.clock) => Standing::Doubtful(Doubt::InTheFuture),
            (_, None) if !self.lives.is_present(series.started) => Standing::Doubtful(Doubt::EarlierLevel),
            // A rename takes along the series in the root, but not its copy on another disk.
            (_, None) if !self.store.has(series) && self.ledger.departure(&self.owner) >= Some(series.started) => {
                Standing::Doubtful(Doubt::EarlierLevel)
            }
            (_, None) => Standing::Own,
        }
    }

    fn of_autosave(&self, autosave: &Snapshot) -> Standing {
        let is_of_a_project = autosave.only.is_none();
        let id = autosave.id();
        let marks_it = |event: &Event| matches!(event, Event::Shared { snapshot, .. } if *snapshot == id);
        let cannot_have_it = |kind: &crate::level::Kind| match kind.layout.autosave_holds() {
            Holds::TextFiles => !is_of_a_project && !kinds::is_called_like_a_pair(kind),
            _ => is_of_a_project,
        };
        if self.owner.kind.is_some_and(cannot_have_it) {
            Standing::Foreign
        } else if self.has_twin || self.ledger.about(&self.owner).iter().any(marks_it) {
            Standing::Doubtful(Doubt::SharedId)
        } else if self.owner.id.is_none() && !self.lives.is_present(autosave.time) {
            Standing::Doubtful(Doubt::EarlierLevel)
        } else {
            Standing::Own
        }
    }

    fn of_backup(&self, backup: &Snapshot, provenance: &Provenance) -> Standing {
        if self.owner.kind.is_some_and(|kind| provenance.rules_out(kind.name, backup)) {
            return Standing::Foreign;
        }
        let has_its_name = backup.filed_under().as_ref() == Some(&self.owner.folder);
        match (&self.owner.id, &provenance.id) {
            (Some(own), Some(id)) if own == id => {
                // An old manifest does not say, and a level that was deleted while its id lives on was a twin.
                let was_shared = provenance.was_shared.unwrap_or(backup.was_put_away());
                if !has_its_name && (was_shared || self.has_twin) {
                    Standing::Doubtful(Doubt::SharedId)
                } else {
                    Standing::Own
                }
            }
            _ if !has_its_name => Standing::Foreign,
            (Some(_), Some(id)) if self.ledger.had_id(&self.owner, id) => self.by_name(backup, provenance),
            (Some(_), Some(_)) => Standing::Foreign,
            (None, Some(_)) => Standing::Doubtful(Doubt::HasAnId),
            (_, None) => self.by_name(backup, provenance),
        }
    }

    /// With no id to go by, it takes the same root, and a name that has not changed hands since.
    fn by_name(&self, backup: &Snapshot, provenance: &Provenance) -> Standing {
        if !provenance.is_from(backup, self.store, self.ledger) {
            let is_adopted = self.ledger.returns(&self.owner).any(|one| one.root.as_deref() == provenance.origin());
            return if is_adopted { Standing::Own } else { Standing::Doubtful(Doubt::OtherRoot) };
        }
        // A rename takes along the backups in the root, but not those on another disk.
        let stayed_behind = !self.store.holds(backup) && self.ledger.departure(&self.owner) >= Some(backup.time);
        if stayed_behind || !self.lives.is_present(backup.time) {
            return Standing::Doubtful(Doubt::EarlierLevel);
        }
        Standing::Own
    }

    fn was_undone(&self, snapshot: &Snapshot) -> bool {
        let id = snapshot.id();
        let marks_it = |event: &Event| matches!(event, Event::Undone { snapshot, .. } if *snapshot == id);
        self.ledger.about(&self.owner).iter().any(marks_it)
    }
}
