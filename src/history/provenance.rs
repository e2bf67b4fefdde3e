//! What a backup says of the level that it was made from: by its manifest, or else by its documents.

use std::path::PathBuf;

use super::ledger::Ledger;
use super::manifest::Manifest;
use super::{Snapshot, Store};
use crate::base::names;
use crate::history::versions::{Sender, Series};
use crate::kinds::{self, Recognised};
use crate::level::LevelId;

#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// The declared one.
    pub id: Option<LevelId>,
    pub name: String,
    pub kind: Option<String>,
    /// Another level had the same id. `None`: it does not say.
    pub was_shared: Option<bool>,
    /// Why the level did not load.
    pub damage: Option<String>,
    /// A watcher made it.
    pub is_automatic: bool,
    pub former_folders: Vec<std::ffi::OsString>,
    root: Option<String>,
    root_id: Option<String>,
}

impl Snapshot {
    pub fn provenance(&self) -> Provenance {
        if let Some(version) = &self.version {
            return Provenance::of_series(&version.series);
        }
        let Ok(Some(manifest)) = Manifest::of(&self.path) else { return self.provenance_by_documents() };
        let mut id = manifest.level_id.as_deref().and_then(LevelId::new);
        // An old manifest gives the folder's name for a level that declares no id.
        if manifest.shared.is_none() && kinds::named(&manifest.kind).is_some_and(|kind| kind.goes_by_folder()) {
            id = self.provenance_by_documents().id;
        }
        Provenance {
            id,
            name: manifest.name,
            kind: Some(manifest.kind),
            was_shared: manifest.shared,
            damage: manifest.damage,
            root: manifest.root,
            root_id: manifest.root_id,
            is_automatic: manifest.automatic,
            former_folders: manifest.former_folders.iter().map(|folder| names::unescape(folder)).collect(),
        }
    }

    fn provenance_by_documents(&self) -> Provenance {
        let Some(Recognised { kind, is_sure, reading }) = self.recognised() else { return Provenance::default() };
        let kind = if is_sure { Some(kind.name.to_owned()) } else { None };
        Provenance { id: reading.card.id, name: reading.card.name, kind, ..Provenance::default() }
    }
}

impl Provenance {
    pub fn of_series(series: &Series) -> Self {
        let Some(header) = series.header().cloned() else { return Self::default() };
        let sender = Sender::of(&series.folder).unwrap_or_else(|| Sender::new(Some(header.root), None));
        Self {
            id: header.id.as_deref().and_then(LevelId::new),
            name: header.name,
            kind: header.kind,
            was_shared: Some(header.shared),
            root: sender.root,
            root_id: sender.root_id,
            ..Self::default()
        }
    }

    pub fn sender(self) -> Sender {
        Sender::new(self.root, self.root_id)
    }
    /// The kind of a broken level may have been a guess, so the backup's own bytes must agree.
    pub fn rules_out(&self, kind: &str, backup: &Snapshot) -> bool {
        let is_other = |own: &str| kinds::named(kind).map_or(own != kind, |kind| !kinds::takes_over_from(kind, own));
        self.kind.as_deref().is_some_and(is_other) && backup.kind().is_some_and(|own| own.name != kind)
    }

    /// What tells its root from others.
    pub fn origin(&self) -> Option<&str> {
        self.root_id.as_deref().or(self.root.as_deref())
    }

    /// Whether it was made in the root that has `store` and `ledger`, wherever that has moved since.
    pub fn is_from(&self, backup: &Snapshot, store: &Store, ledger: &Ledger) -> bool {
        self.names_root(store, ledger) || (self.root_id.is_none() && store.holds(backup))
    }

    /// Like [`Provenance::is_from`], wherever the copy lies.
    pub fn names_root(&self, store: &Store, ledger: &Ledger) -> bool {
        let Some(path) = &self.root else { return true };
        let path = PathBuf::from(names::unescape(path));
        let is_there = path == store.root || same_file::is_same_file(&path, &store.root).unwrap_or(false);
        match &self.root_id {
            // A copy of a root has its id too. It is a root of its own while the first is still there.
            Some(id) => ledger.has_root_id(id) && (is_there || !path.is_dir()),
            None => is_there,
        }
    }
}
