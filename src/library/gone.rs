//! Levels that survive only as snapshots: those that no level here can call its own.

use std::ffi::OsStr;
use std::sync::Arc;

use super::fit::Names;
use super::{Library, past};
use crate::base::clock::Time;
use crate::base::error::Result;
use crate::base::names;
use crate::history::doubt::Doubt;
use crate::history::lives::Lives;
use crate::history::provenance::Provenance;
use crate::history::versions::Series;
use crate::history::whose::{Claimant, Standing};
use crate::history::{self, Owner, Snapshot, SnapshotType, Store, times};
use crate::kinds;
use crate::library::{Kind, LevelId};

#[derive(Clone, Debug)]
pub struct Gone {
    pub owner: Owner,
    /// From a backup, or from the game's scores. A level with neither goes by its ring's.
    pub name: String,
    /// Its autosaves and backups, newest first. There is at least one of these, or a version.
    pub snapshots: Vec<Snapshot>,
    /// Newest first.
    pub versions: Vec<Snapshot>,
    /// What tells the root that it was in, if that is not this one.
    pub other_root: Option<String>,
    /// Which of the levels that had its name it is.
    life: usize,
    /// It may have shared its id, so backups under other names are not taken for its own.
    may_be_a_twin: bool,
    /// Where its backups say that it lay before.
    former_folders: Vec<std::ffi::OsString>,
}

impl Gone {
    pub fn folder(&self) -> String {
        self.owner.folder.to_string_lossy().into_owned()
    }

    /// Its declared id, or what stands for one.
    pub fn shown_id(&self) -> Option<String> {
        match &self.owner.id {
            Some(id) => Some(id.to_string()),
            None => self.owner.kind.is_none_or(|kind| kind.goes_by_folder()).then(|| self.folder()),
        }
    }

    /// The user removed it on purpose, so restoring everything leaves it out.
    pub fn was_put_away(&self) -> bool {
        let newest = self.snapshots.iter().find(|snapshot| snapshot.doubt.is_none());
        let came_back =
            |newest: &Snapshot| self.versions.iter().any(|one| one.doubt.is_none() && one.time > newest.time);
        newest.is_some_and(|newest| newest.was_put_away() && !came_back(newest))
    }

    pub fn last_seen(&self) -> Time {
        [&self.snapshots, &self.versions].iter().filter_map(|all| Some(all.first()?.time)).max().unwrap_or_default()
    }

    pub fn kind(&self) -> Option<&'static Kind> {
        let described = self.owner.kind.filter(|kind| kind.layout.described().is_some());
        described.or_else(|| self.snapshots.iter().chain(&self.versions).find_map(Snapshot::kind))
    }

    pub(super) fn names(&self) -> Names<'_> {
        Names { folder: self.owner.folder.as_os_str().into(), id: self.owner.id.as_ref(), name: &self.name }
    }

    /// Whether `other`, which is known by one series of versions, is the same level.
    fn has_series_of(&self, other: &Self) -> bool {
        let has_its_name = self.owner.folder == other.owner.folder;
        match (&self.owner.id, &other.owner.id) {
            _ if self
                .owner
                .kind
                .zip(other.owner.kind)
                .is_some_and(|(own, kind)| !kinds::takes_over_from(own, kind.name)) =>
            {
                false
            }
            (Some(own), Some(id)) => own == id && (has_its_name || !other.may_be_a_twin),
            _ => has_its_name && self.life == other.life && self.other_root == other.other_root,
        }
    }

    /// Whether `other`, which is filed under the same name, is the same level.
    fn takes_in(&self, other: &Self, provenance: &Provenance) -> bool {
        if self.owner.kind.is_some_and(|kind| provenance.rules_out(kind.name, &other.snapshots[0])) {
            return false;
        }
        match (&self.owner.id, &other.owner.id) {
            (Some(own), Some(id)) => own == id,
            _ => self.other_root == other.other_root && self.life == other.life,
        }
    }
}

/// Whether a level here has it, even if it would not take it unasked.
fn is_claimed(snapshot: &Snapshot, claimant: &Claimant) -> bool {
    match claimant.whose(snapshot) {
        Standing::Own => true,
        Standing::Doubtful(Doubt::SharedId) => snapshot.snapshot_type == SnapshotType::Autosave,
        Standing::Doubtful(doubt) => doubt.leaves_it_own(),
        Standing::Foreign => false,
    }
}

impl Library {
    /// The levels in `store` that are not in this library, most recently seen first.
    pub fn gone(&self, store: &Store) -> Result<Vec<Gone>> {
        let usual_disk = if store.is_same(&self.store) { self.usual_disk() } else { None };
        let mut folders = store.backed_up_folders()?;
        folders.extend(usual_disk.and_then(|disk| disk.backed_up_folders().ok()).unwrap_or_default());
        folders.sort();
        folders.dedup();
        let mut all = Vec::new();
        for folder in &folders {
            let mut backups = store.backups(folder)?;
            if let Some(disk) = usual_disk {
                // Other roots may send their backups to the same disk.
                let mut there = disk.backups(folder).unwrap_or_default();
                there.retain(|backup| backup.provenance().is_from(backup, &self.store, self.ledger()));
                past::add_new(&mut backups, there);
            }
            all.extend(self.gone_among(folder, backups, store)?);
        }
        all.sort_by_key(|gone| std::cmp::Reverse(gone.last_seen()));
        let mut all = joined_by_id(all);
        self.add_versions(&mut all, store.all_series()?, store)?;
        if let Some(disk) = usual_disk {
            let mut there = disk.all_series().unwrap_or_default();
            there.retain(|series| Provenance::of_series(series).names_root(&self.store, self.ledger()));
            self.add_versions(&mut all, there, store)?;
        }
        self.add_rings(&mut all, store)?;
        self.follow_moves(&mut all, store);
        for gone in &mut all {
            for snapshot in gone
                .snapshots
                .iter_mut()
                .chain(&mut gone.versions)
                .filter(|snapshot| times::is_future(snapshot.time, self.clock))
            {
                snapshot.doubt = Some(Doubt::InTheFuture);
            }
            history::newest_first(&mut gone.snapshots);
        }
        all.sort_by_key(|gone| std::cmp::Reverse(gone.last_seen()));
        Ok(all)
    }

    /// What was filed under a place that a level has left is that level's, whether it is here or gone too.
    fn follow_moves(&self, all: &mut Vec<Gone>, store: &Store) {
        let brought_along = if all.is_empty() { return } else { self.brought_along(store) };
        for gone in all.iter_mut() {
            gone.snapshots.retain(|one| !brought_along.contains(&one.path));
            gone.versions.retain(|one| !brought_along.contains(&one.path));
        }
        // The most recent first, so that each goes to the last of its level's places.
        all.sort_by_key(|gone| std::cmp::Reverse(gone.last_seen()));
        for later in 0..all.len() {
            let (newer, older) = all.split_at_mut(later + 1);
            let heir = &mut newer[later];
            if heir.former_folders.is_empty() || heir.snapshots.is_empty() {
                continue;
            }
            for earlier in older.iter_mut().filter(|one| one.owner.id.is_none() && !one.was_put_away()) {
                if heir.former_folders.contains(&earlier.owner.folder) && earlier.other_root == heir.other_root {
                    heir.snapshots.append(&mut earlier.snapshots);
                    super::versions::add_new(&mut heir.versions, std::mem::take(&mut earlier.versions));
                }
            }
        }
        all.retain(|gone| !gone.snapshots.is_empty() || !gone.versions.is_empty());
        all.retain(|gone| self.root.covers(&self.root.levels.join(&gone.owner.folder)));
    }

    fn lives_in(&self, store: &Store, owner: &Owner) -> Result<Lives> {
        let mut backups = self.store.backups(&owner.folder)?;
        if !store.is_same(&self.store) {
            past::add_new(&mut backups, store.backups(&owner.folder)?);
        }
        Ok(Lives::of(owner, &backups, self.ledger()))
    }

    /// The levels that the unclaimed `backups` under one name are of.
    fn gone_among(&self, folder: &OsStr, backups: Vec<Snapshot>, store: &Store) -> Result<Vec<Gone>> {
        let live = self.level_at(&self.root.levels.join(folder));
        let namesake = live.map(|live| self.claimant(&self.owner_of(live))).transpose()?;
        let lives = self.lives_in(store, &Owner { folder: folder.to_owned(), id: None, kind: None })?;
        let mut all: Vec<Gone> = Vec::new();
        for backup in backups {
            if namesake.as_ref().is_some_and(|namesake| is_claimed(&backup, namesake)) {
                continue;
            }
            let provenance = backup.provenance();
            if let Some(holder) = provenance.id.as_ref().and_then(|id| self.holders(id).next())
                && is_claimed(&backup, &self.claimant(&holder.owner())?)
            {
                continue;
            }
            let is_from_here = provenance.is_from(&backup, &self.store, self.ledger());
            let kind = provenance.kind.as_deref().and_then(kinds::named);
            let one = Gone {
                owner: Owner { folder: folder.to_owned(), id: provenance.id.clone(), kind },
                name: if provenance.name.is_empty() { folder.display().to_string() } else { provenance.name.clone() },
                other_root: if is_from_here { None } else { provenance.origin().map(str::to_owned) },
                life: lives.life_at(backup.time),
                may_be_a_twin: provenance.was_shared != Some(false),
                former_folders: provenance.former_folders.clone(),
                snapshots: vec![backup],
                versions: Vec::new(),
            };
            match all.iter_mut().find(|gone| gone.takes_in(&one, &provenance)) {
                Some(gone) => {
                    gone.owner.id = gone.owner.id.take().or(one.owner.id);
                    gone.snapshots.extend(one.snapshots);
                }
                None => all.push(one),
            }
        }
        Ok(all)
    }

    /// Gives each series that no level here has to the level that it is of, which may be known by nothing else.
    fn add_versions(&self, all: &mut Vec<Gone>, series: Vec<Series>, store: &Store) -> Result<()> {
        for series in series {
            let provenance = Provenance::of_series(&series);
            let folder = match series.header() {
                Some(header)
                    if provenance.id.is_some()
                        || history::key_of_folder(&names::unescape(&header.folder)) == series.key() =>
                {
                    names::unescape(&header.folder)
                }
                _ => names::unescape(&series.key()),
            };
            let kind = provenance.kind.as_deref().and_then(kinds::named);
            let owner = Owner { folder, id: provenance.id.clone(), kind };
            if self.has_a_level(&series, &owner)? {
                continue;
            }
            let is_from_here =
                series.folder.starts_with(&self.store.versions) || provenance.names_root(&self.store, self.ledger());
            let one = Gone {
                name: if provenance.name.is_empty() {
                    owner.folder.display().to_string()
                } else {
                    provenance.name.clone()
                },
                other_root: if is_from_here { None } else { provenance.origin().map(str::to_owned) },
                life: self.lives_in(store, &owner)?.life_at(series.started),
                may_be_a_twin: provenance.was_shared != Some(false),
                owner,
                former_folders: Vec::new(),
                snapshots: Vec::new(),
                versions: Snapshot::all_in(&Arc::new(series)),
            };
            let same_folder =
                all.iter().position(|gone| gone.owner.folder == one.owner.folder && gone.has_series_of(&one));
            match same_folder.or_else(|| all.iter().position(|gone| gone.has_series_of(&one))) {
                Some(index) => super::versions::add_new(&mut all[index].versions, one.versions),
                None => all.push(one),
            }
        }
        Ok(())
    }

    /// Whether a level here calls `series` its own. `owner` is what it is filed under.
    fn has_a_level(&self, series: &Series, owner: &Owner) -> Result<bool> {
        let id = owner.id.clone().or_else(|| LevelId::new(&series.key()));
        let namesake = self.level_at(&self.root.levels.join(&owner.folder));
        for level in id.iter().flat_map(|id| self.holders(id)).chain(namesake) {
            if self.claimant(&self.owner_of(level))?.of_series(series) == Standing::Own {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Gives each unclaimed autosave to the level that it is of, which may be known by nothing else.
    fn add_rings(&self, all: &mut Vec<Gone>, store: &Store) -> Result<()> {
        let live: foldhash::HashMap<_, _> =
            self.levels.iter().map(|level| self.owner_of(level)).map(|owner| (owner.key(), owner)).collect();
        for ring in store.ring_owners()? {
            let key = ring.key();
            let mut copies = store.autosaves(&ring)?;
            if let Some(owner) = live.get(&key) {
                let claimant = self.claimant(owner)?;
                copies.retain(|copy| !is_claimed(copy, &claimant));
            }
            let lives = self.lives_in(store, &ring)?;
            let first_new = all.len();
            let namesakes: Vec<_> = (0..first_new).filter(|&index| all[index].owner.key() == key).collect();
            let scored_name = || self.name_in_scores(ring.id.as_ref()?);
            for copy in copies {
                let life = lives.life_at(copy.time);
                let is_its = |&index: &usize| {
                    let gone: &Gone = &all[index];
                    let is_from_there = gone.other_root.is_none() || !store.is_same(&self.store);
                    gone.owner.id.is_some() || (gone.life == life && is_from_there)
                };
                match namesakes.iter().copied().chain(first_new..all.len()).find(is_its) {
                    Some(index) => all[index].snapshots.push(copy),
                    None => all.push(Gone {
                        name: scored_name().unwrap_or_else(|| ring.folder.display().to_string()),
                        owner: ring.clone(),
                        snapshots: vec![copy],
                        versions: Vec::new(),
                        other_root: None,
                        life,
                        may_be_a_twin: false,
                        former_folders: Vec::new(),
                    }),
                }
            }
        }
        Ok(())
    }
}

/// A level whose folder was renamed by hand has backups under each name. `all` is most recent first.
fn joined_by_id(all: Vec<Gone>) -> Vec<Gone> {
    let mut joined = Vec::<Gone>::new();
    let mut places = foldhash::HashMap::default();
    for gone in all {
        let id = match &gone.owner.id {
            Some(id) if !gone.may_be_a_twin => id.clone(),
            _ => {
                joined.push(gone);
                continue;
            }
        };
        let place = *places.entry((id, gone.owner.kind.map(|kind| kind.name))).or_insert(joined.len());
        match joined.get_mut(place) {
            Some(later) => later.snapshots.extend(gone.snapshots),
            None => joined.push(gone),
        }
    }
    joined
}
